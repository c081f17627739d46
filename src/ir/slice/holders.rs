//! Which variables a store into the heap can change.
//!
//! Values are copied on write, and a place is followed from its root at each write. So a store
//! changes its own base and what that was loaded from, and nothing else.

use rustc_hash::FxHashMap;

use super::effect::length_access;
use super::graph::Graph;
use crate::ir::{Code, Op, Reg};
use crate::runtime::Operation;

/// By the base of a store: that base, and every variable that may hold its object.
pub struct Holders(FxHashMap<Reg, Vec<Reg>>);

impl Holders {
    pub fn new(code: &Code, graph: &Graph) -> Self {
        let ops = graph.reached().map(|pc| code.ops[pc as usize]);
        let mut sources: FxHashMap<Reg, Vec<Reg>> = FxHashMap::default();
        for (dst, source) in ops.clone().filter_map(|op| derivation(code, op)) {
            sources.entry(dst).or_default().push(source);
        }
        let mut by_base = FxHashMap::default();
        for (_, base) in ops.filter_map(stored) {
            by_base.entry(base).or_insert_with(|| {
                let (mut holders, mut waiting) = (Vec::new(), vec![base]);
                while let Some(reg) = waiting.pop() {
                    if code.is_variable(reg) && !holders.contains(&reg) {
                        holders.push(reg);
                        waiting.extend(sources.get(&reg).into_iter().flatten());
                    }
                }
                holders
            });
        }
        Self(by_base)
    }

    pub fn of(&self, base: Reg) -> &[Reg] {
        &self.0[&base]
    }
}

/// A store's value and base.
pub fn stored(op: Op) -> Option<(Reg, Reg)> {
    match op {
        Op::Store { src, base, .. } | Op::StoreItem { src, base, .. } => Some((src, base)),
        _ => None,
    }
}

/// The register that it writes, and the one that this is a copy of or a part of.
pub fn derivation(code: &Code, op: Op) -> Option<(Reg, Reg)> {
    match op {
        _ if length_access(code, op).is_some() => None,
        Op::Move { dst, src: from }
        | Op::Load { dst, base: from, .. }
        | Op::LoadItem { dst, base: from, .. } => Some((dst, from)),
        Op::Apply { application } => {
            let application = &code.applications[application as usize];
            matches!(application.operation, Operation::Find(_))
                .then(|| (application.dst.start, application.arguments[0]))
        }
        _ => None,
    }
}
