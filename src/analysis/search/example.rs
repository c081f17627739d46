//! One case that a search found, in the forms in which a person can run it again.

use super::inputs::{Drawer, Inputs, load};
use super::path::Path;
use super::shrink::{Attempt, shrink};
use super::work::{Job, for_a_guess};
use crate::analysis::distinct::without_notations;
use crate::data::Data;
use crate::engine::{Entry, Error, ErrorKind, Moves, Options, Pause, Play, Program, Runner};
use crate::types::{Value, write_quoted};

/// How many seeds are tried by running the script, to find a short one.
const SHORT_SEEDS: u64 = 100;

/// How many seeds are tried against the draws alone, which takes about a second.
const MATCHED_SEEDS: u64 = 200_000_000;

/// How a run's draws fell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Luck {
    Seed(u64),
    /// Too unlikely for a seed to be found: each draw's answer, counting from 0.
    Draws(Vec<u64>),
}

#[derive(Clone, Debug)]
pub struct Example {
    pub inputs: Inputs,
    pub luck: Luck,
    /// Where every move is tried, those that it makes.
    pub moves: Moves,
}

/// How the search came by a case.
pub enum Source {
    Counted(Path, Moves),
    Sampled {
        tape: Vec<u64>,
        seed: u64,
    },
    /// By the script's author, in a test.
    Written {
        seed: u64,
    },
}

impl Source {
    pub fn moves(&self) -> Moves {
        if let Source::Counted(_, moves) = self { moves.clone() } else { Moves::default() }
    }
}

/// A seed whose run takes this path.
fn find_seed(job: Job, path: &Path) -> Luck {
    let has_hope = path.probability() * MATCHED_SEEDS as f64 > 0.1;
    let seeds = 0..if has_hope { MATCHED_SEEDS } else { SHORT_SEEDS };
    let found = seeds
        .take_while(|&seed| seed == 0 || !job.is_cancelled())
        .find(|&seed| path.is_taken_by(seed));
    found.map_or_else(
        || Luck::Draws(path.steps.iter().map(|(_, answer)| *answer).collect()),
        Luck::Seed,
    )
}

/// One object keyed by input name.
pub fn input_object(program: &Program, inputs: &Inputs) -> String {
    let script = program.script();
    let values = script.inputs.iter().zip(inputs);
    object(
        program,
        values.map(|(input, value)| {
            Some(script.types.input_json(value.as_ref()?, &script[input.var].ty))
        }),
    )
}

/// Like `input_object`, but without a notation that `reader` would read as another value.
pub fn faithful_input_object(reader: &mut Runner, inputs: &Inputs) -> String {
    let values = faithful_values(reader, inputs);
    object(reader.program(), values.into_iter().map(Some))
}

fn faithful_values(reader: &mut Runner, inputs: &Inputs) -> Vec<String> {
    let program = reader.program().clone();
    let script = program.script();
    let json = |(index, value): (usize, &Option<Value>)| {
        let (value, ty) =
            (value.as_ref().unwrap_or(&Value::None), &script[script.inputs[index].var].ty);
        let json = script.types.input_json(value, ty);
        // A notation is written as a string.
        if !json.contains('"') || reads_back(reader, index, value, &Data::Json(&json)) {
            json
        } else {
            without_notations(&script.types).input_json(value, ty)
        }
    };
    inputs.iter().enumerate().map(json).collect()
}

fn reads_back(reader: &mut Runner, index: usize, value: &Value, data: &Data) -> bool {
    let mut read = |data: &Data| {
        reader.clear();
        reader.set_input(index, data).and_then(|()| reader.input_value(index)).ok()
    };
    read(&Data::Value(value)).is_none_or(|meant| read(data) == Some(meant))
}

fn object(program: &Program, values: impl Iterator<Item = Option<String>>) -> String {
    let (script, mut out) = (program.script(), String::from("{"));
    for (input, json) in script.inputs.iter().zip(values) {
        let Some(json) = json else { continue };
        if out.len() > 1 {
            out.push(',');
        }
        write_quoted(&mut out, &script[input.var].name);
        out.push(':');
        out.push_str(&json);
    }
    out + "}"
}

