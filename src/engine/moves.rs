//! The moves of a choice: listing them, and finding the one that was given.

use std::borrow::Cow;
use std::ops::{Deref, Range};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::compiled::{Compiled, MoveReader, Question};
use super::tracing::Inspector;
use super::{Error, ErrorKind, Program, Runner, Shown};
use crate::check::tree::VarId;
use crate::data::{Data, Outline, excerpt};
use crate::ir::Service;
use crate::runtime::{Fault, Word};
use crate::source::{Diagnostic, Span};
use crate::source::{Help, Setting};
use crate::ssa::{Menu, Typed};
use crate::types::{Shape, Type, Types, Value};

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

/// Draws a value from this seed, in the manner that suits this play, unless it would be too large.
pub type Asker = fn(&Types, &Shape, Play, u64) -> Option<Value>;

/// The moves that are made first, each as JSON.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Moves(pub Arc<[String]>);

impl Moves {
    /// The error says why this is no JSON array.
    pub fn parse(json: &str) -> Result<Self, String> {
        const FORM: &str = "moves are a JSON array, like [4, 1] or [{\"cell\": 4}]";
        match Outline::of(json).map_err(|refusal| format!("{FORM}; {}", refusal.message))? {
            Outline::Array(moves) => Ok(Self(moves.into_iter().map(str::to_owned).collect())),
            _ => Err(FORM.into()),
        }
    }

    pub fn to_json(&self) -> String {
        format!("[{}]", self.0.join(","))
    }
}

/// A choice at which a run has paused.
#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    question: Arc<Question>,
    /// The values of the names, one match after another. Some matches may be equal moves.
    values: Vec<Value>,
    matches: usize,
    /// With `Play::Asked`, as is the next.
    pub player: Option<Shown>,
    /// Each name in scope. `now` has none.
    pub scene: Vec<(Option<VarId>, Shown)>,
    /// How many values an `ask` has turned down.
    pub tries: u64,
}

impl Deref for Choice {
    type Target = Question;

    #[inline]
    fn deref(&self) -> &Question {
        &self.question
    }
}

/// Enough for most choices to need no list of their own.
static FIRST_MATCHES: [u64; 256] = {
    let (mut all, mut at) = ([0; 256], 0);
    while at < all.len() {
        all[at] = at as u64;
        at += 1;
    }
    all
};

impl Choice {
    /// At a menu that is plain, from the words of its matches and of its player.
    pub(super) fn of_words(compiled: &Compiled, menu: usize, words: &[Word], player: Word) -> Self {
        let (code, question) =
            (compiled.executable.code(), compiled.move_readers[menu].question.clone());
        let (menu, types) = (&code.interface.menus[menu], &compiled.script.types);
        let matches = words.chunks_exact(menu.words.width as usize);
        let player = menu.player.as_ref().map(|Typed { ty, .. }| {
            let mut values = code.layouts.export_plain(
                [&[player][..]],
                &[(String::new(), Shape::of(ty))],
                types,
            );
            Shown { value: values.swap_remove(0), ty: ty.clone() }
        });
        let values = code.layouts.export_plain(matches.clone(), question.fields(), types);
        Self { question, values, matches: matches.len(), player, scene: Vec::new(), tries: 0 }
    }

    pub fn matches(&self) -> Range<u64> {
        0..self.matches as u64
    }

    /// The value of each name in one match.
    #[inline]
    pub fn values(&self, answer: u64) -> &[Value] {
        &self.values[answer as usize * self.names..][..self.names]
    }

    pub fn made(&self, answer: u64) -> Value {
        Value::Record(self.values(answer).to_vec())
    }

