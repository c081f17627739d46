//! Which values may still be used, where each block starts and ends.

use super::{Block, Cfg, Function, Value};

/// Both lists are by block. Neither has a block's own parameters at its start, nor what it only
/// passes on at its end.
pub struct Liveness {
    at_start: Vec<Vec<Value>>,
    at_end: Vec<Vec<Value>>,
}

impl Liveness {
    /// Walks back from each use to the definition, so the work is in step with the live ranges.
    pub fn new(function: &Function, cfg: &Cfg, is_tracked: impl Fn(Value) -> bool) -> Self {
        let (homes, mut uses) = (function.homes(cfg), Vec::new());
        for &block in &cfg.order {
            let used = function[block].insts.iter().flat_map(|inst| inst.uses());
            let is_from_outside = |&value: &Value| {
                homes[value.index()] != block && !function.is_constant(value) && is_tracked(value)
            };
            let used = used.chain(function[block].exit.uses()).filter(is_from_outside);
            uses.extend(used.map(|value| (value, block)));
        }
        uses.sort_unstable();
        let none = vec![Vec::new(); function.blocks.len()];
        let (mut at_start, mut at_end, mut waiting) = (none.clone(), none, Vec::new());
        let add = |live: &mut Vec<Value>, value| {
            let is_new = live.last() != Some(&value);
            live.extend(is_new.then_some(value));
            is_new
        };
        for (value, block) in uses {
            waiting.push(block);
            while let Some(block) = waiting.pop() {
                if homes[value.index()] != block && add(&mut at_start[block.index()], value) {
                    for &before in cfg.predecessors(block) {
                        add(&mut at_end[before.index()], value);
                        waiting.push(before);
                    }
                }
            }
        }
        Self { at_start, at_end }
    }

    /// In ascending order, as is the next.
    pub fn at_start(&self, block: Block) -> &[Value] {
        &self.at_start[block.index()]
    }

    pub fn at_end(&self, block: Block) -> &[Value] {
        &self.at_end[block.index()]
    }
}
