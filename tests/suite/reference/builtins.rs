//! Operators and built-in functions on plain values.

use std::collections::{BTreeMap, BTreeSet};

use houserules::internals::check::tree::{Arithmetic, Builtin};
use houserules::internals::number::{Generator, Number, Rounding};
use houserules::internals::types::{Date, Type, Value};

use super::{Halt, Outcome};

/// `subsets` and its kin grow too fast to go further.
const MOST_ITEMS_TO_GROUP: usize = 6;

pub fn as_int(value: &Value) -> i64 {
    let Value::Int(int) = value else { panic!("{value:?} is no Int") };
    *int
}

pub fn as_number(value: &Value) -> Number {
    if let Value::Number(number) = value { *number } else { as_int(value).into() }
}

pub fn as_text(value: &Value) -> &str {
    let Value::Text(text) = value else { panic!("{value:?} is no Text") };
    text
}

pub fn items(collection: Value) -> Vec<Value> {
    match collection {
        Value::List(items) | Value::Set(items) => items,
        Value::Map(entries) => entries.into_iter().map(|(key, _)| key).collect(),
        Value::Text(text) => text.chars().map(|it| Value::Text(it.into())).collect(),
        other => panic!("{other:?} has no items"),
    }
}

pub fn set_of(members: Vec<Value>) -> Value {
    Value::Set(BTreeSet::from_iter(members).into_iter().collect())
}

pub fn map_of(entries: impl IntoIterator<Item = (Value, Value)>) -> Value {
    let mut map = BTreeMap::new();
    map.extend(entries);
    Value::Map(map.into_iter().collect())
}

/// Where a list has this index, a set this member, or a map this key.
pub fn position(collection: &Value, key: &Value) -> Option<usize> {
    match collection {
        Value::List(items) => {
            usize::try_from(as_int(key)).ok().filter(|index| *index < items.len())
        }
        Value::Set(members) => members.iter().position(|member| member == key),
        Value::Map(entries) => entries.iter().position(|(own, _)| own == key),
        _ => None,
    }
}

pub fn weight(value: &Value) -> usize {
    1 + match value {
        Value::Text(text) => text.len() / 8,
        Value::List(parts)
        | Value::Set(parts)
        | Value::Record(parts)
        | Value::Variant(_, parts) => parts.iter().map(weight).sum(),
        Value::Map(entries) => entries.iter().map(|(key, value)| weight(key) + weight(value)).sum(),
        _ => 0,
    }
}

pub fn widen(value: Value, ty: &Type) -> Value {
    if *ty == Type::Number { Value::Number(as_number(&value)) } else { value }
}

pub fn clamp(value: Value, [low, high]: &[Option<Value>; 2]) -> Outcome<Value> {
    match (low, high) {
        (Some(low), Some(high)) if low > high => Err(Halt::Failed),
        (Some(low), _) if value < *low => Ok(low.clone()),
        (_, Some(high)) if value > *high => Ok(high.clone()),
        _ => Ok(value),
    }
}

fn narrow(wide: Option<i128>) -> Outcome<Value> {
    wide.and_then(|wide| wide.try_into().ok()).map(Value::Int).ok_or(Halt::Failed)
}

pub fn operate(left: Value, operator: Arithmetic, right: Value) -> Outcome<Value> {
    let adds = operator == Arithmetic::Add;
    Ok(match (left, right) {
        (Value::Date(left), Value::Date(right)) => Value::Int(left.word() - right.word()),
        (Value::Date(date), Value::Int(days)) | (Value::Int(days), Value::Date(date)) => {
            let days = if adds { Some(days) } else { days.checked_neg() };
            Value::Date(days.and_then(|days| date.plus(days)).ok_or(Halt::Failed)?)
        }
        (Value::Text(left), right) => Value::Text(left + as_text(&right)),
        (Value::List(left), right) if adds => Value::List([left, items(right)].concat()),
        (Value::Set(left), right) if adds => set_of([left, items(right)].concat()),
        (Value::List(mut left), right) => {
            for item in items(right) {
                left.iter().position(|it| *it == item).map(|at| left.remove(at));
            }
            Value::List(left)
        }
        (Value::Set(mut left), right) => {
            items(right).iter().for_each(|member| left.retain(|it| it != member));
            Value::Set(left)
        }
        (Value::Map(mut left), right) => {
            items(right).iter().for_each(|key| left.retain(|it| it.0 != *key));
            Value::Map(left)
        }
        (Value::Record(left), Value::Record(right)) => {
            let items = left.into_iter().zip(right).map(|(a, b)| operate(a, operator, b));
            Value::Record(items.collect::<Outcome<_>>()?)
        }
        (Value::Int(left), Value::Int(right)) if operator != Arithmetic::Divide => {
            narrow(on_ints(left.into(), operator, right.into()))?
        }
        (left, right) => {
            let (left, right) = (as_number(&left), as_number(&right));
            let outcome = match operator {
                Arithmetic::Add => left.plus(right).map(Value::Number),
                Arithmetic::Subtract => left.minus(right).map(Value::Number),
                Arithmetic::Multiply => left.times(right).map(Value::Number),
                Arithmetic::Divide => left.divide(right).map(Value::Number),
                Arithmetic::FloorDivide => left.floor_divide(right).map(Value::Int),
                Arithmetic::Remainder => left.remainder(right).map(Value::Number),
                Arithmetic::Power => left.power(right).map(Value::Number),
            };
            outcome.map_err(|_| Halt::Failed)?
        }
    })
}

