//! Looks for an input or draw that breaks an `invariant` or `ensure`, or makes the run fail.

mod paths;

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::search::{
    Attempt, Drawer, Example, Host, Inputs, Job, Path, Pool, Settings, Stage, Style, Tally, Tape,
};
use super::search::{SLOW_RUN, Source, for_a_guess, has_few_paths, run};
use crate::check::tree::RuleId;
use crate::engine::walk::Full;
use crate::engine::{Error, ErrorKind, Moves, OneThread, Options, Play, Program, Runner};
use crate::number::Generator;
use crate::types::Value;
use paths::Walker;

/// A walk may try this many answers for each case that is few enough to try. Where the paths are far
/// more than that, only merging can help, and it gets one answer for so many cases.
const EDGES_PER_CASE: u64 = 4;
const CASES_PER_DOUBTFUL_EDGE: u64 = 8;

/// Samples are wasted when fewer than one in this many is accepted.
const RARELY_ACCEPTED: u64 = 10;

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
    /// Where play can go round or the cases are too many to count, the states that were tried.
    pub states: Option<u64>,
    pub tries_moves: bool,
    pub refused: u64,
    pub undecided: u64,
    /// Shrunk, for a failure. Without one, the first run that reached a limit.
    pub example: Option<(Example, Error)>,
    pub first_refusal: Option<Error>,
    pub never_fired: Vec<RuleId>,
}

impl Verification {
    /// What to do if the samples are wasted.
    pub fn advice(&self, program: &Program) -> Option<&'static str> {
        let is_wasteful = self.verdict != Verdict::Failed
            && self.refused > self.cases.saturating_mul(RARELY_ACCEPTED - 1)
            && !(self.is_exhaustive && self.cases > 0);
        is_wasteful.then_some(match program.script().sample {
            Some(_) => {
                "nearly all inputs are refused: change the `sample` so that it draws legal ones"
            }
            None => "nearly all inputs are refused: write a `sample { … }` that draws legal ones",
        })
    }

    /// For running its example again.
    pub fn options_to_repeat(&self, settings: &Settings) -> Options {
        let play = if self.tries_moves { Play::Any } else { Play::Best };
        Options { cancel: None, play, ..settings.options.clone() }
    }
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
    /// Of a walk, as are the next.
    edges: u64,
    states: u64,
    has_cycles: bool,
}

