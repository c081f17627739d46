//! The odds for each row, and for each way to give some params or inputs their values.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use super::Axis;
use super::values::misuse;
use crate::analysis::odds::{Method, Odds, odds};
use crate::analysis::search::{Host, Inputs, Job, Settings, Stage};
use crate::data::{Columns, Data};
use crate::engine::{Error, Program, Runner, lock};
use crate::source::Diagnostic;

/// Each keeps its odds, and takes a search of its own.
pub const MOST_POINTS: usize = 100_000;

/// Points start in waves of at most this many, whatever the threads, so the answer is the same on any.
const WAVE: usize = 64;

/// A search that meets this many states keeps every core busy by itself, and needs the memory.
const MANY_STATES: u64 = 300_000;

/// Up to so many programs stay compiled, for the other points that have their params.
const PROGRAMS_KEPT: usize = 256;

/// Sets the inputs that are the same at every point, and says by input which those are.
pub type Given<'a> = &'a (dyn Fn(&mut Runner) -> Result<Vec<bool>, Error> + Sync);

#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub program: &'a Program,
    /// What it sets wins over a row, and an axis wins over both. The other inputs are drawn.
    pub given: Given<'a>,
    /// Each gives inputs as a row of a batch does.
    pub rows: Option<&'a [Data<'a>]>,
    pub axes: &'a [Axis],
}

pub struct Sweep {
    /// By row, then by the first axis, and so on. After a cancel some are missing.
    pub points: Vec<Point>,
    /// How many were asked for.
    pub planned: usize,
}

pub struct Point {
    pub row: Option<usize>,
    /// By axis: which of its values.
    pub at: Vec<usize>,
    /// Only a row that cannot be read has an error.
    pub odds: Result<Odds, Error>,
    /// About the reading of its inputs.
    pub warnings: Vec<Diagnostic>,
}

/// Every point is sampled with the same seeds, so a difference between two is not noise.
pub fn sweep(question: Question, settings: &Settings, host: &dyn Host) -> Result<Sweep, Error> {
    let Question { program, rows, axes, .. } = question;
    let counts = axes.iter().map(Axis::count).chain(rows.map(<[_]>::len));
    let planned = counts.fold(1, usize::saturating_mul);
    if planned > MOST_POINTS {
        let message = format!("this asks for more than {MOST_POINTS} sets of odds");
        let help = "take fewer values, with a step like `0..1000/50`";
        return Err(misuse(program, Diagnostic::error("too-many-points", message).help(help)));
    }
    let mut places = vec![Vec::new()];
    for axis in axes {
        let further =
            |at: Vec<usize>| (0..axis.count()).map(move |index| [&at[..], &[index]].concat());
        places = places.into_iter().flat_map(further).collect();
    }
    Ok(Sweep { points: work_out(question, &places, Job { settings, host })?, planned })
}

/// The points at these places, for each row.
pub(super) fn work_out(
    question: Question,
    places: &[Vec<usize>],
    job: Job,
) -> Result<Vec<Point>, Error> {
    let kept = prepare(question, places, job)?;
    let total = places.len() * question.rows.map_or(1, <[_]>::len);
    let inner = Inner { host: job.host, is_alone: total == 1, states: AtomicU64::new(0) };
    let (mut points, done) = (Vec::<Point>::with_capacity(total), AtomicU64::new(0));
    let (mut start, mut undecided) = (0, 0);
    while start < total && !job.is_cancelled() {
        let settings = job.settings.after(undecided);
        let wave: Vec<_> =
            (0..(8 * start).clamp(1, WAVE).min(total - start)).map(|_| Mutex::new(None)).collect();
        let piece = |index: usize| {
            if job.is_cancelled() {
                return;
            }
            let (row, place) = ((start + index) / places.len(), (start + index) % places.len());
            let (row, at) = (question.rows.map(|_| row), &places[place]);
            let program = kept.get(place).cloned().map_or_else(|| question.program_at(at), Ok);
            let point = program.and_then(|it| question.point(&it, row, at, &settings, &inner));
            *lock(&wave[index]) = Some(point);
            job.host.progress(Stage::Points, done.fetch_add(1, Relaxed) + 1, Some(total as u64));
        };
        match inner.states.load(Relaxed) < MANY_STATES && wave.len() > 1 {
            true => job.host.spread(wave.len(), &piece),
            false => (0..wave.len()).for_each(piece),
        }
        for point in wave.iter().filter_map(|slot| lock(slot).take()) {
            let point = point?;
            undecided += point.odds.as_ref().map_or(0, |odds| odds.runs_undecided);
            // Fewer samples still show the mean, but the first part of a walk does not.
            let is_skewed = |odds: &Odds| {
                odds.is_cancelled && !matches!(odds.method, Method::Sampled { runs: 1.. })
            };
            if total == 1 || !point.odds.as_ref().is_ok_and(is_skewed) {
                points.push(point);
            }
        }
        start += wave.len();
    }
    Ok(points)
}

