//! The values that a declared type allows: how many they are, and each by its number.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::counted::Counted;
use crate::number::Number;
use crate::types::{Bounds, Field, Shape, Types, Value};

/// A set or map with up to this many possible keys is drawn by asking about each.
pub const LISTED_KEYS: u64 = 1024;

pub struct Domain {
    pub kind: Kind,
    /// How many values there are, if that fits.
    pub count: Option<u64>,
    /// The same roughly, however large, if every value can be drawn equally often.
    pub size: Option<f64>,
}

pub enum Kind {
    /// What stands in for a `state` field, which the script fills in.
    Absent,
    Bool,
    Date,
    Int(Bounds<i64>),
    Number(Bounds<Number>),
    /// Inside a notation only a plain word is sure to be read back.
    Text {
        in_notation: bool,
    },
    /// With its least length, and its greatest if it has one.
    List(Arc<Domain>, u64, Option<u64>),
    /// A map has values, and a set none.
    Keyed(Arc<Domain>, Option<Arc<Domain>>),
    Record(Vec<Arc<Domain>>),
    /// A record in which fields give the lengths of lists.
    Counted(Counted),
    /// An enum's variants, each a `Record`.
    Enum(Vec<Arc<Domain>>),
    Optional(Arc<Domain>),
}

/// Builds each type's domain once, however many others hold it.
pub struct Domains<'a> {
    types: &'a Types,
    /// Whether some field so far has a default that may or may not be `none`.
    pub has_open_defaults: bool,
    known: FxHashMap<(Shape, bool), Arc<Domain>>,
}

impl<'a> Domains<'a> {
    pub fn new(types: &'a Types) -> Self {
        Self { types, has_open_defaults: false, known: FxHashMap::default() }
    }

    pub fn of(&mut self, shape: &Shape, in_notation: bool) -> Arc<Domain> {
        let key = (shape.clone(), in_notation);
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        let types = self.types;
        let kind = match shape {
            Shape::Int(bounds) => Kind::Int(*bounds),
            Shape::Number(bounds) => Kind::Number(*bounds),
            Shape::Bool => Kind::Bool,
            Shape::Date => Kind::Date,
            Shape::Text => Kind::Text { in_notation },
            Shape::List(item, length) => {
                let (least, most) = length.ends();
                Kind::List(
                    self.of(item, in_notation),
                    least.max(0) as u64,
                    length.high.map(|_| most.max(0) as u64),
                )
            }
            Shape::Set(member) => Kind::Keyed(self.of(member, in_notation), None),
            Shape::Map(key, value) => Kind::Keyed(self.of(key, false), Some(self.of(value, false))),
            Shape::Optional(inner) => Kind::Optional(self.of(inner, in_notation)),
            Shape::Record(id) => self.record(&types[*id].fields, !types[*id].notations.is_empty()),
            Shape::Unnamed(fields) => {
                Kind::Record(fields.iter().map(|(_, shape)| self.of(shape, false)).collect())
            }
            Shape::Enum(id) => {
                let variants = types[*id].variants.iter();
                Kind::Enum(
                    variants
                        .map(|it| Domain::new(self.record(&it.fields, !it.spellings.is_empty())))
                        .collect(),
                )
            }
            Shape::Unknown => Kind::Absent,
        };
        self.known.entry(key).or_insert(Domain::new(kind)).clone()
    }

    fn record(&mut self, fields: &[Field], in_notation: bool) -> Kind {
        let domain = |field: &Field| match (&field.shape, field.default_is_none) {
            _ if field.is_state => Domain::new(Kind::Absent),
            // Data that leaves the field empty gets the default, so none can hold `none` here.
            (Shape::Optional(inner), Some(false)) => self.of(inner, in_notation),
            (shape, is_none) => {
                self.has_open_defaults |=
                    field.has_default && is_none.is_none() && matches!(shape, Shape::Optional(_));
                self.of(shape, in_notation)
            }
        };
        let domains = fields.iter().map(domain).collect();
        match fields.iter().any(|field| !field.counts.is_empty()) {
            true => Kind::Counted(Counted::new(fields, domains)),
            false => Kind::Record(domains),
        }
    }
}

