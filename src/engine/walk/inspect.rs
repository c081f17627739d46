//! What is done with one state at a time: reading it, following a run to it, and playing on from it.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::graph::{Full, Graph, Load, Node, StateId};
use super::layout::outcome;
use super::packer::{Packed, Packer};
use super::totals::{Amounts, Margin, Reach, exact_sum, gains, gauged_range};
use super::worker::{Tape, Worker};
use crate::check::tree::VarId;
use crate::engine::execution::Halt;
use crate::engine::{Draw, Error};
use crate::ir::{Service, Site};
use crate::number::Number;
use crate::runtime::{Cell, Word};
use crate::types::{Type, Value};

/// How many states are looked at to see what keeps them apart.
const SURVEYED_STATES: usize = 2_000;

/// Each state on the way to somewhere, with the index of the edge that is taken.
pub type Path = Vec<(StateId, usize)>;

/// Whoever answers for a single run.
pub trait Answers {
    fn draw(&mut self, draw: &Draw) -> u64;

    /// With none, the run stops at this choice.
    fn choice(&mut self, count: u64) -> Option<u64>;

    /// Called at each point from which the run can be taken up again.
    fn mark(&mut self) {}
}

/// Where a single run starts.
#[derive(Clone, Copy)]
pub enum Origin<'a> {
    Inputs(Load<'a>),
    State(StateId),
}

/// Packs the states of one slice as those of another.
pub struct Translator(Packer);

impl Graph {
    fn with_worker<T>(&self, work: impl FnOnce(&mut Worker) -> T) -> T {
        self.workers.with(|worker| {
            worker.refresh();
            work(worker)
        })
    }

    fn pause(&self, state: StateId) -> Option<crate::ir::Pc> {
        self.workers.with(|worker| worker.packer.pause_of(self.keys.get(state)))
    }

    /// That of the draw or choice at which a state stands.
    pub fn site(&self, state: StateId) -> Option<&Site> {
        self.compiled.executable.code().site(self.pause(state)?)
    }

    /// Whether a choice may be made from this state.
    pub fn may_choose(&self, state: StateId) -> bool {
        let service = self.pause(state).and_then(|pc| self.compiled.executable.code().service(pc));
        matches!(service, Some(Service::Checkpoint | Service::Choose { .. }))
    }

    /// The type of the goal or result, and what each of its words holds.
    pub fn outcome_type(&self) -> (&Type, &[Cell]) {
        let (script, code) = (&self.compiled.script, self.compiled.executable.code());
        let result = script.result.as_ref().map(|result| &result.value.ty);
        let goal =
            code.interface.goal.as_ref().filter(|it| Some(it.words) == outcome(&self.compiled));
        let cells = outcome(&self.compiled).map_or(&[][..], |words| &code.cells[words.range()]);
        (goal.map(|goal| &goal.ty).or(result).unwrap_or(&Type::Int), cells)
    }

    /// The words of the goal or result at an end. Its handles mean nothing.
    pub fn outcome_words(&self, end: StateId) -> Result<Vec<Word>, Full> {
        self.with_worker(|worker| {
            worker.unpack(self.keys.get(end)).map_err(|_| Full::Memory)?;
            Ok(self.words_in(worker))
        })
    }

    fn words_in(&self, worker: &Worker) -> Vec<Word> {
        let frame = &worker.runner.execution.machine.frame;
        outcome(&self.compiled).map_or(Vec::new(), |words| frame[words.range()].to_vec())
    }

    /// The goal or result of a run that comes to this end with these totals.
    pub fn outcome(&self, end: StateId, gained: &Amounts) -> Result<Value, Full> {
        self.with_worker(|worker| {
            worker.unpack(self.keys.get(end)).map_err(|_| Full::Memory)?;
            let (mut words, cells) = (self.words_in(worker), self.outcome_type().1);
            for (at, amount) in gained.iter() {
                if cells[at] == Cell::Numerator {
                    let sum = exact_sum(Number::from_words([words[at], words[at + 1]]), amount);
                    words[at..at + 2].copy_from_slice(&sum.ok_or(Full::Unsure)?.to_words());
                } else {
                    let sum = exact_sum(words[at].into(), amount).and_then(Number::as_int);
                    words[at] = sum.ok_or(Full::Unsure)?;
                }
            }
            self.export(worker, &words)
        })
    }

    /// The goal or result that has these words, none of which is a handle.
    pub fn outcome_of(&self, words: &[Word]) -> Result<Value, Full> {
        self.with_worker(|worker| self.export(worker, words))
    }

