//! A sweep, with what was asked.

use std::sync::Arc;

use super::chart::{self, Side};
use super::{Axis, Given, Question, Rows, Sweep, misuse, sweep};
use crate::analysis::odds::{self, Odds};
use crate::analysis::search::{Host, Settings};
use crate::engine::{Error, Program};
use crate::source::Diagnostic;

pub struct Survey {
    pub program: Program,
    pub axes: Vec<Axis>,
    pub rows: Option<Arc<Rows>>,
    /// The rows, if there are any, and then the axes.
    pub sides: Vec<Side>,
    pub sweep: Sweep,
    pub wants_mean: bool,
    /// Empty unless a title was given.
    pub svg: String,
}

impl Survey {
    /// With a `title` it is drawn too, and fails at once if it cannot be.
    pub fn take(
        (program, given): (Program, Given),
        (rows, axes): (Option<Arc<Rows>>, Vec<Axis>),
        title: Option<&str>,
        settings: &Settings,
        host: &dyn Host,
    ) -> Result<Self, Error> {
        let cells = rows.as_ref().map(|rows| rows.cells()).unwrap_or_default();
        let data = rows.as_ref().map(|rows| rows.data(&cells));
        let question = Question { program: &program, given, rows: data.as_deref(), axes: &axes };
        if let (Some(_), Some((why, help))) = (title, chart::obstacle(&question)) {
            return Err(misuse(&program, Diagnostic::error("wrong-usage", why).help(help)));
        }
        let sweep = sweep(question, settings, host)?;
        let sides = rows.iter().map(|rows| rows.side()).chain(axes.iter().map(Side::of));
        let sides = Vec::from_iter(sides);
        let svg = title.map(|title| match sweep.odds().next() {
            Some(only) if sides.is_empty() => odds::chart::svg(title, &program, only),
            _ => {
                let by = Vec::from_iter(sides.iter().map(|side| &*side.name)).join(" and ");
                chart::sweep_svg(&format!("{title}, by {by}"), &question, &sides, &sweep)
            }
        });
        let (wants_mean, svg) = (question.wants_mean(), svg.unwrap_or_default());
        Ok(Self { program, axes, rows, sides, sweep, wants_mean, svg })
    }

    /// The odds, if nothing was varied.
    pub fn only(&self) -> Option<&Odds> {
        self.sweep.odds().next().filter(|_| self.sides.is_empty())
    }
}
