//! The queues of events and of `after` blocks, on affine values. Where one is filled and emptied at
//! a steady pace, its entries move on with the ticks like any other number.

use super::affine::Affine;
use super::symbolic::Symbolic;
use super::world::Spot;
use crate::ir::{Application, Op, Reg};
use crate::runtime::{Cell, HEADER, Layouts, Operation, Word};

/// A list that was there before the probe, and can be changed in place.
struct List<'a> {
    handle: usize,
    len: usize,
    room: usize,
    cells: &'a [Cell],
}

impl List<'_> {
    fn start_of(&self, index: usize) -> usize {
        self.handle + HEADER + index * self.cells.len()
    }
}

impl<'a> Symbolic<'a> {
    /// Whether the instruction adds to such a list or takes from it, and if so whether that went well.
    pub(super) fn on_queue(&mut self, op: Op) -> Option<Option<()>> {
        if let Op::Extend { list, index } = op {
            let list = self.list(list).filter(|list| list.len < list.room)?;
            self.set(index, (list.len as Word).into());
            return Some(self.set_len(&list, list.len + 1));
        }
        let Application { call, arguments, results } = self.code.application(op)?;
        let (Operation::QueuePush(_, order) | Operation::QueuePop(_, order)) = &call.operation
        else {
            return None;
        };
        let list = self.list(arguments[0])?;
        if order.iter().any(|&key| key != (Layouts::INT, false)) {
            return None;
        }
        let done = match call.operation {
            Operation::QueuePush(..) => self.push(&list, order.len(), &arguments[1..]),
            _ => self.pop(&list, order.len()),
        };
        self.set(results[0], (list.handle as Word).into());
        Some(done)
    }

    fn list(&self, reg: Reg) -> Option<List<'a>> {
        let (Cell::List(item), handle) = (self.code.cells[reg as usize], self.constant(reg)?)
        else {
            return None;
        };
        let (room, handle) =
            (self.machine.heap.words[handle as usize + 1] as usize, handle as usize);
        let len = self.load(handle)?.as_constant()? as usize;
        let cells = self.code.layouts.cells(item);
        (handle < self.old_top && room > 0).then_some(List { handle, len, room, cells })
    }

    fn set_len(&mut self, list: &List, len: usize) -> Option<()> {
        self.store_value(list.handle, (len as Word).into(), Cell::Int)
    }

    fn item(&mut self, list: &List, index: usize) -> Option<Vec<Affine>> {
        self.allowance -= list.cells.len() as i64;
        (0..list.cells.len()).map(|word| self.load(list.start_of(index) + word)).collect()
    }

    fn put(&mut self, list: &List, index: usize, item: &[Affine]) -> Option<()> {
        let mut words = (list.start_of(index)..).zip(item.iter().zip(list.cells));
        words.try_for_each(|(at, (&value, &cell))| self.store_value(at, value, cell))
    }

    fn precedes(&mut self, a: &[Affine], b: &[Affine], keys: usize) -> Option<bool> {
        for (a, b) in a.iter().zip(b).take(keys) {
            match self.counts.order(a, b)? {
                0 => {}
                order => return Some(order < 0),
            }
        }
        Some(false)
    }

    fn push(&mut self, list: &List, keys: usize, item: &[Reg]) -> Option<()> {
        let item: Vec<Affine> = item.iter().map(|&reg| self.get(reg)).collect::<Option<_>>()?;
        let mut hole = Some(list.len).filter(|&len| len < list.room)?;
        while hole > 0 {
            let parent = self.item(list, (hole - 1) / 2)?;
            if !self.precedes(&item, &parent, keys)? {
                break;
            }
            self.put(list, hole, &parent)?;
            hole = (hole - 1) / 2;
        }
        self.put(list, hole, &item)?;
        self.set_len(list, list.len + 1)
    }

    fn pop(&mut self, list: &List, keys: usize) -> Option<()> {
        let (len, mut hole) = (list.len.checked_sub(1)?, 0);
        let last = self.item(list, len)?;
        while 2 * hole + 1 < len {
            let mut child = (2 * hole + 1, self.item(list, 2 * hole + 1)?);
            if child.0 + 1 < len {
                let sibling = self.item(list, child.0 + 1)?;
                if self.precedes(&sibling, &child.1, keys)? {
                    child = (child.0 + 1, sibling);
                }
            }
            if !self.precedes(&child.1, &last, keys)? {
                break;
            }
            self.put(list, hole, &child.1)?;
            hole = child.0;
        }
        self.put(list, hole, &last)?;
        // What lies past the end means nothing, and need not be steady.
        (list.start_of(len)..list.start_of(len + 1))
            .for_each(|at| self.world.forget(Spot::Heap(at)));
        self.set_len(list, len)
    }
}
