//! Moves out of a loop what is the same in every pass, where doing it early can change nothing.

use crate::ssa::{Cfg, Cost, Function, Loops, Module, Value};

/// Each value that is moved is live through the whole loop, and there are only so many registers.
const MAX_MOVED: usize = 64;

pub fn run(function: &mut Function, module: &mut Module) {
    let cfg = Cfg::new(function);
    let (loops, mut homes) = (Loops::new(&cfg), function.homes(&cfg));
    for id in loops.inner_first() {
        let (header, preheader) = (loops[id].header, loops[id].preheader);
        let entering: Vec<(Value, Value)> = function.bindings(&function[preheader].exit).collect();
        let first_pass =
            |value: Value| entering.iter().find(|it| it.0 == value).map_or(value, |it| it.1);
        let mut moved = 0;
        for &block in loops[id].blocks.iter().filter(|&&it| loops.innermost(it) == Some(id)) {
            // Whether the first pass is sure to come here before it does anything that can be seen.
            let mut comes_first = block == header;
            for mut inst in std::mem::take(&mut function[block].insts) {
                let effects = inst.effects(module);
                let is_outside = |value: Value| !loops.contains(id, homes[value.index()]);
                let moves = moved < MAX_MOVED
                    && effects.is_pure()
                    && (comes_first || effects.cost == Cost::Free)
                    && !inst.is_caught
                    && !inst.changes_its_first()
                    && inst.args.iter().all(|&arg| is_outside(arg))
                    && inst.uses().all(|shown| is_outside(first_pass(shown)));
                if moves {
                    moved += 1;
                    inst.uses_mut().for_each(|shown| *shown = first_pass(*shown));
                    inst.results.iter().for_each(|result| homes[result.index()] = preheader);
                } else {
                    comes_first &= effects.is_removable();
                }
                function[if moves { preheader } else { block }].insts.push(inst);
            }
        }
    }
}
