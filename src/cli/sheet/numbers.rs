//! Works out a table's decimal mark from the numbers that could only have been written with one.

use houserules::internals::data::Decimal;

use super::columns::NumberKind;
use super::{Cells, Records};

/// Looks at the rows that have come already, in the columns that hold numbers.
pub fn decimal(records: &Records, delimiter: u8, columns: &[(usize, NumberKind)]) -> Decimal {
    // A semicolon is the delimiter where the comma has another job.
    let mut decimal = if delimiter == b';' { Decimal::Unknown } else { Decimal::LikelyPoint };
    if columns.is_empty() {
        return decimal;
    }
    let (mut ahead, mut cells) = (records.preview(), Cells::new(delimiter));
    let mut hint = None;
    while let Some((record, bytes)) = ahead.ready_record() {
        let Ok(row) = record.text(bytes) else { continue };
        let (text, ends) = cells.split(row);
        for &(column, kind) in columns.iter().filter(|(column, _)| *column < ends.len()) {
            let start = column.checked_sub(1).map_or(0, |before| ends[before]);
            let Ok(cell) = std::str::from_utf8(&text[start..ends[column]]) else { continue };
            let cell = cell.trim();
            if !cell.contains(['.', ',']) {
                continue;
            }
            if let Some(shown) = Decimal::shown_by(cell) {
                return shown;
            }
            // One `1,234` where a whole number belongs may be a slip. Two are a habit.
            let implied = if cell.contains(',') { Decimal::Point } else { Decimal::Comma };
            let is_usual = implied == Decimal::Point || delimiter == b';';
            if kind == NumberKind::Whole && is_usual && !cell.ends_with("000") {
                decimal = if hint == Some(implied) { implied } else { decimal };
                hint.get_or_insert(implied);
            }
        }
    }
    decimal
}
