//! A result as people read it.

use super::Style;
use super::columns::{self, Align};
use crate::text::{json, safe_lines};
use crate::types::{Type, Types, Value};

/// A text without its quotes, or else JSON. On a terminal, a list of records is a table.
pub fn result(types: &Types, result: &Value, ty: &Type, style: Style) -> String {
    let table = style.is_terminal().then(|| as_table(types, result, ty, style));
    table.flatten().unwrap_or_else(|| match types.to_json(result, ty) {
        written if !written.starts_with('"') => json::safe(written) + "\n",
        _ if style.is_terminal() => format!("{}\n", safe_lines(&types.show(result, ty))),
        _ => types.show(result, ty) + "\n",
    })
}

/// A list of records, if it has any, with a column for each field.
fn as_table(types: &Types, result: &Value, ty: &Type, style: Style) -> Option<String> {
    let (Value::List(items) | Value::Set(items)) = result else { return None };
    let item = ty.present().item()?;
    // A record that is written in its notation reads best in it.
    let is_text = matches!(item, Type::Record(id) if !types[*id].notations.is_empty() && !types[*id].has_state());
    let fields = types.fields_of(item);
    if items.is_empty() || fields.is_empty() || is_text || item.is_tuple() {
        return None;
    }
    let align = |ty: &Type| match ty.present() {
        Type::Int | Type::Number => Align::Right,
        _ => Align::Left,
    };
    let columns: Vec<_> = fields.iter().map(|(name, ty)| (name.as_str(), align(ty))).collect();
    let row = |item: &Value| match item {
        Value::Record(values) => {
            values.iter().zip(&fields).map(|(value, (_, ty))| types.show(value, ty)).collect()
        }
        _ => Vec::new(),
    };
    Some(columns::render(&columns, &items.iter().map(row).collect::<Vec<_>>(), style.palette()))
}
