//! Reads a value from a whole string: a JSON string, an argument, or the text of an `as`.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

use super::json::check_json;
use super::notation::caseless_prefix;
use super::plan::{Collection, EnumPlan, IntPlan, Kind, Node, ReaderId};
use super::reading::Reading;
use super::refusal::{excerpt, one_of, quoted, wanted};
use super::{Cause, Read, Refusal, dates};
use crate::number::{self, Number};
use crate::source::closest;
use crate::types::Date;

/// An `Int` holds any number of this many digits.
pub const SAFE_DIGITS: usize = 18;

/// What it costs, for each variant, to find that a word is none of them and to suggest one.
const SUGGESTING_STEPS: usize = 400;

impl<'a> Reading<'a> {
    #[inline(always)]
    pub fn string(&mut self, id: ReaderId, text: &str, at: usize) -> Read {
        if let Kind::Text = self.readers.present(id).kind {
            let at = if self.readers.is_optional(id) { self.present(at) } else { at };
            return self.text(text, at);
        }
        self.spelt(id, text, at)
    }

    /// Reads anything but a `Text`.
    fn spelt(&mut self, id: ReaderId, text: &str, at: usize) -> Read {
        let (node, (start, word)) = (&self.readers[id], trimmed(text));
        let read = match &node.kind {
            Kind::Optional(_) if word.is_empty() => Ok(()),
            Kind::Optional(inner) => {
                let at = self.present(at);
                return self.spelt(*inner, text, at);
            }
            Kind::Int(_) | Kind::Number(_) => self.numeral(node, word, at),
            Kind::Bool => match bool_of(word) {
                Some(value) => self.bool(value, at),
                None => Err(Refusal::wrong_type(node, &quoted(word))),
            },
            Kind::Date => dates::standard(node, word).and_then(|date| self.date(date, at)),
            Kind::Enum(plan) => self.variant(id, plan, word, at),
            Kind::List(plan) if matches!(plan.makes, Collection::Map { .. }) => {
                Err(Refusal::wrong_type(node, &quoted(word)))
            }
            Kind::Record(_, notations) if notations.is_empty() => {
                Err(Refusal::wrong_type(node, &quoted(word)))
            }
            _ => self.notation(id, word, [&text[..start], &text[start + word.len()..]], at),
        };
        read.map_err(|why| why.at(0..word.len()).shifted(start))
    }

    pub fn argument(&mut self, id: ReaderId, text: &str, at: usize) -> Read {
        let (start, word) = trimmed(text);
        if let Kind::Text = self.readers.present(id).kind {
            return self.string(id, text, at);
        }
        if !word.starts_with(['[', '{']) {
            let read = self.attempt(id, at, |reading| reading.string(id, text, at));
            let is_none = self.readers.is_optional(id) && matches!(word, "null" | "none");
            return read.or_else(|why| if is_none && !why.is_limit() { Ok(()) } else { Err(why) });
        }
        let Err(misfit) = self.attempt(id, at, |reading| reading.json(id, word, at)) else {
            return Ok(());
        };
        let Err(flaw) = check_json(word) else { return Err(misfit.shifted(start)) };
        let flaw = flaw.shifted(start);
        let reach = |why: &Refusal| why.range.as_ref().map_or(0, |range| range.start);
        match self.string(id, text, at) {
            Err(why) if why.cause == Cause::Data && reach(&why) <= reach(&flaw) => Err(flaw),
            Ok(()) if self.is_list_of_texts(id) => {
                let message = "this is not JSON, so its brackets are read as part of its items";
                let help = "put the items in double quotes, or leave the brackets out";
                self.warn(Refusal::new("not-json", message).at(0..text.len()).help(help));
                Ok(())
            }
            read => read,
        }
    }

    fn is_list_of_texts(&self, id: ReaderId) -> bool {
        let Kind::List(plan) = &self.readers.present(id).kind else { return false };
        matches!(self.readers.present(plan.item).kind, Kind::Text)
    }

