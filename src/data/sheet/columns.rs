//! Matches the names in a header to the fields that a row must fill.

use crate::check::tree::Script;
use crate::data::{Columns, loosely};
use crate::types::{Field, Shape, Types};
use unicode_normalization::UnicodeNormalization;

/// Columns like `a.b.c` are looked for only this deep, so that a vast type costs little.
const MAX_PATH_DEPTH: usize = 4;

/// No table has a column for each of more fields than this.
const MAX_SLOTS: usize = 20_000;

/// What a row is to be read as: each thing that a column could hold, and how they nest.
pub struct Wanted {
    /// Of the input or param, if there is just one.
    pub name: String,
    pub slots: Vec<Slot>,
    /// The column that each `state` field would have, and the field's own name.
    pub states: Vec<(String, String)>,
    root: Part,
    pub advice: Option<&'static str>,
}

pub struct Slot {
    /// Like `damage`, or `bandage.cast` for a field of a field.
    pub name: String,
    pub holds: Holds,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    Int,
    Number,
    Date,
    Text,
    Other,
}

struct Part {
    /// The column that would hold all of it.
    slot: Option<usize>,
    is_required: bool,
    has_notation: bool,
    inside: Inside,
}

enum Inside {
    Nothing,
    Fields(Vec<Part>),
    /// The slot of the `type` column, and each variant's fields.
    Variants(usize, Vec<Vec<Part>>),
}

/// Which columns serve, and the slots that should have had one.
pub struct Binding {
    pub columns: Columns,
    pub missing: Vec<usize>,
    /// Those that can do without.
    pub unset: Vec<usize>,
    /// A record with a notation, of which one column would make up for some that are missing.
    pub in_notation: Option<usize>,
}

impl Wanted {
    /// For a table that is the input `name`: a row is one item of it.
    pub fn input(name: &str, shape: &Shape, types: &Types) -> Self {
        let mut wanted = Self { name: name.into(), ..Self::empty() };
        wanted.root = match shape.present() {
            Shape::List(item, _) | Shape::Set(item) => wanted.part(name, "", item, types, 0),
            Shape::Map(key, value) => Part::of_fields(vec![
                wanted.part("key", "key.", key, types, 0),
                wanted.part("value", "", value, types, 0),
            ]),
            single => wanted.part(name, "", single, types, 0),
        };
        wanted.root.is_required = true;
        wanted
    }

    /// For a table of cases: a row holds every input.
    pub fn cases(script: &Script) -> Self {
        let mut wanted = Self::empty();
        let mut parts = Vec::new();
        for input in &script.inputs {
            let var = &script[input.var];
            let is_alone = script.inputs.len() == 1;
            let prefix = if is_alone { String::new() } else { format!("{}.", var.name) };
            let mut part = wanted.part(&var.name, &prefix, &var.shape, &script.types, 0);
            part.is_required &= input.default.is_none();
            parts.push(part);
            if is_alone && matches!(var.shape.present(), Shape::List(..)) {
                wanted.advice = Some(
                    "each row is one run; for a file without a header add `--from text`, and to read a whole table as one list, use `run SCRIPT @FILE`",
                );
            }
        }
        wanted.root = Part::of_fields(parts);
        wanted
    }

    /// Like `cases`, where any input may come from elsewhere.
    pub fn some_inputs(script: &Script) -> Self {
        let mut wanted = Self { advice: None, ..Self::cases(script) };
        if let Inside::Fields(inputs) = &mut wanted.root.inside {
            inputs.iter_mut().for_each(|input| input.is_required = false);
        }
        wanted
    }

    /// For a table with no header: the slot of each column, and whether it must be there.
    pub fn in_order(&self) -> Vec<(usize, bool)> {
        let mut slots = Vec::new();
        self.root.list_slots(true, &mut slots);
        slots
    }

    fn empty() -> Self {
        Self {
            name: String::new(),
            slots: Vec::new(),
            states: Vec::new(),
            root: Part::of_fields(Vec::new()),
            advice: None,
        }
    }

    fn slot(&mut self, name: &str, shape: &Shape) -> usize {
        let holds = match shape.present() {
            Shape::Int(_) => Holds::Int,
            Shape::Number(_) => Holds::Number,
            Shape::Date => Holds::Date,
            Shape::Text => Holds::Text,
            _ => Holds::Other,
        };
        let known = self.slots.iter().position(|slot| slot.name == name);
        let index = known.unwrap_or_else(|| {
            self.slots.push(Slot { name: name.into(), holds });
            self.slots.len() - 1
        });
        if matches!(self.slots[index].holds, Holds::Other | Holds::Text) && holds != Holds::Other {
            self.slots[index].holds = holds;
        }
        index
    }