fn on_ints(left: i128, operator: Arithmetic, right: i128) -> Option<i128> {
    let quotient = || (left * right.signum()).checked_div_euclid(right.abs());
    match operator {
        Arithmetic::Add => Some(left + right),
        Arithmetic::Subtract => Some(left - right),
        Arithmetic::Multiply => Some(left * right),
        Arithmetic::Divide | Arithmetic::FloorDivide => quotient(),
        Arithmetic::Remainder => Some(left - quotient()? * right),
        // Past 64 only the bases -1, 0 and 1 fit, and for them only the parity counts.
        Arithmetic::Power => left.checked_pow(right.min(64 + right % 2).try_into().ok()?),
    }
}

/// None if a lookup finds nothing.
pub fn call(builtin: Builtin, arguments: &[Value], ty: &Type) -> Outcome<Option<Value>> {
    let all = || items(arguments[0].clone()).into_iter();
    Ok(match (builtin, arguments) {
        (Builtin::Min, [_]) => all().min(),
        (Builtin::Max, [_]) => all().reduce(|best, item| if item > best { item } else { best }),
        (Builtin::Min, _) => arguments.iter().min().cloned(),
        (Builtin::Max, _) => arguments.iter().rev().max().cloned(),
        (Builtin::First, [_]) => all().next(),
        (Builtin::Last, [_]) => all().next_back(),
        (Builtin::IndexOf, [_, item]) => {
            all().position(|it| it == *item).map(|at| Value::Int(at as i64))
        }
        (Builtin::Cells, _) => {
            let row = |(r, row)| (0..items(row).len() as i64).map(move |c| pair(r, c));
            Some(Value::List((0..).zip(all()).flat_map(row).collect()))
        }
        (Builtin::Neighbours, [centre, count @ ..]) => {
            Some(neighbours(centre, count.first().map_or(4, as_int))?)
        }
        (Builtin::FloorRoot, [x, degree]) if as_int(degree) > 0 && as_number(x) >= Number::ZERO => {
            let whole = as_number(x).floor().map_err(|_| Halt::Undecided)?;
            let fits = |root: i64| {
                on_ints(root.into(), Arithmetic::Power, as_int(degree).into())
                    .is_some_and(|it| it <= whole.into())
            };
            let bits = (0..63).rev().map(|bit| 1i64 << bit);
            Some(Value::Int(
                bits.fold(0, |root, bit| if fits(root + bit) { root + bit } else { root }),
            ))
        }
        (Builtin::FloorLog, [x, base])
            if as_number(x) > Number::ZERO && as_number(base) > Number::ONE =>
        {
            Some(floor_log(as_number(x), as_number(base)).ok_or(Halt::Undecided)?)
        }
        (Builtin::FloorLog | Builtin::FloorRoot, _) => return Err(Halt::Failed),
        (Builtin::Date, [year, month, day]) => {
            let date = Date::new(as_int(year), as_int(month), as_int(day));
            Some(Value::Date(date.ok_or(Halt::Failed)?))
        }
        (_, [Value::Int(_) | Value::Number(_), ..]) => Some(on_numbers(builtin, arguments)?),
        (Builtin::Ordinal, [Value::Variant(ordinal, _)]) => Some(Value::Int(*ordinal as i64)),
        (Builtin::Values, [Value::Map(map)]) => {
            Some(Value::List(map.iter().map(|it| it.1.clone()).collect()))
        }
        (_, [Value::Text(text), rest @ ..]) if builtin != Builtin::Len => {
            Some(on_text(builtin, text, rest)?)
        }
        _ => Some(on_items(builtin, all().collect(), arguments.get(1), ty)?),
    })
}

