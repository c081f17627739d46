//! Between the protocol's places, in UTF-16 columns, and ours, in bytes.

use houserules::editor::{SourceFile, Span};
use lsp_types::{Position, Range};

pub fn position(file: &SourceFile, offset: usize) -> Position {
    let place = file.position(offset);
    Position::new(place.line as u32, place.utf16_column as u32)
}

pub fn range(file: &SourceFile, span: Span) -> Range {
    Range::new(position(file, span.start as usize), position(file, span.end as usize))
}

/// A position past the end of its line or of the file is taken to be at that end.
pub fn offset(file: &SourceFile, position: Position) -> usize {
    file.offset_of_utf16(position.line as usize, position.character as usize)
}
