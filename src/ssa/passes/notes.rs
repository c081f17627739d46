//! Names, for `check --plans`, each copy and scan that is left inside a loop.

use rustc_hash::FxHashSet;

use crate::plan::PlanNote;
use crate::runtime::Operation;
use crate::ssa::{Cfg, Cost, Flavour, Function, Inst, Loops, Module, Op};

pub fn add(module: &mut Module) {
    if module.flavour != Flavour::default() {
        return;
    }
    let (mut called_in_loops, mut notes) = (FxHashSet::default(), Vec::new());
    for id in module.callees_first([module.routines.main].into_iter()).into_iter().rev() {
        let function = &module[id];
        let cfg = Cfg::new(function);
        let (loops, mut classes) = (Loops::new(&cfg), super::last_use::classes(function));
        let always = called_in_loops.contains(&id);
        let blocks = cfg.order.iter().filter(|&&block| always || loops.innermost(block).is_some());
        let insts =
            blocks.flat_map(|&block| function[block].insts.iter().map(move |inst| (block, inst)));
        let mut object = |inst: &Inst| (classes.of(inst.args[0]), function.kind(inst.args[0]));
        let mut shared = FxHashSet::default();
        for (block, inst) in insts.clone().filter(|(_, inst)| inst.op == Op::Share) {
            let object = object(inst);
            shared.extend(
                loops.around(block).map(Some).chain(always.then_some(None)).map(|it| (it, object)),
            );
        }
        for (block, inst) in insts {
            if let Op::Call(callee) = inst.op {
                called_in_loops.extend((!module[callee].is_outlined).then_some(callee));
            }
            let is_copied = inst.changes_its_first()
                && shared.contains(&(loops.innermost(block), object(inst)));
            notes.extend(note(function, module, inst, is_copied));
        }
    }
    module.notes.extend(notes);
}

fn note(function: &Function, module: &Module, inst: &Inst, is_copied: bool) -> Option<PlanNote> {
    let subject = match function[*inst.args.first()?].name {
        Some(var) => format!("`{}`", module.names[var.0 as usize]),
        None => "a collection".into(),
    };
    let (plan, reason) = match &inst.op {
        _ if is_copied => {
            ("copy", "it may be copied in each pass, since an earlier value of it is still needed")
        }
        Op::Apply(Operation::Append(_) | Operation::RangeList) => return None,
        Op::Apply(operation)
            if matches!(operation, Operation::TakeAway(_))
                || inst.effects(module).cost == Cost::Large =>
        {
            ("scan", "this goes through all of it in each pass")
        }
        _ => return None,
    };
    Some(PlanNote { span: inst.site.as_ref()?.span, subject, plan, reason: reason.into() })
}
