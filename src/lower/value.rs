//! A script's values as SSA values, the variables that hold them, and loading them from the heap.

use smallvec::SmallVec;

use super::Lowerer;
use crate::check::tree::{Expr, VarId};
use crate::runtime::{Cell, HEADER, LayoutId};
use crate::source::Span;
use crate::ssa::{Block, Class, Field, Inst, Kind, Local, Op, Value, Values, Words};
use crate::types::{self, Shape, Type};

/// Stands for a Number's second word.
const SECOND: Value = Value(u32::MAX);

/// One entry for each word of a type's layout.
#[derive(Clone, Debug, Default)]
pub struct Val(SmallVec<[Value; 2]>);

/// A value that a message shows, with the text that gave it.
pub type Shown = (Span, Val, Type);

impl From<Value> for Val {
    /// Of anything but a Number.
    fn from(value: Value) -> Self {
        Self(smallvec::smallvec![value])
    }
}

impl Val {
    pub fn number(value: Value) -> Self {
        Self(smallvec::smallvec![value, SECOND])
    }

    pub fn joined<'v>(parts: impl IntoIterator<Item = &'v Val>) -> Self {
        Self(parts.into_iter().flat_map(|part| part.0.iter().copied()).collect())
    }

    /// An Int, Number, text or collection itself, or else a tag.
    pub fn first(&self) -> Value {
        self.0[0]
    }

    pub fn width(&self) -> u32 {
        self.0.len() as u32
    }

    pub fn values(&self) -> Values {
        self.0.iter().copied().filter(|&value| value != SECOND).collect()
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.0.iter_mut().filter(|value| **value != SECOND)
    }

    /// Each value, with the offset of its first word.
    pub fn placed(&self) -> impl Iterator<Item = (u32, Value)> {
        (0..).zip(self.0.iter().copied()).filter(|&(_, value)| value != SECOND)
    }

    pub fn part(&self, offset: u32, width: u32) -> Self {
        Self(self.0[offset as usize..][..width as usize].into())
    }

    pub fn set_part(&mut self, offset: u32, part: &Val) {
        self.0[offset as usize..][..part.0.len()].copy_from_slice(&part.0);
    }

    /// What follows the tag of a `T?`.
    pub fn payload(&self) -> Self {
        self.part(1, self.width() - 1)
    }

    pub fn shown(&self, span: Span, ty: &Type) -> Shown {
        (span, self.clone(), ty.clone())
    }

    /// This as the value of `expr`, for a message.
    pub fn of(&self, expr: &Expr) -> Shown {
        self.shown(expr.span, &expr.ty)
    }
}

/// A variable: local to the function, or slots of the frame.
#[derive(Clone, Copy)]
pub struct Home {
    pub words: Words,
    pub is_in_frame: bool,
}

impl Home {
    pub fn in_frame(words: Words) -> Self {
        Self { words, is_in_frame: true }
    }

    pub fn part(self, offset: u32, width: u32) -> Self {
        Self { words: Words { start: self.words.start + offset, width }, ..self }
    }
}

/// Where a value is.
#[derive(Clone)]
pub enum Location {
    Values(Val),
    Home(Home),
    Heap { collection: Value, index: Value, field: Field },
}

impl Location {
    pub fn item(list: Value, index: Value, stride: u32) -> Self {
        Location::Heap { collection: list, index, field: Field { stride, offset: HEADER as u32 } }
    }

    /// The key at this position of a set or map. A map's value follows it.
    pub fn entry(table: Value, position: Value) -> Self {
        Location::Heap { collection: table, index: position, field: Field { stride: 1, offset: 0 } }
    }

    pub fn part(&self, by: u32, width: u32) -> Self {
        match *self {
            Location::Values(ref value) => Location::Values(value.part(by, width)),
            Location::Home(home) => Location::Home(home.part(by, width)),
            Location::Heap { collection, index, field } => Location::Heap {
                collection,
                index,
                field: Field { offset: field.offset + by, ..field },
            },
        }
    }
}

