//! A run's firings in words: written as they come, asked about one rule, or kept for a page.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde::{Serialize, Serializer};

use super::{Error, Input, Place, Runner, Value};
use crate::analysis::explain::{
    self, Ending, Entry, Items, JsonSteps, Phrase, Plot, Recorder, Series, WhyJson, Words,
};
use crate::analysis::json::{self, Raw};
use crate::check::tree::RuleId;
use crate::engine::{self, Options, Program};
use crate::render::{self, Style};
use crate::source::{Diagnostic, closest};
use crate::syntax::words::normalize;
use crate::text::Palette;

/// A [`Trace`] ends here, so that it keeps up with typing.
const MAX_STEPS: u64 = 100_000;

/// The forms in which [`Runner::write_explanation`] writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// A row for each firing, with repeated ticks folded.
    Table(Style),
    /// As `explain --json` prints it.
    Json,
    /// One self-contained page, with the state plotted over time.
    Html,
}

/// A firing, a stretch of ticks, or what happened between two of those, as people read it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    /// A tick, a range of ticks, or nothing outside a timeline.
    pub ticks: String,
    /// Each as it is shown, like `heal ×6`, and where it is written.
    pub rules: Vec<(String, Place)>,
    /// How far it is nested under the rule whose event set it off.
    pub depth: usize,
    /// Like `throw = 2D*`.
    pub bindings: Vec<String>,
    pub phrases: Vec<Phrase>,
}

/// A run to step through and to plot.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Trace {
    /// Of every row.
    pub moments: Vec<Moment>,
    /// Those that were asked for, each with the value after it of every series that has begun.
    pub rows: Vec<(Row, Readings)>,
    pub series: Vec<Series>,
    /// Some numbers that changed have no series.
    pub is_partial: bool,
    /// The run went on past the last moment.
    pub is_cut: bool,
}

pub type Readings = Vec<(String, Option<f64>)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Moment {
    /// How many firings and stretches there have been, with this one.
    pub step: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tick: Option<i64>,
}

/// What kept a rule from firing. It is serialized as `explain --why --json` prints it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Why {
    /// How often the rule's turn came.
    pub tried: u64,
    pub fired: u64,
    /// What ended the run, if it failed.
    pub error: Option<Error>,
    json: String,
    /// Plain, and in colour.
    texts: [String; 2],
}

impl Why {
    pub fn render(&self, style: Style) -> String {
        self.texts[usize::from(style.palette().colour)].clone()
    }
}

impl Serialize for Why {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        Raw(&self.json).serialize(out)
    }
}

impl Row {
    pub(super) fn of(row: explain::Row, program: &Program) -> Self {
        let explain::Row { ticks, bindings, rules, phrases, depth, .. } = row;
        let placed = rules.into_iter().filter_map(|(rule, name)| {
            Some((name, Place::of(program.script()[rule].extent, program.sources())?))
        });
        Self { ticks, rules: placed.collect(), depth, bindings, phrases }
    }
}

impl Runner {
    /// Runs the script as [`run`](Self::run) does, and hands `out` its explanation piece by piece, so
    /// that it may be of any length. A run that fails is explained as far as it went.
    pub fn write_explanation(
        &mut self,
        input: impl Input,
        layout: Layout,
        mut out: impl FnMut(&str),
    ) -> Result<Value, Error> {
        let mut engine = self.loaded(&input, |options| Options { trace: true, ..options })?;
        let (program, seed) = (&self.rules.program, self.seed);
        let outcome = match layout {
            Layout::Table(style) => {
                render::trace::table(program, &mut engine, seed, style, &mut out)
            }
            Layout::Json => render::trace::json(program, &mut engine, seed, &mut out),
            Layout::Html => render::trace::page(program, &mut engine, seed, &mut out),
        };
        outcome.map(|result| Value::result(result, program)).map_err(Error::from_engine)
    }

    /// Tells what kept a rule from firing, perhaps at one tick alone. Only its limits end it early.
    pub fn why(&mut self, input: impl Input, rule: &str, tick: Option<i64>) -> Result<Why, Error> {
        #[derive(Serialize)]
        struct Whole<'a> {
            #[serde(flatten)]
            ending: Ending<'a>,
            why: WhyJson<'a>,
        }
        let program = &self.rules.program.clone();
        let (mut why, words) =
            (explain::Why::new(program, find_rule(program, rule)?, tick), Words::new(program));
        let mut engine = self.loaded(&input, |options| why.options(options))?;
        let outcome = why.run(&mut engine, self.seed).transpose();
        let ending =
            outcome.as_ref().map(|it| JsonSteps::new(program).ending(it)).unwrap_or_default();
        let error = outcome.and_then(Result::err);
        let mishap = error.as_ref().map(|error| error.kind);
        Ok(Why {
            tried: why.turns,
            fired: why.turns_fired,
            error: error.map(Error::from_engine),
            json: json::of(&Whole { ending, why: WhyJson::of(&why, words) }),
            texts: [false, true].map(|colour| {
                render::trace::why::in_words(&why, words, tick, mishap, Palette { colour })
            }),
        })
    }

    /// Runs the script for up to 100,000 firings, and keeps the rows that have these numbers. It is
    /// an error only if the input cannot be read, and only its limits end it early.
    pub fn trace(
        &mut self,
        input: impl Input,
        wanted: std::ops::Range<usize>,
    ) -> Result<Trace, Error> {
        let is_full = Arc::new(AtomicBool::new(false));
        let cancel = Some(is_full.clone());
        let mut engine =
            self.loaded(&input, |options| Options { trace: true, cancel, ..options })?;
        let program = &self.rules.program;
        let (mut plot, mut step, mut moments, mut rows) =
            (Plot::new(program), 0, Vec::new(), Vec::new());
        let outcome = Recorder::run(program, &mut engine, self.seed, Items::Brief, &mut |entry| {
            if step == MAX_STEPS {
                return is_full.store(true, Relaxed);
            }
            step += u64::from(!matches!(entry, Entry::Between(_)));
            plot.add(&entry);
            if wanted.contains(&moments.len()) {
                let row = Row::of(explain::Row::of(&entry, Words::new(program)), program);
                rows.push((row, plot.latest().map(|(name, it)| (name.into(), it)).collect()));
            }
            let tick = match entry {
                Entry::Between(_) => None,
                Entry::Fired(firing) => firing.tick,
                Entry::Stretch(stretch) => Some(stretch.last),
            };
            moments.push(Moment { step, tick });
        });
        let is_cut =
            is_full.load(Relaxed) || outcome.is_err_and(|it| it.kind == engine::ErrorKind::Limit);
        Ok(Trace { moments, rows, is_partial: plot.is_partial(), series: plot.finish(), is_cut })
    }
}

fn find_rule(program: &Program, name: &str) -> Result<RuleId, Error> {
    let rules = || program.script().own_rules();
    if let Some((id, _)) = rules().find(|(_, rule)| rule.name == normalize(name)) {
        return Ok(id);
    }
    let names: Vec<&str> = rules().map(|(_, rule)| rule.name.as_str()).collect();
    let help = match closest(name, names.iter().copied()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None if names.is_empty() => "this script has no rules".into(),
        None => format!("the rules are {}", names.join(", ")),
    };
    Err(Error::of_usage(
        Diagnostic::error("unknown-rule", format!("there is no rule `{name}`")).help(help),
    ))
}
