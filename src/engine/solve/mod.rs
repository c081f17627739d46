//! Best play: the value of each state of a game, and the move that attains it.
//!
//! The solver walks a slice of the script that keeps only the goal. A run asks it for one move at a
//! time and makes that in full, so a trace and the checks see the winning line alone.

mod cycle;
mod errors;
mod estimate;
mod exact;
mod iteration;
mod line;
mod paths;
mod policy;
mod report;
mod search;
mod worth;

pub use estimate::Estimate;
pub use line::{Line, Opening};
pub use report::{Decision, MoveValue, Solution, Valuation};

use rustc_hash::{FxHashMap, FxHashSet};

use super::walk::{Allowance, Components, Full, Graph, Packed, Plan, StateId, Totals};
use super::{Aim, Error, Host, Moves, Options, Play, Program, Threads};
use crate::plan::Extents;
use worth::{Side, Verdict, Worth};

/// A game with `expected` or `by` may take this many times the steps of a run to solve. What bounds
/// it in practice is memory.
pub const GAME_STEPS: u64 = 20;

/// A total that would overflow within this many rounds of a cycle is followed until it does.
const FOLLOWED_ROUNDS: f64 = 1e5;

/// Why solving ends early.
enum Stop {
    Full(Full),
    /// At a run that fails.
    Fails(StateId),
    /// At a draw that a search without `expected` cannot look past.
    Draw(StateId),
}

impl From<Full> for Stop {
    fn from(full: Full) -> Self {
        Stop::Full(full)
    }
}

/// What the goal says of a game.
#[derive(Clone)]
struct Terms {
    /// The side that serves the goal.
    own: Side,
    is_expected: bool,
    /// Whether values are means, which are doubles with bounds, and not the goal's own values.
    is_mean: bool,
    /// The least and greatest goal, where there is an opponent and the script shows them.
    ends: Option<(i64, i64)>,
}

pub struct Solver {
    program: Program,
    graph: Graph,
    terms: Terms,
    components: Components,
    /// By state.
    verdicts: Vec<Option<Verdict>>,
    /// The answers, inside cycles, that take the place of a first best move that would go round.
    detours: FxHashMap<StateId, u64>,
    /// A cycle that was found to gain without bound.
    gaining: Vec<StateId>,
    /// Without `expected`, the states from which a draw can matter.
    before_draws: FxHashSet<StateId>,
    exact: exact::Memo,
    /// How often it has forgotten its states.
    era: u64,
    /// Whether another graph uses the large values of this one.
    is_beside: bool,
    /// With neither `expected` nor `by`, it is held to the steps of the run that asks.
    is_plain_search: bool,
}

impl Solver {
    /// `options.moves` are made before any move of its own.
    pub fn new(program: &Program, options: &Options, totals: Totals) -> Self {
        let script = program.script();
        let goal = script.goal.as_ref().expect("only a script with a goal is solved");
        let ends =
            script.has_opponent().then(|| Extents::new(script).of_goal(&goal.value)).flatten();
        let own = if goal.maximize { Side::Max } else { Side::Min };
        let terms = Terms { own, is_expected: goal.expected, is_mean: goal.expected, ends };
        let (aim, play, threads) = (Some(Aim::Goal), Play::Best, Threads::default());
        let options = Options { checks: false, aim, play, threads, ..options.clone() };
        // The ends are those of the whole goal, so no part of it can be set aside.
        let totals =
            if ends.is_some() && totals == Totals::Aside { Totals::IdleAside } else { totals };
        let allowance = Allowance {
            steps: 0,
            edges: u64::MAX,
            memory: options.limits.memory,
            undecided: 0,
            bytes_per_state: size_of::<Option<Verdict>>() as u64 + Components::BYTES,
        };
        Self {
            program: program.clone(),
            graph: Graph::new(program, Plan::new(options, totals), allowance),
            terms,
            components: Components::default(),
            verdicts: Vec::new(),
            detours: FxHashMap::default(),
            gaining: Vec::new(),
            before_draws: FxHashSet::default(),
            exact: exact::Memo::default(),
            era: 0,
            is_beside: false,
            is_plain_search: !goal.expected && !script.has_opponent(),
        }
    }

    /// For runs that make their given moves themselves.
    pub(super) fn for_runs(program: &Program, options: &Options) -> Self {
        Self::new(program, &Options { moves: Moves::default(), ..options.clone() }, Totals::Aside)
    }

    /// For a graph that is to be made beside it, whose states it will be asked about.
    pub fn lend_graph(&mut self) -> &Graph {
        self.is_beside = true;
        &self.graph
    }

    pub fn forget(&mut self) {
        self.graph.clear(self.is_beside);
        self.components.clear();
        self.verdicts.clear();
        self.detours.clear();
        self.gaining.clear();
        self.before_draws.clear();
        (self.exact, self.era) = (exact::Memo::default(), self.era + 1);
    }

