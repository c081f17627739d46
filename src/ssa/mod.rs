//! The typed SSA form between the typed tree and register code, and the passes over it.
//!
//! A value is an Int, a Number, a text or a collection; records, optionals and variants are taken
//! apart into those. Collections are values too: a store gives a new one. So no pass needs to know
//! what may alias what, until `last_use` decides where a write can be done in place.

mod cfg;
mod effects;
mod function;
mod interval;
mod kept;
mod liveness;
mod local_subroutines;
mod module;
mod op;
pub mod passes;
mod print;
mod site;
mod trace;
mod verify;

pub use cfg::{Cfg, LoopId, Loops, UndoLog};
pub use effects::{Cost, Effects};
pub use function::{
    Block, Classes, Exit, Function, Inst, Kind, Local, Substitution, Value, Values,
};
pub use interval::Interval;
pub use kept::{
    DelayedBlock, Holding, Kept, KeptEvents, KeptId, KeptName, KeptSchedule, Path, PathStep,
    PausePoint, Request, Resumption, Section,
};
pub use liveness::Liveness;
pub use local_subroutines::{LocalSubroutine, link_local_subroutines};
pub use module::{
    Aim, Allowances, Cache, Class, Completion, Flavour, FuncId, Interface, Menu, Module, Routines,
    Slot,
};
pub use op::{Condition, Field, Flow, Fraction, Op, Relation};
pub use site::{Context, Descent, Failure, Key, Operand, Site, Typed, Witness, Words};
pub use trace::{Control, Miss, PlaceName, PlacePart, Trace};
pub use verify::verify;