impl Example {
    /// The simplest case found that `shows` the same as this one. That is the last to show it.
    pub(in crate::analysis) fn shrunk(
        job: Job,
        drawer: &Drawer,
        runner: &mut Runner,
        inputs: Inputs,
        source: Source,
        shows: &mut dyn FnMut(&Inputs, u64) -> Attempt,
    ) -> Self {
        // Counting goes from simple to complex, so its first finding needs no shrinking.
        let inputs = match &source {
            Source::Sampled { tape, seed } => {
                shrink(job, drawer, runner, tape.clone(), &mut |inputs| shows(inputs, *seed))
                    .unwrap_or(inputs)
            }
            Source::Counted(..) | Source::Written { .. } => inputs,
        };
        for seed in (0..SHORT_SEEDS).take_while(|_| !job.is_cancelled()) {
            match shows(&inputs, seed) {
                Attempt::Shows => {
                    return Self { inputs, luck: Luck::Seed(seed), moves: source.moves() };
                }
                Attempt::DoesNot => {}
                Attempt::Slow(_) => break,
            }
        }
        Self::unshrunk(job, inputs, source)
    }

    pub(in crate::analysis) fn unshrunk(job: Job, inputs: Inputs, source: Source) -> Self {
        let luck = match &source {
            Source::Sampled { seed, .. } | Source::Written { seed } => Luck::Seed(*seed),
            Source::Counted(path, _) => find_seed(job, path),
        };
        Self { inputs, luck, moves: source.moves() }
    }

    /// Makes a runner ready to run it.
    pub fn load(&self, runner: &mut Runner) -> Result<(), Error> {
        if runner.options().play == Play::Any {
            runner.set_moves(self.moves.clone());
        }
        load(runner, &self.inputs)
    }

    /// The same case in the types of another script, which takes the inputs by name.
    pub fn for_program(&self, own: &Program, other: &Program) -> Option<Example> {
        let mut runner = other.runner(Options::default());
        runner.set_inputs(&Data::Json(&self.to_json(own))).ok()?;
        let inputs =
            (0..other.script().inputs.len()).map(|index| runner.input_value(index).ok().map(Some));
        Some(Example { inputs: inputs.collect::<Option<_>>()?, ..self.clone() })
    }

    pub fn seed(&self) -> Option<u64> {
        if let Luck::Seed(seed) = self.luck { Some(seed) } else { None }
    }

    /// The seed, if the run depends on it.
    pub fn telling_seed(&self, program: &Program, options: &Options) -> Option<u64> {
        let play = if self.moves.0.is_empty() { options.play } else { Play::Any };
        let options = Options { cancel: None, play, ..options.clone() };
        self.seed().filter(|_| self.has_chance(program, &options))
    }

    /// Whether the run of this input may draw at all, so that its seed matters.
    pub fn has_chance(&self, program: &Program, options: &Options) -> bool {
        let mut runner = program.runner(for_a_guess(options));
        runner.has_draws()
            && match self.load(&mut runner).and_then(|()| runner.start(Entry::Run)) {
                Ok(pause) => matches!(pause, Pause::Draw(_)),
                Err(error) => error.kind == ErrorKind::Limit,
            }
    }

    /// Each input as JSON. A record is in its notation, unless that would read as another value.
    pub fn values(&self, program: &Program) -> Vec<String> {
        faithful_values(&mut program.runner(Options::default()), &self.inputs)
    }

    /// The inputs as one JSON object.
    pub fn to_json(&self, program: &Program) -> String {
        faithful_input_object(&mut program.runner(Options::default()), &self.inputs)
    }

    /// Each input as a word of the command line, if all can be written so.
    pub fn words(&self, program: &Program) -> Option<Vec<String>> {
        let script = program.script();
        let mut reader = program.runner(Options::default());
        let word = |(index, json): (usize, String)| {
            let (value, ty) = (self.inputs[index].as_ref()?, &script[script.inputs[index].var].ty);
            let bare =
                json.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).map(str::to_owned);
            let forms = [bare, Some(json), Some(script.types.show(value, ty))];
            forms
                .into_iter()
                .flatten()
                .find(|word| reads_back(&mut reader, index, value, &Data::Argument(word)))
        };
        self.values(program).into_iter().enumerate().map(word).collect()
    }
}
