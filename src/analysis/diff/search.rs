//! Runs both sides on every case, or on samples, and shrinks the simplest difference.

use std::ops::Range;

use super::counts::{Counts, Found};
use super::pairing::{Judgement, LeftOut, Pairing, input_values};
use super::{Answer, Disagreement, Form, Other, Solution};
use crate::analysis::search::{
    Attempt, Drawer, Example, Inputs, Job, Path, Pool, Source, Stage, Style, Tape,
};
use crate::analysis::search::{
    SLOW_RUN, faithful_input_object, has_few_paths, load, run, run_loaded,
};
use crate::analysis::testing::set_inputs;
use crate::check::tree::Test;
use crate::data::Data;
use crate::engine::{Entry, ErrorKind, Options, Pause, Program, Runner};
use crate::number::Generator;
use crate::types::Value;

/// When the samples show nothing, one small or extreme case is tried for this many of them.
const SAMPLES_PER_PROBE: u64 = 10;

/// While shrinking, an answer for which a program must be started counts as this many runs.
const RESTART: u64 = 40;

/// As few, where each sample needed a start too.
const ROUTINE_START: u64 = 1;

/// How many cases a solution must fail, and pass none, for its shape to be suspected.
const TELLING_CASES: u64 = 8;

struct Worker {
    left: Runner,
    /// For a second script.
    right: Option<Runner>,
}

/// Cases that wait to be put to a solution together.
#[derive(Default)]
struct Batch {
    lines: Vec<String>,
    cases: Vec<(Inputs, Source, Value)>,
    bytes: usize,
}

/// A batch is sent once its lines are this long, so that large inputs do not pile up.
const BATCH_BYTES: usize = 1 << 20;

pub(super) struct Search<'a> {
    job: Job<'a>,
    pairing: &'a Pairing<'a>,
    drawer: Drawer<'a>,
    workers: Pool<'a, Worker>,
}

impl<'a> Search<'a> {
    pub fn new(job: Job<'a>, pairing: &'a Pairing<'a>) -> Self {
        let workers = Pool::new(move || {
            let options = Options { checks: false, ..job.settings.options.clone() };
            let right = if let Other::Script(right) = pairing.right {
                Some(right.runner(options.clone()))
            } else {
                None
            };
            Worker { left: pairing.left.runner(options), right }
        });
        let drawer = if pairing.is_reversed { Drawer::from_types } else { Drawer::new };
        Self { job, pairing, drawer: drawer(pairing.left), workers }
    }

    pub fn sample_fairly(&self, enough: Option<u64>) -> Counts {
        self.sample(0..self.job.settings.runs, enough, |_| Style::Fair)
    }

    /// Tries small and extreme cases, until one differs.
    pub fn probe(&self) -> Counts {
        let runs = self.job.settings.runs;
        let style = |case| {
            [Style::Bounds, Style::Small(3), Style::Varied, Style::Small(12)][case as usize % 4]
        };
        self.sample(runs..runs.saturating_add(runs / SAMPLES_PER_PROBE), Some(1), style)
    }

    /// Tries the inputs of both scripts' tests, which hold the rare cases that their author thought
    /// of. It counts only those that differ, and lists their tests in `names`.
    pub fn try_tests(&self, names: &mut Vec<String>) -> Counts {
        let (mut counts, mut tried) = (Counts::default(), Vec::new());
        let (left, Other::Script(right)) = (self.pairing.left, self.pairing.right) else {
            return counts;
        };
        let tests = [left, right]
            .into_iter()
            .flat_map(|owner| owner.script().tests.iter().map(move |test| (owner, test)));
        let (mut undecided, seed) = (0, self.job.settings.seed);
        self.workers.with(|worker| {
            for (owner, test) in tests {
                let inputs = test_inputs(owner, test, &mut worker.left);
                let Some(inputs) = inputs.filter(|it| !tried.contains(it)) else { continue };
                match self.judge(worker, &inputs, seed) {
                    _ if self.job.is_cancelled() => return,
                    judgement @ Judgement::Differ(..) => {
                        let source = Source::Written { seed };
                        counts.note(judgement, 1.0, || (inputs.clone(), source));
                        names.push(test.name.clone());
                    }
                    Judgement::LeftOut(LeftOut::Undecided) => undecided += 1,
                    _ => {}
                }
                tried.push(inputs);
                if undecided >= self.job.most_undecided() {
                    return;
                }
            }
        });
        counts
    }

