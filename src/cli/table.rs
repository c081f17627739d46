//! Aligned columns for a terminal.

use super::terminal::{self, Palette};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    Left,
    Right,
}

/// The rows under a bold header, each line ending in a newline. Cells are made safe here.
pub fn render(columns: &[(&str, Align)], rows: &[Vec<String>], palette: Palette) -> String {
    let header: Vec<String> = columns.iter().map(|(title, _)| (*title).to_owned()).collect();
    let mut widths = vec![0; columns.len()];
    for row in std::iter::once(&header).chain(rows) {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = terminal::width(&terminal::safe(cell)).max(*width);
        }
    }
    let line = |row: &[String]| {
        let cells = row.iter().zip(&widths).zip(columns).map(|((cell, width), (_, align))| {
            let cell = terminal::safe(cell);
            let gap = " ".repeat(width - terminal::width(&cell));
            match align {
                Align::Left => format!("{cell}{gap}"),
                Align::Right => format!("{gap}{cell}"),
            }
        });
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    let mut text = palette.bold(&line(&header)) + "\n";
    for row in rows {
        text += &line(row);
        text.push('\n');
    }
    text
}
