//! Turns tests of a few Ints that only choose among constants, as most tables do, into a load from an
//! array of those constants.

mod axis;
mod partition;

use super::chains;
use crate::check::tree::Arithmetic;
use crate::runtime::{Cell, HEADER, Word};
use crate::ssa::{
    Block, Condition, Exit, Failure, Field, Flow, Function, Inst, Interval, Kind, Module, Op, Value,
};
use axis::Axis;
use partition::{Partition, Piece};

/// An array may have this many entries for each piece of the partition.
const MOST_ENTRIES: usize = 32;

pub fn run(function: &mut Function, module: &mut Module) {
    let mut steps = 20_000 + 20 * function.size();
    chains::each(function, |function, head, chain, is_done| {
        let Some(partition) = Partition::of(function, chain, &mut steps) else { return };
        if let Some(start) = tabulate(function, module, &partition) {
            function[head].exit = Exit::jump(start, Vec::new());
            partition.chains.iter().for_each(|chain| chain.mark(is_done));
        }
    });
}

/// A block that does what the tests did.
fn tabulate(function: &mut Function, module: &mut Module, all: &Partition) -> Option<Block> {
    let model = all.pieces.iter().map(|it| it.leaf).find(|&it| is_answer(function, it, it))?;
    let (answers, others): (Vec<&Piece>, Vec<_>) =
        all.pieces.iter().partition(|it| is_answer(function, it.leaf, model));
    let axis = |at: usize| Axis::new(answers.iter().map(|it| it.ends[at]), module.has_ticks);
    let axes = (0..all.subjects.len()).map(axis).collect::<Option<Vec<_>>>()?;
    let size = axes.iter().try_fold(1, |size, axis| axis.size().checked_mul(size))?;
    let is_outside = |it: &Piece| {
        axes.iter().zip(it.ends).any(|(axis, ends)| axis.bounds.intersection(ends).is_none())
    };
    if size > MOST_ENTRIES * answers.len()
        || answers.iter().all(|it| it.leaf == model)
        || !others.iter().all(|it| is_outside(it) && is_alike(function, it.leaf, others[0].leaf))
    {
        return None;
    }

    let mut leaves = vec![model; size];
    for piece in answers {
        let mut entries = vec![0];
        for (axis, ends) in axes.iter().zip(piece.ends) {
            let spread =
                |outer: usize| axis.positions(ends).map(move |at| outer * axis.size() + at);
            entries = entries.into_iter().flat_map(spread).collect();
        }
        entries.into_iter().for_each(|entry| leaves[entry] = piece.leaf);
    }
    let mut lookup = Lookup { block: function.new_block(), function, module };
    let mut index = lookup.function.int(0);
    for (axis, &subject) in axes.iter().zip(&all.subjects) {
        let outer = lookup.with(Op::Int(Arithmetic::Multiply), index, axis.size() as Word);
        let inner = axis.position_of(subject, &mut lookup)?;
        index = lookup.compute(Op::Int(Arithmetic::Add), &[outer, inner]);
    }
    let mut start = lookup.answer(index, &leaves)?;
    for (axis, &subject) in axes.iter().zip(&all.subjects) {
        if let Some(other) = others.first().filter(|_| axis.bounds != Interval::ANY) {
            let inside = Flow::Branch(Condition::Within(axis.bounds), false);
            start = function.block_with(Exit::new(inside, &[subject], &[other.leaf, start]));
        }
    }
    Some(start)
}

/// Whether a block only passes on what the model does, or constants in place of its constants.
fn is_answer(function: &Function, block: Block, model: Block) -> bool {
    let (body, model) = (&function[block], &function[model].exit);
    let are_constant = |a: Value, b: Value| function.is_constant(a) && function.is_constant(b);
    body.insts.is_empty()
        && body.exit.flow == Flow::Jump
        && body.exit.targets == model.targets
        && body.exit.passed.iter().any(|&it| function.is_constant(it))
        && body.exit.passed.iter().zip(&model.passed).all(|(&a, &b)| a == b || are_constant(a, b))
}

/// Whether either block will do for the other. Each column of a last row has a failure of its own.
fn is_alike(function: &Function, a: Block, b: Block) -> bool {
    let nothing = |block: Block| {
        let body = &function[block];
        let fails = body.insts.is_empty() && body.exit.flow == Flow::Fail;
        let site = body.exit.site.as_ref().filter(|_| fails)?;
        let Failure::Nothing(why) = site.failure else { return None };
        Some((why, site.span, &site.shown, &site.witnessed))
    };
    a == b || (nothing(a).is_some() && nothing(a) == nothing(b))
}

/// Writes the block that loads an answer. Nothing in it can fail, wherever it is moved to.
struct Lookup<'a> {
    function: &'a mut Function,
    module: &'a mut Module,
    block: Block,
}

impl Lookup<'_> {
    fn add(&mut self, op: Op, args: &[Value], kind: Kind) -> Value {
        let result = self.function.new_value(kind);
        self.function[self.block].insts.push(Inst::new(op, args, &[result]));
        result
    }

    fn compute(&mut self, op: Op, args: &[Value]) -> Value {
        self.add(op, args, Kind::Int)
    }

    fn with(&mut self, op: Op, value: Value, constant: Word) -> Value {
        let constant = self.function.int(constant);
        self.compute(op, &[value, constant])
    }

    /// The item at this index of a new constant list.
    fn load(&mut self, kind: Kind, items: &[Word], index: Value) -> Option<Value> {
        let item = self.module.layouts_mut().intern(kind.cells().to_vec());
        let list = self.module.constants.list_of(item, items).ok()?;
        self.module.keep(&[list], &[Cell::List(item)]);
        let list = self.function.constant(Kind::Handle(Cell::List(item)), [list, 0]);
        let field = Field { stride: kind.width(), offset: HEADER as u32 };
        let loaded = self.add(Op::Load(field), &[list, index], kind);
        if kind == Kind::Int {
            self.function[loaded].declared =
                items.iter().copied().map(Interval::point).reduce(Interval::union)?;
        }
        Some(loaded)
    }

    /// Ends the block as the leaf at this index does.
    fn answer(mut self, index: Value, leaves: &[Block]) -> Option<Block> {
        let mut exit = self.function[leaves[0]].exit.clone();
        for (at, passed) in exit.passed.iter_mut().enumerate() {
            let (function, kind) = (&*self.function, self.function.kind(*passed));
            let answers = leaves.iter().map(|&leaf| function[leaf].exit.passed[at]);
            if answers.clone().any(|answer| answer != *passed) {
                let words = |it: Value| function[it].words.into_iter().flatten();
                let words = answers.flat_map(|it| words(it).take(kind.width() as usize));
                *passed = self.load(kind, &Vec::from_iter(words), index)?;
            }
        }
        self.function[self.block].exit = exit;
        Some(self.block)
    }
}