    /// The first match of each move.
    #[inline]
    pub fn distinct(&self) -> Cow<'static, [u64]> {
        // Most sources ascend, and then no two are equal.
        let ascends = match &self.values[..] {
            _ if self.names != 1 => {
                self.matches().is_sorted_by(|&a, &b| self.values(a) < self.values(b))
            }
            all => all.is_sorted_by(|a, b| {
                matches!((a, b), (Value::Int(a), Value::Int(b)) if a < b) || a < b
            }),
        };
        if let Some(all) = FIRST_MATCHES.get(..self.matches).filter(|_| ascends) {
            return all.into();
        }
        let mut seen = FxHashSet::default();
        self.matches().filter(|&it| seen.insert(self.values(it))).collect()
    }

    pub fn to_json(&self, program: &Program, answer: u64) -> String {
        program.script().types.to_json(&self.made(answer), &self.ty)
    }

    /// As `to_json`, but a move of one name is its bare value.
    pub fn to_short_json(&self, program: &Program, answer: u64) -> String {
        self.short_json(program, &self.made(answer))
    }

    pub fn short_json(&self, program: &Program, made: &Value) -> String {
        let types = &program.script().types;
        let bare = match (made, &self.ty) {
            (Value::Record(values), Type::Unnamed(names)) if names.len() == 1 => {
                Some(types.to_json(&values[0], &names[0].1))
            }
            _ => None,
        };
        bare.filter(|bare| !self.is_whole(bare)).unwrap_or_else(|| types.to_json(made, &self.ty))
    }

    /// A given move as an object of its names.
    pub(super) fn whole(&self, given: &str) -> String {
        match &self.ty {
            Type::Unnamed(names) if !self.is_whole(given) => {
                format!("{{\"{}\":{given}}}", names[0].0)
            }
            _ => given.to_owned(),
        }
    }

    /// The first match of a move that has been read, and that was given as this JSON if as any.
    /// What a `state` field holds cannot be read in, so a move that has one is found as it is listed,
    /// or else by its other fields if those tell it from the rest.
    pub(super) fn find(
        &self,
        program: &Program,
        read: Option<&Value>,
        whole: Option<&str>,
    ) -> Option<u64> {
        let types = &program.script().types;
        let listed = || {
            let is_same =
                |&it: &u64| whole.is_some_and(|all| is_same_json(&self.to_json(program, it), all));
            self.matches().find(is_same)
        };
        if !types.holds_state(&self.ty) {
            let is_read =
                |&it: &u64| matches!(read, Some(Value::Record(own)) if own == self.values(it));
            return self.matches().find(is_read).or_else(listed);
        }
        listed().or_else(|| {
            let wanted = types.input_json(read?, &self.ty);
            let is_alike = |&it: &u64| types.input_json(&self.made(it), &self.ty) == wanted;
            match Vec::from_iter(self.distinct().iter().copied().filter(is_alike))[..] {
                [only] => Some(only),
                _ => None,
            }
        })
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

    pub(super) fn legal_moves(&self, program: &Program) -> String {
        if let Some(shape) = &self.asked {
            return format!("it asks for {}", program.script().types.shape_name(shape));
        }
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
    #[inline]
    pub(super) fn choice(&mut self) -> Result<Choice, Error> {
        let mut run = Inspector { compiled: &self.compiled, machine: &mut self.execution.machine };
        let choice = read_menu(&mut run);
        choice.map_err(|fault| self.execution.error_outside(&self.compiled, fault))
    }

    /// That of the choice at which the run has halted, with its index.
    #[inline]
    pub(super) fn menu(&self) -> Option<(&Menu, usize)> {
        let code = self.compiled.executable.code();
        let Service::Choose { menu, .. } = code.service(self.execution.machine.pc)? else {
            return None;
        };
        menu.map(|index| (&code.interface.menus[index as usize], index as usize))
    }

    pub(super) fn move_reader(&self) -> &MoveReader {
        let (_, index) = self.menu().expect("a run that may be given moves has menus");
        &self.compiled.move_readers[index]
    }

    pub(super) fn read_move(&mut self, whole: &str) -> Result<Value, Error> {
        self.read_move_data(&Data::Json(whole))
    }

    /// Works out the defaults and `state` fields of a value that was drawn for an `ask`.
    pub(super) fn read_drawn_move(&mut self, drawn: Value) -> Result<Value, Error> {
        self.read_move_data(&Data::Value(&Value::Record(vec![drawn])))
    }

    /// The match that a given move names. It is the run's move of this number, from 0.
    pub(super) fn answer_for(&mut self, given: &str, number: usize) -> Result<u64, Error> {
        let (choice, program) = (self.choice()?, self.program.clone());
        let whole = choice.whole(given);
        let read = self.read_move(&whole);
        let found = choice.find(&program, read.as_ref().ok(), Some(&whole));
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
        let (why, cure) = match self.compiled.has_asks {
            true => ("no move is best in a script with `ask`", "use `houserules play`"),
            false => ("no goal says which is best", "add `maximize …` or `minimize …`"),
        };
        let message = format!("rule `{}` needs move {}, and {why}", rule.name, number + 1);
        let needed = Diagnostic::error("missing-move", message)
            .label(rule.span, "the run had come to this choice")
            .note(choice.legal_moves(&self.program))
            .help(
                Help::from("give every move with ")
                    .setting(Setting::Moves)
                    .then(" (in a test, `playing`), or ")
                    .then(cure),
            );
        self.error(ErrorKind::Usage, needed)
    }

    pub(super) fn error(&self, kind: ErrorKind, diagnostic: Diagnostic) -> Error {
        Error::new(kind, vec![diagnostic], self.compiled.sources.clone())
    }
}

#[inline]
fn read_menu(run: &mut Inspector) -> Result<Choice, Fault> {
    let code = run.compiled.executable.code();
    let Some(Service::Choose { menu: Some(menu), shown, .. }) = code.service(run.machine.pc) else {
        unreachable!("a run that may be asked for its moves has menus")
    };
    let (question, types) =
        (&run.compiled.move_readers[*menu as usize].question, &run.compiled.script.types);
    let (menu, first, shown) =
        (&code.interface.menus[*menu as usize], run.word(shown, 0), &shown[1..]);
    let (list, tries) = if menu.asked.is_none() { (first, 0) } else { (0, first as u64) };
    let heap = &mut run.machine.heap;
    let (stride, start) = (menu.stride.max(1) as usize, menu.words.start as usize);
    let values = heap.export_columns(list, stride, start, question.fields(), types)?;
    let matches = heap.len(list);
    let mut scene = Vec::new();
    for (var, typed) in &menu.scene {
        scene.push((*var, run.shown(shown, typed)?));
    }
    let player = menu.player.as_ref().map(|player| run.shown(shown, player)).transpose()?;
    Ok(Choice { question: question.clone(), values, matches, player, scene, tries })
}
