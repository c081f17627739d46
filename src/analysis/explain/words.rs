//! Values and pieces of script, in words short enough for a table.

use std::fmt::Write;

use crate::analysis::json;
use crate::check::tree::{ExprKind, RowId, Script, VarId, VarKind};
use crate::engine::{Program, Shown, key_text};
use crate::number::Number;
use crate::source::{FileId, Sources, Span};
use crate::text::thousands;
use crate::types::{Field, RecordId, Type, Value};

/// After this many bytes of a value, its remaining items are only counted.
const VALUE_ROOM: usize = 240;

/// The same for the item that a rule fired for, which has a narrower column.
const BINDING_ROOM: usize = 24;

/// A text or a piece of script is cut after this many characters.
const MAX_TEXT_CHARACTERS: usize = 80;

/// A fraction with no end is rounded to this many digits, and marked `≈`.
const ROUNDED_DIGITS: i32 = 6;

#[derive(Clone, Copy)]
pub struct Words<'a> {
    pub script: &'a Script,
    pub sources: &'a Sources,
}

/// A value being put into words.
struct Writing {
    text: String,
    room: usize,
    depth: Depth,
}

/// How much of a record is told.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Depth {
    /// Which one it is.
    Brief,
    /// That, and its `state` fields.
    Current,
    Full,
}

