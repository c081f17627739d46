//! A function: its blocks, instructions and values.

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Effects, Flow, Interval, Op, Site};
use crate::check::tree::VarId;
use crate::runtime::{Cell, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block(pub u32);

pub type Values = SmallVec<[Value; 4]>;

impl Value {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Block {
    pub const ENTRY: Block = Block(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The type of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Int,
    Number,
    /// A text or collection.
    Handle(Cell),
}

impl Kind {
    /// Of the value that starts with such a word.
    pub fn of(cell: Cell) -> Option<Kind> {
        match cell {
            Cell::Int => Some(Kind::Int),
            Cell::Numerator => Some(Kind::Number),
            Cell::Denominator => None,
            _ => Some(Kind::Handle(cell)),
        }
    }

    pub fn cells(self) -> SmallVec<[Cell; 2]> {
        match self {
            Kind::Int => smallvec::smallvec![Cell::Int],
            Kind::Number => smallvec::smallvec![Cell::Numerator, Cell::Denominator],
            Kind::Handle(cell) => smallvec::smallvec![cell],
        }
    }

    pub fn width(self) -> u32 {
        1 + u32::from(self == Kind::Number)
    }

    pub fn is_handle(self) -> bool {
        matches!(self, Kind::Handle(_))
    }
}

#[derive(Clone, Debug)]
pub struct ValueInfo {
    pub kind: Kind,
    /// A constant's words. A handle is to an object among the module's constants.
    pub words: Option<[Word; 2]>,
    /// What is declared of an Int, or of a list's length.
    pub declared: Interval,
    /// The script's name for it, or for what it is a part of.
    pub name: Option<VarId>,
}

/// One word of a variable that the lowering assigns to.
#[derive(Clone, Copy, Debug)]
pub struct Local {
    pub cell: Cell,
    pub name: Option<VarId>,
}

#[derive(Clone, Debug)]
pub struct Inst {
    pub op: Op,
    pub args: Values,
    pub results: SmallVec<[Value; 2]>,
    pub site: Option<Box<Site<Value>>>,
    /// Whether the block's `Catch` is for this instruction, which is then its last.
    pub is_caught: bool,
}

impl Inst {
    pub fn new(op: Op, args: &[Value], results: &[Value]) -> Self {
        Self { op, args: args.into(), results: results.into(), site: None, is_caught: false }
    }

    /// With those that only its site shows.
    pub fn uses(&self) -> impl Iterator<Item = Value> {
        self.args.iter().chain(self.site.iter().flat_map(|site| site.values())).copied()
    }

    pub fn uses_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.args.iter_mut().chain(self.site.iter_mut().flat_map(|site| site.values_mut()))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Exit {
    pub flow: Flow,
    pub args: Values,
    pub targets: SmallVec<[Block; 2]>,
    /// For the parameters of the first target.
    pub passed: Vec<Value>,
    pub site: Option<Box<Site<Value>>>,
}

impl Exit {
    pub fn new(flow: Flow, args: &[Value], targets: &[Block]) -> Self {
        Self { flow, args: args.into(), targets: targets.into(), ..Self::default() }
    }

    pub fn jump(to: Block, passed: Vec<Value>) -> Self {
        Self { passed, ..Self::new(Flow::Jump, &[], &[to]) }
    }

    pub fn is_back_edge(&self) -> bool {
        matches!(self.flow, Flow::Loop | Flow::Next { .. })
    }

    /// Whether it can pass values to this block.
    pub fn passes_to(&self, block: Block) -> bool {
        (self.flow == Flow::Jump || self.is_back_edge()) && self.targets[0] == block
    }

    /// Those that it does not just pass on.
    pub fn own_uses(&self) -> impl Iterator<Item = Value> {
        self.args.iter().chain(self.site.iter().flat_map(|site| site.values())).copied()
    }

    pub fn uses(&self) -> impl Iterator<Item = Value> {
        self.own_uses().chain(self.passed.iter().copied())
    }

    pub fn uses_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let shown = self.site.iter_mut().flat_map(|site| site.values_mut());
        self.args.iter_mut().chain(&mut self.passed).chain(shown)
    }
}

#[derive(Clone, Debug, Default)]
pub struct BlockBody {
    pub params: Vec<Value>,
    pub insts: Vec<Inst>,
    pub exit: Exit,
}

/// Its parameters are those of its first block. A block that cannot be reached means nothing.
#[derive(Clone, Debug, Default)]
pub struct Function {
    pub name: String,
    pub blocks: Vec<BlockBody>,
    pub values: Vec<ValueInfo>,
    pub returns: Vec<Kind>,
    pub locals: Vec<Local>,
    /// Those of a call.
    pub effects: Effects,
    /// It was made of an expression so that a loop can keep its value, and is not to be inlined.
    pub is_outlined: bool,
    /// Whether it runs a whole script. It stays a call, so that its ticks and failures are its own.
    pub is_script: bool,
    constants: FxHashMap<(Kind, [Word; 2]), Value>,
}

impl Function {
    pub fn new(name: String) -> Self {
        Self { name, blocks: vec![BlockBody::default()], ..Self::default() }
    }

    pub fn new_block(&mut self) -> Block {
        self.blocks.push(BlockBody::default());
        Block(self.blocks.len() as u32 - 1)
    }

    /// A new block that ends like this.
    pub fn block_with(&mut self, exit: Exit) -> Block {
        let block = self.new_block();
        self[block].exit = exit;
        block
    }

    pub fn new_value(&mut self, kind: Kind) -> Value {
        self.add_value(ValueInfo { kind, words: None, declared: Interval::ANY, name: None })
    }

    pub fn add_value(&mut self, info: ValueInfo) -> Value {
        let new = Value(self.values.len() as u32);
        let value =
            info.words.map_or(new, |it| *self.constants.entry((info.kind, it)).or_insert(new));
        if value == new {
            self.values.push(info);
        }
        value
    }

    pub fn new_local(&mut self, kind: Kind) -> u32 {
        self.locals.extend(kind.cells().into_iter().map(|cell| Local { cell, name: None }));
        self.locals.len() as u32 - kind.width()
    }

    /// A word that the kind does not have is 0.
    pub fn constant(&mut self, kind: Kind, words: [Word; 2]) -> Value {
        self.add_value(ValueInfo { kind, words: Some(words), declared: Interval::ANY, name: None })
    }

    pub fn int(&mut self, value: Word) -> Value {
        self.constant(Kind::Int, [value, 0])
    }

    /// 0, or the empty text or collection.
    pub fn zero(&mut self, kind: Kind) -> Value {
        self.constant(kind, [0, 0])
    }

    pub fn kind(&self, value: Value) -> Kind {
        self[value].kind
    }

    pub fn is_constant(&self, value: Value) -> bool {
        self[value].words.is_some()
    }

    /// A constant's first word.
    pub fn word(&self, value: Value) -> Option<Word> {
        self[value].words.map(|[word, _]| word)
    }

    pub fn size(&self) -> usize {
        let reached = self.blocks.iter().filter(|block| block.exit.flow != Flow::Unreachable);
        reached.map(|block| 1 + block.insts.len()).sum()
    }

    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.blocks.iter().flat_map(|block| &block.insts)
    }

    /// Each parameter that an exit passes a value to, and that value.
    pub fn bindings(&self, exit: &Exit) -> impl Iterator<Item = (Value, Value)> {
        let params = exit.targets.first().map_or(&[][..], |&target| &self[target].params);
        params.iter().copied().zip(exit.passed.iter().copied())
    }

    /// Replaces every use. A value with no name takes that of one which it replaces.
    pub fn substitute(&mut self, substitution: &Substitution) {
        for (old, new) in substitution.pairs() {
            if !self.is_constant(new) {
                self[new].name = self[new].name.or(self[old].name);
            }
        }
        for block in &mut self.blocks {
            let uses = block.insts.iter_mut().flat_map(Inst::uses_mut);
            substitution.apply(uses.chain(block.exit.uses_mut()));
        }
    }

    /// Drops the parameters of a block that are not to be kept, and what is passed for them.
    pub fn keep_params(&mut self, block: Block, predecessors: &[Block], keep: &[bool]) {
        let retain = |values: &mut Vec<Value>| {
            let mut keep = keep.iter();
            values.retain(|_| keep.next() == Some(&true));
        };
        retain(&mut self[block].params);
        for &before in predecessors {
            if self[before].exit.passes_to(block) {
                retain(&mut self[before].exit.passed);
            }
        }
    }
}

/// Values sorted into classes, which can be joined.
pub struct Classes(Vec<u32>);

impl Classes {
    pub fn new(function: &Function) -> Self {
        Self((0..function.values.len() as u32).collect())
    }

    /// The member that stands for a value's class.
    pub fn of(&mut self, value: Value) -> Value {
        let mut at = value.index();
        while self.0[at] as usize != at {
            self.0[at] = self.0[self.0[at] as usize];
            at = self.0[at] as usize;
        }
        Value(at as u32)
    }

    /// The first's class takes in the second's.
    pub fn join(&mut self, a: Value, b: Value) {
        let (a, b) = (self.of(a), self.of(b));
        self.0[b.index()] = a.0;
    }
}

/// Values that are to be replaced by others.
#[derive(Default)]
pub struct Substitution(Vec<Option<Value>>);

impl Substitution {
    pub fn replace(&mut self, old: Value, new: Value) {
        if self.0.len() <= old.index() {
            self.0.resize(old.index() + 1, None);
        }
        self.0[old.index()] = Some(self.of(new)).filter(|&new| new != old);
    }

    pub fn of(&self, mut value: Value) -> Value {
        while let Some(&Some(new)) = self.0.get(value.index()) {
            value = new;
        }
        value
    }

    pub fn apply<'v>(&self, values: impl Iterator<Item = &'v mut Value>) {
        values.for_each(|value| *value = self.of(*value));
    }

    fn pairs(&self) -> impl Iterator<Item = (Value, Value)> {
        (0..).zip(&self.0).filter_map(|(old, new)| Some((Value(old), self.of((*new)?))))
    }
}

macro_rules! index_by {
    ($($id:ty => $list:ident: $item:ty),*) => {$(
        impl Index<$id> for Function {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$list[id.index()]
            }
        }

        impl IndexMut<$id> for Function {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$list[id.index()]
            }
        }
    )*};
}

index_by!(Value => values: ValueInfo, Block => blocks: BlockBody);
