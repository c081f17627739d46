//! The instructions that call into the runtime. Both tiers perform them here, on the frame.

use crate::ir::{Application, Code, Op, Reg, Service};
use crate::number::{Generator, Number, int, unreduced};
use crate::runtime::inline::FIRST_ROOM;
use crate::runtime::{Cell, FAILED, Fault, HEADER, Heap, Word};

pub fn perform(code: &Code, op: &Op, frame: &mut [Word], heap: &mut Heap) -> Result<(), Fault> {
    let get = |reg: Reg| frame[reg as usize];
    let pair = |reg: Reg| [get(reg), get(reg + 1)];
    let (dst, value) = match *op {
        Op::Apply { application } => {
            return apply(&code.applications[application as usize], frame, heap);
        }
        Op::Number { operator, dst, a, b } => {
            let [numerator, denominator] = operator.apply(pair(a), pair(b))?;
            frame[dst as usize + 1] = denominator;
            (dst, numerator)
        }
        Op::Reduce { number } => {
            let [numerator, denominator] = Number::from_words(pair(number)).to_words();
            frame[number as usize + 1] = denominator;
            (number, numerator)
        }
        Op::CompareNumbers { dst, a, b } => (dst, unreduced::compare(pair(a), pair(b)) as Word),
        Op::Round { rounding, dst, number } => (dst, unreduced::to_whole(pair(number), rounding)?),
        Op::FloorDivide { dst, a, b } => (dst, int::floor_divide(get(a), get(b))?),
        Op::Remainder { dst, a, b } => (dst, int::remainder(get(a), get(b))?),
        Op::Power { dst, a, b } => (dst, int::power(get(a), get(b))?),
        Op::NewList { dst, len, room, width } => (dst, new_list(heap, len, room, width)?),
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
        _ => unreachable!("{op:?} needs no runtime"),
    };
    frame[dst as usize] = value;
    Ok(())
}

#[inline(always)]
pub(super) fn new_list(heap: &mut Heap, len: u32, room: u32, width: u32) -> Result<Word, Fault> {
    let list = heap.allocate(HEADER + room as usize * width as usize)?;
    heap.words[list..list + HEADER].copy_from_slice(&[len.into(), room.into()]);
    Ok(list as Word)
}

fn extend(heap: &mut Heap, list: Word, cell: Cell) -> Result<Word, Fault> {
    let Cell::List(item) = cell else { unreachable!("only a list is extended") };
    match heap.len(list) {
        // Machine code does this case itself.
        0 => new_list(heap, 1, FIRST_ROOM as u32, heap.layouts.width(item) as u32),
        _ => heap.extend(list, item),
    }
}

#[inline]
pub(super) fn apply(
    Application { call, arguments, results }: &Application,
    frame: &mut [Word],
    heap: &mut Heap,
) -> Result<(), Fault> {
    for (at, &reg) in arguments.iter().enumerate().skip(4) {
        heap.transfer[at] = frame[reg as usize];
    }
    let word = |at: usize| arguments.get(at).map_or(0, |&reg| frame[reg as usize]);
    let first = (call.function)(heap, call, word(0), word(1), word(2), word(3));
    if first == FAILED {
        heap.fault.take().map_or(Ok(()), Err)?;
    }
    frame[results[0] as usize] = first;
    for (at, &reg) in results.iter().enumerate().skip(1) {
        frame[reg as usize] = heap.transfer[at];
    }
    Ok(())
}

/// It says whether the service was a draw, which it has then made.
#[inline]
pub fn draw(service: &Service, frame: &mut [Word], heap: &Heap, generator: &mut Generator) -> bool {
    let get = |reg: Reg| frame[reg as usize];
    let (dst, value) = match *service {
        Service::Draw { dst, low, high } => {
            (dst, get(low).wrapping_add_unsigned(generator.up_to(get(high).abs_diff(get(low)))))
        }
        Service::DrawEither { dst, weights } => {
            (dst, generator.by_weight(&weights.map(|reg| get(reg) as u64)) as Word)
        }
        Service::DrawWeighted { dst, weights } => {
            (dst, generator.by_weight(bytemuck::cast_slice(heap.items(get(weights), 1))) as Word)
        }
        _ => return false,
    };
    frame[dst as usize] = value;
    true
}
