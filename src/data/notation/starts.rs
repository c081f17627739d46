//! What the text must start with for each way of a fork to fit. Most forks then need no choice.

use super::pattern::{Needs, Op, Separators};

/// How many ops ahead to look. Beyond that anything may come.
const LOOKAHEAD: usize = 32;

/// A set of first bytes. The end of the text counts as byte 0, and all beyond ASCII as byte 127.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Starts(u128);

impl Starts {
    pub const ANY: Self = Self(u128::MAX);
    const NONE: Self = Self(0);

    pub fn of(bytes: impl IntoIterator<Item = u8>) -> Self {
        Self(bytes.into_iter().fold(0, |set, byte| set | 1 << byte.min(127)))
    }

    #[inline(always)]
    pub fn allows(self, next: Option<&u8>) -> bool {
        self.0 >> next.map_or(0, |byte| (*byte).min(127)) & 1 != 0
    }

    fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

pub fn predict(ops: &mut [Op]) {
    for at in 0..ops.len() {
        let Op::Fork { other, .. } = ops[at] else { continue };
        let starts = [at + 1, other].map(|op| starts_at(ops, op, &mut { LOOKAHEAD }));
        ops[at] = Op::Fork { other, starts };
    }
}

fn starts_at(ops: &[Op], op: usize, left: &mut usize) -> Starts {
    let Some(fewer) = left.checked_sub(1) else { return Starts::ANY };
    *left = fewer;
    let mut from = |op| starts_at(ops, op, left);
    let blanks = Starts::of((b'\t'..=b'\r').chain([b' ', 127]));
    let separator = |by: &Separators| match &by.needs {
        Needs::Mark(mark) => blanks.or(Starts::of(mark.bytes().take(1))),
        _ => blanks.or(Starts::of([b','])),
    };
    match &ops[op] {
        // Letter case leads in and out of ASCII.
        Op::Literal { text, any_case } => match text.bytes().next() {
            Some(first) if !any_case => Starts::of([first]),
            Some(first @ ..127) => {
                Starts::of([first.to_ascii_lowercase(), first.to_ascii_uppercase(), 127])
            }
            _ => Starts::ANY,
        },
        Op::LineEnds(_) => blanks,
        Op::Spaces { .. } => blanks.or(from(op + 1)),
        Op::Numeral { .. } => Starts::of((b'0'..=b'9').chain([b'-'])),
        Op::Word { words, .. } => words.starts(),
        Op::Separator(by) => separator(by).or(from(op + 1)),
        Op::Again { top, by, .. } => separator(by).or(from(*top)).or(from(op + 1)),
        Op::Jump(to) => from(*to),
        Op::Fork { other: to, .. }
        | Op::JumpAtEnd(to)
        | Op::JumpIfNone(to, _)
        | Op::JumpIfParted(to, _) => from(*to).or(from(op + 1)),
        Op::Present { .. }
        | Op::Reset { .. }
        | Op::Complete(_)
        | Op::Open(_)
        | Op::Item { .. }
        | Op::ItemTookText
        | Op::Close { .. } => from(op + 1),
        Op::Length(_) | Op::Unreadable(_) => Starts::NONE,
        Op::Done => Starts::of([0]),
        _ => Starts::ANY,
    }
}
