//! Says why a game has no value. A slice names no item or tick, so the whole script is run down the
//! line concerned, where that is known.

use rustc_hash::{FxHashMap, FxHashSet};

use super::line::Opening;
use super::worth::Verdict;
use super::{Solver, Stop};
use crate::check::tree::RuleId;
use crate::data::excerpt;
use crate::engine::cascade::CYCLE_NOTE;
use crate::engine::report::past_any_limit;
use crate::engine::report::{CANCELLED, MEMORY_LIMIT, STEP_LIMIT, limit_reached};
use crate::engine::walk::{Edge, Full, Node, Path, StateId};
use crate::engine::{Error, ErrorKind, Limits, Moves, Options, Play, Runner};
use crate::runtime::Fault;
use crate::source::Diagnostic;
use crate::types::Type;

/// A longer cycle is cut in its message.
const SHOWN_MOVES: usize = 8;

impl Solver {
    /// One that runs the whole script, and pauses at each choice.
    pub(super) fn whole_runner(&self) -> Runner {
        let (play, moves) = (Play::Asked, Moves::default());
        self.program.runner(Options {
            aim: None,
            is_walked: false,
            play,
            moves,
            ..self.options().clone()
        })
    }

    /// The opening of where a path leads, from that of where it starts.
    fn along(&self, opening: &Opening, path: &[(StateId, usize)]) -> Option<Opening> {
        let mut tape = opening.tape.clone();
        tape.extend(&self.graph.tape_along(path, &|runner, _| opening.load(runner)).ok()?);
        Some(Opening { tape, ..opening.clone() })
    }

    fn mishap(&mut self, state: StateId, path: &Path, opening: Option<&Opening>) -> Error {
        let line = opening.and_then(|opening| self.along(opening, path));
        let replayed =
            line.and_then(|line| line.replay(&mut self.whole_runner(), &mut |_, _| true).err());
        replayed
            .or_else(|| Some(self.graph.mishap(state)?.0.clone()))
            .expect("a mishap has its error")
    }

    pub(super) fn error(&self, kind: ErrorKind, diagnostic: Diagnostic) -> Error {
        Error::new(kind, vec![diagnostic], self.program.sources().clone())
    }

    fn rule_at(&self, state: StateId) -> Option<RuleId> {
        self.graph
            .site(state)
            .and_then(|site| site.context.rule)
            .filter(|_| self.graph.may_choose(state))
    }

    /// It forgets what it knew, since that is only a part.
    pub(super) fn stopped(&mut self, stop: Stop, opening: Option<&Opening>) -> Error {
        let path = self.components.path();
        let error = match stop {
            Stop::Fails(state) => self.mishap(state, &path, opening),
            Stop::Draw(state) => self.late_draw(state, &path),
            Stop::Full(full) => self.limit(full, &path),
        };
        self.forget();
        error
    }

    /// The choice that the search had last come to.
    fn last_choice(&self, path: &Path) -> Option<(StateId, &str)> {
        let mut states =
            path.iter().rev().map(|(state, _)| *state).chain(0..self.graph.size() as StateId);
        states.find_map(|state| Some((state, &*self.program.script()[self.rule_at(state)?].name)))
    }

    fn undecided_at(&self, state: Option<StateId>, mut diagnostic: Diagnostic) -> Error {
        if let Some(site) = state.and_then(|state| self.graph.site(state)) {
            diagnostic = diagnostic.label(site.span, "the search had come to here");
        }
        self.error(ErrorKind::Limit, diagnostic)
    }

    pub(super) fn has_mean(&self) -> bool {
        matches!(self.graph.outcome_type().0, Type::Int | Type::Number | Type::Bool)
    }

