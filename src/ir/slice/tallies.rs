//! Finds the additions that cannot overflow, because they only count.
//!
//! A tally starts small and moves by small constants, in a register or in a collection. Taking one
//! out of range would take more instructions than any run performs, unless time is skipped.

use super::effect::length_access;
use super::graph::Graph;
use super::holders::{Holders, derivation, stored};
use super::is_pause;
use crate::ir::{Class, Code, Op, Pc, Reg};
use crate::runtime::{Cell, Operation};
use crate::types::Value;

/// From this start, and by steps of the next size, overflow is 2^52 additions away.
const MAX_START: u64 = 1 << 40;
const MAX_STEP: u64 = 1 << 10;

/// By instruction, whether it is such an addition.
pub fn safe_additions(code: &Code, graph: &Graph, holders: &Holders) -> Vec<bool> {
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
            flows[src as usize].extend(holders.of(base));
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
        _ => None,
    }
}

/// The registers whose Ints it passes on, if it makes none of its own but small ones.
fn sources(code: &Code, op: Op) -> Option<Vec<Reg>> {
    if let Some((_, source)) = derivation(code, op) {
        return Some(vec![source]);
    }
    match op {
        Op::Unshare { .. } | Op::Extend { .. } | Op::Test { .. } => Some(Vec::new()),
        Op::Apply { application } => {
            let application = &code.applications[application as usize];
            let arguments = &application.arguments;
            match application.operation {
                Operation::NewList(_) => Some(Vec::new()),
                Operation::Put(_) => {
                    let value = arguments[2]..arguments[2] + application.widths[2];
                    Some(value.chain([arguments[0]]).collect())
                }
                _ => None,
            }
        }
        _ => length_access(code, op).map(|_| Vec::new()),
    }
}

/// The registers that may hold a large Int before the run begins.
fn wild_at_start(code: &Code) -> Vec<Reg> {
    let is_small_literal = |reg: Reg| {
        code.literals.iter().any(|it| it.home.words.regs().contains(&reg) && is_small(&it.value))
    };
    let is_wild = |&reg: &Reg| match code.classes[reg as usize] {
        _ if code.cells[reg as usize] == Cell::Text => false,
        Class::Constant => code.first_values[reg as usize].unsigned_abs() > MAX_START,
        Class::Fixed => !is_small_literal(reg),
        Class::Variable | Class::Pinned => false,
    };
    let inputs = code.inputs.iter().flat_map(|input| input.regs());
    (0..code.cells.len() as Reg).filter(is_wild).chain(inputs).collect()
}

fn is_small(value: &Value) -> bool {
    match value {
        Value::Int(value) => value.unsigned_abs() <= MAX_START,
        Value::List(items) => items.iter().all(is_small),
        _ => false,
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