/// Finds a wrong value before any time is spent. It gives the program of each place, if they are few.
fn prepare(question: Question, places: &[Vec<usize>], job: Job) -> Result<Vec<Program>, Error> {
    let checked: Vec<_> = places.iter().map(|_| OnceLock::new()).collect();
    let has_input = question.axes.iter().any(|axis| axis.input(question.program).is_some());
    let check = |at: &[usize]| {
        let program = question.program_at(at)?;
        if has_input {
            question.set_axes(&mut program.runner(job.settings.options.clone()), at)?;
        }
        Ok((places.len() <= PROGRAMS_KEPT).then_some(program))
    };
    job.host.spread(places.len(), &|index| {
        checked[index]
            .get_or_init(|| if job.is_cancelled() { Ok(None) } else { check(&places[index]) });
    });
    let programs: Result<Vec<_>, Error> =
        checked.into_iter().filter_map(OnceLock::into_inner).collect();
    Ok(programs?.into_iter().map_while(|program| program).collect())
}

impl Question<'_> {
    fn program_at(&self, at: &[usize]) -> Result<Program, Error> {
        let params =
            self.axes.iter().zip(at).filter(|(axis, _)| axis.input(self.program).is_none());
        let params: Vec<_> =
            params.map(|(axis, index)| (&*axis.name, axis.document(*index))).collect();
        self.program.with_documents(&Vec::from_iter(params.iter().map(|(name, it)| (*name, &**it))))
    }

    /// It gives the inputs that it has set.
    fn set_axes(&self, runner: &mut Runner, at: &[usize]) -> Result<Vec<usize>, Error> {
        let inputs = self.axes.iter().zip(at);
        let inputs =
            inputs.filter_map(|(axis, at)| Some((axis.input(self.program)?, axis.document(*at))));
        let set = inputs.map(|(index, value)| {
            value.with_data(|it| runner.set_input(index, it)).map(|()| index)
        });
        set.collect()
    }

    fn point(
        &self,
        program: &Program,
        row: Option<usize>,
        at: &[usize],
        settings: &Settings,
        host: &dyn Host,
    ) -> Result<Point, Error> {
        let mut runner = program.runner(settings.options.clone());
        let point = |odds, warnings| Point { row, at: at.into(), odds, warnings };
        let data = self.rows.zip(row).map(|(rows, row)| &rows[row]);
        if let Some(Err(error)) = data.map(|data| runner.set_case(data)) {
            return Ok(point(Err(error), Vec::new()));
        }
        let is_in_row = |index: usize| match data {
            // An empty cell gives the default.
            Some(Data::Row(row)) if let Columns::Fields(inputs) = &row.sheet.columns => {
                inputs[index] != Columns::Missing
            }
            _ => runner.is_given(index),
        };
        let in_row: Vec<bool> = (0..program.script().inputs.len()).map(is_in_row).collect();
        let warnings = runner.take_warnings().0;
        let (fixed, swept) = ((self.given)(&mut runner)?, self.set_axes(&mut runner, at)?);
        let value = |index: usize| {
            let is_given = in_row[index] || fixed[index] || swept.contains(&index);
            is_given.then(|| runner.input_value(index)).transpose()
        };
        let given: Inputs = (0..in_row.len()).map(value).collect::<Result<_, _>>()?;
        drop(runner);
        Ok(point(Ok(odds(program, &given, settings, host)?), warnings))
    }
}

/// The host of one point's search. Its progress is shown only if there is no other.
struct Inner<'a> {
    host: &'a dyn Host,
    is_alone: bool,
    /// The most that any has met.
    states: AtomicU64,
}

impl Host for Inner<'_> {
    fn spread(&self, count: usize, piece: &(dyn Fn(usize) + Sync)) {
        self.host.spread(count, piece);
    }

    fn progress(&self, stage: Stage, done: u64, total: Option<u64>) {
        if stage == Stage::States {
            self.states.fetch_max(done, Relaxed);
        }
        if self.is_alone || (stage == Stage::States && done >= MANY_STATES) {
            self.host.progress(stage, done, total);
        }
    }
}

impl Sweep {
    /// Of the points that have any.
    pub fn odds(&self) -> impl Iterator<Item = &Odds> {
        self.points.iter().filter_map(|point| point.odds.as_ref().ok())
    }

    pub fn is_whole(&self) -> bool {
        !self.is_cancelled() && !self.odds().any(Odds::has_undecided)
    }

    pub fn is_cancelled(&self) -> bool {
        self.points.len() < self.planned || self.odds().any(|odds| odds.is_cancelled)
    }
}

impl Question<'_> {
    /// Whether a `Bool` or a `T?` is reported by its mean, and not only by its outcomes.
    pub fn wants_mean(&self) -> bool {
        self.program.measure().is_some() || self.rows.is_some() || self.axes.len() > 1
    }
}