fn pair(row: i64, column: i64) -> Value {
    Value::Record(vec![Value::Int(row), Value::Int(column)])
}

fn neighbours(centre: &Value, count: i64) -> Outcome<Value> {
    let farthest = match count {
        4 => 1,
        8 => 2,
        _ => return Err(Halt::Failed),
    };
    let steps = (-1..=1i64).flat_map(|r| (-1..=1i64).map(move |c| (r, c)));
    let steps = steps.filter(|(r, c)| (1..=farthest).contains(&(r.abs() + c.abs())));
    let moved = steps.map(|(r, c)| operate(centre.clone(), Arithmetic::Add, pair(r, c)));
    moved.collect::<Outcome<_>>().map(Value::List)
}

/// By one power after another, for as long as they are exact.
fn floor_log(x: Number, base: Number) -> Option<Value> {
    let power = |k: i64| base.power(k.into()).ok().filter(|it| it.as_fraction().is_some());
    let mut k = 0;
    while power(k)? > x {
        k -= 1;
    }
    while power(k + 1)? <= x {
        k += 1;
    }
    Some(Value::Int(k))
}

fn on_numbers(builtin: Builtin, arguments: &[Value]) -> Outcome<Value> {
    let number = as_number(&arguments[0]);
    let rounding = match builtin {
        Builtin::Floor => Rounding::Floor,
        Builtin::Ceil => Rounding::Ceil,
        _ => Rounding::Nearest,
    };
    let outcome = match (builtin, arguments) {
        (Builtin::Abs, [Value::Int(int)]) => return narrow(Some(i128::from(*int).abs())),
        (Builtin::Gcd, [left, right]) => {
            let [mut left, mut right] = [left, right].map(|it| i128::from(as_int(it)).abs());
            while right != 0 {
                (left, right) = (right, left % right);
            }
            return narrow(Some(left));
        }
        (Builtin::Abs, _) => Ok(Value::Number(number.abs())),
        (Builtin::Sign, _) => Ok(Value::Int(number.cmp(&Number::ZERO) as i64)),
        (Builtin::Sqrt, _) => number.sqrt().map(Value::Number),
        (Builtin::Ln, _) => number.ln().map(Value::Number),
        (Builtin::Exp, _) => number.exp().map(Value::Number),
        (_, [_, places]) => number.round_to(as_int(places), rounding).map(Value::Number),
        _ => number.to_whole(rounding).map(Value::Int),
    };
    outcome.map_err(|_| Halt::Failed)
}

fn on_text(builtin: Builtin, text: &str, rest: &[Value]) -> Outcome<Value> {
    let other = |index: usize| as_text(&rest[index]);
    Ok(match builtin {
        Builtin::Split | Builtin::Replace if other(0).is_empty() => return Err(Halt::Undecided),
        Builtin::Chars => Value::List(items(Value::Text(text.into()))),
        Builtin::Split => {
            Value::List(text.split(other(0)).map(|it| Value::Text(it.into())).collect())
        }
        Builtin::Lines | Builtin::Blocks => {
            let text = text.replace("\r\n", "\n").replace('\r', "\n");
            let mut parts: Vec<String> = text.lines().map(|line| line.trim_end().into()).collect();
            if builtin == Builtin::Blocks {
                let blocks = parts.split(String::is_empty).filter(|block| !block.is_empty());
                parts = blocks.map(|block| block.join("\n")).collect();
            }
            Value::List(parts.into_iter().map(Value::Text).collect())
        }
        Builtin::Upper => Value::Text(text.to_uppercase()),
        Builtin::Lower => Value::Text(text.to_lowercase()),
        Builtin::Trim => Value::Text(text.trim().into()),
        Builtin::Replace => Value::Text(text.replace(other(0), other(1))),
        Builtin::StartsWith => Value::Bool(text.starts_with(other(0))),
        Builtin::EndsWith => Value::Bool(text.ends_with(other(0))),
        other => panic!("{other:?} takes no text"),
    })
}

