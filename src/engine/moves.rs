//! The moves of a choice: listing them, and finding the one that was given.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::tracing::Inspector;
use super::{Error, ErrorKind, Program, Runner, Shown};
use crate::check::tree::{RuleId, VarId};
use crate::data::{Data, Outline, excerpt};
use crate::ir::Service;
use crate::runtime::Fault;
use crate::source::{Diagnostic, Span};
use crate::types::{Shape, Type, Value};

/// A message lists at most this many legal moves.
const LISTED_MOVES: usize = 8;

/// Who makes the choices for which no move was given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Play {
    #[default]
    Best,
    /// Every move is equally likely.
    Random,
    /// A walk tries every move, and a single run takes one by chance.
    Any,
    /// The run pauses, and its caller answers.
    Asked,
}

/// The moves that are made first, each as JSON.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Moves(pub Arc<[String]>);

impl Moves {
    /// The error says why this is no JSON array.
    pub fn parse(json: &str) -> Result<Self, String> {
        match Outline::of(json).map_err(|refusal| refusal.message)? {
            Outline::Array(moves) => Ok(Self(moves.into_iter().map(str::to_owned).collect())),
            _ => Err("moves are a JSON array, like [4, 1] or [{\"cell\": 4}]".into()),
        }
    }

    pub fn to_json(&self) -> String {
        format!("[{}]", self.0.join(","))
    }
}

/// A choice at which a run has paused.
#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    pub rule: RuleId,
    /// Of each move.
    pub ty: Type,
    /// By match, so some may be equal.
    pub moves: Vec<Value>,
    /// With `Play::Asked`, as is the next.
    pub player: Option<Shown>,
    /// Each name in scope. `now` has none.
    pub scene: Vec<(Option<VarId>, Shown)>,
}

impl Choice {
    /// The first match of each move.
    pub fn distinct(&self) -> Vec<u64> {
        let mut seen = FxHashSet::default();
        (0..)
            .zip(&self.moves)
            .filter(|(_, it)| seen.insert(*it))
            .map(|(answer, _)| answer)
            .collect()
    }

    pub fn to_json(&self, program: &Program, answer: u64) -> String {
        program.script().types.to_json(&self.moves[answer as usize], &self.ty)
    }

    /// As `to_json`, but a move of one name is its bare value.
    pub fn to_short_json(&self, program: &Program, answer: u64) -> String {
        match (&self.moves[answer as usize], &self.ty) {
            (Value::Record(values), Type::Unnamed(names)) if names.len() == 1 => {
                let bare = program.script().types.to_json(&values[0], &names[0].1);
                if self.is_whole(&bare) { self.to_json(program, answer) } else { bare }
            }
            _ => self.to_json(program, answer),
        }
    }

    /// Whether this is an object of the move's names, and no bare value.
    fn is_whole(&self, json: &str) -> bool {
        match (&self.ty, Outline::of(json)) {
            (Type::Unnamed(names), _) if names.len() != 1 => true,
            (Type::Unnamed(names), Ok(Outline::Object(members))) => {
                matches!(&members[..], [(key, _)] if *key == names[0].0)
            }
            _ => false,
        }
    }

    fn legal_moves(&self, program: &Program) -> String {
        let answers = self.distinct();
        let listed = answers.iter().take(LISTED_MOVES);
        let listed: Vec<_> = listed.map(|&it| excerpt(&self.to_short_json(program, it))).collect();
        match answers.len() - listed.len() {
            0 => format!("the legal moves are {}", listed.join(", ")),
            more => format!("the legal moves are {} and {more} more", listed.join(", ")),
        }
    }
}

/// Whether two texts of JSON are alike but for their spaces and the order of their keys.
fn is_same_json(a: &str, b: &str) -> bool {
    match (Outline::of(a), Outline::of(b)) {
        (Ok(Outline::Array(a)), Ok(Outline::Array(b))) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same_json(a, b))
        }
        (Ok(Outline::Object(a)), Ok(Outline::Object(b))) => {
            let is_in_b = |(key, a): &(String, &str)| {
                b.iter().any(|it| it.0 == *key && is_same_json(a, it.1))
            };
            a.len() == b.len() && a.iter().all(is_in_b)
        }
        (a, b) => a.ok() == b.ok(),
    }
}