    #[inline]
    pub fn bool(&mut self, value: bool, at: usize) -> Read {
        self.out[at] = value.into();
        Ok(())
    }

    pub fn date(&mut self, date: Date, at: usize) -> Read {
        self.out[at] = date.word();
        Ok(())
    }

    /// Reads an `Int` or a `Number` from all of `word`.
    pub fn numeral(&mut self, node: &Node, word: &str, at: usize) -> Read {
        let digits = word.strip_prefix('+').filter(|rest| !rest.starts_with('-')).unwrap_or(word);
        match &node.kind {
            Kind::Int(plan) => match parse_int(digits) {
                Some(value) => self.int(plan, value, at),
                None => Err(no_int(node, plan, digits)),
            },
            Kind::Number(bounds) => match Number::parse(digits) {
                Some(value) => self.number(bounds, value, at),
                None if is_numeral(digits) => Err(too_large(digits, "a Number")),
                None => Err(Refusal::wrong_type(node, &quoted(word))),
            },
            _ => Err(Refusal::wrong_type(node, &quoted(word))),
        }
    }

    fn variant(&mut self, id: ReaderId, plan: &'a EnumPlan, word: &str, at: usize) -> Read {
        let names = plan.variants.iter().enumerate();
        let names = names.filter(|(_, variant)| variant.fields.all.is_empty());
        let names = names.map(|(ordinal, variant)| (variant.fields.owner.as_str(), ordinal));
        let words = plan.words.iter().map(|(word, ordinal)| (word.as_str(), *ordinal)).chain(names);
        self.builder.heap().charge(plan.variants.len())?;
        let mut found = exactly(words.clone(), word);
        let mut misfit = None;
        if found.is_none() && !plan.only_words {
            match self.attempt(id, at, |reading| reading.notation(id, word, [""; 2], at)) {
                Err(why) if why.cause == Cause::Data => misfit = Some(why),
                read => return read,
            }
        }
        found = found.or_else(|| in_any_case(words, word));
        if let Some(ordinal) = found {
            self.out[at] = ordinal as i64;
            return Ok(());
        }
        self.builder.heap().charge((SUGGESTING_STEPS + 40 * word.len()) * plan.variants.len())?;
        let has_fields = plan.variants.iter().any(|variant| !variant.fields.all.is_empty());
        let got_far = |why: &Refusal| {
            why.code != "bad-notation" || why.range.as_ref().is_some_and(|range| range.start > 0)
        };
        let misfit = misfit.filter(|why| has_fields && got_far(why));
        Err(misfit.unwrap_or_else(|| unknown_variant(&self.readers[id], plan, word)))
    }
}

/// The variant that a `type` key or column names, by its name or a spelling.
pub fn variant_named(node: &Node, plan: &EnumPlan, word: &str) -> Read<usize> {
    let names = plan.variants.iter().map(|variant| variant.fields.owner.as_str()).zip(0..);
    let words = names.chain(plan.words.iter().map(|(word, ordinal)| (word.as_str(), *ordinal)));
    let word = word.trim();
    exactly(words.clone(), word).or_else(|| in_any_case(words.clone(), word)).ok_or_else(|| {
        let names = plan.variants.iter().map(|variant| quoted(&variant.fields.owner));
        no_variant(node, word, closest(word, words.map(|(word, _)| word)), one_of(names))
    })
}

fn exactly<'a>(
    mut words: impl Iterator<Item = (&'a str, usize)> + Clone,
    word: &str,
) -> Option<usize> {
    let found = words.clone().find(|(known, _)| *known == word).or_else(|| {
        let word = composed(word);
        words.find(|(known, _)| composed(known) == word)
    });
    found.map(|(_, ordinal)| ordinal)
}

