//! Draws one value of a domain on a tape.

use std::sync::Arc;

use super::counted::Counted;
use super::domain::{Domain, Kind, LISTED_KEYS, keyed, variant};
use super::tape::{CountedItem, Style, Tape, any_magnitude};
use crate::number::{Generator, Number};
use crate::types::{Bounds, Count, Date, Value};

/// A drawn input of more values than this would not fit beside its run.
const MOST_VALUES: u64 = 5_000_000;

/// Once an input has this many values, what has no upper bound stays as short as it may.
const ENOUGH_VALUES: u64 = 2_000;

/// How far a length with no upper bound goes beyond its least.
const OPEN_LENGTH: u64 = 40;

/// How far a number with no bound goes, except in the huge style: a product of three still fits.
const OPEN_MAGNITUDE: u64 = 1 << 20;
const USUAL_MAGNITUDE: u64 = 1 << 10;

/// Longer lists are tried ever more rarely, so that they do not take all the time.
const CHEAP_LENGTH: u64 = 500;

/// How finely a Number's range is cut, in decimal digits.
const NUMBER_DIGITS: f64 = 6.0;

/// Simplest first. The letters that start it are safe in any notation.
const ALPHABET: &str = "abcdefghijklmnopqrstuvwxyzABCZ019 ,-.é체";
const LETTERS: u64 = 26;

impl Domain {
    /// There is no value if it would be too large to hold.
    pub fn draw(&self, tape: &mut Tape) -> Option<Value> {
        Drawing { tape, values: 0 }.value(self)
    }
}

struct Drawing<'t, 'a> {
    tape: &'t mut Tape<'a>,
    values: u64,
}

/// Uniform in `0.0..1.0`.
fn unit(generator: &mut Generator) -> f64 {
    (generator.next_u64() >> 11) as f64 / (1u64 << 53) as f64
}

/// One of these domains, whose sizes add up to `total`, so that each value is equally likely.
fn by_size(generator: &mut Generator, domains: &[Arc<Domain>], total: f64) -> usize {
    let mut point = unit(generator) * total;
    let passes = |domain: &&Arc<Domain>| {
        point -= domain.size.unwrap_or(0.0);
        point >= 0.0
    };
    domains.iter().take_while(passes).count()
}

/// The word of 2000-01-01, round which dates are drawn.
const USUAL_DATE: i64 = 730_119;

impl Drawing<'_, '_> {
    fn value(&mut self, domain: &Domain) -> Option<Value> {
        self.values += 1;
        Some(match &domain.kind {
            _ if self.values > MOST_VALUES => return None,
            Kind::Absent => Value::None,
            Kind::Bool => Value::Bool(self.tape.choose(1, |generator| generator.up_to(1)) == 1),
            Kind::Int(bounds) => {
                Value::Int(self.int(bounds.low, bounds.high.map(|_| bounds.ends().1)))
            }
            Kind::Date => {
                let days = self.int(None, None);
                Value::Date(Date::from_word(USUAL_DATE.saturating_add(days)))
            }
            Kind::Number(bounds) => Value::Number(self.number(bounds)),
            Kind::Text { in_notation } => Value::Text(self.text(*in_notation)),
            Kind::Optional(inner) if self.is_present(inner.size.unwrap_or(4.0)) => {
                self.value(inner)?
            }
            Kind::Optional(_) => Value::None,
            Kind::Record(fields) => {
                Value::Record(fields.iter().map(|field| self.value(field)).collect::<Option<_>>()?)
            }
            Kind::List(item, least, most) => {
                let len = self.length(*least, *most, item.size);
                Value::List((0..len).map(|_| self.value(item)).collect::<Option<_>>()?)
            }
            Kind::Counted(record) => self.counted(record, domain.size)?,
            Kind::Keyed(key, value) => keyed(self.entries(key, value.as_deref())?, value.is_some()),
            Kind::Enum(variants) => {
                let last = variants.len().checked_sub(1)?;
                let ordinal = self.tape.choose(last as u64, |generator| {
                    let Some(total) = domain.size else { return generator.up_to(last as u64) };
                    by_size(generator, variants, total) as u64
                }) as usize;
                variant(ordinal, self.value(&variants[ordinal])?)
            }
        })
    }

