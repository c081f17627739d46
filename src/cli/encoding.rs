//! Turns a file's bytes into UTF-8. A BOM or `--encoding` says how; nothing is guessed.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::failure::Failure;
use crate::text::reason;

/// Stands for bytes that the encoding has no character for. It is never UTF-8, so the row that
/// holds it is refused, and no other.
const MALFORMED: u8 = 0xff;

const BLOCK_BYTES: usize = 1 << 18;

/// This many bytes tell what a file is.
const LONGEST_MARK: usize = 4;

/// How files that hold no text start, and what to do about them.
const NOT_TEXT: [(&[u8], &str); 3] = [
    (b"PK\x03\x04", "a workbook or a zip archive; name it .xlsx or .ods, or save the sheet as CSV"),
    (b"\xd0\xcf\x11\xe0", "a workbook; name it .xls, or save the sheet as CSV"),
    (b"\x1f\x8b", "compressed; unpack it first"),
];

/// Parses `--encoding`.
pub fn encoding_named(word: &str) -> Result<&'static Encoding, String> {
    let word = word.to_ascii_lowercase();
    let label = match word.as_str() {
        "cp949" | "ms949" | "uhc" => "windows-949",
        "cp932" | "shift-jis" => "shift_jis",
        "cp936" => "gbk",
        "cp950" => "big5",
        "latin-1" => "latin1",
        "mac-roman" | "macroman" => "macintosh",
        "utf-8-sig" => "utf-8",
        "utf16" | "utf16le" | "utf-16-le" => "utf-16le",
        "utf16be" | "utf-16-be" => "utf-16be",
        other => other,
    };
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or_else(|| "write a name like utf-8, utf-16le, windows-1252, cp949 or shift_jis".into())
}

/// The whole text of the file `name`, without a BOM.
pub fn decode(
    name: &str,
    bytes: Vec<u8>,
    encoding: Option<&'static Encoding>,
) -> Result<String, Failure> {
    let mut text = bytes;
    match announced(name, &text, encoding)? {
        (found, mark) if found == UTF_8 => drop(text.drain(..mark)),
        _ => {
            let bytes = Box::new(Cursor::new(std::mem::take(&mut text)));
            decoded(name, bytes, encoding)?.read_to_end(&mut text).map_err(unreadable(name))?;
        }
    }
    String::from_utf8(text).map_err(|error| {
        let good = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = good.iter().filter(|byte| **byte == b'\n').count() + 1;
        let encoding = encoding.unwrap_or(UTF_8).name();
        let message = format!("{name}, line {line}: this is not {encoding} text");
        Failure::usage("unknown-encoding", message).help(
            "name its encoding, like `--encoding windows-1252` or `--encoding cp949`, or save it as UTF-8",
        )
    })
}

/// A stream as UTF-8 without a BOM. It waits for no more than a line, so that a pipe is answered.
pub fn decoded(
    name: &str,
    source: Box<dyn Read + Send>,
    encoding: Option<&'static Encoding>,
) -> Result<Box<dyn Read + Send>, Failure> {
    let mut start = Vec::new();
    let mut source = BufReader::with_capacity(BLOCK_BYTES, source);
    while start.len() < LONGEST_MARK && !start.ends_with(b"\n") {
        let count = source.fill_buf().and_then(|mut it| it.read_to_end(&mut start));
        let count = count.map_err(unreadable(name))?;
        source.consume(count);
        if count == 0 {
            break;
        }
    }
    let (encoding, mark) = announced(name, &start, encoding)?;
    let source = Box::new(Cursor::new(start.split_off(mark)).chain(source.into_inner()));
    if encoding == UTF_8 {
        return Ok(source);
    }
    let decoder = Some(encoding.new_decoder_without_bom_handling());
    Ok(Box::new(Transcoder {
        source,
        decoder,
        raw: vec![0; BLOCK_BYTES],
        ready: Cursor::default(),
    }))
}

fn unreadable(name: &str) -> impl Fn(io::Error) -> Failure {
    move |why| Failure::usage("cannot-read", format!("cannot read {name}: {}", reason(&why)))
}

/// The encoding of a file that starts so, and the length of its BOM.
fn announced(
    name: &str,
    start: &[u8],
    encoding: Option<&'static Encoding>,
) -> Result<(&'static Encoding, usize), Failure> {
    let refuse = |why: String| Failure::usage("unknown-encoding", why);
    if let Some((_, what)) = NOT_TEXT.iter().find(|(mark, _)| start.starts_with(mark)) {
        return Err(refuse(format!("{name} is {what}")));
    }
    Ok(match (Encoding::for_bom(start), encoding, start) {
        (_, _, [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..]) => {
            return Err(refuse(format!("{name} is UTF-32; save it as UTF-8")));
        }
        (Some(marked), _, _) => marked,
        (None, Some(given), _) => (given, 0),
        // No text in another encoding has a zero for every second byte.
        (None, None, [1..=255, 0, 1..=255, 0, ..]) => (UTF_16LE, 0),
        (None, None, [0, 1..=255, 0, 1..=255, ..]) => (UTF_16BE, 0),
        (None, None, _) => (UTF_8, 0),
    })
}

struct Transcoder {
    source: Box<dyn Read + Send>,
    /// Gone once the source has ended.
    decoder: Option<Decoder>,
    raw: Vec<u8>,
    ready: Cursor<Vec<u8>>,
}

impl Read for Transcoder {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.ready.read(buffer)?;
            let Some(decoder) = self.decoder.as_mut().filter(|_| count == 0 && !buffer.is_empty())
            else {
                return Ok(count);
            };
            let length = self.source.read(&mut self.raw)?;
            let (mut raw, is_last) = (&self.raw[..length], length == 0);
            self.ready.set_position(0);
            let text = self.ready.get_mut();
            text.clear();
            let mut piece = [0; 4096];
            loop {
                let (result, read, written) =
                    decoder.decode_to_utf8_without_replacement(raw, &mut piece, is_last);
                text.extend_from_slice(&piece[..written]);
                raw = &raw[read..];
                match result {
                    DecoderResult::InputEmpty => break,
                    DecoderResult::OutputFull => {}
                    DecoderResult::Malformed(..) => text.push(MALFORMED),
                }
            }
            if is_last {
                self.decoder = None;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn how_the_bytes_arrive_changes_nothing() {
        let text = "a,체\r\n𝄞\n";
        let wide: Vec<u8> =
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for size in 1..6 {
            let nothing: Box<dyn Read + Send> = Box::new(io::empty());
            let pieces = wide.chunks(size).map(|piece| Cursor::new(piece.to_vec()));
            let pipe = pieces.fold(nothing, |all, piece| Box::new(all.chain(piece)));
            assert_eq!(io::read_to_string(decoded("wide", pipe, None).unwrap()).unwrap(), text);
        }
    }
}
