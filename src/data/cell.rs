//! Reads one cell as a spreadsheet writes it: with percents, money, and dates in any order.

use super::amount::Amount;
use super::cell_number::has_lost_digits;
use super::dates::{ColumnOrder, Written, without_time};
use super::plan::{Kind, Node, ReaderId};
use super::reading::Reading;
use super::refusal::quoted;
use super::string::{bool_of, trimmed};
use super::{DateOrder, Decimal, Read, Refusal, Row};
use crate::types::DatePart;

/// What R, databases and spreadsheets in several languages write where there is no value.
const MISSING_MARKS: [&str; 9] =
    ["NA", "N/A", "#N/A", "\\N", "NULL", "#NV", "#N/D", "#N/B", "#Н/Д"];

const YES: [&str; 10] =
    ["yes", "y", "t", "1", "wahr", "vrai", "vero", "verdadero", "verdadeiro", "waar"];
const NO: [&str; 8] = ["no", "n", "f", "0", "falsch", "faux", "falso", "onwaar"];

pub fn is_missing_mark(cell: &str) -> bool {
    MISSING_MARKS.iter().any(|mark| cell.eq_ignore_ascii_case(mark))
}

impl Reading<'_> {
    /// A number is read as in a cell, and anything else as an argument.
    pub fn argument_with_decimal(
        &mut self,
        id: ReaderId,
        text: &str,
        decimal: Decimal,
        at: usize,
    ) -> Read {
        self.decimal = decimal;
        let (start, word) = trimmed(text);
        let has_digit = word.bytes().any(|byte| byte.is_ascii_digit());
        let (id, at) = match (&self.readers[id].kind, &self.readers.present(id).kind) {
            (Kind::Optional(inner), Kind::Int(_) | Kind::Number(_)) if has_digit => {
                (*inner, self.present(at))
            }
            (Kind::Int(_) | Kind::Number(_), _) if has_digit => (id, at),
            _ => return self.argument(id, text, at),
        };
        self.cell(id, word, None, at).map_err(|why| why.at(start..start + word.len()))
    }

    /// `column` is the one that it stands in, if it is in a table.
    pub(super) fn cell(
        &mut self,
        id: ReaderId,
        cell: &str,
        column: Option<(&Row, usize)>,
        at: usize,
    ) -> Read {
        let node = &self.readers[id];
        match &node.kind {
            Kind::Int(_) | Kind::Number(_) | Kind::Bool | Kind::Date if cell.is_empty() => {
                Err(Refusal::wrong_type(node, "an empty cell"))
            }
            Kind::Int(_) | Kind::Number(_) => {
                let has_no_marks = cell.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
                if has_no_marks {
                    self.numeral(node, cell, at)
                } else {
                    self.amount(node, cell, column, at)
                }
            }
            Kind::Bool => match bool_of(cell).or_else(|| spreadsheet_bool(cell)) {
                Some(value) => self.bool(value, at),
                None => Err(Refusal::wrong_type(node, &quoted(cell))
                    .help("write `true`, `yes` or `1`, or `false`, `no` or `0`")),
            },
            Kind::Date => {
                let order = column.map(|(row, column)| row.sheet.styles[column].dates);
                self.cell_date(node, cell, order.unwrap_or_default(), at)
            }
            _ => self.argument(id, cell, at),
        }
    }

    fn amount(
        &mut self,
        node: &Node,
        cell: &str,
        column: Option<(&Row, usize)>,
        at: usize,
    ) -> Read {
        let (amount, is_whole) = (Amount::of(cell), matches!(node.kind, Kind::Int(_)));
        if amount.is_percent && is_whole {
            return Err(Refusal::wrong_type(node, &quoted(cell))
                .help("declare it a `Number`, which reads `25%` as 0.25; or leave the `%` out"));
        }
        if let (Some(own), Some((row, column))) = (amount.currency, column) {
            let first = row.sheet.styles[column].currency.get_or_init(|| own.into());
            if first != own {
                let message =
                    format!("{} is in {own}, but this column is in {first}", quoted(cell));
                return Err(Refusal::new("two-currencies", message).help(
                    "give every amount in one currency, or the currency a column of its own",
                ));
            }
        }
        let is_stored_number = column.is_some_and(|(row, column)| row.is_stored_number(column));
        let decimal = match self.decimal {
            _ if is_stored_number => Decimal::Point,
            Decimal::LikelyPoint | Decimal::Unknown
                if amount.suggests_point && amount.digits.contains(',') =>
            {
                Decimal::shown_by(amount.digits).unwrap_or(Decimal::Point)
            }
            // Nobody writes a whole number with three places, and few write money so.
            Decimal::LikelyPoint if is_whole || amount.currency.is_some() => Decimal::Unknown,
            known => known,
        };
        let mut plain = std::mem::take(&mut self.scratch.buffer);
        let read = decimal.normalize(amount.digits, &mut plain).and_then(|()| {
            if plain.parse::<f64>().is_err() && amount.digits != cell {
                return Err(Refusal::wrong_type(node, &quoted(cell)));
            }
            if amount.is_percent {
                hundredth(&mut plain);
            }
            if amount.is_negative {
                plain.insert(0, '-');
            }
            self.numeral(node, &plain, at)
        });
        self.scratch.buffer = plain;
        if read.is_ok() && is_whole && column.is_some() && has_lost_digits(cell, self.out[at]) {
            let message =
                "a whole number is written with an exponent, and may have lost its last digits";
            let help = "format the column as text, or as a number with all its digits, and save the table again";
            self.warn(Refusal::new("lost-digits", message).help(help));
        }
        read
    }

    fn cell_date(&mut self, node: &Node, cell: &str, order: ColumnOrder, at: usize) -> Read {
        let written = Written::of(without_time(cell)?);
        let written = written.ok_or_else(|| Refusal::wrong_type(node, &quoted(cell)))?;
        let date = written.read(cell, order)?;
        let order = if let ColumnOrder::Known(order) = order { order } else { DateOrder::DayFirst };
        if written.has_doubtful_century(order) {
            let century = date.part(DatePart::Year) / 100;
            let message = format!("a year of two digits is taken to be in the {century}00s");
            self.warn(Refusal::new("short-year", message).help("save the years with four digits"));
        }
        self.date(date, at)
    }
}

/// Moves the exponent, so that no digit is rounded.
fn hundredth(plain: &mut String) {
    let (digits, power) = plain.split_once(['e', 'E']).unwrap_or((plain, "0"));
    let power = power.parse::<i64>().unwrap_or(i64::MAX).saturating_sub(2);
    *plain = format!("{digits}e{power}");
}

fn spreadsheet_bool(cell: &str) -> Option<bool> {
    let is_among = |words: &[&str]| words.iter().any(|word| cell.eq_ignore_ascii_case(word));
    let (yes, no) = (is_among(&YES), is_among(&NO));
    (yes || no).then_some(yes)
}
