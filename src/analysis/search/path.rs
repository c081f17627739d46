//! The draws of one run, and counting through every way that they can fall.

use super::inputs::{Drawer, Inputs, load};
use crate::engine::{Draw, Entry, Error, ErrorKind, Pause, Runner};
use crate::number::Generator;
use crate::types::Value;

/// A run with more draws than this may well never end, so its paths cannot be counted through.
pub const MOST_DRAWS: usize = 2_000;

/// How long the paths may be on average when they are as many as allowed.
const DRAWS_PER_PATH: u64 = 20;

/// How many random paths it takes to judge whether there are far too many.
const PROBES: u64 = 16;

fn next_answer(draw: &Draw, from: u64) -> Option<u64> {
    match draw {
        Draw::UpTo(last) => (from <= *last).then_some(from),
        Draw::Weighted(weights) => {
            (from..weights.len() as u64).find(|&answer| weights[answer as usize] > 0)
        }
    }
}

/// Each draw, and its answer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Path {
    pub steps: Vec<(Draw, u64)>,
}

impl Path {
    /// Runs along the path, which grows by each further draw's first answer. There is no outcome
    /// if it grows too long.
    pub fn follow(&mut self, runner: &mut Runner, inputs: &Inputs) -> Option<Result<Value, Error>> {
        self.extend(runner, inputs, |draw| next_answer(draw, 0).unwrap_or(0))
    }

    fn extend(
        &mut self,
        runner: &mut Runner,
        inputs: &Inputs,
        mut choose: impl FnMut(&Draw) -> u64,
    ) -> Option<Result<Value, Error>> {
        let mut pause = load(runner, inputs).and_then(|()| runner.start(Entry::Run));
        for depth in 0..MOST_DRAWS {
            match pause {
                Ok(Pause::Draw(draw)) if depth == self.steps.len() => {
                    let answer = choose(&draw);
                    self.steps.push((draw, answer));
                }
                Ok(Pause::Draw(_)) => {}
                Ok(Pause::Done(value)) => return Some(Ok(value)),
                Ok(Pause::Sampled | Pause::Choice(_)) => return None,
                Err(error) => return Some(Err(error)),
            }
            pause = runner.resume(self.steps[depth].1);
        }
        None
    }

    /// Runs another script, whose inputs are set, along the path. There is no outcome unless it
    /// makes the same draws, or the first few of them.
    pub fn retrace(&self, runner: &mut Runner) -> Option<Result<Value, Error>> {
        let (mut pause, mut steps) = (runner.start(Entry::Run), self.steps.iter());
        loop {
            pause = match pause {
                Ok(Pause::Draw(asked)) => {
                    runner.resume(steps.next().filter(|(draw, _)| *draw == asked)?.1)
                }
                Ok(Pause::Done(value)) => return Some(Ok(value)),
                Ok(Pause::Sampled | Pause::Choice(_)) => return None,
                Err(error) => return Some(Err(error)),
            };
        }
    }

    /// Moves on to the next path, unless this was the last.
    pub fn advance(&mut self) -> bool {
        while let Some((draw, answer)) = self.steps.last_mut() {
            if let Some(next) = answer.checked_add(1).and_then(|from| next_answer(draw, from)) {
                *answer = next;
                return true;
            }
            self.steps.pop();
        }
        false
    }

    /// Whether counting has gone on too long. Each path is run from its start, so draws count too.
    pub fn is_over_budget(paths: u64, draws: u64, few: u64) -> bool {
        paths > few || draws / DRAWS_PER_PATH > few
    }

    /// How likely a run is to take this path.
    pub fn probability(&self) -> f64 {
        let share = |(draw, answer): &(Draw, u64)| match draw {
            Draw::UpTo(last) => 1.0 / (*last as f64 + 1.0),
            Draw::Weighted(weights) => {
                weights[*answer as usize] as f64 / weights.iter().sum::<u64>() as f64
            }
        };
        self.steps.iter().map(share).product()
    }

    /// Whether a run with this seed takes this path.
    pub fn is_taken_by(&self, seed: u64) -> bool {
        let mut generator = Generator::new(seed);
        self.steps.iter().all(|(draw, answer)| draw.answer(&mut generator) == *answer)
    }
}

/// Whether counting through every path of these inputs is worth a try. It is Knuth's estimate: the
/// product of the choices along a random path is, on average, the number of paths.
pub fn has_few_paths(drawer: &Drawer, runner: &mut Runner, inputs: u64, few: u64) -> bool {
    let (mut generator, mut paths) = (Generator::new(0), 0.0);
    for _ in 0..if inputs == 0 { 0 } else { PROBES } {
        let (probed, mut choices) = (drawer.nth(generator.up_to(inputs - 1)), 1.0);
        let outcome = Path::default().extend(runner, &probed, |draw| {
            let last = match draw {
                Draw::UpTo(last) => *last,
                Draw::Weighted(_) => draw.answers().count() as u64 - 1,
            };
            choices *= last as f64 + 1.0;
            let rank = generator.up_to(last);
            if let Draw::UpTo(_) = draw {
                rank
            } else {
                draw.answers().nth(rank as usize).map_or(0, |(answer, _)| answer)
            }
        });
        paths += choices / PROBES as f64;
        // The estimate is rough, so only one that is far out counts.
        if outcome.is_none() || paths * inputs as f64 > 4.0 * few as f64 {
            return false;
        }
        // A run that reaches a limit takes long, and tells nothing about the number of paths.
        if outcome.is_some_and(|outcome| outcome.is_err_and(|error| error.kind == ErrorKind::Limit))
        {
            break;
        }
    }
    true
}
