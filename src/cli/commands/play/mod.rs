//! `houserules play`: a live game, for a person or for a program.

mod console;
mod protocol;
mod screen;

use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, Read};
use std::path::PathBuf;
use std::sync::Arc;

use houserules::internals::analysis::explain::{Entry, Items, Recorder};
use houserules::internals::engine::live::{Position, Table, Turn};
use houserules::internals::engine::solve::MoveValue;
use houserules::internals::engine::{Error, Moves, Program, Shown};
use houserules::internals::types::Value;

use crate::cli::failure::{Exit, Failure, Outcome};
use crate::cli::flags::RunFlags;
use crate::cli::inputs::InputArgs;
use crate::cli::search::runs;
use crate::cli::{files, output};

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
    table: Table,
    bots: Vec<Value>,
    position: Arc<Position>,
}

pub fn run(args: &Args) -> Outcome {
    let program = args.flags.load(&args.file)?;
    check_files(args)?;
    let table = Table::new(&program, &args.flags.options_with(Moves::default()));
    let bots = args.bot.iter().map(|word| bot(&table, word)).collect::<Result<_, _>>()?;
    let is_fresh = args.flags.seed.is_none() && args.resume.is_none() && !output::json();
    let seed =
        if is_fresh { RandomState::new().hash_one(()) % FRESH_SEEDS } else { args.flags.seed() };
    let (position, turn) = match &args.resume {
        Some(path) => table.resume(&files::read_text(path)?)?,
        None => {
            let inputs = args.inputs.read(&program)?;
            let started = table.start(seed, |runner| inputs.apply_all(runner))?;
            if is_fresh {
                output::println(&format!("seed {seed}"));
            }
            started?
        }
    };
    let session = Session { args, table, bots, position };
    if output::json() { protocol::serve(session, turn) } else { console::play(session, turn) }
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

fn bot(table: &Table, word: &str) -> Result<Value, Failure> {
    let program = table.program();
    let no_players = || {
        Failure::usage("wrong-usage", "this script has no players, since no rule has `by`")
            .help("`hint` gives the best move, and `houserules run` plays the whole game")
    };
    let player = table.player_named(word).filter(|_| program.script().has_opponent());
    let player = player.ok_or_else(no_players)?;
    table.check_solvable()?;
    player.map_err(|error| Failure { exit: Exit::Usage, ..error.into() })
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
    fn program(&self) -> &Program {
        self.table.program()
    }

    fn save(&self) -> Result<(), Failure> {
        let Some(path) = &self.args.save else { return Ok(()) };
        files::write(path, self.table.save(&self.position)?)
    }

    fn player(&self) -> Option<&Shown> {
        self.position.choice()?.player.as_ref()
    }

    fn is_bots_move(&self) -> bool {
        self.player().is_some_and(|player| self.bots.contains(&player.value))
    }

    fn advice(&self) -> Result<Vec<MoveValue>, Error> {
        self.table.advice(&self.position, self.args.estimate.map(|it| (it, self.args.flags.seed())))
    }

    /// The index of the best move.
    fn best_move(&self) -> Result<usize, Error> {
        let best = self.advice()?.first().map(|it| it.answer);
        Ok(self.position.answers().iter().position(|&answer| Some(answer) == best).unwrap_or(0))
    }

    /// What this player is shown, or the one whose move it is. There is nothing if that is nobody's.
    fn view(&self, player: Option<Value>) -> Result<Option<Shown>, Error> {
        match self.table.view(&self.position, player) {
            Err(error) if error.first().code == "missing-player" => Ok(None),
            view => view,
        }
    }

    fn trace(&self, turn: &Turn, items: Items, sink: &mut dyn FnMut(Entry)) -> Result<(), Error> {
        Recorder::record(self.program(), items, sink, |tracer| self.table.trace(turn, tracer))
    }
}
