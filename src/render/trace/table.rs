//! Writes the rows of an explanation in columns, as they come.

use std::time::{Duration, Instant};

use crate::analysis::explain::{PhraseKind, Row};
use crate::check::tree::{Script, Step};

use crate::render::Style;
use crate::text::{self, Palette, pad, width};

/// So many rows settle the columns' widths, unless they are slower than `PATIENCE` in coming.
const MEASURED_ROWS: usize = 400;
const PATIENCE: Duration = Duration::from_millis(500);

/// The share of the line that the names of items may take before they wrap, in percent.
const BINDINGS_SHARE: usize = 36;

/// However narrow the terminal, a word or two must fit the last column.
const MIN_LAST_COLUMNS: usize = 24;

const GAP: &str = "  ";
const TITLES: [&str; 3] = ["tick", "for", "rule"];

const RULE_COLUMN: usize = 2;

pub struct Table<'a> {
    out: &'a mut dyn FnMut(&str),
    palette: Palette,
    columns: usize,
    has_timeline: bool,
    has_opening: bool,
    /// Only on a terminal may the clock decide: what goes to a file must repeat exactly.
    opened: Option<Instant>,
    waiting: Vec<Row>,
    /// Of the columns before the last; 0 for one that is left out. None until the header is printed.
    widths: Option<[usize; 3]>,
    /// The tick of the last rule, which is not said again.
    tick_above: String,
}

fn has_timeline(steps: &[Step]) -> bool {
    steps.iter().any(|step| match step {
        Step::Timeline(..) => true,
        Step::Each(_, inner) | Step::Repeat(_, inner) => has_timeline(inner),
        _ => false,
    })
}

impl<'a> Table<'a> {
    pub fn new(script: &Script, style: Style, out: &'a mut dyn FnMut(&str)) -> Self {
        Self {
            out,
            palette: style.palette(),
            columns: style.columns(),
            has_timeline: has_timeline(&script.steps),
            has_opening: false,
            opened: style.is_terminal().then(Instant::now),
            waiting: Vec::new(),
            widths: None,
            tick_above: String::new(),
        }
    }

    pub fn add(&mut self, row: Row) {
        if self.widths.is_some() {
            return self.print(&row);
        }
        if row.rules.is_empty() && !self.has_opening && self.waiting.is_empty() {
            return self.print_opening(&row);
        }
        self.waiting.push(row);
        let is_slow = self.opened.is_some_and(|opened| opened.elapsed() > PATIENCE);
        if self.waiting.len() >= MEASURED_ROWS || is_slow {
            self.start();
        }
    }

    pub fn finish(mut self) {
        if self.waiting.is_empty() && self.widths.is_none() {
            (self.out)("no rule fired\n");
        } else if self.widths.is_none() {
            self.start();
        }
    }

    /// The inputs and first values stand above the table, where they have the whole line.
    fn print_opening(&mut self, row: &Row) {
        self.has_opening = true;
        for phrase in &row.phrases {
            let lines = wrapped(&text::safe(&phrase.text), self.columns);
            (self.out)(&(lines.join("\n") + "\n"));
        }
        (self.out)("\n");
    }

    fn start(&mut self) {
        let rows = std::mem::take(&mut self.waiting);
        let room = self.columns * BINDINGS_SHARE / 100;
        let mut widths = [if self.has_timeline { TITLES[0].len() } else { 0 }, 0, TITLES[2].len()];
        for row in &rows {
            for (widest, lines) in widths.iter_mut().zip(cells(row, room)) {
                *widest = lines.iter().map(|line| width(line)).fold(*widest, usize::max);
            }
        }
        self.widths = Some(widths);
        let titles = TITLES.iter().zip(widths).filter(|(_, width)| *width > 0);
        let header: String = titles.map(|(title, width)| pad(title, width) + GAP).collect();
        (self.out)(&(self.palette.bold(&(header + "what happened")) + "\n"));
        rows.iter().for_each(|row| self.print(row));
    }

