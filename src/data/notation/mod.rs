//! Reads a string in a type's notation.
//!
//! `compile` turns the type into a `Pattern` once, and holds the rules of reading. `matcher` runs it
//! and writes the value's words as it goes. What is on the heap or runs the script waits in a
//! `Trail` for `finish`, so that no default is worked out for a reading that is then given up.
//! `explain` says why none was found, and `doubts` warns of numbers that may have been meant otherwise.

mod compile;
mod doubts;
mod explain;
mod finish;
mod lexical;
mod matcher;
mod memo;
mod pattern;
mod starts;
mod trail;

pub use doubts::DOUBT;
pub use lexical::{WordIndex, caseless_prefix};
pub use matcher::Work;
pub use pattern::Pattern;

use super::plan::ReaderId;
use super::reading::Reading;
use super::{Decimal, Read, Refusal};
use explain::Furthest;
use matcher::{Matcher, Subject};

impl Reading<'_> {
    /// Reads all of `text`. The `margins` are what was trimmed from before and after it.
    pub fn notation(&mut self, id: ReaderId, text: &str, margins: [&str; 2], at: usize) -> Read {
        let readers = self.readers;
        let pattern = readers[id].pattern.get_or_init(|| compile::compile(readers, id));
        if pattern.ops.is_empty() {
            let message = format!("the notation of `{}` has too many parts", readers[id].name);
            return Err(Refusal::new("notation-too-large", message).help("give it as JSON"));
        }
        let (has_decimal_comma, height) = (self.decimal == Decimal::Comma, self.out.len());
        let subject = Subject {
            readers,
            pattern,
            text,
            has_decimal_comma,
            margins: [0; 2],
            takes_dashes: false,
        };
        let (work, heap) = (&mut self.scratch.work, self.builder.heap());
        if !Matcher::new(subject, work, self.out, at, ()).find(heap)? {
            self.out.truncate(height);
            self.out[at..at + readers[id].width].fill(0);
            // Keeping track of failures would slow every match, so only a second run does. It also
            // lets the trimmed line ends stand beside an empty list, and `–` for `-`. Both must be a
            // last resort.
            let margins =
                [margins[0], margins[usize::from(!text.is_empty())]].map(lexical::line_ends);
            let subject = Subject { margins, takes_dashes: true, ..subject };
            let mut again = Matcher::new(subject, work, self.out, at, Furthest::default());
            if !again.find(heap)? {
                let refusal = again.failures.refusal(readers, pattern, text);
                return Err(if again.gave_up {
                    refusal.help(explain::TOO_MANY_WAYS)
                } else {
                    refusal
                });
            }
        }
        let trail = std::mem::take(&mut self.scratch.work.trail);
        let finished = self.finish(pattern, &trail, text);
        self.scratch.work.trail = trail;
        self.out.truncate(height);
        finished
    }
}
