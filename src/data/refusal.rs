//! Why data was not read, and where in it. A warning has the same form.

use std::fmt::{Display, Write};
use std::ops::Range;

use super::Data;
use super::plan::{Collection, Kind, Node};
use crate::runtime::Fault;
use crate::source::RAISED_ELSEWHERE;
use crate::source::{Diagnostic, Help, Setting, Severity, Sources, Span};

/// Enough of a value to know it by, and short enough to leave a message on one line.
const EXCERPT_CHARACTERS: usize = 40;

/// A longer list of choices is no help to read.
const MAX_CHOICES: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The data does not fit its type.
    Data,
    /// A host's value has no meaning to a script, like NaN, and no key is yet blamed for it.
    Host,
    /// The host gave values where the script has no place for them.
    Call,
    /// The data was read, but perhaps not as it was meant.
    Warning,
    /// Steps or memory ran out, which says nothing about the data.
    Limit(Fault),
    /// What `Builder::complete` failed with.
    Script(Box<Diagnostic>),
}

#[derive(Clone, Debug)]
pub struct Refusal {
    pub cause: Cause,
    pub code: &'static str,
    /// Without the place.
    pub message: String,
    pub label: String,
    pub help: Option<Help>,
    /// In the data's text.
    pub range: Option<Range<usize>>,
    /// In a table, the line and the column's name.
    pub(super) cell: Option<String>,
    pub(super) column: Option<usize>,
    /// From the value that was being read, like `[2].damage`.
    path: String,
    /// The string in a host's value that `range` is in, and how much of `path` lies inside it.
    text: Option<(String, usize)>,
}

impl Refusal {
    #[cold]
    pub(super) fn new(code: &'static str, message: impl Into<String>) -> Box<Self> {
        Box::new(Self {
            cause: Cause::Data,
            code,
            message: message.into(),
            label: String::new(),
            help: None,
            range: None,
            cell: None,
            column: None,
            path: String::new(),
            text: None,
        })
    }

    #[cold]
    pub(super) fn wrong_type(node: &Node, found: &str) -> Box<Self> {
        Self::new("wrong-type", format!("expected {}, found {found}", wanted(node)))
    }

    #[cold]
    pub(super) fn outside(value: impl Display, bounds: impl Display) -> Box<Self> {
        Self::new("out-of-bounds", format!("{} is outside {bounds}", excerpt(&value.to_string())))
    }

    #[cold]
    pub(super) fn unreadable(reason: impl Into<String>) -> Box<Self> {
        Self::new("unreadable-value", reason)
    }

    #[cold]
    pub fn extra_inputs(wanted: usize, given: usize) -> Box<Self> {
        let message = format!("the script takes {wanted} inputs, but was given {given}");
        Self::new("extra-input", message).because(Cause::Call)
    }

    #[cold]
    pub fn params_by_name() -> Box<Self> {
        let message = "params are given by name, as a struct or a map";
        Self::new("params-by-name", message).because(Cause::Call)
    }

    pub(super) fn because(mut self: Box<Self>, cause: Cause) -> Box<Self> {
        self.cause = cause;
        self
    }

    pub(super) fn help(mut self: Box<Self>, help: impl Into<Help>) -> Box<Self> {
        self.help = Some(help.into());
        self
    }

    /// Gives it a place, unless it has a closer one.
    pub(super) fn at(mut self: Box<Self>, range: Range<usize>) -> Box<Self> {
        self.range.get_or_insert(range);
        self
    }

    /// Moves its place from a part of a text to the whole, in which that part starts at `start`.
    pub(super) fn shifted(mut self: Box<Self>, start: usize) -> Box<Self> {
        self.range = self.range.take().map(|range| range.start + start..range.end + start);
        self
    }

    #[cold]
    pub(super) fn in_field(mut self: Box<Self>, name: &str) -> Box<Self> {
        // Only a tuple's items have digits for names.
        let is_item = name.starts_with(|first: char| first.is_ascii_digit());
        self.prefix_path(&if is_item { format!("[{name}]") } else { format!(".{name}") });
        self
    }

    #[cold]
    pub(super) fn in_item(mut self: Box<Self>, index: impl Display) -> Box<Self> {
        self.prefix_path(&format!("[{index}]"));
        self
    }

    #[cold]
    pub(super) fn in_entry(self: Box<Self>, key: &str) -> Box<Self> {
        self.in_item(format_args!("\"{}\"", excerpt(key)))
    }

    pub(super) fn prefix_path(&mut self, step: &str) {
        self.path.insert_str(0, step);
    }

    pub(super) fn without_path(mut self: Box<Self>) -> Box<Self> {
        self.path.clear();
        self
    }

    #[cold]
    pub(super) fn in_text(mut self: Box<Self>, text: &str) -> Box<Self> {
        self.text = Some((text.into(), self.path.len()));
        self
    }

    /// Whether the run is undecided, rather than the data wrong.
    pub fn is_limit(&self) -> bool {
        matches!(self.cause, Cause::Limit(_))
    }

    /// Like `attacks[2].damage`, where `root` is `attacks`. It is empty for an object of inputs.
    pub fn path(&self, root: &str) -> String {
        format!("{root}{}", self.path).trim_start_matches('.').to_owned()
    }