    fn print(&mut self, row: &Row) {
        let palette = self.palette;
        let mut cells = cells(row, self.columns * BINDINGS_SHARE / 100);
        let Some(widths) = &mut self.widths else { return };
        // A later row that needs more room moves the columns from there on.
        for (widest, lines) in widths.iter_mut().zip(&cells) {
            *widest = lines.iter().map(|line| width(line)).fold(*widest, usize::max);
        }
        if !row.rules.is_empty()
            && std::mem::replace(&mut self.tick_above, row.ticks.clone()) == row.ticks
        {
            cells[0].clear();
        }
        let used: usize =
            widths.iter().filter(|width| **width > 0).map(|width| width + GAP.len()).sum();
        let room = self.columns.saturating_sub(used).max(MIN_LAST_COLUMNS);
        let mut phrases: Vec<(PhraseKind, String)> =
            row.phrases.iter().map(|it| (it.kind, text::safe(&it.text).into_owned())).collect();
        if row.is_stretch {
            let changes = phrases.extract_if(.., |(kind, _)| *kind != PhraseKind::Note);
            let lines = packed(changes.map(|(_, text)| text), room);
            phrases.extend(lines.into_iter().map(|line| (PhraseKind::Changed, line)));
        }
        // What goes to a file keeps each change on one line, where a search can find it.
        let room = if self.opened.is_some() { room } else { usize::MAX };
        let mut last = Vec::new();
        for (kind, text) in phrases {
            last.extend(wrapped(&text, room).iter().map(|line| match kind {
                PhraseKind::Rose => palette.green(line),
                PhraseKind::Fell => palette.red(line),
                PhraseKind::Changed => line.clone(),
                PhraseKind::Note => palette.dim(line),
            }));
        }
        for index in 0..cells.iter().map(Vec::len).fold(last.len(), usize::max) {
            let mut line = String::new();
            for (column, (lines, columns)) in
                cells.iter().zip(*widths).enumerate().filter(|it| it.1.1 > 0)
            {
                let text = lines.get(index).map_or("", String::as_str);
                line += &match column {
                    RULE_COLUMN if row.rules.is_empty() => palette.dim(text),
                    RULE_COLUMN => palette.cyan(text),
                    _ => text.to_owned(),
                };
                line += &" ".repeat(columns - width(text) + GAP.len());
            }
            line += last.get(index).map_or("", String::as_str);
            (self.out)(&format!("{}\n", line.trim_end()));
        }
    }
}

/// The lines of the tick, items and rule columns.
fn cells(row: &Row, bindings_room: usize) -> [Vec<String>; 3] {
    let bindings = row.bindings.iter().map(|it| text::safe(it).into_owned());
    let bindings =
        packed(bindings, bindings_room).into_iter().flat_map(|line| match line.split_once(" = ") {
            Some((name, value))
                if width(&line) > bindings_room && width(value) + GAP.len() <= bindings_room =>
            {
                vec![format!("{name} ="), format!("{GAP}{value}")]
            }
            _ => wrapped(&line, bindings_room),
        });
    let mut rules: Vec<String> = row.rules.iter().map(|(_, name)| row.indent() + name).collect();
    if rules.is_empty() {
        rules.push(Row::BETWEEN_RULES.into());
    }
    [vec![row.ticks.clone()], bindings.collect(), rules]
}

/// The pieces, parted by commas, on as few lines as hold them.
fn packed(pieces: impl Iterator<Item = String>, room: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for piece in pieces {
        match lines.last_mut() {
            Some(line) if width(line) + ", ".len() + width(&piece) <= room => {
                line.extend([", ", &piece])
            }
            _ => lines.push(piece),
        }
    }
    lines
}

/// Broken at spaces, with the later lines indented.
fn wrapped(text: &str, room: usize) -> Vec<String> {
    if width(text) <= room {
        return vec![text.to_owned()];
    }
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if width(line) + 1 + width(word) <= room => line.extend([" ", word]),
            Some(_) => lines.push(format!("{GAP}{word}")),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}
