//! Checks declarations, stages, rules and effects.

pub mod called;
mod counts;
mod definitions;
pub mod demand;
mod effects;
mod functions;
mod games;
mod measure;
mod notation;
mod partings;
mod program;
mod shapes;
mod sizes;
mod steps;
mod variables;
