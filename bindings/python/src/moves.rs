//! The moves that a game lists. Making a dict costs as much as making a move, so each is made once.

use std::sync::OnceLock;

use houserules::Game;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyList;

use crate::native::Native;
use crate::raise;

const SLOTS: usize = 1 << 13;
/// A move that finds no free slot among so many is made anew each time.
const PROBES: usize = 8;
const SCATTER: usize = 0x9E37_79B9;

struct Known {
    /// The address of its rule's name.
    rule: usize,
    /// Its key. Most are one word, which is then all in the slot.
    first: i64,
    rest: Box<[i64]>,
    made: Py<PyAny>,
}

type Slot = OnceLock<Known>;

/// Those of one script, in an open-addressed table. Nothing leaves it, and only a holder of the
/// GIL adds to it, so it needs no lock.
#[derive(Default)]
pub struct KnownMoves(OnceLock<Box<[Slot]>>);

/// Those of one rule.
#[derive(Clone, Copy)]
struct OfRule<'a> {
    slots: &'a [Slot],
    rule: usize,
}

fn split(key: &[i64]) -> (i64, &[i64]) {
    key.split_first().map_or((0, key), |(&first, rest)| (first, rest))
}

impl<'a> OfRule<'a> {
    /// The slot that has this key, or else a free one. Neighbouring keys get neighbouring slots.
    #[inline(always)]
    fn slot(self, key: &[i64]) -> Option<&'a Slot> {
        let (first, rest) = split(key);
        let mix = |hash: usize, &word: &i64| (hash ^ word as usize).wrapping_mul(SCATTER);
        let mut at = rest.iter().fold(self.rule, mix).wrapping_add(first as usize);
        let is_same = |it: &Known| {
            (it.rule, it.first) == (self.rule, first) && (rest.is_empty() || *it.rest == *rest)
        };
        for _ in 0..PROBES {
            let slot = &self.slots[at % SLOTS];
            if slot.get().is_none_or(is_same) {
                return Some(slot);
            }
            at = at.wrapping_add(SCATTER);
        }
        None
    }

    #[inline(always)]
    fn get(self, key: &[i64]) -> Option<&'a Py<PyAny>> {
        self.slot(key)?.get().map(|known| &known.made)
    }

    fn keep(self, key: &[i64], made: &Bound<'_, PyAny>) {
        let ((first, rest), made) = (split(key), made.clone().unbind());
        if let Some(slot) = self.slot(key) {
            _ = slot.set(Known { rule: self.rule, first, rest: rest.into(), made });
        }
    }
}

impl KnownMoves {
    fn of(&self, game: &Game) -> OfRule<'_> {
        let slots = self.0.get_or_init(|| (0..SLOTS).map(|_| Slot::new()).collect());
        OfRule { slots, rule: game.rule().map_or(0, |name| name.as_ptr().addr()) }
    }

    /// Which of the legal moves this very object is. It is none if no move has been listed yet.
    pub fn index_of(&self, game: &Game, choice: &Bound<'_, PyAny>) -> Option<usize> {
        let known = self.0.get().map(|_| self.of(game))?;
        game.move_keys()?.position(|key| known.get(key).is_some_and(|it| it.is(choice)))
    }

    pub fn list<'py>(&self, py: Python<'py>, game: &Game) -> PyResult<Bound<'py, PyList>> {
        let Some(keys) = game.move_keys() else {
            return PyList::new(py, fresh(py, game)?.into_iter().map(|(made, _)| made));
        };
        let (known, mut has_all) = (self.of(game), true);
        let found = keys.map(|key| {
            let found = known.get(key);
            has_all &= found.is_some();
            found
        });
        let list = PyList::new(py, found)?;
        if has_all {
            return Ok(list);
        }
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
