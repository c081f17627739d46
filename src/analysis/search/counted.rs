//! The values of a record in which some fields give the lengths of its lists.

use std::sync::Arc;

use super::domain::{Domain, Kind};
use crate::types::{Bounds, Count, Counts, Field};

/// With more ways to set the counts than this, the record's values are not counted or weighed.
const MOST_CASES: u64 = 1024;

pub struct Counted {
    /// Each with its lengths left open.
    pub fields: Vec<(Arc<Domain>, Counts)>,
    pub counters: Vec<Counter>,
    /// A plain record for each way to set the counts.
    cases: Option<Vec<Arc<Domain>>>,
}

/// A field that is a count.
pub struct Counter {
    pub field: usize,
    /// The least value for which no length is negative.
    pub least: i64,
    /// How far above that it may go, if it has a bound.
    pub spread: Option<u64>,
}

impl Counted {
    pub fn new(declared: &[Field], domains: Vec<Arc<Domain>>) -> Self {
        let counter = |(field, domain): (usize, &Arc<Domain>)| {
            let Kind::Int(bounds) = &domain.kind else { return None };
            let counts = declared.iter().flat_map(|it| it.counts.iter().flatten());
            let floor = |count: &Count| -i64::from(count.plus.div_euclid(count.times));
            let least = counts.filter(|count| count.field == field).map(floor).max()?;
            let (least, most) = (least.max(bounds.ends().0), bounds.ends().1);
            Some(Counter {
                field,
                least,
                spread: bounds.high.map(|_| most.max(least).abs_diff(least)),
            })
        };
        let counters: Vec<Counter> = domains.iter().enumerate().filter_map(counter).collect();
        let ways =
            counters.iter().try_fold(1u64, |ways, it| ways.checked_mul(it.spread?.checked_add(1)?));
        let fields = domains.into_iter().zip(declared.iter().map(|it| it.counts.clone())).collect();
        let mut record = Self { fields, counters, cases: None };
        let ways = ways.filter(|ways| *ways <= MOST_CASES);
        record.cases = ways.map(|ways| (0..ways as usize).map(|case| record.plain(case)).collect());
        record
    }

    pub fn cases(&self) -> Option<&[Arc<Domain>]> {
        self.cases.as_deref()
    }

    /// By field: the counts of the case with this number. In the first, all are at their least.
    pub fn case(&self, index: usize) -> Vec<i64> {
        let (mut values, mut index) = (vec![0; self.fields.len()], index as u64);
        for counter in self.counters.iter().rev() {
            let ways = counter.spread.unwrap_or(0).saturating_add(1);
            values[counter.field] = counter.least.saturating_add_unsigned(index % ways);
            index /= ways;
        }
        values
    }

    /// How many items these counts ask for.
    pub fn items(&self, values: &[i64]) -> u64 {
        let length = |count: &Count| count.length(values[count.field]).max(1) as u64;
        let items =
            |counts: &Counts| counts.iter().flatten().map(length).fold(1, u64::saturating_mul);
        self.fields.iter().map(|(_, counts)| items(counts)).fold(0, u64::saturating_add)
    }

    fn plain(&self, case: usize) -> Arc<Domain> {
        let values = self.case(case);
        let fields = self.fields.iter().enumerate().map(|(field, (domain, counts))| {
            let value = Some(values[field]);
            match self.counters.iter().any(|counter| counter.field == field) {
                true => Domain::new(Kind::Int(Bounds { low: value, high: value, ..Bounds::ANY })),
                false => with_lengths(domain, counts, &values),
            }
        });
        Domain::new(Kind::Record(fields.collect()))
    }
}

fn with_lengths(list: &Arc<Domain>, counts: &[Option<Count>], values: &[i64]) -> Arc<Domain> {
    let ([own, inner @ ..], Kind::List(item, least, most)) = (counts, &list.kind) else {
        return list.clone();
    };
    let length = own.map(|count| count.length(values[count.field]).max(0) as u64);
    Domain::new(Kind::List(
        with_lengths(item, inner, values),
        length.unwrap_or(*least),
        length.or(*most),
    ))
}