impl Runner {
    /// The choice at which the run has halted, which must have a menu.
    pub(super) fn choice(&mut self) -> Result<Choice, Error> {
        let mut run = Inspector { compiled: &self.compiled, machine: &mut self.execution.machine };
        let choice = read_menu(&mut run);
        choice.map_err(|fault| self.execution.error_outside(&self.compiled, fault))
    }

    /// The match that a given move names. It is the run's move of this number, from 0.
    pub(super) fn answer_for(&mut self, given: &str, number: usize) -> Result<u64, Error> {
        let (choice, program) = (self.choice()?, self.program.clone());
        let whole = match &choice.ty {
            Type::Unnamed(names) if !choice.is_whole(given) => {
                format!("{{\"{}\":{given}}}", names[0].0)
            }
            _ => given.to_owned(),
        };
        // What a `state` field holds cannot be read in, so a move may also be given as it is listed.
        let read = self.read_value("move", &Shape::of(&choice.ty), &Data::Json(&whole));
        let mut answers = 0..choice.moves.len() as u64;
        let found = (read.as_ref().ok())
            .and_then(|read| answers.clone().find(|&it| choice.moves[it as usize] == *read))
            .or_else(|| answers.find(|&it| is_same_json(&choice.to_json(&program, it), &whole)));
        found.ok_or_else(|| {
            let (rule, given) = (&program.script()[choice.rule], excerpt(given.trim()));
            let message =
                format!("move {}, {given}, is not legal in rule `{}`", number + 1, rule.name);
            let mut illegal = Diagnostic::error("illegal-move", message)
                .label(rule.span, "the run had come to this choice")
                .help(choice.legal_moves(&program));
            illegal.notes.extend(read.err().map(|error| error.first().message.clone()));
            self.error(ErrorKind::Refused, illegal)
        })
    }

    /// For a run that has ended after this many of its moves.
    pub(super) fn check_moves_made(&self, moves: &Moves, made: usize) -> Result<(), Error> {
        let Some(first) = moves.0.get(made) else { return Ok(()) };
        let message = format!(
            "move {}, {}, is left over: the game has ended",
            made + 1,
            excerpt(first.trim())
        );
        let span = self.compiled.script.result.as_ref().map_or(Span::default(), |it| it.value.span);
        let left_over =
            Diagnostic::error("move-left-over", message).label(span, "the run had come to here");
        Err(self.error(ErrorKind::Refused, left_over))
    }

    /// For a choice that neither a given move nor a goal decides.
    pub(super) fn move_needed(&mut self, number: usize) -> Error {
        let choice = match self.choice() {
            Ok(choice) => choice,
            Err(error) => return error,
        };
        let rule = &self.compiled.script[choice.rule];
        let message = format!(
            "rule `{}` needs move {}, and no goal says which is best",
            rule.name,
            number + 1
        );
        let needed = Diagnostic::error("missing-move", message)
            .label(rule.span, "the run had come to this choice")
            .note(choice.legal_moves(&self.program))
            .help("give every move with `--moves` (in a test, `playing`), or add `maximize …` or `minimize …`");
        self.error(ErrorKind::Usage, needed)
    }

    fn error(&self, kind: ErrorKind, diagnostic: Diagnostic) -> Error {
        Error::new(kind, vec![diagnostic], self.compiled.sources.clone())
    }
}

fn read_menu(run: &mut Inspector) -> Result<Choice, Fault> {
    let code = run.compiled.executable.code();
    let Some(Service::Choose { menu: Some(menu), shown, .. }) = code.service(run.machine.pc) else {
        unreachable!("a run that may be asked for its moves has menus")
    };
    let (menu, list, shown) =
        (&code.interface.menus[*menu as usize], run.word(shown, 0), &shown[1..]);
    let matches = run.machine.heap.items(list, menu.stride as usize).to_vec();
    let moves = (matches.chunks_exact(menu.stride as usize))
        .map(|words| Ok(run.export(&words[menu.words.range()], &menu.ty)?.value))
        .collect::<Result<_, Fault>>()?;
    let scene = (menu.scene.iter())
        .map(|(var, typed)| Ok((*var, run.shown(shown, typed)?)))
        .collect::<Result<_, Fault>>()?;
    let player = menu.player.as_ref().map(|player| run.shown(shown, player)).transpose()?;
    Ok(Choice { rule: menu.rule, ty: menu.ty.clone(), moves, player, scene })
}
