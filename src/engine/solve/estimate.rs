//! Estimates a game that is too large to solve, by Monte Carlo tree search with Kocsis and
//! Szepesvári's UCT. The tree is the walker's graph, so lines that meet share what they learn.

use super::Solver;
use super::line::Opening;
use super::report::{MoveValue, Solution, Valuation};
use super::worth::number_of;
use crate::engine::walk::{Answers, Edge, Full, Node, StateId};
use crate::engine::{Draw, Error, ErrorKind, Host, Stage};
use crate::number::Generator;
use crate::source::Diagnostic;

/// How much a move that has seldom been tried is favoured, as a share of the goal's range.
const EXPLORATION: f64 = 0.7;

/// A descent this long may be going round, and is played out from where it is.
const DEEPEST: usize = 1_000;

pub struct Estimate {
    /// Its errors are infinite.
    pub solution: Solution,
    /// Those that were made, which is fewer than were asked for after Ctrl-C or a limit.
    pub playouts: u64,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    visits: u64,
    /// The playouts that were not refused, and the sum of what they gained from here on.
    ended: u64,
    sum: f64,
}

struct ByChance<'a>(&'a mut Generator);

impl Answers for ByChance<'_> {
    fn draw(&mut self, draw: &Draw) -> u64 {
        draw.answer(self.0)
    }

    fn choice(&mut self, count: u64) -> Option<u64> {
        Some(self.0.up_to(count - 1))
    }
}

struct Tree<'a> {
    solver: &'a mut Solver,
    generator: Generator,
    tallies: Vec<Tally>,
    /// The least and greatest goal so far.
    range: (f64, f64),
    refusal: Option<Error>,
}

impl Tree<'_> {
    fn tally(&self, state: StateId) -> Tally {
        self.tallies.get(state as usize).copied().unwrap_or_default()
    }

    fn reward(&self, edge: Edge) -> f64 {
        self.solver.graph.reward(edge.reward).first().to_f64()
    }

    fn mean(&self, edge: Edge) -> Option<f64> {
        let Tally { ended, sum, .. } = self.tally(edge.to);
        (ended > 0).then(|| self.reward(edge) + sum / ended as f64)
    }

    fn pick(&mut self, state: StateId) -> Option<Edge> {
        let graph = &self.solver.graph;
        match graph.node(state) {
            Node::Chance(total) => {
                let mut share =
                    total as f64 * (self.generator.next_u64() >> 11) as f64 / (1u64 << 53) as f64;
                let holds_share = |edge: &Edge| {
                    share -= edge.weight as f64;
                    share < 0.0
                };
                graph.edges(state).find(holds_share).or_else(|| graph.edges(state).last())
            }
            Node::Choice { opposes } => {
                let (sign, spread) =
                    (self.solver.terms.side(opposes).sign() as f64, self.range.1 - self.range.0);
                let spread = if spread > 0.0 { spread } else { 1.0 };
                let doubt = libm::log(1.0 + self.tally(state).visits as f64);
                let promise = |edge: Edge| match (self.tally(edge.to).visits, self.mean(edge)) {
                    (0, _) => f64::INFINITY,
                    (visits, Some(mean)) => {
                        sign * mean + EXPLORATION * spread * libm::sqrt(doubt / visits as f64)
                    }
                    (visits, None) => -f64::MAX.sqrt() * visits as f64,
                };
                let options = graph.edges(state).map(|edge| (promise(edge), edge));
                options
                    .reduce(|best, it| if it.0 > best.0 { it } else { best })
                    .map(|(_, edge)| edge)
            }
            _ => None,
        }
    }

    /// The outer error ends the search early, and the inner one is its result.
    fn play_out(&mut self, root: StateId, host: &dyn Host) -> Result<Result<(), Error>, Full> {
        let (mut line, mut state) = (Vec::new(), root);
        loop {
            // Given moves and single ways on are in the tree from the first.
            let is_new = self.tally(state).visits == 0 && self.tally(root).visits > 0;
            if is_new || line.len() > DEEPEST {
                break;
            }
            self.solver.graph.prepare(state, false, host)?;
            let Some(edge) = self.pick(state) else { break };
            line.push((state, self.reward(edge)));
            state = edge.to;
        }
        let graph = &self.solver.graph;
        let words = match graph.mishap(state) {
            Some((error, _)) => Err(error.clone()),
            None => graph.play_out(state, &mut ByChance(&mut self.generator)),
        };
        let mut goal = match words {
            Ok(words) => Some(number_of(&words).to_f64()),
            Err(error) if error.kind == ErrorKind::Refused => {
                self.refusal.get_or_insert(error);
                None
            }
            Err(error) => return Ok(Err(error)),
        };
        self.tallies.resize(graph.size(), Tally::default());
        for (state, reward) in line.into_iter().chain([(state, 0.0)]).rev() {
            let tally = &mut self.tallies[state as usize];
            goal = goal.map(|goal| goal + reward);
            (tally.visits, tally.ended) =
                (tally.visits + 1, tally.ended + u64::from(goal.is_some()));
            tally.sum += goal.unwrap_or(0.0);
        }
        goal.into_iter()
            .for_each(|goal| self.range = (self.range.0.min(goal), self.range.1.max(goal)));
        self.solver.graph.spend(0, 0).map(Ok)
    }
}

