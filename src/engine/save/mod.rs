//! A paused game as JSON that holds only names and values. `docs/saves.md` describes the format, and
//! `ssa/kept.rs` the parts that a program has.

mod document;
mod reading;
mod reading_queues;
mod reading_values;
mod writing;
mod writing_values;

use crate::check::tree::Script;
use crate::ssa::{DelayedBlock, KeptName, PathStep};
use crate::types::Type;

pub use reading::load;
pub use writing::write;

/// The key of the format's version, by which a save is also told from other JSON.
const FORMAT: &str = "houserules_save";
const VERSION: i64 = 1;

/// Gives a name that is taken a number, as a second `_` needs.
fn free_name(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut names = [name.to_owned()].into_iter().chain((2..).map(|nth| format!("{name} ({nth})")));
    names.find(|name| !is_taken(name)).unwrap_or_default()
}

/// That of the index or key that a step takes, if it takes any.
fn key_type(step: &PathStep) -> Option<&Type> {
    match step {
        PathStep::Index => Some(&Type::Int),
        PathStep::Key(ty) => Some(ty),
        PathStep::Field(_) | PathStep::Present => None,
    }
}

fn type_name(script: &Script, name: &KeptName) -> String {
    script.types.type_name(&name.shape.ty())
}

/// How many blocks the rule of this one has.
fn blocks_of_rule(blocks: &[DelayedBlock], block: &DelayedBlock) -> usize {
    let own = blocks.iter().filter(|other| other.rule == block.rule);
    own.map(|other| other.ordinal + 1).max().unwrap_or(0)
}
