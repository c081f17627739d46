//! Exact odds. It has the walker find every state that a run can come to, a draw at a time, and
//! `flow` then passes the probabilities along the edges.

use rustc_hash::FxHashMap;

use super::flow::{Flow, MOST_BITS, NEGLIGIBLE, TOLERABLE};
use super::{Obstacle, Odds};
use crate::analysis::search::{Drawer, Job, Origin, Style, Tape, load, run};
use crate::engine::solve::Solver;
use crate::engine::walk::{
    Allowance, Components, Full, Graph, Node, Plan, StateId, Totals, Translator,
};
use crate::engine::{Aim, Engine, Entry, Error, ErrorKind, Options, Play, Program, Runner, Stage};

/// What may be spent for each case that is few enough to try.
const EDGES_PER_CASE: u64 = 10;
const STATES_PER_CASE: u64 = 1;

const MOST_BYTES: u64 = 512 << 20;

/// How many more draws a script that may run for ever gets to show that it does end after all.
const GRACE_DRAWS: usize = 1_000;

/// Before the work passes this many steps, and each time it doubles, one run is taken to its end.
const STEPS_UNPROBED: u64 = 500_000_000;

/// Inputs are entered in so many pieces at a time, which grow to this size.
const PIECES: u64 = 64;
const LARGEST_PIECE: u64 = 2048;

pub(super) struct Attempt {
    pub odds: Result<Odds, Obstacle>,
    /// The runs that reached a limit.
    pub undecided: u64,
    /// With what it has learnt of best play.
    pub solver: Option<Solver>,
}

/// Why a walk or a flow ends early.
pub(super) enum Stop {
    Full(Full),
    Obstacle(Obstacle),
}

impl From<Full> for Stop {
    fn from(full: Full) -> Self {
        Stop::Full(full)
    }
}

struct Explorer<'a> {
    job: Job<'a>,
    program: &'a Program,
    drawer: &'a Drawer<'a>,
    graph: Graph,
    /// For best play.
    guide: Option<(Solver, Translator)>,
    /// Each with how many inputs it stands for.
    starts: Vec<(StateId, u64)>,
    /// The states before this have all been expanded.
    expanded: StateId,
    /// Roughly how likely a run is to be at each state after so many draws, while that is affordable.
    runs: Option<FxHashMap<StateId, f64>>,
    run_edges: u64,
    unprobed: u64,
    undecided: u64,
}

pub(super) fn exact(job: Job, program: &Program, drawer: &Drawer) -> Attempt {
    let given_up = |obstacle| Attempt { odds: Err(obstacle), undecided: 0, solver: None };
    let inputs = match drawer.count(job.settings.few) {
        _ if job.settings.few == 0 => return given_up(Obstacle::Asked),
        _ if let Some(rule) = program.script().open_ask() => return given_up(Obstacle::Ask(rule)),
        Some(count @ 1..) => count,
        _ => return given_up(Obstacle::Inputs),
    };
    let mut explorer = Explorer::new(job, program, drawer, Totals::Aside);
    let mut odds = explorer.odds(inputs);
    if let Err(Stop::Full(Full::Unsure)) = odds {
        explorer = Explorer::new(job, program, drawer, Totals::InState);
        odds = explorer.odds(inputs);
    }
    let undecided = explorer.undecided.max(explorer.graph.runs_undecided());
    let odds = odds.map_err(|stop| explorer.obstacle(stop));
    Attempt { odds, undecided, solver: explorer.guide.map(|(solver, _)| solver) }
}

