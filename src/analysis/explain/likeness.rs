//! When two ticks count as the same.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::entry::{Detail, Entry};
use super::words::Words;
use crate::engine::{Control, Shown, TimerChange};
use crate::types::Value;

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Equal for two ticks if the same rules fire for the same items, with the same rows and draws, and
/// move each number by the same amount.
pub fn likeness(entries: &[Entry], now: i64, words: Words) -> u64 {
    let hasher = &mut DefaultHasher::new();
    for entry in entries {
        if let Entry::Fired(firing) = entry {
            (firing.rule, firing.delayed, words.bindings(&firing.bindings)).hash(hasher);
        }
        for detail in entry.details() {
            std::mem::discriminant(detail).hash(hasher);
            match detail {
                Detail::Changed(change) => {
                    (&change.place, change.unclamped.is_some()).hash(hasher);
                    let ends = [&change.from, &change.to].map(|end| end.as_ref().map(value_of));
                    match amount(ends) {
                        Some(amount) => amount.hash(hasher),
                        None => ends.hash(hasher),
                    }
                }
                Detail::Declared { var, value } => (var, &value.value).hash(hasher),
                Detail::Emitted(event) => event.value.hash(hasher),
                Detail::Timer(TimerChange { key, from, to }) => {
                    (&key.value, [from, to].map(|it| it.map(|due| due.wrapping_sub(now))))
                        .hash(hasher)
                }
                Detail::Row { row, .. } => row.hash(hasher),
                Detail::Drew { span, value } => (span, &value.value).hash(hasher),
                Detail::Control(Control::Scheduled { due }) => due.wrapping_sub(now).hash(hasher),
                Detail::Control(control) => std::mem::discriminant(control).hash(hasher),
                // A fold could not say where these left the place, so such a tick is like no other.
                Detail::Added { .. }
                | Detail::Removed { .. }
                | Detail::Failed
                | Detail::Omitted(_) => now.hash(hasher),
            }
        }
    }
    hasher.finish()
}

/// A looser likeness, by the rules alone; none if any fired for an item.
pub fn plain_rules(entries: &[Entry]) -> Option<u64> {
    entries.iter().try_fold(0, |sum, entry| match entry {
        Entry::Fired(firing) => {
            firing.bindings.is_empty().then(|| hash((sum, firing.rule, firing.delayed)))
        }
        _ => Some(sum),
    })
}

fn value_of(shown: &Shown) -> &Value {
    &shown.value
}

/// By how much a number moved.
fn amount(ends: [Option<&Value>; 2]) -> Option<Value> {
    match (ends[0]?, ends[1]?) {
        (Value::Int(from), Value::Int(to)) => to.checked_sub(*from).map(Value::Int),
        (Value::Number(from), Value::Number(to)) => to.minus(*from).ok().map(Value::Number),
        _ => None,
    }
}
