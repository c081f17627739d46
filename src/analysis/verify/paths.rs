//! Tries every draw and every move for one input, each state once, and counts the paths through them.

use crate::analysis::search::{Inputs, MOST_DRAWS, Path, Source, load};
use crate::engine::walk::{
    Allowance, Components, Full, Graph, Node, Plan, StateId, Tape, Totals, Visitor,
};
use crate::engine::{Entry, Error, ErrorKind, Host, Moves, Options, Pause, Play, Program, Runner};
use crate::source::Diagnostic;

/// The paths from one state. Going round a cycle makes no new one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Paths {
    /// Those that are not refused.
    pub cases: u64,
    pub refused: u64,
    pub undecided: u64,
}

impl Paths {
    fn plus(self, other: Self) -> Self {
        Self {
            cases: self.cases.saturating_add(other.cases),
            refused: self.refused.saturating_add(other.refused),
            undecided: self.undecided.saturating_add(other.undecided),
        }
    }
}

/// What one input came to. The paths are those up to its failure, if it has one.
#[derive(Default)]
pub struct Walked {
    pub paths: Paths,
    pub failure: Option<(Source, Error)>,
    /// Each only if no earlier input of this walker's had one.
    pub first_undecided: Option<(Source, Error)>,
    pub first_refusal: Option<Error>,
}

pub struct Walker {
    program: Program,
    pub graph: Graph,
    pub components: Components,
    /// The edges that a walk may try once a path has grown so long that it may have no end.
    edges_if_deep: u64,
    /// By state.
    paths: Vec<Paths>,
    /// The first state from which a run does not end, and the first that is refused.
    undecided: Option<StateId>,
    refused: Option<StateId>,
}

struct Counter<'a> {
    walker: &'a mut Walker,
    host: &'a dyn Host,
    open: usize,
}

enum Stop {
    Full(Full),
    Fails(StateId),
}

impl Visitor for Counter<'_> {
    type Stop = Stop;

    fn graph(&self) -> &Graph {
        &self.walker.graph
    }

    fn open(&mut self, state: StateId) -> Result<(), Stop> {
        self.open += 1;
        if self.open > MOST_DRAWS {
            self.walker.graph.allowance.edges = self.walker.edges_if_deep;
        }
        self.walker.graph.prepare(state, true, self.host).map_err(Stop::Full)?;
        match self.walker.graph.mishap(state).map(|(error, _)| error.kind) {
            None | Some(ErrorKind::Refused | ErrorKind::Limit) => Ok(()),
            Some(_) => Err(Stop::Fails(state)),
        }
    }

    fn close(&mut self, members: &[StateId], _: bool) -> Result<(), Stop> {
        self.open -= members.len();
        let Walker { graph, paths, undecided, refused, .. } = &mut *self.walker;
        paths.resize(graph.size(), Paths::default());
        let edges = members.iter().flat_map(|&member| graph.edges(member));
        let onward = edges.fold(Paths::default(), |sum, edge| sum.plus(paths[edge.to as usize]));
        let own = match graph.mishap(members[0]).map(|(error, _)| error.kind) {
            _ if onward.cases > 0 || onward.refused > 0 => onward,
            _ if graph.node(members[0]) == Node::End => Paths { cases: 1, ..onward },
            Some(ErrorKind::Refused) => {
                refused.get_or_insert(members[0]);
                Paths { refused: 1, ..onward }
            }
            // It has reached a limit, or is in a cycle that has no way out.
            _ => {
                undecided.get_or_insert(members[0]);
                Paths { cases: 1, refused: 0, undecided: 1 }
            }
        };
        members.iter().for_each(|&member| paths[member as usize] = own);
        Ok(())
    }
}

impl Walker {
    pub fn new(program: &Program, options: &Options, undecided: u64) -> Self {
        let options = Options { checks: true, aim: None, ..options.clone() };
        let bytes_per_state = size_of::<Paths>() as u64 + Components::BYTES;
        let allowance = Allowance {
            steps: u64::MAX,
            edges: 0,
            memory: options.limits.memory,
            undecided,
            bytes_per_state,
        };
        let plan = Plan { counts_paths: true, ..Plan::new(options, Totals::InState) };
        let (graph, components) = (Graph::new(program, plan, allowance), Components::default());
        Self {
            program: program.clone(),
            graph,
            components,
            edges_if_deep: 0,
            paths: Vec::new(),
            undecided: None,
            refused: None,
        }
    }

