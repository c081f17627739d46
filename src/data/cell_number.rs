//! Numbers as spreadsheets write them: with a decimal comma, or with their thousands marked.

use super::refusal::{excerpt, quoted};
use super::{Read, Refusal};
use crate::source::Help;

/// What a table's numbers have before their fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    Point,
    Comma,
    /// Nothing says, but `1.234` is taken to have a fraction. `1,234` is refused.
    LikelyPoint,
    /// Nothing says, and `1.234` is refused too.
    Unknown,
}

const SAVE_PLAINLY: &str = "save every number with a decimal point and no thousands marks, as 1234 or 1.2340; \
    or save the sheet as .xlsx";

/// Advice on a number that can be read in two ways, each with the decimal mark that gives it.
pub(super) fn either_mark([first, second]: [(&str, &str); 2]) -> Help {
    let reading =
        |(mark, number)| Help::default().flag("decimal", mark).then(format!(" for {number}"));
    Help::from("pass ")
        .then(reading(first))
        .then(", or ")
        .then(reading(second))
        .otherwise(SAVE_PLAINLY)
}

/// Marks that can only stand between thousands.
const GROUP_MARKS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// From here on a spreadsheet shows a whole number with an exponent, and saves what it shows.
const SHORTENED_FROM: u64 = 100_000_000_000;

/// A number with fewer digits than this before its exponent, like `1.5E+12`, is taken to be round.
const FEWEST_SHORTENED_DIGITS: usize = 3;

/// Whether the cell that was read as `whole` looks like a longer number that a spreadsheet rounded.
#[inline]
pub(super) fn has_lost_digits(cell: &str, whole: i64) -> bool {
    whole.unsigned_abs() >= SHORTENED_FROM
        && cell.split_once(['e', 'E']).is_some_and(|(mantissa, _)| {
            let written = mantissa.bytes().filter(u8::is_ascii_digit).count();
            (FEWEST_SHORTENED_DIGITS..=whole.unsigned_abs().ilog10() as usize).contains(&written)
        })
}

impl Decimal {
    /// The decimal mark that a cell must have been written with, if only one makes it a number.
    pub fn shown_by(cell: &str) -> Option<Decimal> {
        let mut plain = String::new();
        match (rewrite(cell, '.', &mut plain), rewrite(cell, ',', &mut plain)) {
            (true, false) => Some(Decimal::Point),
            (false, true) => Some(Decimal::Comma),
            _ => None,
        }
    }

    /// Whether a cell is a number with either mark, as `1.234` is.
    pub fn fits_either(cell: &str) -> bool {
        ['.', ','].into_iter().all(|mark| rewrite(cell, mark, &mut String::new()))
    }

    /// Writes a cell's number as a script would. What is no number is left for the caller to refuse.
    pub(super) fn normalize(self, cell: &str, plain: &mut String) -> Read {
        let has_marks = cell.contains(['.', ',']);
        let decimal = match (self, Self::shown_by(cell)) {
            (Decimal::Point | Decimal::Comma, Some(shown)) if shown != self => {
                let [own, others] = [shown, self].map(|decimal| match decimal {
                    Decimal::Comma => "comma",
                    _ => "point",
                });
                let message = format!(
                    "{} is written for a decimal {own}, but the decimal mark here is a {others}",
                    quoted(cell)
                );
                return Err(Refusal::new("ambiguous-number", message).help(
                    Help::from("write every number the same way, or pass ")
                        .flag("decimal", own)
                        .otherwise(SAVE_PLAINLY),
                ));
            }
            (Decimal::Point | Decimal::Comma, _) => self,
            (_, Some(shown)) => shown,
            (Decimal::LikelyPoint, None) if !cell.contains(',') => Decimal::Point,
            (_, None) if has_marks && rewrite(cell, '.', plain) => {
                let (whole, fraction) = (cell.replace(['.', ','], ""), cell.replace(',', "."));
                let [whole, fraction] = [whole, fraction].map(|number| excerpt(&number));
                let [for_whole, for_fraction] =
                    if cell.contains(',') { ["point", "comma"] } else { ["comma", "point"] };
                let message = format!("{} could be {whole} or {fraction}", quoted(cell));
                return Err(Refusal::new("ambiguous-number", message)
                    .help(either_mark([(for_whole, &whole), (for_fraction, &fraction)])));
            }
            (_, None) => Decimal::Point,
        };
        if !rewrite(cell, if decimal == Decimal::Comma { ',' } else { '.' }, plain) {
            plain.clear();
            plain.push_str(cell);
        }
        Ok(())
    }
}

/// Whether `cell` is a number with this decimal mark. If so, `plain` holds it without other marks.
pub(super) fn rewrite(cell: &str, decimal: char, plain: &mut String) -> bool {
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    plain.clear();
    if cell.starts_with(['-', '−']) {
        plain.push('-');
    }
    let unsigned = cell.strip_prefix(['-', '−', '+']).unwrap_or(cell);
    let (digits, exponent) = unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
    let (whole, fraction) = digits.split_once(decimal).unwrap_or((digits, ""));
    if !is_digits(fraction) || (whole.is_empty() && fraction.is_empty()) {
        return false;
    }
    match whole.chars().find(|character| !character.is_ascii_digit()) {
        None => plain.push_str(if whole.is_empty() { "0" } else { whole }),
        // A mantissa has no thousands.
        Some(_) if !exponent.is_empty() => return false,
        Some(mark) if GROUP_MARKS.contains(&mark) || mark == '.' || mark == ',' => {
            let last = whole.matches(mark).count();
            for (index, group) in whole.split(mark).enumerate() {
                // In India the groups before the last have two digits.
                let fits = match group.len() {
                    1..=3 if index == 0 => !group.starts_with('0'),
                    2 => index < last && mark == ',',
                    length => length == 3,
                };
                if !fits || !is_digits(group) {
                    return false;
                }
                plain.push_str(group);
            }
        }
        Some(_) => return false,
    }
    if !fraction.is_empty() {
        plain.push('.');
        plain.push_str(fraction);
    }
    plain.push_str(exponent);
    let power = exponent.get(1..).map(|power| power.strip_prefix(['+', '-']).unwrap_or(power));
    power.is_none_or(|power| !power.is_empty() && is_digits(power))
}
