//! The rules for reading each type from a notation, as the ops that they compile to.

use std::sync::Arc;

use super::pattern::{Form, Op, Pattern, Separators, TextEnd, Token};
use crate::data::plan::{Collection, EnumPlan, Fields, Kind, ListPlan, ReaderId, Readers};
use crate::types::{Notation, Piece};

/// Notations inside notations are written out in full, which a few lines can make vast.
const MAX_OPS: usize = 200_000;

/// A short list with something after it is written out item by item, so that its length can say
/// where it ends. Hands of cards and rows of boards are shorter than this.
const MAX_COUNTED_ITEMS: i64 = 64;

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
struct Context {
    tail: Tail,
    /// How many lists hold this part. Inside one, a line end always ends an item.
    depth: u32,
    /// As in `{minute:02}`.
    digits: Option<usize>,
    /// The item of a list whose first number is followed by a separator.
    parted: bool,
}

struct Compiler<'a> {
    readers: &'a Readers,
    pattern: Pattern,
    field: Option<Arc<str>>,
    /// How many ops so far may take any amount of text.
    open_ended: usize,
    /// How many choices so far depend on more than the position, and so cannot be remembered.
    unremembered: usize,
}

pub fn compile(readers: &Readers, id: ReaderId) -> Pattern {
    let pattern = Pattern::default();
    let mut compiler = Compiler { readers, pattern, field: None, open_ended: 0, unremembered: 0 };
    compiler.value(id, Context { tail: Tail::End, depth: 0, digits: None, parted: false });
    compiler.emit(Op::Done);
    if compiler.here() > MAX_OPS { Pattern::default() } else { compiler.pattern }
}

