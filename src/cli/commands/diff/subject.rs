//! The kinds of program that a script is compared with, and what each means by going wrong.

use std::process::{Command, ExitStatus};

use houserules::judge::{Form, Records, Trouble};

use super::function::{self, Function};
use crate::cli::files;
use crate::cli::shell::{self, SHELL};
use crate::text;

pub const CANNOT_START: &str = "cannot-start";

pub enum Subject {
    /// A command that answers each line of JSON with another.
    Lines(String),
    Function(Function, Records),
    /// A command that is started for each case.
    Stdin(String),
}

pub fn trouble(code: &'static str, message: String, help: Option<&str>) -> Trouble {
    let mut found = Trouble::new(code, message);
    (found.help, found.is_final) = (help.map(str::to_owned), code == CANNOT_START);
    found
}

pub fn with_output(mut found: Trouble, output: String) -> Trouble {
    found.output = output;
    found
}

impl Subject {
    pub fn form(&self) -> Form {
        match self {
            Self::Lines(_) => Form::Object,
            Self::Function(_, records) => Form::Arguments(*records),
            Self::Stdin(_) => Form::Text,
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::Lines(line) | Self::Stdin(line) => line.clone(),
            Self::Function(function, _) => files::name(&function.file),
        }
    }

    /// The ways to start it, in the order in which to try them.
    pub fn commands(&self) -> Vec<Command> {
        match self {
            Self::Lines(line) | Self::Stdin(line) => {
                shell::bypass(line).into_iter().chain([shell::command(line)]).collect()
            }
            Self::Function(function, _) => vec![function.command()],
        }
    }

    /// A line for the shell that sends it this again.
    pub fn repeat(&self, sent: &str) -> String {
        match self {
            Self::Lines(line) | Self::Stdin(line) => SHELL.pipe(sent, &SHELL.as_one_command(line)),
            Self::Function(function, _) => SHELL.pipe(sent, &function.line()),
        }
    }

    /// What to look at when nothing that it answers is right.
    pub fn shape_help(&self) -> &'static str {
        match self {
            Self::Lines(_) => "it gets a JSON object of the inputs by name, and must print JSON",
            Self::Function(..) => {
                "it is called with the inputs in order and must return its answer; \
                 `--records` sets how it gets records"
            }
            Self::Stdin(_) => {
                "it must print just the result; a record's notation sets how the input is laid out"
            }
        }
    }

    pub fn cannot_start(&self, reason: Option<String>) -> Trouble {
        let (what, help) = match self {
            Self::Lines(_) => {
                ("the command", "`--against` takes a shell command, like 'python3 solution.py'")
            }
            Self::Stdin(_) => {
                ("the command", "`--against-stdin` takes a shell command, like ./solution")
            }
            Self::Function(function, _) => (function.interpreter, "install it, or add it to PATH"),
        };
        let reason = reason.map(|reason| format!(": {reason}")).unwrap_or_default();
        trouble(CANNOT_START, format!("{what} cannot be started{reason}"), Some(help))
    }

    /// Why it ended without an answer. `errors` is the end of its standard error.
    pub fn ended(&self, status: Option<ExitStatus>, errors: String) -> Trouble {
        let found = match (self, status.map(|status| (status.code(), status))) {
            (
                Self::Function(..),
                Some((Some(code @ (function::FAILED | function::CANNOT_LOAD)), _)),
            ) => return last_words(code, &errors),
            (Self::Lines(line) | Self::Stdin(line), Some((Some(code), _)))
                if SHELL.could_not_run(line, code, &errors) =>
            {
                self.cannot_start(None)
            }
            (_, Some((Some(0), _)) | None) => {
                let help = match self {
                    Self::Function(..) => "return the answer",
                    _ => "read lines until the input ends, and print a line of JSON for each",
                };
                trouble("no-answer", "the program ended without an answer".into(), Some(help))
            }
            (_, Some((Some(code), _))) => {
                trouble("crashed", format!("the program crashed, with exit code {code}"), None)
            }
            (_, Some((None, status))) => {
                trouble("crashed", format!("the program crashed ({status})"), None)
            }
        };
        with_output(found, errors)
    }
}

/// What the caller of a function said as it ended.
fn last_words(code: i32, errors: &str) -> Trouble {
    let (output, reason) = errors.rsplit_once('\n').unwrap_or(("", errors));
    let (code, help) = match code {
        function::FAILED => ("crashed", None),
        _ if reason.contains(" has no function `") => {
            (CANNOT_START, Some("name the function with `--function NAME`"))
        }
        _ => (CANNOT_START, Some("a program that reads its input takes `--against-stdin COMMAND`")),
    };
    let help = help.filter(|_| !reason.contains("SyntaxError"));
    let found = trouble(code, text::safe(reason).into(), help);
    with_output(found, output.trim().into())
}
