//! Patterns in the few forms that the search tells apart.

use crate::check::tree::{ExprKind, Pattern, PatternKind};
use crate::number::Number;
use crate::types::{Bounds, Shape, Types, Value};

#[derive(Debug)]
pub enum Cell {
    Any,
    /// The numbers from one cut up to another.
    Between(Cut, Cut),
    /// A text, set, map or record, equal to this.
    Exactly(Value),
    /// A variant by its ordinal, `false` or `none` as 0, and `true` or `some` as 1. A tuple is 0.
    Case(usize, Vec<Cell>),
    List {
        items: Vec<Cell>,
        open: bool,
    },
    Either(Vec<Cell>),
}

/// A place between numbers. Among Ints it is never `Above`, so each place has one name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cut {
    Bottom,
    At(Number, Side),
    Top,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    Below,
    Above,
}

pub fn int_cuts(bounds: &Bounds<i64>) -> (Cut, Cut) {
    let below = |int: i64| match int {
        i64::MIN => Cut::Bottom,
        _ => Cut::At(int.into(), Side::Below),
    };
    let (low, high) = bounds.ends();
    (below(low), high.checked_add(1).map_or(Cut::Top, below))
}

pub fn number_cuts(bounds: &Bounds<Number>) -> (Cut, Cut) {
    let side = if bounds.excludes_high { Side::Below } else { Side::Above };
    (
        bounds.low.map_or(Cut::Bottom, |low| Cut::At(low, Side::Below)),
        bounds.high.map_or(Cut::Top, |high| Cut::At(high, side)),
    )
}

/// Turns the patterns of one row into cells.
pub struct Reader<'a> {
    pub types: &'a Types,
    /// Set when a pattern names a param whose value is not known. It is read as fitting anything,
    /// and the row as one with a guard.
    pub unsure: bool,
}

impl Reader<'_> {
    /// None if an earlier error has left the pattern at odds with its subject.
    pub fn cell(&mut self, pattern: &Pattern, shape: &Shape) -> Option<Cell> {
        Some(match (&pattern.kind, shape) {
            (_, Shape::Unknown) => return None,
            (PatternKind::Anything | PatternKind::Bind(_), _) => Cell::Any,
            (PatternKind::Either(choices), _) => {
                Cell::Either(choices.iter().map(|it| self.cell(it, shape)).collect::<Option<_>>()?)
            }
            (PatternKind::Equal(_, Some(value)), _) => self.equal(value, shape)?,
            (PatternKind::Equal(expr, None), _) if !matches!(expr.kind, ExprKind::Invalid) => {
                self.unsure = true;
                Cell::Any
            }
            (PatternKind::Range { low, high, excludes_high }, _) => {
                between(low.as_ref(), high.as_ref(), *excludes_high, shape)?
            }
            (PatternKind::None, Shape::Optional(_)) => Cell::Case(0, Vec::new()),
            (PatternKind::Some(inner), Shape::Optional(shape)) => {
                Cell::Case(1, vec![self.cell(inner, shape)?])
            }
            (PatternKind::Variant(ordinal, parts), Shape::Enum(id)) => {
                let fields = &self.types[*id].variants.get(*ordinal)?.fields;
                (fields.len() == parts.len()).then_some(())?;
                let cells =
                    parts.iter().zip(fields).map(|(part, field)| self.cell(part, &field.shape));
                Cell::Case(*ordinal, cells.collect::<Option<_>>()?)
            }
            (PatternKind::Tuple(parts), Shape::Unnamed(items)) if parts.len() == items.len() => {
                let cells =
                    parts.iter().zip(&**items).map(|(part, (_, item))| self.cell(part, item));
                Cell::Case(0, cells.collect::<Option<_>>()?)
            }
            (PatternKind::List { items, open }, Shape::List(item, _)) => {
                let items = items.iter().map(|it| self.cell(it, item)).collect::<Option<_>>()?;
                Cell::List { items, open: *open }
            }
            _ => return None,
        })
    }

    fn equal(&self, value: &Value, shape: &Shape) -> Option<Cell> {
        Some(match (value, shape) {
            (Value::None, Shape::Optional(_)) => Cell::Case(0, Vec::new()),
            (_, Shape::Optional(inner)) => Cell::Case(1, vec![self.equal(value, inner)?]),
            (Value::Bool(truth), Shape::Bool) => Cell::Case(usize::from(*truth), Vec::new()),
            (_, Shape::Int(_) | Shape::Number(_)) => {
                between(Some(value), Some(value), false, shape)?
            }
            (Value::Variant(ordinal, parts), Shape::Enum(id)) => {
                let fields = &self.types[*id].variants.get(*ordinal)?.fields;
                (fields.len() == parts.len()).then_some(())?;
                let cells =
                    parts.iter().zip(fields).map(|(part, field)| self.equal(part, &field.shape));
                Cell::Case(*ordinal, cells.collect::<Option<_>>()?)
            }
            (Value::Record(parts), Shape::Unnamed(items)) if shape.is_tuple() => {
                let cells =
                    parts.iter().zip(&**items).map(|(part, (_, item))| self.equal(part, item));
                Cell::Case(0, cells.collect::<Option<_>>()?)
            }
            (Value::List(items), Shape::List(item, _)) => {
                let items = items.iter().map(|it| self.equal(it, item)).collect::<Option<_>>()?;
                Cell::List { items, open: false }
            }
            (_, Shape::Bool | Shape::Enum(_) | Shape::List(..) | Shape::Unknown) => return None,
            _ => Cell::Exactly(value.clone()),
        })
    }
}

fn between(
    low: Option<&Value>,
    high: Option<&Value>,
    excludes_high: bool,
    shape: &Shape,
) -> Option<Cell> {
    fn bounds<T>(
        ends: [Option<&Value>; 2],
        excludes_high: bool,
        read: fn(&Value) -> Option<T>,
    ) -> Option<Bounds<T>> {
        let [low, high] = ends.map(|end| end.map_or(Some(None), |end| read(end).map(Some)));
        Some(Bounds { low: low?, high: high?, excludes_high, literal: true })
    }
    fn number(value: &Value) -> Option<Number> {
        match value {
            Value::Int(int) => Some((*int).into()),
            Value::Number(number) => Some(*number),
            _ => None,
        }
    }
    let (low, high) = match shape {
        Shape::Int(_) => int_cuts(&bounds([low, high], excludes_high, |it| number(it)?.as_int())?),
        Shape::Number(_) => number_cuts(&bounds([low, high], excludes_high, number)?),
        _ => return None,
    };
    Some(Cell::Between(low, high))
}
