//! Slow work that is the same in every pass of a loop, but that `hoist` could not move, is done
//! when the loop first comes to it and then kept. So it fails just where it would have, if at all.

use rustc_hash::FxHashSet;

use crate::plan::PlanNote;
use crate::ssa::{
    Block, Cfg, Condition, Cost, Exit, Flow, Function, Inst, Interval, Kind, LoopId, Loops, Module,
    Op,
};

pub fn run(function: &mut Function, module: &mut Module) {
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg);
    // What is kept across a pause would tell apart states that a search could merge.
    let pauses =
        |block: &&Block| function[**block].insts.iter().any(|it| it.effects(module).pauses);
    let pausing = cfg.order.iter().filter(|_| module.flavour.aim.is_some()).filter(pauses);
    let pausing: FxHashSet<LoopId> = pausing.flat_map(|&block| loops.around(block)).collect();
    // By value, a block whose loops are those from pass to pass of which it may differ.
    let (mut varies_in, mut resets) = (function.homes(&cfg), Vec::new());
    for &block in cfg.order.iter().filter(|&&block| loops.innermost(block).is_some()) {
        let body = &mut function[block];
        let (insts, exit) = (std::mem::take(&mut body.insts), std::mem::take(&mut body.exit));
        let mut current = block;
        for inst in insts {
            let effects = inst.effects(module);
            let stays = |&id: &LoopId| {
                inst.args.iter().all(|it| !loops.contains(id, varies_in[it.index()]))
            };
            let steady: Vec<LoopId> =
                loops.around(block).take_while(|id| effects.is_pure() && stays(id)).collect();
            if let Some(&outermost) = steady.last() {
                inst.results
                    .iter()
                    .for_each(|it| varies_in[it.index()] = loops[outermost].preheader);
            }
            let is_worth = effects.cost >= Cost::Slow && !inst.is_caught;
            match steady.into_iter().rfind(|id| is_worth && !pausing.contains(id)) {
                Some(id) => {
                    module.notes.extend(
                        inst.site.as_ref().filter(|_| effects.cost == Cost::Large).map(|site| {
                            PlanNote {
                                span: site.span,
                                subject: "expression".into(),
                                plan: "once",
                                reason:
                                    "it is the same in every pass of its loop, so its value is kept"
                                        .into(),
                            }
                        }),
                    );
                    let locals;
                    (current, locals) = keep(function, current, inst);
                    resets.extend(locals.into_iter().map(|local| (loops[id].preheader, local)));
                }
                None => function[current].insts.push(inst),
            }
        }
        function[current].exit = exit;
    }
    for &(preheader, (local, kind)) in &resets {
        let zero = function.zero(kind);
        function[preheader].insts.insert(0, Inst::new(Op::Define(local), &[zero], &[]));
    }
    if !resets.is_empty() {
        super::promote::run(function, module);
    }
}

/// Ends a block by running an instruction unless that has been done. It gives the block that follows,
/// and the variables that must start at zero.
fn keep(function: &mut Function, block: Block, mut inst: Inst) -> (Block, Vec<(u32, Kind)>) {
    let (flag, is_done, one) =
        (function.new_local(Kind::Int), function.new_value(Kind::Int), function.int(1));
    let after = function.new_block();
    let work = function.block_with(Exit::jump(after, Vec::new()));
    function[block].insts.push(Inst::new(Op::Use(flag), &[], &[is_done]));
    let unless_done = Flow::Branch(Condition::Within(Interval::point(0)), false);
    function[block].exit = Exit::new(unless_done, &[is_done], &[after, work]);
    let (mut locals, mut defines) =
        (vec![(flag, Kind::Int)], vec![Inst::new(Op::Define(flag), &[one], &[])]);
    for result in &mut inst.results {
        let kind = function.kind(*result);
        let (local, fresh) =
            (function.new_local(kind), function.add_value(function[*result].clone()));
        function[after].insts.push(Inst::new(
            Op::Use(local),
            &[],
            &[std::mem::replace(result, fresh)],
        ));
        defines.push(Inst::new(Op::Define(local), &[fresh], &[]));
        locals.push((local, kind));
    }
    function[work].insts.extend([inst].into_iter().chain(defines));
    (after, locals)
}
