//! Between words in the heap and values as plain trees.

use super::reader::{Reader, number_at};
use super::table::{INT_SET, Schema};
use super::text::text_at;
use super::{Cell, Fault, Heap, Layouts, Word};
use crate::number::Number;
use crate::types::{Date, Shape, Type, Types, Value};

/// What one node of a tree costs to make and to drop.
const NODE_STEPS: usize = 12;
const NODE_WORDS: usize = size_of::<Value>().div_ceil(8);

const WRONG_TYPE: Fault = Fault::Argument("the value does not have the declared type");

impl Heap {
    /// The tree of the value that `words` starts with. It may be as large as the memory limit.
    #[inline]
    pub fn export(&mut self, words: &[Word], ty: &Type, types: &Types) -> Result<Value, Fault> {
        match ty {
            Type::Int => Ok(Value::Int(words[0])),
            Type::Enum(id) if types[*id].variants[words[0] as usize].fields.is_empty() => {
                Ok(Value::Variant(words[0] as usize, Vec::new()))
            }
            _ => self.export_shape(words, &Shape::of(ty), Some(types)),
        }
    }

    /// The same, for a caller that has the type's shape at hand.
    pub fn export_as(
        &mut self,
        words: &[Word],
        shape: &Shape,
        types: &Types,
    ) -> Result<Value, Fault> {
        self.export_shape(words, shape, Some(types))
    }

    /// The fields that start at the word `first` of a list's items, one item after another.
    #[inline]
    pub fn export_columns(
        &mut self,
        list: Word,
        width: usize,
        first: usize,
        fields: &[(String, Shape)],
        types: &Types,
    ) -> Result<Vec<Value>, Fault> {
        let shapes = || fields.iter().map(|(_, shape)| shape);
        if !shapes().all(|it| matches!(it, Shape::Int(_))) {
            for item in self.items(list, width).to_vec().chunks_exact(width) {
                self.order_fields(&item[first..], fields)?;
            }
        }
        let (words_left, count) = (self.max_words, self.len(list) * fields.len());
        self.read(|reader| {
            let mut exporter = Exporter { reader, types, words_left };
            let mut values = exporter.nodes(count)?;
            for item in reader.items(list, width).chunks_exact(width) {
                exporter.add_fields(&item[first..], shapes(), &mut values)?;
            }
            Ok(values)
        })?
    }

    /// Without `types`, it uses those that the layouts were made from.
    pub(super) fn export_shape(
        &mut self,
        words: &[Word],
        shape: &Shape,
        types: Option<&Types>,
    ) -> Result<Value, Fault> {
        self.order_shape(words, shape)?;
        let words_left = self.max_words;
        self.read(|reader| {
            Exporter { reader, types: types.unwrap_or(reader.layouts.types()), words_left }
                .value(words, shape)
        })?
    }

    /// As `order_value`. A value's own type need not have been laid out, if its parts were.
    fn order_shape(&mut self, words: &[Word], shape: &Shape) -> Result<(), Fault> {
        match shape {
            Shape::Optional(inner) => self.order_shape(&words[1..], inner),
            Shape::Unnamed(fields) => self.order_fields(words, fields),
            Shape::List(..) | Shape::Set(_) | Shape::Map(..) if self.len(words[0]) == 0 => Ok(()),
            Shape::List(item, _) => {
                self.order_within(words[0], Cell::List(self.layouts.of(&item.ty())))
            }
            Shape::Set(_) | Shape::Map(..) | Shape::Record(_) | Shape::Enum(_) => {
                self.order_value(words, self.layouts.of(&shape.ty()))
            }
            _ => Ok(()),
        }
    }

    fn order_fields(
        &mut self,
        mut words: &[Word],
        fields: &[(String, Shape)],
    ) -> Result<(), Fault> {
        fields.iter().try_for_each(|(_, field)| {
            let (own, later) = words.split_at(self.layouts.shape_width(field));
            words = later;
            self.order_shape(own, field)
        })
    }

    /// Adds the words of a value as it is: no bound is checked, and no default filled in.
    pub fn import(
        &mut self,
        value: &Value,
        ty: &Type,
        types: &Types,
        out: &mut Vec<Word>,
    ) -> Result<(), Fault> {
        self.import_shape(value, &Shape::of(ty), types, out)
    }

