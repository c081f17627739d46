//! The rules for reading each type from a notation, as the ops that they compile to.

mod lists;
mod records;

use std::sync::Arc;

use super::lexical::WordIndex;
use super::pattern::{Address, Form, Marks, Memo, Op, Pattern, Place, TextEnd, Total};
use super::starts::{Starts, predict};
use crate::data::plan::{Collection, EnumPlan, Kind, ReaderId, Readers};
use crate::types::Room;

/// Notations inside notations are written out in full, which a few lines can make vast.
const MAX_OPS: usize = 200_000;

/// What comes after the part being compiled.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Tail {
    /// More of a notation.
    More,
    /// The end of the string.
    End,
    /// The end of a list's item.
    LastInItem,
    /// The same, and nothing of the item came before.
    WholeItem,
}

#[derive(Clone, Copy)]
struct Context<'c> {
    slot: usize,
    tail: Tail,
    /// How many lists hold this part. Inside one, a line end always ends a text.
    depth: usize,
    room: Room,
    /// As in `{minute:02}`.
    digits: Option<usize>,
    /// As in `{grabs:;}`.
    separator: Option<&'c str>,
    /// For a list, its rows and so on: the count, and how the script writes it.
    totals: &'c [Option<(Total, String)>],
    /// The item of a list whose first number is followed by a separator.
    parted: bool,
    /// What the innermost list's items are parted by, if that is not left open.
    parted_by: Option<&'c str>,
    /// The literal that comes after the list.
    follower: Option<&'c str>,
}

struct Compiler<'a> {
    readers: &'a Readers,
    pattern: Pattern,
    place: Arc<Place>,
    /// The separators of the lists that are being compiled.
    marks: Vec<Box<str>>,
    /// The fields that have been read, and count a list of a record that is being compiled.
    counts: Vec<Address>,
    /// How many lists with a total are being compiled.
    totalled: usize,
    lists: usize,
    texts: usize,
    /// Whether a list of no set length has come before.
    follows_open_list: bool,
    /// Whether only a variant's own words have come since it started.
    is_in_heading: bool,
    /// How many choices so far depend on more than the position, and so cannot be remembered.
    unremembered: usize,
}

pub fn compile(readers: &Readers, id: ReaderId) -> Pattern {
    let mut compiler = Compiler {
        readers,
        pattern: Pattern::default(),
        place: Arc::default(),
        marks: Vec::new(),
        counts: Vec::new(),
        totalled: 0,
        lists: 0,
        texts: 0,
        follows_open_list: false,
        is_in_heading: false,
        unremembered: 0,
    };
    let context = Context {
        slot: 0,
        tail: Tail::End,
        depth: 0,
        room: Room::Page,
        digits: None,
        separator: None,
        totals: &[],
        parted: false,
        parted_by: None,
        follower: None,
    };
    compiler.value(id, context);
    compiler.emit(Op::Done);
    if compiler.here() > MAX_OPS {
        return Pattern::default();
    }
    predict(&mut compiler.pattern.ops);
    compiler.pattern
}

