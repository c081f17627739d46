//! A comparison as people read it.

use super::Screen;
use super::case::how_to_raise_limits;
use crate::analysis::diff::{Answer, Comparison, Part, Shift, Untried, Verdict};
use crate::analysis::odds::histogram::{figure, percent, short};
use crate::engine::Program;
use crate::source::Wording;
use crate::text::{self, Palette, count, thousands};

pub fn verdict(out: &mut Screen, left: &Program, found: &Comparison, wording: Wording) {
    out.line(&headline(found, out.palette));
    notes(left, found, wording).iter().for_each(|note| out.line(&format!("  {note}")));
}

fn headline(found: &Comparison, palette: Palette) -> String {
    let is_counted = found.is_exhaustive || found.untried.is_some();
    let cases = count(found.cases, if is_counted { "case" } else { "sample" });
    match (found.verdict, found.smallest.as_ref().map(|it| &it.right)) {
        (_, Some(Answer::Trouble(trouble))) => {
            format!("{}: {}", palette.red("different"), text::safe(&trouble.message))
        }
        (Verdict::Same, _) => format!(
            "{}: every input and every draw was tried, {cases} in all",
            palette.green("same")
        ),
        (Verdict::NoneFound, _) if found.cases == 0 => {
            format!("{}: no input could be compared", palette.yellow("none found"))
        }
        (Verdict::NoneFound, _) => {
            let probes = if found.probes > 0 {
                format!(" and {}", count(found.probes, "small or extreme case"))
            } else {
                String::new()
            };
            format!(
                "{}: they agree on {cases}{probes}, which is no proof",
                palette.green("none found")
            )
        }
        (Verdict::Different, _) => {
            let all = if found.is_exhaustive { "all " } else { "" };
            let is_weighted =
                (found.share - found.different as f64 / found.cases as f64).abs() > 1e-9;
            let share = percent(found.share) + if is_weighted { " by their odds" } else { "" };
            format!(
                "{}: on {} of {all}{cases} ({share})",
                palette.red("different"),
                thousands(found.different)
            )
        }
    }
}

fn signed(number: String) -> String {
    if number.starts_with('-') || number == "0" { number } else { format!("+{number}") }
}

fn part_words(part: &Part) -> String {
    let (name, changes) = (text::safe(&part.name), thousands(part.changes));
    let Some(Shift { mean_overall, rises, falls, .. }) = part.shift else {
        return format!("`{name}` differs on {changes}");
    };
    let others = match part.changes - rises - falls {
        0 => String::new(),
        others => format!(", and `none` on one side on {}", thousands(others)),
    };
    let (rises, falls) = (thousands(rises), thousands(falls));
    if part.is_bool {
        let points = signed(figure(100.0 * mean_overall));
        return format!(
            "`{name}` becomes true on {rises} and false on {falls}{others}; {points} percentage points over all"
        );
    }
    let overall = signed(figure(mean_overall));
    format!(
        "`{name}` is higher on {rises} and lower on {falls}{others}; mean shift {overall} over all"
    )
}

fn notes(left: &Program, found: &Comparison, wording: Wording) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(Shift { mean, mean_overall, greatest, rises, falls, .. }) = found.shift {
        let [mean, overall, greatest] =
            [figure(mean), figure(mean_overall), short(greatest)].map(signed);
        notes.push(format!(
            "the second is higher on {} and lower on {}",
            thousands(rises),
            thousands(falls)
        ));
        notes.push(format!(
            "mean shift {mean} where they differ, {overall} over all; greatest shift {greatest}"
        ));
    }
    notes.extend(found.parts.iter().map(part_words));
    notes.extend(found.tests.iter().map(|name| {
        format!("no sample differs, but the input of the test \"{}\" does", text::safe(name))
    }));
    if found.only_second > 0 {
        let cases = count(found.only_second, "case");
        notes.push(format!("in {cases} the input is one that only the second's types allow"));
    }
    notes.extend(found.untried.as_ref().map(untried));
    if found.refused > 0 {
        notes.push(format!("{} refused and left out", thousands(found.refused)));
    }
    if found.refused > 9 * found.cases && !found.is_exhaustive && left.script().sample.is_none() {
        notes.push(
            "nearly all inputs are refused: write a `sample { … }` that draws legal ones".into(),
        );
    }
    if found.failed > 0 {
        notes.push(format!(
            "the script itself fails on {}, left out; `houserules verify` shows one",
            count(found.failed, "input")
        ));
    }
    if found.undecided > 0 {
        notes.push(format!(
            "{} reached a limit, left out{}",
            count(found.undecided, "run"),
            how_to_raise_limits(wording)
        ));
    }
    if found.is_cancelled {
        notes.push("interrupted".into());
    }
    notes
}

fn untried(why: &Untried) -> String {
    match why {
        Untried::Input(name) => {
            format!("only the second has the input `{name}`, so only its default was tried")
        }
        Untried::Default(name) => {
            format!("the default of `{name}` may differ, and no case leaves it out")
        }
        Untried::TooMany => "the second's types allow other inputs, too many to try all".into(),
    }
}
