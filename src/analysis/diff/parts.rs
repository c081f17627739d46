//! Which way each part of a result moved: a `Bool`, or the fields of a record.

use crate::analysis::odds::fields_of;
use crate::data::sheet::write::{Column, Spread};
use crate::engine::Program;
use crate::number::Number;
use crate::types::{Type, Value};

/// One part that differs in one case.
pub(super) struct Moved {
    pub name: String,
    /// How far the second is above the first, if both are numbers or `Bool`s.
    pub shift: Option<Number>,
    pub is_bool: bool,
}

/// The parts that two scripts' results have in common.
#[derive(Default)]
pub(super) struct Parts(Vec<(Column, Column)>);

impl Parts {
    pub fn of(left: &Program, right: &Program) -> Self {
        let columns = |program: &Program| match (&program.script().types, program.result_type()) {
            (types, ty) if *ty.present() == Type::Bool => Spread::new(types, ty, "result").columns,
            (types, ty) => fields_of(types, ty),
        };
        let mut theirs = columns(right);
        let pair = |ours: Column| {
            let at = theirs.iter().position(|it| it.name == ours.name)?;
            Some((ours, theirs.swap_remove(at)))
        };
        Self(columns(left).into_iter().filter_map(pair).collect())
    }

    pub fn moved(&self, [left, right]: [(&Program, &Value); 2]) -> Vec<Moved> {
        let number = |value: &Value| match value {
            Value::Int(whole) => Some(Number::from(*whole)),
            Value::Number(number) => Some(*number),
            Value::Bool(truth) => Some(i64::from(*truth).into()),
            _ => None,
        };
        let moved = |(ours, theirs): &(Column, Column)| {
            let (first, second) = (ours.of(left.1), theirs.of(right.1));
            let shift = number(first).zip(number(second)).and_then(|(a, b)| b.minus(a).ok());
            let differs = shift.map_or_else(
                || {
                    left.0.script().types.to_json(first, &ours.ty)
                        != right.0.script().types.to_json(second, &theirs.ty)
                },
                |shift| shift != Number::ZERO,
            );
            differs.then(|| Moved {
                name: ours.name.clone(),
                shift,
                is_bool: *ours.ty.present() == Type::Bool,
            })
        };
        self.0.iter().filter_map(moved).collect()
    }
}
