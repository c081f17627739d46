//! Dates as JSON and notations write them, and as spreadsheets do.

use chrono::Month;
use smallvec::SmallVec;

use super::plan::Node;
use super::refusal::quoted;
use super::{Read, Refusal};
use crate::source::Help;
use crate::types::Date;

/// A year of two digits below this is in the 2000s, and any other in the 1900s, as in a spreadsheet.
const FIRST_OLD_YEAR: i64 = 30;

/// Other programs take the years below this one to be in the 2000s.
const FIRST_SURELY_OLD_YEAR: i64 = 69;

const YEAR_FIRST: &str = "save the dates with the year first, like 2024-03-31";

/// How dates like `01/02/24` are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
    YearFirst,
}

impl DateOrder {
    pub const ALL: [Self; 3] = [Self::DayFirst, Self::MonthFirst, Self::YearFirst];

    /// Like `dmy`.
    pub fn name(self) -> &'static str {
        match self {
            Self::DayFirst => "dmy",
            Self::MonthFirst => "mdy",
            Self::YearFirst => "ymd",
        }
    }
}

/// The `2024-03-31` that a text starts with, and its length.
pub fn leading(text: &str) -> Option<(Date, usize)> {
    let form = b"0000-00-00";
    let head = text.get(..form.len())?;
    let fits =
        |(own, wanted): (u8, &u8)| own == *wanted || (own.is_ascii_digit() && *wanted == b'0');
    head.bytes().zip(form).all(fits).then_some(())?;
    let number = |range: std::ops::Range<usize>| head[range].parse().ok();
    Some((Date::new(number(0..4)?, number(5..7)?, number(8..10)?)?, head.len()))
}

/// Reads `2024-03-31`, which a host may have given the time of midnight.
pub fn standard(node: &Node, word: &str) -> Read<Date> {
    let day = without_time(word)?;
    let date = leading(day).filter(|(_, length)| *length == day.len());
    date.map(|(date, _)| date).ok_or_else(|| match Written::of(day) {
        Some(written) if written.is_settled && written.date(DateOrder::YearFirst).is_none() => {
            no_such_day(word)
        }
        _ => Refusal::wrong_type(node, &quoted(word)),
    })
}

/// Only midnight may be left out, since any other time would be lost.
pub fn without_time(word: &str) -> Read<&str> {
    let Some(colon) = word.find(':') else { return Ok(word) };
    let Some(gap) = word[..colon].rfind([' ', 'T']) else { return Ok(word) };
    let time = word[gap + 1..].to_ascii_lowercase();
    let time = time.strip_prefix("12:").filter(|it| it.ends_with("am")).unwrap_or(&time);
    let is_nought = |mark: char| mark.is_whitespace() || "0:.+z".contains(mark);
    if time.trim_end_matches("am").chars().all(is_nought) {
        return Ok(word[..gap].trim_end());
    }
    let message = format!("{} has a time of day, which a `Date` cannot hold", quoted(word));
    Err(Refusal::new("wrong-type", message).help("leave the time out, or read it as a `Text`"))
}

fn no_such_day(word: &str) -> Box<Refusal> {
    Refusal::new("out-of-bounds", format!("{}: {}", quoted(word), Date::NO_SUCH_DAY))
}

/// The three parts of a date in a cell.
#[derive(Clone, Copy)]
pub struct Written {
    /// Each number, and how many digits it has.
    pub parts: [(i64, usize); 3],
    /// Whether they are known to be the year, the month and the day.
    pub is_settled: bool,
}

