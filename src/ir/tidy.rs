//! Takes needless jumps out of the code, and prices its loops.

use rustc_hash::FxHashMap;

use super::{Code, Liveness, Op, Pc};
use crate::runtime::Cell;

/// A chain of jumps longer than this is left as it is.
const MAX_THREADING: usize = 16;

pub fn tidy(code: &mut Code) -> Liveness {
    for _ in 0..2 {
        thread_jumps(code);
        let reached = code.reached_from(code.routines.iter().collect());
        keep_only(code, &reached);
        let needed = shorten_jumps(code);
        keep_only(code, &needed);
    }
    price_loops(code);
    Liveness::new(code)
}

fn keep_only(code: &mut Code, keep: &[bool]) {
    let mut positions = Vec::with_capacity(keep.len());
    let mut kept = 0;
    for (pc, &keep) in keep.iter().enumerate() {
        positions.push(kept as Pc);
        code.ops[kept] = code.ops[pc];
        code.site_of[kept] = code.site_of[pc];
        kept += usize::from(keep);
    }
    code.ops.truncate(kept);
    code.site_of.truncate(kept);
    code.retarget(&positions);
}

fn thread_jumps(code: &mut Code) {
    for pc in 0..code.ops.len() {
        let mut op = code.ops[pc];
        if op.is_loop() || op.callee().is_some() {
            continue;
        }
        let Some(to) = op.target_mut() else { continue };
        for _ in 0..MAX_THREADING {
            let Op::Jump { to: further } = code.ops[*to as usize] else { break };
            *to = further;
        }
        code.ops[pc] = op;
    }
}

/// The one instruction that does as these four do, if they only choose between 0 and 1.
fn as_test(code: &Code, pc: usize) -> Option<Op> {
    let &[branch, Op::Move { dst, src: near }, Op::Jump { to: meeting }, far] =
        code.ops.get(pc..pc + 4)?
    else {
        return None;
    };
    let (relation, a, b, to) = branch.as_jump_if()?;
    let Op::Move { dst: same, src: far } = far else { return None };
    let (relation, a, b) = match (code.constant(near)?, code.constant(far)?) {
        (0, 1) => (relation, a, b),
        (1, 0) => relation.negated(a, b),
        _ => return None,
    };
    let is_diamond = (to as usize, meeting as usize, same) == (pc + 3, pc + 4, dst);
    (is_diamond && code.cells[dst as usize] == Cell::Int).then_some(Op::Test {
        relation,
        dst,
        a,
        b,
    })
}

/// Drops jumps to the next instruction, turns a branch over a jump into one branch, and a choice
/// between 0 and 1 into a test.
fn shorten_jumps(code: &mut Code) -> Vec<bool> {
    let mut arrivals = vec![0u32; code.ops.len()];
    for (pc, op) in code.ops.iter().enumerate() {
        for target in code.targets(*op).into_iter().chain(code.fallback(pc as Pc)) {
            arrivals[target as usize] += 1;
        }
    }
    let mut keep = vec![true; code.ops.len()];
    for pc in 0..code.ops.len() {
        let op = code.ops[pc];
        if let Some(test) = as_test(code, pc)
            && arrivals[pc + 1..pc + 4] == [0, 0, 1]
        {
            code.ops[pc] = test;
            keep[pc + 1..pc + 4].fill(false);
        } else if matches!(op, Op::Jump { to } if to as usize == pc + 1) {
            keep[pc] = false;
        } else if let Some((relation, a, b, to)) = op.as_jump_if()
            && to as usize == pc + 2
            && let Op::Jump { to } = code.ops[pc + 1]
            && arrivals[pc + 1] == 0
        {
            let (relation, a, b) = relation.negated(a, b);
            code.ops[pc] = Op::jump_if(relation, a, b, to);
            keep[pc + 1] = false;
        }
    }
    keep
}

/// A pass costs the mean of its shortest and longest way, so that a large table or a rare rule does
/// not make every pass dear.
fn price_loops(code: &mut Code) {
    let mut entries = vec![None; code.subroutines.len()];
    for op in &code.ops {
        if let Op::Call { subroutine, to } = *op {
            entries[subroutine as usize] = Some(to as usize);
        }
    }
    // The jumps back to one header share its ways, so that a thousand of them cost no more than one.
    let mut headers = FxHashMap::<usize, (usize, Ways)>::default();
    for (pc, op) in code.ops.iter().enumerate() {
        if let Some(head) = op.target().filter(|_| op.is_loop()) {
            headers.entry(past_moves(code, head as usize, pc).0).or_default().0 = pc;
        }
    }
    for pc in 0..code.ops.len() {
        let op = code.ops[pc];
        if let Op::Return { subroutine } = op
            && let Some(entry) = entries[subroutine as usize]
        {
            let pass = price(&ways(code, entry.min(pc), pc));
            let cost = code.subroutines[subroutine as usize].cost.max(pass);
            code.subroutines[subroutine as usize].cost = cost;
        } else if let Some(head) = op.target().filter(|_| op.is_loop()) {
            let (header, moves) = past_moves(code, head as usize, pc);
            let (last, known) = headers.entry(header).or_default();
            if known.is_empty() {
                *known = ways(code, header, *last);
            }
            let pass = price(&known[..=pc - header]).saturating_add(moves);
            if pc == *last {
                headers.remove(&header);
            }
            if let Op::Loop { cost, .. } | Op::Next { cost, .. } | Op::Tick { cost, .. } =
                &mut code.ops[pc]
            {
                *cost = pass;
            }
        }
    }
}

/// Where a jump back leads once its values have been passed, and what passing them weighs.
fn past_moves(code: &Code, head: usize, latch: usize) -> (usize, u32) {
    let (mut pc, mut weight) = (head.min(latch), 0u32);
    loop {
        let next = match code.ops[pc] {
            Op::Move { .. } => pc + 1,
            Op::Jump { to } if (pc + 1..=latch).contains(&(to as usize)) => to as usize,
            _ => return (pc, weight),
        };
        (pc, weight) = (next, weight.saturating_add(code.weight(code.ops[pc])));
    }
}

/// For each instruction from a first one on, the shortest and the longest way forward to it.
type Ways = Vec<Option<(u32, u32)>>;

/// That of coming to the last instruction.
fn price(ways: &[Option<(u32, u32)>]) -> u32 {
    let way = ways.last().copied().flatten();
    way.map_or(ways.len() as u32, |(shortest, longest)| shortest.midpoint(longest))
}

fn ways(code: &Code, first: usize, last: usize) -> Ways {
    let mut ways = vec![None; last - first + 1];
    ways[0] = Some((1u32, 1u32));
    for pc in first..last {
        let Some((shortest, longest)) = ways[pc - first] else { continue };
        let weight = code.weight(code.ops[pc]);
        let (shortest, longest) = (shortest.saturating_add(weight), longest.saturating_add(weight));
        for next in code
            .successors(pc as Pc)
            .map(|next| next as usize)
            .filter(|&next| pc < next && next <= last)
        {
            let known: (u32, u32) = ways[next - first].unwrap_or((u32::MAX, 0));
            ways[next - first] = Some((known.0.min(shortest), known.1.max(longest)));
        }
    }
    ways
}
