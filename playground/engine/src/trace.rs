//! One run as steps to walk through, and its state as series to plot.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use houserules::internals::analysis::explain::{
    Entry, Items, PhraseKind, Plot, Recorder, Row, Series, Words,
};
use houserules::internals::analysis::json::{Object, array, string};
use houserules::internals::engine::{Error, ErrorKind, Limits, Options, Program};

use crate::inputs::Fields;
use crate::{options, problems};

/// Of one answer. The page asks again for others.
const MAX_ROWS: usize = 1_000;

/// The traced run ends here, so that it keeps up with typing.
const MAX_PLOTTED: u64 = 100_000;

/// For a run that is long though few rules fire.
const MAX_STEPS: u64 = 1_000_000_000;

pub fn trace(program: &Program, fields: &Fields, seed: u64, first: usize) -> Result<String, Error> {
    let is_full = Arc::new(AtomicBool::new(false));
    // A game is solved before its first move, which the run has shown to be possible.
    let limit = if program.script().goal.is_some() { Limits::default().steps } else { MAX_STEPS };
    let traced = Options { trace: true, cancel: Some(is_full.clone()), ..options(limit) };
    let mut runner = program.runner(traced);
    fields.give_all(&mut runner)?;
    let (mut plot, mut steps) = (Plot::new(program), 0);
    let (mut moments, mut rows) = (Vec::new(), Vec::new());
    let outcome = Recorder::run(program, &mut runner, seed, Items::Brief, &mut |entry| {
        if steps == MAX_PLOTTED {
            return is_full.store(true, Ordering::Relaxed);
        }
        steps += u64::from(!matches!(entry, Entry::Between(_)));
        plot.add(&entry);
        if moments.len() >= first && rows.len() < MAX_ROWS {
            let values =
                plot.latest().fold(Object::new(), |all, (name, it)| all.nullable(name, it));
            rows.push(row(program, &entry).raw("values", values));
        }
        moments.push(Object::new().raw("step", steps).maybe("tick", tick(&entry)));
    });
    let is_cut = is_full.load(Ordering::Relaxed)
        || outcome.is_err_and(|error| error.kind == ErrorKind::Limit);
    let trace = Object::new()
        .raw("rows", array(rows))
        .raw("first", first)
        .raw("moments", array(moments))
        .raw("isPartial", plot.is_partial())
        .raw("isCut", is_cut)
        .raw("series", array(plot.finish().iter().map(Series::to_json)));
    Ok(trace.to_string())
}

fn tick(entry: &Entry) -> Option<i64> {
    match entry {
        Entry::Between(_) => None,
        Entry::Fired(firing) => firing.tick,
        Entry::Stretch(stretch) => Some(stretch.last),
    }
}

pub fn row(program: &Program, entry: &Entry) -> Object {
    let row = Row::of(entry, Words::new(program));
    let rules = row.rules.iter().map(|(rule, name)| {
        let range = problems::range(program.sources(), program.script()[*rule].extent);
        Object::new().text("name", name).maybe("range", range)
    });
    let phrases = row.phrases.iter().map(|phrase| {
        let kind = match phrase.kind {
            PhraseKind::Rose => "rose",
            PhraseKind::Fell => "fell",
            PhraseKind::Changed => "changed",
            PhraseKind::Note => "note",
        };
        Object::new().text("kind", kind).text("text", &phrase.text)
    });
    Object::new()
        .text("ticks", &row.ticks)
        .raw("rules", array(rules))
        .raw("depth", row.depth)
        .raw("bindings", array(row.bindings.iter().map(|binding| string(binding))))
        .raw("phrases", array(phrases))
}