impl Compiler<'_> {
    fn here(&self) -> usize {
        self.pattern.ops.len()
    }

    fn emit(&mut self, op: Op) -> usize {
        let branches = matches!(
            op,
            Op::Fork { .. }
                | Op::TextGrows { .. }
                | Op::Text { .. }
                | Op::Spaces { .. }
                | Op::LineEnds(_)
        );
        let pattern = &mut self.pattern;
        let memo = (branches && self.unremembered == 0).then(|| {
            pattern.memo_height += 1;
            let is_counting = self.totalled > 0 || !self.counts.is_empty();
            Memo {
                row: pattern.memo_height - 1,
                counts: is_counting.then(|| self.counts[..].into()),
            }
        });
        pattern.memos.push(memo);
        pattern.places.push(self.place.clone());
        pattern.ops.push(op);
        pattern.ops.len() - 1
    }

    fn fork(&mut self) -> usize {
        self.emit(Op::Fork { other: 0, starts: [Starts::ANY; 2] })
    }

    /// Points these forks and jumps at the next op.
    fn land(&mut self, jumps: impl IntoIterator<Item = usize>) {
        let here = self.here();
        for jump in jumps {
            if let Some(to) = self.pattern.ops[jump].target() {
                *to = here;
            }
        }
    }

    /// Compiles so many ways to read one thing. The first that fits is taken.
    fn first_of(&mut self, ways: usize, mut way: impl FnMut(&mut Self, usize)) {
        let mut exits = Vec::new();
        for index in 0..ways {
            let fork = (index + 1 < ways).then(|| self.fork());
            way(self, index);
            exits.extend(fork.map(|_| self.emit(Op::Jump(0))));
            self.land(fork);
        }
        self.land(exits);
    }

    fn marks(&self) -> Marks {
        self.marks[..].into()
    }

    fn value(&mut self, id: ReaderId, context: Context) {
        if self.here() > MAX_OPS {
            return;
        }
        let (slot, kind) = (context.slot, &self.readers[id].kind);
        let is_whole_item =
            context.tail == Tail::WholeItem && !self.marks.iter().any(|mark| mark.starts_with('.'));
        let numeral = |is_digit: bool, plain| {
            let form = match context.digits {
                Some(digits) => Form::AtMost(digits),
                None if is_digit && !context.parted => Form::AtMost(1),
                None if is_whole_item => Form::Full,
                None => Form::Digits,
            };
            Op::Numeral { slot, node: id, form, plain }
        };
        self.is_in_heading &= matches!(kind, Kind::Record(..));
        let op = match kind {
            Kind::Int(plan) => numeral(plan.is_digit(), (plan.low, plan.high)),
            Kind::Number(_) => numeral(false, (1, 0)),
            Kind::Bool => Op::Bool { slot },
            Kind::Date => Op::Date { slot },
            Kind::Text => return self.text(context),
            // Only a field may be absent: an absent item could not be told from no item.
            Kind::Optional(inner) => {
                self.emit(Op::Present { slot });
                return self.value(*inner, Context { slot: slot + 1, ..context });
            }
            Kind::Record(fields, notations) if !notations.is_empty() => {
                return self.record(id, fields, notations, context);
            }
            Kind::Enum(plan) if plan.only_words => {
                let words = plan.index.get_or_init(|| WordIndex::of(&plan.words).into());
                Op::Word { slot, words: words.clone() }
            }
            Kind::Enum(plan) => return self.variants(id, plan, context),
            Kind::List(plan) if !matches!(plan.makes, Collection::Map { .. }) => {
                return self.list(id, plan, context);
            }
            Kind::List(_) | Kind::Record(..) => Op::Unreadable(id),
        };
        self.emit(op);
    }

    fn text(&mut self, context: Context) {
        self.texts += 1;
        let slot = context.slot;
        let end = match context.tail {
            Tail::More => {
                self.emit(Op::TextStarts { slot });
                self.emit(Op::TextGrows { crosses_lines: context.depth == 0, marks: self.marks() });
                return;
            }
            Tail::End => TextEnd::End,
            _ if context.parted_by.is_some() => TextEnd::Line,
            Tail::LastInItem => TextEnd::CommaOrLine,
            Tail::WholeItem => TextEnd::AnySeparator,
        };
        // The last item gives up what follows the list, if the rest cannot be read otherwise.
        self.first_of(1 + usize::from(context.follower.is_some()), |this, way| {
            let until = context.follower.filter(|_| way == 1).map(Box::from);
            this.emit(Op::Text { slot, end, marks: this.marks(), until });
        });
    }

    /// The longest spelling wins. One that holds a text or a list has no length of its own, so it
    /// is tried first, unless another spelling is the whole item.
    fn variants(&mut self, id: ReaderId, plan: &EnumPlan, context: Context) {
        let (slot, width) = (context.slot, self.readers[id].width);
        let over = self.emit(Op::Jump(0));
        let (mut fixed, mut open, mut exits) = (Vec::new(), Vec::new(), Vec::new());
        let mut variants: Vec<_> = plan.variants.iter().enumerate().collect();
        variants.sort_by_key(|(_, variant)| !variant.fields.all.is_empty());
        for (ordinal, variant) in variants {
            for notation in &variant.spellings {
                let open_ended = self.texts + self.lists;
                let start = self.emit(Op::Reset { slot, width, first: ordinal as i64 });
                self.is_in_heading = true;
                self.notation((id, ordinal), &variant.fields, notation, context, true);
                if self.texts + self.lists == open_ended {
                    self.emit(Op::Return);
                    // `Longest` comes here afresh each time, and no failure of the rest ends up here.
                    self.pattern.memos[start..].fill(None);
                    fixed.push(start);
                } else {
                    exits.push(self.emit(Op::Jump(0)));
                    open.push(start);
                }
            }
        }
        self.land([over]);
        let longest = || Op::Longest { slot, width, starts: fixed[..].into() };
        if !fixed.is_empty() && !open.is_empty() {
            let fork = self.fork();
            self.emit(longest());
            self.emit(Op::ItemEnds(self.marks()));
            exits.push(self.emit(Op::Jump(0)));
            self.land([fork]);
        }
        for &start in &open {
            let fork = self.fork();
            self.emit(Op::Jump(start));
            self.land([fork]);
        }
        self.emit(if fixed.is_empty() && open.is_empty() { Op::Unreadable(id) } else { longest() });
        self.land(exits);
        self.is_in_heading = false;
    }
}
