//! Where each input of a script comes from in a search, and one whole set of them.

use std::sync::Arc;

use super::domain::{Domain, Domains, Kind};
use super::tape::Tape;
use crate::analysis::distinct::without_notations;
use crate::data::Data;
use crate::engine::{Entry, Error, ErrorKind, Options, Pause, Play, Pool, Program, Runner};
use crate::number::Generator;
use crate::source::Diagnostic;
use crate::types::{Types, Value};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    Given(Value),
    Default,
    /// Every value of its type is equally likely.
    FiniteType,
    /// Its type has too many values for that, so small ones are likelier.
    OpenType,
    Sample,
}

/// By input. One that is `None` takes its default, or has yet to be set by `sample`.
pub type Inputs = Vec<Option<Value>>;

pub struct Drawer<'a> {
    program: &'a Program,
    pub origins: Vec<Origin>,
    /// A record of the inputs that are drawn from their types.
    domain: Arc<Domain>,
    pub runs_sample: bool,
    /// Where a drawn `none` may stand in a field that data would fill with its default.
    rereading: Option<(Types, Pool<'a, Runner>)>,
}

impl<'a> Drawer<'a> {
    /// Draws every input as the script says.
    pub fn new(program: &'a Program) -> Self {
        Self::build(program, true, |_, origin| origin)
    }

    /// Draws every input from its type, whatever `sample` says.
    pub fn from_types(program: &'a Program) -> Self {
        Self::build(program, false, |_, origin| origin)
    }

    /// Draws only what is not given. A default stands where a type gives no odds of its own.
    pub fn around(program: &'a Program, given: &[Option<Value>]) -> Self {
        Self::build(program, true, |index, origin| match given.get(index) {
            Some(Some(value)) => Origin::Given(value.clone()),
            _ if origin == Origin::OpenType && program.script().inputs[index].default.is_some() => {
                Origin::Default
            }
            _ => origin,
        })
    }

    fn build(
        program: &'a Program,
        with_sample: bool,
        adjust: impl Fn(usize, Origin) -> Origin,
    ) -> Self {
        let script = program.script();
        let sample = script.sample.as_ref().filter(|_| with_sample);
        let (mut domains, mut drawn, mut origins) =
            (Domains::new(&script.types), Vec::new(), Vec::new());
        for (index, input) in script.inputs.iter().enumerate() {
            let domain = domains.of(&script[input.var].shape, false);
            let origin = match domain.size {
                _ if sample.is_some_and(|sample| sample.sets.contains(&input.var)) => {
                    Origin::Sample
                }
                Some(_) => Origin::FiniteType,
                None => Origin::OpenType,
            };
            origins.push(adjust(index, origin));
            if matches!(origins[index], Origin::FiniteType | Origin::OpenType) {
                drawn.push(domain);
            }
        }
        let runs_sample =
            sample.is_some() && origins.iter().any(|origin| !matches!(origin, Origin::Given(_)));
        let rereading = domains.has_open_defaults.then(|| {
            (without_notations(&script.types), Pool::new(|| program.runner(Options::default())))
        });
        Self { program, origins, domain: Domain::new(Kind::Record(drawn)), runs_sample, rereading }
    }

    /// How many ways there are to fill in the inputs that come from their types, if at most `few`.
    pub fn count(&self, few: u64) -> Option<u64> {
        self.domain.count.filter(|&count| few > 0 && count <= few)
    }

    /// One of those ways, before `sample` has run.
    pub fn nth(&self, index: u64) -> Inputs {
        self.place(self.domain.nth(index))
    }

    fn place(&self, record: Value) -> Inputs {
        let mut drawn =
            if let Value::Record(values) = record { values } else { Vec::new() }.into_iter();
        let value = |(index, origin): (usize, &Origin)| match origin {
            Origin::Given(value) => Some(value.clone()),
            Origin::FiniteType | Origin::OpenType => drawn.next().map(|it| self.as_read(index, it)),
            Origin::Default | Origin::Sample => None,
        };
        self.origins.iter().enumerate().map(value).collect()
    }

    /// The input that data written like `drawn` gives: an empty field takes its default.
    fn as_read(&self, index: usize, drawn: Value) -> Value {
        let Some((types, runners)) = &self.rereading else { return drawn };
        let script = self.program.script();
        let json = types.input_json(&drawn, &script[script.inputs[index].var].ty);
        let read = runners.with(|runner| {
            runner.clear();
            runner.set_input(index, &Data::Json(&json))?;
            runner.input_value(index)
        });
        read.unwrap_or(drawn)
    }

    /// Has `sample` leave the given inputs alone, and says to start with it.
    pub fn pin_given(&self, runner: &mut Runner) -> Entry {
        for (index, origin) in self.origins.iter().enumerate() {
            if matches!(origin, Origin::Given(_)) {
                runner.pin_input(index);
            }
        }
        Entry::Sample
    }

    /// The inputs that `sample` left, once it has ended.
    fn sampled(&self, runner: &mut Runner) -> Result<Inputs, Error> {
        let value = |(index, origin): (usize, &Origin)| match origin {
            Origin::Given(value) => Ok(Some(value.clone())),
            _ => runner.input_value(index).map(Some),
        };
        self.origins.iter().enumerate().map(value).collect()
    }

    /// An error that is no refusal is the fault of `sample` or of a type, not of the rules.
    pub fn draw(&self, runner: &mut Runner, tape: &mut Tape) -> Result<Inputs, Error> {
        let inputs = self.place(self.domain.draw(tape).ok_or_else(|| self.too_large())?);
        if !self.runs_sample {
            return Ok(inputs);
        }
        let entry = load(runner, &inputs).map(|()| self.pin_given(runner))?;
        let mut pause = runner.start(entry)?;
        while let Pause::Draw(draw) = pause {
            pause = runner.resume(tape.answer(&draw))?;
        }
        self.sampled(runner)
    }

    fn too_large(&self) -> Error {
        let diagnostic = Diagnostic::error(
            "too-large-to-draw",
            "an input drawn from its type would hold millions of values",
        )
        .help("write a `sample` that draws a smaller one");
        Error::new(ErrorKind::Usage, vec![diagnostic], self.program.sources().clone())
    }
}

/// Makes a runner ready to run on these inputs.
pub fn load(runner: &mut Runner, inputs: &Inputs) -> Result<(), Error> {
    runner.clear();
    for (index, value) in inputs.iter().enumerate() {
        if let Some(value) = value {
            runner.set_input(index, &Data::Value(value))?;
        }
    }
    Ok(())
}

pub fn run(runner: &mut Runner, inputs: &Inputs, seed: u64) -> Result<Value, Error> {
    load(runner, inputs)?;
    run_loaded(runner, seed)
}

/// Runs with the draws of this seed, but lets no choice see one that is yet to come.
pub fn run_loaded(runner: &mut Runner, seed: u64) -> Result<Value, Error> {
    let could_see = runner.program().script().goal.as_ref().is_some_and(|goal| !goal.expected);
    if !(could_see && runner.has_draws() && runner.options().play == Play::Best) {
        return runner.run(seed);
    }
    let (mut generator, mut pause) = (Generator::new(seed), runner.start(Entry::Run)?);
    loop {
        match pause {
            Pause::Draw(draw) => pause = runner.resume(draw.answer(&mut generator))?,
            Pause::Done(value) => return Ok(value),
            Pause::Sampled | Pause::Choice(_) => unreachable!("this is a run with best play"),
        }
    }
}
