//! The values that the engine hands to running code: the parts of a save, and what a host has given.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::compiled::Compiled;
use crate::ir::Reg;
use crate::runtime::{Fault, Heap, LayoutId, Word};
use crate::ssa::KeptId;
use crate::types::{Type, Types, Value};
use crate::vm::Machine;

/// Values that have been checked. They stay trees until the code asks, since a handle could be
/// collected before that.
#[derive(Clone, Debug)]
pub enum Piece {
    Value(Value, Type),
    Entry(LayoutId, Entry),
    List(LayoutId, Vec<Entry>),
}

/// An item of one of the engine's own lists: some values, and where their words go. The rest are 0.
pub type Entry = Vec<(Vec<Piece>, Vec<u32>)>;

pub type Pieces = FxHashMap<KeptId, Vec<Piece>>;

#[derive(Default)]
pub struct Exchange {
    pub saved: Option<Arc<Pieces>>,
    /// For `KeptId::GIVEN`, with whether it is final. One that is not may be turned down.
    pub given: Option<(Piece, bool)>,
    /// What the code has told for a save.
    pub told: FxHashMap<KeptId, Vec<Word>>,
}

impl Piece {
    pub fn int(value: i64) -> Self {
        Piece::Value(Value::Int(value), Type::Int)
    }

    fn import(&self, heap: &mut Heap, types: &Types, out: &mut Vec<Word>) -> Result<(), Fault> {
        match self {
            Piece::Value(value, ty) => heap.import(value, ty, types, out),
            Piece::Entry(layout, entry) => import_entry(entry, *layout, heap, types, out),
            Piece::List(layout, entries) => {
                let mut items = Vec::new();
                for entry in entries {
                    import_entry(entry, *layout, heap, types, &mut items)?;
                }
                heap.list_of(*layout, &items).map(|list| out.push(list))
            }
        }
    }
}

fn import_entry(
    entry: &Entry,
    layout: LayoutId,
    heap: &mut Heap,
    types: &Types,
    out: &mut Vec<Word>,
) -> Result<(), Fault> {
    let start = out.len();
    out.resize(start + heap.layouts.width(layout), 0);
    for (pieces, offsets) in entry {
        let mut words = Vec::new();
        pieces.iter().try_for_each(|piece| piece.import(heap, types, &mut words))?;
        assert_eq!(words.len(), offsets.len(), "an entry is described word for word");
        words.into_iter().zip(offsets).for_each(|(word, &at)| out[start + at as usize] = word);
    }
    Ok(())
}

impl Exchange {
    pub fn recall(
        &self,
        id: KeptId,
        results: &[Reg],
        compiled: &Compiled,
        machine: &mut Machine,
    ) -> Result<(), Fault> {
        let found = match id {
            KeptId::GIVEN => self.given.as_ref().map(|it| (std::slice::from_ref(&it.0), it.1)),
            _ => self.saved.as_ref().and_then(|it| it.get(&id)).map(|pieces| (&pieces[..], true)),
        };
        let Some((pieces, flag)) = found else {
            results.iter().for_each(|&reg| machine.frame[reg as usize] = 0);
            return Ok(());
        };
        let mut words = vec![Word::from(flag)];
        for piece in pieces {
            piece.import(&mut machine.heap, &compiled.script.types, &mut words)?;
        }
        assert_eq!(words.len(), results.len(), "a part is described word for word");
        results.iter().zip(words).for_each(|(&reg, word)| machine.frame[reg as usize] = word);
        Ok(())
    }
}
