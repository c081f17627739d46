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

// Without `internals`, the parts that only tests and the language server use have no caller.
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
mod render;
mod runtime;
mod source;
mod ssa;
mod syntax;
mod text;
mod types;
mod vm;

pub use api::{
    Advice, Arguments, Cause, Change, DataFile, Declaration, Engine, Error, ErrorKind, Exactly,
    Explanation, Game, Input, Inputs, Json, Place, Problem, Progress, Rules, Runner, Source, Step,
    Steps, Study, Style, Value, Wording, judge, report, scripts, sheets, traces,
};

/// What the language server needs: a script's tokens, syntax and names. Nothing here is stable.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod editor {
    pub use crate::analysis::testing::{Settings, Verdict, run_test};
    pub use crate::check::builtins::BUILTINS;
    pub use crate::check::tree::{Script, VarId, VarKind};
    pub use crate::check::{Checked, Occurrence, Symbol, check, check_again, check_at};
    pub use crate::engine::{Limits, Options, Program, read_files};
    pub use crate::source::{Diagnostic, FileId, SourceFile, Sources, Span};
    pub use crate::syntax::{Reparser, ast, parse, tokens, words};
    pub use crate::types::{Field, Types, Variant};
}

/// The stages, for this repository's tests and fuzzers. Nothing here is stable.
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals {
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
