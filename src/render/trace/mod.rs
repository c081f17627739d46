//! A run's firings as a table, as JSON or as a page. Each takes a tracing runner whose inputs are set.

mod table;
pub mod why;

use super::Style;
use crate::analysis::explain::{
    Ending, Folder, Items, JsonSteps, Page, Plot, Recorder, Row, Words,
};
use crate::analysis::json;
use crate::engine::{Error, Program, Runner};
use crate::types::Value;

/// A browser slows down on a longer table. The charts still show the whole run.
const MAX_PAGE_ROWS: usize = 5000;

type Outcome = Result<Value, Error>;

pub fn table(
    program: &Program,
    runner: &mut Runner,
    seed: u64,
    style: Style,
    out: &mut dyn FnMut(&str),
) -> Outcome {
    let words = Words::new(program);
    let mut table = table::Table::new(program.script(), style, out);
    let mut add_row = |entry| table.add(Row::of(&entry, words));
    let mut folder = Folder::new(words, &mut add_row);
    let outcome =
        Recorder::run(program, runner, seed, Items::Brief, &mut |entry| folder.add(entry));
    folder.finish();
    table.finish();
    outcome
}

/// The steps come first, so that they can be read before the result is known.
pub fn json(
    program: &Program,
    runner: &mut Runner,
    seed: u64,
    out: &mut dyn FnMut(&str),
) -> Outcome {
    let (mut steps, mut separator) = (JsonSteps::new(program), "");
    out("{\"steps\":[");
    let outcome = Recorder::run(program, runner, seed, Items::Whole, &mut |entry| {
        if let Some(step) = steps.step(&entry) {
            out(&format!("{}{}", std::mem::replace(&mut separator, ","), json::of(&step)));
        }
    });
    let ending: Ending = steps.ending(&outcome);
    out(&format!("],{}\n", &json::of(&ending)[1..]));
    outcome
}

pub fn page(
    program: &Program,
    runner: &mut Runner,
    seed: u64,
    out: &mut dyn FnMut(&str),
) -> Outcome {
    let (words, mut plot) = (Words::new(program), Plot::new(program));
    let (mut rows, mut omitted) = (Vec::new(), 0);
    let mut add_row = |entry| {
        if rows.len() < MAX_PAGE_ROWS {
            rows.push(Row::of(&entry, words));
        } else {
            omitted += 1;
        }
    };
    let mut folder = Folder::new(words, &mut add_row);
    let outcome = Recorder::run(program, runner, seed, Items::Brief, &mut |entry| {
        plot.add(&entry);
        folder.add(entry);
    });
    folder.finish();
    let page = Page { program, outcome: &outcome, rows: &rows, omitted, series: &plot.finish() };
    out(&page.to_html());
    outcome
}
