//! A game that a host plays one move at a time.
//!
//! A `Position` is a copy of all that a paused run keeps, and never changes. Each move puts it into one
//! of the `Table`'s machines and takes a new one out. So a move that fails leaves nothing behind, a copy
//! of a game costs nothing, and the trace of a move need be made only if someone asks for it.

mod advice;
mod position;
mod refusal;
mod requests;

use std::sync::{Arc, Mutex, Weak};

use serde::Serialize;

use super::execution::Halt;
use super::recall::Pieces;
use super::solve::Solver;
use super::{Choice, Entry, Error, ErrorKind, Options, Play, Pool, Program, Runner, Tracer, save};
use crate::number::Generator;
use crate::source::Diagnostic;
use crate::types::Value;
use crate::vm::Snapshot;

pub use position::{Position, Stand};

/// The words of garbage that a position may hold beyond as many as are alive.
const SPARE_WORDS: usize = 128;

/// What all the games of one script share, under one set of limits.
pub struct Table {
    program: Program,
    options: Options,
    seats: Pool<'static, Box<Seat>>,
    solver: Mutex<Option<Solver>>,
}

struct Seat {
    runner: Runner,
    /// The position that its last move made, if it has done nothing since.
    at: Weak<Position>,
}

/// A machine that has stopped.
struct Moment {
    snapshot: Snapshot,
    generator: Option<Generator>,
    /// Its heap is collected once it holds more words than this.
    room: usize,
}

/// How a game came to its position.
#[derive(Clone)]
pub struct Turn(Origin);

#[derive(Clone)]
enum Origin {
    /// From the top of the script, perhaps with a save.
    Start(Arc<Moment>, Option<Arc<Pieces>>),
    Match(Arc<Position>, u64),
    Answer(Arc<Position>, Box<Value>),
}

pub type Outcome = Result<(Arc<Position>, Turn), Error>;

impl Turn {
    #[inline]
    fn moment(&self) -> &Moment {
        match &self.0 {
            Origin::Start(moment, _) => moment,
            Origin::Match(position, _) | Origin::Answer(position, _) => &position.moment,
        }
    }
}

impl Runner {
    #[inline]
    fn go_to(&mut self, moment: &Moment, is_traced: bool) {
        self.execution.reset();
        self.execution.machine.is_traced = is_traced;
        if is_traced {
            self.execution.recorder.clear();
        }
        self.execution.machine.restore(&moment.snapshot);
        self.execution.machine.generator.clone_from(&moment.generator);
    }

    /// Runs from a turn's moment, where the machine must be, to the next pause.
    #[inline]
    fn take_turn(
        &mut self,
        turn: &Turn,
        tracer: Option<&mut (dyn Tracer + '_)>,
    ) -> Result<(), Error> {
        match &turn.0 {
            Origin::Start(_, saved) => self.execution.exchange.saved.clone_from(saved),
            Origin::Match(_, answer) => self.execution.answer(&self.compiled, *answer),
            Origin::Answer(position, given) => position
                .choice()
                .into_iter()
                .for_each(|it| self.give_answer(Value::clone(given), it, true)),
        }
        if tracer.is_some() {
            // Tracing takes steps too, and this turn is known to end.
            self.execution.set_steps_left(i64::MAX / 2);
        }
        let halt = self.execution.drive(&self.compiled, tracer);
        self.execution.exchange.saved = None;
        assert!(matches!(halt?, Halt::Choice { .. }), "a live game pauses even at its end");
        Ok(())
    }

    fn position_after(&mut self, turn: Turn) -> Outcome {
        self.take_turn(&turn, None)?;
        let mut room = turn.moment().room;
        let (machine, executable) = (&mut self.execution.machine, &self.compiled.executable);
        if machine.heap.top - machine.heap.floor > room {
            machine.collect(executable);
            room = 2 * (machine.heap.top - machine.heap.floor) + SPARE_WORDS;
        }
        let snapshot = machine.snapshot_of(machine.live(executable));
        let moment = Moment { snapshot, generator: machine.generator.clone(), room };
        Ok((self.position(moment)?, turn))
    }

    /// Starts from the inputs that have been given.
    fn open(&mut self, generator: Generator) -> Outcome {
        self.enter(Entry::Run)?;
        let snapshot = self.execution.machine.snapshot_of(self.compiled.cleared.iter().copied());
        let moment = Moment { snapshot, generator: Some(generator), room: SPARE_WORDS };
        let saved = self.execution.exchange.saved.take();
        self.go_to(&moment, false);
        self.position_after(Turn(Origin::Start(Arc::new(moment), saved)))
    }
}

impl Table {
    pub fn new(program: &Program, options: &Options) -> Self {
        let (own, options) =
            (program.clone(), Options { moves: Default::default(), ..options.clone() });
        let live = Options { live: true, play: Play::Asked, checks: false, ..options.clone() };
        let seat = move || Box::new(Seat { runner: own.runner(live.clone()), at: Weak::new() });
        Self { program: program.clone(), options, seats: Pool::new(seat), solver: Mutex::new(None) }
    }

