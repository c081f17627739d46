//! Odds as people read them: a summary, and bars drawn in text.

pub mod sheet;
pub mod swept;

use crate::analysis::distinct::look_alikes;
use crate::analysis::odds::histogram::{Bar, figure, percent, short};
use crate::analysis::odds::names;
use crate::analysis::odds::{Estimate, Field, Method, Odds, PERCENTILES, Summary};
use crate::analysis::search::Origin;
use crate::engine::Program;

use crate::render::Screen;
use crate::render::columns::Align;
use crate::source::Wording;
use crate::text;

/// A longer fraction tells a person nothing; `--json` has it.
const LONGEST_FRACTION: usize = 24;

const LABEL_COLUMNS: usize = 32;
const BAR_COLUMNS: usize = 40;

/// A field that has no mean is told by so many of its values.
const LIKELIEST_VALUES: usize = 4;

/// From one eighth of a column to all of it.
const BLOCKS: [char; 8] = ['▏', '▎', '▍', '▌', '▋', '▊', '▉', '█'];

pub fn bar(share_of_longest: f64) -> String {
    let eighths = (share_of_longest * (8 * BAR_COLUMNS) as f64).round() as usize;
    let eighths = eighths.max(usize::from(share_of_longest > 0.0));
    std::iter::repeat_n(BLOCKS[7], eighths / 8)
        .chain((eighths % 8).checked_sub(1).map(|part| BLOCKS[part]))
        .collect()
}

fn fraction(estimate: &Estimate) -> Option<&str> {
    estimate.exact.as_deref().filter(|exact| exact.len() <= LONGEST_FRACTION)
}

pub fn mean(summary: &Summary) -> String {
    mean_with(summary, true)
}

/// For a column, where a few stray fractions would only distract.
pub fn means(summaries: &[Option<Summary>]) -> Vec<String> {
    let mut means = summaries.iter().flatten().flat_map(|summary| &summary.mean);
    let has_fractions = means.all(|mean| fraction(mean).is_some());
    summaries.iter().map(|it| it.iter().map(|it| mean_with(it, has_fractions)).collect()).collect()
}

fn mean_with(summary: &Summary, has_fraction: bool) -> String {
    let rounded = summary.numbers.spread().map(|it| it.mean_words()).unwrap_or_default();
    match (summary.mean.as_ref().and_then(fraction).filter(|_| has_fraction), summary.margin()) {
        (Some(exact), _) if exact.contains('/') => format!("{rounded} ({exact})"),
        (Some(exact), _) => exact.into(),
        (_, Some(half)) => rounded + &margin(half),
        _ => rounded,
    }
}

pub fn margin(half: f64) -> String {
    format!(" ± {}", figure(format!("{half:.1e}").parse().unwrap_or(0.0)))
}

fn summary_words(summary: &Summary, has_mishaps: bool) -> String {
    let mut words = format!("mean {}", mean(summary));
    match &summary.none {
        Some(none) => words += &format!(" apart from the {} that are `none`", percent(none.value)),
        None if has_mishaps => words += " among runs with a result",
        None => {}
    }
    if let Some(spread) = summary.numbers.spread().filter(|_| !summary.is_share) {
        let seen =
            if matches!(summary.numbers.method, Method::Sampled { .. }) { "seen " } else { "" };
        let (least, greatest, deviation) =
            (short(spread.least), short(spread.greatest), figure(spread.deviation));
        words += &format!(", standard deviation {deviation}, {seen}from {least} to {greatest}");
    }
    words
}

/// Cut to fit, but for those that would then look alike.
pub fn fitted<'a>(labels: impl Iterator<Item = &'a String>) -> Vec<String> {
    let whole: Vec<String> = labels.map(|label| text::safe(label).to_string()).collect();
    let mut cut: Vec<String> =
        whole.iter().map(|label| text::shorten(label, LABEL_COLUMNS).into_owned()).collect();
    for index in look_alikes(&cut) {
        cut[index].clone_from(&whole[index]);
    }
    cut
}

/// Where the inputs that were not given came from.
pub fn origins(program: &Program, odds: &Odds) -> Vec<String> {
    let with_origin = |wanted: fn(&Origin) -> bool| {
        let inputs = program.script().inputs.iter().zip(&odds.origins);
        let vars = inputs.filter(|(_, origin)| wanted(origin)).map(|(input, _)| input.var);
        names(program, &vars.collect::<Vec<_>>())
    };
    let mut words = Vec::new();
    for (names, how) in [
        (with_origin(|it| matches!(it, Origin::FiniteType | Origin::OpenType)), "drawn by type"),
        (with_origin(|it| *it == Origin::Sample), "drawn by `sample`"),
        (with_origin(|it| *it == Origin::Default), "by default"),
    ] {
        words.extend((!names.is_empty()).then(|| format!("{names} {how}")));
    }
    for tie in &odds.ties {
        let [given, drawn] = [&tie.given, &tie.drawn].map(|vars| names(program, vars));
        words.push(format!("{drawn} not matched to the given {given}"));
    }
    words
}

