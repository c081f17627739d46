//! Cuts out the few lines that a diagnostic points at, in a form that miette draws correctly.
//!
//! miette never sees the file itself: it panics on very long lines, counts columns in bytes, prints
//! control characters raw, and knows neither a BOM nor a lone CR.

use std::ops::{Range, RangeInclusive};

use crate::source::{FileId, Label, Position, SourceFile, Sources};
use miette::{LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};

use crate::render::Style;
use crate::text;

/// A line of up to this many characters is shown whole, if the terminal has room.
const MAX_LINE_CHARACTERS: usize = 120;

/// What stands left of a line: its number, a bar, and perhaps an indent.
const GUTTER_COLUMNS: usize = 10;

/// Of a longer line, this many characters are shown on each side of a label's ends.
const WINDOW_CHARACTERS: usize = 30;

/// Of a label over more lines than this, only the first line is shown.
const MAX_LABEL_LINES: usize = 4;

/// Labels at most this many lines apart share an excerpt.
const MAX_LINES_APART: usize = 2;

/// A label may quote a value of any size; past this it is cut.
const MAX_LABEL_COLUMNS: usize = 200;

const TAB: &str = "    ";

/// Some consecutive lines of one file.
#[derive(Debug)]
pub struct Excerpt {
    name: String,
    text: String,
    first_line: usize,
    /// Of the first label, in the file.
    place: Position,
    /// Their spans are in `text`.
    pub labels: Vec<LabeledSpan>,
}

/// A label whose span is known to lie in its file.
struct Mark<'a> {
    file: FileId,
    bytes: Range<usize>,
    lines: RangeInclusive<usize>,
    text: &'a str,
}

impl<'a> Mark<'a> {
    fn new(label: &'a Label, file: &SourceFile) -> Self {
        let text = &file.text;
        let mut start =
            text.floor_char_boundary(label.span.start as usize).max(file.line_range(0).start);
        if start == text.len() && text.ends_with(['\r', '\n']) {
            // The end of the file is shown after its last word, not on an empty line.
            start = text.trim_end().len();
        }
        let first = file.position(start).line;
        let first_line = file.line_range(first);
        start = start.min(first_line.end);
        let end = text.floor_char_boundary(label.span.end as usize).max(start);
        let mut end = start + text[start..end].trim_end_matches(['\r', '\n']).len();
        if file.position(end).line - first >= MAX_LABEL_LINES {
            end = first_line.end;
        }
        let lines = first..=file.position(end).line;
        Self { file: label.span.file, bytes: start..end, lines, text: &label.text }
    }

    fn is_near(&self, other: &Mark) -> bool {
        self.file == other.file
            && *self.lines.start() <= other.lines.end() + MAX_LINES_APART
            && *other.lines.start() <= self.lines.end() + MAX_LINES_APART
    }

    /// miette would push the second of two such underlines aside.
    fn overlaps(&self, other: &Mark) -> bool {
        self.bytes.start < other.bytes.end.max(other.bytes.start + 1)
            && other.bytes.start < self.bytes.end.max(self.bytes.start + 1)
    }
}

impl Excerpt {
    /// The excerpts that show all the labels, the first label's first.
    pub fn around(labels: &[Label], sources: &Sources, style: Style) -> Vec<Excerpt> {
        let mut groups: Vec<Vec<Mark>> = Vec::new();
        for label in labels {
            let Some((_, file)) = sources.files().nth(label.span.file.0 as usize) else { continue };
            let mark = Mark::new(label, file);
            let fits = |group: &&mut Vec<Mark>| {
                group.iter().any(|other| other.is_near(&mark))
                    && !group.iter().any(|other| other.overlaps(&mark))
            };
            match groups.iter_mut().find(fits) {
                Some(group) => group.push(mark),
                None => groups.push(vec![mark]),
            }
        }
        // A terminal would wrap the line, and its underline would then point at something else.
        let room = style.terminal_columns.map(|columns| columns.saturating_sub(GUTTER_COLUMNS));
        let room = room.unwrap_or(usize::MAX).min(MAX_LINE_CHARACTERS);
        groups.iter().map(|marks| Self::of(marks, sources.file(marks[0].file), room)).collect()
    }

