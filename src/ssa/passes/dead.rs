//! Drops the instructions and parameters that nothing depends on.

use crate::ssa::{Block, Cfg, Function, Module, Value};

#[derive(Clone, Copy)]
enum Source {
    Constant,
    Param(Block, usize),
    Inst(Block, usize),
}

pub fn run(function: &mut Function, module: &mut Module) {
    let cfg = Cfg::new(function);
    let (mut sources, mut waiting) = (vec![Source::Constant; function.values.len()], Vec::new());
    for &block in &cfg.order {
        let body = &function[block];
        for (at, param) in body.params.iter().enumerate() {
            sources[param.index()] = Source::Param(block, at);
        }
        for (at, inst) in body.insts.iter().enumerate() {
            inst.results.iter().for_each(|it| sources[it.index()] = Source::Inst(block, at));
            if !inst.effects(module).is_removable() {
                waiting.extend(inst.uses());
            }
        }
        waiting.extend(body.exit.own_uses());
    }
    let mut is_needed = vec![false; function.values.len()];
    while let Some(value) = waiting.pop() {
        match sources[value.index()] {
            _ if std::mem::replace(&mut is_needed[value.index()], true) => {}
            Source::Constant => {}
            Source::Inst(block, at) => waiting.extend(function[block].insts[at].uses()),
            Source::Param(block, at) => waiting
                .extend(cfg.predecessors(block).iter().map(|&it| function[it].exit.passed[at])),
        }
    }
    let is_needed = |value: &Value| is_needed[value.index()];
    for &block in &cfg.order {
        let insts = &mut function[block].insts;
        insts.retain(|inst| {
            inst.results.iter().any(is_needed) || !inst.effects(module).is_removable()
        });
        if block != Block::ENTRY {
            let keep: Vec<bool> = function[block].params.iter().map(is_needed).collect();
            function.keep_params(block, cfg.predecessors(block), &keep);
        }
    }
}