    /// The tape holds the counts first, and then the other fields.
    fn counted(&mut self, record: &Counted, size: Option<f64>) -> Option<Value> {
        let fair = self.tape.wish(|generator, style| {
            let (cases, total) = record.cases().zip(size).filter(|_| style == Style::Fair)?;
            Some(record.case(by_size(generator, cases, total).min(cases.len().checked_sub(1)?)))
        });
        let (mut values, mut places) = (record.case(0), vec![None; record.fields.len()]);
        for counter in &record.counters {
            let (field, place) = (counter.field, self.tape.answers.len());
            let mut extra = match &fair {
                Some(Some(fair)) => {
                    let last = counter.spread.unwrap_or(0);
                    self.tape.record(last, Some(fair[field].abs_diff(counter.least)))
                }
                _ => self.length(0, counter.spread, None),
            };
            // Each side of a grid may be affordable, and the whole not.
            loop {
                values[field] = counter.least.saturating_add_unsigned(extra);
                if extra == 0
                    || self.values.saturating_add(record.items(&values)) < MOST_VALUES / 16
                {
                    break;
                }
                extra /= 2;
            }
            if let Some(answer) = self.tape.answers.get_mut(place) {
                (*answer, places[field]) = (extra, Some(place));
            }
        }
        let fields =
            record.fields.iter().enumerate().map(|(field, (domain, counts))| {
                match record.counters.iter().any(|counter| counter.field == field) {
                    true => Some(Value::Int(values[field])),
                    false => self.counted_list(domain, counts, &values, &places),
                }
            });
        fields.collect::<Option<_>>().map(Value::Record)
    }

    /// `values` and `places` are by field: each count, and where the tape holds it.
    fn counted_list(
        &mut self,
        domain: &Domain,
        counts: &[Option<Count>],
        values: &[i64],
        places: &[Option<usize>],
    ) -> Option<Value> {
        let ([own, inner @ ..], Kind::List(item, least, most)) = (counts, &domain.kind) else {
            return self.value(domain);
        };
        let len = match own {
            Some(count) => count.length(values[count.field]).max(0) as u64,
            None => self.length(*least, *most, None),
        };
        let items = (0..len).map(|index| {
            self.values += 1;
            let start = self.tape.answers.len();
            let value = self
                .counted_list(item, inner, values, places)
                .filter(|_| self.values <= MOST_VALUES);
            if let Some(count) = own
                && let Some(place) = places[count.field]
            {
                let answers = start..self.tape.answers.len();
                self.tape.note(CountedItem { place, rank: index / count.times as u64, answers });
            }
            value
        });
        items.collect::<Option<_>>().map(Value::List)
    }

    /// Absence is one value beside this many others.
    fn is_present(&mut self, others: f64) -> bool {
        self.tape.choose(1, |generator| u64::from(unit(generator) * (others + 1.0) >= 1.0)) == 1
    }

    fn entries(&mut self, key: &Domain, value: Option<&Domain>) -> Option<Vec<(Value, Value)>> {
        let listed = key.count.filter(|&keys| keys <= LISTED_KEYS);
        let mut entries = Vec::new();
        for index in 0..listed.unwrap_or_else(|| self.length(0, None, None)) {
            self.values += 1;
            let key = match listed {
                Some(_) if !self.is_present(value.and_then(|it| it.size).unwrap_or(1.0)) => {
                    continue;
                }
                Some(_) => key.nth(index),
                None => self.value(key)?,
            };
            entries.push((key, value.map_or(Some(Value::None), |value| self.value(value))?));
        }
        Some(entries)
    }

    fn length(&mut self, least: u64, most: Option<u64>, item_size: Option<f64>) -> u64 {
        let open = if self.values > ENOUGH_VALUES { 0 } else { OPEN_LENGTH };
        let last = most.map_or(open, |most| most.saturating_sub(least));
        let wish = self.tape.wish(|generator, style| match (style, most.and(item_size)) {
            // Each length has `items` times as many lists as the one before.
            (Style::Fair, Some(items)) if items > 1.0 => {
                let shorter = (0u64..).find(|_| unit(generator) * items >= 1.0).unwrap_or(0);
                last - shorter % (last + 1)
            }
            (Style::Fair, Some(_)) => generator.up_to(last),
            _ => {
                let extra = if most.is_none() {
                    any_magnitude(generator, last)
                } else {
                    style.up_to(generator, last)
                };
                let extra = if let Style::Small(most) = style { extra.min(most) } else { extra };
                let is_affordable =
                    extra < MOST_VALUES / 8 && generator.up_to(extra / CHEAP_LENGTH) == 0;
                if is_affordable { extra } else { any_magnitude(generator, CHEAP_LENGTH) }
            }
        });
        least + self.tape.record(last, wish)
    }

