//! Odds as people read them: a summary, and bars drawn in text.

use houserules::internals::analysis::distinct::look_alikes;
use houserules::internals::analysis::odds::chart::{Point, likeliest};
use houserules::internals::analysis::odds::histogram::{Bar, figure, percent, short};
use houserules::internals::analysis::odds::{Estimate, Method, Odds, PERCENTILES};
use houserules::internals::analysis::search::Origin;
use houserules::internals::check::tree::VarId;
use houserules::internals::engine::Program;

use crate::cli::output;
use crate::cli::table::{self, Align};
use crate::cli::terminal::{self, Palette};

/// A longer fraction tells a person nothing; `--json` has it.
const LONGEST_FRACTION: usize = 24;

const LABEL_COLUMNS: usize = 32;
const BAR_COLUMNS: usize = 40;

/// A sweep has a column for each outcome, and more than these would not fit a screen.
const SWEPT_OUTCOMES: usize = 10;

/// From one eighth of a column to all of it.
const BLOCKS: [char; 8] = ['▏', '▎', '▍', '▌', '▋', '▊', '▉', '█'];

fn bar(share_of_longest: f64) -> String {
    let eighths = (share_of_longest * (8 * BAR_COLUMNS) as f64).round() as usize;
    let eighths = eighths.max(usize::from(share_of_longest > 0.0));
    std::iter::repeat_n(BLOCKS[7], eighths / 8)
        .chain((eighths % 8).checked_sub(1).map(|part| BLOCKS[part]))
        .collect()
}

fn fraction(estimate: &Estimate) -> Option<&str> {
    estimate.exact.as_deref().filter(|exact| exact.len() <= LONGEST_FRACTION)
}

fn mean(odds: &Odds) -> String {
    let rounded = odds.spread().map(|it| it.mean_words()).unwrap_or_default();
    match (odds.mean.as_ref().and_then(fraction), odds.mean_margin()) {
        (Some(exact), _) if exact.contains('/') => format!("{rounded} ({exact})"),
        (Some(exact), _) => exact.into(),
        (_, Some(margin)) => {
            format!("{rounded} ± {}", figure(format!("{margin:.1e}").parse().unwrap_or(0.0)))
        }
        _ => rounded,
    }
}

/// Like "`a`, `b`".
pub fn names(program: &Program, inputs: &[VarId]) -> String {
    let quoted = inputs.iter().map(|&var| format!("`{}`", program.script()[var].name));
    quoted.collect::<Vec<_>>().join(", ")
}

/// Cut to fit, but for those that would then look alike.
fn fitted<'a>(labels: impl Iterator<Item = &'a String>) -> Vec<String> {
    let whole: Vec<String> = labels.map(|label| terminal::safe(label).to_string()).collect();
    let mut cut: Vec<String> =
        whole.iter().map(|label| terminal::shorten(label, LABEL_COLUMNS).into_owned()).collect();
    for index in look_alikes(&cut) {
        cut[index].clone_from(&whole[index]);
    }
    cut
}

fn headline(program: &Program, odds: &Odds) -> String {
    let with_origin = |wanted: fn(&Origin) -> bool| {
        let inputs = program.script().inputs.iter().zip(&odds.origins);
        let vars = inputs.filter(|(_, origin)| wanted(origin)).map(|(input, _)| input.var);
        names(program, &vars.collect::<Vec<_>>())
    };
    let mut words = odds.method_words();
    if matches!(odds.method, Method::Sampled { .. }) {
        words += ", with 95% confidence intervals";
    }
    for (names, how) in [
        (with_origin(|it| matches!(it, Origin::FiniteType | Origin::OpenType)), "drawn by type"),
        (with_origin(|it| *it == Origin::Sample), "drawn by `sample`"),
        (with_origin(|it| *it == Origin::Default), "by default"),
    ] {
        if !names.is_empty() {
            words += &format!("; {names} {how}");
        }
    }
    for tie in &odds.ties {
        let [given, drawn] = [&tie.given, &tie.drawn].map(|vars| names(program, vars));
        words += &format!("; {drawn} not matched to the given {given}");
    }
    words + if odds.is_cancelled { "; interrupted" } else { "" }
}

