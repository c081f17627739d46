//! The moves that a game lists. Making a dict costs as much as making a move, so each is made once.

use std::fmt;
use std::sync::Mutex;

use houserules::Game;
use pyo3::prelude::*;
use pyo3::types::PyList;
use rustc_hash::FxHashMap;
use serde::de::{Deserialize, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use smallvec::SmallVec;

use crate::native::Native;
use crate::raise;

/// Of one script. None is ever dropped, so an address stays that of its move.
const MOST_KEPT: usize = 1 << 14;

/// The longest text that a kept move may hold, in bytes.
const LONGEST_TEXT: usize = 64;

/// By the address of the rule's name, and the move's values.
#[derive(Default)]
pub struct KnownMoves(Mutex<FxHashMap<(usize, Key), Py<PyAny>>>);

/// The address of each listed move, or 0 for one that is not kept.
pub type Addresses = SmallVec<[usize; 16]>;

impl KnownMoves {
    pub fn list<'py>(
        &self,
        py: Python<'py>,
        game: &Game,
        addresses: &mut Addresses,
    ) -> PyResult<Bound<'py, PyList>> {
        let rule = game.rule().map_or(0, |name| name.as_ptr().addr());
        let keys: Vec<Key> = game.moves().map_err(|error| raise(py, &error))?;
        // Whoever has the lock may be waiting for the GIL.
        let mut known = self.0.try_lock().ok();
        let (mut moves, mut fresh) = (Vec::with_capacity(keys.len()), Vec::new());
        addresses.clear();
        for (index, key) in keys.into_iter().enumerate() {
            let key = (rule, key);
            if let Some(found) = known.as_ref().and_then(|all| all.get(&key)) {
                addresses.push(found.as_ptr().addr());
                moves.push(found.bind(py).clone());
                continue;
            }
            if fresh.is_empty() {
                fresh = game.moves().map_err(|error| raise(py, &error))?;
            }
            let names = std::mem::replace(&mut fresh[index], Native::None);
            let made = move_class(py)?.call1((names,))?;
            let can_be_kept = key.1.rest.as_ref().is_none_or(|rest| !rest.is_unkept);
            let kept = known.as_mut().filter(|all| can_be_kept && all.len() < MOST_KEPT);
            addresses.push(kept.as_ref().map_or(0, |_| made.as_ptr().addr()));
            kept.map(|all| all.insert(key, made.clone().unbind()));
            moves.push(made);
        }
        PyList::new(py, moves)
    }
}

fn move_class(py: Python<'_>) -> PyResult<&Bound<'_, PyAny>> {
    static CLASS: pyo3::sync::PyOnceLock<Py<PyAny>> = pyo3::sync::PyOnceLock::new();
    CLASS.import(py, "houserules._steps", "Move")
}

/// A move's values. It is two words, since a larger one takes longer to pass around than to find.
#[derive(Default, PartialEq, Eq, Hash)]
struct Key {
    /// The first, if it is a whole number. Else 0.
    first: i64,
    rest: Option<Box<Rest>>,
}

#[derive(Default, PartialEq, Eq, Hash)]
struct Rest {
    /// Each value's kind, and then its words.
    words: SmallVec<[u64; 8]>,
    /// It holds what a caller could change, or is too large to keep.
    is_unkept: bool,
}

impl<'de> Deserialize<'de> for Key {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_tuple(0, Values)
    }
}

struct Values;

impl<'de> Visitor<'de> for Values {
    type Value = Key;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a move")
    }

    #[inline]
    fn visit_seq<A: SeqAccess<'de>>(self, mut values: A) -> Result<Key, A::Error> {
        let mut key = Key::default();
        let mut is_first = true;
        while values.next_element_seed(Next { key: &mut key, is_first })?.is_some() {
            is_first = false;
        }
        Ok(key)
    }
}

struct Next<'a> {
    key: &'a mut Key,
    is_first: bool,
}

impl<'de> DeserializeSeed<'de> for Next<'_> {
    type Value = ();

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'a> Next<'a> {
    #[inline(never)]
    fn add(self, kind: u8, word: u64) -> &'a mut Rest {
        let rest = self.key.rest.get_or_insert_default();
        rest.words.extend([u64::from(kind) << 1 | u64::from(self.is_first), word]);
        rest
    }
}

impl<'de> Visitor<'de> for Next<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.add(b'n', 0);
 Ok(())
    }

    fn visit_bool<E>(self, truth: bool) -> Result<(), E> {
        self.add(b'b', truth.into());
 Ok(())
    }

    #[inline]
    fn visit_i64<E>(self, whole: i64) -> Result<(), E> {
        match self.is_first {
            true => self.key.first = whole,
            false => _ = self.add(b'i', whole.cast_unsigned()),
        }
        Ok(())
    }

    fn visit_f64<E>(self, number: f64) -> Result<(), E> {
        self.add(b'f', number.to_bits());
 Ok(())
    }

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        let rest = self.add(b't', text.len() as u64);
        rest.is_unkept |= text.len() > LONGEST_TEXT;
        let word = |bytes: &[u8]| bytes.iter().fold(0, |all, &byte| all << 8 | u64::from(byte));
        rest.words.extend(text.as_bytes().chunks(8).take(LONGEST_TEXT / 8).map(word));
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<(), A::Error> {
        self.add(b'c', 0).is_unkept = true;
        IgnoredAny.visit_seq(items).map(drop)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<(), A::Error> {
        self.add(b'c', 0).is_unkept = true;
        IgnoredAny.visit_map(entries).map(drop)
    }
}
