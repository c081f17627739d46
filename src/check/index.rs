//! What each name in a script means, kept for the editor.

use super::builtins::BUILTINS;
use super::tree::{ActionId, FunctionId, RuleId, Script, VarId};
use crate::source::{FileId, Span};
use crate::types::{EnumId, Field, RecordId, Shape, Type};

/// Something that a name can mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Var(VarId),
    Function(FunctionId),
    Action(ActionId),
    Rule(RuleId),
    /// A rule that a variant drops, by its position in `Index::dropped`.
    Dropped(usize),
    Record(RecordId),
    Enum(EnumId),
    /// By its position in `Index::aliases`.
    Alias(usize),
    Field(RecordId, usize),
    Variant(EnumId, usize),
    VariantField(EnumId, usize, usize),
    /// An unnamed record's field, by its position in `Index::members`.
    Member(usize),
    /// By its position in `BUILTINS`.
    Builtin(usize),
    /// `now`, or a built-in type.
    Word(&'static str),
}

#[derive(Clone, Copy, Debug)]
pub struct Occurrence {
    pub span: Span,
    pub symbol: Symbol,
}

#[derive(Clone, Debug)]
pub struct Alias {
    pub name: String,
    pub span: Span,
    pub doc: Option<String>,
    pub shape: Shape,
}

#[derive(Clone, Debug, Default)]
pub struct Index {
    /// Every name that was understood, declarations included, in no order.
    pub occurrences: Vec<Occurrence>,
    pub aliases: Vec<Alias>,
    pub members: Vec<(String, Type)>,
    /// The path of each `use` and `extends`, and the file that it names.
    pub links: Vec<(Span, FileId)>,
    /// Each name that overrides, drops or stands beside one of a base's, and that one.
    pub originals: Vec<(Span, Span)>,
    pub dropped: Vec<(String, Span)>,
    /// What could stand at the cursor of `check_at`.
    pub candidates: Vec<Symbol>,
}

/// The parts of a declaration that every kind has.
pub struct Declaration<'a> {
    pub name: &'a str,
    /// Of the name. What is built in has none.
    pub span: Option<Span>,
    pub doc: Option<&'a str>,
}

impl Index {
    /// The name that holds this offset, or ends at it.
    pub fn at(&self, file: FileId, offset: usize) -> Option<Occurrence> {
        let touches = |found: &&Occurrence| {
            found.span.file == file
                && (found.span.start as usize..=found.span.end as usize).contains(&offset)
        };
        self.occurrences.iter().find(touches).copied()
    }

    pub fn declaration<'a>(&'a self, script: &'a Script, symbol: Symbol) -> Declaration<'a> {
        macro_rules! declared {
            ($item:expr) => {{
                let item = &$item;
                Declaration { name: &item.name, span: Some(item.span), doc: item.doc.as_deref() }
            }};
        }
        let field = |field: &'a Field| declared!(*field);
        let built_in = |name, doc| Declaration { name, span: None, doc };
        let types = &script.types;
        match symbol {
            Symbol::Var(id) => declared!(script[id]),
            Symbol::Function(id) => declared!(script[id]),
            Symbol::Action(id) => declared!(script[id]),
            Symbol::Rule(id) => declared!(script[id]),
            Symbol::Dropped(at) => {
                let (name, span) = &self.dropped[at];
                Declaration { name, span: Some(*span), doc: None }
            }
            Symbol::Record(id) => declared!(types[id]),
            Symbol::Enum(id) => declared!(types[id]),
            Symbol::Alias(at) => declared!(self.aliases[at]),
            Symbol::Field(id, at) => field(&types[id].fields[at]),
            Symbol::Variant(id, at) => declared!(types[id].variants[at]),
            Symbol::VariantField(id, variant, at) => field(&types[id].variants[variant].fields[at]),
            Symbol::Member(at) => built_in(&self.members[at].0, None),
            Symbol::Builtin(at) => built_in(BUILTINS[at].name, Some(BUILTINS[at].doc)),
            Symbol::Word(word) => built_in(word, word_doc(word)),
        }
    }
}

fn word_doc(word: &str) -> Option<&'static str> {
    Some(match word {
        "now" => "The timeline's current tick.",
        "Int" => "A whole number of 64 bits. Overflow is an error.",
        "Number" => "An exact fraction, or a double where that does not fit.",
        "Bool" => "`true` or `false`.",
        "Text" => "Unicode text.",
        "Date" => "A calendar day, with `.year`, `.month`, `.day` and `.weekday` (Monday is 1).",
        "Set" => "`Set<T>`: distinct members, in ascending order.",
        "Map" => "`Map<K, V>`: a value for each key, in ascending order of keys.",
        _ => return None,
    })
}