    /// `prefix` goes before the names of its fields.
    fn part(
        &mut self,
        name: &str,
        prefix: &str,
        shape: &Shape,
        types: &Types,
        depth: usize,
    ) -> Part {
        let inside = match shape.present() {
            _ if depth == MAX_PATH_DEPTH || self.slots.len() > MAX_SLOTS => Inside::Nothing,
            Shape::Record(id) => {
                Inside::Fields(self.fields(prefix, &types[*id].fields, types, depth))
            }
            Shape::Unnamed(fields) if !shape.present().is_tuple() => {
                let part =
                    |(name, shape): &(String, Shape)| self.field(prefix, name, shape, types, depth);
                Inside::Fields(fields.iter().map(part).collect())
            }
            Shape::Enum(id) if !types[*id].is_plain() || prefix.is_empty() => {
                let tag = self.slot(&format!("{prefix}type"), &Shape::Unknown);
                let variants = types[*id].variants.iter();
                let variants = variants.map(|it| self.fields(prefix, &it.fields, types, depth));
                Inside::Variants(tag, variants.collect())
            }
            _ => Inside::Nothing,
        };
        // A column that is named for one of a record's fields holds that field, not the record.
        let is_taken = |field: &Part| field.slot.is_some_and(|slot| self.slots[slot].name == name);
        let is_taken = matches!(&inside, Inside::Fields(fields) if fields.iter().any(is_taken));
        let slot = (!is_taken).then(|| self.slot(name, shape));
        let has_notation = matches!(shape, Shape::Record(id) if !types[*id].notations.is_empty());
        Part { slot, is_required: !matches!(shape, Shape::Optional(_)), has_notation, inside }
    }

    fn field(
        &mut self,
        prefix: &str,
        name: &str,
        shape: &Shape,
        types: &Types,
        depth: usize,
    ) -> Part {
        let name = format!("{prefix}{name}");
        self.part(&name, &format!("{name}."), shape, types, depth + 1)
    }

    fn fields(&mut self, prefix: &str, fields: &[Field], types: &Types, depth: usize) -> Vec<Part> {
        let part = |field: &Field| {
            if field.is_state {
                self.states.push((format!("{prefix}{}", field.name), field.name.clone()));
                return Part {
                    slot: None,
                    is_required: false,
                    has_notation: false,
                    inside: Inside::Nothing,
                };
            }
            let part = self.field(prefix, &field.name, &field.shape, types, depth);
            Part { is_required: part.is_required && !field.has_default, ..part }
        };
        fields.iter().map(part).collect()
    }

    /// The slot that `--column` means by a field's name.
    pub fn slot_named(&self, field: &str) -> Option<usize> {
        let (exact, key): (String, _) = (field.nfc().collect(), loosely(field));
        let position = |fits: &dyn Fn(&Slot) -> bool| self.slots.iter().position(fits);
        position(&|slot| slot.name == exact)
            .or_else(|| position(&|slot| loosely(&slot.name) == key))
    }

    /// `found` has each slot's column, if there is one.
    pub fn bind(&self, found: &[Option<usize>]) -> Binding {
        let mut binding = Binding {
            columns: Columns::Missing,
            missing: Vec::new(),
            unset: Vec::new(),
            in_notation: None,
        };
        binding.columns = self.root.bind(found, true, &mut binding);
        binding
    }
}

impl Part {
    fn of_fields(fields: Vec<Part>) -> Self {
        Self { slot: None, is_required: true, has_notation: false, inside: Inside::Fields(fields) }
    }

    /// A record has a column for each field, unless it lies in another and has a notation.
    fn list_slots(&self, is_whole_row: bool, slots: &mut Vec<(usize, bool)>) {
        match &self.inside {
            Inside::Fields(fields) if is_whole_row || !self.has_notation => {
                let is_alone = is_whole_row && self.slot.is_none() && fields.len() == 1;
                fields.iter().for_each(|field| field.list_slots(is_alone, slots))
            }
            _ => slots.extend(self.slot.map(|slot| (slot, self.is_required))),
        }
    }

    fn has_column_inside(&self, found: &[Option<usize>]) -> bool {
        let has_column = |part: &Part| {
            part.slot.is_some_and(|slot| found[slot].is_some()) || part.has_column_inside(found)
        };
        match &self.inside {
            Inside::Nothing => false,
            Inside::Fields(fields) => fields.iter().any(has_column),
            Inside::Variants(tag, _) => found[*tag].is_some(),
        }
    }

    /// Within a variant nothing is `needed`: the table may have no row of that variant.
    fn bind(&self, found: &[Option<usize>], needed: bool, binding: &mut Binding) -> Columns {
        let whole = self.slot.and_then(|slot| found[slot]);
        let is_missing = whole.is_none() && self.is_required && needed;
        let has_column_inside = self.has_column_inside(found);
        let by_parts = is_missing || has_column_inside;
        let is_first_missing = is_missing && binding.missing.is_empty();
        let mut all = |parts: &[Part], needed| -> Vec<Columns> {
            parts.iter().map(|part| part.bind(found, needed, binding)).collect()
        };
        match (&self.inside, whole) {
            (Inside::Fields(fields), _) if by_parts => {
                let columns = Columns::Fields(all(fields, needed));
                if is_first_missing
                    && self.has_notation
                    && !has_column_inside
                    && !binding.missing.is_empty()
                {
                    binding.in_notation = self.slot;
                }
                columns
            }
            (Inside::Variants(tag, variants), _)
                if let Some(tag) = found[*tag]
                    && (whole.is_none() || variants.iter().any(|fields| !fields.is_empty())) =>
            {
                Columns::Variants(tag, variants.iter().map(|fields| all(fields, false)).collect())
            }
            (_, Some(column)) => Columns::One(column),
            (_, None) => {
                if is_missing { &mut binding.missing } else { &mut binding.unset }
                    .extend(self.slot);
                Columns::Missing
            }
        }
    }
}
