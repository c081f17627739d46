//! Between the protocol's places (URIs, UTF-16 columns) and ours (paths, bytes).

use std::fmt::Write;
use std::path::PathBuf;

use houserules::internals::source::{SourceFile, Span};
use lsp_types::{Position, Range, Uri};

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

/// The path of a `file:` URI.
pub fn path_of(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file:")?;
    let rest = rest
        .strip_prefix("//localhost")
        .or_else(|| rest.strip_prefix("//").filter(|path| path.starts_with('/')))
        .unwrap_or(rest);
    let mut parts = rest.split('%');
    let mut bytes = parts.next()?.as_bytes().to_vec();
    for part in parts {
        let (digits, plain) = part.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(plain.bytes());
    }
    let path = String::from_utf8(bytes).ok()?;
    let has_drive = cfg!(windows) && path.as_bytes().get(2) == Some(&b':');
    Some(PathBuf::from(if has_drive { &path[1..] } else { &path }))
}

pub fn uri_of(path: &str) -> Option<Uri> {
    let path = if cfg!(windows) {
        path.trim_start_matches(r"\\?\").replace('\\', "/")
    } else {
        path.into()
    };
    let mut uri = String::from(if path.starts_with('/') { "file://" } else { "file:///" });
    for byte in path.bytes() {
        match byte {
            b'/' | b'-' | b'.' | b'_' | b'~' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => {
                uri.push(byte.into())
            }
            _ => write!(uri, "%{byte:02X}").ok()?,
        }
    }
    uri.parse().ok()
}
