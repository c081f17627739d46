//! Typed register code, lowered from the typed tree and its plans.
//!
//! Nothing recurses, so a program has one frame, and each register holds one kind of word for good.
//! Actions and small functions are written out where they are called.

mod builder;
mod code;
mod liveness;
mod lower;
mod op;
mod service;
mod site;
mod slice;
mod tidy;

pub use code::{
    Application, Cache, Class, Code, Completion, Flavour, Literal, Subroutine, Typed, Words,
};
pub use liveness::Liveness;
pub use lower::lower;
pub use op::{Fraction, Op, Pc, Reg, Relation};
pub use service::{Control, Miss, PlaceName, PlacePart, Service, Trace};
pub use site::{Context, Failure, Operand, Site, Whereabouts, Witness};
pub use slice::{Aim, MAX_DENOMINATOR, Slice, Waypoint, common_multiple};
