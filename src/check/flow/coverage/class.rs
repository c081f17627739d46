//! Splits a column's values into classes that no pattern in it tells apart, and names one of each.

use std::collections::BTreeSet;
use std::ops::Range;

use super::cell::{Cell, Cut, Side, int_cuts, number_cuts};
use crate::number::Number;
use crate::types::{Field, Shape, Types, Value};

pub enum Classes<'a> {
    /// The stretches between neighbouring cuts.
    Stretches(Vec<Cut>),
    /// Each of these, in order, and then every other value.
    Values(Vec<&'a Value>),
    Cases(usize),
    /// Lists of these lengths, in order. Each stands for the longer ones before the next.
    Lengths(Vec<usize>),
}

impl<'a> Classes<'a> {
    pub fn of(types: &Types, shape: &Shape, cells: impl Iterator<Item = &'a Cell>) -> Self {
        match shape {
            Shape::Int(bounds) => stretches(int_cuts(bounds), cells),
            Shape::Number(bounds) => stretches(number_cuts(bounds), cells),
            Shape::Bool | Shape::Optional(_) => Classes::Cases(2),
            _ if shape.is_tuple() => Classes::Cases(1),
            Shape::Enum(id) => Classes::Cases(types[*id].variants.len()),
            Shape::List(_, bounds) => {
                let (low, high) = bounds.ends();
                let Ok(high) = u64::try_from(high) else { return Classes::Lengths(Vec::new()) };
                let [low, high] =
                    [low.max(0) as u64, high].map(|it| it.try_into().unwrap_or(usize::MAX));
                let named = cells.flat_map(|cell| match cell {
                    Cell::List { items, .. } => [items.len(), items.len() + 1],
                    _ => [low, low],
                });
                let lengths = named.chain([low]).filter(|length| (low..=high).contains(length));
                Classes::Lengths(BTreeSet::from_iter(lengths).into_iter().collect())
            }
            _ => {
                let values = cells.filter_map(|cell| match cell {
                    Cell::Exactly(value) => Some(value),
                    _ => None,
                });
                Classes::Values(BTreeSet::from_iter(values).into_iter().collect())
            }
        }
    }

    pub fn count(&self) -> usize {
        match self {
            Classes::Stretches(cuts) => cuts.len().saturating_sub(1),
            Classes::Values(values) => values.len() + 1,
            Classes::Cases(count) => *count,
            Classes::Lengths(lengths) => lengths.len(),
        }
    }

    /// The classes that a cell's outermost part fits.
    pub fn fitting(&self, cell: &Cell) -> Range<usize> {
        match (self, cell) {
            (Classes::Stretches(cuts), Cell::Between(low, high)) => {
                let at = |end: &Cut| cuts.partition_point(|cut| cut < end).min(self.count());
                at(low)..at(high)
            }
            (Classes::Values(values), Cell::Exactly(value)) => {
                let at = values.partition_point(|it| *it < value);
                at..at + 1
            }
            (Classes::Cases(_), Cell::Case(case, _)) => *case..case + 1,
            (Classes::Lengths(lengths), Cell::List { items, open }) => {
                let end = lengths.partition_point(|&length| *open || length <= items.len());
                lengths.partition_point(|&length| length < items.len())..end
            }
            _ => 0..self.count(),
        }
    }

