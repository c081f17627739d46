//! `houserules verify`: looks for a case that breaks a check or makes the run fail.

use std::path::PathBuf;

use houserules::internals::analysis::search::{Example, Luck};
use houserules::internals::analysis::verify::{Verdict, Verification, verify};
use houserules::internals::engine::{Error, Options, Play, Program};
use houserules::internals::report::of_verification;
use houserules::internals::source::Wording;

use super::explain::print_trace;
use crate::cli::failure::{Exit, Outcome};
use crate::cli::flags::{MoveFlags, RunFlags};
use crate::cli::json::{self, Object};
use crate::cli::search::{SearchFlags, Session};
use crate::cli::terminal::{self, Palette, count, thousands};
use crate::cli::{output, repeat, report};

/// Look for an input or draw that breaks an invariant or ensure, or makes the run fail
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  houserules verify rules/dart.rules                 tries all 970,299 games
  houserules verify rules/bandage.rules --runs 1e6   takes a million samples")]
pub struct Args {
    /// The script
    file: PathBuf,

    /// Which moves are tried; a script with no goal has any tried
    #[arg(long, value_enum, default_value_t)]
    play: PlayName,

    #[command(flatten)]
    search: SearchFlags,

    #[command(flatten)]
    moves: MoveFlags,

    #[command(flatten)]
    flags: RunFlags,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum PlayName {
    #[default]
    Best,
    Any,
}

pub fn run(args: &Args) -> Outcome {
    let program = args.flags.load(&args.file)?;
    let mut session = Session::start(&args.search, &args.flags, &[&program]);
    session.settings.options.moves = args.moves.moves();
    session.settings.options.play = if args.play == PlayName::Any { Play::Any } else { Play::Best };
    let found = session.run(|settings, host| verify(&program, settings, host))?;
    let options = found.options_to_repeat(&session.settings);
    if output::json() {
        output::println(&to_json(args, &program, &found, &options).to_string());
    } else {
        output::println(&headline(&found));
        notes(&program, &found).iter().for_each(|note| output::println(&format!("  {note}")));
        if let Some((example, error)) = &found.example {
            print_example(
                args,
                &program,
                example,
                error,
                found.verdict == Verdict::Failed,
                &options,
            );
        }
    }
    Ok(match found.verdict {
        Verdict::Proved | Verdict::Held => Exit::Done,
        Verdict::Failed => Exit::Finding,
        Verdict::Undecided => Exit::Limit,
    })
}

fn word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Proved => "proved",
        Verdict::Held => "held",
        Verdict::Failed => "failed",
        Verdict::Undecided => "undecided",
    }
}

fn headline(found: &Verification) -> String {
    let (palette, word) = (Palette::stdout(), word(found.verdict));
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

fn notes(program: &Program, found: &Verification) -> Vec<String> {
    let (script, mut notes) = (program.script(), Vec::new());
    if let Some(refusal) = &found.first_refusal {
        let why = terminal::safe(&refusal.first().message);
        notes.push(format!(
            "{} refused and left out, the first with: {}",
            thousands(found.refused),
            terminal::shorten(&why, 100)
        ));
    }
    notes.extend(found.advice(program).map(Into::into));
    if found.undecided > 0 {
        let is_endless = found.example.as_ref().is_some_and(|(_, error)| error.is_endless());
        let advice = if is_endless { "" } else { "; `--max-steps` and `--max-memory` raise them" };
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

fn print_example(
    args: &Args,
    program: &Program,
    example: &Example,
    error: &Error,
    is_failure: bool,
    options: &Options,
) {
    let palette = Palette::stdout();
    output::print(&format!("\n{}", report::render(error.first(), &error.sources, palette)));
    let mut runner = program.runner(Options { trace: true, checks: true, ..options.clone() });
    let has_trace =
        is_failure && !program.script().rules.is_empty() && example.load(&mut runner).is_ok();
    let heading =
        palette.bold(if is_failure { "the smallest case found" } else { "the first such case" });
    match (example.seed().filter(|_| has_trace), repeat::inputs(example, program)) {
        (Some(seed), _) => {
            output::println(&format!("\n{heading}"));
            // It starts with the inputs, and ends in the error that has been shown.
            _ = print_trace(program, &mut runner, seed);
        }
        (None, inputs) if inputs.is_empty() => {}
        (None, inputs) => output::print(&format!("\n{heading}\n{inputs}")),
    }
    if !example.moves.0.is_empty() {
        output::println(&format!(
            "\n{}\n  {}",
            palette.bold("the moves"),
            json::safe(example.moves.to_json())
        ));
    }
    let Luck::Seed(seed) = example.luck else { return };
    let example = &played_to_the_end(example, program, is_failure, options);
    let command =
        repeat::command(&args.file, program, example, &flags_for(args, is_failure, options), &[]);
    output::println(&format!("\n{}\n  {command}", palette.bold("to run it again")));
    if is_failure {
        let mut runner = program.runner(options.clone());
        let result = example.load(&mut runner).and_then(|()| runner.run(seed));
        let result = result.map_or("null".into(), |value| {
            program.script().types.to_json(&value, program.result_type())
        });
        let line = repeat::test_line("found by verify", program, example, &args.flags, &result);
        output::println(&format!(
            "{}\n  {line}",
            palette.bold("to keep it, with the right result after =>")
        ));
    }
}

/// `run` checks nothing, so it needs the moves that come after a broken invariant too.
fn played_to_the_end(
    example: &Example,
    program: &Program,
    is_failure: bool,
    options: &Options,
) -> Example {
    let moves = match example.seed() {
        _ if options.play == Play::Best => options.moves.clone(),
        Some(seed) if is_failure => {
            let mut runner = program.runner(options.clone());
            _ = example.load(&mut runner).and_then(|()| runner.run(seed));
            runner.moves_made()
        }
        _ => example.moves.clone(),
    };
    Example { moves, ..example.clone() }
}

/// A search allows fewer steps than `run` does, so a case that reached the limit takes it along.
fn flags_for(args: &Args, is_failure: bool, options: &Options) -> RunFlags {
    let reached = (!is_failure).then_some(options.limits.steps);
    RunFlags { max_steps: args.flags.max_steps.or(reached), ..args.flags.clone() }
}

fn to_json(args: &Args, program: &Program, found: &Verification, options: &Options) -> Object {
    let example = found.example.as_ref().map(|(example, _)| example);
    let flags = flags_for(args, found.verdict == Verdict::Failed, options);
    let command = example
        .filter(|it| it.seed().is_some())
        .map(|it| played_to_the_end(it, program, found.verdict == Verdict::Failed, options))
        .map(|it| repeat::command(&args.file, program, &it, &flags, &[]));
    Object::of(&of_verification(found, program, options, Wording::Flags))
        .maybe("command", command.as_deref().map(json::string))
}
