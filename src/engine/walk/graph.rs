//! The states that have been met, and the edges of those that have been expanded.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::Plan;
use super::bits::{read_varint, write_varint};
use super::keys::Keys;
use super::packer::{Packed, Store};
use super::piece::{Fork, Found, Meter, Piece, Spent};
use super::totals::{Amounts, Reach};
use super::worker::{Output, Tape, Worker};
use crate::engine::compiled::Compiled;
use crate::engine::{Entry, Error, ErrorKind, Host, OneThread, Pool, Program, Runner, Stage, lock};
use crate::source::Span;

pub type StateId = u32;

/// Gives a runner the inputs of this number, and says which routine it is to start.
pub type Load<'a> = &'a (dyn Fn(&mut Runner, u64) -> Result<Entry, Error> + Sync);

/// The states of one batch, which is cut into at most so many pieces of at least so many states.
const BATCH: usize = 1 << 13;
const PIECES: usize = 64;
const SMALLEST_PIECE: usize = 16;

/// A search expands this many states one by one, in its own order, before it looks ahead.
const FIRST_STALLS: u64 = 1 << 12;

/// What a new state costs in steps.
const STATE_STEPS: u64 = 100;

/// In place of the start of a state's edges.
const UNEXPANDED: usize = usize::MAX;
const END: usize = usize::MAX - 1;
const MISHAP: usize = usize::MAX - 2;

/// What a walk may spend in all.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    pub steps: u64,
    pub edges: u64,
    pub memory: u64,
    /// The runs that may reach a limit.
    pub undecided: u64,
    /// What the walk's user keeps for each state.
    pub bytes_per_state: u64,
}

/// Why a walk cannot go on.
#[derive(Clone, Debug)]
pub enum Full {
    Steps,
    Edges,
    Memory,
    /// One draw or choice has this many answers.
    Wide(Span, u64),
    /// Too many runs reached a limit, of which this is one.
    Undecided(Option<Error>),
    Cancelled,
    /// A run whose totals were set aside might overflow, or round.
    Unsure,
}

