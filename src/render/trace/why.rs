//! A few lines on what kept a rule from firing.

use crate::analysis::explain::{Cause, Example, Why, Words};
use crate::engine::ErrorKind;
use crate::source::Span;
use crate::text::{self, Palette, safe};
use crate::types::Value;

pub fn in_words(
    why: &Why,
    words: Words,
    at: Option<i64>,
    mishap: Option<ErrorKind>,
    palette: Palette,
) -> String {
    let name = &words.script[why.rule].name;
    let when = at.map(|tick| format!(" at tick {tick}")).unwrap_or_default();
    let turns = text::count(why.turns, "turn");
    let ticks = why.fired_at.in_words().map(|ticks| format!(": {ticks}")).unwrap_or_default();
    let headline = match (why.turns, why.turns_fired) {
        (0, _) => format!("`{name}` had no turn{when}"),
        (1, 0) => format!("`{name}` did not fire{when}"),
        (1, _) if at.is_none() && !why.obstacles.is_empty() => {
            format!("`{name}` fired in its only turn{ticks}")
        }
        (1, _) => format!("`{name}` fired{when}"),
        (_, 0) => format!("`{name}` never fired in its {turns}{when}"),
        (_, fired) => {
            format!("`{name}` fired in {} of its {turns}{ticks}", text::thousands(fired))
        }
    };
    let mut text = palette.bold(&headline) + "\n";
    let is_preempted = |cause| matches!(cause, Cause::Interrupted { is_first: true, .. });
    let mishap = mishap.map(|kind| match kind {
        ErrorKind::Limit => "the run reached a limit",
        ErrorKind::Refused => "the input was refused",
        _ => "the run failed",
    });
    if why.turns == 0 && !why.obstacles.iter().any(|it| is_preempted(it.reason)) {
        let cause = mishap.map_or(why.absence().into(), |it| format!("{it} before any came"));
        text += &format!("  {cause}\n");
    } else if let Some(mishap) = mishap {
        text += &format!("  that is as far as it went: {mishap}\n");
    }
    for obstacle in &why.obstacles {
        let ticks = obstacle.ticks.in_words();
        let ticks = ticks.filter(|_| at.is_none() || is_preempted(obstacle.reason));
        let times = (obstacle.count > 1).then(|| text::count(obstacle.count, "time"));
        let when: Vec<String> =
            times.into_iter().chain(ticks.map(|it| format!("at {it}"))).collect();
        let when = if when.is_empty() { String::new() } else { format!(" ({})", when.join(", ")) };
        let file = words.other_file(obstacle.span).map(|name| format!(" of {}", safe(name)));
        let line = format!("line {}{}:", words.line(obstacle.span), file.unwrap_or_default());
        let line = palette.dim(&line);
        text += &format!("\n{line} {}{when}\n", safe(&why.reason(obstacle)));
        let examples: Vec<_> =
            obstacle.examples.iter().map(|it| describe(it, obstacle.span, words)).collect();
        let unshown = obstacle.count - examples.len() as u64;
        for (index, example) in examples.iter().enumerate().filter(|(_, it)| !it.is_empty()) {
            if index + 1 == examples.len() && unshown > 0 {
                text += &format!(
                    "  {}\n",
                    palette.dim(&format!("… {} more", text::thousands(unshown)))
                );
            }
            text += &format!("  {}\n", safe(example));
        }
    }
    text
}

/// Like `tick 3, attack = …: attack.time is 9`; empty if there is only the tick to tell.
fn describe(example: &Example, condition: Span, words: Words) -> String {
    let tick = example.tick.map(|tick| format!("tick {tick}"));
    let bindings = words.bindings(&example.bindings);
    let mut values: Vec<String> = Vec::new();
    for (span, value) in &example.values {
        let is_the_falsehood = *span == condition && value.value == Value::Bool(false);
        let (code, value) = (words.code(*span), words.current(value));
        let said = format!("{code} is {value}");
        let is_known = is_the_falsehood
            || code == value
            || code == "now"
            || bindings.contains(&format!("{code} = {value}"));
        if !is_known && !values.contains(&said) {
            values.push(said);
        }
    }
    if bindings.is_empty() && values.is_empty() {
        return String::new();
    }
    let place: Vec<String> = tick.into_iter().chain(bindings).collect();
    let parts = [place.join(", "), values.join(", ")];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ")
}