    fn export(&self, worker: &mut Worker, words: &[Word]) -> Result<Value, Full> {
        let machine = &mut worker.runner.execution.machine;
        machine.meter(i64::MAX, i64::MAX);
        let types = &self.compiled.script.types;
        machine.heap.export(words, self.outcome_type().0, types).map_err(|_| Full::Memory)
    }

    fn start_at(&self, worker: &mut Worker, origin: Origin) -> Result<Halt, Error> {
        match origin {
            Origin::Inputs(load) => worker.begin(load, 0)?,
            Origin::State(state) => {
                worker.unpack(self.keys.get(state)).map_err(|fault| worker.error(fault))?;
                return Ok(worker.runner.execution.halt(&worker.compiled));
            }
        }
        worker.runner.execution.drive(&worker.compiled, None)
    }

    /// Takes one run to the first choice that it has no answer for, and gives that state.
    pub fn follow(&mut self, origin: Origin, answers: &mut dyn Answers) -> Result<StateId, Error> {
        let given = self.plan.moves().0.len() as Word;
        let mut reach = Reach::default();
        let packed = self.with_worker(|worker| {
            let (mut halt, mut is_marked) = (self.start_at(worker, origin)?, false);
            loop {
                // A choice's state is that of the checkpoint before it, unless a draw came between.
                let is_choice = matches!(halt, Halt::Choice { .. });
                if matches!(halt, Halt::Checkpoint) || (is_choice && !is_marked) {
                    let layout = worker.pack().map_err(|fault| worker.error(fault))?;
                    let (code, machine) =
                        (self.compiled.executable.code(), &worker.runner.execution.machine);
                    let margin = gains(&layout.totals, code, machine)
                        .map_or(Margin::of(f64::INFINITY), |it| it.1);
                    reach =
                        Reach { range: gauged_range(code, machine), widest: margin, sum: margin };
                    answers.mark();
                }
                is_marked = matches!(halt, Halt::Checkpoint);
                if !answer(worker, &halt, answers)? {
                    assert!(is_choice, "a slice pauses where the whole does");
                    return Ok(worker.packed.clone());
                }
                worker.phase = given.min(worker.phase + Word::from(is_choice));
                halt = worker.runner.execution.drive(&worker.compiled, None)?;
            }
        });
        // No edge has the totals that a run has before its first choice.
        if let Origin::Inputs(_) = origin {
            self.reach.add(reach);
        }
        packed.map(|packed| self.add(&packed))
    }

    /// Takes one run from a state to its end, and gives the words of its goal or result.
    pub fn play_out(&self, state: StateId, answers: &mut dyn Answers) -> Result<Vec<Word>, Error> {
        self.with_worker(|worker| {
            let mut halt = self.start_at(worker, Origin::State(state))?;
            while answer(worker, &halt, answers)? {
                halt = worker.runner.execution.drive(&worker.compiled, None)?;
            }
            Ok(self.words_in(worker))
        })
    }

    /// To the nearest wanted state, which it gives too.
    pub fn shortest_path(
        &self,
        root: StateId,
        is_wanted: impl Fn(StateId) -> bool,
    ) -> Option<(Path, StateId)> {
        let (mut came_by, mut waiting) =
            (FxHashMap::from_iter([(root, None)]), VecDeque::from([root]));
        while let Some(state) = waiting.pop_front() {
            if is_wanted(state) {
                let steps =
                    std::iter::successors(came_by[&state], |(before, _): &(StateId, usize)| {
                        came_by[before]
                    });
                return Some((Vec::from_iter(steps).into_iter().rev().collect(), state));
            }
            for (index, edge) in self.edges(state).enumerate() {
                came_by.entry(edge.to).or_insert_with(|| {
                    waiting.push_back(edge.to);
                    Some((state, index))
                });
            }
        }
        None
    }

    /// The answers that take a run along a path. `load` is for one that begins at a start.
    pub fn tape_along(&self, path: &[(StateId, usize)], load: Load) -> Result<Tape, Full> {
        let mut tape = Tape::default();
        for &(state, edge) in path {
            self.tapes(state, load)?.get(edge).into_iter().for_each(|part| tape.extend(part));
        }
        Ok(tape)
    }

    /// For the states of a graph that was made `beside` this one.
    pub fn translator(&self) -> Translator {
        Translator(Packer::new(
            self.compiled.clone(),
            self.plan.totals,
            true,
            self.store.clone(),
            0,
        ))
    }

