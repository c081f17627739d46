//! Register code: the SSA form laid out flat, for the interpreter and the compiler to machine code.
//!
//! Nothing recurses, so a program has one frame, and each register holds one kind of word for good.

mod coalesce;
mod code;
mod emit;
mod liveness;
mod op;
mod select;
mod service;
mod slice;
mod tidy;

pub use code::{Application, Code, Site, Subroutine};
pub use liveness::Liveness;
pub use op::{Op, Pc, Reg};
pub use service::Service;
pub use slice::{MAX_DENOMINATOR, Slice, Total, Waypoint, common_multiple};

use crate::check::tree::Script;
use crate::ssa::{Flavour, passes};

pub fn compile(script: &Script, flavour: Flavour) -> (Code, Liveness) {
    let mut module = crate::lower::lower(script, flavour);
    passes::optimise(&mut module, None);
    let mut code = emit::emit(module);
    let mut liveness = tidy::tidy(&mut code);
    if let Some(aim) = flavour.aim {
        liveness = slice::slice(&mut code, &liveness, aim);
    }
    (code, liveness)
}