    pub fn is_settled(&self, counts: &Counts) -> bool {
        counts.error.is_some()
            || counts.undecided >= self.job.most_undecided()
            || counts.simplest.as_ref().is_some_and(Found::is_trouble)
    }

    /// Tries every input and every draw, unless a `sample` says which inputs matter, the cases are
    /// too many, or the two scripts do not make the same draws.
    pub fn count_through(&self) -> Option<Counts> {
        let (few, asks) = (self.job.settings.few, self.pairing.left.script().has_asks());
        let inputs = self.drawer.count(few).filter(|_| !self.drawer.runs_sample && !asks)?;
        if !self.workers.with(|worker| has_few_paths(&self.drawer, &mut worker.left, inputs, few)) {
            return None;
        }
        let is_too_many = |counts: &Counts| {
            counts.too_many || Path::is_over_budget(counts.tried(), counts.draws, few)
        };
        let settled = |counts: &Counts| self.is_settled(counts) || is_too_many(counts);
        let counts = self.job.tally(Stage::EveryInput, inputs, settled, |range, is_unwanted| {
            self.piece(range, is_unwanted, &settled, |worker, index, counts, batch| {
                let (inputs, mut path) = (self.drawer.nth(index), Path::default());
                let (Other::Script(program), Some(right)) = (self.pairing.right, &mut worker.right)
                else {
                    return self.queue(
                        worker,
                        inputs,
                        Source::Counted(path, Default::default()),
                        counts,
                        batch,
                    );
                };
                if self.pairing.is_known(&mut worker.left, right, &inputs) {
                    return;
                }
                loop {
                    let first = path.follow(&mut worker.left, &inputs);
                    let loaded = self.pairing.load_right(right, &inputs);
                    let second =
                        loaded.map_or_else(|error| Some(Err(error)), |()| path.retrace(right));
                    let (Some(first), Some(second)) = (first, second) else {
                        return counts.too_many = true;
                    };
                    if is_unwanted() {
                        return;
                    }
                    counts.draws += path.steps.len() as u64;
                    let judgement = self.pairing.judge_scripts(program, first, second);
                    counts.note(judgement, path.probability(), || {
                        (inputs.clone(), Source::Counted(path.clone(), Default::default()))
                    });
                    if settled(counts) || !path.advance() {
                        return;
                    }
                }
            })
        });
        (!is_too_many(&counts)).then_some(counts)
    }

    fn sample(
        &self,
        cases: Range<u64>,
        enough: Option<u64>,
        style: impl Fn(u64) -> Style + Sync,
    ) -> Counts {
        let seed = self.job.settings.seed;
        let settled = |counts: &Counts| {
            self.is_settled(counts) || enough.is_some_and(|enough| counts.different >= enough)
        };
        self.job.tally(Stage::Sampling, cases.end - cases.start, settled, |range, is_unwanted| {
            self.piece(range, is_unwanted, &settled, |worker, index, counts, batch| {
                let case = cases.start + index;
                let (mut tape, seed) =
                    (Tape::for_case(seed, case, style(case)), Generator::row_seed(seed, case));
                let drawn = self.drawer.draw(&mut worker.left, &mut tape);
                let source = Source::Sampled { tape: tape.answers, seed };
                match drawn {
                    _ if is_unwanted() => {}
                    Err(error) if error.kind == ErrorKind::Refused => counts.refused += 1,
                    Err(error) => counts.error = Some(error),
                    Ok(inputs) if worker.right.is_none() => {
                        self.queue(worker, inputs, source, counts, batch)
                    }
                    Ok(inputs) => {
                        let judgement = self.judge(worker, &inputs, seed);
                        if !is_unwanted() {
                            counts.note(judgement, 1.0, || (inputs, source));
                        }
                    }
                }
            })
        })
    }

