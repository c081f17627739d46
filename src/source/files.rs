//! The texts that spans point into, and the one line index.

use std::sync::Arc;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

/// A range of bytes in one file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, start: usize, end: usize) -> Self {
        let narrow = |offset| u32::try_from(offset).unwrap_or(u32::MAX);
        Self { file, start: narrow(start), end: narrow(end) }
    }

    /// The smallest span that covers both.
    pub fn to(self, other: Span) -> Span {
        Span { start: self.start.min(other.start), end: self.end.max(other.end), ..self }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A place in a file. Everything counts from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    /// In code points.
    pub column: usize,
    pub utf16_column: usize,
}

#[derive(Debug)]
pub struct SourceFile {
    pub name: String,
    /// As it was given, a BOM included.
    pub text: String,
    line_starts: Vec<usize>,
}

impl SourceFile {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let text: String = text.into();
        let bytes = text.as_bytes();

        let first = text.len() - text.strip_prefix('\u{feff}').unwrap_or(&text).len();
        let lone_returns =
            text.match_indices('\r').filter(|(at, _)| bytes.get(at + 1) != Some(&b'\n'));
        let later = text.match_indices('\n').chain(lone_returns).map(|(at, _)| at + 1);
        let mut line_starts: Vec<usize> = std::iter::once(first).chain(later).collect();
        line_starts.sort_unstable();
        Self { name: name.into(), text, line_starts }
    }

    pub fn line_count(&self) -> usize {
        self.line_starts.len()
    }

    /// The bytes of a line, without its line end. A line past the last is empty.
    pub fn line_range(&self, line: usize) -> std::ops::Range<usize> {
        let start_of = |line| self.line_starts.get(line).copied().unwrap_or(self.text.len());
        let (start, next) = (start_of(line), start_of(line.saturating_add(1)));
        start..start + self.text[start..next].trim_end_matches(['\r', '\n']).len()
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset).max(self.line_starts[0]);
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        let before = &self.text[self.line_starts[line]..offset];
        Position {
            line,
            column: before.chars().count(),
            utf16_column: before.encode_utf16().count(),
        }
    }

    /// The byte offset of an editor's position, clamped to its line and to the file.
    pub fn offset_of_utf16(&self, line: usize, utf16_column: usize) -> usize {
        let range = self.line_range(line);
        let mut units = 0;
        for (at, character) in self.text[range.clone()].char_indices() {
            units += character.len_utf16();
            if units > utf16_column {
                return range.start + at;
            }
        }
        range.end
    }
}

/// A script and the files that it uses. The script itself is the first.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<Arc<SourceFile>>,
}

impl Sources {
    pub fn add(&mut self, name: impl Into<String>, text: impl Into<String>) -> FileId {
        self.files.push(Arc::new(SourceFile::new(name, text)));
        FileId(self.files.len() as u32 - 1)
    }

    /// Adds a file that others have too, unless it is here already.
    pub fn share(&mut self, file: &Arc<SourceFile>) -> FileId {
        let known = self.files.iter().position(|it| Arc::ptr_eq(it, file));
        FileId(known.unwrap_or_else(|| {
            self.files.push(file.clone());
            self.files.len() - 1
        }) as u32)
    }

    pub fn file(&self, id: FileId) -> &Arc<SourceFile> {
        &self.files[id.0 as usize]
    }

    pub fn files(&self) -> impl Iterator<Item = (FileId, &Arc<SourceFile>)> {
        (0..).map(FileId).zip(&self.files)
    }

    pub fn text(&self, span: Span) -> &str {
        self.file(span.file).text.get(span.range()).unwrap_or_default()
    }
}
