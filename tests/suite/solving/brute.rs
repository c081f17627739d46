//! Small games drawn at random, and their values found by trying every pair of strategies.

use std::fmt::Write;

use houserules::internals::number::Generator;
use num_rational::BigRational;
use num_traits::{One, Zero};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mover {
    Own,
    Opponent,
    Chance,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Target {
    Node(usize),
    End(i64),
    Refusal,
}

#[derive(Clone, Copy, Debug)]
struct Edge {
    to: Target,
    cost: i64,
    weight: i64,
}

#[derive(Debug)]
pub struct Game {
    nodes: Vec<(Mover, Vec<Edge>)>,
    has_costs: bool,
    pub is_cyclic: bool,
    pub minimizes: bool,
}

/// What one side can force while making the game end. With none it cannot.
pub struct Forced {
    pub own: Option<BigRational>,
    pub opponent: Option<BigRational>,
}

fn whole(number: i64) -> BigRational {
    BigRational::from_integer(number.into())
}

impl Game {
    pub fn new(seed: u64) -> Self {
        let mut generator = Generator::new(seed);
        let mut below = |count: usize| generator.up_to(count as u64 - 1) as usize;
        let (size, is_cyclic, has_costs, minimizes) =
            (2 + below(4), below(4) > 0, below(2) == 0, below(2) == 0);
        let mut movers = vec![Mover::Own];
        movers.extend((below(3) > 0).then_some(Mover::Opponent));
        movers.extend((below(3) > 0).then_some(Mover::Chance));
        let mut nodes = Vec::new();
        for at in 0..size {
            let mover = if at == 0 { Mover::Own } else { movers[below(movers.len())] };
            let mut edges = Vec::new();
            for _ in 0..2 + below(2) {
                let to = match below(20) {
                    0 => Target::Refusal,
                    1..13 if is_cyclic => Target::Node(below(size)),
                    1..13 if at + 1 < size => Target::Node(at + 1 + below(size - at - 1)),
                    _ => Target::End(below(5) as i64 - 2),
                };
                let cost = if has_costs { below(3) as i64 } else { 0 };
                edges.push(Edge { to, cost, weight: 1 + below(4) as i64 });
            }
            nodes.push((mover, edges));
        }
        Self { nodes, has_costs, is_cyclic, minimizes }
    }

    pub fn has(&self, mover: Mover) -> bool {
        self.nodes.iter().any(|(own, _)| *own == mover)
    }

    /// Its result is its goal: the score less the costs, or that negated.
    pub fn script(&self) -> String {
        let mut text = String::from("state at = 0\nstate score = 0\nstate cost = 0\nrepeat {\n");
        for (at, (mover, edges)) in self.nodes.iter().enumerate() {
            let (word, last) = (if at == 0 { "rule" } else { "else rule" }, edges.len() - 1);
            let weights: Vec<_> =
                edges.iter().enumerate().map(|(way, it)| format!("{way}: {}", it.weight)).collect();
            let head = match mover {
                Mover::Chance => format!("{{\n    let way = random([{}])", weights.join(", ")),
                Mover::Own if !self.has(Mover::Opponent) => format!("choose way in 0..{last} {{"),
                _ => format!("by {} choose way in 0..{last} {{", *mover == Mover::Own),
            };
            writeln!(text, "  {word} r{at} when at == {at} {head}").unwrap();
            for (way, edge) in edges.iter().enumerate() {
                let effect = match edge.to {
                    Target::Node(to) => format!("at = {to}"),
                    Target::End(score) => {
                        format!("at = -1; score = {}", if self.minimizes { -score } else { score })
                    }
                    Target::Refusal => "reject \"no\"".into(),
                };
                writeln!(text, "    if way == {way} {{ cost += {}; {effect} }}", edge.cost)
                    .unwrap();
            }
            text += "  }\n";
        }
        let (word, sign) = if self.minimizes { ("minimize", "+") } else { ("maximize", "-") };
        let goal = if self.has_costs { format!("score {sign} cost") } else { "score".into() };
        let expected = if self.has(Mover::Chance) { "expected " } else { "" };
        let side = if self.has(Mover::Opponent) { " for true" } else { "" };
        format!("{text}}}\n{word} {expected}{goal}{side}\nresult {goal}\n")
    }

    /// By node, the edges that are not refused. A draw with a refused outcome has none.
    fn open_edges(&self) -> Vec<Vec<Edge>> {
        let mut open: Vec<Vec<Edge>> = self.nodes.iter().map(|(_, edges)| edges.clone()).collect();
        for _ in 0..=self.nodes.len() {
            for (at, (mover, edges)) in self.nodes.iter().enumerate() {
                let is_open = |edge: &&Edge| match edge.to {
                    Target::Node(to) => !open[to].is_empty(),
                    other => other != Target::Refusal,
                };
                let left: Vec<_> = edges.iter().filter(is_open).copied().collect();
                open[at] = if *mover == Mover::Chance && left.len() < edges.len() {
                    Vec::new()
                } else {
                    left
                };
            }
        }
        open
    }

    pub fn least_score(&self) -> BigRational {
        let edges = self.nodes.iter().flat_map(|(_, edges)| edges);
        whole(edges.fold(
            0,
            |least, it| if let Target::End(score) = it.to { score.min(least) } else { least },
        ))
    }

    pub fn is_refused(&self) -> bool {
        self.open_edges()[0].is_empty()
    }

    /// Each way for one side to fix a move at every node of its own.
    fn strategies(&self, open: &[Vec<Edge>], mover: Mover) -> Vec<Vec<usize>> {
        let count = |at: usize| if self.nodes[at].0 == mover { open[at].len().max(1) } else { 1 };
        (0..open.len()).fold(vec![Vec::new()], |so_far, at| {
            so_far
                .iter()
                .flat_map(|ways: &Vec<usize>| {
                    (0..count(at)).map(|way| [&ways[..], &[way]].concat())
                })
                .collect()
        })
    }

    /// The mean score less the costs, by Gaussian elimination, if the game is sure to end.
    fn mean(&self, open: &[Vec<Edge>], own: &[usize], opponent: &[usize]) -> Option<BigRational> {
        let taken = |at: usize| match self.nodes[at].0 {
            Mover::Chance => &open[at][..],
            _ => std::slice::from_ref(&open[at][own[at] + opponent[at]]),
        };
        let (mut reached, mut next) = (vec![0], 0);
        while let Some(&at) = reached.get(next) {
            for edge in taken(at) {
                if let Target::Node(to) = edge.to
                    && !reached.contains(&to)
                {
                    reached.push(to);
                }
            }
            next += 1;
        }
        let size = reached.len();
        let mut rows = vec![vec![BigRational::zero(); size + 1]; size];
        for (row, &at) in reached.iter().enumerate() {
            rows[row][row] = BigRational::one();
            for edge in taken(at) {
                let chance = whole(edge.weight) / whole(taken(at).iter().map(|it| it.weight).sum());
                rows[row][size] -= &chance * whole(edge.cost);
                match edge.to {
                    Target::Node(to) => {
                        rows[row][reached.iter().position(|&it| it == to)?] -= chance
                    }
                    Target::End(score) => rows[row][size] += chance * whole(score),
                    Target::Refusal => unreachable!(),
                }
            }
        }
        // The equations have one solution just if no set of nodes is closed.
        for pivot in (0..size).rev() {
            let divisor = Some(rows[pivot][pivot].clone()).filter(|it| !it.is_zero())?;
            let own: Vec<_> = rows[pivot].iter().map(|it| it / &divisor).collect();
            for row in &mut rows[..pivot] {
                let factor = row[pivot].clone();
                row.iter_mut().zip(&own).for_each(|(cell, it)| *cell -= &factor * it);
            }
            rows[pivot] = own;
        }
        Some(rows[0][size].clone())
    }

    /// Of the score less the costs. The first node must not be refused.
    pub fn forced(&self) -> Forced {
        let open = self.open_edges();
        let [own, opponent] =
            [Mover::Own, Mover::Opponent].map(|mover| self.strategies(&open, mover));
        let row = |own: &Vec<usize>| {
            opponent.iter().map(|opponent| self.mean(&open, own, opponent)).collect()
        };
        let means: Vec<Vec<_>> = own.iter().map(row).collect();
        let column =
            |at: usize| means.iter().map(|row| row[at].clone()).collect::<Option<Vec<_>>>();
        Forced {
            own: means.iter().filter_map(|row| row.iter().min()?.clone()).max(),
            opponent: (0..opponent.len()).filter_map(|at| column(at)?.into_iter().max()).min(),
        }
    }
}
