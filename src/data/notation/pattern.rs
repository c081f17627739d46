//! A notation as a small program, and what running one leaves behind.

use crate::data::plan::ReaderId;

#[derive(Debug, Default)]
pub struct Pattern {
    /// Empty where the notation is too large to compile.
    pub ops: Vec<Op>,
    /// By op: the field that it helps to read, for errors.
    pub fields: Vec<Option<std::sync::Arc<str>>>,
    /// By op: its row in the table of positions that were tried, if it has one.
    pub memo_rows: Vec<Option<usize>>,
    pub memo_height: usize,
    /// Whether a literal holds a comma.
    pub has_comma: bool,
}

/// Each op takes some text and goes on to the next, or fails back to the latest choice.
#[derive(Debug)]
#[repr(u8)]
pub enum Op {
    Literal {
        text: Box<str>,
        any_case: bool,
    },
    LineEnd,
    Spaces {
        required: bool,
        crosses_lines: bool,
    },
    /// An `Int` or a `Number`.
    Numeral {
        node: ReaderId,
        form: Form,
    },
    Bool,
    /// The longest spelling of an enum that has only words.
    Word(ReaderId),
    /// The longest of the spellings that start at these ops and end in `Return`.
    Longest(Box<[usize]>),
    Return,
    /// A text that runs as far as it can.
    Text(TextEnd),
    /// Starts a text of as few characters as will do. `TextGrows` follows.
    TextStarts,
    TextGrows {
        crosses_lines: bool,
    },
    /// Goes on, and comes back to this op if that fails.
    Fork(usize),
    Jump(usize),
    JumpAtEnd(usize),
    /// Jumps if the number that comes next is followed by a separator.
    JumpIfParted(usize, Separators),
    Push(Token),
    /// Starts an item of a list that stands inside this many others.
    Item(u32),
    /// Fails if the latest such item took no text.
    ItemTookText(u32),
    /// Takes what parts two items, which may be nothing.
    Separator(Separators),
    EndList,
    /// Fails unless a comma, a line end or the end comes next.
    ItemEnds,
    /// The same, if the last thing read was a text.
    ItemEndsAfterText,
    /// Fails, so that an error here names this list's length.
    Length(ReaderId),
    /// Fails: this type has no notation.
    Unreadable(ReaderId),
    Done,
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
    CommaOrLine,
    AnySeparator,
}

#[derive(Clone, Copy, Debug)]
pub struct Separators {
    pub spaces: bool,
    pub commas: bool,
    pub lines: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Token {
    /// An `Int`, a `Bool` or a plain variant.
    Word(i64),
    Number([i64; 2]),
    Text(usize, usize),
    Absent,
    Present,
    Variant {
        ordinal: usize,
        spelling: usize,
    },
    Item {
        start: usize,
        depth: u32,
    },
    /// Of a list.
    End(usize),
}
