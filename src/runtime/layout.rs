//! Which words a type is made of.
//!
//! A record is its fields in order. A `T?` is 0 or 1 and then the `T`. An enum is its ordinal and
//! then its variant's fields, in order, in words that the variants share where their cells agree.
//! What is absent is all zeros, so each word of a type always holds the same kind of thing, and
//! values compare word by word in the language's order.

use rustc_hash::FxHashMap;

use crate::types::{EnumId, Shape, Type, Types};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LayoutId(pub u32);

/// What one word holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cell {
    /// An Int, a Bool, a Date or a tag.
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
    has_tables: bool,
}

#[derive(Clone, Debug)]
struct EnumLayout {
    width: usize,
    /// By variant, then by field.
    offsets: Vec<Vec<u32>>,
}

/// Every layout of one program. Each is at least one word wide.
#[derive(Clone, Debug)]
pub struct Layouts {
    layouts: Vec<Layout>,
    by_cells: FxHashMap<Vec<Cell>, LayoutId>,
    by_type: FxHashMap<Type, LayoutId>,
    enums: FxHashMap<EnumId, EnumLayout>,
    /// The records and enums that were laid out, so that a hole can show them.
    types: Types,
}

impl Default for Layouts {
    fn default() -> Self {
        let mut layouts = Self {
            layouts: Vec::new(),
            by_cells: FxHashMap::default(),
            by_type: FxHashMap::default(),
            enums: FxHashMap::default(),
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
        let has_tables = cells.iter().any(|&cell| self.reaches_table(cell));
        *self.by_cells.entry(cells).or_insert_with_key(|cells| {
            self.layouts.push(Layout {
                only_ints: cells.iter().all(|cell| *cell == Cell::Int),
                has_handles: cells.iter().any(|cell| cell.is_handle()),
                has_tables,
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
            Type::Int | Type::Bool | Type::Date | Type::Unknown => vec![Cell::Int],
            Type::Number => vec![Cell::Numerator, Cell::Denominator],
            Type::Text => vec![Cell::Text],
            Type::List(item) => vec![Cell::List(self.add(item, types))],
            Type::Set(member) => vec![Cell::Set(self.add(member, types))],
            Type::Map(key, value) => vec![Cell::Map(self.add(key, types), self.add(value, types))],
            Type::Optional(inner) => self.joined([Type::Int, Type::clone(inner)], types),
            Type::Record(_) | Type::Unnamed(_) => {
                self.joined(types.fields_of(ty).into_iter().map(|(_, ty)| ty), types)
            }
            Type::Enum(id) => self.overlaid(*id, types),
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

    /// Puts each field at the first words after its variant's previous field that have its cells.
    fn overlaid(&mut self, id: EnumId, types: &Types) -> Vec<Cell> {
        let (mut cells, mut offsets) = (vec![Cell::Int], Vec::new());
        for variant in &types[id].variants {
            let mut free = 1;
            let places = variant.fields.iter().map(|field| {
                let layout = self.add(&field.shape.ty(), types);
                let own = self.cells(layout);
                let found = cells[free..].windows(own.len()).position(|words| words == own);
                let offset = found.map_or(cells.len(), |at| free + at);
                if found.is_none() {
                    cells.extend_from_slice(own);
                }
                free = offset + own.len();
                offset as u32
            });
            offsets.push(places.collect());
        }
        self.enums.insert(id, EnumLayout { width: cells.len(), offsets });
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

    /// The width of a shape whose records and enums were added.
    pub(super) fn shape_width(&self, shape: &Shape) -> usize {
        let width = |shape| self.shape_width(shape);
        match shape {
            Shape::Number(_) => 2,
            Shape::Optional(inner) => 1 + width(inner),
            Shape::Record(id) => self.width(self.of(&Type::Record(*id))),
            Shape::Unnamed(fields) => {
                fields.iter().map(|(_, shape)| width(shape)).sum::<usize>().max(1)
            }
            Shape::Enum(id) => self.enums[id].width,
            _ => 1,
        }
    }

    pub(super) fn types(&self) -> &Types {
        &self.types
    }

    #[inline]
    pub fn only_ints(&self, id: LayoutId) -> bool {
        self.layouts[id.0 as usize].only_ints
    }

    /// Whether a value may hold a set or map, at any depth.
    #[inline]
    pub(super) fn has_tables(&self, id: LayoutId) -> bool {
        self.layouts[id.0 as usize].has_tables
    }

    #[inline]
    pub(super) fn reaches_table(&self, cell: Cell) -> bool {
        match cell {
            Cell::List(item) => self.has_tables(item),
            _ => matches!(cell, Cell::Set(_) | Cell::Map(..)),
        }
    }

    pub(super) fn widest(&self) -> usize {
        self.layouts.iter().map(|layout| layout.cells.len()).max().unwrap_or(0)
    }

    #[inline]
    pub fn has_handles(&self, id: LayoutId) -> bool {
        self.layouts[id.0 as usize].has_handles
    }

    /// How far each of a variant's fields is from the tag, in an enum that was added.
    pub fn variant_offsets(&self, id: EnumId, ordinal: usize) -> &[u32] {
        &self.enums[&id].offsets[ordinal]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Span;
    use crate::types::{Enum, Field, Variant};

    #[test]
    fn variants_share_words_of_one_kind_and_keep_their_order() {
        let (int, number, text) = (Type::Int, Type::Number, Type::Text);
        let variants = [vec![&number, &text, &int], vec![&int, &text], vec![&text, &int], vec![]];
        let (name, span) = (String::new, Span::default());
        let field = |ty| Field {
            counts: Vec::new(),
            name: name(),
            span,
            doc: None,
            shape: Shape::of(ty),
            is_state: false,
            has_default: false,
            default_is_none: None,
        };
        let variants = variants.map(|fields| {
            let fields = fields.into_iter().map(field).collect();
            Variant { name: name(), span, doc: None, fields, spellings: Vec::new() }
        });
        let enums = vec![Enum { name: name(), span, doc: None, variants: variants.into() }];
        let (mut layouts, types) = (Layouts::default(), Types { enums, ..Types::default() });
        let layout = layouts.add(&Type::Enum(EnumId(0)), &types);
        assert_eq!(
            layouts.cells(layout),
            [Cell::Int, Cell::Numerator, Cell::Denominator, Cell::Text, Cell::Int, Cell::Text]
        );
        let offsets = [0, 1, 2, 3].map(|ordinal| layouts.variant_offsets(EnumId(0), ordinal));
        assert_eq!(offsets, [&[1, 3, 4][..], &[4, 5], &[3, 4], &[]]);
    }
}
