//! `houserules play`: a live game, for a person or for a program.

mod console;
mod protocol;

use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, Read};
use std::path::PathBuf;

use houserules::{Advice, Error, Game, Json};

use crate::cli::failure::{Failure, Outcome};
use crate::cli::flags::RunFlags;
use crate::cli::inputs::{self, InputArgs};
use crate::cli::search::runs;
use crate::cli::{files, output, report};

/// A fresh seed is short enough to type.
const FRESH_SEEDS: u64 = 1_000_000;

/// In bytes.
const LONGEST_MOVE: u64 = 64 << 20;

/// Play a game, one move at a time
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  houserules play rules/tictactoe.rules --bot O
  houserules play rules/fight.rules --save fight.json
  houserules play rules/fight.rules --resume fight.json --save fight.json
  echo 4 | houserules play rules/tictactoe.rules --json")]
pub struct Args {
    /// The script
    file: PathBuf,

    #[command(flatten)]
    inputs: InputArgs,

    /// Let the engine play this side; may be given again
    #[arg(long, value_name = "PLAYER", allow_negative_numbers = true)]
    bot: Vec<String>,

    /// Take hints and the bot's moves from this many playouts, in a game too large to solve
    #[arg(long, value_name = "N", value_parser = runs, allow_negative_numbers = true)]
    estimate: Option<u64>,

    /// Write the game here at every pause
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,

    /// Go on from a saved game, which has its own inputs and draws
    #[arg(long, value_name = "FILE", conflicts_with_all = ["values", "input", "seed"])]
    resume: Option<PathBuf>,

    #[command(flatten)]
    flags: RunFlags,
}

struct Session<'a> {
    args: &'a Args,
    bots: Vec<Json>,
    game: Game,
}

pub fn run(args: &Args) -> Outcome {
    let rules = args.flags.load(&args.file)?;
    check_files(args)?;
    let bots = args.bot.iter().map(|word| rules.bot(word)?.read()).collect::<Result<_, _>>()?;
    let mut runner = args.flags.runner(&rules, &Default::default());
    let is_fresh = args.flags.seed.is_none() && args.resume.is_none() && !output::json();
    let seed =
        if is_fresh { RandomState::new().hash_one(()) % FRESH_SEEDS } else { args.flags.seed() };
    let game = match &args.resume {
        Some(path) => runner.resume(&files::read_text(path)?)?,
        None => {
            let started = runner.seed(seed).start(&args.inputs.read(&rules, None)?);
            report::warn(runner.warnings());
            let is_unread = |error: &Error| {
                error.path().is_some() || error.kind() == houserules::ErrorKind::Usage
            };
            if is_fresh && !started.as_ref().is_err_and(is_unread) {
                output::println(&format!("seed {seed}"));
            }
            started.map_err(|error| inputs::failure(&rules, error))?
        }
    };
    let session = Session { args, bots, game };
    if output::json() { protocol::serve(session) } else { console::play(session) }
}

fn check_files(args: &Args) -> Result<(), Failure> {
    if let Some(path) = args.save.as_ref().filter(|path| files::extension(path) == "rules") {
        let message = format!("{} is a script, and the save would replace it", path.display());
        return Err(Failure::usage("wrong-usage", message).help("name a file that ends in .json"));
    }
    let mut paths = [&args.save, &args.resume, &args.inputs.input].into_iter().flatten();
    let is_piped = args.inputs.values.iter().any(|word| word == "@-" || word.ends_with("=@-"));
    if is_piped || paths.any(|path| files::is_stdin(path)) {
        let message = "`play` keeps standard input and output for the moves";
        return Err(Failure::usage("wrong-usage", message).help("name a file in place of `-`"));
    }
    Ok(())
}

/// The next line of standard input, unless that has ended.
fn read_line() -> Result<Option<String>, Failure> {
    let mut line = Vec::new();
    let read = io::stdin().lock().take(LONGEST_MOVE).read_until(b'\n', &mut line);
    match read.map_err(|why| files::cannot_read("-".as_ref(), &why))? as u64 {
        0 => Ok(None),
        LONGEST_MOVE => Err(Failure::usage("file-too-large", "a move is longer than 64 MiB")),
        _ => match String::from_utf8(line) {
            Ok(line) => Ok(Some(line.trim_start_matches('\u{feff}').trim().to_owned())),
            Err(_) => Err(Failure::usage("not-utf8", "a move is not UTF-8 text")),
        },
    }
}

impl Session<'_> {
    fn save(&self) -> Result<(), Failure> {
        let Some(path) = &self.args.save else { return Ok(()) };
        files::write(path, self.game.save()?)
    }

    fn player(&self) -> Option<Json> {
        self.game.player().ok()?
    }

    fn advice(&self) -> Result<Vec<Advice>, Error> {
        match self.args.estimate {
            Some(playouts) => self.game.estimate(playouts, self.args.flags.seed()),
            None => self.game.advice(),
        }
    }

    /// The index of the best move, if it is for a bot to make.
    fn bots_move(&self) -> Result<Option<usize>, Error> {
        let is_bots = self.player().is_some_and(|player| self.bots.contains(&player));
        is_bots.then(|| Ok(self.advice()?.first().map_or(0, |best| best.index))).transpose()
    }
}

/// A view that is for one player shows nothing while it is nobody's move.
fn unless_nobodys<T>(view: Result<T, Error>) -> Result<Option<T>, Error> {
    match view {
        Err(error) if error.code() == "missing-player" => Ok(None),
        view => view.map(Some),
    }
}
