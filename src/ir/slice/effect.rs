//! What an instruction means to a slice: whether it can fail, and whether it only adds and scales.

use smallvec::{SmallVec, smallvec};

use crate::ir::{Code, Fraction, Op, Reg, Words};
use crate::number::Number;
use crate::runtime::{Cell, Operation};

/// An exact Number can be rounded to this many places, or fewer, without failing.
const SAFE_PLACES: i64 = 18;

/// An instruction that gives a sum of registers, each times a constant.
pub struct Linear {
    pub dst: Words,
    pub terms: SmallVec<[(Reg, Number); 2]>,
}

/// Whether it can fail for some operands, other than by reaching a limit.
pub fn can_fail(code: &Code, op: Op) -> bool {
    match op {
        Op::FloorDivide { b, .. } | Op::Remainder { b, .. } => {
            code.constant(b).is_none_or(|divisor| divisor == 0 || divisor == -1)
        }
        Op::Number { .. } => true,
        Op::Apply { application } => has_faults(&code.applications[application as usize].operation),
        _ => op.is_checked(),
    }
}

fn has_faults(operation: &Operation) -> bool {
    use Operation::*;
    match operation {
        NumberFloorDivide | NumberRemainder | NumberPower | Sqrt | Ln | Exp | Round(_)
        | RoundTo(_) | Gcd | Chunks(_) | Windows(_) | Combinations(_) | Split | Replace
        | ChanceWeights | Weights(_) => true,
        NumberNegate | NumberAbs | Compare(_) | Equal(_) | Fits(..) | Unshare(_) | NewList(_)
        | Push(_) | Append(_) | TakeAway(_) | RemoveItems(_) | Slice(_) | RangeList
        | IndexOf(_) | Count(_) | Counts(_) | Sorted(_) | Reversed(_) | Distinct(_)
        | SortBy(..) | Flatten(_) | Runs(_) | Subsets(_) | Permutations(_) | QueuePush(..)
        | QueuePop(..) | SetOf(_) | Keys(_) | Values(_) | Has(_) | Insert(_) | Delete(_)
        | InsertAll(_) | DeleteAll(_) | Find(_) | Put(_) | Entry(_) | MapOf(_) | IntAt
        | AllSmall(_) | EntryAt(_) | TextAppend | TextShow(..) | TextLen | TextSlice
        | TextContains | StartsWith | EndsWith | Chars | Join(_) | Upper | Lower | Trim => false,
    }
}

pub fn linear(code: &Code, op: Op) -> Option<Linear> {
    let (one, minus_one) = (Number::ONE, Number::from(-1));
    let int = |reg| code.constant(reg).map(Number::from);
    let number = |reg| Some(Number::from_words([code.constant(reg)?, code.constant(reg + 1)?]));
    let scaled = |a, b, constant: &dyn Fn(Reg) -> Option<Number>| {
        constant(b).map(|factor| (a, factor)).or_else(|| Some((b, constant(a)?)))
    };
    let pair = |start| Words { start, width: 2 };
    let (dst, terms): (Words, SmallVec<[_; 2]>) = match op {
        Op::Offset { dst, src, .. } => (Words::one(dst), smallvec![(src, one)]),
        Op::Add { dst, a, b } => (Words::one(dst), smallvec![(a, one), (b, one)]),
        Op::Subtract { dst, a, b } => (Words::one(dst), smallvec![(a, one), (b, minus_one)]),
        Op::Multiply { dst, a, b } => (Words::one(dst), smallvec![scaled(a, b, &int)?]),
        Op::Number { operator, dst, a, b } => (
            pair(dst),
            match operator {
                Fraction::Add => smallvec![(a, one), (b, one)],
                Fraction::Subtract => smallvec![(a, one), (b, minus_one)],
                Fraction::Multiply => smallvec![scaled(a, b, &number)?],
                Fraction::Divide => smallvec![(a, one.divide(number(b)?).ok()?)],
            },
        ),
        Op::Apply { application } => {
            let application = &code.applications[application as usize];
            let negated = (application.operation == Operation::NumberNegate)
                .then(|| (application.arguments[0], minus_one))?;
            (application.dst, smallvec![negated])
        }
        _ => return None,
    };
    let cell = if dst.width == 2 { Cell::Numerator } else { Cell::Int };
    let is_plain = terms.iter().all(|&(reg, _)| code.cells[reg as usize] == cell);
    let is_doubled = matches!(terms[..], [(a, _), (b, _)] if a == b);
    (is_plain && !is_doubled).then_some(Linear { dst, terms })
}

/// The Number that it rounds, if that cannot fail while the Number is exact.
pub fn rounded(code: &Code, op: Op) -> Option<Reg> {
    let Op::Apply { application } = op else { return None };
    let application = &code.applications[application as usize];
    let is_safe = match application.operation {
        Operation::Round(_) => true,
        Operation::RoundTo(_) => code
            .constant(application.arguments[1])
            .is_some_and(|places| (0..=SAFE_PLACES).contains(&places)),
        _ => false,
    };
    is_safe.then(|| application.arguments[0])
}

/// The collection whose length it reads or sets.
pub fn length_access(code: &Code, op: Op) -> Option<Reg> {
    match op {
        Op::Load { base, offset: 0, .. } | Op::Store { base, offset: 0, .. } => {
            code.cells[base as usize].is_handle().then_some(base)
        }
        _ => None,
    }
}
