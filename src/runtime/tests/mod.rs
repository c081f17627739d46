//! The operations against plain Rust models, with collections in between.

mod limits;
mod lists;
mod tables;
mod texts;

use std::sync::Arc;

use super::{Cell, DECLINED, Fault, Heap, LayoutId, Layouts, Operation, Word};
use crate::number::Generator;
use crate::types::{Type, Types, Value};

/// A heap with layouts for some types, and for lists and lists of lists of them.
struct Bench {
    heap: Heap,
    /// Decides which calls try their shortcut first, so that the models meet both ways.
    coin: Generator,
}

impl Bench {
    fn new(types: &[Type]) -> Self {
        let mut layouts = Layouts::default();
        for ty in types {
            layouts.add(&Type::list(Type::list(ty.clone())), &Types::default());
        }
        Self { heap: Heap::new(Arc::new(layouts)), coin: Generator::new(1) }
    }

    fn layout(&self, ty: &Type) -> LayoutId {
        self.heap.layouts.of(ty)
    }

    fn cell(&self, ty: &Type) -> Cell {
        self.heap.layouts.cells(self.layout(ty))[0]
    }

    fn import(&mut self, value: &Value, ty: &Type) -> Vec<Word> {
        let mut words = Vec::new();
        self.heap.import(value, ty, &Types::default(), &mut words).unwrap();
        words
    }

    fn export(&mut self, words: &[Word], ty: &Type) -> Value {
        self.heap.export(words, ty, &Types::default()).unwrap()
    }

    /// The result, and zeros after it.
    fn attempt(&mut self, operation: &Operation, args: &[&[Word]]) -> Result<Vec<Word>, Fault> {
        const RESULT_WORDS: usize = 8;
        let (mut frame, mut registers) = (vec![0; RESULT_WORDS], Vec::new());
        for words in args {
            registers.push(frame.len() as u32);
            frame.extend_from_slice(words);
        }
        let shortcut = operation.shortcut(&self.heap.layouts).filter(|_| self.coin.up_to(1) == 0);
        let [a, b, c] = [0, 1, 2].map(|at| frame.get(RESULT_WORDS + at).copied().unwrap_or(0));
        match shortcut.map_or(DECLINED, |it| (it.attempt)(&mut self.heap, a, b, c, it.width)) {
            DECLINED => self.heap.apply(operation, &registers, 0, &mut frame)?,
            answer => frame[0] = answer,
        }
        frame.truncate(RESULT_WORDS);
        Ok(frame)
    }

    fn apply(&mut self, operation: Operation, args: &[&[Word]]) -> Word {
        self.attempt(&operation, args).unwrap()[0]
    }

    /// Collects, keeping these handles of one type, and spoils what was freed.
    fn collect(&mut self, handles: &mut [Word], ty: &Type) {
        let roots: Vec<_> =
            (0..handles.len() as u32).map(|register| (register, self.cell(ty))).collect();
        self.heap.collect(handles, &roots);
        let top = self.heap.top;
        self.heap.words[top..].fill(-7);
    }
}

fn ints(items: impl IntoIterator<Item = i64>) -> Value {
    Value::List(items.into_iter().map(Value::Int).collect())
}

/// Types that take each path through comparing and copying.
fn item_types() -> [Type; 6] {
    let pair = |second| Type::Unnamed([("a".into(), Type::Int), ("b".into(), second)].into());
    [
        Type::Int,
        Type::Number,
        Type::Text,
        pair(Type::Int),
        pair(Type::optional(Type::list(Type::Int))),
        Type::set(Type::Int),
    ]
}

/// A value of a type; different numbers mostly give different values.
fn value_of(ty: &Type, n: i64) -> Value {
    match ty {
        Type::Number => Value::Number(crate::number::Number::ratio(n.into(), 6).unwrap()),
        Type::Text => Value::Text(format!("é{n}")),
        Type::Unnamed(fields) => {
            Value::Record(vec![Value::Int(n % 3), value_of(&fields[1].1, n / 3)])
        }
        Type::Optional(_) if n == 0 => Value::None,
        Type::Optional(inner) => value_of(inner, n),
        Type::List(_) => ints((0..=n & 3).map(|_| n / 4)),
        Type::Set(_) => Value::Set(vec![Value::Int(n), Value::Int(n + 1 + (n & 1) * 100_000)]),
        _ => Value::Int(n),
    }
}
