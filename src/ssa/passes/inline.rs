//! Writes functions out where they are called: small ones always, and larger ones while the
//! module's allowance lasts.

use rustc_hash::FxHashMap;

use crate::ssa::{
    Block, Cfg, Cost, Exit, Flow, FuncId, Function, Inst, Loops, Module, Op, Site, Value,
};

/// In instructions. A call would take about as many as the first.
const ALWAYS: usize = 12;
const SOMETIMES: usize = 400;
/// A slice sees nothing inside a call.
const IN_A_SLICE: usize = 5_000;

pub fn run(function: &mut Function, module: &mut Module) {
    if !function.insts().any(|inst| matches!(inst.op, Op::Call(_))) {
        return;
    }
    let cfg = Cfg::new(function);
    let (loops, homes) = (Loops::new(&cfg), function.homes(&cfg));
    let (mut sizes, mut allowance) = (FxHashMap::default(), module.allowances.inlining);
    let mut inliner = Inliner { function, module, current: Block::ENTRY };
    for &block in &cfg.order {
        let body = &mut inliner.function[block];
        let (insts, exit) = (std::mem::take(&mut body.insts), std::mem::take(&mut body.exit));
        inliner.current = block;
        for inst in insts {
            let Op::Call(id) = inst.op else {
                inliner.add(inst, None);
                continue;
            };
            let (callee, size) =
                (&module[id], *sizes.entry(id).or_insert_with(|| module[id].size()));
            let is_invariant =
                |id| inst.args.iter().all(|it| !loops.contains(id, homes[it.index()]));
            // As one instruction, it can be taken out of its loop.
            let can_leave = callee.effects.cost == Cost::Large
                && callee.effects.is_pure()
                && loops.innermost(block).is_some_and(is_invariant);
            let is_sliced = module.flavour.aim.is_some();
            let stays = module.flavour.keeps_calls
                || callee.is_outlined
                || callee.is_script
                || (can_leave && !is_sliced);
            let most = if is_sliced { IN_A_SLICE } else { SOMETIMES };
            // A failure cannot be caught from outside a call. The lowering has seen that it is small.
            if inst.is_caught || (!stays && size <= most.min(allowance).max(ALWAYS)) {
                allowance = allowance.saturating_sub(size);
                let handler = inst.is_caught.then(|| exit.targets[0]);
                inliner.write_out(id, inst, handler);
            } else {
                inliner.add(inst, None);
            }
        }
        inliner.end(exit, block);
    }
    module.allowances.inlining = allowance;
}

struct Inliner<'a> {
    function: &'a mut Function,
    module: &'a Module,
    current: Block,
}

impl Inliner<'_> {
    /// Ends the current block, and goes on in `next`.
    fn end(&mut self, exit: Exit, next: Block) {
        self.function[std::mem::replace(&mut self.current, next)].exit = exit;
    }

    /// With a handler, a failure goes there.
    fn add(&mut self, mut inst: Inst, handler: Option<Block>) {
        let Some(handler) =
            handler.filter(|_| !inst.is_caught && inst.effects(self.module).can_fail)
        else {
            return self.function[self.current].insts.push(inst);
        };
        if let Op::Call(callee) = inst.op {
            return self.write_out(callee, inst, Some(handler));
        }
        let next = self.function.new_block();
        if let Op::Check(condition, answer) = inst.op {
            return self.end(
                Exit::new(Flow::Branch(condition, !answer), &inst.args, &[handler, next]),
                next,
            );
        }
        inst.is_caught = true;
        self.function[self.current].insts.push(inst);
        self.end(Exit::new(Flow::Catch, &[], &[handler, next]), next);
    }

    fn write_out(&mut self, id: FuncId, call: Inst, handler: Option<Block>) {
        let (callee, mut values) = (&self.module[id], FxHashMap::default());
        let order = Cfg::new(callee).order;
        let blocks: FxHashMap<Block, Block> =
            order.iter().map(|&it| (it, self.function.new_block())).collect();
        let after = self.function.new_block();
        self.function[after].params = call.results.to_vec();
        self.end(Exit::jump(blocks[&Block::ENTRY], call.args.to_vec()), after);
        let mut copy = |function: &mut Function, value: &mut Value| {
            *value =
                *values.entry(*value).or_insert_with(|| function.add_value(callee[*value].clone()));
        };
        let adopt = |site: &mut Option<Box<Site<Value>>>| {
            if let (Some(site), Some(caller)) = (site, &call.site) {
                (site.context, site.witnessed) = (caller.context.clone(), caller.witnessed.clone());
            }
        };
        for block in order {
            let mut body = callee[block].clone();
            self.current = blocks[&block];
            body.params.iter_mut().for_each(|param| copy(self.function, param));
            self.function[self.current].params = body.params;
            for mut inst in body.insts {
                inst.uses_mut().for_each(|value| copy(self.function, value));
                inst.results.iter_mut().for_each(|value| copy(self.function, value));
                adopt(&mut inst.site);
                self.add(inst, handler);
            }
            let mut exit = body.exit;
            exit.uses_mut().for_each(|value| copy(self.function, value));
            exit.targets.iter_mut().for_each(|target| *target = blocks[target]);
            adopt(&mut exit.site);
            let exit = match (&exit.flow, handler) {
                (Flow::Return, _) => Exit::jump(after, exit.args.to_vec()),
                (Flow::Fail, Some(handler)) => Exit::jump(handler, Vec::new()),
                _ => exit,
            };
            self.end(exit, after);
        }
    }
}
