//! Adds blocks and instructions to a function, in the order of the script.

use rustc_hash::FxHashMap;

use crate::runtime::Word;
use crate::ssa::{Block, Condition, Exit, Flow, Function, Inst, Interval, Kind, Op, Site, Value};

pub struct Builder {
    pub function: Function,
    /// After a jump it is a new block, which nothing leads to.
    current: Block,
    /// What the current block has read from or assigned to each local.
    locals: FxHashMap<u32, Value>,
}

/// A loop whose counter is its first parameter.
#[derive(Clone, Copy)]
pub struct Counted {
    header: Block,
    pub counter: Value,
    last: Value,
}

impl Builder {
    pub fn new(function: Function) -> Self {
        Self { function, current: Block::ENTRY, locals: FxHashMap::default() }
    }

    pub fn label(&mut self) -> Block {
        self.function.new_block()
    }

    pub fn block(&self) -> Block {
        self.current
    }

    /// Ends the current block, and goes on in `next`.
    pub fn end(&mut self, exit: Exit, next: Block) {
        self.function[std::mem::replace(&mut self.current, next)].exit = exit;
        self.locals.clear();
    }

    /// Ends the current block for good.
    pub fn leave(&mut self, exit: Exit) {
        let nowhere = self.label();
        self.end(exit, nowhere);
    }

    /// Falls through into a block.
    pub fn place(&mut self, label: Block) {
        self.end(Exit::jump(label, Vec::new()), label);
    }

    pub fn here(&mut self) -> Block {
        let label = self.label();
        self.place(label);
        label
    }

    /// Ends the current block, to which instructions can still be added.
    pub fn gap(&mut self) -> Block {
        let gap = self.current;
        self.here();
        gap
    }

    pub fn jump(&mut self, to: Block) {
        self.leave(Exit::jump(to, Vec::new()));
    }

    /// Jumps if the condition has this answer.
    pub fn branch(&mut self, condition: Condition, answer: bool, args: &[Value], to: Block) {
        let next = self.label();
        self.end(Exit::new(Flow::Branch(condition, answer), args, &[to, next]), next);
    }

    pub fn jump_if_less(&mut self, a: Value, b: Value, to: Block) {
        self.branch(Condition::Less, true, &[a, b], to);
    }

    pub fn jump_unless_less(&mut self, a: Value, b: Value, to: Block) {
        self.branch(Condition::Less, false, &[a, b], to);
    }

    pub fn jump_if_is(&mut self, value: Value, int: Word, to: Block) {
        self.branch(Condition::Within(Interval::point(int)), true, &[value], to);
    }

    pub fn jump_unless_is(&mut self, value: Value, int: Word, to: Block) {
        self.jump_unless_within(value, (int, int), to);
    }

    pub fn jump_unless_within(&mut self, value: Value, (low, high): (Word, Word), to: Block) {
        match Interval::new(low, high) {
            Some(Interval::ANY) => {}
            Some(ends) => self.branch(Condition::Within(ends), false, &[value], to),
            None => self.jump(to),
        }
    }

    /// Starts a loop from `first` to `last`, which must not be below it: `ranges` relies on that.
    pub fn count(&mut self, first: Value, last: Value) -> Counted {
        let (header, counter) = (self.label(), self.function.new_value(Kind::Int));
        self.function[header].params.push(counter);
        self.end(Exit::jump(header, vec![first]), header);
        Counted { header, counter, last }
    }

    pub fn next(&mut self, counted: Counted, is_tick: bool, site: Box<Site<Value>>) {
        let Counted { header, counter, last } = counted;
        let (passed, after) = (vec![self.offset(counter, 1)], self.label());
        let exit = Exit::new(Flow::Next { is_tick }, &[counter, last], &[header, after]);
        self.end(Exit { passed, site: Some(site), ..exit }, after);
    }

    pub fn add(&mut self, inst: Inst) {
        self.function[self.current].insts.push(inst);
    }

    /// The result of an instruction that has no site.
    pub fn compute(&mut self, op: Op, args: &[Value], kind: Kind) -> Value {
        let result = self.function.new_value(kind);
        self.add(Inst::new(op, args, &[result]));
        result
    }

    pub fn int(&mut self, value: Word) -> Value {
        self.function.int(value)
    }

    pub fn offset(&mut self, value: Value, by: i32) -> Value {
        self.compute(Op::Offset(by), &[value], Kind::Int)
    }

    pub fn len(&mut self, collection: Value) -> Value {
        let len = self.compute(Op::Len, &[collection], Kind::Int);
        self.function[len].declared = Interval::LENGTH;
        len
    }

    pub fn test(&mut self, condition: Condition, answer: bool, args: &[Value]) -> Value {
        self.compute(Op::Test(condition, answer), args, Kind::Int)
    }

    pub fn read(&mut self, local: u32, kind: Kind) -> Value {
        let known = self.locals.get(&local).copied();
        let value = known.unwrap_or_else(|| self.compute(Op::Use(local), &[], kind));
        self.locals.insert(local, value);
        value
    }

    pub fn assign(&mut self, local: u32, value: Value) {
        self.locals.insert(local, value);
        self.add(Inst::new(Op::Define(local), &[value], &[]));
    }

    /// Goes on in another block, and gives the one that it has left unfinished.
    pub fn enter(&mut self, block: Block) -> Block {
        self.locals.clear();
        std::mem::replace(&mut self.current, block)
    }
}