    pub(super) fn limit(&self, full: Full, path: &Path) -> Error {
        let (state, rule) = self.last_choice(path).unzip();
        let notes = match &full {
            Full::Undecided(Some(error)) => &error.first().notes[..],
            _ => &[],
        };
        let cascade = notes.iter().find(|note| note.starts_with(CYCLE_NOTE)).cloned();
        let fault = match full {
            Full::Cancelled => {
                let met = format!("it had met {} different states", self.graph.states_met());
                return self.undecided_at(
                    state,
                    Diagnostic::error(CANCELLED, "the run was cancelled").note(met),
                );
            }
            // All lines share the limits, so the one that reaches them is not to blame.
            Full::Undecided(Some(error)) => match error.first().code {
                MEMORY_LIMIT => Fault::OutOfMemory,
                STEP_LIMIT if self.is_plain_search => Fault::OutOfSteps,
                _ => return error,
            },
            Full::Memory => Fault::OutOfMemory,
            _ => Fault::OutOfSteps,
        };
        let culprit = rule.map_or("the search".into(), |rule| {
            format!("the search for the best choice in rule `{rule}`")
        });
        let limits = Limits { steps: self.step_limit(), ..self.options().limits };
        let (_, mut diagnostic) = limit_reached(&limits, fault, &culprit);
        diagnostic.notes.extend(cascade);
        diagnostic.notes.push(format!("it had met {} different states", self.graph.states_met()));
        let names = self.graph.what_keeps_apart();
        diagnostic.notes.extend(names.map(|names| format!("states are told apart by {names}")));
        if self.has_mean() {
            diagnostic.notes.push(
                "`solve --estimate 100000` estimates a game that is too large to solve".into(),
            );
        }
        self.undecided_at(state, diagnostic)
    }

    fn late_draw(&self, state: StateId, path: &Path) -> Error {
        let Some(rule) =
            self.rule_at(state).map(|rule| &*self.program.script()[rule].name).or_else(|| {
                let choices = path
                    .iter()
                    .filter(|(state, _)| matches!(self.graph.node(*state), Node::Choice { .. }));
                choices
                    .last()
                    .and_then(|choice| self.last_choice(&vec![*choice]))
                    .map(|(_, rule)| rule)
            })
        else {
            let diagnostic =
                Diagnostic::error("no-mean", "the goal depends on this draw, and has no mean");
            return self
                .undecided_at(Some(state), diagnostic.help("score the outcome with one number"));
        };
        let message =
            format!("the best choice in rule `{rule}` depends on a draw that comes after it");
        let help =
            "write `expected` after `maximize` or `minimize`, or draw before the first `choose`";
        self.undecided_at(Some(state), Diagnostic::error("draw-after-choice", message).help(help))
    }

    /// For a state that has been solved, and whose value is not settled.
    pub(super) fn valueless(&mut self, root: StateId, opening: Option<&Opening>) -> Error {
        if self.verdict(root) == Some(&Verdict::Refused) {
            let is_refused = |state| self.verdict(state) == Some(&Verdict::Refused);
            let (path, end) =
                self.first_line(root, is_refused, false).expect("a refusal has its cause");
            return self.mishap(end, &path, opening);
        }
        let is_endless = self.verdict(root) == Some(&Verdict::Endless);
        let can_end = || {
            self.graph.shortest_path(root, |state| self.graph.node(state) == Node::End).is_some()
        };
        let gaining = self.way_round(root);
        let (kind, diagnostic) = match () {
            _ if is_endless && !can_end() => (
                ErrorKind::Refused,
                Diagnostic::error("no-ending", "no way of playing comes to an end")
                    .help("every line of moves is refused, or goes round for ever"),
            ),
            _ if gaining.is_some() => (
                ErrorKind::Limit,
                Diagnostic::error("endless-choice", "the goal has no best value: a cycle of moves gains without bound")
                    .help(past_any_limit("limit the moves, or make going round cost something")),
            ),
            _ => (
                ErrorKind::Limit,
                Diagnostic::error("endless-choice", "the goal's value rests on play that never ends")
                    .help(past_any_limit("say how such a game ends, with a limit on its moves or a rule for a position that repeats")),
            ),
        };
        let is_open = |state| {
            self.verdict(state).is_some_and(|it| *it != Verdict::Refused)
                && !self.bounds(state).is_some_and(|it| it.is_tight())
        };
        let found = gaining.or_else(|| self.first_line(root, is_open, true));
        let diagnostic = found
            .into_iter()
            .fold(diagnostic, |it, (path, start)| self.with_cycle(it, &path, start, opening));
        self.error(kind, diagnostic)
    }

