//! A comparison as people read it.

use std::path::Path;

use houserules::internals::analysis::diff::{
    Answer, Comparison, Disagreement, Part, Shift, Untried, Verdict,
};
use houserules::internals::analysis::odds::histogram::{figure, percent, short};
use houserules::internals::data::Data;
use houserules::internals::engine::{ErrorKind, Options, Program};

use super::Args;
use super::subject::Subject;
use crate::cli::terminal::{self, Palette, count, thousands};
use crate::cli::{files, json, output, repeat};

/// The columns that the name of a side may take.
const NAME_COLUMNS: usize = 48;

pub fn print(
    args: &Args,
    subject: Option<&Subject>,
    left: &Program,
    right: &Program,
    found: &Comparison,
) {
    output::println(&headline(found));
    notes(left, found).iter().for_each(|note| output::println(&format!("  {note}")));
    if let Some(smallest) = &found.smallest {
        print_example(args, subject, smallest);
        if let Some(subject) = subject.filter(|_| found.is_always_wrong) {
            print_exchange(subject, smallest);
        }
        print_commands(args, subject, left, right, smallest);
    }
}

fn headline(found: &Comparison) -> String {
    let is_counted = found.is_exhaustive || found.untried.is_some();
    let (palette, cases) =
        (Palette::stdout(), count(found.cases, if is_counted { "case" } else { "sample" }));
    match (found.verdict, found.smallest.as_ref().map(|it| &it.right)) {
        (_, Some(Answer::Trouble(trouble))) => {
            format!("{}: {}", palette.red("different"), terminal::safe(&trouble.message))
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
    let (name, changes) = (terminal::safe(&part.name), thousands(part.changes));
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

fn notes(left: &Program, found: &Comparison) -> Vec<String> {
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
        format!("no sample differs, but the input of the test \"{}\" does", terminal::safe(name))
    }));
    if found.only_second > 0 {
        let cases = count(found.only_second, "case");
        notes.push(format!("in {cases} the input is one that only the second's types allow"));
    }
    notes.extend(found.untried.as_ref().map(|untried| match untried {
        Untried::Input(name) => {
            format!("only the second has the input `{name}`, so only its default was tried")
        }
        Untried::Default(name) => {
            format!("the default of `{name}` may differ, and no case leaves it out")
        }
        Untried::TooMany => "the second's types allow other inputs, too many to try all".into(),
    }));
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
            "{} reached a limit, left out; `--max-steps` and `--max-memory` raise them",
            count(found.undecided, "run")
        ));
    }
    if found.is_cancelled {
        notes.push("interrupted".into());
    }
    notes
}

fn describe(answer: &Answer) -> String {
    match answer {
        Answer::Result(json) => json::safe(json.clone()),
        Answer::Error(error) if error.kind == ErrorKind::Refused => {
            format!("refused: {}", terminal::safe(&error.first().message))
        }
        Answer::Error(error) => format!("failed: {}", terminal::safe(&error.first().message)),
        Answer::Trouble(_) => "no answer".into(),
    }
}