    fn piece(
        &self,
        range: Range<u64>,
        is_unwanted: &dyn Fn() -> bool,
        settled: &dyn Fn(&Counts) -> bool,
        case: impl Fn(&mut Worker, u64, &mut Counts, &mut Batch),
    ) -> Counts {
        let (mut counts, mut batch) = (Counts::default(), Batch::default());
        self.workers.with(|worker| {
            for index in range.clone() {
                case(worker, index, &mut counts, &mut batch);
                if let Other::Solution(solution) = self.pairing.right
                    && (batch.bytes >= BATCH_BYTES || index + 1 == range.end)
                {
                    self.send(solution, std::mem::take(&mut batch), &mut counts);
                }
                if settled(&counts) || is_unwanted() {
                    break;
                }
            }
        });
        counts
    }

    /// Runs the script, and lines its result up for the solution.
    fn queue(
        &self,
        worker: &mut Worker,
        inputs: Inputs,
        source: Source,
        counts: &mut Counts,
        batch: &mut Batch,
    ) {
        let outcome =
            match load(&mut worker.left, &inputs).and_then(|()| worker.left.start(Entry::Run)) {
                _ if self.job.is_cancelled() => return,
                Ok(Pause::Done(value)) => Ok(value),
                Ok(_) => return counts.error = Some(self.pairing.chance_is_unfair()),
                Err(error) => Err(error),
            };
        match self.pairing.standard(outcome) {
            Ok(standard) => {
                let line = self.pairing.to_send(&inputs);
                batch.bytes += line.len();
                batch.lines.push(line);
                batch.cases.push((inputs, source, standard));
            }
            Err(why) => counts.note(Judgement::LeftOut(why), 1.0, || (inputs, source)),
        }
    }

    fn send(&self, solution: &dyn Solution, batch: Batch, counts: &mut Counts) {
        let replies =
            if batch.lines.is_empty() { Vec::new() } else { solution.answer(&batch.lines) };
        for ((inputs, source, standard), reply) in batch.cases.into_iter().zip(replies) {
            let judgement = self.pairing.judge_reply(solution.form(), &standard, reply);
            counts.note(judgement, 1.0, || (inputs, source));
        }
    }

    /// One case by itself.
    fn judge(&self, worker: &mut Worker, inputs: &Inputs, seed: u64) -> Judgement {
        if let Some(right) = &mut worker.right
            && self.pairing.is_known(&mut worker.left, right, inputs)
        {
            return Judgement::LeftOut(LeftOut::Known);
        }
        let first = run(&mut worker.left, inputs, seed);
        match (self.pairing.right, &mut worker.right) {
            (Other::Script(program), Some(right)) => {
                let second =
                    self.pairing.load_right(right, inputs).and_then(|()| run_loaded(right, seed));
                self.pairing.judge_scripts(program, first, second)
            }
            (Other::Solution(solution), _) => match self.pairing.standard(first) {
                Ok(standard) => match solution.answer(&[self.pairing.to_send(inputs)]).pop() {
                    Some(reply) => self.pairing.judge_reply(solution.form(), &standard, reply),
                    None => Judgement::LeftOut(LeftOut::Undecided),
                },
                Err(why) => Judgement::LeftOut(why),
            },
            _ => Judgement::LeftOut(LeftOut::Undecided),
        }
    }

    /// One case, put to a copy of the solution that has seen no other.
    fn judge_afresh(&self, solution: &dyn Solution, inputs: &Inputs) -> Option<Judgement> {
        let standard = self.workers.with(|worker| run(&mut worker.left, inputs, 0)).ok()?;
        let reply = solution.answer_afresh(&self.pairing.to_send(inputs))?;
        Some(self.pairing.judge_reply(solution.form(), &standard, reply))
    }

