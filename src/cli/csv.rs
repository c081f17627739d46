//! Writes rows of CSV in which users' text stays text.

use std::borrow::Cow;
use std::sync::LazyLock;

static WRITER: LazyLock<csv_core::Writer> = LazyLock::new(csv_core::Writer::new);

pub fn write_row<'a>(out: &mut Vec<u8>, cells: impl IntoIterator<Item = Cow<'a, str>>) {
    for (index, mut cell) in cells.into_iter().enumerate() {
        if is_formula(&cell) {
            cell.to_mut().insert(0, '\'');
        }
        out.extend((index > 0).then_some(b','));
        quote(out, cell.as_bytes());
    }
    out.push(b'\n');
}

fn quote(out: &mut Vec<u8>, cell: &[u8]) {
    if !WRITER.should_quote(cell) {
        return out.extend_from_slice(cell);
    }
    let start = out.len() + 1;
    out.resize(start + 2 * cell.len(), b'"');
    let (_, _, length) = csv_core::quote(cell, &mut out[start..], b'"', b'\\', true);
    out.truncate(start + length);
    out.push(b'"');
}

/// JSON as a cell holds it: a string without its quotes, and nothing for `null`.
pub fn bare(json: &str) -> Cow<'_, str> {
    match json.as_bytes() {
        b"null" => "".into(),
        [b'"', ..] => serde_json::from_str::<String>(json).map_or(json.into(), Cow::Owned),
        _ => json.into(),
    }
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
