//! Which words a type is made of.
//!
//! A record is its fields in order. A `T?` is 0 or 1 and then the `T`. An enum is its ordinal and
//! then the fields of *all* its variants. What is absent is all zeros, so each word of a type
//! always means the same thing, and values compare word by word in the language's order.

use rustc_hash::FxHashMap;

use crate::types::{EnumId, Field, Shape, Type, Types};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LayoutId(pub u32);

/// What one word holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cell {
    /// An Int, a Bool or a tag.
    Int,
    /// The first word of `Number::to_words`. The `Denominator` follows it.
    Numerator,
    Denominator,
    Text,
    List(LayoutId),
    Set(LayoutId),
    Map(LayoutId, LayoutId),
}

impl Cell {
    pub fn is_handle(self) -> bool {
        !matches!(self, Cell::Int | Cell::Numerator | Cell::Denominator)
    }

    /// The layout of a collection's items or keys, and that of a map's values.
    #[inline]
    pub(super) fn entry_layouts(self) -> (LayoutId, Option<LayoutId>) {
        match self {
            Cell::Map(key, value) => (key, Some(value)),
            Cell::List(item) | Cell::Set(item) => (item, None),
            _ => (Layouts::INT, None),
        }
    }
}

#[derive(Clone, Debug)]
struct Layout {
    cells: Vec<Cell>,
    only_ints: bool,
    has_handles: bool,
}

/// Every layout of one program. Each is at least one word wide.
#[derive(Clone, Debug)]
pub struct Layouts {
    layouts: Vec<Layout>,
    by_cells: FxHashMap<Vec<Cell>, LayoutId>,
    by_type: FxHashMap<Type, LayoutId>,
    /// The records and enums that were laid out, so that a hole can show them.
    types: Types,
}

impl Default for Layouts {
    fn default() -> Self {
        let mut layouts = Self {
            layouts: Vec::new(),
            by_cells: FxHashMap::default(),
            by_type: FxHashMap::default(),
            types: Types::default(),
        };
        layouts.intern(vec![Cell::Int]);
        layouts.intern(vec![Cell::Numerator, Cell::Denominator]);
        layouts.intern(vec![Cell::Text]);
        layouts
    }
}

impl Layouts {
    pub const INT: LayoutId = LayoutId(0);
    pub const NUMBER: LayoutId = LayoutId(1);
    pub const TEXT: LayoutId = LayoutId(2);

    pub fn intern(&mut self, mut cells: Vec<Cell>) -> LayoutId {
        if cells.is_empty() {
            cells.push(Cell::Int);
        }
        *self.by_cells.entry(cells).or_insert_with_key(|cells| {
            self.layouts.push(Layout {
                only_ints: cells.iter().all(|cell| *cell == Cell::Int),
                has_handles: cells.iter().any(|cell| cell.is_handle()),
                cells: cells.clone(),
            });
            LayoutId(self.layouts.len() as u32 - 1)
        })
    }

    /// Lays out a type and every type inside it.
    pub fn add(&mut self, ty: &Type, types: &Types) -> LayoutId {
        if let Some(&known) = self.by_type.get(ty) {
            return known;
        }
        if (self.types.records.len(), self.types.enums.len())
            != (types.records.len(), types.enums.len())
        {
            self.types = types.clone();
        }
        let cells = match ty {
            Type::Int | Type::Bool | Type::Unknown => vec![Cell::Int],
            Type::Number => vec![Cell::Numerator, Cell::Denominator],
            Type::Text => vec![Cell::Text],
            Type::List(item) => vec![Cell::List(self.add(item, types))],
            Type::Set(member) => vec![Cell::Set(self.add(member, types))],
            Type::Map(key, value) => vec![Cell::Map(self.add(key, types), self.add(value, types))],
            Type::Optional(inner) => self.joined([Type::Int, Type::clone(inner)], types),
            Type::Record(_) | Type::Unnamed(_) => {
                self.joined(types.fields_of(ty).into_iter().map(|(_, ty)| ty), types)
            }
            Type::Enum(id) => {
                let fields = types[*id].variants.iter().flat_map(|variant| &variant.fields);
                self.joined(
                    [Type::Int].into_iter().chain(fields.map(|field| field.shape.ty())),
                    types,
                )
            }
        };
        let id = self.intern(cells);
        self.by_type.insert(ty.clone(), id);
        id
    }

    fn joined(&mut self, parts: impl IntoIterator<Item = Type>, types: &Types) -> Vec<Cell> {
        let mut cells = Vec::new();
        for part in parts {
            let id = self.add(&part, types);
            cells.extend_from_slice(self.cells(id));
        }
        cells
    }

    /// The layout of a type that was added, by itself or inside another.
    pub fn of(&self, ty: &Type) -> LayoutId {
        self.by_type[ty]
    }

    #[inline]
    pub fn cells(&self, id: LayoutId) -> &[Cell] {
        &self.layouts[id.0 as usize].cells
    }

    #[inline]
    pub fn width(&self, id: LayoutId) -> usize {
        self.cells(id).len()
    }

    /// The words of a set's member, or of a map's key and value.
    #[inline]
    pub fn entry_width(&self, cell: Cell) -> usize {
        let (key, value) = cell.entry_layouts();
        self.width(key) + value.map_or(0, |value| self.width(value))
    }

    pub(super) fn shape_width(&self, shape: &Shape) -> usize {
        shape_width(shape, &self.types)
    }

    pub(super) fn types(&self) -> &Types {
        &self.types
    }

    #[inline]
    pub fn only_ints(&self, id: LayoutId) -> bool {
        self.layouts[id.0 as usize].only_ints
    }

    #[inline]
    pub fn has_handles(&self, id: LayoutId) -> bool {
        self.layouts[id.0 as usize].has_handles
    }

    /// Where a variant's first field starts, in an enum that was added.
    pub fn variant_offset(&self, id: EnumId, ordinal: usize, types: &Types) -> usize {
        let earlier = types[id].variants[..ordinal].iter().flat_map(|variant| &variant.fields);
        1 + earlier.map(|field| self.width(self.of(&field.shape.ty()))).sum::<usize>()
    }
}

/// The width of a shape's layout, whether or not that was added.
pub(super) fn shape_width(shape: &Shape, types: &Types) -> usize {
    let total = |fields: &[Field]| {
        fields.iter().map(|field| shape_width(&field.shape, types)).sum::<usize>()
    };
    match shape {
        Shape::Number(_) => 2,
        Shape::Optional(inner) => 1 + shape_width(inner, types),
        Shape::Record(id) => total(&types[*id].fields).max(1),
        Shape::Unnamed(fields) => {
            fields.iter().map(|(_, shape)| shape_width(shape, types)).sum::<usize>().max(1)
        }
        Shape::Enum(id) => {
            1 + types[*id].variants.iter().map(|variant| total(&variant.fields)).sum::<usize>()
        }
        _ => 1,
    }
}