pub fn odds(program: &Program, odds: &Odds) {
    let palette = Palette::stdout();
    output::println(&palette.bold(&headline(program, odds)));
    if let Some((why, help)) = odds.obstacle.as_ref().and_then(|it| it.words(program)) {
        output::println(&terminal::safe(&format!("sampled because {why}")));
        output::println(&format!("  {help}"));
    }
    if let (Some(spread), Some(values)) = (odds.spread(), odds.percentiles()) {
        let has_mishaps = odds.results().count() < odds.outcomes.len();
        let among = if has_mishaps { " among runs with a result" } else { "" };
        let seen = if matches!(odds.method, Method::Sampled { .. }) { "seen " } else { "" };
        let (least, greatest) = (short(spread.least), short(spread.greatest));
        output::println(&format!(
            "mean {}{among}, standard deviation {}, {seen}from {least} to {greatest}",
            mean(odds),
            figure(spread.deviation)
        ));
        let values = PERCENTILES
            .iter()
            .zip(values)
            .map(|(percent, value)| format!("{percent}%: {}", short(value)));
        output::println(&format!("percentiles  {}", values.collect::<Vec<_>>().join("  ")));
    }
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
    output::print(&format!("\n{}", table::render(&columns, &rows, palette)));
    for Bar { label, probability, message, .. } in &bars {
        if let Some(message) = message {
            let message = terminal::safe(message);
            output::println(&format!(
                "{label} ({}), for example: {}",
                percent(probability.value),
                terminal::shorten(&message, 200)
            ));
        }
    }
}

pub fn sweep(param: &str, points: &[Point]) {
    let mut columns =
        vec![(param.to_owned(), points.iter().map(|it| it.value.clone()).collect::<Vec<_>>())];
    let mut add = |name: &str, cell: &dyn Fn(usize, &Odds) -> String| {
        columns.push((
            name.to_owned(),
            points.iter().enumerate().map(|(index, it)| cell(index, &it.odds)).collect(),
        ));
    };
    let means: Option<Vec<&Estimate>> = points.iter().map(|it| it.odds.mean.as_ref()).collect();
    let plotted: Vec<f64> = if let Some(means) = means {
        add("mean", &|_, odds| mean(odds));
        for (name, share) in [("5%", 0.05), ("median", 0.5), ("95%", 0.95)] {
            add(name, &|_, odds| {
                odds.quantiles([share]).map(|[value]| short(value)).unwrap_or_default()
            });
        }
        if points.iter().any(|it| it.odds.share_without_result() > 0.0) {
            add("no result", &|_, odds| percent(odds.share_without_result()));
        }
        means.iter().map(|mean| mean.value).collect()
    } else {
        let series = likeliest(points, SWEPT_OUTCOMES);
        for (label, (_, shares)) in
            fitted(series.iter().map(|(label, _)| label)).iter().zip(&series)
        {
            add(label, &|index, _| percent(shares[index]));
        }
        Vec::new()
    };
    add("odds", &|_, odds| {
        odds.method_words() + if odds.is_cancelled { ", interrupted" } else { "" }
    });
    let mut header: Vec<_> =
        columns.iter().map(|(name, _)| (name.as_str(), Align::Right)).collect();
    let mut rows: Vec<Vec<String>> = (0..points.len())
        .map(|index| columns.iter().map(|(_, cells)| cells[index].clone()).collect())
        .collect();
    // Bars start at zero, so they are drawn only where no mean is below it.
    let longest = plotted.iter().copied().fold(0.0, f64::max);
    if longest > 0.0 && plotted.iter().all(|&mean| mean >= 0.0) {
        header.push(("", Align::Left));
        rows.iter_mut().zip(&plotted).for_each(|(row, mean)| row.push(bar(mean / longest / 2.0)));
    }
    output::print(&table::render(&header, &rows, Palette::stdout()));
}
