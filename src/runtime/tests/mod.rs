//! The operations against plain Rust models, with collections in between.

mod limits;
mod lists;
mod tables;
mod texts;

use std::sync::Arc;

use super::{Call, Cell, Fault, Heap, LayoutId, Layouts, Operation, Word};
use crate::types::{Type, Types, Value};

/// A heap with layouts for some types, and for lists and lists of lists of them.
struct Bench {
    heap: Heap,
}

impl Bench {
    fn new(types: &[Type]) -> Self {
        let mut layouts = Layouts::default();
        for ty in types {
            layouts.add(&Type::list(Type::list(ty.clone())), &Types::default());
        }
        Self { heap: Heap::new(Arc::new(layouts)) }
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

    /// The first two words of the result. It checks what every call promises.
    fn attempt(&mut self, operation: &Operation, args: &[&[Word]]) -> Result<[Word; 2], Fault> {
        let (call, mut result) = (Call::new(operation.clone(), &self.heap.layouts), [0; 2]);
        let transfer = self.heap.transfer.as_ptr();
        self.heap.call(&call, &args.concat(), &mut result)?;
        assert_eq!(
            (self.heap.base, self.heap.transfer.as_ptr()),
            (self.heap.words.as_ptr().addr(), transfer)
        );
        if operation.changes_its_first() && self.heap.len(result[0]) > 0 {
            assert!(!self.heap.is_shared(result[0]), "{operation:?}");
        }
        Ok(result)
    }

    fn key(&mut self, words: &[Word], ty: &Type) -> Vec<Word> {
        let (cells, mut key) = (self.heap.layouts.cells(self.layout(ty)).to_vec(), Vec::new());
        assert!(self.heap.write_key(words, &cells, &mut key));
        key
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
fn item_types() -> [Type; 9] {
    let pair = |second| Type::Unnamed([("a".into(), Type::Int), ("b".into(), second)].into());
    [
        Type::Int,
        Type::Number,
        Type::Text,
        pair(Type::Int),
        pair(Type::optional(Type::list(Type::Int))),
        Type::set(Type::Int),
        pair(pair(pair(pair(Type::Int)))),
        pair(Type::Text),
        Type::map(Type::Text, Type::set(Type::Int)),
    ]
}

/// A value of a type; different numbers mostly give different values.
fn value_of(ty: &Type, n: i64) -> Value {
    match ty {
        Type::Number => Value::Number(crate::number::Number::ratio(n.into(), 6).unwrap()),
        Type::Text => Value::Text(format!("{}é{n}", "a long name ".repeat(n as usize & 1))),
        Type::Unnamed(fields) => {
            Value::Record(vec![Value::Int(n % 3), value_of(&fields[1].1, n / 3)])
        }
        Type::Optional(_) if n == 0 => Value::None,
        Type::Optional(inner) => value_of(inner, n),
        Type::List(_) => ints((0..=n & 3).map(|_| n / 4)),
        Type::Set(_) => Value::Set(vec![Value::Int(n), Value::Int(n + 1 + (n & 1) * 100_000)]),
        Type::Map(key, value) => {
            let mut entries = [n / 2, n + 9].map(|at| (value_of(key, at), value_of(value, n)));
            entries.sort();
            Value::Map(entries.into())
        }
        _ => Value::Int(n),
    }
}
