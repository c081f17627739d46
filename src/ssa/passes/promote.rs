//! Turns local variables into SSA values, by Cytron's method: where two assignments meet and the
//! variable is still to be read, the block gets a parameter.

use crate::ssa::{
    Block, Cfg, Exit, Function, Kind, Local, Module, Op, Substitution, UndoLog, Value,
};

pub fn run(function: &mut Function, _: &mut Module) {
    let (cfg, locals) = (Cfg::new(function), std::mem::take(&mut function.locals));
    let merged = merges(function, &cfg, locals.len());
    let kind = |local: u32| Kind::of(locals[local as usize].cell).unwrap_or(Kind::Int);
    let mut current: Vec<Option<Value>> = vec![None; locals.len()];
    let (mut log, mut substitution) = (UndoLog::new(), Substitution::default());
    for &block in &cfg.preorder {
        log.enter(&cfg, block, |(local, earlier): (u32, _)| current[local as usize] = earlier);
        for &local in &merged[block.index()] {
            let param = function.new_value(kind(local));
            name(function, param, locals[local as usize]);
            function[block].params.push(param);
            log.push((local, current[local as usize].replace(param)));
        }
        let mut insts = std::mem::take(&mut function[block].insts);
        insts.retain(|inst| {
            match inst.op {
                Op::Define(local) => {
                    name(function, inst.args[0], locals[local as usize]);
                    log.push((local, current[local as usize].replace(inst.args[0])));
                }
                Op::Use(local) => {
                    let value =
                        current[local as usize].unwrap_or_else(|| function.zero(kind(local)));
                    substitution.replace(inst.results[0], value);
                }
                _ => return true,
            }
            false
        });
        function[block].insts = insts;
        for at in 0..function[block].exit.targets.len() {
            let target = function[block].exit.targets[at];
            let value = |&local: &u32| {
                current[local as usize].unwrap_or_else(|| function.zero(kind(local)))
            };
            let passed: Vec<Value> = merged[target.index()].iter().map(value).collect();
            if function[block].exit.passes_to(target) {
                function[block].exit.passed.extend(passed);
            } else if !passed.is_empty() {
                function[block].exit.targets[at] = function.block_with(Exit::jump(target, passed));
            }
        }
    }
    function.substitute(&substitution);
}

fn name(function: &mut Function, value: Value, local: Local) {
    if !function.is_constant(value) {
        function[value].name = local.name.or(function[value].name);
    }
}

/// By block, the variables that need a parameter there.
fn merges(function: &Function, cfg: &Cfg, locals: usize) -> Vec<Vec<u32>> {
    // By variable: the blocks that assign it, and those that read it before they do.
    let (mut writers, mut readers) = (vec![Vec::new(); locals], vec![Vec::new(); locals]);
    for &block in &cfg.order {
        for inst in &function[block].insts {
            let (Op::Use(local) | Op::Define(local)) = inst.op else { continue };
            if writers[local as usize].last() != Some(&block) {
                let blocks = if let Op::Use(_) = inst.op { &mut readers } else { &mut writers };
                blocks[local as usize].push(block);
            }
        }
    }
    let (count, frontiers) = (function.blocks.len(), frontiers(function, cfg));
    let mut merged = vec![Vec::new(); count];
    // By block, the last variable of which this was so.
    let [mut is_written, mut is_live, mut is_met] = [(); 3].map(|()| vec![u32::MAX; count]);
    for ((local, mut writers), mut readers) in (0..).zip(writers).zip(readers) {
        if readers.is_empty() {
            continue;
        }
        writers.iter().for_each(|block| is_written[block.index()] = local);
        while let Some(block) = readers.pop() {
            if std::mem::replace(&mut is_live[block.index()], local) != local {
                let before = cfg.predecessors(block).iter();
                readers.extend(before.filter(|it| is_written[it.index()] != local));
            }
        }
        while let Some(block) = writers.pop() {
            for &meeting in &frontiers[block.index()] {
                if std::mem::replace(&mut is_met[meeting.index()], local) != local
                    && is_live[meeting.index()] == local
                {
                    merged[meeting.index()].push(local);
                    writers.push(meeting);
                }
            }
        }
    }
    merged
}

/// By block, its dominance frontier.
fn frontiers(function: &Function, cfg: &Cfg) -> Vec<Vec<Block>> {
    let mut frontiers = vec![Vec::new(); function.blocks.len()];
    for &meeting in cfg.order.iter().filter(|&&block| cfg.predecessors(block).len() > 1) {
        for mut block in cfg.predecessors(meeting).iter().copied() {
            while block != cfg.dominator(meeting)
                && frontiers[block.index()].last() != Some(&meeting)
            {
                frontiers[block.index()].push(meeting);
                block = cfg.dominator(block);
            }
        }
    }
    frontiers
}