impl Domain {
    pub fn new(kind: Kind) -> Arc<Self> {
        Arc::new(Self {
            count: kind.count(),
            size: kind.size().map(|size| size.min(f64::MAX)),
            kind,
        })
    }

    /// The value with this number, which is below `count`. Simpler values come first.
    pub fn nth(&self, mut index: u64) -> Value {
        let count = |domain: &Domain| domain.count.unwrap_or(1);
        match &self.kind {
            Kind::Absent | Kind::Number(_) | Kind::Text { .. } | Kind::Date => Value::None,
            Kind::Bool => Value::Bool(index == 1),
            Kind::Int(bounds) => Value::Int(nth_from_zero(bounds.ends(), index)),
            Kind::Optional(inner) => {
                index.checked_sub(1).map_or(Value::None, |index| inner.nth(index))
            }
            Kind::Record(fields) => Value::Record(digits(fields.iter(), index)),
            Kind::List(item, least, _) => {
                let mut len = *least;
                while let Some(later) =
                    power(count(item), len).and_then(|lists| index.checked_sub(lists))
                {
                    (index, len) = (later, len + 1);
                }
                Value::List(digits(std::iter::repeat_n(item, len as usize), index))
            }
            Kind::Keyed(key, value) => {
                let (choices, mut entries) = (1 + value.as_deref().map_or(1, count), Vec::new());
                for key_index in 0..count(key) {
                    if let Some(choice) = (index % choices).checked_sub(1) {
                        entries.push((
                            key.nth(key_index),
                            value.as_ref().map_or(Value::None, |it| it.nth(choice)),
                        ));
                    }
                    index /= choices;
                }
                keyed(entries, value.is_some())
            }
            Kind::Enum(variants) => {
                let (ordinal, record) = nth_of_any(variants, index);
                variant(ordinal, record)
            }
            Kind::Counted(record) => nth_of_any(record.cases().unwrap_or_default(), index).1,
        }
    }
}

/// Counts through one domain after another, and says which it came to.
fn nth_of_any(domains: &[Arc<Domain>], mut index: u64) -> (usize, Value) {
    let mut at = 0;
    while let Some(later) = index.checked_sub(domains[at].count.unwrap_or(1)) {
        (index, at) = (later, at + 1);
    }
    (at, domains[at].nth(index))
}

fn count_of_any(domains: &[Arc<Domain>]) -> Option<u64> {
    domains.iter().try_fold(0u64, |sum, domain| sum.checked_add(domain.count?))
}

pub fn variant(ordinal: usize, record: Value) -> Value {
    Value::Variant(ordinal, if let Value::Record(fields) = record { fields } else { Vec::new() })
}

/// The map of these entries, or the set of their keys.
pub fn keyed(mut entries: Vec<(Value, Value)>, is_map: bool) -> Value {
    entries.sort_by(|a, b| a.0.cmp(&b.0));
    entries.dedup_by(|a, b| a.0 == b.0);
    if is_map {
        Value::Map(entries)
    } else {
        Value::Set(entries.into_iter().map(|(key, _)| key).collect())
    }
}

/// One value of each domain. The last changes fastest.
fn digits<'a>(
    domains: impl DoubleEndedIterator<Item = &'a Arc<Domain>>,
    mut index: u64,
) -> Vec<Value> {
    let digit = |domain: &Arc<Domain>| {
        let count = domain.count.unwrap_or(1);
        let value = domain.nth(index % count);
        index /= count;
        value
    };
    let mut values: Vec<Value> = domains.rev().map(digit).collect();
    values.reverse();
    values
}

/// 0, 1, -1, 2, -2 and so on, leaving out what is not within the ends.
fn nth_from_zero((low, high): (i64, i64), index: u64) -> i64 {
    let origin = 0.clamp(low, high);
    let (below, above) = (origin.abs_diff(low), high.abs_diff(origin));
    let both = below.min(above);
    let (distance, is_above) = if index.div_ceil(2) <= both {
        (index.div_ceil(2), index % 2 == 1)
    } else {
        (index - both, above > below)
    };
    if is_above {
        origin.wrapping_add_unsigned(distance)
    } else {
        origin.wrapping_sub_unsigned(distance)
    }
}

