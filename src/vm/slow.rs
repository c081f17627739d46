//! The instructions that call into the runtime. Both tiers perform them here, on the frame.

use crate::ir::{Application, Code, Fraction, Op, Reg};
use crate::number::{Number, NumberFault, int};
use crate::runtime::{Cell, Fault, Heap, Operation, Word};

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
            return apply(&code.applications[application as usize], frame, heap).map(drop);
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
        Op::AllSmall { dst, set } => (dst, heap.all_small(get(set)).into()),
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

/// It gives `Find` the address of the value, and `EntryAt` the entry's words. It returns the
/// address of an entry.
pub fn apply(
    application: &Application,
    frame: &mut [Word],
    heap: &mut Heap,
) -> Result<usize, Fault> {
    let Application { operation, arguments, widths, dst, call } = application;
    let mut words = smallvec::SmallVec::<[Word; 8]>::new();
    for (&reg, &width) in arguments.iter().zip(widths) {
        words.extend_from_slice(&frame[reg as usize..][..width as usize]);
    }
    let results = &mut frame[dst.range()];
    let (Operation::Find(_) | Operation::EntryAt(_)) = operation else {
        return heap.call(call, &words, results).map(|()| 0);
    };
    heap.call(call, &words, &mut results[..1])?;
    let entry = (words[0] + results[0]) as usize;
    if let Operation::EntryAt(_) = operation {
        results.copy_from_slice(&heap.words[entry..][..results.len()]);
    } else if results[0] != 0 {
        results[0] = entry as Word + Word::from(widths[1]);
    }
    Ok(entry)
}