    fn options(&self) -> &Options {
        &self.graph.plan.options
    }

    fn step_limit(&self) -> u64 {
        let times = if self.is_plain_search { 1 } else { GAME_STEPS };
        self.options().limits.steps.saturating_mul(times)
    }

    /// Does `work`, and once more from nothing if what was known before may be why it stopped.
    fn attempt<T>(
        &mut self,
        steps: u64,
        mut work: impl FnMut(&mut Self) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        loop {
            let was_empty = self.graph.size() == 0;
            self.graph.allowance.steps = self.graph.steps_spent().saturating_add(steps);
            match work(self) {
                Err(Stop::Full(Full::Memory)) if !was_empty => self.forget(),
                Err(Stop::Full(Full::Unsure))
                    if !self.is_beside && self.graph.plan.totals != Totals::InState =>
                {
                    *self = Self {
                        era: self.era + 1,
                        ..Self::new(&self.program, self.options(), Totals::InState)
                    };
                }
                done => return done,
            }
        }
    }

    /// Solves all that a state leads to.
    fn settle(&mut self, root: StateId, host: &dyn Host) -> Result<(), Stop> {
        let mut components = std::mem::take(&mut self.components);
        let searched = components.search(root, &mut search::Search { solver: self, host });
        self.components = components;
        let rounds = if self.components.has_cycles { FOLLOWED_ROUNDS } else { 1.0 };
        match searched {
            Ok(()) => Ok(self.graph.check_totals(self.components.height(root).into(), rounds)?),
            // A line that was merged with another may have overflowed first.
            Err(Stop::Fails(_)) => {
                self.graph.check_totals(f64::MAX, 1.0).map_err(Stop::Full).and(searched)
            }
            Err(stop) => Err(stop),
        }
    }

    /// The best answer to the choice at which a run has halted. A search with neither `expected` nor
    /// `by` takes what it uses from `steps`.
    pub(super) fn answer(
        &mut self,
        line: &mut Line,
        steps: &mut i64,
        host: &dyn Host,
    ) -> Result<u64, Error> {
        let (is_new, is_charged) = (!line.is_known_to(self), self.is_plain_search);
        let (allowed, before) =
            (if is_charged { *steps as u64 } else { self.step_limit() }, self.graph.steps_spent());
        let solved = self.attempt(allowed, |solver| {
            let reached = line.catch_up(solver);
            reached.map_or_else(
                |error| Ok(Err(error)),
                |state| solver.settle(state, host).map(|()| Ok(state)),
            )
        });
        if is_charged && is_new {
            *steps = steps.saturating_sub_unsigned(self.graph.steps_spent().saturating_sub(before));
        }
        let state = solved.map_err(|stop| self.stopped(stop, Some(&line.opening())))??;
        match self.best(state) {
            Some(answer) => Ok(answer),
            None => Err(self.valueless(state, Some(&line.opening()))),
        }
    }

    /// The best answer at a state of a graph beside its own, if that turns out to be a choice. The
    /// outer error says that both must be made anew with their totals in their states.
    pub fn advise(
        &mut self,
        state: &Packed,
        host: &dyn Host,
    ) -> Result<Option<Result<u64, Error>>, Full> {
        let solved = self.attempt(self.step_limit(), |solver| {
            let state = solver.graph.add(state);
            solver.graph.prepare(state, false, host)?;
            let is_choice = matches!(solver.graph.node(state), super::walk::Node::Choice { .. });
            is_choice.then(|| solver.settle(state, host).map(|()| state)).transpose()
        });
        Ok(match solved {
            Ok(state) => {
                state.map(|state| self.best(state).ok_or_else(|| self.valueless(state, None)))
            }
            Err(Stop::Full(Full::Unsure)) => return Err(Full::Unsure),
            Err(stop) => Some(Err(self.stopped(stop, None))),
        })
    }

    fn verdict(&self, state: StateId) -> Option<&Verdict> {
        self.verdicts.get(state as usize)?.as_ref()
    }
}

impl Terms {
    fn side(&self, opposes: bool) -> Side {
        if opposes { self.own.other() } else { self.own }
    }

    fn worth(&self, goal: i64) -> Worth {
        if self.is_mean { Worth::Mean(goal as f64) } else { Worth::Int(goal) }
    }

    /// The bounds on a value of which nothing is known.
    fn unknown(&self) -> worth::Bounds {
        match self.ends.filter(|(low, high)| {
            self.is_mean && low.unsigned_abs().max(high.unsigned_abs()) < 1 << 53
        }) {
            Some((low, high)) => worth::Bounds { low: self.worth(low), high: self.worth(high) },
            None => worth::Bounds { low: Worth::Least, high: Worth::Greatest },
        }
    }
}
