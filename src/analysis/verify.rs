//! Looks for an input or draw that breaks an `invariant` or `ensure`, or makes the run fail.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::search::{
    Attempt, Drawer, Example, Host, Inputs, Job, Path, Pool, Settings, Stage, Style, Tally, Tape,
};
use super::search::{SLOW_RUN, Source, for_a_guess, has_few_paths, run};
use crate::check::tree::RuleId;
use crate::engine::{Error, ErrorKind, Options, Program, Runner};
use crate::number::Generator;
use crate::types::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Every input and every draw was tried.
    Proved,
    Held,
    Failed,
    /// Nothing failed, but a run reached a limit, no input was accepted, or it was cancelled.
    Undecided,
}

pub struct Verification {
    pub verdict: Verdict,
    /// It counted through the cases, as far as it got, and took no samples.
    pub is_exhaustive: bool,
    pub is_cancelled: bool,
    /// The runs that were not refused.
    pub cases: u64,
    pub refused: u64,
    pub undecided: u64,
    /// Shrunk, for a failure. Without one, the first run that reached a limit.
    pub example: Option<(Example, Error)>,
    pub first_refusal: Option<Error>,
    pub never_fired: Vec<RuleId>,
}

/// A case that went wrong, as the search met it.
struct Found {
    inputs: Inputs,
    source: Source,
    error: Error,
}

/// The cases were too many to count through.
struct GivenUp {
    undecided: u64,
}

#[derive(Default)]
struct Counts {
    cases: u64,
    refused: u64,
    undecided: u64,
    failure: Option<Found>,
    first_undecided: Option<Found>,
    first_refusal: Option<Error>,
    /// `sample` itself went wrong.
    trouble: Option<Error>,
    /// Counting through the draws was given up.
    too_many: bool,
    draws: u64,
}

impl Tally for Counts {
    fn add(&mut self, later: Self) {
        self.cases += later.cases;
        self.refused += later.refused;
        self.undecided += later.undecided;
        self.draws += later.draws;
        self.too_many |= later.too_many;
        self.failure = self.failure.take().or(later.failure);
        self.first_undecided = self.first_undecided.take().or(later.first_undecided);
        self.first_refusal = self.first_refusal.take().or(later.first_refusal);
        self.trouble = self.trouble.take().or(later.trouble);
    }
}

impl Counts {
    fn note(&mut self, outcome: Option<Result<Value, Error>>, found: impl FnOnce(Error) -> Found) {
        let Some(outcome) = outcome else { return self.too_many = true };
        match outcome {
            Ok(_) => {}
            Err(error) if error.kind == ErrorKind::Refused => return self.refuse(error),
            Err(error) if error.kind == ErrorKind::Limit => {
                self.undecided += 1;
                self.first_undecided.get_or_insert_with(|| found(error));
            }
            Err(error) => self.failure = Some(found(error)),
        }
        self.cases += 1;
    }

    fn refuse(&mut self, error: Error) {
        self.refused += 1;
        self.first_refusal.get_or_insert(error);
    }
}

/// Counting firings is slower, so it is done only while some rule has yet to fire.
struct Worker {
    quick: Runner,
    counting: Runner,
}

struct Search<'a> {
    job: Job<'a>,
    workers: Pool<'a, Worker>,
    fired: Vec<AtomicBool>,
}

pub fn verify(
    program: &Program,
    settings: &Settings,
    host: &dyn Host,
) -> Result<Verification, Error> {
    let job = Job { settings, host };
    let runner =
        |trace| program.runner(Options { checks: true, trace, ..settings.options.clone() });
    let workers = Pool::new(move || Worker { quick: runner(false), counting: runner(true) });
    let search = Search {
        job,
        workers,
        fired: program.script().rules.iter().map(|rule| rule.is_called.into()).collect(),
    };
    let drawer = Drawer::new(program);
    let counted = search.count_through(program);
    let is_exhaustive = counted.is_ok();
    let rest = settings.after(counted.as_ref().err().map_or(0, |given_up| given_up.undecided));
    let search = Search { job: Job { settings: &rest, host }, ..search };
    let counts = counted.unwrap_or_else(|_| search.sample(&drawer));
    if let Some(error) = counts.trouble {
        return Err(error);
    }
    let is_cancelled = job.is_cancelled();
    let verdict = match counts.failure {
        Some(_) => Verdict::Failed,
        None if is_cancelled || counts.undecided > 0 || counts.cases == 0 => Verdict::Undecided,
        None if is_exhaustive => Verdict::Proved,
        None => Verdict::Held,
    };
    let unfired = (0..).map(RuleId).zip(&search.fired).filter(|(_, fired)| !fired.load(Relaxed));
    Ok(Verification {
        verdict,
        is_exhaustive,
        is_cancelled,
        cases: counts.cases,
        refused: counts.refused,
        undecided: counts.undecided,
        never_fired: unfired
            .map(|(rule, _)| rule)
            .filter(|_| matches!(verdict, Verdict::Proved | Verdict::Held))
            .collect(),
        example: counts
            .failure
            .or(counts.first_undecided)
            .map(|found| search.simplify(&drawer, found, counts.undecided)),
        first_refusal: counts.first_refusal,
    })
}

/// Small cases and bounds come first, and numbers that overflow almost anything come last.
fn style_of(case: u64, runs: u64) -> Style {
    let opening = (runs / 5).min(2_000);
    match case {
        _ if case < opening / 2 => Style::Small(case * 16 / opening.max(16) + u64::from(case > 0)),
        _ if case < opening => Style::Bounds,
        _ if case >= runs - runs / 10 => Style::Huge,
        _ => [Style::Fair, Style::Varied, Style::Varied, Style::Bounds, Style::Small(12)]
            [case as usize % 5],
    }
}