    fn of(marks: &[Mark], file: &SourceFile, room: usize) -> Self {
        let first_line = marks.iter().map(|mark| *mark.lines.start()).min().unwrap_or(0);
        let last_line = marks.iter().map(|mark| *mark.lines.end()).max().unwrap_or(0);
        let mut ends: Vec<usize> =
            marks.iter().flat_map(|mark| [mark.bytes.start, mark.bytes.end]).collect();
        ends.sort_unstable();
        let mut text = String::new();
        // Where each shown offset of the file went in `text`, in ascending order.
        let mut moved = Vec::new();
        for line in first_line..=last_line {
            let line = file.line_range(line);
            let mut shown_to = line.start;
            for window in windows(&file.text, line.clone(), &ends, room) {
                if window.start > shown_to {
                    text.push('…');
                }
                for (at, character) in file.text[window.clone()].char_indices() {
                    moved.push((window.start + at, text.len()));
                    match character {
                        '\t' => text += TAB,
                        _ => text += &text::safe(character.encode_utf8(&mut [0; 4])),
                    }
                }
                moved.push((window.end, text.len()));
                shown_to = window.end;
            }
            text += if shown_to < line.end { "…\n" } else { "\n" };
        }
        let find = |offset| moved.iter().find(|(from, _)| *from >= offset).map_or(0, |(_, to)| *to);
        let label = |(index, mark): (usize, &Mark)| {
            let words = text::shorten(&text::safe(mark.text), MAX_LABEL_COLUMNS).into_owned();
            let words = (!words.is_empty()).then_some(words);
            let span = find(mark.bytes.start)..find(mark.bytes.end);
            match index {
                0 => LabeledSpan::new_primary_with_span(words, span),
                _ => LabeledSpan::new_with_span(words, span),
            }
        };
        Self {
            name: text::safe(&file.name).into_owned(),
            labels: marks.iter().enumerate().map(label).collect(),
            place: file.position(marks[0].bytes.start),
            text,
            first_line,
        }
    }
}

/// The parts of a line to show, given the offsets, in ascending order, that must be in them.
fn windows(text: &str, line: Range<usize>, ends: &[usize], room: usize) -> Vec<Range<usize>> {
    if text[line.clone()].chars().nth(room).is_none() {
        return vec![line];
    }
    let mut ends: Vec<usize> =
        ends.iter().copied().filter(|end| (line.start..=line.end).contains(end)).collect();
    if ends.is_empty() {
        ends.push(line.start);
    }
    let mut windows: Vec<Range<usize>> = Vec::new();
    for at in ends {
        let before = text[line.start..at].char_indices().nth_back(WINDOW_CHARACTERS - 1);
        let after = text[at..line.end].char_indices().nth(WINDOW_CHARACTERS);
        let start = line.start + before.map_or(0, |(offset, _)| offset);
        let end = after.map_or(line.end, |(offset, _)| at + offset);
        match windows.last_mut() {
            Some(last) if start <= last.end => last.end = end,
            _ => windows.push(start..end),
        }
    }
    windows
}

impl SourceCode for Excerpt {
    /// miette asks with no lines of context only to learn the place for its header.
    fn read_span<'a>(
        &'a self,
        _: &SourceSpan,
        lines_before: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let (line, column) = match lines_before {
            0 => (self.place.line, self.place.column),
            _ => (self.first_line, 0),
        };
        let (name, text) = (self.name.clone(), self.text.as_bytes());
        let (span, lines) = ((0..text.len()).into(), self.text.lines().count());
        Ok(Box::new(MietteSpanContents::new_named(name, text, span, line, column, lines)))
    }
}