fn print_example(args: &Args, subject: Option<&Subject>, smallest: &Disagreement) {
    let (palette, example) = (Palette::stdout(), &smallest.example);
    let inputs = repeat::inputs(example, &smallest.program);
    output::print(&format!(
        "\n{}\n{inputs}{}",
        palette.bold("the smallest case found"),
        if inputs.is_empty() { "" } else { "\n" }
    ));
    let settings: Vec<_> =
        args.with.iter().map(|(name, value)| format!("{name}={value}")).collect();
    let second = match (subject, &args.other) {
        (Some(subject), _) => subject.name(),
        (_, Some(other)) => files::name(other),
        _ => format!("with {}", settings.join(", ")),
    };
    let names = [files::name(&args.file), second]
        .map(|name| terminal::shorten(&terminal::safe(&name), NAME_COLUMNS).into_owned());
    let width = names.iter().map(|name| terminal::width(name)).max().unwrap_or(0);
    for (name, answer) in names.iter().zip([&smallest.left, &smallest.right]) {
        output::println(&format!("  {}  {}", terminal::pad(name, width), describe(answer)));
    }
    if let Some(parting) = &smallest.parting {
        output::println(&format!("  {}", terminal::safe(&parting.message)));
    }
    if smallest.depends_on_history {
        output::println(match subject {
            Some(Subject::Lines(_)) => {
                "  given this line alone the program is right, so it keeps something from earlier lines or prints too many"
            }
            _ => "  asked again the program is right, so its answer depends on more than its input",
        });
    }
    if let Answer::Trouble(trouble) = &smallest.right {
        if !trouble.output.is_empty() {
            let is_function = matches!(subject, Some(Subject::Function(..)));
            let heading = if is_function { "what it printed" } else { "its standard error" };
            output::println(&format!("\n{}", palette.bold(heading)));
            trouble
                .output
                .lines()
                .for_each(|line| output::println(&format!("  {}", terminal::safe_lines(line))));
        }
        trouble.help.iter().for_each(|help| output::println(&format!("\nhelp: {help}")));
    }
}

/// Shows the very texts, in which a mismatch of shapes can be seen.
fn print_exchange(subject: &Subject, smallest: &Disagreement) {
    let heading = "every case differs, so the shape of the input or output is the likely cause";
    output::println(&format!("\n{}", Palette::stdout().bold(heading)));
    let as_printed = |answer: &Answer| match (subject, answer) {
        (Subject::Stdin(_), Answer::Result(json)) => {
            serde_json::from_str(json).unwrap_or_else(|_| json.clone())
        }
        _ => describe(answer),
    };
    for (label, text) in [
        ("sent", smallest.sent.clone()),
        ("came back", as_printed(&smallest.right)),
        ("expected", as_printed(&smallest.left)),
    ] {
        let text = if text.is_empty() { "nothing".into() } else { terminal::safe_lines(&text) };
        output::println(&format!("  {label:9}  {}", text.replace('\n', &format!("\n{:13}", ""))));
    }
    output::println(&format!("help: {}", subject.shape_help()));
}

fn print_commands(
    args: &Args,
    subject: Option<&Subject>,
    left: &Program,
    right: &Program,
    smallest: &Disagreement,
) {
    let (palette, example) = (Palette::stdout(), &smallest.example);
    if example.seed().is_none() {
        return;
    }
    let own = &smallest.program;
    let run = |file: &Path, program: &Program, settings: &[(String, String)]| {
        if smallest.is_from(program) {
            return repeat::command(file, own, example, &args.flags, settings);
        }
        match (example.for_program(own, program), example.words(own)) {
            (Some(crossed), _) => repeat::command(file, program, &crossed, &args.flags, settings),
            (None, Some(words)) if are_refused(&words, own, program) => {
                repeat::command(file, own, example, &args.flags, settings)
            }
            _ => repeat::command_on_json(file, smallest.sent.clone(), None, &args.flags, settings),
        }
    };
    let first = run(&args.file, left, &[]);
    let second = match subject {
        Some(subject) => subject.repeat(&smallest.sent),
        None => run(args.other.as_ref().unwrap_or(&args.file), right, &args.with),
    };
    output::println(&format!("\n{}\n  {first}\n  {second}", palette.bold("to run it again")));
}

/// Whether `other` refuses one of these words for the inputs of `own`. A word may pass where the
/// JSON that it stands for did not, as 5 does for a `Text`.
fn are_refused(words: &[String], own: &Program, other: &Program) -> bool {
    let mut runner = other.runner(Options::default());
    let (own, other) = (own.script(), other.script());
    own.inputs.iter().zip(words).any(|(input, word)| {
        let index = other.inputs.iter().position(|it| other[it.var].name == own[input.var].name);
        runner.clear();
        index.is_some_and(|index| runner.set_input(index, &Data::Argument(word)).is_err())
    })
}
