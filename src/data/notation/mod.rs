//! Reads a string in a type's notation.
//!
//! `compile` turns the type into a `Pattern`, and holds the rules of reading. `matcher` runs it,
//! and leaves a trail of tokens, from which this file builds the value. So nothing is built, and no
//! default is worked out, for a reading that is then given up. `explain` says why none was found,
//! and `doubts` warns of a list of numbers that may have been meant otherwise.

mod compile;
mod doubts;
mod explain;
mod lexical;
mod matcher;
mod pattern;

pub use doubts::DOUBT;
pub use lexical::{WordIndex, caseless_prefix};
pub use matcher::Work;
pub use pattern::Pattern;

use super::plan::{Fields, Kind, Node, ReaderId};
use super::reading::Reading;
use super::record::OpenRecord;
use super::{Decimal, Read, Refusal};
use crate::types::{Notation, Piece};
use explain::Furthest;
use matcher::Matcher;
use pattern::Token;

struct Trail<'t> {
    text: &'t str,
    tokens: std::slice::Iter<'t, Token>,
}

impl Trail<'_> {
    #[inline]
    fn next(&mut self) -> Token {
        self.tokens.next().copied().unwrap_or(Token::Absent)
    }
}

impl<'a> Reading<'a> {
    /// Reads all of a text that has been trimmed.
    pub fn notation(&mut self, id: ReaderId, text: &str, at: usize) -> Read {
        let readers = self.readers;
        let pattern = readers[id].pattern.get_or_init(|| compile::compile(readers, id));
        if pattern.ops.is_empty() {
            let message = format!("the notation of `{}` has too many parts", readers[id].name);
            return Err(Refusal::new("notation-too-large", message).help("give it as JSON"));
        }
        let (work, heap) = (&mut self.scratch.work, self.builder.heap());
        let has_comma = self.decimal == Decimal::Comma;
        if !Matcher::new(readers, pattern, text, has_comma, work, ()).find(heap)? {
            // Keeping track of failures would slow every match, so only a second run does.
            let mut again =
                Matcher::new(readers, pattern, text, has_comma, work, Furthest::default());
            again.find(heap)?;
            return Err(again.failures.refusal(readers, pattern, text));
        }
        let tokens = std::mem::take(&mut work.trail);
        let built = self.build(id, &mut Trail { text, tokens: tokens.iter() }, at);
        self.scratch.work.trail = tokens;
        built
    }

    #[inline(always)]
    fn build(&mut self, id: ReaderId, trail: &mut Trail, at: usize) -> Read {
        let node = &self.readers[id];
        if let Kind::Record(fields, Some(notation)) = &node.kind {
            return self.build_fields(fields, notation, trail, at);
        }
        match trail.next() {
            Token::Word(word) => self.out[at] = word,
            token => self.build_from(token, node, trail, at)?,
        }
        Ok(())
    }

    fn build_from(&mut self, token: Token, node: &'a Node, trail: &mut Trail, at: usize) -> Read {
        match (&node.kind, token) {
            (_, Token::Number(words)) => self.out[at..at + 2].copy_from_slice(&words),
            (_, Token::Text(start, end)) => self.text(&trail.text[start..end], at)?,
            (Kind::Optional(inner), Token::Present) => {
                let at = self.present(at);
                self.build(*inner, trail, at)?;
            }
            (Kind::Enum(plan), Token::Variant { ordinal, spelling }) => {
                let variant = &plan.variants[ordinal];
                self.out[at] = ordinal as i64;
                self.build_fields(&variant.fields, &variant.spellings[spelling], trail, at)?;
            }
            (Kind::List(plan), mut token) => {
                let mut list = self.open_list(node, plan);
                let (mut first, mut first_extra) = (None, None);
                while let Token::Item { start, .. } = token {
                    first.get_or_insert(start);
                    if list.count as i64 == plan.length.ends().1 {
                        first_extra = Some(start);
                    }
                    self.item(&mut list, |reading, id, at| reading.build(id, trail, at))?;
                    token = trail.next();
                }
                let end = if let Token::End(end) = token { end } else { trail.text.len() };
                self.close_list(list, at).map_err(|why| why.at(first_extra.unwrap_or(end)..end))?;
                if let Some(first) = first.filter(|_| self.readers.holds_numbers(plan)) {
                    let are_whole = matches!(self.readers.present(plan.item).kind, Kind::Int(_));
                    let items = &trail.text[first..end];
                    if let Some(warning) = doubts::doubt(items, are_whole, self.decimal) {
                        self.warn(warning);
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn build_fields(
        &mut self,
        fields: &'a Fields,
        notation: &Notation,
        trail: &mut Trail,
        at: usize,
    ) -> Read {
        let mut record = OpenRecord::new(fields, at);
        for piece in &notation.pieces {
            let Piece::Field { index, .. } = *piece else { continue };
            if let [Token::Absent, ..] = trail.tokens.as_slice()
                && self.readers.is_optional(fields.all[index].node)
            {
                trail.next();
            } else {
                self.field(&mut record, index, |reading, id, at| reading.build(id, trail, at))?;
            }
        }
        self.close_record(&mut record)
    }
}
