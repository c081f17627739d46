//! Checks that a function is well formed. Debug builds do so after every pass.

use super::{Block, Cfg, Condition, Exit, Flow, Function, Inst, Kind, Module, Op, Value};
use crate::runtime::{Cell, HEADER};

/// The error says what is wrong, and where.
pub fn verify(function: &Function, module: &Module) -> Result<(), String> {
    let cfg = Cfg::new(function);
    let mut verifier =
        Verifier { function, module, cfg: &cfg, homes: vec![None; function.values.len()] };
    for &block in &cfg.order {
        verifier.block(block).map_err(|fault| format!("in block{}: {fault}", block.0))?;
    }
    Ok(())
}

struct Verifier<'a> {
    function: &'a Function,
    module: &'a Module,
    cfg: &'a Cfg,
    /// By value, the block that defines it, once that has been met.
    homes: Vec<Option<Block>>,
}

fn require(holds: bool, fault: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault()) }
}

impl Verifier<'_> {
    fn kinds(&self, values: &[Value]) -> Vec<Kind> {
        values.iter().map(|&value| self.function.kind(value)).collect()
    }

    fn define(&mut self, values: &[Value], block: Block) -> Result<(), String> {
        values.iter().try_for_each(|&value| {
            let is_new = self.homes[value.index()].replace(block).is_none();
            require(is_new && !self.function.is_constant(value), || {
                format!("v{} is defined twice", value.0)
            })
        })
    }

    fn available(&self, mut uses: impl Iterator<Item = Value>, block: Block) -> Result<(), String> {
        uses.try_for_each(|value| {
            let is_defined =
                self.homes[value.index()].is_some_and(|it| self.cfg.dominates(it, block));
            require(is_defined || self.function.is_constant(value), || {
                format!("v{} is used where it may not be defined", value.0)
            })
        })
    }

    fn block(&mut self, block: Block) -> Result<(), String> {
        let body = &self.function[block];
        self.define(&body.params, block)?;
        for (at, inst) in body.insts.iter().enumerate() {
            self.available(inst.uses(), block)?;
            require(self.is_well_typed(inst), || format!("{:?} has the wrong types", inst.op))?;
            let may_be_caught = at + 1 == body.insts.len() && body.exit.flow == Flow::Catch;
            require(may_be_caught || !inst.is_caught, || "nothing catches a failure".into())?;
            self.define(&inst.results, block)?;
        }
        self.available(body.exit.uses(), block)?;
        let entries =
            self.cfg.predecessors(block).iter().filter(|&&it| !self.cfg.is_back_edge(it, block));
        let flows: Vec<&Flow> = entries.map(|&before| &self.function[before].exit.flow).collect();
        require(!self.cfg.is_header(block) || flows == [&Flow::Jump], || {
            "a loop is entered by other than one jump".into()
        })?;
        self.exit(block, &body.exit)
    }

    fn exit(&self, block: Block, exit: &Exit) -> Result<(), String> {
        let args = self.kinds(&exit.args);
        let is_well_typed = match &exit.flow {
            Flow::Unreachable => false,
            Flow::Branch(condition, _) => args == operands(*condition) && exit.targets.len() == 2,
            Flow::Table => args == [Kind::Int],
            Flow::Next { .. } => self.function[exit.targets[0]].params.first() == exit.args.first(),
            Flow::Return => args == self.function.returns,
            Flow::Fail => exit.site.is_some(),
            Flow::Jump | Flow::Catch | Flow::Loop | Flow::End(_) => args.is_empty(),
        };
        require(is_well_typed, || format!("{:?} has the wrong arguments", exit.flow))?;
        for (at, &target) in exit.targets.iter().enumerate() {
            let passed = if at == 0 { &exit.passed[..] } else { &[] };
            require(self.kinds(passed) == self.kinds(&self.function[target].params), || {
                format!("block{} is passed the wrong values", target.0)
            })?;
            let is_loop = at == 0 && exit.is_back_edge();
            let goes_back = self.cfg.is_back_edge(block, target);
            require(
                is_loop == goes_back && (!is_loop || self.cfg.dominates(target, block)),
                || "a cycle is no loop, or pays no steps".into(),
            )?;
        }
        Ok(())
    }

    /// Whether values of these kinds lie side by side in a collection, from this word on.
    fn holds(&self, collection: Kind, field: super::Field, parts: &[Kind]) -> bool {
        let layouts = self.module.layouts();
        let (cells, stride, start) = match collection {
            Kind::Handle(Cell::List(item)) => {
                (layouts.cells(item).to_vec(), layouts.width(item), HEADER)
            }
            Kind::Handle(Cell::Set(member)) => (layouts.cells(member).to_vec(), 1, 0),
            Kind::Handle(Cell::Map(key, value)) => {
                ([layouts.cells(key), layouts.cells(value)].concat(), 1, 0)
            }
            _ => return false,
        };
        let parts: Vec<Cell> = parts.iter().flat_map(|kind| kind.cells()).collect();
        let rest = (field.offset as usize).checked_sub(start).and_then(|at| cells.get(at..));
        field.stride as usize == stride && rest.is_some_and(|rest| rest.starts_with(&parts))
    }

    fn is_well_typed(&self, inst: &Inst) -> bool {
        use Kind::{Handle, Int, Number};
        let (args, results) = (self.kinds(&inst.args), self.kinds(&inst.results));
        let is = |wanted: &[Kind], given: &[Kind]| args == wanted && results == given;
        let item =
            |layout| self.module.layouts().cells(layout).iter().filter_map(|&it| Kind::of(it));
        let slot = |slot: u32| Vec::from_iter(Kind::of(self.module.slots[slot as usize].cell));
        let local = |at: u32| Vec::from_iter(Kind::of(self.function.locals[at as usize].cell));
        if inst.changes_its_first() && args.first() != results.first() {
            return false;
        }
        match (&inst.op, &args[..]) {
            (Op::Copy, _) => args == results,
            (Op::Offset(_), _) => is(&[Int], &[Int]),
            (Op::Choose(_), [Int, Int, ..]) => results == [Int],
            (Op::DrawPool, &[list, Int, Int, Int]) => results == [list],
            (Op::Checkpoint, _) => is(&[], &[]),
            (Op::Int(_) | Op::Min | Op::Max | Op::Draw | Op::DrawEither, _) => {
                is(&[Int; 2], &[Int])
            }
            (Op::Test(condition, _), _) => is(operands(*condition), &[Int]),
            (Op::Check(condition, _), _) => is(operands(*condition), &[]) && inst.site.is_some(),
            (Op::Widen, _) => is(&[Int], &[Number]),
            (Op::Number(_), _) => is(&[Number; 2], &[Number]),
            (Op::CompareNumbers, _) => is(&[Number; 2], &[Int]),
            (Op::List(layout), _) => {
                args.chunks(item(*layout).count()).all(|it| it.iter().copied().eq(item(*layout)))
                    && results == [Handle(Cell::List(*layout))]
            }
            (Op::Len | Op::DrawWeighted, [Handle(_)]) => results == [Int],
            (Op::Load(field), &[from, Int]) => self.holds(from, *field, &results),
            (Op::Open(field), &[from, Int]) => self.holds(from, *field, &results[1..]),
            (Op::Store(field), [to, Int, parts @ ..]) => self.holds(*to, *field, parts),
            (Op::Push, [Handle(Cell::List(layout)), parts @ ..]) => {
                parts.iter().copied().eq(item(*layout))
            }
            (Op::Truncate, [Handle(Cell::List(_)), Int]) => true,
            (Op::Call(callee), _) => {
                let callee = &self.module[*callee];
                let params = callee[Block::ENTRY].params.iter().map(|&it| callee.kind(it));
                is(&params.collect::<Vec<_>>(), &callee.returns)
            }
            (Op::Use(at), _) => is(&[], &local(*at)),
            (Op::Define(at), _) => is(&local(*at), &[]),
            (Op::Get(at) | Op::Take(at), _) => is(&[], &slot(*at)),
            (Op::Set(at), _) => is(&slot(*at), &[]),
            (Op::Share | Op::Unshare, [Handle(_)]) | (Op::Read(_), [Handle(Cell::Text)]) => true,
            (Op::Apply(_) | Op::Trace(_), _) | (Op::Recall(_), []) => true,
            _ => false,
        }
    }
}

fn operands(condition: Condition) -> &'static [Kind] {
    if let Condition::Within(_) = condition { &[Kind::Int] } else { &[Kind::Int; 2] }
}
