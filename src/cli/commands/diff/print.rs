//! A comparison as people read it, with the commands that repeat its smallest case.

use houserules::ErrorKind;
use houserules::report::{Answer, Comparison, Disagreement};

use super::Args;
use super::subject::Subject;
use crate::cli::{files, output, repeat, terminal};
use crate::text::{self, Palette, json};

/// The columns that the name of a side may take.
const NAME_COLUMNS: usize = 48;

pub fn print(args: &Args, subject: Option<&Subject>, found: &Comparison) {
    output::print(&found.render(terminal::style()));
    if let Some(smallest) = &found.smallest {
        print_example(args, subject, smallest);
        if let Some(subject) = subject.filter(|_| found.all_differ) {
            print_exchange(subject, smallest);
        }
        print_commands(args, subject, smallest);
    }
}

fn describe(answer: &Answer) -> String {
    match answer {
        Answer::Result(json) => json::safe(json.to_string()),
        Answer::Error(error) if error.kind() == ErrorKind::Refused => {
            format!("refused: {}", text::safe(error.message()))
        }
        Answer::Error(error) => format!("failed: {}", text::safe(error.message())),
        Answer::Trouble(_) => "no answer".into(),
    }
}

fn print_example(args: &Args, subject: Option<&Subject>, smallest: &Disagreement) {
    let (palette, inputs) = (Palette::stdout(), smallest.case.to_string());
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
        .map(|name| text::shorten(&text::safe(&name), NAME_COLUMNS).into_owned());
    let width = names.iter().map(|name| text::width(name)).max().unwrap_or(0);
    for (name, answer) in names.iter().zip(&smallest.answers) {
        output::println(&format!("  {}  {}", text::pad(name, width), describe(answer)));
    }
    if let Some(parting) = &smallest.parting {
        output::println(&format!("  {}", text::safe(parting)));
    }
    if smallest.depends_on_history {
        output::println(match subject {
            Some(Subject::Lines(_)) => {
                "  given this line alone the program is right, so it keeps something from earlier lines or prints too many"
            }
            _ => "  asked again the program is right, so its answer depends on more than its input",
        });
    }
    if let Answer::Trouble(trouble) = &smallest.answers[1] {
        if !trouble.output.is_empty() {
            let is_function = matches!(subject, Some(Subject::Function(..)));
            let heading = if is_function { "what it printed" } else { "its standard error" };
            output::println(&format!("\n{}", palette.bold(heading)));
            trouble
                .output
                .lines()
                .for_each(|line| output::println(&format!("  {}", text::safe_lines(line))));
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
            json.read().unwrap_or_else(|_| json.to_string())
        }
        _ => describe(answer),
    };
    for (label, text) in [
        ("sent", smallest.sent.clone()),
        ("came back", as_printed(&smallest.answers[1])),
        ("expected", as_printed(&smallest.answers[0])),
    ] {
        let text = if text.is_empty() { "nothing".into() } else { text::safe_lines(&text) };
        output::println(&format!("  {label:9}  {}", text.replace('\n', &format!("\n{:13}", ""))));
    }
    output::println(&format!("help: {}", subject.shape_help()));
}

fn print_commands(args: &Args, subject: Option<&Subject>, smallest: &Disagreement) {
    let Some([left, right]) = &smallest.repeats else { return };
    let first = repeat::command(&args.file, left, &args.flags, &[]);
    let second = match subject {
        Some(subject) => subject.repeat(&smallest.sent),
        None => repeat::command(
            args.other.as_ref().unwrap_or(&args.file),
            right,
            &args.flags,
            &args.with,
        ),
    };
    let heading = Palette::stdout().bold("to run it again");
    output::println(&format!("\n{heading}\n  {first}\n  {second}"));
}