impl Compiler<'_> {
    fn here(&self) -> usize {
        self.pattern.ops.len()
    }

    fn emit(&mut self, op: Op) -> usize {
        let branches = match op {
            Op::Fork(_) => self.unremembered == 0,
            Op::TextGrows { .. } | Op::Text(_) | Op::Spaces { .. } => self.unremembered == 0,
            _ => false,
        };
        self.open_ended += usize::from(matches!(op, Op::Text(_) | Op::TextStarts | Op::EndList));
        let pattern = &mut self.pattern;
        pattern.memo_rows.push(branches.then_some(pattern.memo_height));
        pattern.memo_height += usize::from(branches);
        pattern.fields.push(self.field.clone());
        pattern.ops.push(op);
        pattern.ops.len() - 1
    }

    /// Points these forks and jumps at the next op.
    fn land(&mut self, jumps: impl IntoIterator<Item = usize>) {
        let here = self.here();
        for jump in jumps {
            if let Op::Fork(to) | Op::Jump(to) | Op::JumpAtEnd(to) | Op::JumpIfParted(to, _) =
                &mut self.pattern.ops[jump]
            {
                *to = here;
            }
        }
    }

    fn value(&mut self, id: ReaderId, context: Context) {
        if self.here() > MAX_OPS {
            return;
        }
        let numeral = |is_digit: bool| {
            let form = match context.digits {
                Some(digits) => Form::AtMost(digits),
                None if is_digit && !context.parted => Form::AtMost(1),
                None if context.tail == Tail::WholeItem => Form::Full,
                None => Form::Digits,
            };
            Op::Numeral { node: id, form }
        };
        let op = match &self.readers[id].kind {
            Kind::Int(plan) => numeral(plan.is_digit()),
            Kind::Number(_) => numeral(false),
            Kind::Bool => Op::Bool,
            Kind::Text => match context.tail {
                Tail::End => Op::Text(TextEnd::End),
                Tail::LastInItem => Op::Text(TextEnd::CommaOrLine),
                Tail::WholeItem => Op::Text(TextEnd::AnySeparator),
                Tail::More => {
                    self.emit(Op::TextStarts);
                    Op::TextGrows { crosses_lines: context.depth == 0 }
                }
            },
            // Only a field may be absent: an absent item could not be told from no item.
            Kind::Optional(inner) => {
                self.emit(Op::Push(Token::Present));
                return self.value(*inner, context);
            }
            Kind::Record(fields, Some(notation)) => {
                return self.notation(fields, notation, context, false);
            }
            Kind::Enum(plan) if plan.only_words => Op::Word(id),
            Kind::Enum(plan) => return self.variants(id, plan, context),
            Kind::List(plan) if !matches!(plan.makes, Collection::Map { .. }) => {
                return self.list(id, plan, context);
            }
            Kind::List(_) | Kind::Record(_, None) => Op::Unreadable(id),
        };
        self.emit(op);
    }

    fn notation(&mut self, fields: &Fields, notation: &Notation, outer: Context, any_case: bool) {
        let (readers, pieces) = (self.readers, &notation.pieces[..]);
        let node_at = |at: usize| match pieces.get(at) {
            Some(Piece::Field { index, .. }) => Some(fields.all[*index].node),
            _ => None,
        };
        let optional_at = |at| node_at(at).is_some_and(|node| readers.is_optional(node));
        let spaces_at = |at| matches!(pieces.get(at), Some(Piece::Spaces(_)));
        let spaces = |required| Op::Spaces { required, crosses_lines: outer.depth == 0 };
        let last_tail = if outer.tail == Tail::WholeItem { Tail::LastInItem } else { outer.tail };
        // With nothing but absent fields after it, a text is last in its item after all.
        let loose_text = (0..pieces.len().saturating_sub(1)).find(|&at| {
            last_tail == Tail::LastInItem
                && node_at(at).is_some_and(|node| matches!(readers.present(node).kind, Kind::Text))
                && (at + 1..pieces.len()).all(|later| optional_at(later) || spaces_at(later))
        });
        for (at, piece) in pieces.iter().enumerate() {
            match piece {
                Piece::Literal(text) => self.literal(text, any_case),
                // The space beside an optional field comes and goes with it.
                Piece::Spaces(_) if optional_at(at + 1) || (at == 1 && optional_at(0)) => {}
                Piece::Spaces(_) => drop(self.emit(spaces(true))),
                Piece::Field { index, digits } => {
                    let field = &fields.all[*index];
                    let tail = if at + 1 == pieces.len() { last_tail } else { Tail::More };
                    let context = Context { tail, digits: *digits, parted: false, ..outer };
                    let outer_field = self.field.replace(field.name.as_str().into());
                    if optional_at(at) {
                        let before = at > 0 && spaces_at(at - 1);
                        let after = at == 0 && spaces_at(1) && !optional_at(2);
                        let fork = self.emit(Op::Fork(0));
                        before.then(|| self.emit(spaces(true)));
                        self.value(field.node, context);
                        after.then(|| self.emit(spaces(true)));
                        let done = self.emit(Op::Jump(0));
                        self.land([fork]);
                        self.emit(Op::Push(Token::Absent));
                        (before || after).then(|| self.emit(spaces(false)));
                        self.land([done]);
                    } else {
                        self.value(field.node, context);
                    }
                    self.field = outer_field;
                }
            }
            self.unremembered += usize::from(loose_text == Some(at));
        }
        if loose_text.is_some() {
            self.unremembered -= 1;
            self.emit(Op::ItemEndsAfterText);
        }
    }

    fn literal(&mut self, text: &str, any_case: bool) {
        self.pattern.has_comma |= text.contains(',');
        for (number, line) in text.split('\n').enumerate() {
            if number > 0 {
                self.emit(Op::LineEnd);
            }
            if !line.is_empty() {
                self.emit(Op::Literal { text: line.into(), any_case });
            }
        }
    }

    /// The longest spelling wins. One that holds a text or a list has no length of its own, so it
    /// is tried first, unless another spelling is the whole item.
    fn variants(&mut self, id: ReaderId, plan: &EnumPlan, context: Context) {
        let over = self.emit(Op::Jump(0));
        let (mut fixed, mut open, mut exits) = (Vec::new(), Vec::new(), Vec::new());
        let mut variants: Vec<_> = plan.variants.iter().enumerate().collect();
        variants.sort_by_key(|(_, variant)| !variant.fields.all.is_empty());
        for (ordinal, variant) in variants {
            for (spelling, notation) in variant.spellings.iter().enumerate() {
                let open_ended = self.open_ended;
                let start = self.emit(Op::Push(Token::Variant { ordinal, spelling }));
                self.notation(&variant.fields, notation, context, true);
                if self.open_ended == open_ended {
                    self.emit(Op::Return);
                    // `Longest` comes here afresh each time, and no failure of the rest ends up here.
                    self.pattern.memo_rows[start..].fill(None);
                    fixed.push(start);
                } else {
                    exits.push(self.emit(Op::Jump(0)));
                    open.push(start);
                }
            }
        }
        self.land([over]);
        if !fixed.is_empty() && !open.is_empty() {
            let fork = self.emit(Op::Fork(0));
            self.emit(Op::Longest(fixed.clone().into()));
            self.emit(Op::ItemEnds);
            exits.push(self.emit(Op::Jump(0)));
            self.land([fork]);
        }
        for &start in &open {
            let fork = self.emit(Op::Fork(0));
            self.emit(Op::Jump(start));
            self.land([fork]);
        }
        let is_unreadable = fixed.is_empty() && open.is_empty();
        self.emit(if is_unreadable { Op::Unreadable(id) } else { Op::Longest(fixed.into()) });
        self.land(exits);
    }

    fn list(&mut self, id: ReaderId, plan: &ListPlan, outer: Context) {
        let separators = Separators {
            spaces: !self.may_start_with(plan.item, ' '),
            commas: !self.may_start_with(plan.item, ','),
            lines: outer.depth == 0,
        };
        let item =
            Context { tail: Tail::WholeItem, depth: outer.depth + 1, parted: false, ..outer };
        let is_digit =
            matches!(self.readers.present(plan.item).kind, Kind::Int(int) if int.is_digit());
        let mut exits = Vec::new();
        if is_digit && outer.digits.is_none() {
            let parted = self.emit(Op::JumpIfParted(0, separators));
            self.items(id, plan, outer.tail, item, separators);
            exits.push(self.emit(Op::Jump(0)));
            self.land([parted]);
        }
        self.items(id, plan, outer.tail, Context { parted: true, ..item }, separators);
        self.land(exits);
        self.emit(Op::EndList);
    }

    fn items(&mut self, id: ReaderId, plan: &ListPlan, tail: Tail, item: Context, by: Separators) {
        let (least, most) = plan.length.ends();
        let mut exits = Vec::new();
        if tail == Tail::End {
            let top = self.emit(Op::JumpAtEnd(0));
            self.item(plan, item);
            self.emit(Op::Separator(by));
            self.emit(Op::Jump(top));
            exits.push(top);
        } else if most <= MAX_COUNTED_ITEMS {
            for count in 0..most {
                let fork = self.emit(Op::Fork(0));
                if count > 0 {
                    self.emit(Op::Separator(by));
                }
                self.item(plan, item);
                if count < least {
                    let next = self.emit(Op::Jump(0));
                    self.land([fork]);
                    self.emit(Op::Length(id));
                    self.land([next]);
                } else {
                    exits.push(fork);
                }
            }
            exits.push(self.emit(Op::Fork(0)));
            self.emit(Op::Length(id));
        } else {
            exits.push(self.emit(Op::Fork(0)));
            let top = self.here();
            self.item(plan, item);
            exits.push(self.emit(Op::Fork(0)));
            self.emit(Op::Separator(by));
            self.emit(Op::Jump(top));
        }
        self.land(exits);
    }

    fn item(&mut self, plan: &ListPlan, context: Context) {
        self.emit(Op::Item(context.depth));
        let start = self.here();
        self.value(plan.item, context);
        let takes_text = matches!(
            self.pattern.ops.get(start),
            Some(
                Op::Numeral { .. }
                    | Op::Literal { .. }
                    | Op::Word(_)
                    | Op::Text(_)
                    | Op::TextStarts
            )
        );
        if !takes_text {
            self.emit(Op::ItemTookText(context.depth));
        }
    }

    /// A character that starts one of an item's spellings does not also part the items.
    fn may_start_with(&self, item: ReaderId, first: char) -> bool {
        let Kind::Enum(plan) = &self.readers.present(item).kind else { return false };
        plan.words.iter().any(|(word, _)| word.starts_with(first))
    }
}