    pub fn clear(&mut self, edges: u64, edges_if_deep: u64) {
        (self.graph.allowance.edges, self.edges_if_deep) = (edges, edges_if_deep);
        self.graph.clear(false);
        self.components.clear();
        self.paths.clear();
        (self.undecided, self.refused) = (None, None);
    }

    /// After a failure or an error it must be cleared.
    pub fn walk(&mut self, inputs: &Inputs, host: &dyn Host) -> Result<Walked, Full> {
        let start = |runner: &mut Runner, _| load(runner, inputs).map(|()| Entry::Run);
        let (root, known) = (
            self.graph.enter(&start, std::iter::once(0..1), host)?[0],
            (self.undecided, self.refused),
        );
        let mut components = std::mem::take(&mut self.components);
        let searched = components.search(root, &mut Counter { walker: self, host, open: 0 });
        self.components = components;
        self.paths.resize(self.graph.size(), Paths::default());
        let mut walked = Walked { paths: self.paths[root as usize], ..Walked::default() };
        let error = |state| self.graph.mishap(state).map(|(error, _)| error.clone());
        walked.first_refusal = self.refused.filter(|_| known.1.is_none()).and_then(error);
        match searched {
            Err(Stop::Full(full)) => return Err(full),
            Err(Stop::Fails(state)) => {
                let path = self.components.path();
                let passed =
                    path.iter().flat_map(|&(state, taken)| self.graph.edges(state).take(taken));
                let one = Paths { cases: 1, ..Paths::default() };
                walked.paths = passed.fold(one, |sum, edge| sum.plus(self.paths[edge.to as usize]));
                let (source, replayed) =
                    self.replay(inputs, &self.graph.tape_along(&path, &start)?, true);
                walked.failure = replayed.or_else(|| error(state)).map(|error| (source, error));
            }
            Ok(()) => {
                if let Some(state) = self.undecided.filter(|_| known.0.is_none()) {
                    let (path, _) =
                        self.graph.shortest_path(root, |it| it == state).unwrap_or_default();
                    let (source, _) =
                        self.replay(inputs, &self.graph.tape_along(&path, &start)?, false);
                    walked.first_undecided =
                        Some((source, error(state).unwrap_or_else(|| self.endless(state))));
                }
            }
        }
        Ok(walked)
    }

    fn endless(&self, state: StateId) -> Error {
        let endless = Diagnostic::error(
            "endless-cycle",
            "the run keeps coming back to the same states, and so does not end",
        );
        let endless = self
            .graph
            .site(state)
            .into_iter()
            .fold(endless, |it, site| it.label(site.span, "it comes back to here"));
        Error::new(ErrorKind::Limit, vec![endless], self.program.sources().clone())
    }

    /// The draws and moves of a tape, and with `goes_on` the error that they lead to. A run that is
    /// undecided is slow, so its last answer is not given.
    fn replay(&self, inputs: &Inputs, tape: &Tape, goes_on: bool) -> (Source, Option<Error>) {
        let (play, moves) = (Play::Asked, Moves::default());
        let mut runner = self.program.runner(Options {
            is_walked: false,
            play,
            moves,
            ..self.graph.plan.options.clone()
        });
        let (mut path, mut moves, length) =
            (Path::default(), Vec::new(), tape.draws.len() + tape.choices.len());
        let (mut answer, mut error) = (None, None);
        while goes_on || path.steps.len() + moves.len() < length {
            let pause = match answer {
                None => load(&mut runner, inputs).and_then(|()| runner.start(Entry::Run)),
                Some(answer) => runner.resume(answer),
            };
            answer = match pause {
                Ok(Pause::Draw(draw)) => tape
                    .draws
                    .get(path.steps.len())
                    .copied()
                    .inspect(|&it| path.steps.push((draw, it))),
                Ok(Pause::Choice(choice)) => tape
                    .choices
                    .get(moves.len())
                    .copied()
                    .inspect(|&it| moves.push(choice.to_short_json(&self.program, it))),
                pause => {
                    error = pause.err();
                    None
                }
            };
            if answer.is_none() {
                break;
            }
        }
        (Source::Counted(path, Moves(moves.into())), error)
    }
}