    /// A state that `may_choose`, as the translator's slice has it, unless a move is given for it.
    /// It is `Unsure` where this slice has set aside what that one needs.
    pub fn translate(&self, state: StateId, to: &mut Translator) -> Result<Option<Packed>, Full> {
        self.with_worker(|worker| {
            let own = worker.unpack(self.keys.get(state)).map_err(|_| Full::Memory)?;
            if (worker.phase as usize) < self.plan.moves().0.len() {
                return Ok(None);
            }
            let (service, mut packed) = (worker.service(), Packed::default());
            let (other, machine) =
                (to.0.layout(service, &[]), &mut worker.runner.execution.machine);
            let has = |reg| own.own.regs().chain(own.luggage.regs()).any(|it| it == reg);
            if !other.own.regs().all(has) {
                return Err(Full::Unsure);
            }
            let unset =
                other.luggage.regs().filter(|&reg| !has(reg) && !own.measured.contains(&reg));
            unset.for_each(|reg| machine.frame[reg as usize] = 0);
            to.0.borrow_from(&worker.packer);
            to.0.pack(machine, service, worker.phase, &mut packed).map_err(|_| Full::Memory)?;
            Ok(Some(packed))
        })
    }

    /// The names that tell its states apart, each with the values that it was seen to have. Those
    /// with the most come first.
    pub fn distinguishing_names(&self) -> Vec<(VarId, usize)> {
        let (code, mut seen) =
            (self.compiled.executable.code(), FxHashMap::<VarId, FxHashSet<u64>>::default());
        let states =
            (0..self.size() as StateId).step_by(self.size().div_ceil(SURVEYED_STATES).max(1));
        let is_pause =
            |&state: &StateId| self.node(state) != Node::End && self.pause(state).is_some();
        let states: Vec<_> = states.filter(is_pause).collect();
        self.with_worker(|worker| {
            for state in states {
                let Ok(layout) = worker.unpack(self.keys.get(state)) else { return };
                let (machine, mut keys) =
                    (&mut worker.runner.execution.machine, FxHashMap::<_, Vec<Word>>::default());
                for reg in layout.own.regs().chain(layout.measured.iter().copied()) {
                    let (word, cell) = (machine.frame[reg as usize], code.cells[reg as usize]);
                    let Some(key) =
                        code.names[reg as usize].map(|var| keys.entry(var).or_default())
                    else {
                        continue;
                    };
                    machine.heap.write_key(
                        &[word],
                        &[if cell.is_handle() { cell } else { Cell::Int }],
                        key,
                    );
                }
                keys.into_iter().for_each(|(var, key)| {
                    _ = seen.entry(var).or_default().insert(FxBuildHasher.hash_one(key))
                });
            }
        });
        let names = seen.into_iter().map(|(var, values)| (var, values.len()));
        let mut names: Vec<_> = names
            .filter(|&(var, count)| count > 1 && self.compiled.script[var].name != "_")
            .collect();
        names.sort_unstable_by_key(|&(var, count)| (std::cmp::Reverse(count), var));
        names
    }

    /// Those in words, like "`board` (2000 or more values) and `turn` (2)".
    pub fn what_keeps_apart(&self) -> Option<String> {
        let words = |(at, &(var, count)): (usize, &(VarId, usize))| {
            let more = if self.size() > SURVEYED_STATES && 4 * count > SURVEYED_STATES {
                " or more"
            } else {
                ""
            };
            format!(
                "`{}` ({count}{more}{})",
                self.compiled.script[var].name,
                if at == 0 { " values" } else { "" }
            )
        };
        let names: Vec<_> =
            self.distinguishing_names().iter().take(4).enumerate().map(words).collect();
        (!names.is_empty()).then(|| names.join(", "))
    }
}

/// Says whether the run goes on.
fn answer(worker: &mut Worker, halt: &Halt, answers: &mut dyn Answers) -> Result<bool, Error> {
    let (compiled, execution) = (&worker.compiled, &mut worker.runner.execution);
    let answer = match *halt {
        Halt::End => None,
        Halt::Checkpoint => Some(0),
        Halt::Draw(ref draw) => Some(answers.draw(draw)),
        Halt::Choice { count, .. } => answers.choice(count),
        Halt::Pool { count, last } => {
            let drawn: Vec<_> =
                (0..count.min(1 << 16)).map(|_| answers.draw(&Draw::UpTo(last))).collect();
            return execution.answer_pool(compiled, &drawn).map(|()| true);
        }
    };
    answer.inspect(|&answer| execution.answer(compiled, answer));
    Ok(answer.is_some())
}