fn headline(program: &Program, odds: &Odds) -> String {
    let mut words = vec![odds.method_words()];
    if matches!(odds.method, Method::Sampled { .. }) {
        words[0] += ", with 95% confidence intervals";
    }
    words.extend(origins(program, odds));
    words.extend(odds.is_cancelled.then(|| "interrupted".into()));
    words.join("; ")
}

pub fn odds(out: &mut Screen, program: &Program, odds: &Odds, wording: Wording) {
    let palette = out.palette;
    out.line(&palette.bold(&headline(program, odds)));
    if let Some((why, help)) = odds.obstacle.as_ref().and_then(|it| it.words(program)) {
        out.line(&text::safe(&format!("sampled because {why}")));
        out.line(&format!("  {}", help.worded(wording)));
    }
    let wants_mean = program.measure().is_some() || odds.mean.is_some();
    let summary = odds.summary(program.result_type()).filter(|it| wants_mean && it.mean.is_some());
    if let Some(summary) = &summary {
        out.line(&summary_words(summary, odds.results().count() < odds.outcomes.len()));
    }
    if let Some(values) = summary.filter(|it| !it.is_share).and_then(|it| it.numbers.percentiles())
    {
        let values = PERCENTILES
            .iter()
            .zip(values)
            .map(|(percent, value)| format!("{percent}%: {}", short(value)));
        out.line(&format!("percentiles  {}", values.collect::<Vec<_>>().join("  ")));
    }
    fields(out, program, odds);
    let bars = odds.bars(program);
    let detail = |Bar { probability, .. }: &Bar| match probability.interval {
        Some((low, high)) => format!("{} to {}", percent(low), percent(high)),
        None => fraction(probability).unwrap_or_default().into(),
    };
    let longest = bars.iter().map(|it| it.probability.value).fold(0.0, f64::max);
    let row = |(label, it): (String, &Bar)| {
        vec![label, percent(it.probability.value), detail(it), bar(it.probability.value / longest)]
    };
    let labels = fitted(bars.iter().map(|it| &it.label));
    let mut rows: Vec<_> = labels.into_iter().zip(&bars).map(row).collect();
    let label_side = if odds.mean.is_some() { Align::Right } else { Align::Left };
    let detail_name =
        if matches!(odds.method, Method::Exact { .. }) { "exactly" } else { "interval" };
    let mut columns = vec![
        ("result", label_side),
        ("odds", Align::Right),
        (detail_name, Align::Right),
        ("", Align::Left),
    ];
    // Ranges have no short fractions, and a few stray ones would only distract.
    if rows.iter().filter(|row| row[2].is_empty()).count() * 2 > rows.len() {
        columns.remove(2);
        rows.iter_mut().for_each(|row| drop(row.remove(2)));
    }
    let with_result = odds.share_with_result();
    if with_result > 0.0 && bars.iter().any(|it| it.message.is_some()) {
        let at = columns.len() - 1;
        columns.insert(at, ("among results", Align::Right));
        for (row, it) in rows.iter_mut().zip(&bars) {
            let share = it.message.is_none().then(|| percent(it.probability.value / with_result));
            row.insert(at, share.unwrap_or_default());
        }
    }
    out.line("");
    out.table(&columns, &rows);
    for Bar { label, probability, message, .. } in &bars {
        if let Some(message) = message {
            let message = text::safe(message);
            out.line(&format!(
                "{label} ({}), for example: {}",
                percent(probability.value),
                text::shorten(&message, 200)
            ));
        }
    }
}

/// A line for each field of a record: its mean, or else its likeliest values.
fn fields(out: &mut Screen, program: &Program, odds: &Odds) {
    let (types, fields) =
        (&program.script().types, odds.fields(&program.script().types, program.result_type()));
    let words = |field: &Field| {
        if let Some(summary) = field.odds.summary(&field.ty).filter(|it| it.mean.is_some()) {
            return summary_words(&summary, false);
        }
        let mut results: Vec<_> = field.odds.results().collect();
        results.sort_by(|a, b| b.1.probability.value.total_cmp(&a.1.probability.value));
        let shown = results.iter().take(LIKELIEST_VALUES).map(|(value, outcome)| {
            let value = types.show(value, &field.ty);
            format!(
                "{} {}",
                text::shorten(&value, LABEL_COLUMNS),
                percent(outcome.probability.value)
            )
        });
        let others = results.len().saturating_sub(LIKELIEST_VALUES);
        Vec::from_iter(shown.chain((others > 0).then(|| text::count(others, "other")))).join(", ")
    };
    let rows: Vec<_> = fields.iter().map(|field| vec![field.name.clone(), words(field)]).collect();
    if !rows.is_empty() && odds.share_with_result() > 0.0 {
        let header = [("field", Align::Left), ("", Align::Left)];
        out.line("");
        out.table(&header, &rows);
    }
}
