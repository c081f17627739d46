//! What `verify` found, as people read it.

use super::case::{self, how_to_raise_limits};
use super::{Screen, trace};
use crate::analysis::verify::{Verdict, Verification};
use crate::engine::{Options, Program};
use crate::source::Wording;
use crate::text::{self, Palette, count, json, thousands};

pub fn verdict(out: &mut Screen, program: &Program, found: &Verification, wording: Wording) {
    out.line(&headline(found, out.palette));
    notes(program, found, wording).iter().for_each(|note| out.line(&format!("  {note}")));
}

/// The inputs of its example, with the trace of a failure. `options` are those that repeat it.
pub fn example(out: &mut Screen, program: &Program, found: &Verification, options: &Options) {
    let Some((example, _)) = &found.example else { return };
    let (palette, is_failure) = (out.palette, found.verdict == Verdict::Failed);
    let mut runner = program.runner(Options { trace: true, checks: true, ..options.clone() });
    let has_trace =
        is_failure && !program.script().rules.is_empty() && example.load(&mut runner).is_ok();
    let heading =
        palette.bold(if is_failure { "the smallest case found" } else { "the first such case" });
    match (example.seed().filter(|_| has_trace), case::inputs(example, program)) {
        (Some(seed), _) => {
            out.line(&format!("\n{heading}"));
            // It starts with the inputs, and ends in the error that has been shown.
            _ = trace::table(program, &mut runner, seed, out.style, &mut |text| out.add(text));
        }
        (None, inputs) if inputs.is_empty() => {}
        (None, inputs) => out.add(&format!("\n{heading}\n{inputs}")),
    }
    if !example.moves.0.is_empty() {
        let moves = json::safe(example.moves.to_json());
        out.line(&format!("\n{}\n  {moves}", palette.bold("the moves")));
    }
}

fn word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Proved => "proved",
        Verdict::Held => "held",
        Verdict::Failed => "failed",
        Verdict::Undecided => "undecided",
    }
}

fn headline(found: &Verification, palette: Palette) -> String {
    let word = word(found.verdict);
    let cases = count(found.cases, if found.is_exhaustive { "case" } else { "sample" });
    match found.verdict {
        Verdict::Proved => {
            let all =
                if found.tries_moves { "input, draw and move" } else { "input and every draw" };
            let cases = found.states.map_or(cases, |states| count(states, "state"));
            format!("{}: every {all} was tried, {cases} in all", palette.green(word))
        }
        Verdict::Held => {
            format!("{}: nothing failed in {cases}, which is no proof", palette.green(word))
        }
        Verdict::Failed => format!("{}: found after {cases}", palette.red(word)),
        Verdict::Undecided if found.is_cancelled => {
            format!("{}: interrupted; nothing failed in {cases}", palette.yellow(word))
        }
        Verdict::Undecided if found.cases == 0 => {
            format!("{}: no input was accepted", palette.yellow(word))
        }
        Verdict::Undecided => {
            format!("{}: nothing failed in {cases}, but not every run ended", palette.yellow(word))
        }
    }
}

fn notes(program: &Program, found: &Verification, wording: Wording) -> Vec<String> {
    let (script, mut notes) = (program.script(), Vec::new());
    if let Some(refusal) = &found.first_refusal {
        let why = text::safe(&refusal.first().message);
        notes.push(format!(
            "{} refused and left out, the first with: {}",
            thousands(found.refused),
            text::shorten(&why, 100)
        ));
    }
    notes.extend(found.advice(program).map(Into::into));
    if found.undecided > 0 {
        let is_endless = found.example.as_ref().is_some_and(|(_, error)| error.is_endless());
        let advice = if is_endless { String::new() } else { how_to_raise_limits(wording) };
        let ending = if is_endless { "did not end" } else { "reached a limit" };
        notes.push(format!("{} {ending}{advice}", count(found.undecided, "run")));
    }
    if !found.never_fired.is_empty() {
        let names: Vec<_> =
            found.never_fired.iter().map(|&rule| format!("`{}`", script[rule].name)).collect();
        notes.push(format!("never fired: {}", names.join(", ")));
    }
    if script.invariants.is_empty()
        && script.ensures.is_empty()
        && matches!(found.verdict, Verdict::Proved | Verdict::Held)
    {
        notes.push(
            "the script has no `invariant` or `ensure`, so this says only that no run failed"
                .into(),
        );
    }
    notes
}
