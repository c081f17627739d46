//! A small typed language in which a game's rules are data, and its engine.
//!
//! Compile a script into [`Rules`], and run it on anything that serde can serialize.
//!
//! ```
//! let rules = houserules::Rules::compile(
//!     "input hits: [0..]
//!      state hp = 20 clamp 0..
//!      rule hurt each hit in hits { hp -= hit }
//!      result hp",
//! )?;
//! assert_eq!(rules.run::<i64>([3, 5])?, 12);
//! println!("{}", rules.explain([3, 5])?);
//! # Ok::<(), houserules::Error>(())
//! ```

// Without `internals`, the parts that only the command's tools use have no caller.
#![cfg_attr(not(feature = "internals"), allow(dead_code, unused_imports))]
#![deny(unsafe_code)]

mod analysis;
mod api;
mod check;
mod data;
mod engine;
mod ir;
#[cfg(feature = "jit")]
mod jit;
mod lower;
mod number;
mod plan;
mod runtime;
mod source;
mod ssa;
mod syntax;
mod types;
mod vm;

pub use api::{
    Advice, Cause, Change, Declaration, Error, ErrorKind, Exactly, Explanation, Game, Json, Place,
    Problem, Progress, Rules, Runner, Step, Steps, Study, Value, report,
};

/// The stages, for this repository's own tools. Nothing here is stable.
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals {
    pub use crate::api::use_engine;

    /// Makes the public reports from what the stages find.
    pub mod report {
        pub use crate::api::problem;
        pub use crate::api::report::diff::of_comparison;
        pub use crate::api::report::odds::of_odds;
        pub use crate::api::report::solve::of_solution;
        pub use crate::api::report::test::{of_coverage, of_test};
        pub use crate::api::report::tune::of_tuning;
        pub use crate::api::report::verify::of_verification;
    }
    pub mod analysis {
        pub use crate::analysis::*;
    }
    pub mod check {
        pub use crate::check::*;
    }
    pub mod data {
        pub use crate::data::*;
    }
    pub mod ir {
        pub use crate::ir::*;
    }
    pub mod lower {
        pub use crate::lower::*;
    }
    pub mod ssa {
        pub use crate::ssa::*;
    }
    pub mod plan {
        pub use crate::plan::*;
    }
    pub mod engine {
        pub use crate::engine::*;
    }
    pub mod vm {
        pub use crate::vm::*;
    }
    pub mod number {
        pub use crate::number::*;
    }
    pub mod runtime {
        pub use crate::runtime::*;
    }
    pub mod source {
        pub use crate::source::*;
    }
    pub mod syntax {
        pub use crate::syntax::*;
    }
    pub mod types {
        pub use crate::types::*;
    }
}