fn power(base: u64, exponent: u64) -> Option<u64> {
    base.checked_pow(u32::try_from(exponent).ok()?)
}

impl Kind {
    fn count(&self) -> Option<u64> {
        match self {
            Kind::Absent => Some(1),
            Kind::Bool => Some(2),
            Kind::Int(bounds) => {
                let (low, high) = bounds.low.and(bounds.high).map(|_| bounds.ends())?;
                if low > high { Some(0) } else { high.abs_diff(low).checked_add(1) }
            }
            Kind::Number(_) | Kind::Text { .. } | Kind::Date => None,
            Kind::List(item, least, most) => {
                // Only lists of one possible item could be longer, and those are not worth counting.
                let (items, most) = (item.count?, most.filter(|&most| most <= 64)?);
                (*least..=most).try_fold(0u64, |sum, len| sum.checked_add(power(items, len)?))
            }
            Kind::Keyed(key, value) => {
                power(value.as_ref().map_or(Some(1), |it| it.count)?.checked_add(1)?, key.count?)
            }
            Kind::Record(fields) => {
                fields.iter().try_fold(1u64, |product, field| product.checked_mul(field.count?))
            }
            Kind::Enum(variants) => count_of_any(variants),
            Kind::Counted(record) => count_of_any(record.cases()?),
            Kind::Optional(inner) => inner.count?.checked_add(1),
        }
    }

    fn size(&self) -> Option<f64> {
        if let Some(count) = self.count() {
            return Some(count as f64);
        }
        match self {
            Kind::Int(bounds) => bounds.low.and(bounds.high).map(|_| u64::MAX as f64),
            Kind::List(item, least, most) => {
                let (items, most) = (item.size?, (*most)?);
                let lengths = most.saturating_sub(*least) as f64 + 1.0;
                let shorter = if items > 1.0 {
                    (1.0 - libm::pow(items, -lengths)) / (1.0 - 1.0 / items)
                } else {
                    lengths
                };
                Some(libm::pow(items, most as f64) * shorter)
            }
            Kind::Keyed(key, value) => {
                let keys = key.count.filter(|&keys| keys <= LISTED_KEYS)?;
                Some(libm::pow(1.0 + value.as_ref().map_or(Some(1.0), |it| it.size)?, keys as f64))
            }
            Kind::Record(fields) => fields.iter().map(|field| field.size).product(),
            Kind::Enum(variants) => variants.iter().map(|variant| variant.size).sum(),
            // Sizes too large to tell apart could not be weighed against each other.
            Kind::Counted(record) => {
                let sum: f64 = record.cases()?.iter().map(|case| case.size).sum::<Option<_>>()?;
                (sum < f64::MAX).then_some(sum)
            }
            Kind::Optional(inner) => Some(inner.size? + 1.0),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::analysis::search::{Style, Tape};

    fn bounds(low: i64, high: i64) -> Bounds<i64> {
        Bounds { low: Some(low), high: Some(high), ..Bounds::ANY }
    }

    #[test]
    fn counting_and_fair_drawing_meet_every_value_equally() {
        let (types, int) = (Types::default(), Arc::new(Shape::Int(bounds(-1, 3))));
        let flag = Arc::new(Shape::Bool);
        for (shape, count) in [
            (Shape::Optional(int.clone()), 6),
            (Shape::List(flag.clone(), bounds(0, 3)), 15),
            (Shape::Set(int), 32),
            (Shape::Map(flag.clone(), flag), 9),
        ] {
            let domain = Domains::new(&types).of(&shape, false);
            assert_eq!(domain.count, Some(count));
            let mut seen: BTreeMap<Value, u64> =
                (0..count).map(|index| (domain.nth(index), 0)).collect();
            assert_eq!(seen.len() as u64, count);
            for case in 0..400 * count {
                let mut tape = Tape::for_case(1, case, Style::Fair);
                let value = domain.draw(&mut tape).unwrap();
                assert_eq!(domain.draw(&mut Tape::new(&tape.answers, None)).as_ref(), Some(&value));
                *seen.get_mut(&value).unwrap() += 1;
            }
            assert!(seen.values().all(|times| (320..480).contains(times)), "{seen:?}");
        }
    }
}
