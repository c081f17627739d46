//! Finds the additions that cannot overflow, because they only count.
//!
//! A tally starts small and moves by small constants, in a register or in a collection. Taking one
//! out of range would take more instructions than any run performs, unless time is skipped.

use super::effect::stored;
use super::graph::Graph;
use super::is_pause;
use crate::ir::{Code, Op, Pc, Reg};
use crate::runtime::{Cell, HEADER, Operation, Word};
use crate::ssa::Class;

/// From this start, and by steps of the next size, overflow is 2^52 additions away.
const MAX_START: u64 = 1 << 40;
const MAX_STEP: u64 = 1 << 10;

/// By instruction, whether it is such an addition.
pub fn safe_additions(code: &Code, graph: &Graph) -> Vec<bool> {
    let skippable = skippable(code, graph);
    let counted = |pc: Pc| counted(code, code.ops[pc as usize]).filter(|_| !skippable[pc as usize]);
    let (mut wild, mut flows) = (wild_at_start(code), vec![Vec::new(); code.cells.len()]);
    for pc in graph.reached() {
        let op = code.ops[pc as usize];
        let sources = counted(pc).map(|reg| vec![reg]).or_else(|| sources(code, op));
        code.writes(op, &mut |dst| match &sources {
            Some(sources) => sources.iter().for_each(|&source| flows[source as usize].push(dst)),
            None => wild.push(dst),
        });
        if let Some((src, base)) = stored(op) {
            flows[src as usize].push(base);
        }
    }
    let mut is_wild = vec![false; code.cells.len()];
    while let Some(reg) = wild.pop() {
        if !std::mem::replace(&mut is_wild[reg as usize], true) {
            wild.append(&mut flows[reg as usize]);
        }
    }
    (0..code.ops.len() as Pc)
        .map(|pc| counted(pc).is_some_and(|it| !is_wild[it as usize]))
        .collect()
}

/// The register to which it adds a small constant.
fn counted(code: &Code, op: Op) -> Option<Reg> {
    let is_step = |reg| code.constant(reg).is_some_and(|step| step.unsigned_abs() <= MAX_STEP);
    match op {
        Op::Add { a, b, .. } | Op::Subtract { a, b, .. } if is_step(b) => Some(a),
        Op::Add { a, b, .. } if is_step(a) => Some(b),
        Op::Offset { src, by, .. } if u64::from(by.unsigned_abs()) <= MAX_STEP => Some(src),
        _ => None,
    }
}

/// The registers whose Ints it passes on, if it makes none of its own but small ones.
fn sources(code: &Code, op: Op) -> Option<Vec<Reg>> {
    let key_width = |cell| match cell {
        Cell::Set(key) | Cell::Map(key, _) => code.layouts.width(key),
        _ => 0,
    };
    match op {
        Op::Move { src, .. } => Some(vec![src]),
        Op::LoadItem { base, offset, .. } => {
            (offset as usize >= key_width(code.cells[base as usize])).then(|| vec![base])
        }
        Op::Unshare { .. } | Op::Extend { .. } | Op::Test { .. } => Some(Vec::new()),
        Op::NewList { .. } | Op::Len { .. } => Some(Vec::new()),
        _ => {
            let application = code.application(op)?;
            let arguments = &application.arguments;
            match application.call.operation {
                Operation::NewList(_) => Some(Vec::new()),
                Operation::Put(map) | Operation::Entry(map) => {
                    Some([&arguments[..1], &arguments[1 + key_width(map)..]].concat())
                }
                _ => None,
            }
        }
    }
}

/// The registers that may hold a large Int before the run begins.
fn wild_at_start(code: &Code) -> Vec<Reg> {
    let is_wild = |&reg: &Reg| match (code.classes[reg as usize], code.cells[reg as usize]) {
        (_, Cell::Text) | (Class::Variable | Class::Pinned, _) => false,
        (Class::Constant, cell) => !is_small(code, code.first_values[reg as usize], cell),
        (Class::Fixed, _) => true,
    };
    let inputs = code.interface.inputs.iter().flat_map(|input| input.regs());
    (0..code.cells.len() as Reg).filter(is_wild).chain(inputs).collect()
}

fn is_small(code: &Code, constant: Word, cell: Cell) -> bool {
    match cell {
        Cell::List(item) => {
            let (cells, list) = (code.layouts.cells(item), &code.constants[constant as usize..]);
            let words = &list[HEADER..][..list[0] as usize * cells.len()];
            words.iter().zip(cells.iter().cycle()).all(|(&word, &cell)| is_small(code, word, cell))
        }
        Cell::Set(_) | Cell::Map(..) => code.constants[constant as usize] == 0,
        _ => constant.unsigned_abs() <= MAX_START,
    }
}

/// By instruction, whether it is in a timeline that can get through a tick without a pause.
fn skippable(code: &Code, graph: &Graph) -> Vec<bool> {
    let mut skippable = vec![false; code.ops.len()];
    for tick in graph.reached() {
        if let Op::Tick { to, .. } = code.ops[tick as usize]
            && graph.following(vec![to], |pc| !is_pause(code, pc))[tick as usize]
        {
            skippable[to as usize..tick as usize].fill(true);
        }
    }
    skippable
}
