//! The goal's value, in a form to which running totals can be added.

use smallvec::SmallVec;

use crate::engine::standing::{Amounts, exact_sum};
use crate::engine::{Error, Runner};
use crate::number::Number;
use crate::runtime::Cell;
use crate::types::Value;

/// All the goals of one script are of one variant.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Goal {
    /// By word, which is the order in which values compare. A Number's second word is zero.
    Flat(SmallVec<[Number; 1]>),
    /// It holds a text or a collection, so no total is added to it.
    Deep(Box<Value>),
}

impl Goal {
    /// The runner must have come to the end.
    pub fn of(runner: &mut Runner) -> Result<Self, Error> {
        let code = runner.compiled.executable.code();
        let Some(goal) = &code.interface.goal else { return Ok(Goal::Flat(SmallVec::new())) };
        let cells = &code.cells[goal.words.range()];
        if cells.iter().any(|cell| cell.is_handle()) {
            let (words, ty) = (goal.words, goal.ty.clone());
            return runner.export(words, &ty).map(|value| Goal::Deep(Box::new(value)));
        }
        let words = &runner.execution.machine.frame[goal.words.range()];
        let number = |(at, cell): (usize, &Cell)| match cell {
            Cell::Numerator => Number::from_words([words[at], words[at + 1]]),
            Cell::Denominator => Number::ZERO,
            _ => words[at].into(),
        };
        let len = cells.len() - usize::from(cells.last() == Some(&Cell::Denominator));
        Ok(Goal::Flat(cells[..len].iter().enumerate().map(number).collect()))
    }

    /// There is none where it would not be exact.
    pub fn plus(mut self, amounts: &Amounts) -> Option<Self> {
        if let Goal::Flat(numbers) = &mut self {
            for (word, amount) in amounts.iter() {
                numbers[word] = exact_sum(numbers[word], amount)?;
            }
        }
        Some(self)
    }

    /// Roughly what it takes beside its own size.
    pub fn bytes(&self) -> usize {
        match self {
            Goal::Flat(numbers) if numbers.spilled() => size_of_val(&numbers[..]),
            Goal::Flat(_) => 0,
            Goal::Deep(value) => value_bytes(value),
        }
    }
}

fn value_bytes(value: &Value) -> usize {
    size_of::<Value>()
        + match value {
            Value::Text(text) => text.len(),
            Value::List(parts)
            | Value::Set(parts)
            | Value::Record(parts)
            | Value::Variant(_, parts) => parts.iter().map(value_bytes).sum(),
            Value::Map(entries) => {
                entries.iter().map(|(key, value)| value_bytes(key) + value_bytes(value)).sum()
            }
            _ => 0,
        }
}