impl<'a> Words<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self { script: program.script(), sources: program.sources() }
    }

    /// Much as a script writes it, and cut short if it is long.
    pub fn value(self, shown: &Shown) -> String {
        self.written(shown, VALUE_ROOM, Depth::Full)
    }

    /// Like `value`, for one that has been seen before: of a named record, only what can change.
    pub fn current(self, shown: &Shown) -> String {
        self.written(shown, VALUE_ROOM / 2, Depth::Current)
    }

    /// Just enough to tell one item from another. It leaves out `state` fields.
    pub fn brief(self, shown: &Shown) -> String {
        self.written(shown, BINDING_ROOM, Depth::Brief)
    }

    /// Like `throw = 2D*`, for each name that says which item a rule fired for.
    pub fn bindings(self, bindings: &[(VarId, Shown)]) -> Vec<String> {
        let named = bindings.iter().filter(|(var, _)| self.script[*var].name != "_");
        named.map(|(var, it)| format!("{} = {}", self.script[*var].name, self.brief(it))).collect()
    }

    pub fn json(self, shown: &Shown) -> String {
        json::safe(self.script.types.to_json(&shown.value, &shown.ty))
    }

    /// A piece of the script, on one line.
    pub fn code(self, span: Span) -> String {
        cut(&self.sources.text(span).split_whitespace().collect::<Vec<_>>().join(" "))
    }

    /// Counting from 1.
    pub fn line(self, span: Span) -> usize {
        self.sources.file(span.file).position(span.start as usize).line + 1
    }

    /// The name of the file that holds this, unless that is the script's own.
    pub fn other_file(self, span: Span) -> Option<&'a str> {
        (span.file != FileId(0)).then(|| self.sources.file(span.file).name.as_str())
    }

    /// The name of the table that a row is in, or `match`.
    pub fn table(self, row: RowId) -> &'a str {
        self.script[row].table.map_or("match", |table| &self.script[table].name)
    }

    /// A row's patterns and, in a table, its value.
    pub fn row(self, row: RowId) -> String {
        let info = &self.script[row];
        match info.table.map(|table| &self.script[table].body.kind) {
            Some(ExprKind::Match(table)) => {
                let value = table.rows.get(info.position).map(|row| self.code(row.body.span));
                format!("{} => {}", self.code(info.span), value.unwrap_or_default())
            }
            _ => self.code(info.span),
        }
    }

    pub fn is_input(self, var: VarId) -> bool {
        self.script[var].kind == VarKind::Input
    }

    /// The fields of a record, the items of a list or the values of a map, each with its place.
    pub fn parts(self, place: &str, whole: &Shown) -> Vec<(String, Shown)> {
        let part = |value: &Value, ty: &Type| Shown { value: value.clone(), ty: ty.clone() };
        match (&whole.value, whole.ty.present()) {
            (Value::Record(values), ty) if !ty.is_tuple() => {
                (self.script.types.fields_of(ty).iter().zip(values))
                    .map(|((name, ty), value)| (format!("{place}.{name}"), part(value, ty)))
                    .collect()
            }
            (Value::List(items), Type::List(ty)) => (items.iter().enumerate())
                .map(|(index, item)| (format!("{place}[{index}]"), part(item, ty)))
                .collect(),
            (Value::Map(entries), Type::Map(key_type, ty)) => (entries.iter())
                .map(|(key, value)| (self.keyed(place, key, key_type), part(value, ty)))
                .collect(),
            _ => Vec::new(),
        }
    }

    fn keyed(self, place: &str, key: &Value, ty: &Type) -> String {
        format!("{place}[{}]", key_text(&self.script.types, key, ty))
    }

    /// Finds the smallest places in which two values differ.
    pub fn differences(
        self,
        place: String,
        from: Shown,
        to: Shown,
        found: &mut dyn FnMut(String, Shown, Shown),
    ) {
        if from.value == to.value {
            return;
        }
        let (before, after) = (self.parts(&place, &from), self.parts(&place, &to));
        if before.is_empty() || !before.iter().map(|it| &it.0).eq(after.iter().map(|it| &it.0)) {
            return found(place, from, to);
        }
        for ((place, from), (_, to)) in before.into_iter().zip(after) {
            self.differences(place, from, to, found);
        }
    }

    fn written(self, shown: &Shown, room: usize, depth: Depth) -> String {
        let mut writing = Writing { text: String::new(), room, depth };
        self.write(&mut writing, &shown.value, &shown.ty);
        writing.text
    }

    fn write(self, out: &mut Writing, value: &Value, ty: &Type) {
        let types = &self.script.types;
        match (value, ty.present()) {
            (Value::None, _) => out.text += "none",
            (Value::Number(number), _) => out.text += &rounded(*number),
            (Value::Text(text), _) => out.text += &json::string(&cut(text)),
            (Value::List(items) | Value::Set(items), Type::List(item) | Type::Set(item)) => {
                list(out, "[]", items, |out, value| self.write(out, value, item));
            }
            (Value::Map(entries), Type::Map(key_type, value_type)) => {
                list(out, "[]", entries, |out, (key, value)| {
                    self.write(out, key, key_type);
                    out.text += ": ";
                    self.write(out, value, value_type);
                });
            }
            (Value::Record(values), Type::Record(id)) => self.record(out, values, *id),
            (Value::Record(values), tuple) if let Some(types) = tuple.tuple_items() => {
                let items: Vec<_> = values.iter().zip(types).collect();
                list(out, "()", &items, |out, (value, ty)| self.write(out, value, ty));
            }
            (Value::Record(values), Type::Unnamed(fields)) => {
                let fields = fields.iter().zip(values);
                self.fields(out, fields.map(|((name, ty), value)| (&**name, value, ty.clone())));
            }
            (Value::Variant(ordinal, values), Type::Enum(id)) => {
                let variant = &types[*id].variants[*ordinal];
                out.text += &variant.name;
                match (&variant.fields[..], &values[..]) {
                    ([], _) => {}
                    ([field], only) => {
                        list(out, "()", only, |out, it| self.write(out, it, &field.shape.ty()))
                    }
                    (fields, _) => self.fields(out, fields.iter().zip(values).map(named)),
                }
            }
            _ => out.text += &types.to_json(value, ty),
        }
    }

    fn record(self, out: &mut Writing, values: &[Value], id: RecordId) {
        let record = &self.script.types[id];
        let fields = record.fields.iter().zip(values);
        match values.first() {
            _ if !record.notations.is_empty() => {
                let whole = Value::Record(values.to_vec());
                let quoted = self.script.types.input_json(&whole, &Type::Record(id));
                let bare = quoted.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
                out.text += &cut(bare.unwrap_or(&quoted));
            }
            // What has a state and starts with a text is nearly always a someone with a name.
            Some(Value::Text(name)) if out.depth != Depth::Full && record.has_state() => {
                out.text += &cut(name);
            }
            _ => {
                let is_brief = out.depth == Depth::Brief;
                let told = fields.filter(|(field, _)| !(is_brief && field.is_state));
                return self.fields(out, told.map(named));
            }
        }
        if record.has_state() && out.depth != Depth::Brief {
            out.text.push(' ');
            self.fields(out, fields.filter(|(field, _)| field.is_state).map(named));
        }
    }

    fn fields<'v>(
        self,
        out: &mut Writing,
        fields: impl Iterator<Item = (&'v str, &'v Value, Type)>,
    ) {
        list(out, "()", &fields.collect::<Vec<_>>(), |out, (name, value, ty)| {
            let _ = write!(out.text, "{name}: ");
            self.write(out, value, ty);
        });
    }
}

fn named<'v>((field, value): (&'v Field, &'v Value)) -> (&'v str, &'v Value, Type) {
    (&field.name, value, field.shape.ty())
}

fn list<T>(out: &mut Writing, brackets: &str, items: &[T], write: impl Fn(&mut Writing, &T)) {
    let (open, close) = brackets.split_at(1);
    out.text += open;
    for (index, item) in items.iter().enumerate() {
        if index > 0 {
            out.text += ", ";
            if out.text.len() > out.room {
                let _ = write!(out.text, "… {} more", thousands((items.len() - index) as u64));
                break;
            }
        }
        write(out, item);
    }
    out.text += close;
}

fn cut(text: &str) -> String {
    match text.char_indices().nth(MAX_TEXT_CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// A number in full if that is short, else like `≈1516.67`.
fn rounded(number: Number) -> String {
    let (full, nearest) = (number.to_string(), number.to_f64());
    let magnitude = libm::log10(nearest.abs()).floor() as i32;
    let places = (ROUNDED_DIGITS - 1).saturating_sub(magnitude).clamp(2, 20) as usize;
    match full.split_once('.') {
        Some((_, digits)) if digits.len() > places + 2 && !digits.contains('e') => {
            format!("≈{nearest:.places$}")
        }
        _ => full,
    }
}