impl Search<'_> {
    fn is_settled(&self, counts: &Counts) -> bool {
        counts.failure.is_some()
            || counts.trouble.is_some()
            || counts.undecided >= self.job.most_undecided()
    }

    /// There is no outcome for a path that grows too long.
    fn with_runner(
        &self,
        worker: &mut Worker,
        mut run: impl FnMut(&mut Runner) -> Option<Result<Value, Error>>,
    ) -> Option<Result<Value, Error>> {
        if self.fired.iter().all(|fired| fired.load(Relaxed)) {
            return run(&mut worker.quick);
        }
        let outcome = run(&mut worker.counting);
        match &outcome {
            Some(Ok(_)) => {
                for (fired, times) in self.fired.iter().zip(worker.counting.firings()) {
                    if times > 0 && !fired.load(Relaxed) {
                        fired.store(true, Relaxed);
                    }
                }
            }
            // Any rule may have been about to fire. Counting takes steps too, and which cases are
            // counted depends on the threads, so it must not decide one. A search counts nothing.
            Some(Err(error)) if error.kind == ErrorKind::Limit => {
                self.fired.iter().for_each(|fired| fired.store(true, Relaxed));
                if worker.quick.program().script().goal.is_none() {
                    return run(&mut worker.quick);
                }
            }
            _ => {}
        }
        outcome
    }

    /// Tries every input and every draw, unless they turn out to be too many.
    fn count_through(&self, program: &Program) -> Result<Counts, GivenUp> {
        let (drawer, few) = (&Drawer::from_types(program), self.job.settings.few);
        let options = Options { checks: true, ..for_a_guess(&self.job.settings.options) };
        let has_few =
            |&inputs: &u64| has_few_paths(drawer, &mut program.runner(options), inputs, few);
        let inputs = drawer.count(few).filter(has_few).ok_or(GivenUp { undecided: 0 })?;
        let is_too_many = |counts: &Counts| {
            counts.too_many
                || Path::is_over_budget(counts.cases + counts.refused, counts.draws, few)
        };
        let settled = |counts: &Counts| self.is_settled(counts) || is_too_many(counts);
        let counts = self.job.tally(Stage::EveryInput, inputs, settled, |range, is_unwanted| {
            let (mut counts, mut path) = (Counts::default(), Path::default());
            self.workers.with(|worker| {
                for inputs in range.map(|index| drawer.nth(index)) {
                    loop {
                        let outcome =
                            self.with_runner(worker, |runner| path.follow(runner, &inputs));
                        counts.draws += path.steps.len() as u64;
                        if is_unwanted() {
                            return;
                        }
                        counts.note(outcome, |error| Found {
                            inputs: inputs.clone(),
                            source: Source::Counted(path.clone()),
                            error,
                        });
                        if settled(&counts) {
                            return;
                        }
                        if !path.advance() {
                            break;
                        }
                    }
                }
            });
            counts
        });
        if counts.failure.is_none() && is_too_many(&counts) {
            let own = program.script().own_rules();
            own.for_each(|(rule, _)| self.fired[rule.0 as usize].store(false, Relaxed));
            return Err(GivenUp { undecided: counts.undecided });
        }
        Ok(counts)
    }

    fn sample(&self, drawer: &Drawer) -> Counts {
        let Settings { seed, runs, .. } = *self.job.settings;
        self.job.tally(
            Stage::Sampling,
            runs,
            |counts| self.is_settled(counts),
            |range, is_unwanted| {
                let mut counts = Counts::default();
                self.workers.with(|worker| {
                    for case in range {
                        let (mut tape, seed) = (
                            Tape::for_case(seed, case, style_of(case, runs)),
                            Generator::row_seed(seed, case),
                        );
                        let drawn = drawer.draw(&mut worker.quick, &mut tape);
                        let ran = drawn.map(|inputs| {
                            (
                                self.with_runner(worker, |runner| Some(run(runner, &inputs, seed))),
                                inputs,
                            )
                        });
                        match ran {
                            _ if is_unwanted() => return,
                            Ok((outcome, inputs)) => counts.note(outcome, |error| Found {
                                inputs,
                                source: Source::Sampled { tape: tape.answers, seed },
                                error,
                            }),
                            Err(error) if error.kind == ErrorKind::Refused => counts.refuse(error),
                            Err(error) => counts.trouble = Some(error),
                        }
                        if self.is_settled(&counts) {
                            return;
                        }
                    }
                });
                counts
            },
        )
    }

    fn simplify(
        &self,
        drawer: &Drawer,
        Found { inputs, source, mut error }: Found,
        mut undecided: u64,
    ) -> (Example, Error) {
        if error.kind == ErrorKind::Limit {
            return (Example::unshrunk(self.job, inputs, source), error);
        }
        let example = self.workers.with(|Worker { quick, counting }| {
            Example::shrunk(self.job, drawer, counting, inputs, source, &mut |inputs, seed| {
                match run(quick, inputs, seed) {
                    Err(again) if again.kind == ErrorKind::Limit => {
                        undecided += 1;
                        let has_patience = undecided < self.job.most_undecided();
                        Attempt::Slow(if has_patience { SLOW_RUN } else { u64::MAX })
                    }
                    Err(again) if is_same_fault(&again, &error) => {
                        error = again;
                        Attempt::Shows
                    }
                    _ => Attempt::DoesNot,
                }
            })
        });
        (example, error)
    }
}

fn is_same_fault(one: &Error, other: &Error) -> bool {
    let place = |error: &Error| (error.first().code, error.first().span());
    one.kind == other.kind && place(one) == place(other)
}
