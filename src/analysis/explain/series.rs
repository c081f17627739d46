//! One number through a run, in no more points than a chart can show.

use serde::Serialize;

use crate::analysis::json::is_false;

/// More points than a chart has pixels. A longer series is thinned, keeping its peaks.
const MAX_POINTS: usize = 2000;

/// One number of the state, through a run.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Series {
    /// A place, or `len(place)`.
    pub name: String,
    /// The same by the name of the record that holds it, like `Bo.hp` for `fighters[1].hp`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// The step from which the first point's value is known to have held.
    pub since: u64,
    /// The first is the value before the first change, if there was one.
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Point {
    /// How many steps, each a firing or a skipped stretch, had been taken.
    pub step: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tick: Option<i64>,
    pub value: f64,
    /// It was reached little by little over a stretch, not at one moment.
    #[serde(skip_serializing_if = "is_false")]
    pub gradual: bool,
    /// The line ends here, at `value`: the place became `none`, was removed, or was lost sight of.
    #[serde(rename = "end", skip_serializing_if = "is_false")]
    pub is_end: bool,
}

impl Series {
    /// What the place holds after the last point, if that is a number.
    pub(super) fn latest(&self) -> Option<f64> {
        self.points.last().filter(|it| !it.is_end).map(|it| it.value)
    }

    /// Changes within `grain` steps of each other are thinned together, and it grows as needed.
    pub(super) fn push(&mut self, point: Point, grain: &mut u64) {
        self.points.push(point);
        while self.points.len() > MAX_POINTS {
            *grain *= 2;
            self.points = thinned(&self.points, *grain);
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
