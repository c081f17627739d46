//! A notation as a small program.
//!
//! A `slot` is where a word goes, from the start of the innermost list's item, or outside any list
//! from the start of the value.

use std::sync::Arc;

use super::lexical::WordIndex;
use super::starts::Starts;
use crate::data::plan::ReaderId;
use crate::types::{Count, Room};

#[derive(Debug, Default)]
pub struct Pattern {
    /// Empty where the notation is too large to compile.
    pub ops: Vec<Op>,
    /// By op: what it helps to read, for errors.
    pub places: Vec<Arc<Place>>,
    /// By op: how the positions at which it was tried are remembered, if they are.
    pub memos: Vec<Option<Memo>>,
    pub memo_height: usize,
    /// Whether a literal holds a comma.
    pub has_comma: bool,
    pub has_counts: bool,
}

#[derive(Debug, Default)]
pub struct Place {
    /// The innermost field, which may hold the list.
    pub field: Option<String>,
    /// The fields that lead here from the list's item.
    pub path: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Memo {
    pub row: usize,
    /// Where what follows depends on counts: the fields that hold them.
    pub counts: Option<Box<[Address]>>,
}

/// A slot of the value, or of the item that is being read inside `depth` lists.
#[derive(Clone, Copy, Debug)]
pub struct Address {
    pub depth: usize,
    pub slot: usize,
}

/// How many items a list must have.
#[derive(Clone, Copy, Debug)]
pub enum Total {
    Fixed(i64),
    Counted(Count, Address),
}

/// Each op takes some text and goes on to the next, or fails back to the latest choice.
#[derive(Debug)]
#[repr(u8)]
pub enum Op {
    Literal {
        text: Box<str>,
        any_case: bool,
    },
    /// So many line ends, and the spaces before each.
    LineEnds(usize),
    /// `may_be_taken`: trimming, a separator or the space before may have had this one.
    Spaces {
        required: bool,
        crosses_lines: bool,
        may_be_taken: bool,
    },
    /// An `Int` or a `Number`. Plain digits within `plain` need no more checking.
    Numeral {
        slot: usize,
        node: ReaderId,
        form: Form,
        plain: (i64, i64),
    },
    Bool {
        slot: usize,
    },
    Date {
        slot: usize,
    },
    /// The longest spelling of an enum that has only words.
    Word {
        slot: usize,
        words: Arc<WordIndex>,
    },
    /// The longest of the spellings that start at these ops and end in `Return`.
    Longest {
        slot: usize,
        width: usize,
        starts: Box<[usize]>,
    },
    Return,
    /// A text that runs as far as it can, or else exactly `until` something.
    Text {
        slot: usize,
        end: TextEnd,
        marks: Marks,
        until: Option<Box<str>>,
    },
    /// Starts a text of as few characters as will do. `TextGrows` follows.
    TextStarts {
        slot: usize,
    },
    TextGrows {
        crosses_lines: bool,
        marks: Marks,
    },
    /// Marks a `T?` as present.
    Present {
        slot: usize,
    },
    /// Starts a value afresh, since a reading that was given up may have written some of it.
    Reset {
        slot: usize,
        width: usize,
        first: i64,
    },
    Complete(Box<Completion>),
    /// Goes on, and comes back to `other` if that fails. `starts` is for each of the two ways.
    Fork {
        other: usize,
        starts: [Starts; 2],
    },
    Jump(usize),
    JumpAtEnd(usize),
    JumpIfNone(usize, Total),
    /// Jumps if the number that comes next is followed by a separator, and is not the whole list.
    JumpIfParted(usize, Box<Separators>),
    Open(Box<List>),
    /// Starts an item. It is `noted` in the trail if items have lists between them, or if there
    /// have been `most`.
    Item {
        width: usize,
        most: usize,
        noted: bool,
    },
    /// Fails if the item took no text.
    ItemTookText,
    /// Takes what parts two items, which may be nothing.
    Separator(Separators),
    /// Takes that too and goes back to `top`, unless the list is over.
    Again {
        top: usize,
        by: Separators,
        until: Until,
    },
    Close {
        gathers: bool,
    },
    /// Fails unless a comma, a line end or the end comes next.
    ItemEnds(Marks),
    /// The same, if the last thing read was a text.
    ItemEndsAfterText(Marks),
    /// Fails unless there is an empty line somewhere in the text.
    HasEmptyLine,
    /// Fails, so that an error here names this list's length.
    Length(ReaderId),
    /// Fails: this type has no notation.
    Unreadable(ReaderId),
    Done,
}

/// The separators that the lists round a text were given.
pub type Marks = Box<[Box<str>]>;

#[derive(Debug)]
pub struct List {
    pub node: ReaderId,
    pub slot: usize,
    /// How many lists hold its items.
    pub depth: usize,
    pub total: Option<Total>,
    /// Its count, as the script writes it.
    pub count: Option<String>,
    /// Whether a comma or space in it may have been meant as part of a number.
    pub is_doubted: bool,
}

/// What a record or variant still needs once its notation has been read.
#[derive(Debug)]
pub struct Completion {
    pub node: ReaderId,
    pub ordinal: usize,
    pub slot: usize,
    /// By field.
    pub given: Box<[bool]>,
    /// The fields that take their default if they are absent.
    pub defaulted: Box<[usize]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Until {
    End,
    Total,
    /// A `Fork` before it is the way out.
    Choice,
}

/// How much text a number may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    AtMost(usize),
    /// All the digits there are, and a `Number`'s fraction.
    Digits,
    /// A fraction and an exponent too: it is a whole item, so nothing else could want them.
    Full,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextEnd {
    End,
    Line,
    CommaOrLine,
    AnySeparator,
}

#[derive(Clone, Debug)]
pub struct Separators {
    pub spaces: bool,
    pub commas: bool,
    pub room: Room,
    pub needs: Needs,
}

/// What two items must have between them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Needs {
    Nothing,
    LineEnd,
    EmptyLine,
    Mark(Box<str>),
}

impl Op {
    /// Where it may go other than on or back.
    pub fn target(&mut self) -> Option<&mut usize> {
        match self {
            Op::Fork { other: to, .. }
            | Op::Jump(to)
            | Op::JumpAtEnd(to)
            | Op::JumpIfNone(to, _)
            | Op::JumpIfParted(to, _) => Some(to),
            _ => None,
        }
    }
}
