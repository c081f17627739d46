//! What a read needs to know about each type, worked out once.

use std::ops::Index;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::loosely;
use super::notation::{Pattern, WordIndex};
use crate::number::Number;
use crate::runtime::{Cell, LayoutId, Layouts};
use crate::types::{Bounds, EnumId, Field, Notation, Piece, RecordId, Shape, Types};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ReaderId(u32);

/// The plans of one program. Threads share them.
#[derive(Debug)]
pub struct Readers {
    types: Types,
    layouts: Layouts,
    nodes: Vec<Node>,
    by_shape: FxHashMap<Shape, ReaderId>,
}

#[derive(Debug)]
pub struct Node {
    pub kind: Kind,
    pub width: usize,
    /// The type as a script writes it.
    pub name: String,
    /// Most types are never read from a string, so this is compiled on first use.
    pub pattern: OnceLock<Pattern>,
}

/// With a tag of its own, which is quicker to test than a niche.
#[derive(Debug)]
#[repr(u8)]
pub enum Kind {
    Int(IntPlan),
    Number(Bounds<Number>),
    Bool,
    Text,
    Date,
    Optional(ReaderId),
    List(ListPlan),
    Record(Fields, Vec<Notation>),
    Enum(EnumPlan),
}

#[derive(Clone, Copy, Debug)]
pub struct IntPlan {
    pub low: i64,
    pub high: i64,
    pub bounds: Bounds<i64>,
}

/// A list, a set, or a map as a list of pairs.
#[derive(Debug)]
pub struct ListPlan {
    pub item: ReaderId,
    pub item_shape: Shape,
    pub length: Bounds<i64>,
    pub makes: Collection,
}

#[derive(Clone, Copy, Debug)]
pub enum Collection {
    List(LayoutId),
    Set(LayoutId),
    Map { cell: Cell, key: ReaderId, value: ReaderId },
}

/// The fields of a record or variant, or a script's inputs.
#[derive(Debug)]
pub struct Fields {
    pub owner: String,
    pub all: Vec<FieldPlan>,
    /// The record whose defaults and `state` fields the builder works out.
    pub record: Option<RecordId>,
    /// Empty unless they are a record's or a variant's.
    pub declared: Vec<Field>,
    pub has_state: bool,
    pub has_counts: bool,
    /// The caller deals with a missing input.
    pub are_inputs: bool,
    /// It is read only from an array, which has every item.
    pub is_tuple: bool,
}

#[derive(Debug)]
pub struct FieldPlan {
    pub name: String,
    /// As `loosely` leaves it.
    pub loose_name: String,
    pub node: ReaderId,
    /// From the first word of the record or enum.
    pub offset: usize,
    pub is_state: bool,
    pub has_default: bool,
    /// It has a default, or is a `T?`.
    pub may_be_missing: bool,
}

#[derive(Debug)]
pub struct EnumPlan {
    pub variants: Vec<VariantPlan>,
    /// The spellings of the variants without fields, or their names where they have none.
    pub words: Vec<(String, usize)>,
    /// Whether `words` is all there is to read, and none of them holds a space.
    pub only_words: bool,
    /// Made when a notation first reads one of `words`.
    pub index: OnceLock<Arc<WordIndex>>,
}

#[derive(Debug)]
pub struct VariantPlan {
    pub fields: Fields,
    /// Never empty for a variant without fields: its name stands in.
    pub spellings: Vec<Notation>,
}

impl IntPlan {
    #[inline]
    pub fn contains(&self, value: i64) -> bool {
        self.low <= value && value <= self.high
    }

    /// Whether a notation gives it one digit.
    pub fn is_digit(&self) -> bool {
        self.bounds.literal && self.low >= 0 && self.high <= 9
    }
}

impl Index<ReaderId> for Readers {
    type Output = Node;

    #[inline]
    fn index(&self, id: ReaderId) -> &Node {
        &self.nodes[id.0 as usize]
    }
}

impl Readers {
    /// `layouts` must hold every type that will be added.
    pub fn new(types: &Types, layouts: &Layouts) -> Self {
        Self {
            types: types.clone(),
            layouts: layouts.clone(),
            nodes: Vec::new(),
            by_shape: FxHashMap::default(),
        }
    }

    pub fn add(&mut self, shape: &Shape) -> ReaderId {
        if let Some(&known) = self.by_shape.get(shape) {
            return known;
        }
        let kind = self.kind_of(shape);
        let width = self.layouts.width(self.layout(shape));
        let id = self.push(kind, width, self.types.shape_name(shape));
        self.by_shape.insert(shape.clone(), id);
        id
    }

