//! Columns: aligned for a terminal, or named for a spreadsheet.

use std::collections::HashSet;

use crate::text::{self, Palette};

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
            *width = text::width(&text::safe(cell)).max(*width);
        }
    }
    let line = |row: &[String]| {
        let cells = row.iter().zip(&widths).zip(columns).map(|((cell, width), (_, align))| {
            let cell = text::safe(cell);
            let gap = " ".repeat(width - text::width(&cell));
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

/// Renames a column that has the name of an answer's, since programs find the answers by name.
pub fn apart_from_answers(header: &[String], answers: &[String]) -> Vec<String> {
    let mut taken: HashSet<String> =
        header.iter().chain(answers).map(|name| name.to_lowercase()).collect();
    let mut number = 1;
    let rename = |name: &String| {
        if answers.iter().all(|answer| answer.to_lowercase() != name.to_lowercase()) {
            return name.clone();
        }
        let mut new = format!("input_{name}");
        while !taken.insert(new.to_lowercase()) {
            number += 1;
            new = format!("input_{name}_{number}");
        }
        new
    };
    header.iter().map(rename).collect()
}