fn estimated(value: f64) -> Valuation {
    Valuation::Mean { value, exact: None, error: f64::INFINITY }
}

impl Solver {
    pub fn estimate(
        &mut self,
        opening: Opening,
        playouts: u64,
        seed: u64,
        host: &dyn Host,
    ) -> Result<Estimate, Error> {
        if !self.has_mean() {
            let no_mean = Diagnostic::error(
                "no-mean",
                "only a goal that is a number or a Bool can be estimated",
            );
            return Err(
                self.error(ErrorKind::Usage, no_mean.help("score the outcome with one number"))
            );
        }
        self.graph.allowance.steps = u64::MAX;
        let root = self.start(&opening, host).map_err(|full| self.limit(full, &Vec::new()))?;
        let (generator, range) = (Generator::new(seed), (f64::INFINITY, f64::NEG_INFINITY));
        let (mut tree, mut made) =
            (Tree { solver: self, generator, tallies: Vec::new(), range, refusal: None }, 0);
        while made < playouts {
            match tree.play_out(root, host) {
                Ok(played) => played?,
                Err(Full::Cancelled | Full::Memory) if made > 0 => break,
                Err(full) => return Err(tree.solver.limit(full, &Vec::new())),
            }
            made += 1;
            host.progress(Stage::Playouts, made, Some(playouts));
        }
        let Tally { ended, sum, .. } = tree.tally(root);
        if let Some(refusal) = tree.refusal.take().filter(|_| ended == 0) {
            return Err(refusal);
        }
        let (mut value, mut moves) = (estimated(sum / ended as f64), None);
        if let Some((state, gained, choice)) = tree.solver.first_choice(root, &opening)? {
            let mut values = Vec::new();
            for answer in choice.distinct().into_owned() {
                let Some(edge) = tree.solver.graph.edge_for(state, answer) else { continue };
                let Tally { visits, .. } = tree.tally(edge.to);
                let unknown = if visits == 0 { Valuation::Undecided } else { Valuation::Refused };
                let value = tree
                    .mean(edge)
                    .map_or(unknown, |mean| estimated(gained.first().to_f64() + mean));
                values.push(MoveValue { answer, value, playouts: Some(visits) });
            }
            // The move that was tried most is the one that the search trusts.
            values.sort_by_key(|it| {
                (!matches!(it.value, Valuation::Mean { .. }), std::cmp::Reverse(it.playouts))
            });
            value = values.first().map_or(value, |best| best.value.clone());
            moves = Some((choice, values));
        }
        Ok(Estimate {
            solution: Solution { value, states: self.graph.states_met(), moves },
            playouts: made,
        })
    }
}
