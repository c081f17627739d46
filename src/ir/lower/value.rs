//! Values in registers: making, copying, sharing and loading them.

use super::Lowerer;
use crate::check::tree::Expr;
use crate::ir::{Class, Literal, Op, Operand, Reg, Typed, Words};
use crate::runtime::{Cell, HEADER, LayoutId};
use crate::source::Span;
use crate::types::{Type, Value};

#[derive(Clone, Copy, Debug)]
pub struct Val {
    pub reg: Reg,
    pub width: u32,
    /// Nothing else will use its handles, so they can be given a home without being shared.
    pub fresh: bool,
    /// No effect writes these registers.
    pub stable: bool,
}

impl Val {
    pub fn word(reg: Reg) -> Self {
        Self::borrowed(Words::one(reg))
    }

    pub fn borrowed(words: Words) -> Self {
        Self { reg: words.start, width: words.width, fresh: false, stable: true }
    }

    pub fn words(self) -> Words {
        Words { start: self.reg, width: self.width }
    }

    pub fn part(self, offset: u32, width: u32) -> Self {
        Self { reg: self.reg + offset, width, ..self }
    }

    /// What follows the tag of a `T?`.
    pub fn payload(self) -> Self {
        self.part(1, self.width - 1)
    }

    pub fn lent(self) -> Self {
        Self { fresh: false, ..self }
    }

    pub fn typed(self, ty: &Type) -> Typed {
        Typed { words: self.words(), ty: ty.clone() }
    }

    pub fn operand(self, span: Span, ty: &Type) -> Operand {
        Operand { span, value: self.typed(ty) }
    }

    /// This as the value of `expr`, for a message.
    pub fn of(self, expr: &Expr) -> Operand {
        self.operand(expr.span, &expr.ty)
    }
}

/// Where a value is. One in the heap must be used before the next loop or write.
#[derive(Clone, Copy)]
pub enum Location {
    Registers(Val),
    Heap { base: Reg, item: Option<(Reg, u32)>, offset: u32 },
}

impl Location {
    pub fn item(list: Reg, index: Reg, stride: u32) -> Self {
        Location::Heap { base: list, item: Some((index, stride)), offset: HEADER as u32 }
    }

    pub fn part(self, by: u32, width: u32) -> Self {
        match self {
            Location::Registers(value) => Location::Registers(value.part(by, width)),
            Location::Heap { base, item, offset } => {
                Location::Heap { base, item, offset: offset + by }
            }
        }
    }
}