    /// The shapes of a class's parts. A list has only as many as `longest`, the most that any
    /// pattern looks at.
    pub fn parts(
        &self,
        class: usize,
        types: &'a Types,
        shape: &'a Shape,
        longest: usize,
    ) -> Vec<&'a Shape> {
        match (self, shape) {
            (Classes::Lengths(lengths), Shape::List(item, _)) => {
                vec![item; lengths[class].min(longest)]
            }
            (_, Shape::Optional(inner)) if class == 1 => vec![inner],
            (Classes::Cases(_), Shape::Unnamed(items)) => {
                items.iter().map(|(_, item)| item).collect()
            }
            (_, Shape::Enum(id)) => {
                types[*id].variants[class].fields.iter().map(|it: &Field| &it.shape).collect()
            }
            _ => Vec::new(),
        }
    }

    /// A value of a class, written as a pattern round those of its parts.
    pub fn example(
        &self,
        class: usize,
        types: &Types,
        shape: &Shape,
        mut parts: Vec<String>,
    ) -> String {
        match (self, shape) {
            (Classes::Stretches(cuts), _) => {
                number_between(cuts[class], cuts[class + 1], matches!(shape, Shape::Int(_)))
                    .map_or_else(|| "_".into(), |number| number.to_string())
            }
            (Classes::Values(values), Shape::Text) => {
                let unnamed = |text: &Value| values.binary_search(&text).is_err();
                let mut others = (0..).map(|length| Value::Text("?".repeat(length)));
                match values.get(class).copied().cloned().or_else(|| others.find(unnamed)) {
                    Some(Value::Text(text)) => quoted(&text),
                    _ => "_".into(),
                }
            }
            (Classes::Lengths(lengths), _) => {
                if parts.len() < lengths[class] {
                    parts.push(if parts.len() + 1 == lengths[class] { "_" } else { ".." }.into());
                }
                format!("[{}]", parts.join(", "))
            }
            (Classes::Cases(_), Shape::Unnamed(_)) => format!("({})", parts.join(", ")),
            (_, Shape::Bool) => (class == 1).to_string(),
            (_, Shape::Optional(_)) => match parts.pop() {
                Some(inner) if inner == "_" => "some(_)".into(),
                Some(inner) => inner,
                None => "none".into(),
            },
            (_, Shape::Enum(id)) if parts.is_empty() => types[*id].variants[class].name.clone(),
            (_, Shape::Enum(id)) => {
                format!("{}({})", types[*id].variants[class].name, parts.join(", "))
            }
            _ => "_".into(),
        }
    }
}

fn stretches<'a>((low, high): (Cut, Cut), cells: impl Iterator<Item = &'a Cell>) -> Classes<'a> {
    let named = cells.flat_map(|cell| match cell {
        Cell::Between(from, to) => [*from, *to],
        _ => [low, high],
    });
    let mut cuts: Vec<Cut> =
        named.chain([low, high]).filter(|cut| (low..=high).contains(cut)).collect();
    cuts.sort_unstable();
    cuts.dedup();
    Classes::Stretches(cuts)
}

/// A plain number in a stretch: zero, or else one at or near the end that is closest to zero.
fn number_between(low: Cut, high: Cut, whole: bool) -> Option<Number> {
    let inside = |number: &Number| {
        low <= Cut::At(*number, Side::Below) && Cut::At(*number, Side::Above) <= high
    };
    let at = |cut| match cut {
        Cut::At(number, _) => Some(number),
        _ => None,
    };
    let (from, to) = (at(low), at(high));
    let middle = from.zip(to).and_then(|(from, to)| from.plus(to).ok()?.divide(2.into()).ok());
    let rising = [from, from.and_then(|it| it.plus(Number::ONE).ok())];
    let falling = [to, to.and_then(|it| it.minus(Number::ONE).ok())];
    let ends = if low < Cut::At(Number::ZERO, Side::Below) {
        [falling, rising]
    } else {
        [rising, falling]
    };
    let candidates = [Some(Number::ZERO)].into_iter().chain(ends.into_iter().flatten());
    candidates.chain([middle.filter(|_| !whole)]).flatten().find(inside)
}

fn quoted(text: &str) -> String {
    let mut out = String::from('"');
    for character in text.chars() {
        match character {
            '\n' => out.push_str("\\n"),
            '\t' => out.push_str("\\t"),
            '"' | '\\' | '{' | '}' => out.extend(['\\', character]),
            _ => out.push(character),
        }
    }
    out + "\""
}
