//! Follows each number in the state, and each collection's size, through a run.

use rustc_hash::FxHashMap;

use super::entry::{Detail, Entry};
use super::words::Words;
use crate::analysis::json::{Object, array};
use crate::engine::{Program, Shown};
use crate::types::Value;

/// More charts than anybody would look through.
const MAX_SERIES: usize = 48;

/// More points than a chart has pixels. A longer series is thinned, keeping its peaks.
const MAX_POINTS: usize = 2000;

#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    /// A place, or `len(place)`.
    pub name: String,
    /// The first is the value before the first change.
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    /// How many steps, each a firing or a skipped stretch, had been taken.
    pub step: u64,
    pub tick: Option<i64>,
    pub value: f64,
    /// It was reached little by little over a stretch, not at one moment.
    pub gradual: bool,
}

impl Series {
    pub fn to_json(&self) -> Object {
        let point = |point: &Point| {
            let object = Object::new().raw("step", point.step).maybe("tick", point.tick);
            object.raw("value", point.value).maybe("gradual", point.gradual.then_some(true))
        };
        Object::new().text("name", &self.name).raw("points", array(self.points.iter().map(point)))
    }
}

struct Track {
    series: Series,
    /// Changes within this many steps of each other are thinned together.
    grain: u64,
}

pub struct Plot<'a> {
    words: Words<'a>,
    tracks: Vec<Track>,
    by_name: FxHashMap<String, usize>,
    /// Of each `state` collection, since a large one reports only what came and went.
    sizes: FxHashMap<String, f64>,
    step: u64,
    tick: Option<i64>,
    /// Where a stretch began.
    since: Option<i64>,
}

impl<'a> Plot<'a> {
    pub fn new(program: &'a Program) -> Self {
        let (by_name, sizes) = Default::default();
        Self {
            words: Words::new(program),
            tracks: Vec::new(),
            by_name,
            sizes,
            step: 0,
            tick: None,
            since: None,
        }
    }

    pub fn add(&mut self, entry: &Entry) {
        match entry {
            Entry::Between(_) => {}
            Entry::Fired(firing) => {
                (self.step, self.tick, self.since) = (self.step + 1, firing.tick, None)
            }
            Entry::Stretch(stretch) => {
                self.step += 1;
                (self.tick, self.since) = (Some(stretch.last), Some(stretch.first));
                for net in &stretch.changes {
                    self.change(&net.place, net.from.as_ref(), net.to.as_ref());
                }
            }
        }
        for detail in entry.details() {
            match detail {
                Detail::Changed(it) => self.change(&it.place, it.from.as_ref(), it.to.as_ref()),
                Detail::Added { place, items, .. } => self.grow(place, size(&items.value)),
                Detail::Removed { place, items, .. } => {
                    self.grow(place, size(&items.value).map(|n| -n))
                }
                Detail::Declared { var, value } => {
                    let name = &self.words.script[*var].name;
                    self.sizes.extend(size(&value.value).map(|size| (name.clone(), size)));
                    // A stage's state starts afresh on each pass.
                    if self.by_name.contains_key(name) {
                        self.change(name, None, Some(value));
                    }
                }
                _ => {}
            }
        }
    }

    /// The series that ever moved, in the order in which they were first written.
    pub fn finish(self) -> Vec<Series> {
        let moved =
            |series: &Series| series.points.iter().any(|it| it.value != series.points[0].value);
        self.tracks.into_iter().map(|track| track.series).filter(moved).collect()
    }

    fn change(&mut self, place: &str, from: Option<&Shown>, to: Option<&Shown>) {
        let Some(to) = to else { return };
        if let Some(value) = number(&to.value) {
            self.mark(place, from.and_then(|it| number(&it.value)), value);
        } else if let Some(count) = size(&to.value) {
            if let Some(known) = self.sizes.get_mut(place) {
                *known = count;
            }
            self.mark(&format!("len({place})"), from.and_then(|it| size(&it.value)), count);
        } else {
            let before = from.map(|from| self.words.parts(place, from)).unwrap_or_default();
            for (index, (place, part)) in self.words.parts(place, to).iter().enumerate() {
                self.change(place, before.get(index).map(|(_, part)| part), Some(part));
            }
        }
    }

    fn grow(&mut self, place: &str, by: Option<f64>) {
        if let (Some(known), Some(by)) = (self.sizes.get_mut(place), by) {
            let before = std::mem::replace(known, *known + by);
            self.mark(&format!("len({place})"), Some(before), before + by);
        }
    }

    fn mark(&mut self, name: &str, from: Option<f64>, to: f64) {
        let known = self.by_name.get(name).copied();
        if known.is_none() {
            if self.tracks.len() == MAX_SERIES {
                return;
            }
            self.by_name.insert(name.to_owned(), self.tracks.len());
            self.tracks
                .push(Track { series: Series { name: name.into(), points: Vec::new() }, grain: 1 });
        }
        let track = &mut self.tracks[self.by_name[name]];
        let points = &mut track.series.points;
        if let Some(value) = from.filter(|_| known.is_none() || self.since.is_some()) {
            let tick = self.since.or(self.tick).map(|tick| tick.saturating_sub(1));
            points.push(Point { step: self.step.saturating_sub(1), tick, value, gradual: false });
        }
        points.push(Point {
            step: self.step,
            tick: self.tick,
            value: to,
            gradual: self.since.is_some(),
        });
        while points.len() > MAX_POINTS {
            track.grain *= 2;
            *points = thinned(points, track.grain);
        }
    }
}

/// Of the points in each `grain` steps: the first, the least, the greatest and the last.
fn thinned(points: &[Point], grain: u64) -> Vec<Point> {
    let mut kept = Vec::new();
    for chunk in points.chunk_by(|a, b| a.step / grain == b.step / grain) {
        let by_value = |a: &usize, b: &usize| chunk[*a].value.total_cmp(&chunk[*b].value);
        let (least, greatest) =
            ((0..chunk.len()).min_by(by_value), (0..chunk.len()).max_by(by_value));
        let matters =
            |at: &usize| [Some(0), least, greatest, Some(chunk.len() - 1)].contains(&Some(*at));
        kept.extend((0..chunk.len()).filter(matters).map(|at| chunk[at]));
    }
    kept
}

fn number(value: &Value) -> Option<f64> {
    match value {
        Value::Int(value) => Some(*value as f64),
        Value::Number(value) => Some(value.to_f64()),
        _ => None,
    }
}

fn size(value: &Value) -> Option<f64> {
    match value {
        Value::List(items) | Value::Set(items) => Some(items.len() as f64),
        Value::Map(entries) => Some(entries.len() as f64),
        _ => None,
    }
}
