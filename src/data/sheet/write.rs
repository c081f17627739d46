//! A value as the rows of a table, and rows as CSV in which users' text stays text.

use std::sync::LazyLock;

use crate::types::{Type, Types, Value};

/// A type can have more fields than any table has columns. The deeper ones stay together, as JSON.
const MAX_DEPTH: usize = 4;

/// The columns of one type: a record has one for each field, and any other value just one.
pub struct Spread {
    pub columns: Vec<Column>,
}

pub struct Column {
    /// Like `position.x`.
    pub name: String,
    pub ty: Type,
    /// The fields that lead to it.
    path: Vec<usize>,
}

impl Spread {
    /// `name` is for a value that has no fields.
    pub fn new(types: &Types, ty: &Type, name: &str) -> Self {
        let mut spread = Self { columns: Vec::new() };
        spread.add(types, Column { name: name.into(), ty: ty.clone(), path: Vec::new() });
        spread
    }

    fn add(&mut self, types: &Types, whole: Column) {
        let (ty, depth) = (whole.ty.present(), whole.path.len());
        let fields = types.fields_of(ty);
        let is_text = matches!(ty, Type::Record(id) if !types[*id].notations.is_empty() && !types[*id].has_state());
        if fields.is_empty() || depth == MAX_DEPTH || (depth > 0 && (is_text || ty.is_tuple())) {
            return self.columns.push(whole);
        }
        let has_prefix = depth > 0 || ty.is_tuple();
        for (at, (name, ty)) in fields.into_iter().enumerate() {
            let name = if has_prefix { format!("{}.{name}", whole.name) } else { name };
            self.add(types, Column { name, ty, path: [&whole.path[..], &[at]].concat() });
        }
    }

    pub fn names(&self) -> impl Iterator<Item = String> {
        self.columns.iter().map(|column| column.name.clone())
    }

    /// `none` is an empty cell.
    pub fn cells(&self, types: &Types, value: &Value) -> impl Iterator<Item = String> {
        self.columns.iter().map(move |column| match column.of(value) {
            Value::None => String::new(),
            part => types.show(part, &column.ty),
        })
    }
}

impl Column {
    /// Its part of a value, which is `none` if a record on the way is.
    pub fn of<'v>(&self, whole: &'v Value) -> &'v Value {
        self.path.iter().fold(whole, |value, at| match value {
            Value::Record(fields) => &fields[*at],
            _ => &Value::None,
        })
    }
}

/// The header, and then a row for each item of a collection, or one for any other value.
pub fn rows_of(types: &Types, value: &Value, ty: &Type, mut row: impl FnMut(Vec<String>)) {
    if let Type::Map(key, item) = ty.present() {
        let (mut keys, items) = (Spread::new(types, key, "key"), Spread::new(types, item, "value"));
        for column in keys.columns.iter_mut().filter(|it| !it.path.is_empty() && !key.is_tuple()) {
            column.name.insert_str(0, "key.");
        }
        row(keys.names().chain(items.names()).collect());
        let entries = if let Value::Map(entries) = value { &entries[..] } else { &[] };
        for (key, item) in entries {
            row(keys.cells(types, key).chain(items.cells(types, item)).collect());
        }
        return;
    }
    let (item, items) = match (ty.present().item(), value) {
        (Some(item), Value::List(items) | Value::Set(items)) => (item, &items[..]),
        (Some(item), _) => (item, &[][..]),
        (None, _) => (ty, std::slice::from_ref(value)),
    };
    let spread = Spread::new(types, item, "result");
    row(spread.names().collect());
    items.iter().for_each(|item| row(spread.cells(types, item).collect()));
}

static QUOTER: LazyLock<csv_core::Writer> = LazyLock::new(csv_core::Writer::new);

pub fn write_row(out: &mut Vec<u8>, delimiter: u8, cells: impl IntoIterator<Item: AsRef<str>>) {
    let start = out.len();
    for (index, cell) in cells.into_iter().enumerate() {
        out.extend((index > 0).then_some(delimiter));
        match cell.as_ref() {
            cell if is_formula(cell) => quote(out, format!("'{cell}").as_bytes(), delimiter),
            cell => quote(out, cell.as_bytes(), delimiter),
        }
    }
    // An empty line would be no row.
    if out.len() == start {
        out.extend(b"\"\"");
    }
    out.push(b'\n');
}

fn quote(out: &mut Vec<u8>, cell: &[u8], delimiter: u8) {
    if !QUOTER.should_quote(cell) && !cell.contains(&delimiter) {
        return out.extend_from_slice(cell);
    }
    let start = out.len() + 1;
    out.resize(start + 2 * cell.len(), b'"');
    let (_, _, length) = csv_core::quote(cell, &mut out[start..], b'"', b'\\', true);
    out.truncate(start + length);
    out.push(b'"');
}

/// Whether a spreadsheet would work a cell out instead of showing it. A signed number is no formula.
fn is_formula(cell: &str) -> bool {
    let text = cell.trim_start();
    let is_number = || {
        text[1..].starts_with(|first: char| first.is_ascii_digit())
            && text.replace([',', '.', ' '], "").parse::<f64>().is_ok()
    };
    cell.starts_with(['\t', '\r'])
        || text.starts_with(['=', '@', '＝', '＋', '－', '＠'])
        || (text.starts_with(['+', '-']) && !is_number())
}