fn on_items(
    builtin: Builtin,
    all: Vec<Value>,
    second: Option<&Value>,
    ty: &Type,
) -> Outcome<Value> {
    let size = |least: usize| {
        let size = second.map(as_int).and_then(|size| usize::try_from(size).ok());
        size.filter(|size| *size >= least).ok_or(Halt::Failed)
    };
    let count = |item: &Value| Value::Int(all.iter().filter(|it| *it == item).count() as i64);
    let fold = |start, operator| {
        all.iter().try_fold(widen(Value::Int(start), ty), |total, it| {
            operate(total, operator, it.clone())
        })
    };
    let list = |items: &[Value]| Value::List(items.to_vec());
    Ok(Value::List(match builtin {
        Builtin::Len => return Ok(Value::Int(all.len() as i64)),
        Builtin::Sum => return fold(0, Arithmetic::Add),
        Builtin::Product => return fold(1, Arithmetic::Multiply),
        Builtin::Any => return Ok(Value::Bool(all.contains(&Value::Bool(true)))),
        Builtin::All => return Ok(Value::Bool(!all.contains(&Value::Bool(false)))),
        Builtin::Count => return Ok(count(second.expect("an item to count"))),
        Builtin::Counts => return Ok(map_of(all.iter().map(|it| (it.clone(), count(it))))),
        Builtin::Set => return Ok(set_of(all)),
        Builtin::List | Builtin::Keys => all,
        Builtin::First => all[..size(0)?.min(all.len())].to_vec(),
        Builtin::Last => all[all.len().saturating_sub(size(0)?)..].to_vec(),
        Builtin::Sorted => {
            let mut sorted = all;
            sorted.sort();
            sorted
        }
        Builtin::Reversed => all.into_iter().rev().collect(),
        Builtin::Distinct => (0..all.len())
            .filter(|&at| !all[..at].contains(&all[at]))
            .map(|at| all[at].clone())
            .collect(),
        Builtin::Flatten => all.into_iter().flat_map(items).collect(),
        Builtin::Chunks => all.chunks(size(1)?).map(list).collect(),
        Builtin::Windows => all.windows(size(1)?).map(list).collect(),
        Builtin::Runs => all.chunk_by(PartialEq::eq).map(list).collect(),
        _ if all.len() > MOST_ITEMS_TO_GROUP => return Err(Halt::Undecided),
        Builtin::Combinations => selections(&all, size(0)?, true),
        Builtin::Subsets => (0..=all.len()).flat_map(|size| selections(&all, size, true)).collect(),
        Builtin::Permutations => selections(&all, all.len(), false),
        other => panic!("{other:?} takes no collection"),
    }))
}

/// Every way to take `size` of the items, by position.
fn selections(all: &[Value], size: usize, keeps_order: bool) -> Vec<Value> {
    if size == 0 {
        return vec![Value::List(Vec::new())];
    }
    let starting_with = |at: usize| {
        let others = [&all[..if keeps_order { 0 } else { at }], &all[at + 1..]].concat();
        let rests = selections(&others, size - 1, keeps_order).into_iter();
        rests.map(move |rest| Value::List([vec![all[at].clone()], items(rest)].concat()))
    };
    (0..all.len()).flat_map(starting_with).collect()
}

/// The draws as the manual describes them.
pub fn draw(builtin: Builtin, from: &Value, generator: &mut Generator) -> Outcome<Value> {
    match (builtin, from) {
        (Builtin::Random, Value::List(all) | Value::Set(all)) => {
            let last = all.len().checked_sub(1).ok_or(Halt::Failed)?;
            Ok(all[generator.up_to(last as u64) as usize].clone())
        }
        (Builtin::Shuffle, _) => {
            let mut all = items(from.clone());
            for at in 0..all.len() {
                let other = at + generator.up_to((all.len() - 1 - at) as u64) as usize;
                all.swap(at, other);
            }
            Ok(Value::List(all))
        }
        (Builtin::Chance, _) => match as_number(from).as_fraction().ok_or(Halt::Undecided)? {
            (ways, of) if (0..=of).contains(&ways) => {
                Ok(Value::Bool(generator.up_to(of as u64 - 1) < ways as u64))
            }
            _ => Err(Halt::Failed),
        },
        _ => Err(Halt::Undecided),
    }
}