    /// Plans for all of a script's inputs together: each one's name, shape, and whether it has a default.
    pub fn add_inputs<'a>(
        &mut self,
        inputs: impl IntoIterator<Item = (&'a str, &'a Shape, bool)>,
    ) -> ReaderId {
        let mut fields = self.fields("the inputs", inputs);
        fields.are_inputs = true;
        self.push_fields(fields)
    }

    fn push(&mut self, kind: Kind, width: usize, name: String) -> ReaderId {
        self.nodes.push(Node { kind, width, name, pattern: OnceLock::new() });
        ReaderId(self.nodes.len() as u32 - 1)
    }

    fn push_fields(&mut self, fields: Fields) -> ReaderId {
        let width = fields.all.iter().map(|field| self[field.node].width).sum();
        let name = fields.owner.clone();
        self.push(Kind::Record(fields, Vec::new()), width, name)
    }

    fn layout(&self, shape: &Shape) -> LayoutId {
        self.layouts.of(&shape.ty())
    }

    fn kind_of(&mut self, shape: &Shape) -> Kind {
        match shape {
            Shape::Int(bounds) => {
                let (low, high) = bounds.ends();
                Kind::Int(IntPlan { low, high, bounds: *bounds })
            }
            Shape::Number(bounds) => Kind::Number(*bounds),
            Shape::Bool | Shape::Unknown => Kind::Bool,
            Shape::Text => Kind::Text,
            Shape::Date => Kind::Date,
            Shape::Optional(inner) => Kind::Optional(self.add(inner)),
            Shape::List(item, length) => {
                let makes = Collection::List(self.layout(item));
                Kind::List(ListPlan {
                    item: self.add(item),
                    item_shape: Shape::clone(item),
                    length: *length,
                    makes,
                })
            }
            Shape::Set(member) => {
                let makes = Collection::Set(self.layout(member));
                Kind::List(ListPlan {
                    item: self.add(member),
                    item_shape: Shape::clone(member),
                    length: Bounds::ANY,
                    makes,
                })
            }
            Shape::Map(key, value) => {
                let cell = Cell::Map(self.layout(key), self.layout(value));
                let pair = [("key", &**key, false), ("value", &**value, false)];
                let pair = self.fields("[key, value]", pair);
                let makes =
                    Collection::Map { cell, key: pair.all[0].node, value: pair.all[1].node };
                let item = self.push_fields(pair);
                Kind::List(ListPlan {
                    item,
                    item_shape: Shape::Unknown,
                    length: Bounds::ANY,
                    makes,
                })
            }
            Shape::Record(id) => {
                let record = self.types[*id].clone();
                let mut fields = self.declared(&record.name, &record.fields);
                fields.record = Some(*id);
                Kind::Record(fields, record.notations)
            }
            Shape::Unnamed(fields) => {
                let fields = fields.iter().map(|(name, shape)| (name.as_str(), shape, false));
                let mut fields = self.fields(&self.types.shape_name(shape), fields);
                fields.is_tuple = shape.is_tuple();
                fields.all.iter_mut().for_each(|item| item.may_be_missing &= !shape.is_tuple());
                Kind::Record(fields, Vec::new())
            }
            Shape::Enum(id) => Kind::Enum(self.enum_plan(*id)),
        }
    }

    fn fields<'a>(
        &mut self,
        owner: &str,
        fields: impl IntoIterator<Item = (&'a str, &'a Shape, bool)>,
    ) -> Fields {
        let (mut all, mut offset) = (Vec::new(), 0);
        for (name, shape, has_default) in fields {
            let node = self.add(shape);
            let may_be_missing = has_default || self.is_optional(node);
            all.push(FieldPlan {
                name: name.into(),
                loose_name: loosely(name),
                node,
                offset,
                is_state: false,
                has_default,
                may_be_missing,
            });
            offset += self[node].width;
        }
        Fields {
            owner: owner.into(),
            all,
            record: None,
            declared: Vec::new(),
            has_state: false,
            has_counts: false,
            are_inputs: false,
            is_tuple: false,
        }
    }

    fn declared(&mut self, owner: &str, declared: &[Field]) -> Fields {
        let parts = declared.iter().map(|field| (&*field.name, &field.shape, field.has_default));
        let mut fields = self.fields(owner, parts);
        for (plan, field) in fields.all.iter_mut().zip(declared) {
            plan.is_state = field.is_state;
            fields.has_state |= field.is_state;
            fields.has_counts |= !field.counts.is_empty();
        }
        fields.declared = declared.into();
        fields
    }

    fn enum_plan(&mut self, id: EnumId) -> EnumPlan {
        let mut plan = EnumPlan {
            variants: Vec::new(),
            words: Vec::new(),
            only_words: true,
            index: OnceLock::new(),
        };
        for (ordinal, variant) in self.types[id].variants.clone().into_iter().enumerate() {
            let mut fields = self.declared(&variant.name, &variant.fields);
            let offsets = self.layouts.variant_offsets(id, ordinal);
            for (field, &offset) in fields.all.iter_mut().zip(offsets) {
                field.offset = offset as usize;
            }
            let mut spellings = variant.spellings;
            if fields.all.is_empty() {
                if spellings.is_empty() {
                    spellings.push(Notation { pieces: vec![Piece::Literal(variant.name)] });
                }
                let words = spellings.iter().map(|spelling| (spelling.outline(&[]), ordinal));
                plan.words.extend(words);
            }
            let is_word = |spelling: &Notation| matches!(&spelling.pieces[..], [Piece::Literal(word)] if !word.is_empty());
            plan.only_words &= fields.all.is_empty() && spellings.iter().all(is_word);
            plan.variants.push(VariantPlan { fields, spellings });
        }
        plan
    }

    pub(super) fn types(&self) -> &Types {
        &self.types
    }

    /// The plan of `T` for a `T?`, and any other as it is.
    #[inline]
    pub(super) fn present(&self, id: ReaderId) -> &Node {
        match self[id].kind {
            Kind::Optional(inner) => &self[inner],
            _ => &self[id],
        }
    }

    #[inline]
    pub(super) fn is_optional(&self, id: ReaderId) -> bool {
        matches!(self[id].kind, Kind::Optional(_))
    }

    pub(super) fn holds_numbers(&self, list: &ListPlan) -> bool {
        matches!(self.present(list.item).kind, Kind::Int(_) | Kind::Number(_))
    }
}