impl Lowerer<'_> {
    pub(super) fn layout(&mut self, ty: &Type) -> LayoutId {
        self.layouts.add(ty, &self.script.types)
    }

    pub(super) fn cells(&mut self, ty: &Type) -> Vec<Cell> {
        let layout = self.layout(ty);
        self.layouts.cells(layout).to_vec()
    }

    /// The one word of a text or collection.
    pub(super) fn cell(&mut self, ty: &Type) -> Cell {
        let layout = self.layout(ty);
        self.layouts.cells(layout)[0]
    }

    pub(super) fn width(&mut self, ty: &Type) -> u32 {
        let layout = self.layout(ty);
        self.layouts.width(layout) as u32
    }

    /// The offset, width and type of each field of a record.
    pub(super) fn fields(&mut self, record: &Type) -> Vec<(u32, u32, Type)> {
        let types = self.script.types.fields_of(record).into_iter().map(|(_, ty)| ty);
        self.side_by_side(0, types)
    }

    pub(super) fn variant_fields(&mut self, ty: &Type, ordinal: usize) -> Vec<(u32, u32, Type)> {
        let Type::Enum(id) = *ty else { return Vec::new() };
        let types = &self.script.types;
        let fields = &types[id].variants[ordinal].fields;
        if fields.is_empty() {
            return Vec::new();
        }
        self.layout(ty);
        let offsets = self.layouts.variant_offsets(id, ordinal).to_vec();
        let types = fields.iter().map(|field| field.shape.ty());
        offsets.into_iter().zip(types).map(|(offset, ty)| (offset, self.width(&ty), ty)).collect()
    }

    fn side_by_side(
        &mut self,
        mut offset: u32,
        types: impl Iterator<Item = Type>,
    ) -> Vec<(u32, u32, Type)> {
        let place = |ty| {
            let width = self.width(&ty);
            offset += width;
            (offset - width, width, ty)
        };
        types.map(place).collect()
    }

    pub(super) fn cells_of(&self, value: Val) -> Vec<Cell> {
        self.out.code.cells[value.words().range()].to_vec()
    }

    pub(super) fn new_words(&mut self, cells: &[Cell]) -> Val {
        Val { fresh: true, ..Val::borrowed(self.out.registers(cells, Class::Variable)) }
    }

    pub(super) fn new_value(&mut self, ty: &Type) -> Val {
        let cells = self.cells(ty);
        self.new_words(&cells)
    }

    /// A new variable that holds the empty object.
    pub(super) fn new_empty(&mut self, cell: Cell) -> Val {
        let empty = self.new_words(&[cell]);
        self.out.set(empty.reg, 0);
        empty
    }

    pub(super) fn int(&mut self, value: i64) -> Val {
        Val::word(self.out.int(value))
    }

    pub(super) fn is_constant(&self, value: Val) -> bool {
        value.words().regs().all(|reg| self.out.code.constant(reg).is_some())
    }

    pub(super) fn constant(&mut self, value: &Value, ty: &Type) -> Val {
        let cells = self.cells(ty);
        let mut words = vec![0; cells.len()];
        let present = usize::from(ty.is_optional());
        words[0] = i64::from(*value != Value::None && ty.is_optional());
        match value {
            Value::None => {}
            Value::Bool(value) => words[present] = i64::from(*value),
            Value::Int(value) => words[present] = *value,
            Value::Number(value) => words[present..].copy_from_slice(&value.to_words()),
            Value::Variant(ordinal, fields) if fields.is_empty() => {
                words[present] = *ordinal as i64
            }
            Value::List(items) | Value::Set(items) if items.is_empty() => {}
            Value::Map(entries) if entries.is_empty() => {}
            _ => {
                let key = (value.clone(), ty.clone());
                if let Some(&home) = self.literals.get(&key) {
                    return home;
                }
                let home = Val::borrowed(self.out.registers(&cells, Class::Fixed));
                self.out.code.literals.push(Literal { home: home.typed(ty), value: value.clone() });
                self.literals.insert(key, home);
                return home;
            }
        }
        Val::borrowed(self.out.constants(&cells, &words))
    }

    pub(super) fn copy(&mut self, dst: Val, src: Val) {
        dst.words().regs().zip(src.words().regs()).for_each(|(dst, src)| self.out.copy(dst, src));
    }

    pub(super) fn clear(&mut self, dst: Val) {
        dst.words().regs().for_each(|reg| self.out.set(reg, 0));
    }

    /// The same value in registers of its own.
    pub(super) fn duplicate(&mut self, value: Val) -> Val {
        let copy = self.new_words(&self.cells_of(value));
        self.copy(copy, value);
        Val { fresh: value.fresh, ..copy }
    }

    pub(super) fn has_handles(&self, value: Val) -> bool {
        self.out.code.cells[value.words().range()].iter().any(|cell| cell.is_handle())
    }

    /// Readies a value for a home of its own.
    pub(super) fn own(&mut self, value: Val) -> Val {
        for handle in value.words().regs().filter(|_| !value.fresh) {
            let code = &self.out.code;
            let is_lasting =
                matches!(code.classes[handle as usize], Class::Constant | Class::Fixed);
            if code.cells[handle as usize].is_handle() && !is_lasting {
                self.out.emit(Op::Share { handle });
            }
        }
        Val { fresh: true, ..value }
    }

    /// A value that stays as it is whatever effects follow.
    pub(super) fn hold(&mut self, value: Val) -> Val {
        if self.writes_nothing {
            return value.lent();
        }
        let value = if value.stable { value } else { self.duplicate(value) };
        self.own(value).lent()
    }

    pub(super) fn load_words(&mut self, from: Location, cells: &[Cell]) -> Val {
        let (base, item, start) = match from {
            Location::Registers(value) => return value,
            Location::Heap { base, item, offset } => (base, item, offset),
        };
        let value = self.new_words(cells);
        for (dst, offset) in value.words().regs().zip(start..) {
            self.out.emit(match item {
                Some((index, stride)) => Op::LoadItem { dst, base, index, stride, offset },
                None => Op::Load { dst, base, offset },
            });
        }
        value.lent()
    }

    pub(super) fn load(&mut self, from: Location, ty: &Type) -> Val {
        let cells = self.cells(ty);
        self.load_words(from, &cells)
    }

    pub(super) fn store(&mut self, to: Location, value: Val) {
        let (base, item, start) = match to {
            Location::Registers(dst) => return self.copy(dst, value),
            Location::Heap { base, item, offset } => (base, item, offset),
        };
        for (src, offset) in value.words().regs().zip(start..) {
            self.out.emit(match item {
                Some((index, stride)) => Op::StoreItem { src, base, index, stride, offset },
                None => Op::Store { src, base, offset },
            });
        }
    }

    /// Adds an item, made of these parts, to a list. The parts are moved in as they are.
    pub(super) fn push(&mut self, list: Reg, parts: &[Val], span: Span) {
        let index = self.out.register(Cell::Int);
        self.emit_metered(Op::Extend { list, index }, span);
        let mut to = Location::item(list, index, parts.iter().map(|part| part.width).sum());
        for &part in parts {
            self.store(to, part);
            to = to.part(part.width, 0);
        }
    }

    /// Puts the parts side by side in registers of their own.
    pub(super) fn gather(&mut self, parts: &[Val]) -> Val {
        let whole = self.new_words(&self.joined_cells(parts));
        let mut offset = 0;
        for &part in parts {
            self.copy(whole.part(offset, part.width), part);
            offset += part.width;
        }
        whole
    }

    pub(super) fn joined_cells(&self, parts: &[Val]) -> Vec<Cell> {
        parts.iter().flat_map(|&part| self.cells_of(part)).collect()
    }

    /// Loads an item that was pushed or gathered from these parts back into them.
    pub(super) fn scatter(&mut self, mut from: Location, parts: &[Val]) {
        for &part in parts {
            let loaded = self.load_words(from, &self.cells_of(part));
            self.copy(part, loaded);
            from = from.part(part.width, 0);
        }
    }
}
