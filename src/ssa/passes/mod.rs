//! The passes, and the order in which they run. Each has cases in `tests/passes`.

mod answers;
mod cache;
mod chains;
mod common;
mod constants;
mod dead;
mod flow;
mod hoist;
mod inline;
mod last_use;
mod notes;
mod promote;
mod ranges;
mod tables;

use super::{Allowances, Effects, Flow, FuncId, Function, Module, verify};

#[derive(Clone, Copy)]
struct Pass {
    name: &'static str,
    run: fn(&mut Function, &mut Module),
    /// Whether the plain flavour runs it too.
    is_needed: bool,
}

macro_rules! passes {
    ($($constant:ident = $module:ident, $is_needed:literal;)*) => {$(
        const $constant: Pass =
            Pass { name: stringify!($module), run: $module::run, is_needed: $is_needed };
    )*};
}

passes! {
    PROMOTE = promote, true;
    FLOW = flow, true;
    INLINE = inline, true;
    DEAD = dead, true;
    LAST_USE = last_use, true;
    CONSTANTS = constants, false;
    COMMON = common, false;
    HOIST = hoist, false;
    CACHE = cache, false;
    ANSWERS = answers, false;
    TABLES = tables, false;
    RANGES = ranges, false;
}

/// For each function after those that it calls. What comes out may be inlined in turn.
const EARLY: &[Pass] =
    &[PROMOTE, FLOW, INLINE, FLOW, CONSTANTS, FLOW, ANSWERS, FLOW, COMMON, HOIST, DEAD];

/// For each function that is still called. After `ranges`, an instruction may be safe only where it
/// stands, so none is moved.
const LATE: &[Pass] = &[CONSTANTS, CACHE, FLOW, TABLES, RANGES, FLOW, DEAD, LAST_USE];

/// Is told the name of each pass, and the function before and after it.
pub type Observer<'a> = &'a mut dyn FnMut(&str, [&Function; 2], &Module);

pub fn optimise(module: &mut Module, mut observer: Option<Observer<'_>>) {
    let size: usize = module.functions.iter().map(Function::size).sum();
    module.allowances = Allowances { inlining: 20_000 + 2 * size, folding: 1_000_000 + 100 * size };
    let mut blocks = module.functions.iter().flat_map(|function| &function.blocks);
    module.has_ticks = blocks.any(|block| block.exit.flow == Flow::Next { is_tick: true });
    for passes in [EARLY, LATE] {
        // The setup comes first, so the params are known to all that follows.
        for id in module.callees_first(module.routines.iter()) {
            run(passes, id, module, &mut observer);
        }
    }
    notes::add(module);
}

fn run(passes: &[Pass], id: FuncId, module: &mut Module, observer: &mut Option<Observer<'_>>) {
    let (mut function, is_plain) = (std::mem::take(&mut module[id]), module.flavour.plain);
    for pass in passes.iter().filter(|pass| pass.is_needed || !is_plain) {
        let before = observer.is_some().then(|| function.clone());
        (pass.run)(&mut function, module);
        if let (Some(observer), Some(before)) = (&mut *observer, before) {
            observer(pass.name, [&before, &function], module);
        }
        if cfg!(debug_assertions)
            && let Err(fault) = verify(&function, module)
        {
            panic!("`{}` is unsound after `{}`, {fault}", function.name, pass.name);
        }
    }
    function.effects = Effects::of_function(&function, module);
    module[id] = function;
}
