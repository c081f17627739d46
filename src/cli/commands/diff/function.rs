//! A function in a Python or JavaScript file, which a small program in that language calls.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::cli::failure::{Exit, Failure, Outcome};
use crate::cli::files;
use crate::cli::shell::SHELL;
use crate::text;

const USUAL_NAME: &str = "solution";

/// The exit codes of `call.py` and `call.js`, whose last line of standard error then says why.
pub const FAILED: i32 = 70;
pub const CANNOT_LOAD: i32 = 71;

const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

pub struct Function {
    pub file: PathBuf,
    name: String,
    pub interpreter: &'static str,
    caller: [&'static str; 2],
}

impl Function {
    pub fn find(file: &Path, name: Option<&str>) -> Result<Self, Failure> {
        let (interpreter, caller) = match &*files::extension(file) {
            "py" => (PYTHON, ["-Bc", include_str!("call.py")]),
            "js" | "cjs" | "mjs" => ("node", ["-e", include_str!("call.js")]),
            _ => {
                let message = format!("{} is not a .py or .js file", files::name(file));
                return Err(Failure::usage("wrong-usage", message)
                    .help("for a program that reads its input, write `--against-stdin COMMAND`"));
            }
        };
        files::read(file)?;
        let name = name.unwrap_or(USUAL_NAME);
        if name.is_empty() || !name.chars().all(|it| it.is_alphanumeric() || "_$".contains(it)) {
            return Err(Failure::usage("wrong-usage", format!("`{name}` is no function's name")));
        }
        Ok(Self { file: file.into(), name: name.into(), interpreter, caller })
    }

    /// It answers each line of JSON arguments with a line of JSON.
    pub fn command(&self) -> Command {
        let mut command = Command::new(self.interpreter);
        command.args(self.caller).args([&files::argument(&self.file), &self.name]);
        command
    }

    /// A line for the shell that does what `command` does.
    pub fn line(&self) -> String {
        let mut line = format!("houserules call {}", SHELL.word(&files::argument(&self.file)));
        if self.name != USUAL_NAME {
            line += &format!(" --function {}", SHELL.word(&self.name));
        }
        line
    }
}

/// Call a function as `diff --against-function` does, on each line of standard input
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  echo '[[5,1,5],30,[[2,10]]]' | houserules call examples/bandage_streak.py")]
pub struct CallArgs {
    /// A .py or .js file
    file: PathBuf,

    /// The function to call [default: solution]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
}

pub fn call(args: &CallArgs) -> Outcome {
    let function = Function::find(&args.file, args.function.as_deref())?;
    let status = function.command().status().map_err(|why| {
        let message = format!("{} cannot be started: {}", function.interpreter, text::reason(&why));
        Failure::usage("cannot-start", message)
    })?;
    Ok(match status.code() {
        Some(0) => Exit::Done,
        Some(CANNOT_LOAD) => Exit::Usage,
        _ => Exit::Failed,
    })
}
