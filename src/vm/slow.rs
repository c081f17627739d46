//! The instructions that call into the runtime. Both tiers perform them here, on the frame.

use crate::ir::{Code, Fraction, Op, Reg};
use crate::number::{Number, NumberFault, int};
use crate::plan::SAFE_MAGNITUDE;
use crate::runtime::{BITS_BASE, BITS_COUNT, Cell, Fault, Heap, Operation, Word};

pub fn number_at(frame: &[Word], reg: Reg) -> Number {
    Number::from_words([frame[reg as usize], frame[reg as usize + 1]])
}

pub fn calculate(operator: Fraction, a: Number, b: Number) -> Result<Number, NumberFault> {
    match operator {
        Fraction::Add => a.plus(b),
        Fraction::Subtract => a.minus(b),
        Fraction::Multiply => a.times(b),
        Fraction::Divide => a.divide(b),
    }
}

pub fn perform(code: &Code, op: &Op, frame: &mut [Word], heap: &mut Heap) -> Result<(), Fault> {
    let get = |reg: Reg| frame[reg as usize];
    let (dst, value) = match *op {
        Op::Apply { application } => {
            let application = &code.applications[application as usize];
            return heap.apply(
                &application.operation,
                &application.arguments,
                application.dst.start,
                frame,
            );
        }
        Op::Number { operator, dst, a, b } => {
            let words = calculate(operator, number_at(frame, a), number_at(frame, b))?.to_words();
            frame[dst as usize..][..2].copy_from_slice(&words);
            return Ok(());
        }
        Op::CompareNumbers { dst, a, b } => {
            (dst, number_at(frame, a).cmp(&number_at(frame, b)) as Word)
        }
        Op::FloorDivide { dst, a, b } => (dst, int::floor_divide(get(a), get(b))?),
        Op::Remainder { dst, a, b } => (dst, int::remainder(get(a), get(b))?),
        Op::Power { dst, a, b } => (dst, int::power(get(a), get(b))?),
        Op::Unshare { handle } => (handle, heap.unshare(get(handle), code.cells[handle as usize])?),
        Op::Extend { list, index } => {
            let (len, extended) =
                (heap.len(get(list)), extend(heap, get(list), code.cells[list as usize])?);
            frame[index as usize] = len as Word;
            (list, extended)
        }
        Op::HasInt { dst, set, member } => (dst, heap.test_int(get(set), get(member)).into()),
        Op::InsertInt { set, member } => (set, heap.insert_int(get(set), get(member))?),
        Op::DeleteInt { set, member } => (set, heap.delete_int(get(set), get(member))?),
        Op::AllSmall { dst, set } => {
            (dst, all_small(heap, get(set), code.cells[set as usize])?.into())
        }
        _ => unreachable!("{op:?} needs no runtime"),
    };
    frame[dst as usize] = value;
    Ok(())
}

fn extend(heap: &mut Heap, list: Word, cell: Cell) -> Result<Word, Fault> {
    let Cell::List(item) = cell else { unreachable!("only a list is extended") };
    let zeros: smallvec::SmallVec<[Word; 16]> = smallvec::smallvec![0; heap.layouts.width(item)];
    heap.push(list, item, &zeros)
}

fn all_small(heap: &mut Heap, set: Word, cell: Cell) -> Result<bool, Fault> {
    let is_small = |member: Word| member.unsigned_abs() < SAFE_MAGNITUDE as u64 / 2;
    if heap.words[set as usize + BITS_COUNT] != 0 {
        return Ok(is_small(heap.words[set as usize + BITS_BASE]));
    }
    if heap.len(set) == 0 {
        return Ok(true);
    }
    let mut frame: smallvec::SmallVec<[Word; 16]> =
        smallvec::smallvec![0; 2 + heap.layouts.entry_width(cell)];
    frame[0] = set;
    for end in [Operation::Advance(cell), Operation::LastPosition(cell)] {
        heap.apply(&end, &[0, 1], 1, &mut frame)?;
        heap.apply(&Operation::EntryAt(cell), &[0, 1], 2, &mut frame)?;
        if !is_small(frame[2]) {
            return Ok(false);
        }
    }
    Ok(true)
}