    /// The message after its place.
    pub fn describe(&self, root: &str) -> String {
        match (&self.cell, self.path(root)) {
            (Some(cell), _) => format!("{cell}: {}", self.message),
            (None, path) if path.is_empty() => self.message.clone(),
            (None, path) => format!("`{path}`: {}", self.message),
        }
    }

    /// Points into the text of `data`, which it adds to `sources`. `root` names what was read.
    pub fn to_diagnostic(&self, root: &str, data: &Data, sources: &mut Sources) -> Diagnostic {
        let name = match data {
            Data::File(name, _) => name,
            _ if root.is_empty() => "input",
            _ => root,
        };
        self.diagnostic(root, data.text().map(|text| (name, text)), sources)
    }

    /// A host's value has no text to point into but its strings, which go by their paths.
    pub fn to_host_diagnostic(&self, sources: &mut Sources) -> Diagnostic {
        let file = self.text.as_ref().map(|(text, inside)| {
            (self.path[..self.path.len().saturating_sub(*inside)].trim_start_matches('.'), &**text)
        });
        self.diagnostic("", file, sources)
    }

    fn diagnostic(
        &self,
        root: &str,
        file: Option<(&str, &str)>,
        sources: &mut Sources,
    ) -> Diagnostic {
        let mut diagnostic = match &self.cause {
            Cause::Script(failure) => match self.path(root) {
                path if path.is_empty() => Diagnostic::clone(failure),
                path => Diagnostic::clone(failure).note(format!("while reading `{path}`")),
            },
            _ => Diagnostic::error(self.code, self.describe(root)),
        };
        if self.cause == Cause::Warning {
            diagnostic.severity = Severity::Warning;
        }
        diagnostic.help = diagnostic.help.or_else(|| self.help.clone());
        let (Some(range), Some((name, text)), false) = (&self.range, file, self.is_limit()) else {
            return diagnostic;
        };
        let known = sources.files().find(|(_, file)| file.name == name && file.text == text);
        let known = known.map(|(id, _)| id);
        let file = known.unwrap_or_else(|| sources.add(name, text));
        let label = if self.label.is_empty() { "here" } else { &self.label };
        diagnostic.label(Span::new(file, range.start, range.end), label)
    }
}

impl From<Fault> for Box<Refusal> {
    #[cold]
    fn from(fault: Fault) -> Self {
        let refusal = match fault {
            Fault::OutOfSteps => Refusal::new("step-limit", "reading this takes too many steps")
                .help(
                    Help::from("raise the limit with ")
                        .setting(Setting::MaxSteps)
                        .otherwise(RAISED_ELSEWHERE),
                ),
            _ => Refusal::new("memory-limit", "reading this takes too much memory").help(
                Help::from("raise the limit with ")
                    .setting(Setting::MaxMemory)
                    .otherwise(RAISED_ELSEWHERE),
            ),
        };
        refusal.because(Cause::Limit(fault))
    }
}

/// What a type is read from, in words.
pub fn wanted(node: &Node) -> String {
    let name = &node.name;
    match &node.kind {
        Kind::Int(plan) if plan.bounds.is_any() => "a whole number".into(),
        Kind::Int(_) => format!("a whole number in {name}"),
        Kind::Number(bounds) if bounds.is_any() => "a number".into(),
        Kind::Number(_) => format!("a number in {name}"),
        Kind::Bool => "`true` or `false`".into(),
        Kind::Date => "a date like `2024-03-31`".into(),
        Kind::Text => "a text".into(),
        Kind::Record(fields, _) if fields.are_inputs => "an object keyed by input name".into(),
        Kind::List(plan) if matches!(plan.makes, Collection::Map { .. }) => {
            format!("`{name}` as an object or an array of pairs")
        }
        Kind::List(_) => format!("`{name}` as an array"),
        Kind::Record(fields, _) if fields.is_tuple => format!("`{name}` as an array"),
        Kind::Record(_, notations) if notations.is_empty() => {
            format!("`{name}` as an object or an array")
        }
        _ => format!("`{name}`"),
    }
}

/// The start of a text, safe to show: what a terminal would act on or hide is written as an escape.
pub fn excerpt(text: &str) -> String {
    let mut shown = String::new();
    for (count, character) in text.chars().enumerate() {
        match character {
            _ if count == EXCERPT_CHARACTERS => return shown + "…",
            '\u{a0}'
            | '\u{200b}'
            | '\u{200e}'
            | '\u{200f}'
            | '\u{2028}'..='\u{202f}'
            | '\u{2066}'..='\u{2069}'
            | '\u{feff}' => {
                let _ = write!(shown, "{}", character.escape_unicode());
            }
            _ if character.is_control() => shown.extend(character.escape_default()),
            _ => shown.push(character),
        }
    }
    shown
}

pub fn quoted(text: &str) -> String {
    if text.is_empty() { "nothing".into() } else { format!("`{}`", excerpt(text)) }
}

/// `a, b or c`.
pub fn one_of(choices: impl IntoIterator<Item = String>) -> String {
    let mut distinct = Vec::new();
    for choice in choices {
        if distinct.len() == MAX_CHOICES {
            distinct.push("others".into());
            break;
        }
        if !distinct.contains(&choice) {
            distinct.push(choice);
        }
    }
    match distinct.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, rest)) => format!("{} or {last}", rest.join(", ")),
        None => "nothing".into(),
    }
}