    fn import_shape(
        &mut self,
        value: &Value,
        shape: &Shape,
        types: &Types,
        out: &mut Vec<Word>,
    ) -> Result<(), Fault> {
        let start = out.len();
        match (value, shape) {
            (Value::Int(whole), Shape::Int(_)) => out.push(*whole),
            (Value::Int(whole), Shape::Number(_)) => out.extend(Number::from(*whole).to_words()),
            (Value::Number(number), Shape::Number(_)) => out.extend(number.to_words()),
            (Value::Bool(truth), Shape::Bool) => out.push(Word::from(*truth)),
            (Value::Date(date), Shape::Date) => out.push(date.word()),
            (Value::Text(text), Shape::Text) => out.push(self.new_text(text)?),
            (Value::None, Shape::Optional(_)) => {
                out.resize(start + self.layouts.shape_width(shape), 0)
            }
            (_, Shape::Optional(inner)) => {
                out.push(1);
                self.import_shape(value, inner, types, out)?;
            }
            (Value::List(items), Shape::List(item, _)) | (Value::Set(items), Shape::Set(item)) => {
                items.iter().try_for_each(|value| self.import_shape(value, item, types, out))?;
                let handle = match shape {
                    Shape::List(..) => {
                        self.list_of_width(self.layouts.shape_width(item), &out[start..])?
                    }
                    _ => self.import_table(&out[start..], items.len(), shape)?,
                };
                out.splice(start.., [handle]);
            }
            (Value::Map(entries), Shape::Map(keys, values)) => {
                for (key, value) in entries {
                    self.import_shape(key, keys, types, out)?;
                    self.import_shape(value, values, types, out)?;
                }
                let handle = self.import_table(&out[start..], entries.len(), shape)?;
                out.splice(start.., [handle]);
            }
            (Value::Record(values), Shape::Record(id)) => {
                self.import_fields(
                    values,
                    types[*id].fields.iter().map(|field| &field.shape),
                    types,
                    out,
                )?;
                out.resize(out.len().max(start + 1), 0);
            }
            (Value::Record(values), Shape::Unnamed(fields)) => {
                self.import_fields(values, fields.iter().map(|(_, shape)| shape), types, out)?;
                out.resize(out.len().max(start + 1), 0);
            }
            (Value::Variant(ordinal, values), Shape::Enum(id))
                if *ordinal < types[*id].variants.len() =>
            {
                out.push(*ordinal as Word);
                let fields = &types[*id].variants[*ordinal].fields;
                if values.len() != fields.len() {
                    return Err(WRONG_TYPE);
                }
                for (index, (value, field)) in values.iter().zip(fields).enumerate() {
                    let offset = self.layouts.variant_offsets(*id, *ordinal)[index];
                    out.resize(start + offset as usize, 0);
                    self.import_shape(value, &field.shape, types, out)?;
                }
                out.resize(start + self.layouts.shape_width(shape), 0);
            }
            _ => return Err(WRONG_TYPE),
        }
        Ok(())
    }

    fn import_table(&mut self, entries: &[Word], len: usize, shape: &Shape) -> Result<Word, Fault> {
        if len == 0 {
            return Ok(0);
        }
        match self.layouts.cells(self.layouts.of(&shape.ty()))[0] {
            INT_SET => self.int_set(entries, false),
            cell => self.table_of(&Schema::new(cell, &self.layouts), entries, len),
        }
    }

    fn import_fields<'a>(
        &mut self,
        values: &[Value],
        shapes: impl ExactSizeIterator<Item = &'a Shape>,
        types: &Types,
        out: &mut Vec<Word>,
    ) -> Result<(), Fault> {
        if values.len() != shapes.len() {
            return Err(WRONG_TYPE);
        }
        values
            .iter()
            .zip(shapes)
            .try_for_each(|(value, shape)| self.import_shape(value, shape, types, out))
    }
}

impl Layouts {
    /// As `Heap::export_columns`, for items that hold no text or collection.
    pub fn export_plain<'w>(
        &self,
        items: impl IntoIterator<Item = &'w [Word], IntoIter: ExactSizeIterator>,
        fields: &[(String, Shape)],
        types: &Types,
    ) -> Vec<Value> {
        let (items, reader) = (items.into_iter(), &Reader::new(&[], self, i64::MAX));
        let mut values = Vec::with_capacity(items.len() * fields.len());
        for item in items {
            let mut exporter = Exporter { reader, types, words_left: usize::MAX };
            let added = exporter.add_fields(item, fields.iter().map(|(_, it)| it), &mut values);
            added.expect("it has no limit to reach");
        }
        values
    }
}