impl<'a> Explorer<'a> {
    fn new(job: Job<'a>, program: &'a Program, drawer: &'a Drawer<'a>, totals: Totals) -> Self {
        let (options, script) = (&job.settings.options, program.script());
        let is_guided = options.play == Play::Best && script.goal.is_some() && script.has_choices();
        let mut solver = is_guided.then(|| Solver::new(program, options, totals));
        let aim = (is_guided || options.engine != Engine::Plain).then_some(Aim::Result);
        let mut plan = Plan::new(Options { checks: false, aim, ..options.clone() }, totals);
        plan.sampled = drawer.origins.iter().map(|origin| *origin != Origin::Default).collect();
        let allowance = Allowance {
            steps: u64::MAX,
            edges: job.settings.few.saturating_mul(EDGES_PER_CASE),
            memory: MOST_BYTES.max(job.settings.few.saturating_mul(256)),
            undecided: job.most_undecided(),
            bytes_per_state: 2 * Components::BYTES,
        };
        let (graph, translator) = match solver.as_mut().map(Solver::lend_graph) {
            Some(other) => {
                plan.totals = other.plan.totals;
                (Graph::beside(other, program, plan, allowance), Some(other.translator()))
            }
            None => (Graph::new(program, plan, allowance), None),
        };
        Self {
            job,
            program,
            drawer,
            graph,
            guide: solver.zip(translator),
            starts: Vec::new(),
            expanded: 0,
            runs: None,
            run_edges: 0,
            unprobed: STEPS_UNPROBED,
            undecided: 0,
        }
    }

    fn obstacle(&self, stop: Stop) -> Obstacle {
        match stop {
            Stop::Obstacle(obstacle) => obstacle,
            Stop::Full(Full::Wide(span, outcomes)) => Obstacle::Wide { span, outcomes },
            Stop::Full(Full::Undecided(_)) => Obstacle::Undecided,
            Stop::Full(_) => Obstacle::States {
                met: self.graph.states_met(),
                apart: self.graph.what_keeps_apart(),
            },
        }
    }

    fn odds(&mut self, inputs: u64) -> Result<Odds, Stop> {
        let end = match self.enter(inputs).and_then(|()| self.explore(inputs)) {
            Err(_) if self.job.is_cancelled() => self.expanded,
            end => end?,
        };
        Flow::new(self.job, &self.graph, end).odds(&self.starts, inputs)
    }

    fn enter(&mut self, inputs: u64) -> Result<(), Stop> {
        let drawer = self.drawer;
        let start = |runner: &mut Runner, index| {
            load(runner, &drawer.nth(index))?;
            Ok(if drawer.runs_sample { drawer.pin_given(runner) } else { Entry::Run })
        };
        let mut done = 0;
        while done < inputs {
            let size = (done / PIECES).clamp(1, LARGEST_PIECE);
            let end = inputs.min(done.saturating_add(size * PIECES));
            let runs = (done..end).step_by(size as usize).map(|first| first..end.min(first + size));
            let states = self.graph.enter(&start, runs.clone(), self.job.host)?;
            self.starts.extend(states.into_iter().zip(runs.map(|run| run.end - run.start)));
            done = end;
            self.job.host.progress(Stage::EveryInput, done, Some(inputs));
        }
        Ok(())
    }

    /// Gives the state from which on runs are left unexplored.
    fn explore(&mut self, inputs: u64) -> Result<StateId, Stop> {
        self.runs = Some(
            self.starts
                .iter()
                .map(|&(state, count)| (state, count as f64 / inputs as f64))
                .collect(),
        );
        self.unprobed += self.graph.steps_spent();
        // With how many draws it took to leave next to nothing, and the end of those states.
        let (mut nearly_whole, mut bits) = (None, 0.0);
        for draws in 0.. {
            let (end, left) = (self.graph.size() as StateId, self.advance_runs());
            if self.expanded == end {
                return Ok(end);
            }
            if left < NEGLIGIBLE {
                nearly_whole.get_or_insert((draws, self.expanded));
            }
            let is_past_grace = nearly_whole.is_some_and(|(then, _)| draws > then + GRACE_DRAWS);
            let expanded = match is_past_grace || bits > MOST_BITS as f64 {
                true => Err(Stop::Obstacle(Obstacle::Fractions)),
                false => self.expand_before(end),
            };
            match expanded {
                Ok(()) => {}
                Err(stop @ Stop::Full(Full::Unsure | Full::Cancelled)) => return Err(stop),
                Err(stop) => {
                    let tolerable = (left < TOLERABLE).then_some(self.expanded);
                    return nearly_whole.map(|(_, end)| end).or(tolerable).ok_or(stop);
                }
            }
            let total =
                |state| if let Node::Chance(total) = self.graph.node(state) { total } else { 1 };
            bits += ((self.expanded..end).map(total).max().unwrap_or(1) as f64).log2();
            self.expanded = end;
        }
        unreachable!("the states run out first")
    }

