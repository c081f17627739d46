//! A tuning as people read it, and as a table.

use super::Screen;
use super::columns::apart_from_answers;
use super::odds::{self, sheet, swept};
use crate::analysis::balance::{Axis, Trial, Tuning};
use crate::analysis::odds::histogram::{figure, short};
use crate::engine::Program;
use crate::text::{self, count, thousands};

/// So many values are shown on each side of the nearest.
const NEIGHBOURS: usize = 2;

/// No more of the values that are as near are named.
const TIES_NAMED: usize = 6;

pub fn shortfall(axis: &Axis, tuning: &Tuning) -> String {
    let (name, target) = (&axis.name, tuning.target.mean);
    let means = || tuning.tried.iter().filter_map(Trial::mean);
    let Some((least, greatest)) = means().reduce(f64::min).zip(means().reduce(f64::max)) else {
        return match tuning.sweep.is_cancelled() {
            true => "interrupted before any value had a mean".into(),
            false => format!("no value of `{name}` has a mean, since no run has a result"),
        };
    };
    let why = match (least..=greatest).contains(&target.to_f64()) {
        true => "the mean jumps past it".into(),
        false if least == greatest => format!("every mean is {}", figure(least)),
        false => format!("the means run from {} to {}", figure(least), figure(greatest)),
    };
    let among = if tuning.is_exhaustive { "in the range" } else { "that was tried" };
    format!("no value of `{name}` {among} comes near {}: {why}", short(target))
}

pub fn words(out: &mut Screen, program: &Program, axis: &Axis, tuning: &Tuning) {
    let palette = out.palette;
    if !tuning.is_near {
        out.line(&palette.yellow(&shortfall(axis, tuning)));
    }
    let Some(&at) = tuning.nearest.first() else { return };
    let (best, label) = (&tuning.tried[at], |at: &usize| axis.label(tuning.tried[*at].index));
    let (name, value, target) = (&axis.name, label(&at), short(tuning.target.mean));
    let headline = format!(
        "{name} = {value} is nearest to {target}, with a mean of {}",
        odds::mean(&best.summary)
    );
    out.line(&palette.bold(&text::safe(&headline)));
    let mut notes = Vec::new();
    let ties = &tuning.nearest[1..];
    if !ties.is_empty() {
        let mut named: Vec<String> = ties.iter().take(TIES_NAMED).map(label).collect();
        named.extend(
            (ties.len() > TIES_NAMED).then(|| format!("and {} more", ties.len() - TIES_NAMED)),
        );
        notes.push(format!("as near: {}", named.join(", ")));
    }
    let tried = tuning.tried.len();
    notes.push(match tuning.is_exhaustive {
        true => format!("{} tried", count(tried, "value")),
        false if tuning.sweep.is_cancelled() => {
            format!("interrupted after {} of {}", thousands(tried as u64), count(axis.count(), "value"))
        }
        false => format!(
            "{} of {} tried, most closely where the mean comes near; one between them may be nearer",
            thousands(tried as u64),
            count(axis.count(), "value")
        ),
    });
    notes.extend(tuning.sweep.odds().take(1).flat_map(|odds| odds::origins(program, odds)));
    notes.iter().for_each(|note| out.line(&text::safe(&format!("  {note}"))));
    let shown = at.saturating_sub(NEIGHBOURS)..tried.min(at + NEIGHBOURS + 1);
    let summaries: Vec<_> =
        tuning.tried[shown.clone()].iter().map(|it| Some(it.summary.clone())).collect();
    let mut columns = vec![(name.clone(), shown.clone().map(|at| label(&at)).collect())];
    columns.extend(swept::mean_columns("mean", &summaries));
    columns.extend(swept::method_columns(&tuning.sweep.points[shown.clone()], true));
    let mark = |at| if tuning.nearest.contains(&at) { "←".into() } else { String::new() };
    columns.push((String::new(), shown.map(mark).collect()));
    out.line("");
    swept::table(out, &columns, 0);
}

pub fn rows(program: &Program, axis: &Axis, tuning: &Tuning, row: &mut dyn FnMut(Vec<String>)) {
    let points = &tuning.sweep.points;
    let mut columns =
        [sheet::mean_columns(program, points), sheet::method_columns(points)].concat();
    let is_nearest = |at| tuning.nearest.binary_search(&at).is_ok().to_string();
    columns.push(("nearest".into(), (0..points.len()).map(is_nearest).collect()));
    let own: Vec<String> = columns.iter().map(|(name, _)| name.clone()).collect();
    row([apart_from_answers(std::slice::from_ref(&axis.name), &own), own].concat());
    for (at, trial) in tuning.tried.iter().enumerate() {
        let figures = columns.iter().map(|(_, cells)| cells[at].clone());
        row([axis.label(trial.index)].into_iter().chain(figures).collect());
    }
}