impl Tally for Counts {
    fn add(&mut self, later: Self) {
        self.cases = self.cases.saturating_add(later.cases);
        self.refused = self.refused.saturating_add(later.refused);
        self.undecided = self.undecided.saturating_add(later.undecided);
        (self.edges, self.states) = (self.edges + later.edges, self.states + later.states);
        self.has_cycles |= later.has_cycles;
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

/// Some of the inputs that are counted through.
struct Piece<'a> {
    drawer: &'a Drawer<'a>,
    range: Range<u64>,
    settled: &'a dyn Fn(&Counts) -> bool,
    is_unwanted: &'a dyn Fn() -> bool,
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
    let script = program.script();
    let mut settings = settings.drawing_asks(script, Play::Any);
    settings.options.play = match (script.has_choices(), &script.goal) {
        (false, _) => Play::Best,
        (true, Some(_)) if !script.has_asks() => settings.options.play,
        (true, _) => Play::Any,
    };
    let settings = &settings;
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
        states: (counts.has_cycles || counts.cases == u64::MAX).then_some(counts.states),
        tries_moves: settings.options.play == Play::Any,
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
                if worker.quick.program().script().goal.is_none()
                    || worker.quick.options().play == Play::Any
                {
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
        let inputs = drawer.count(few).filter(|_| program.script().open_ask().is_none());
        let inputs = inputs.ok_or(GivenUp { undecided: 0 })?;
        let is_solved = options.play == Play::Best && program.script().has_choices();
        let has_few = options.play == Play::Any
            || has_few_paths(drawer, &mut program.runner(options), inputs, few);
        let edges = if has_few {
            few.saturating_mul(EDGES_PER_CASE)
        } else {
            few / CASES_PER_DOUBTFUL_EDGE
        };
        if !has_few && (is_solved || edges < inputs) {
            return Err(GivenUp { undecided: 0 });
        }
        let is_too_many = |counts: &Counts| {
            let paths = if is_solved { counts.cases + counts.refused } else { 0 };
            counts.too_many
                || counts.edges > edges
                || Path::is_over_budget(paths, counts.draws, few)
        };
        let settled = |counts: &Counts| self.is_settled(counts) || is_too_many(counts);
        let walkers = Pool::new(|| {
            Walker::new(program, &self.job.settings.options, self.job.most_undecided())
        });
        let counts = self.job.tally(Stage::EveryInput, inputs, settled, |range, is_unwanted| {
            let piece = Piece { drawer, range, settled: &settled, is_unwanted };
            // A single input is a single piece, and so has the threads to itself.
            let host = if inputs == 1 { self.job.host } else { &OneThread };
            match is_solved {
                true => self.workers.with(|worker| self.follow_best_play(worker, piece)),
                false => walkers.with(|walker| self.walk(walker, piece, edges, host)),
            }
        });
        if counts.failure.is_none() && is_too_many(&counts) {
            let own = program.script().own_rules();
            own.for_each(|(rule, _)| self.fired[rule.0 as usize].store(false, Relaxed));
            return Err(GivenUp { undecided: counts.undecided });
        }
        Ok(counts)
    }

    fn walk(&self, walker: &mut Walker, piece: Piece, edges: u64, host: &dyn Host) -> Counts {
        let mut counts = Counts::default();
        let Settings { few, options, .. } = self.job.settings;
        let tries_moves = options.play == Play::Any;
        walker.clear(edges, if tries_moves { edges } else { few / CASES_PER_DOUBTFUL_EDGE });
        for inputs in piece.range.map(|index| piece.drawer.nth(index)) {
            let found = |(source, error)| Found { inputs: inputs.clone(), source, error };
            match walker.walk(&inputs, host) {
                _ if (piece.is_unwanted)() => break,
                Ok(walked) => counts.add(Counts {
                    cases: walked.paths.cases,
                    refused: walked.paths.refused,
                    undecided: walked.paths.undecided,
                    failure: walked.failure.map(found),
                    first_undecided: walked.first_undecided.map(found),
                    first_refusal: walked.first_refusal,
                    ..Counts::default()
                }),
                Err(Full::Undecided(_)) => {
                    (counts.too_many, counts.undecided) = (true, self.job.most_undecided())
                }
                Err(_) => counts.too_many = true,
            }
            if (piece.settled)(&counts) {
                break;
            }
        }
        // Any rule may have been about to fire in a run that reached a limit.
        let fired = self
            .fired
            .iter()
            .zip(&walker.graph.fired)
            .filter(|(_, has)| **has || counts.undecided > 0);
        fired.for_each(|(fired, _)| fired.store(true, Relaxed));
        let (graph, has_cycles) = (&walker.graph, walker.components.has_cycles);
        Counts {
            edges: graph.edges_tried(),
            states: graph.states_met() as u64,
            has_cycles,
            ..counts
        }
    }

    /// A run's best move comes from a slice of its own, so whole runs are tried, path by path.
    fn follow_best_play(&self, worker: &mut Worker, piece: Piece) -> Counts {
        let (mut counts, mut path) = (Counts::default(), Path::default());
        for inputs in piece.range.map(|index| piece.drawer.nth(index)) {
            loop {
                let outcome = self.with_runner(worker, |runner| path.follow(runner, &inputs));
                counts.draws += path.steps.len() as u64;
                if (piece.is_unwanted)() {
                    return counts;
                }
                let source = || Source::Counted(path.clone(), Moves::default());
                counts.note(outcome, |error| Found {
                    inputs: inputs.clone(),
                    source: source(),
                    error,
                });
                if (piece.settled)(&counts) {
                    return counts;
                }
                if !path.advance() {
                    break;
                }
            }
        }
        counts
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
        let (tries_moves, mut moves) =
            (self.job.settings.options.play == Play::Any, source.moves());
        let example = self.workers.with(|Worker { quick, counting }| {
            if let (Source::Sampled { seed, .. }, true) = (&source, tries_moves) {
                _ = run(quick, &inputs, *seed);
                moves = quick.moves_made();
            } else if tries_moves {
                quick.set_moves(moves.clone());
            }
            Example::shrunk(self.job, drawer, counting, inputs, source, &mut |inputs, seed| {
                match run(quick, inputs, seed) {
                    Err(again) if again.kind == ErrorKind::Limit => {
                        undecided += 1;
                        let has_patience = undecided < self.job.most_undecided();
                        Attempt::Slow(if has_patience { SLOW_RUN } else { u64::MAX })
                    }
                    Err(again) if is_same_fault(&again, &error) => {
                        (error, moves) = (again, quick.moves_made());
                        Attempt::Shows
                    }
                    _ => Attempt::DoesNot,
                }
            })
        });
        (Example { moves, ..example }, error)
    }
}

fn is_same_fault(one: &Error, other: &Error) -> bool {
    let place = |error: &Error| (error.first().code, error.first().span());
    one.kind == other.kind && place(one) == place(other)
}