    /// Whether a solution differed on every case. A trouble ends a search before that is known, so
    /// then a few more cases are tried.
    pub fn is_always_wrong(&self, counts: &Counts) -> bool {
        let (Other::Solution(solution), Some(found)) = (self.pairing.right, &counts.simplest)
        else {
            return false;
        };
        if counts.different < counts.cases {
            return false;
        }
        let Answer::Trouble(trouble) = &found.right else { return counts.cases > 1 };
        let judgements = (0..10 * TELLING_CASES).filter_map(|case| {
            let mut tape = Tape::for_case(self.job.settings.seed, case, Style::Fair);
            let drawn = self.workers.with(|worker| self.drawer.draw(&mut worker.left, &mut tape));
            self.judge_afresh(solution, &drawn.ok().filter(|_| !self.job.is_cancelled())?)
        });
        let is_wrong = |judgement: &Judgement| match judgement {
            Judgement::Differ(_, Answer::Trouble(trouble), _) => !trouble.is_final,
            judgement => matches!(judgement, Judgement::Differ(..)),
        };
        let wanted = TELLING_CASES as usize;
        !trouble.is_final && judgements.take(wanted).take_while(is_wrong).count() == wanted
    }

    pub fn simplify(&self, Found { inputs, source, mut left, mut right }: Found) -> Disagreement {
        let trouble = |answer: &Answer| {
            if let Answer::Trouble(it) = answer { Some((it.code, it.is_final)) } else { None }
        };
        let (mut depends_on_history, mut cost) = (false, 0);
        if let Other::Solution(solution) = self.pairing.right
            && trouble(&right).is_none_or(|(_, is_final)| !is_final)
        {
            // A program's answers may have slipped out of step, which only a fresh start shows.
            match self.judge_afresh(solution, &inputs) {
                Some(Judgement::Differ(_, answer, _)) => right = answer,
                judgement => depends_on_history = judgement.is_some(),
            }
            cost = match solution.form() {
                Form::Text => ROUTINE_START,
                _ if solution.is_restarted() || trouble(&right).is_some() => RESTART,
                _ => 0,
            };
        }
        let (wanted, program) = (trouble(&right), self.pairing.left.clone());
        if depends_on_history || wanted.is_some_and(|(_, is_final)| is_final) {
            let example = Example::unshrunk(self.job, inputs, source);
            return Disagreement {
                sent: self.pairing.to_send(&example.inputs),
                example,
                program,
                left,
                right,
                parting: None,
                depends_on_history,
            };
        }
        let mut drawing = self.pairing.left.runner(self.job.settings.options.clone());
        let example = self.workers.with(|worker| {
            // Whatever shows the difference last is the example, so its answers are the ones to keep.
            Example::shrunk(
                self.job,
                &self.drawer,
                &mut drawing,
                inputs,
                source,
                &mut |inputs, seed| match self.judge(worker, inputs, seed) {
                    Judgement::Differ(first, second, _) if trouble(&second) == wanted => {
                        (left, right) = (first, second);
                        Attempt::Shows
                    }
                    Judgement::Differ(_, Answer::Trouble(other), _) if other.is_final => {
                        Attempt::Slow(4 * SLOW_RUN)
                    }
                    Judgement::LeftOut(LeftOut::Undecided) => Attempt::Slow(SLOW_RUN),
                    _ if cost > 0 => Attempt::Slow(cost),
                    _ => Attempt::DoesNot,
                },
            )
        });
        let moves = example.seed().filter(|_| program.script().has_asks()).map(|seed| {
            _ = run(&mut drawing, &example.inputs, seed);
            drawing.moves_made()
        });
        let example = Example { moves: moves.unwrap_or_default(), ..example };
        // What a program wrote about earlier cases is no part of this one.
        if let (Other::Solution(solution), Some(_)) = (self.pairing.right, wanted)
            && let Some(Judgement::Differ(_, alone, _)) =
                self.judge_afresh(solution, &example.inputs)
        {
            right = alone;
        }
        let sent = self.pairing.to_send(&example.inputs);
        Disagreement { example, program, sent, left, right, parting: None, depends_on_history }
    }
}

/// A test's inputs, as the script of `reader` takes them by name.
fn test_inputs(owner: &Program, test: &Test, reader: &mut Runner) -> Option<Inputs> {
    let mut own = owner.runner(reader.options().clone());
    set_inputs(&mut own, test).ok()?;
    let values = input_values(&mut own)?;
    reader.clear();
    reader.set_inputs(&Data::Json(&faithful_input_object(&mut own, &values))).ok()?;
    input_values(reader)
}