    /// Takes the rough runs one edge on, and gives the share of them that has not ended.
    fn advance_runs(&mut self) -> f64 {
        let is_affordable = self.run_edges <= 1_000_000 + self.graph.edges_tried() / 4;
        let Some(runs) = self.runs.take().filter(|_| is_affordable) else { return 1.0 };
        let mut next = FxHashMap::<StateId, f64>::default();
        for (state, share) in runs {
            let Node::Chance(total) = self.graph.node(state) else { continue };
            for edge in self.graph.edges(state) {
                self.run_edges += 1;
                if !matches!(self.graph.node(edge.to), Node::End | Node::Mishap) {
                    *next.entry(edge.to).or_default() += share * edge.weight as f64 / total as f64;
                }
            }
        }
        self.runs.insert(next).values().sum()
    }

    fn expand_before(&mut self, end: StateId) -> Result<(), Stop> {
        loop {
            let mut batch = self.graph.batch(end);
            let Some(&first) = batch.first() else { return Ok(()) };
            if self.graph.size() as u64
                > self.job.settings.few.saturating_mul(STATES_PER_CASE) + self.starts.len() as u64
            {
                return Err(Stop::Full(Full::Memory));
            }
            // Runs that are slow as well as endless would take hours to use up the states.
            let steps = self.graph.steps_spent();
            batch.truncate((STEPS_UNPROBED / (1 + steps / (1 + u64::from(first)))).max(1) as usize);
            if steps > self.unprobed {
                self.unprobed = steps.saturating_mul(2);
                self.probe()?;
            }
            let answers = batch
                .iter()
                .map(|&state| self.best_answer(state))
                .collect::<Result<Vec<_>, _>>()?;
            self.graph.expand(batch.into_iter().zip(answers), self.job.host)?;
        }
    }

    fn best_answer(&mut self, state: StateId) -> Result<Option<Result<u64, Error>>, Stop> {
        let Some((solver, translator)) =
            self.guide.as_mut().filter(|_| self.graph.may_choose(state))
        else {
            return Ok(None);
        };
        let Some(packed) = self.graph.translate(state, translator)? else { return Ok(None) };
        let answer = solver.advise(&packed, self.job.host)?;
        self.undecided +=
            u64::from(matches!(&answer, Some(Err(error)) if error.kind == ErrorKind::Limit));
        match self.undecided > self.job.most_undecided() {
            true => Err(Stop::Obstacle(Obstacle::Undecided)),
            false => Ok(answer),
        }
    }

    /// Stops if one run, taken by chance, reaches a limit. Best play would be solved anew for it.
    fn probe(&mut self) -> Result<(), Stop> {
        if self.guide.is_some() {
            return Ok(());
        }
        let (settings, case) = (self.job.settings, self.unprobed);
        let mut runner = self.program.runner(Options { checks: false, ..settings.options.clone() });
        let drawn =
            self.drawer.draw(&mut runner, &mut Tape::for_case(settings.seed, case, Style::Fair));
        match drawn.and_then(|inputs| run(&mut runner, &inputs, settings.seed ^ case)) {
            Err(error) if error.kind == ErrorKind::Limit => {
                self.undecided += 1;
                Err(Stop::Obstacle(Obstacle::Undecided))
            }
            _ => Ok(()),
        }
    }
}
