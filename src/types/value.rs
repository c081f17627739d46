//! A value outside a run: a result, a param, an entry of a trace.

use super::Date;
use crate::number::Number;

/// Its `Type` gives it names. Two values of one type compare as the language orders them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    /// A present `T?` is just the `T`.
    None,
    Bool(bool),
    Int(i64),
    Number(Number),
    Text(String),
    Date(Date),
    List(Vec<Value>),
    /// In ascending order.
    Set(Vec<Value>),
    /// In ascending order of keys.
    Map(Vec<(Value, Value)>),
    /// Named or unnamed: every field in declared order, `state` fields included.
    Record(Vec<Value>),
    /// The variant's ordinal, and its fields.
    Variant(usize, Vec<Value>),
}

/// How a hole in a text shows its value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Format {
    /// `{x:.2}`
    pub places: Option<usize>,
    pub padding: Option<(Padding, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Padding {
    /// `{x:02}`
    Zeros,
    /// `{x:<9}`
    SpacesAfter,
    /// `{x:>9}`
    SpacesBefore,
}
