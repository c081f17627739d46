//! Works out a table's decimal mark from the numbers that could only have been written with one.

use houserules::internals::data::Decimal;
use houserules::internals::source::Diagnostic;

use super::columns::NumberKind;
use super::{Cells, Records};

/// Looks at the rows that have come already, in the columns that hold numbers.
pub fn decimal(
    file: &str,
    records: &Records,
    delimiter: u8,
    columns: &[(usize, NumberKind)],
    warnings: &mut Vec<Diagnostic>,
) -> Decimal {
    // A semicolon is the delimiter where the comma has another job.
    let mut decimal = if delimiter == b';' { Decimal::Unknown } else { Decimal::LikelyPoint };
    if columns.is_empty() {
        return decimal;
    }
    let (mut ahead, mut cells) = (records.preview(), Cells::new(delimiter));
    let (mut hint, mut doubt) = (None, None);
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
            if doubt.is_none()
                && kind == NumberKind::Any
                && cell.contains('.')
                && Decimal::fits_either(cell)
            {
                doubt = Some(may_be_thousands(file, record.line, cell));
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
    warnings.extend(doubt.filter(|_| decimal == Decimal::LikelyPoint));
    decimal
}

fn may_be_thousands(file: &str, line: u64, cell: &str) -> Diagnostic {
    let message = format!(
        "{file}, line {line}: `{cell}` is read as a fraction, but its point may mark thousands"
    );
    let whole = cell.replace('.', "");
    Diagnostic::warning("ambiguous-number", message)
        .note("every number with a point has three digits after it")
        .help(format!("pass `--decimal comma` for {whole}, or `--decimal point` for {cell}"))
}
