//! What compiling a script costs, which is held against a runner's limits before it is begun.

use super::Limits;
use crate::check::tree::{Expr, ExprKind, Script};
use crate::runtime::Fault;
use crate::types::{Type, Value};

/// For each of `Script::parts`.
const STEPS_PER_PART: u64 = 8_000;
const BYTES_PER_PART: u64 = 1_500;

/// Compiling may take this much beyond the limits, so that limits made for a short run do not
/// refuse a script of any usual size.
const ALLOWANCE: Limits = Limits { steps: 1_000_000_000, memory: 256 << 20 };

/// The limit that compiling would pass, if any.
pub fn overrun(script: &Script, limits: &Limits) -> Option<Fault> {
    let exceeds = |price: u64, limit: u64, allowance| {
        script.parts.saturating_mul(price) > limit.saturating_add(allowance)
    };
    (exceeds(BYTES_PER_PART, limits.memory, ALLOWANCE.memory).then_some(Fault::OutOfMemory))
        .or(exceeds(STEPS_PER_PART, limits.steps, ALLOWANCE.steps).then_some(Fault::OutOfSteps))
}

/// Only the declarations, for a runner that does nothing but give its error.
pub fn hollow(script: &Script) -> Script {
    let mut script = script.clone();
    (script.steps, script.invariants, script.ensures) = Default::default();
    (script.goal, script.view, script.sample) = Default::default();
    if let Some(Expr { kind, span, .. }) = script.result.as_mut().map(|result| &mut result.value) {
        let message = ExprKind::Constant(Value::Text(String::new()));
        *kind = ExprKind::Reject(Box::new(Expr { kind: message, ty: Type::Text, span: *span }));
    }
    script
}
