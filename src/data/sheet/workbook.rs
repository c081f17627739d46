//! Reads the sheets of a workbook, and writes each as CSV that leaves nothing in doubt.

use std::fmt::Write;
use std::io::Cursor;

use calamine::{Data, ExcelDateTime, Range, Reader, SheetType, SheetVisible};

use crate::source::Worksheet;

/// From here on a double in a spreadsheet has lost some whole digits.
const MOST_WHOLE: f64 = 1e15;

/// The error says why the bytes are no workbook.
pub fn worksheets(bytes: &[u8]) -> Result<Vec<Worksheet>, String> {
    let mut book = calamine::open_workbook_auto_from_rs(Cursor::new(bytes))
        .map_err(|_| "it is no workbook, or one that is damaged or has a password")?;
    let mut sheets = book.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    let read = |sheet: calamine::Sheet| {
        let damaged = |why| format!("its sheet `{}` cannot be read: {why}", sheet.name);
        let cells = book.worksheet_range(&sheet.name).map_err(damaged)?;
        let csv = to_csv(&cells, &book.worksheet_formula(&sheet.name).map_err(damaged)?);
        Ok(Worksheet { name: sheet.name, is_hidden: sheet.visible != SheetVisible::Visible, csv })
    };
    sheets.into_iter().map(read).collect()
}

/// It starts at `A1`, so that lines and columns count as the spreadsheet does.
fn to_csv(cells: &Range<Data>, formulas: &Range<String>) -> String {
    let ends = [cells.end(), formulas.end()].into_iter().flatten();
    let Some((rows, columns)) = ends.reduce(|a, b| (a.0.max(b.0), a.1.max(b.1))) else {
        return String::new();
    };
    let mut csv = String::new();
    for row in 0..=rows {
        let start = csv.len();
        for column in 0..=columns {
            csv.extend((column > 0).then_some(','));
            match (cells.get_value((row, column)), formulas.get_value((row, column))) {
                // A program wrote the formula, and no spreadsheet has worked it out.
                (None | Some(Data::Empty), Some(formula)) if !formula.is_empty() => {
                    write_text(&mut csv, &format!("={}", formula.trim_start_matches("of:=")))
                }
                (Some(cell), _) => write_cell(&mut csv, cell),
                (None, _) => {}
            }
        }
        if csv.len() - start == columns as usize {
            csv.truncate(start);
        }
        csv.push('\n');
    }
    csv
}

fn write_cell(csv: &mut String, cell: &Data) {
    match cell {
        Data::String(text) | Data::DurationIso(text) => write_text(csv, text),
        Data::Float(number) => write_number(csv, *number),
        Data::DateTime(time) => write_time(csv, time),
        other => _ = write!(csv, "{other}"),
    }
}

fn write_text(csv: &mut String, text: &str) {
    let space = if text.contains('.') && text.parse::<f64>().is_ok() { " " } else { "" };
    _ = write!(csv, "\"{space}{}\"", text.replace('"', "\"\""));
}

/// To the 15 digits that a spreadsheet shows, so that its `0.1 + 0.2` is 0.3.
fn write_number(csv: &mut String, number: f64) {
    let shown = format!("{number:.14e}").parse().unwrap_or(number);
    _ = if shown.abs() < MOST_WHOLE { write!(csv, "{shown}") } else { write!(csv, "{shown:E}") };
}

fn write_time(csv: &mut String, time: &ExcelDateTime) {
    if time.is_duration() || time.as_f64() < 1.0 {
        let seconds = (time.as_f64().abs() * 86_400.0).round() as u64;
        let sign = if time.as_f64() < 0.0 { "-" } else { "" };
        _ = write!(csv, "{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
        return;
    }
    let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
    _ = write!(csv, "{year:04}-{month:02}-{day:02}");
    if (hour, minute, second) != (0, 0, 0) {
        _ = write!(csv, " {hour:02}:{minute:02}:{second:02}");
    }
}
