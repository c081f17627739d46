//! `explain --why RULE`: a few lines on what kept a rule from firing.

use houserules::internals::analysis::explain::{Example, JsonSteps, Why, Words};
use houserules::internals::check::tree::RuleId;
use houserules::internals::engine::{Program, Runner};
use houserules::internals::source::closest;
use houserules::internals::syntax::words::normalize;

use crate::cli::failure::Failure;
use crate::cli::output;
use crate::cli::terminal::{self, Palette, safe};

pub fn find_rule(program: &Program, name: &str) -> Result<RuleId, Failure> {
    let names: Vec<&str> = program.script().rules.iter().map(|rule| rule.name.as_str()).collect();
    if let Some(index) = names.iter().position(|known| **known == *normalize(name)) {
        return Ok(RuleId(index as u32));
    }
    let help = match closest(name, names.iter().copied()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None if names.is_empty() => "this script has no rules".into(),
        None => format!("the rules are {}", names.join(", ")),
    };
    Err(Failure::usage("unknown-rule", format!("there is no rule `{name}`")).help(help))
}

pub fn print(
    program: &Program,
    runner: &mut Runner,
    seed: u64,
    rule: RuleId,
    at: Option<i64>,
) -> Result<(), Failure> {
    let mut why = Why::new(program, rule, at);
    let outcome = runner.run_traced(seed, &mut why);
    why.finish();
    if output::json() {
        let ending = JsonSteps::new(program).ending(&outcome);
        output::println(&ending.raw("why", why.to_json()).to_string());
    } else {
        output::print(&in_words(&why, Words::new(program), at));
    }
    Ok(outcome.map(drop)?)
}

fn in_words(why: &Why, words: Words, at: Option<i64>) -> String {
    let palette = Palette::stdout();
    let name = &words.script[why.rule].name;
    let when = at.map(|tick| format!(" at tick {tick}")).unwrap_or_default();
    let turns = terminal::count(why.turns, "turn");
    let ticks = why.fired_at.in_words().map(|ticks| format!(": {ticks}")).unwrap_or_default();
    let headline = match (why.turns, why.turns_fired) {
        (0, _) => format!("`{name}` had no turn{when}"),
        (1, 0) => format!("`{name}` did not fire{when}"),
        (1, _) => format!("`{name}` fired{when}"),
        (_, 0) => format!("`{name}` never fired in its {turns}{when}"),
        (_, fired) => {
            format!("`{name}` fired in {} of its {turns}{ticks}", terminal::thousands(fired))
        }
    };
    let mut text = palette.bold(&headline) + "\n";
    if why.turns == 0 {
        for (rule, word) in &why.interruptions {
            text += &format!("  `{}` ran a `{word}` first\n", words.script[*rule].name);
        }
        if why.interruptions.is_empty() {
            text += "  the stage that holds it made no such pass\n";
        }
    }
    for obstacle in &why.obstacles {
        let times = match obstacle.count {
            1 => "once".into(),
            count => terminal::count(count, "time"),
        };
        let line = palette.dim(&format!("(line {})", words.line(obstacle.span)));
        text += &format!("\n{} {times} {line}\n", safe(&why.reason(obstacle)));
        let examples: Vec<_> = obstacle.examples.iter().map(|it| describe(it, words)).collect();
        let unshown = obstacle.count - examples.len() as u64;
        for (index, example) in examples.iter().enumerate().filter(|(_, it)| !it.is_empty()) {
            if index + 1 == examples.len() && unshown > 0 {
                text += &format!(
                    "  {}\n",
                    palette.dim(&format!("… {} more", terminal::thousands(unshown)))
                );
            }
            text += &format!("  {}\n", safe(example));
        }
    }
    text
}

/// Like `tick 3, attack = …: attack.time is 9`.
fn describe(example: &Example, words: Words) -> String {
    let tick = example.tick.map(|tick| format!("tick {tick}"));
    let place: Vec<String> = tick.into_iter().chain(words.bindings(&example.bindings)).collect();
    let mut values: Vec<String> = Vec::new();
    for (span, value) in &example.values {
        let (code, value) = (words.code(*span), words.value(value));
        let said = format!("{code} is {value}");
        let is_known = code == value || place.contains(&format!("{code} = {value}"));
        if !is_known && !values.contains(&said) {
            values.push(said);
        }
    }
    let parts = [place.join(", "), values.join(", ")];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ")
}
