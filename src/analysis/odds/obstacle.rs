//! Why odds were sampled, and what would make them exact.

use crate::check::tree::RuleId;
use crate::data::excerpt;
use crate::engine::Program;
use crate::source::{Help, Setting, Span};

fn or_more_work(cure: &str) -> Help {
    Help::from(cure)
        .then("; ")
        .setting_to(Setting::Runs, "2e7")
        .then(" allows ten times the work")
        .otherwise(cure)
}

#[derive(Clone, Debug)]
pub enum Obstacle {
    Asked,
    Inputs,
    Ask(RuleId),
    /// With the names that keep most of them apart.
    States {
        met: usize,
        apart: Option<String>,
    },
    Wide {
        span: Span,
        outcomes: u64,
    },
    Fractions,
    Undecided,
    /// It went wrong, which taking samples will report.
    Sample,
}

impl Obstacle {
    /// The reason and the advice, unless samples were asked for.
    pub fn words(&self, program: &Program) -> Option<(String, Help)> {
        Some(match self {
            Obstacle::Asked | Obstacle::Sample => return None,
            Obstacle::Inputs => (
                "the inputs have too many values to try each".into(),
                "give some of them, or bound their types".into(),
            ),
            Obstacle::Ask(rule) => (
                format!(
                    "rule `{}` asks for one of too many values to try each",
                    program.script()[*rule].name
                ),
                "bound its type".into(),
            ),
            Obstacle::States { met, apart } => (
                format!("it met {met} different states")
                    + &apart
                        .as_ref()
                        .map_or(String::new(), |names| format!(", told apart by {names}")),
                or_more_work(
                    "keep only what decides the result, such as a count in place of a list",
                ),
            ),
            Obstacle::Wide { span, outcomes } => {
                let count =
                    if *outcomes == u64::MAX { "too many".into() } else { outcomes.to_string() };
                (
                    format!("`{}` has {count} outcomes", excerpt(program.sources().text(*span))),
                    "draw from fewer values, or add each draw to a total as it is made".into(),
                )
            }
            Obstacle::Fractions => (
                "the fractions would be too many or too long".into(),
                or_more_work("fewer draws or fewer different totals would help"),
            ),
            Obstacle::Undecided => (
                "runs reach a limit".into(),
                Help::raising("if they do end, ", &[Setting::MaxSteps, Setting::MaxMemory]),
            ),
        })
    }
}