/// The one variant that `word` spells in another letter case.
fn in_any_case<'a>(words: impl Iterator<Item = (&'a str, usize)>, word: &str) -> Option<usize> {
    let word = composed(word);
    let mut fits = words.filter(|(known, _)| caseless_prefix(&word, known) == Some(word.len()));
    let (_, ordinal) = fits.next()?;
    fits.all(|(_, other)| other == ordinal).then_some(ordinal)
}

#[cold]
fn unknown_variant(node: &Node, plan: &EnumPlan, word: &str) -> Box<Refusal> {
    let forms = plan.variants.iter().map(|variant| match variant.spellings.first() {
        Some(spelling) => quoted(&spelling.outline(&variant.fields.declared)),
        None => format!("`{{\"type\": \"{}\", …}}`", variant.fields.owner),
    });
    let names = plan.variants.iter().filter(|variant| variant.fields.all.is_empty());
    let names = names.map(|variant| variant.fields.owner.as_str());
    let known = plan.words.iter().map(|(word, _)| word.as_str()).chain(names);
    no_variant(node, word, closest(word, known), one_of(forms))
}

fn no_variant(node: &Node, word: &str, meant: Option<&str>, choices: String) -> Box<Refusal> {
    let message = format!("expected {}, found {}", wanted(node), quoted(word));
    Refusal::new("unknown-variant", message).help(match meant {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("write {choices}"),
    })
}

/// Names are compared after NFC.
pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfc().collect::<String>().into() }
}

/// A text without the white space and BOM round it, and where that starts.
#[inline]
pub fn trimmed(text: &str) -> (usize, &str) {
    if let [first, .., last] = text.as_bytes()
        && first.is_ascii_graphic()
        && last.is_ascii_graphic()
    {
        return (0, text);
    }
    let rest = text.strip_prefix('\u{feff}').unwrap_or(text).trim_start();
    (text.len() - rest.len(), rest.trim_end())
}

pub fn bool_of(word: &str) -> Option<bool> {
    [false, true]
        .into_iter()
        .find(|value| word.eq_ignore_ascii_case(if *value { "true" } else { "false" }))
}

/// How many digits `bytes` starts with, and their value if there are at most `SAFE_DIGITS`.
#[inline(always)]
pub fn leading_digits(bytes: &[u8]) -> (usize, i64) {
    let (mut count, mut value) = (0, 0_i64);
    while let Some(digit @ b'0'..=b'9') = bytes.get(count) {
        value = value.wrapping_mul(10).wrapping_add(i64::from(digit - b'0'));
        count += 1;
    }
    (count, value)
}

pub fn parse_int(digits: &str) -> Option<i64> {
    let plain = digits.parse().ok().filter(|_| !digits.starts_with('+'));
    plain.or_else(|| number::int::parse(digits))
}

fn is_numeral(word: &str) -> bool {
    word.trim_start_matches('-').starts_with(|first: char| first.is_ascii_digit())
        && word.parse::<f64>().is_ok()
}

fn too_large(digits: &str, what: &str) -> Box<Refusal> {
    Refusal::new("out-of-bounds", format!("{} is too large for {what}", excerpt(digits)))
}

/// Why `digits` is no `Int`.
#[cold]
pub fn no_int(node: &Node, plan: &IntPlan, digits: &str) -> Box<Refusal> {
    match digits.parse::<f64>() {
        _ if !is_numeral(digits) => Refusal::wrong_type(node, &quoted(digits)),
        Ok(value) if value.abs() < i64::MAX as f64 => {
            Refusal::new("wrong-type", format!("{} is not {}", excerpt(digits), wanted(node)))
        }
        Ok(value) if value > 0.0 && plan.bounds.high.is_some() => {
            Refusal::outside(digits, plan.bounds)
        }
        Ok(value) if value < 0.0 && plan.bounds.low.is_some() => {
            Refusal::outside(digits, plan.bounds)
        }
        _ => too_large(digits, "an Int, which has 64 bits"),
    }
}