impl Written {
    pub fn of(cell: &str) -> Option<Self> {
        let is_gap = |mark: char| mark.is_whitespace() || "/.-,年月日년월일".contains(mark);
        let (mut numbers, mut month) = (SmallVec::<[(i64, usize); 3]>::new(), None);
        for word in cell.split(is_gap).filter(|word| !word.is_empty()) {
            let endings = ["st", "nd", "rd", "th"].iter();
            let digits = endings.filter_map(|it| word.strip_suffix(it)).next().unwrap_or(word);
            if (1..=4).contains(&digits.len()) && digits.bytes().all(|it| it.is_ascii_digit()) {
                numbers.push((digits.parse().ok()?, digits.len()));
            } else if let (Some(named), None) = (month_named(word), month) {
                month = Some((named, 2));
            } else if word.parse::<chrono::Weekday>().is_err() {
                return None;
            }
        }
        let (parts, is_settled) = match (&numbers[..], month) {
            (&[year @ (_, 4), day], Some(month)) | (&[day, year], Some(month)) => {
                ([year, month, day], true)
            }
            (&[a, b, c], None) => ([a, b, c], a.1 == 4 || cell.contains(['年', '년'])),
            _ => return None,
        };
        Some(Self { parts, is_settled })
    }

    fn in_order(self, order: DateOrder) -> [(i64, usize); 3] {
        let [a, b, c] = self.parts;
        match order {
            DateOrder::DayFirst if !self.is_settled => [c, b, a],
            DateOrder::MonthFirst if !self.is_settled => [c, a, b],
            _ => self.parts,
        }
    }

    pub fn date(self, order: DateOrder) -> Option<Date> {
        let [year, (month, ..=2), (day, ..=2)] = self.in_order(order) else { return None };
        let year = match year {
            (year, 4) => year,
            (year @ ..FIRST_OLD_YEAR, 2) => 2000 + year,
            (year, 2) => 1900 + year,
            _ => return None,
        };
        Date::new(year, month, day)
    }

    /// Whether programs disagree on the century of its year.
    pub fn has_doubtful_century(self, order: DateOrder) -> bool {
        matches!(self.in_order(order)[0], (FIRST_OLD_YEAR..FIRST_SURELY_OLD_YEAR, 2))
    }

    /// The order of day and month that it must have been written in, if only one makes it a date.
    pub fn shown_order(self) -> Option<DateOrder> {
        match (self.date(DateOrder::DayFirst), self.date(DateOrder::MonthFirst)) {
            (Some(_), None) => Some(DateOrder::DayFirst),
            (None, Some(_)) => Some(DateOrder::MonthFirst),
            _ => None,
        }
    }

    /// The date, in a column that has this order or of which nothing is known.
    pub fn read(self, cell: &str, order: ColumnOrder) -> Read<Date> {
        let candidates = match order {
            ColumnOrder::Known(order) if let Some(date) = self.date(order) => return Ok(date),
            ColumnOrder::Unknown => &DateOrder::ALL[..2],
            _ => &DateOrder::ALL[..],
        };
        let readings = candidates.iter().filter_map(|it| Some((*it, self.date(*it)?)));
        let readings: SmallVec<[_; 3]> = readings.collect();
        let Some(&(own, date)) = readings.first() else { return Err(no_such_day(cell)) };
        if let ColumnOrder::Known(order) = order {
            let (own, order) = (own.name(), order.name());
            let message =
                format!("{} is written as {own}, but the dates here are {order}", quoted(cell));
            let help = Help::from("write every date the same way, or pass ").flag("dates", own);
            return Err(Refusal::new("ambiguous-date", message).help(help.otherwise(YEAR_FIRST)));
        }
        if readings.iter().all(|(_, other)| *other == date) {
            return Ok(date);
        }
        let dates: Vec<_> = readings.iter().map(|(_, date)| date.to_string()).collect();
        let flags = readings.iter().map(|(it, date)| {
            Help::default().flag("dates", it.name()).then(format!(" for {date}"))
        });
        let help = Help::from("pass ")
            .then(flags.reduce(|a, b| a.then(", or ").then(b)).unwrap_or_default());
        let message = format!("{} could be {}", quoted(cell), dates.join(" or "));
        Err(Refusal::new("ambiguous-date", message).help(help.otherwise(YEAR_FIRST)))
    }
}

/// What is known of the dates in a column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ColumnOrder {
    #[default]
    Unknown,
    /// They have years of two digits, which may come first.
    MayStartWithYear,
    Known(DateOrder),
}

fn month_named(word: &str) -> Option<i64> {
    let word = if word.eq_ignore_ascii_case("sept") { "sep" } else { word };
    word.parse::<Month>().ok().map(|month| month.number_from_month().into())
}