    fn with_runner<T>(&self, work: impl FnOnce(&mut Runner) -> T) -> T {
        self.seats.with(|seat| {
            seat.at = Weak::new();
            work(&mut seat.runner)
        })
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Runs to the first pause. `give` sets the inputs of a runner that has been cleared.
    pub fn start<E>(
        &self,
        seed: u64,
        give: impl FnOnce(&mut Runner) -> Result<(), E>,
    ) -> Result<Outcome, E> {
        self.with_runner(|runner| {
            runner.clear();
            give(runner).map(|()| runner.open(Generator::new(seed)))
        })
    }

    pub fn resume(&self, save: &str) -> Outcome {
        self.with_runner(|runner| {
            runner.clear();
            save::load(runner, save).and_then(|generator| runner.open(generator))
        })
    }

    /// Makes the legal move with this index.
    pub fn play_nth(&self, position: &Arc<Position>, index: usize) -> Outcome {
        let Some(answer) = position.answer(index) else {
            self.choice_of(position)?;
            let message = format!(
                "there is no move at index {index}: {} are listed",
                position.answers().len()
            );
            return Err(self.error(ErrorKind::Refused, Diagnostic::error("illegal-move", message)));
        };
        self.seats.with(|seat| {
            match std::mem::take(&mut seat.at).as_ptr() == Arc::as_ptr(position) {
                true => seat.runner.execution.refill(),
                false => seat.runner.go_to(&position.moment, false),
            }
            let (next, turn) =
                seat.runner.position_after(Turn(Origin::Match(position.clone(), answer)))?;
            if next.is_only_listed() {
                seat.at = Arc::downgrade(&next);
            }
            Ok((next, turn))
        })
    }

    pub fn play_json(&self, position: &Arc<Position>, json: &str) -> Outcome {
        self.play(position, |_| Ok(Err(json.to_owned())))
    }

    pub fn play_host(&self, position: &Arc<Position>, given: &impl Serialize) -> Outcome {
        self.play(position, |runner| runner.read_host_move(given))
    }

    /// `read` gives the move, or its JSON.
    fn play(
        &self,
        position: &Arc<Position>,
        read: impl FnOnce(&mut Runner) -> Result<Result<Value, String>, Error>,
    ) -> Outcome {
        let choice = self.choice_of(position)?;
        self.with_runner(|runner| {
            runner.go_to(&position.moment, false);
            let (read, whole) = match read(runner) {
                Ok(Err(json)) => {
                    let whole = choice.whole(json.trim());
                    (runner.read_move(&whole), Some(whole))
                }
                Ok(Ok(given)) => (Ok(given), None),
                Err(error) => (Err(error), None),
            };
            runner.take_warnings();
            let origin =
                match (choice.find(&self.program, read.as_ref().ok(), whole.as_deref()), read) {
                    (Some(answer), _) => Origin::Match(position.clone(), answer),
                    (None, Ok(given)) if choice.asked.is_some() => {
                        Origin::Answer(position.clone(), given.into())
                    }
                    (None, read) => return Err(runner.refusal(position, choice, read)),
                };
            // Reading the move has used the heap and the meter.
            runner.go_to(&position.moment, false);
            runner.position_after(Turn(origin))
        })
    }

    /// Takes a turn again, for a tracer. It fails only if the trace needs too much memory.
    pub fn trace(&self, turn: &Turn, tracer: &mut dyn Tracer) -> Result<(), Error> {
        self.with_runner(|runner| {
            runner.go_to(turn.moment(), true);
            runner.take_turn(turn, Some(tracer))
        })
    }

    fn choice_of<'p>(&self, position: &'p Position) -> Result<&'p Choice, Error> {
        let over = || Diagnostic::error("game-over", "the game is over");
        position.choice().ok_or_else(|| self.error(ErrorKind::Refused, over()))
    }

    fn error(&self, kind: ErrorKind, diagnostic: Diagnostic) -> Error {
        Error::new(kind, vec![diagnostic], self.program.sources().clone())
    }
}
