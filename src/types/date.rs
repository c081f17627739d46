//! A calendar day.

use std::fmt;

use chrono::{Datelike, NaiveDate};

/// A day of the years 1 to 9999, in the Gregorian calendar. As a word it is the days since the
/// first, so that a word of zeros is a date too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Date(NaiveDate);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DatePart {
    Year,
    Month,
    Day,
    /// Monday is 1.
    Weekday,
}

impl DatePart {
    pub const ALL: [(&str, DatePart); 4] = [
        ("year", Self::Year),
        ("month", Self::Month),
        ("day", Self::Day),
        ("weekday", Self::Weekday),
    ];
}

impl Date {
    /// The words of 0001-01-01 and of 9999-12-31.
    pub const WORDS: (i64, i64) = (0, 3_652_058);
    pub const NO_SUCH_DAY: &str = "the calendar has no such day";
    pub const OUT_OF_RANGE: &str = "a date lies in the years 1 to 9999";

    pub fn new(year: i64, month: i64, day: i64) -> Option<Self> {
        let year = i32::try_from(year).ok().filter(|year| (1..=9999).contains(year))?;
        NaiveDate::from_ymd_opt(year, month.try_into().ok()?, day.try_into().ok()?).map(Self)
    }

    /// A word outside `WORDS` gives the nearest date.
    pub fn from_word(word: i64) -> Self {
        let days = word.clamp(Self::WORDS.0, Self::WORDS.1) as i32 + 1;
        Self(NaiveDate::from_num_days_from_ce_opt(days).unwrap_or_default())
    }

    pub fn word(self) -> i64 {
        i64::from(self.0.num_days_from_ce()) - 1
    }

    pub fn plus(self, days: i64) -> Option<Self> {
        let word = self.word().checked_add(days)?;
        (Self::WORDS.0..=Self::WORDS.1).contains(&word).then(|| Self::from_word(word))
    }

    pub fn part(self, part: DatePart) -> i64 {
        match part {
            DatePart::Year => self.0.year().into(),
            DatePart::Month => self.0.month().into(),
            DatePart::Day => self.0.day().into(),
            DatePart::Weekday => self.0.weekday().number_from_monday().into(),
        }
    }
}

impl fmt::Display for Date {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_words_span_the_years_1_to_9999() {
        assert_eq!(Date::from_word(Date::WORDS.0).to_string(), "0001-01-01");
        assert_eq!(Date::new(9999, 12, 31).map(Date::word), Some(Date::WORDS.1));
        assert_eq!(Date::new(9999, 12, 31).and_then(|last| last.plus(1)), None);
    }
}
