//! What a query's clauses allow: a cursor, an index, a lookup or a kept join in place of a scan.
//!
//! A plan only ever narrows the candidates. Each candidate still meets every clause as written, and
//! whatever a plan works out ahead of the plain reading drops to that reading if it fails.

mod equation;
mod extents;
mod join;
mod orders;
mod scope;
mod source;

pub use equation::{Equation, Filter, SAFE_MAGNITUDE, Term, cannot_fail, filters};
pub use extents::Extents;
pub use join::{Join, joined_sets};
pub use orders::{Orders, Top};
pub use scope::{Meaning, Scope};
pub use source::{IndexPlan, Planned, Probe, Usage};

use crate::source::Span;

/// How one source or timeline will run, for `check --plans`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlanNote {
    pub span: Span,
    pub subject: String,
    pub plan: &'static str,
    pub reason: String,
}
