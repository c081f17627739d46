//! What an instruction means to a slice: whether it can fail, and whether it only adds and scales.

use smallvec::{SmallVec, smallvec};

use crate::ir::{Code, Op, Pc, Reg, Service};
use crate::number::Number;
use crate::runtime::{Cell, Operation};
use crate::ssa::{Effects, Fraction, Words};

/// An exact Number can be rounded to this many places, or fewer, without failing.
const SAFE_PLACES: i64 = 18;

/// An instruction that gives a sum of registers, each times a constant.
pub struct Linear {
    pub dst: Words,
    pub terms: SmallVec<[(Reg, Number); 2]>,
}

/// Whether it can fail for some operands, other than by reaching a limit.
pub fn can_fail(code: &Code, pc: Pc) -> bool {
    match code.ops[pc as usize] {
        Op::Number { .. } | Op::Round { .. } => true,
        Op::Serve { .. } => matches!(code.service(pc), Some(Service::Read { .. })),
        op => match code.application(op) {
            Some(application) => Effects::of_operation(&application.call.operation).can_fail,
            None => op.is_arithmetic() && code.site(pc).is_some(),
        },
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
            let negated = (application.call.operation == Operation::NumberNegate)
                .then(|| (application.arguments[0], minus_one))?;
            (pair(application.results[0]), smallvec![negated])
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
    if let Op::Round { number, .. } = op {
        return Some(number);
    }
    let application =
        code.application(op).filter(|it| matches!(it.call.operation, Operation::RoundTo(_)))?;
    let places = code.constant(application.arguments[2])?;
    (0..=SAFE_PLACES).contains(&places).then(|| application.arguments[0])
}

/// A store's value and base.
pub fn stored(op: Op) -> Option<(Reg, Reg)> {
    match op {
        Op::SetLen { len: src, base } | Op::StoreItem { src, base, .. } => Some((src, base)),
        _ => None,
    }
}