    /// The tape holds the distance from the value nearest to zero, and then the side.
    fn int(&mut self, low: Option<i64>, high: Option<i64>) -> i64 {
        let is_closed = low.is_some() && high.is_some();
        let (low_end, high_end) = (low.unwrap_or(i64::MIN), high.unwrap_or(i64::MAX));
        let origin = 0.min(high_end).max(low_end);
        let (below, above) = (origin.abs_diff(low_end), high_end.max(origin).abs_diff(origin));
        let wish = self.tape.wish(|generator, style| {
            let is_below = above == 0 || (below > 0 && generator.up_to(1) == 1);
            let (reach, is_open) =
                if is_below { (below, low.is_none()) } else { (above, high.is_none()) };
            match style {
                Style::Fair if is_closed => {
                    let offset = generator.up_to(below + above);
                    (offset.abs_diff(below), offset < below)
                }
                Style::Small(_) => (style.up_to(generator, reach), is_below),
                Style::Huge if is_open && generator.up_to(3) == 0 => {
                    (Style::Bounds.up_to(generator, reach), is_below)
                }
                Style::Huge if is_open => (any_magnitude(generator, reach), is_below),
                _ if is_open => {
                    // Such a number often counts ticks, so large ones must be rare to stay quick.
                    let most =
                        if generator.up_to(15) == 0 { OPEN_MAGNITUDE } else { USUAL_MAGNITUDE };
                    (any_magnitude(generator, reach.min(most)), is_below)
                }
                _ => (style.up_to(generator, reach), is_below),
            }
        });
        let distance = self.tape.record(below.max(above), wish.map(|(distance, _)| distance));
        let side = self
            .tape
            .record(u64::from(below > 0 && above > 0), wish.map(|(_, is_below)| is_below.into()));
        if distance > above || (side == 1 && distance <= below) {
            origin.wrapping_sub_unsigned(distance)
        } else {
            origin.wrapping_add_unsigned(distance)
        }
    }

    /// A decimal: the tape holds how many places it has, and then its digits as an Int.
    fn number(&mut self, bounds: &Bounds<Number>) -> Number {
        let width = bounds.low.zip(bounds.high).map(|(low, high)| high.to_f64() - low.to_f64());
        let finest = width
            .map_or(3.0, |width| (NUMBER_DIGITS - libm::floor(libm::log10(width))).clamp(0.0, 18.0))
            as u64;
        let places = self.tape.choose(finest, |generator| {
            if width.is_some() { finest } else { generator.up_to(finest) }
        });
        let scale = 10i64.pow(places as u32);
        let scaled = |end: Option<Number>| end?.times(scale.into()).ok();
        let low = scaled(bounds.low).and_then(|low| low.ceil().ok());
        let high = scaled(bounds.high).and_then(|high| {
            if bounds.excludes_high { high.ceil().ok()?.checked_sub(1) } else { high.floor().ok() }
        });
        let drawn = Number::ratio(self.int(low, high).into(), scale.into()).ok();
        drawn
            .filter(|&number| bounds.contains(number))
            .or(bounds.low)
            .or(bounds.high)
            .unwrap_or(Number::ZERO)
    }

    fn text(&mut self, in_notation: bool) -> String {
        let last = if in_notation { LETTERS } else { ALPHABET.chars().count() as u64 } - 1;
        let len = self.length(in_notation.into(), None, None);
        // Few letters make equal texts, which is where rules about names go wrong.
        let mut character = || {
            ALPHABET
                .chars()
                .nth(self.tape.choose(last, |generator| any_magnitude(generator, last)) as usize)
        };
        (0..len).filter_map(|_| character()).collect()
    }
}
