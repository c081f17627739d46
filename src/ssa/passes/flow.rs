//! Tidies the control flow: drops what cannot be reached and parameters that say nothing, threads
//! jumps, joins blocks that only follow one another, and turns a branch to a failure into a check.

use crate::ssa::{Block, Cfg, Condition, Exit, Flow, Function, Inst, Module, Op, Substitution};

/// Each round may open the way for another, but seldom for more than this.
const MAX_ROUNDS: usize = 4;

pub fn run(function: &mut Function, _: &mut Module) {
    for round in 1.. {
        let cfg = settle_exits(function);
        drop_needless_params(function, &cfg);
        let has_threaded = round < MAX_ROUNDS && thread_jumps(function, &cfg);
        if !has_threaded {
            return join_blocks(function, &cfg);
        }
    }
}

/// Simplifies each exit by itself, and empties the blocks that are then out of reach.
fn settle_exits(function: &mut Function) -> Cfg {
    for body in &mut function.blocks {
        // An instruction that has lost its site cannot fail.
        body.insts.last_mut().into_iter().for_each(|last| last.is_caught &= last.site.is_some());
        let is_idle = match body.exit.flow {
            Flow::Catch => !body.insts.last().is_some_and(|inst| inst.is_caught),
            Flow::Branch(..) => body.exit.targets[0] == body.exit.targets[1],
            _ => false,
        };
        if is_idle {
            body.exit = Exit::jump(body.exit.targets[1], Vec::new());
        }
    }
    let cfg = Cfg::new(function);
    for (block, body) in (0..).map(Block).zip(&mut function.blocks) {
        if !cfg.is_reached(block) {
            *body = Default::default();
        }
    }
    cfg
}

/// Those to which only one value is ever passed, beside themselves.
fn drop_needless_params(function: &mut Function, cfg: &Cfg) {
    let (mut substitution, mut has_dropped, mut may_drop) = (Substitution::default(), false, true);
    while std::mem::take(&mut may_drop) {
        for &block in &cfg.order[1..] {
            let before = cfg.predecessors(block);
            let mut is_needed = |(at, &param): (usize, &_)| {
                let passed = before.iter().map(|&it| substitution.of(function[it].exit.passed[at]));
                let mut others = passed.filter(|&value| value != param);
                let only = others.next().filter(|&first| others.all(|other| other == first));
                only.inspect(|&only| substitution.replace(param, only)).is_none()
            };
            let keep: Vec<bool> =
                function[block].params.iter().enumerate().map(&mut is_needed).collect();
            if keep.contains(&false) {
                function.keep_params(block, before, &keep);
                (may_drop, has_dropped) = (true, true);
            }
        }
    }
    if has_dropped {
        function.substitute(&substitution);
    }
}

/// Sends an edge past a block that would only send it on. It says whether there was one.
fn thread_jumps(function: &mut Function, cfg: &Cfg) -> bool {
    let mut uses = vec![0u32; function.values.len()];
    for body in &function.blocks {
        let used = body.insts.iter().flat_map(Inst::uses).chain(body.exit.uses());
        used.for_each(|value| uses[value.index()] += 1);
    }
    let mut has_threaded = false;
    for &block in cfg.order.iter().rev() {
        for at in 0..function[block].exit.targets.len() {
            let (exit, target) = (&function[block].exit, function[block].exit.targets[at]);
            let next = &function[target];
            if !next.insts.is_empty() || cfg.is_header(target) {
                continue;
            }
            let onward = match (&next.exit.flow, &next.params[..]) {
                (Flow::Jump, []) if next.exit.passed.is_empty() => {
                    Some(next.exit.targets[0]).filter(|&onward| !cfg.is_header(onward))
                }
                (&Flow::Branch(Condition::Within(ends), answer), &[param])
                    if next.exit.args[0] == param && uses[param.index()] == 1 =>
                {
                    let known = function.word(exit.passed[0]);
                    known
                        .map(|known| next.exit.targets[usize::from(ends.contains(known) != answer)])
                }
                _ => None,
            };
            if let Some(onward) = onward {
                let exit = &mut function[block].exit;
                exit.targets[at] = onward;
                exit.passed.truncate(if at == 0 { 0 } else { exit.passed.len() });
                has_threaded = true;
            }
        }
    }
    has_threaded
}

fn join_blocks(function: &mut Function, cfg: &Cfg) {
    // The branches first, since a failure may itself be at the end of several blocks.
    for makes_checks in [false, true] {
        for &block in &cfg.order {
            loop {
                if makes_checks {
                    make_check(function, block);
                }
                let exit = &function[block].exit;
                let (Flow::Jump, &[next]) = (&exit.flow, &exit.targets[..]) else { break };
                if cfg.predecessors(next).len() > 1 {
                    break;
                }
                let next = std::mem::take(&mut function[next]);
                function[block].insts.extend(next.insts);
                function[block].exit = next.exit;
            }
        }
    }
    settle_exits(function);
}

fn make_check(function: &mut Function, block: Block) {
    let exit = &function[block].exit;
    let Flow::Branch(condition, answer) = exit.flow else { return };
    let only_fails =
        |&it: &Block| function[it].insts.is_empty() && function[it].exit.flow == Flow::Fail;
    let Some(failing) = exit.targets.iter().position(only_fails) else { return };
    let mut check = Inst::new(Op::Check(condition, answer == (failing == 1)), &exit.args, &[]);
    check.site = function[exit.targets[failing]].exit.site.clone();
    function[block].exit = Exit::jump(exit.targets[1 - failing], Vec::new());
    function[block].insts.push(check);
}