struct Exporter<'a> {
    reader: &'a Reader<'a>,
    types: &'a Types,
    words_left: usize,
}

impl Exporter<'_> {
    fn pay(&mut self, words: usize, steps: usize) -> Result<(), Fault> {
        self.words_left = self.words_left.checked_sub(words).ok_or(Fault::OutOfMemory)?;
        if self.reader.spend(steps) { Ok(()) } else { Err(Fault::OutOfSteps) }
    }

    /// A vector for this many values, paid for.
    fn nodes<T>(&mut self, count: usize) -> Result<Vec<T>, Fault> {
        let nodes = count.saturating_mul(size_of::<T>() / size_of::<Value>());
        // The allocator's own records take about as much as one more node.
        self.pay(
            (nodes + usize::from(nodes > 0)).saturating_mul(NODE_WORDS),
            nodes.saturating_mul(NODE_STEPS),
        )?;
        Ok(Vec::with_capacity(count))
    }

    fn value(&mut self, words: &[Word], shape: &Shape) -> Result<Value, Fault> {
        let (heap, layouts, types) = (self.reader.words, self.reader.layouts, self.types);
        let len = || heap[words[0] as usize] as usize;
        Ok(match shape {
            Shape::Int(_) | Shape::Unknown => Value::Int(words[0]),
            Shape::Number(_) => Value::Number(number_at(words, 0)),
            Shape::Bool => Value::Bool(words[0] != 0),
            Shape::Date => Value::Date(Date::from_word(words[0])),
            Shape::Text => {
                self.pay(len() / 8 + NODE_WORDS, len() / 8 + NODE_STEPS)?;
                Value::Text(text_at(heap, words[0]).to_owned())
            }
            Shape::Optional(_) if words[0] == 0 => Value::None,
            Shape::Optional(inner) => self.value(&words[1..], inner)?,
            Shape::List(item, _) => {
                let (mut items, width) = (self.nodes(len())?, layouts.shape_width(item));
                for words in self.reader.items(words[0], width).chunks_exact(width) {
                    items.push(self.value(words, item)?);
                }
                Value::List(items)
            }
            Shape::Set(member) => {
                let mut members = self.nodes(len())?;
                for entry in self.reader.table(words[0]).ascending(layouts.shape_width(member)) {
                    members.push(self.value(&entry, member)?);
                }
                Value::Set(members)
            }
            Shape::Map(key, value) => {
                let (mut entries, key_width) = (self.nodes(len())?, layouts.shape_width(key));
                for entry in
                    self.reader.table(words[0]).ascending(key_width + layouts.shape_width(value))
                {
                    entries
                        .push((self.value(&entry, key)?, self.value(&entry[key_width..], value)?));
                }
                Value::Map(entries)
            }
            Shape::Record(id) => Value::Record(
                self.fields(words, types[*id].fields.iter().map(|field| &field.shape))?,
            ),
            Shape::Unnamed(fields) => {
                Value::Record(self.fields(words, fields.iter().map(|(_, shape)| shape))?)
            }
            Shape::Enum(id) => {
                let ordinal = words[0] as usize;
                let fields = &types[*id].variants[ordinal].fields;
                let mut values = self.nodes(fields.len())?;
                for (field, &offset) in fields.iter().zip(layouts.variant_offsets(*id, ordinal)) {
                    values.push(self.value(&words[offset as usize..], &field.shape)?);
                }
                Value::Variant(ordinal, values)
            }
        })
    }

    fn fields<'s>(
        &mut self,
        words: &[Word],
        shapes: impl ExactSizeIterator<Item = &'s Shape>,
    ) -> Result<Vec<Value>, Fault> {
        let mut values = self.nodes(shapes.len())?;
        self.add_fields(words, shapes, &mut values).map(|()| values)
    }

    #[inline]
    fn add_fields<'s>(
        &mut self,
        mut words: &[Word],
        shapes: impl Iterator<Item = &'s Shape>,
        values: &mut Vec<Value>,
    ) -> Result<(), Fault> {
        for shape in shapes {
            let (value, width) = match shape {
                Shape::Int(_) => (Value::Int(words[0]), 1),
                _ => (self.value(words, shape)?, self.reader.layouts.shape_width(shape)),
            };
            values.push(value);
            words = &words[width..];
        }
        Ok(())
    }
}
