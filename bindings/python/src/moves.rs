//! The moves that a game lists. Making a dict costs as much as making a move, so each is made once.

use std::hash::Hasher;
use std::sync::Mutex;

use hashbrown::HashTable;
use houserules::Game;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyList;
use rustc_hash::{FxHashMap, FxHasher};

use crate::native::Native;
use crate::raise;

/// Of one rule. None is ever dropped, so an address stays that of its move.
const MOST_KEPT: usize = 1 << 14;

#[derive(Default)]
struct ByKey(HashTable<(Box<[i64]>, Py<PyAny>)>);

fn hash(key: &[i64]) -> u64 {
    let mut hasher = FxHasher::default();
    key.iter().for_each(|&word| hasher.write_i64(word));
    hasher.finish()
}

impl ByKey {
    /// Keys are a word or two, for which a loop is quicker than the call that compares slices.
    fn get(&self, key: &[i64]) -> Option<&Py<PyAny>> {
        let is_same = |known: &[i64]| known.iter().zip(key).all(|(a, b)| a == b);
        self.0.find(hash(key), |(known, _)| is_same(known)).map(|(_, made)| made)
    }

    fn keep(&mut self, key: &[i64], made: &Bound<'_, PyAny>) {
        if self.0.len() < MOST_KEPT && self.get(key).is_none() {
            self.0.insert_unique(hash(key), (key.into(), made.clone().unbind()), |it| hash(&it.0));
        }
    }
}

/// Those of one script, by the address of their rule's name.
#[derive(Default)]
pub struct KnownMoves(Mutex<FxHashMap<usize, ByKey>>);

impl KnownMoves {
    /// If all are kept, it leaves the address of each in `addresses`.
    pub fn list<'py>(
        &self,
        py: Python<'py>,
        game: &Game,
        addresses: &mut Vec<usize>,
    ) -> PyResult<Bound<'py, PyList>> {
        // Whoever has the lock may be waiting for the GIL.
        let (Some(keys), Ok(mut all)) = (game.move_keys(), self.0.try_lock()) else {
            return PyList::new(py, fresh(py, game)?.into_iter().map(|(made, _)| made));
        };
        let known = all.entry(game.rule().map_or(0, |name| name.as_ptr().addr())).or_default();
        addresses.clear();
        let found = keys.map(|key| {
            let found = known.get(key).map(|it| it.bind(py));
            addresses.extend(found.map(|it| it.as_ptr().addr()));
            found
        });
        let list = PyList::new(py, found)?;
        if addresses.len() == list.len() {
            return Ok(list);
        }
        addresses.clear();
        let fresh = fresh(py, game)?;
        for (key, (made, is_frozen)) in game.move_keys().into_iter().flatten().zip(&fresh) {
            if *is_frozen {
                known.keep(key, made);
            }
        }
        PyList::new(py, fresh.into_iter().map(|(made, _)| made))
    }
}

/// Each move, and whether it holds nothing that a caller could change.
fn fresh<'py>(py: Python<'py>, game: &Game) -> PyResult<Vec<(Bound<'py, PyAny>, bool)>> {
    static MOVE: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let class = MOVE.import(py, "houserules._steps", "Move")?;
    let is_nested =
        |(_, value): &(Native, Native)| matches!(value, Native::List(_) | Native::Map(_));
    let make = |names: Native| {
        let is_frozen = matches!(&names, Native::Map(all) if !all.iter().any(is_nested));
        Ok((class.call1((names,))?, is_frozen))
    };
    game.moves().map_err(|error| raise(py, &error))?.into_iter().map(make).collect()
}