impl Full {
    pub(super) fn blaming(self, error: &Error) -> Self {
        if let Full::Undecided(_) = self { Full::Undecided(Some(error.clone())) } else { self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node {
    Unexpanded,
    End,
    Mishap,
    /// With the sum of its weights. A state with one way on is this too.
    Chance(u128),
    Choice {
        opposes: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub to: StateId,
    /// The number of what it adds to the goal or result. 0 adds nothing.
    pub reward: u32,
    /// From a choice, this is the first answer that takes it.
    pub weight: u128,
}

/// The edges of a state that are still to be read.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cursor {
    at: usize,
    pub left: u32,
    previous: StateId,
    has_rewards: bool,
}

enum Task {
    /// With the only answer to try, if it is a choice.
    Expand(StateId, Option<Result<u64, Error>>),
    Enter(Range<u64>),
}

pub struct Graph {
    pub plan: Arc<Plan>,
    pub allowance: Allowance,
    pub(super) compiled: Arc<Compiled>,
    pub(super) workers: Pool<'static, Worker>,
    pub(super) store: Arc<Mutex<Store>>,
    pub(super) keys: Keys,
    /// By state, where in `edges` its own begin.
    starts: Vec<usize>,
    edges: Vec<u8>,
    rewards: Vec<Amounts>,
    reward_numbers: FxHashMap<Amounts, u32>,
    /// Each with whether it happened inside `sample`.
    mishaps: FxHashMap<StateId, (Error, bool)>,
    /// By rule, if the plan has checks.
    pub fired: Vec<bool>,
    pub(super) reach: Reach,
    spent: Spent,
    /// Every state before this has been expanded.
    frontier: StateId,
    stalls: u64,
    has_failed: bool,
    has_overflowed: bool,
    pieces: Vec<Mutex<Piece>>,
    numbers: Vec<StateId>,
}

impl Graph {
    pub fn new(program: &Program, plan: Plan, allowance: Allowance) -> Self {
        Self::with_store(program, plan, allowance, Arc::default())
    }

    /// One whose states `packed_for` can turn into those of `other`.
    pub fn beside(other: &Graph, program: &Program, plan: Plan, allowance: Allowance) -> Self {
        Self::with_store(program, plan, allowance, other.store.clone())
    }

    fn with_store(
        program: &Program,
        plan: Plan,
        allowance: Allowance,
        store: Arc<Mutex<Store>>,
    ) -> Self {
        let (compiled, plan) = (program.compiled_for(&plan.options).0, Arc::new(plan));
        let shared = (program.clone(), plan.clone(), store.clone());
        Self {
            workers: Pool::new(move || Worker::new(&shared.0, shared.1.clone(), shared.2.clone())),
            plan,
            allowance,
            fired: vec![false; compiled.script.rules.len()],
            compiled,
            store,
            keys: Keys::default(),
            starts: Vec::new(),
            edges: Vec::new(),
            rewards: vec![Amounts::default()],
            reward_numbers: FxHashMap::default(),
            mishaps: FxHashMap::default(),
            reach: Reach::default(),
            spent: Spent::default(),
            frontier: 0,
            stalls: 0,
            has_failed: false,
            has_overflowed: false,
            pieces: Vec::new(),
            numbers: Vec::new(),
        }
    }

    /// Forgets every state, but keeps its workers. Large values go too, unless `keeps_values`.
    pub fn clear(&mut self, keeps_values: bool) {
        if !keeps_values {
            lock(&self.store).clear();
        }
        self.keys.clear();
        self.starts.clear();
        self.edges.clear();
        self.rewards.truncate(1);
        self.reward_numbers.clear();
        self.mishaps.clear();
        self.fired.fill(false);
        (self.reach, self.spent, self.frontier, self.stalls) = Default::default();
        (self.has_failed, self.has_overflowed) = (false, false);
    }

    /// The number of its states.
    pub fn size(&self) -> usize {
        self.starts.len()
    }

    /// The number of those at which a run pauses or ends.
    pub fn states_met(&self) -> usize {
        (0..self.size() as StateId).filter(|&it| !self.keys.get(it).is_empty()).count()
    }

    pub fn steps_spent(&self) -> u64 {
        self.spent.steps
    }

    pub fn edges_tried(&self) -> u64 {
        self.spent.edges
    }

    pub fn runs_undecided(&self) -> u64 {
        self.spent.undecided
    }

    fn bytes(&self) -> u64 {
        let per_state = size_of::<usize>() as u64 + self.allowance.bytes_per_state;
        let rewards = 3 * size_of::<Amounts>() * self.rewards.len();
        let own = self.keys.bytes() + self.edges.len() + rewards + lock(&self.store).bytes;
        own as u64 + per_state * self.size() as u64
    }

    /// Pays for work on the graph, which needs this much memory for a while.
    pub fn spend(&mut self, steps: u64, bytes: u64) -> Result<(), Full> {
        self.spent.steps = self.spent.steps.saturating_add(steps);
        let spent = Spent { bytes: self.spent.bytes.saturating_add(bytes), ..self.spent };
        Meter::new(spent, &self.allowance, self.plan.options.cancel.as_deref())
            .add(Spent::default())
    }

    /// Whether setting totals aside has changed nothing, on paths of this many edges that go round
    /// each cycle so often.
    pub fn check_totals(&self, length: f64, rounds: f64) -> Result<(), Full> {
        // A total of zero may overflow where the real one, of the other sign, does not.
        let is_doubtful = self.has_overflowed && !self.reach.sum.is_zero();
        let is_safe = self.reach.is_safe(length, rounds, self.compiled.executable.code());
        if is_safe && !is_doubtful { Ok(()) } else { Err(Full::Unsure) }
    }

    #[inline]
    pub fn node(&self, state: StateId) -> Node {
        self.read(state).0
    }

    #[inline]
    pub fn read(&self, state: StateId) -> (Node, Cursor) {
        let mut at = match self.starts[state as usize] {
            UNEXPANDED => return (Node::Unexpanded, Cursor::default()),
            END => return (Node::End, Cursor::default()),
            MISHAP => return (Node::Mishap, Cursor::default()),
            start => start,
        };
        let head = read_varint(&self.edges, &mut at) as u64;
        let node = match head & 3 {
            0 => Node::Chance(read_varint(&self.edges, &mut at)),
            side => Node::Choice { opposes: side == 2 },
        };
        (node, Cursor { at, left: (head >> 3) as u32, previous: state, has_rewards: head & 4 != 0 })
    }

    #[inline(always)]
    pub fn next(&self, cursor: &mut Cursor) -> Option<Edge> {
        cursor.left = cursor.left.checked_sub(1)?;
        let Cursor { at, previous, has_rewards, .. } = cursor;
        let step = read_varint(&self.edges, at) as u32;
        *previous = previous.wrapping_add((step >> 1) ^ (step & 1).wrapping_neg());
        let weight = read_varint(&self.edges, at);
        let reward = if *has_rewards { read_varint(&self.edges, at) as u32 } else { 0 };
        Some(Edge { to: *previous, reward, weight })
    }

    #[inline]
    pub fn edges(&self, state: StateId) -> impl Iterator<Item = Edge> + Clone {
        let mut cursor = self.read(state).1;
        std::iter::from_fn(move || self.next(&mut cursor))
    }

    #[inline]
    pub fn reward(&self, number: u32) -> &Amounts {
        &self.rewards[number as usize]
    }

    /// Its error, and whether that happened inside `sample`.
    pub fn mishap(&self, state: StateId) -> Option<&(Error, bool)> {
        self.mishaps.get(&state)
    }

    /// A state for each of these runs of inputs, which leads by chance to where each one pauses.
    pub fn enter(
        &mut self,
        load: Load,
        runs: impl IntoIterator<Item = Range<u64>>,
        host: &dyn Host,
    ) -> Result<Vec<StateId>, Full> {
        let tasks: Vec<_> =
            runs.into_iter().map(|it| (self.add_start(), Task::Enter(it))).collect();
        self.perform(&tasks, 1, load, host)?;
        Ok(tasks.into_iter().map(|(state, _)| state).collect())
    }

    /// A state that leads where this answer to a choice does.
    pub fn branch(&mut self, choice: StateId, answer: u64) -> Result<StateId, Full> {
        let task = (self.add_start(), Task::Expand(choice, Some(Ok(answer))));
        self.perform(std::slice::from_ref(&task), 1, &no_inputs, &OneThread).map(|()| task.0)
    }

    fn add_start(&mut self) -> StateId {
        self.starts.push(END);
        self.keys.add_unlike(&[])
    }

    pub fn add(&mut self, state: &Packed) -> StateId {
        let (number, is_new) = self.keys.intern(&state.bytes, state.identity, state.hash());
        self.starts.extend(is_new.then_some(UNEXPANDED));
        number
    }

    /// The oldest states before `end` that are still to be expanded.
    pub fn batch(&mut self, end: StateId) -> Vec<StateId> {
        let is_waiting = |state: &StateId| self.starts[*state as usize] == UNEXPANDED;
        let batch: Vec<_> = (self.frontier..end).filter(is_waiting).take(BATCH).collect();
        self.frontier = batch.first().copied().unwrap_or(end.max(self.frontier));
        batch
    }

    /// Each comes with the only answer to try, if it is a choice and there is such an answer.
    pub fn expand(
        &mut self,
        states: impl IntoIterator<Item = (StateId, Option<Result<u64, Error>>)>,
        host: &dyn Host,
    ) -> Result<(), Full> {
        let tasks: Vec<_> =
            states.into_iter().map(|(it, only)| (it, Task::Expand(it, only))).collect();
        self.perform(&tasks, SMALLEST_PIECE, &no_inputs, host)
    }

    /// Expands a state that a search has come to. One that `will_need_all` soon has many others
    /// expanded with it, so that all threads have work.
    #[inline]
    pub fn prepare(
        &mut self,
        state: StateId,
        will_need_all: bool,
        host: &dyn Host,
    ) -> Result<(), Full> {
        if self.starts[state as usize] != UNEXPANDED {
            return Ok(());
        }
        self.stalls += 1;
        // The failure that the search will stop at is the first in its own order.
        let looks_ahead = will_need_all && self.stalls > FIRST_STALLS && !self.has_failed;
        let others = if looks_ahead { self.batch(self.size() as StateId) } else { Vec::new() };
        let others = others.into_iter().filter(|&other| other != state);
        self.expand([state].into_iter().chain(others).map(|state| (state, None)), host)
    }

    /// By edge, the answers that take it. The start of a run is asked for with its `load`.
    pub fn tapes(&self, state: StateId, load: Load) -> Result<Vec<Tape>, Full> {
        let task = if self.keys.get(state).is_empty() {
            Task::Enter(0..1)
        } else {
            Task::Expand(state, None)
        };
        Ok(self.try_again(task, load)?.tapes.unwrap_or_default())
    }

    /// The edge that an answer takes from a choice that has been expanded.
    pub fn edge_for(&self, choice: StateId, answer: u64) -> Option<Edge> {
        let piece = self.try_again(Task::Expand(choice, Some(Ok(answer))), &no_inputs).ok()?;
        let (key, reward) =
            (&piece.keys.get(0)[..piece.targets[0].identity], piece.rewards.first());
        let has_reward =
            |edge: &Edge| reward.map_or(edge.reward == 0, |it| it == self.reward(edge.reward));
        self.edges(choice).find(|edge| self.keys.get(edge.to).starts_with(key) && has_reward(edge))
    }

    /// It has been paid for once, so it is held to no limit.
    fn try_again(&self, task: Task, load: Load) -> Result<Piece, Full> {
        let [steps, edges, memory, undecided] = [u64::MAX; 4];
        let unlimited = Allowance { steps, edges, memory, undecided, ..self.allowance };
        let (meter, mut piece) = (Meter::new(Spent::default(), &unlimited, None), Piece::default());
        piece.tapes = Some(Vec::new());
        self.fill(&mut piece, &[(0, task)], load, &meter);
        piece.full.take().map_or(Ok(piece), Err)
    }

    fn fill(&self, piece: &mut Piece, tasks: &[(StateId, Task)], load: Load, meter: &Meter) {
        let filled = self.workers.with(|worker| {
            worker.refresh();
            let out = &mut Output { piece, meter };
            out.piece.report(meter)?;
            tasks.iter().try_for_each(|(_, task)| match task {
                Task::Expand(state, only) => {
                    worker.expand(self.keys.get(*state), only.clone(), out)
                }
                Task::Enter(indexes) => worker.enter(load, indexes.clone(), out),
            })?;
            out.piece.report(meter)
        });
        piece.full = filled.err();
    }

    fn perform(
        &mut self,
        tasks: &[(StateId, Task)],
        smallest_piece: usize,
        load: Load,
        host: &dyn Host,
    ) -> Result<(), Full> {
        let size = tasks.len().div_ceil(PIECES).max(smallest_piece);
        let (count, mut pieces) = (tasks.len().div_ceil(size), std::mem::take(&mut self.pieces));
        pieces.resize_with(count.max(pieces.len()), Mutex::default);
        let tasks_of = |index: usize| &tasks[index * size..tasks.len().min((index + 1) * size)];
        let meter = Meter::new(self.spent, &self.allowance, self.plan.options.cancel.as_deref());
        let fill = |index: usize| {
            let piece = &mut *lock(&pieces[index]);
            piece.clear();
            self.fill(piece, tasks_of(index), load, &meter);
        };
        if count == 1 {
            fill(0)
        } else {
            host.spread(count, &fill)
        }
        let (spent, before) = (meter.spent(), self.size());
        self.spent = Spent {
            undecided: spent.undecided.min(self.allowance.undecided.saturating_add(1)),
            ..spent
        };
        // A piece that only saw another's runs reach their limit has no error to show.
        let stops = pieces[..count].iter().filter_map(|piece| lock(piece).full.take());
        if let Some(full) = stops.min_by_key(|full| matches!(full, Full::Undecided(None))) {
            return Err(full);
        }
        (0..count).for_each(|index| self.join(&mut lock(&pieces[index]), tasks_of(index)));
        self.pieces = pieces;
        if self.size() / BATCH > before / BATCH {
            host.progress(Stage::States, self.size() as u64, None);
        }
        self.spent.bytes =
            if self.size() < StateId::MAX as usize / 2 { self.bytes() } else { u64::MAX };
        self.check_totals(1.0, 1.0)?;
        self.spend(STATE_STEPS * (self.size() - before) as u64, 0)
    }

    fn join(&mut self, piece: &mut Piece, tasks: &[(StateId, Task)]) {
        self.numbers.clear();
        for (own, target) in (0..).zip(piece.targets.drain(..)) {
            let (state, is_new) =
                self.keys.intern(piece.keys.get(own), target.identity, target.hash);
            self.numbers.push(state);
            match target.found {
                _ if !is_new => {}
                Found::Pause => self.starts.push(UNEXPANDED),
                Found::End => self.starts.push(END),
                Found::Mishap(error, is_sampling) => {
                    self.has_failed |= error.kind != ErrorKind::Refused;
                    self.has_overflowed |= error.first().code == "overflow";
                    self.starts.push(MISHAP);
                    self.mishaps.insert(state, (error, is_sampling));
                }
            }
        }
        let rewards = piece.rewards.drain(..).map(|amounts| {
            *self.reward_numbers.entry(amounts).or_insert_with_key(|amounts| {
                self.rewards.push(amounts.clone());
                self.rewards.len() as u32 - 1
            })
        });
        let (rewards, mut first): (Vec<u32>, _) = (rewards.collect(), 0);
        for (&(fork, end), &(state, _)) in piece.forks.iter().zip(tasks) {
            self.record(
                state,
                fork,
                &piece.edges[std::mem::replace(&mut first, end)..end],
                &rewards,
            );
        }
        self.reach.add(piece.reach);
        self.fired.iter_mut().zip(&piece.fired).for_each(|(fired, &also)| *fired |= also);
    }

    /// Each target is written as its distance from the one before, which is mostly small.
    fn record(&mut self, state: StateId, fork: Fork, edges: &[Edge], rewards: &[u32]) {
        let (out, has_rewards) = (&mut self.edges, edges.iter().any(|edge| edge.reward != 0));
        self.starts[state as usize] = out.len();
        let side = if let Fork::Choice { opposes } = fork { 1 + u128::from(opposes) } else { 0 };
        write_varint((edges.len() as u128) << 3 | u128::from(has_rewards) << 2 | side, out);
        if let Fork::Chance(total) = fork {
            write_varint(total, out);
        }
        let mut previous = state;
        for edge in edges {
            let to = self.numbers[edge.to as usize];
            let step = to.wrapping_sub(std::mem::replace(&mut previous, to)) as i32;
            write_varint((((step << 1) ^ (step >> 31)) as u32).into(), out);
            write_varint(edge.weight, out);
            if has_rewards {
                write_varint(
                    edge.reward.checked_sub(1).map_or(0, |it| rewards[it as usize]).into(),
                    out,
                );
            }
        }
    }
}

fn no_inputs(_: &mut Runner, _: u64) -> Result<Entry, Error> {
    unreachable!("only the start of a run takes inputs")
}
