//! Finds the values that can have one register, so that passing or changing them moves nothing.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::ssa::{Block, Cfg, Classes, Function, Inst, Liveness, Loops, Op, Value};

/// Where a value is live: the end of each stretch of positions, by its start.
type Stretches = BTreeMap<u32, u32>;

/// `is_free` says whether a value may go in any register.
pub fn coalesce(
    function: &Function,
    cfg: &Cfg,
    loops: &Loops,
    is_free: impl Fn(Value) -> bool,
) -> Classes {
    let mut pairs = Vec::new();
    for &block in &cfg.order {
        let (body, depth) = (&function[block], loops.depth(loops.innermost(block)));
        let handed_on = body.insts.iter().filter(|it| it.changes_its_first() || it.op == Op::Copy);
        let all =
            handed_on.map(|it| (it.results[0], it.args[0])).chain(function.bindings(&body.exit));
        pairs
            .extend(all.filter(|&(a, b)| a != b && is_free(a) && is_free(b)).map(|it| (depth, it)));
    }
    pairs.sort_by_key(|(depth, _)| Reverse(*depth));
    let mut is_paired = vec![false; function.values.len()];
    pairs.iter().flat_map(|&(_, (a, b))| [a, b]).for_each(|it| is_paired[it.index()] = true);
    let (mut live, mut classes) = (stretches(function, cfg, &is_paired), Classes::new(function));
    for (_, (a, b)) in pairs {
        let mut ends = [classes.of(a), classes.of(b)];
        ends.sort_by_key(|it| live[it.index()].len());
        let [small, large] = ends;
        let overlaps = |(&start, &end): (&u32, &u32)| {
            live[large.index()].range(..end).next_back().is_some_and(|(_, &other)| other > start)
        };
        if small != large && !live[small.index()].iter().any(overlaps) {
            let moved = std::mem::take(&mut live[small.index()]);
            live[large.index()].extend(moved);
            classes.join(large, small);
        }
    }
    classes
}

/// Whether its code writes a result before it has read all but its first argument.
fn writes_early(inst: &Inst) -> bool {
    match inst.op {
        Op::Apply(_) => inst.changes_its_first(),
        Op::List(_) => true,
        _ => inst.changes_its_first() || inst.results.len() > 1,
    }
}

/// By value. An instruction reads at one position and writes at the next.
fn stretches(function: &Function, cfg: &Cfg, is_tracked: &[bool]) -> Vec<Stretches> {
    let liveness = Liveness::new(function, cfg, |value| is_tracked[value.index()]);
    let (mut all, mut start) = (vec![Stretches::new(); function.values.len()], 0);
    for &block in &cfg.order {
        let end = start + 2 * function[block].insts.len() as u32 + 2;
        for (value, from, to) in in_block(function, block, &liveness, (start, end)) {
            let own = &mut all[value.index()];
            match own.last_entry() {
                Some(mut last) if *last.get() == from => *last.get_mut() = to,
                _ if is_tracked[value.index()] => _ = own.insert(from, to),
                _ => {}
            }
        }
        start = end;
    }
    all
}

fn in_block(
    function: &Function,
    block: Block,
    liveness: &Liveness,
    (start, end): (u32, u32),
) -> Vec<(Value, u32, u32)> {
    let (body, mut found, mut written) = (&function[block], Vec::new(), end - 2);
    let at_end = liveness.at_end(block).iter().copied().chain(body.exit.uses());
    let mut until: FxHashMap<Value, u32> = at_end.map(|value| (value, end)).collect();
    for inst in body.insts.iter().rev() {
        for &result in &inst.results {
            found.push((result, written, until.remove(&result).unwrap_or(written + 1)));
        }
        for used in inst.uses() {
            let is_handed_on = inst.changes_its_first() && used == inst.args[0];
            until.entry(used).or_insert(written + u32::from(writes_early(inst) && !is_handed_on));
        }
        written = written.saturating_sub(2);
    }
    body.params.iter().for_each(|&param| _ = until.entry(param).or_insert(start + 1));
    found.extend(until.into_iter().map(|(value, to)| (value, start, to)));
    found
}