impl Lowerer<'_> {
    pub(super) fn layout(&mut self, ty: &Type) -> LayoutId {
        self.module.layouts_mut().add(ty, &self.script.types)
    }

    pub(super) fn cells(&mut self, ty: &Type) -> Vec<Cell> {
        let layout = self.layout(ty);
        self.module.layouts().cells(layout).to_vec()
    }

    /// The one word of a text or collection.
    pub(super) fn cell(&mut self, ty: &Type) -> Cell {
        let layout = self.layout(ty);
        self.module.layouts().cells(layout)[0]
    }

    pub(super) fn width(&mut self, ty: &Type) -> u32 {
        let layout = self.layout(ty);
        self.module.layouts().width(layout) as u32
    }

    pub(super) fn cells_of(&self, value: &Val) -> Vec<Cell> {
        value.values().into_iter().flat_map(|it| self.out.function.kind(it).cells()).collect()
    }

    pub(super) fn cell_of(&self, value: Value) -> Cell {
        self.out.function.kind(value).cells()[0]
    }

    pub(super) fn layout_of(&mut self, value: &Val) -> LayoutId {
        let cells = self.cells_of(value);
        self.module.layouts_mut().intern(cells)
    }

    /// The offset, width and type of each field of a record.
    pub(super) fn fields(&mut self, record: &Type) -> Vec<(u32, u32, Type)> {
        let (mut end, fields) = (0, self.script.types.fields_of(record));
        let place = |(_, ty)| {
            let width = self.width(&ty);
            end += width;
            (end - width, width, ty)
        };
        fields.into_iter().map(place).collect()
    }

    pub(super) fn variant_fields(&mut self, ty: &Type, ordinal: usize) -> Vec<(u32, u32, Type)> {
        let Type::Enum(id) = *ty else { return Vec::new() };
        self.layout(ty);
        let offsets = self.module.layouts().variant_offsets(id, ordinal).to_vec();
        let types = self.script.types[id].variants[ordinal].fields.iter().map(|it| it.shape.ty());
        offsets.into_iter().zip(types).map(|(offset, ty)| (offset, self.width(&ty), ty)).collect()
    }

    /// Makes each part of a value with these cells, given its offset and kind.
    pub(super) fn each_part(
        &mut self,
        cells: &[Cell],
        mut make: impl FnMut(&mut Self, u32, Kind) -> Value,
    ) -> Val {
        let part = |(offset, &cell)| Kind::of(cell).map_or(SECOND, |kind| make(self, offset, kind));
        Val((0..).zip(cells).map(part).collect())
    }

    pub(super) fn val_of(&mut self, values: &[Value]) -> Val {
        let words = |&value: &Value| {
            [value, SECOND].into_iter().take(self.out.function.kind(value).width() as usize)
        };
        Val(values.iter().flat_map(words).collect())
    }

    pub(super) fn zeros(&mut self, ty: &Type) -> Val {
        let cells = self.cells(ty);
        self.each_part(&cells, |this, _, kind| this.out.function.zero(kind))
    }

    pub(super) fn int(&mut self, value: i64) -> Val {
        self.out.int(value).into()
    }

    pub(super) fn constant(&mut self, value: &types::Value, ty: &Type) -> Val {
        let (cells, mut words) = (self.cells(ty), Vec::new());
        let key = cells.iter().any(|cell| cell.is_handle()).then(|| (value.clone(), ty.clone()));
        if let Some(known) = key.as_ref().and_then(|key| self.literals.get(key)) {
            words.clone_from(known);
        } else {
            let imported = self.module.constants.import(value, ty, &self.script.types, &mut words);
            imported.expect("a literal has its type, and the constants have no limit");
            if let Some(key) = key {
                self.module.keep(&words, &cells);
                self.literals.insert(key, words.clone());
            }
        }
        self.each_part(&cells, |this, at, kind| {
            let second = if kind == Kind::Number { words[at as usize + 1] } else { 0 };
            this.out.function.constant(kind, [words[at as usize], second])
        })
    }

    /// The values that have no name yet take this one.
    pub(super) fn name(&mut self, var: VarId, value: &Val) {
        for value in value.values() {
            let info = &mut self.out.function[value];
            info.name = info.name.or(info.words.is_none().then_some(var));
        }
    }

    pub(super) fn local(&mut self, cells: &[Cell], name: Option<VarId>) -> Home {
        let locals = &mut self.out.function.locals;
        let words = Words { start: locals.len() as u32, width: cells.len() as u32 };
        locals.extend(cells.iter().map(|&cell| Local { cell, name }));
        Home { words, is_in_frame: false }
    }

    pub(super) fn local_for(&mut self, ty: &Type) -> Home {
        let cells = self.cells(ty);
        self.local(&cells, None)
    }

    /// A new variable that starts as this value.
    pub(super) fn variable(&mut self, first: &Val) -> Home {
        let home = self.local(&self.cells_of(first), None);
        self.assign(home, first);
        home
    }

    pub(super) fn flag(&mut self, first: i64) -> Home {
        let first = self.int(first);
        self.variable(&first)
    }

    pub(super) fn slots(&mut self, cells: &[Cell], class: Class) -> Home {
        Home::in_frame(self.module.new_slots(cells, class))
    }

    fn read_home(&mut self, home: Home, from_slot: fn(u32) -> Op) -> Val {
        let cells: Vec<Cell> = match home.is_in_frame {
            true => self.module.slots[home.words.range()].iter().map(|it| it.cell).collect(),
            false => {
                self.out.function.locals[home.words.range()].iter().map(|it| it.cell).collect()
            }
        };
        self.each_part(&cells, |this, offset, kind| match home.is_in_frame {
            true => this.out.compute(from_slot(home.words.start + offset), &[], kind),
            false => this.out.read(home.words.start + offset, kind),
        })
    }

    pub(super) fn get(&mut self, home: Home) -> Val {
        self.read_home(home, Op::Get)
    }

    /// The value of a variable that is assigned before it is next read.
    pub(super) fn take(&mut self, home: Home) -> Val {
        self.read_home(home, Op::Take)
    }

    pub(super) fn assign(&mut self, home: Home, value: &Val) {
        for (offset, value) in value.placed() {
            match home.is_in_frame {
                true => self.out.add(Inst::new(Op::Set(home.words.start + offset), &[value], &[])),
                false => self.out.assign(home.words.start + offset, value),
            }
        }
    }

    pub(super) fn set(&mut self, home: Home, int: i64) {
        let value = self.int(int);
        self.assign(home, &value);
    }

    pub(super) fn increment(&mut self, home: Home) {
        let count = self.get(home).first();
        let count = self.out.offset(count, 1);
        self.assign(home, &count.into());
    }

    /// Has a variable start at zero, or empty, at the end of an earlier block.
    pub(super) fn clear_in(&mut self, gap: Block, home: Home, cells: &[Cell]) {
        let current = self.out.enter(gap);
        let zeros = self.each_part(cells, |this, _, kind| this.out.function.zero(kind));
        self.assign(home, &zeros);
        self.out.enter(current);
    }

    pub(super) fn jump_if_holds(&mut self, home: Home, int: i64, to: Block) {
        let value = self.get(home).first();
        self.out.jump_if_is(value, int, to);
    }

    pub(super) fn load_cells(&mut self, from: &Location, cells: &[Cell]) -> Val {
        match *from {
            Location::Values(ref value) => value.clone(),
            Location::Home(home) => self.get(home),
            Location::Heap { collection, index, field } => {
                self.each_part(cells, |this, by, kind| {
                    let field = Field { offset: field.offset + by, ..field };
                    this.out.compute(Op::Load(field), &[collection, index], kind)
                })
            }
        }
    }

    pub(super) fn load(&mut self, from: &Location, ty: &Type) -> Val {
        self.load_declared(from, &Shape::of(ty))
    }

    /// The value must be within the bounds of `shape`, since they are then taken on trust.
    pub(super) fn load_declared(&mut self, from: &Location, shape: &Shape) -> Val {
        let cells = self.cells(&shape.ty());
        let value = self.load_cells(from, &cells);
        if let Location::Heap { .. } = from {
            self.trust(&value, shape);
        }
        value
    }
}