    /// The first line through wanted states that comes to a mishap, or with `goes_round` to a state
    /// that is on it; and that last state.
    fn first_line(
        &self,
        root: StateId,
        is_wanted: impl Fn(StateId) -> bool,
        goes_round: bool,
    ) -> Option<(Path, StateId)> {
        let (mut path, mut state, mut next) = (Path::new(), root, 0);
        let mut is_on_path = FxHashMap::from_iter([(root, true)]);
        loop {
            if !goes_round && self.graph.node(state) == Node::Mishap {
                return Some((path, state));
            }
            let is_new =
                |to| is_on_path.get(&to).is_none_or(|&is_on_path| is_on_path && goes_round);
            let mut edges = self.graph.edges(state).enumerate().skip(next);
            match edges.find(|(_, edge)| is_wanted(edge.to) && is_new(edge.to)) {
                Some((index, edge)) => {
                    path.push((state, index));
                    if is_on_path.insert(edge.to, true).is_some() {
                        return Some((path, edge.to));
                    }
                    (state, next) = (edge.to, 0);
                }
                None => {
                    is_on_path.insert(state, false);
                    (state, next) = path.pop().map(|(state, index)| (state, index + 1))?;
                }
            }
        }
    }

    /// A line to the cycle that gains, and once round it.
    fn way_round(&self, root: StateId) -> Option<(Path, StateId)> {
        let members: FxHashSet<StateId> = self.gaining.iter().copied().collect();
        let (mut path, start) = self.graph.shortest_path(root, |state| members.contains(&state))?;
        let round = self.gaining.iter().zip(self.gaining.iter().cycle().skip(1)).cycle();
        for (&from, &to) in round.skip_while(|(from, _)| **from != start).take(members.len()) {
            let side = if let Node::Choice { opposes } = self.graph.node(from) {
                self.terms.side(opposes)
            } else {
                self.terms.own
            };
            let edges = self.graph.edges(from).enumerate().filter(|(_, edge)| edge.to == to);
            let gain =
                |(_, edge): &(usize, Edge)| -self.graph.reward(edge.reward).sign() * side.sign();
            path.push((from, edges.min_by_key(gain)?.0));
        }
        Some((path, start))
    }

    /// Shows the part of a path from `start` on, which comes back to it.
    fn with_cycle(
        &mut self,
        mut diagnostic: Diagnostic,
        path: &Path,
        start: StateId,
        opening: Option<&Opening>,
    ) -> Diagnostic {
        let (before, round) =
            path.split_at(path.iter().rposition(|(state, _)| *state == start).unwrap_or(0));
        let mut states = round.iter().map(|(state, _)| *state);
        let place = states.clone().find(|&state| self.graph.may_choose(state)).or(states.next());
        if let Some(site) = place.and_then(|state| self.graph.site(state)) {
            diagnostic = diagnostic.label(site.span, "play comes back to here");
        }
        let Some(entry) = opening.and_then(|opening| self.along(opening, before)) else {
            return diagnostic;
        };
        let Some(line) = self.along(&entry, round) else { return diagnostic };
        let (program, mut moves) = (self.program.clone(), Vec::new());
        if line.tape.choices.len() == entry.tape.choices.len() {
            return diagnostic;
        }
        _ = line.replay(&mut self.whole_runner(), &mut |runner, number| {
            let (choice, answer) = (runner.choice().ok(), line.tape.choices[number]);
            moves.extend(choice.map(|it| excerpt(&it.to_short_json(&program, answer))));
            number + 1 < line.tape.choices.len()
        });
        let listed = |moves: &[String]| match moves.len().checked_sub(SHOWN_MOVES) {
            Some(more @ 1..) => format!("{} and {more} more", moves[..SHOWN_MOVES].join(", ")),
            _ => moves.join(", "),
        };
        diagnostic.notes.extend(match moves.split_at(entry.tape.choices.len().min(moves.len())) {
            (_, []) => None,
            ([], round) => Some(format!("these moves go round: {}", listed(round))),
            (first, round) => {
                Some(format!("after {}, these moves go round: {}", listed(first), listed(round)))
            }
        });
        diagnostic
    }
}
