//! Cuts a stream into rows, and knows the line of each. A broken row takes no other with it.

use std::borrow::Cow;
use std::io::{self, Read};
use std::ops::Range;

use crate::source::{Diagnostic, Help};
use memchr::{memchr, memchr2};

/// A row is held whole while it runs, by each thread. A deck of a million cards is a tenth of this.
pub const MAX_ROW_BYTES: usize = 64 << 20;

/// A quote still open after this many bytes of later lines was never meant to open. Spreadsheets
/// keep a cell to 32,767 characters.
const MAX_QUOTED_BYTES: usize = 1 << 20;

/// How much is asked for at once.
const BLOCK_BYTES: usize = 1 << 18;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Flaw {
    TooLong,
    Quotes,
}

#[derive(Clone, Copy, Debug)]
pub struct Record {
    /// Where it starts, from 1.
    pub line: u64,
    /// In the stream.
    pub offset: usize,
    flaw: Option<Flaw>,
}

pub struct Records<'a> {
    /// Gone once it has ended.
    source: Option<Box<dyn Read + Send>>,
    buffer: Cow<'a, [u8]>,
    /// The part of the buffer that has been read but not handed out.
    unread: Range<usize>,
    /// How far into `unread` it is known that no row ends.
    searched: usize,
    line: u64,
    offset: usize,
    /// The last row ended in a CR, so an LF that comes next ends no line.
    after_return: bool,
    /// The rest of a row that was too long is being thrown away.
    is_skipping: bool,
    /// In a table, where quotes may hold line ends, and a row of empty cells is blank.
    pub delimiter: Option<u8>,
}

/// A place between two rows.
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    line: u64,
    offset: usize,
    after_return: bool,
}

/// A row's bytes are not text.
pub(super) fn not_text() -> Diagnostic {
    Diagnostic::error("unknown-encoding", "this is not text in the encoding that it is read in")
        .help(
            (Help::from("name its encoding, like ").flag("encoding", "windows-1252"))
                .then(" or ")
                .flag("encoding", "cp949")
                .then(", or save it as UTF-8")
                .otherwise("save it as UTF-8"),
        )
}

impl Record {
    /// Its text, unless it is broken.
    #[inline]
    pub fn text<'a>(&self, bytes: &'a [u8]) -> Result<&'a str, Box<Diagnostic>> {
        let Some(flaw) = self.flaw else {
            return std::str::from_utf8(bytes).map_err(|_| Box::new(not_text()));
        };
        Err(Box::new(match flaw {
            Flaw::TooLong => {
                let message = format!("the row is longer than {} MiB", MAX_ROW_BYTES >> 20);
                Diagnostic::error("row-too-long", message)
            }
            Flaw::Quotes => {
                Diagnostic::error("bad-quotes", "a cell starts with `\"` but does not end with one")
                    .help("put the whole cell in quotes, and write `\"\"` for a quote inside it")
            }
        }))
    }
}

impl<'a> Records<'a> {
    pub fn new(source: Box<dyn Read + Send>) -> Self {
        Self { source: Some(source), ..Self::of_bytes(&[], None) }
    }

    pub fn of_text(text: &'a str) -> Self {
        Self::of_bytes(text.as_bytes(), None)
    }

    /// The rest of a table, from where `mark` was taken.
    pub fn resume(text: &'a str, mark: Mark, delimiter: u8) -> Self {
        let Mark { line, offset, after_return } = mark;
        let rest = &text.as_bytes()[offset..];
        Self { line, offset, after_return, ..Self::of_bytes(rest, Some(delimiter)) }
    }

    pub fn mark(&self) -> Mark {
        Mark { line: self.line, offset: self.offset, after_return: self.after_return }
    }

    fn of_bytes(buffer: &'a [u8], delimiter: Option<u8>) -> Self {
        Self {
            source: None,
            unread: 0..buffer.len(),
            buffer: buffer.into(),
            searched: 0,
            line: 1,
            offset: 0,
            after_return: false,
            is_skipping: false,
            delimiter,
        }
    }

    /// The whole rows that have come already, to look at without taking them.
    pub fn preview(&self) -> Records<'_> {
        let mut bytes = &self.buffer[self.unread.clone()];
        if self.source.is_some() {
            bytes = &bytes[..memchr::memrchr2(b'\n', b'\r', bytes).unwrap_or(0)];
        }
        Records {
            line: self.line,
            after_return: self.after_return,
            ..Records::of_bytes(bytes, self.delimiter)
        }
    }

    /// How many bytes have been handed out.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// The next row that is not blank, without its line end.
    pub fn next_record(&mut self) -> io::Result<Option<(Record, &[u8])>> {
        loop {
            if let Some((record, range)) = self.cut() {
                return Ok(Some((record, &self.buffer[range])));
            }
            if self.source.is_none() {
                return Ok(None);
            }
            self.fill()?;
        }
    }

    /// The next line that is not blank, or the start of a long one. It is not taken.
    pub fn peek_line(&mut self) -> io::Result<&[u8]> {
        let is_line_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
        while self.source.is_some()
            && self.unread.len() <= BLOCK_BYTES
            && !self.buffer[self.unread.clone()].trim_ascii_start().iter().any(is_line_end)
        {
            self.fill()?;
        }
        let lines = self.buffer[self.unread.clone()].trim_ascii_start();
        Ok(lines.split(is_line_end).next().unwrap_or_default())
    }

    /// The next row of a table whose delimiter is not known yet, and is one of these.
    pub fn next_heading(&mut self, delimiters: &[u8]) -> io::Result<Option<(Record, &[u8])>> {
        let line = self.peek_line()?;
        // The choice only decides where quotes may open, and so whether the row has more lines.
        let count = |delimiter: &u8| line.iter().filter(|byte| *byte == delimiter).count();
        self.delimiter = delimiters.iter().copied().rev().max_by_key(count);
        self.next_record()
    }

    /// The next row, if it has come already.
    #[inline]
    pub fn ready_record(&mut self) -> Option<(Record, &[u8])> {
        self.cut().map(|(record, range)| (record, &self.buffer[range]))
    }

    fn fill(&mut self) -> io::Result<()> {
        let Some(source) = &mut self.source else { return Ok(()) };
        let buffer = self.buffer.to_mut();
        if self.unread.start > 0 {
            buffer.copy_within(self.unread.clone(), 0);
            self.unread = 0..self.unread.len();
        }
        if buffer.len() < self.unread.end + BLOCK_BYTES / 2 {
            buffer.resize(self.unread.end + BLOCK_BYTES, 0);
        }
        match source.read(&mut buffer[self.unread.end..]) {
            Ok(0) => self.source = None,
            Ok(count) => self.unread.end += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    #[inline]
    fn advance(&mut self, count: usize) {
        self.unread.start += count;
        self.offset += count;
        self.searched = 0;
    }

    #[inline]
    fn cut(&mut self) -> Option<(Record, Range<usize>)> {
        while !self.unread.is_empty() {
            if std::mem::take(&mut self.after_return) && self.buffer[self.unread.start] == b'\n' {
                self.advance(1);
                continue;
            }
            let start = self.unread.start;
            let mut record = Record { line: self.line, offset: self.offset, flaw: None };
            let Some(length) = self.measure(&mut record) else {
                self.searched = self.unread.len();
                if !self.is_skipping && self.searched <= MAX_ROW_BYTES {
                    return None;
                }
                self.advance(self.unread.len());
                let is_news = !std::mem::replace(&mut self.is_skipping, true);
                return is_news.then_some((Record { flaw: Some(Flaw::TooLong), ..record }, 0..0));
            };
            let has_end = length < self.unread.len();
            self.after_return = has_end && self.buffer[start + length] == b'\r';
            self.advance(length + usize::from(has_end));
            self.line += 1;
            if std::mem::take(&mut self.is_skipping) {
                continue;
            }
            if length > MAX_ROW_BYTES {
                return Some((Record { flaw: Some(Flaw::TooLong), ..record }, 0..0));
            }
            if !self.is_blank(&self.buffer[start..start + length]) {
                return Some((record, start..start + length));
            }
        }
        None
    }

    /// The length of the next row, if all of it has come.
    #[inline]
    fn measure(&mut self, record: &mut Record) -> Option<usize> {
        let bytes = &self.buffer[self.unread.clone()];
        let is_all = self.source.is_none();
        let line_end = |from: usize| {
            let found = memchr2(b'\n', b'\r', &bytes[from..]);
            found.map(|at| from + at).or(is_all.then_some(bytes.len()))
        };
        let end = line_end(self.searched)?;
        let Some(delimiter) = self.delimiter.filter(|_| !self.is_skipping) else {
            return Some(end);
        };
        if memchr(b'"', &bytes[..end]).is_none() {
            return Some(end);
        }
        let first_line = line_end(0)?;
        let reach = &bytes[..bytes.len().min(first_line + MAX_QUOTED_BYTES)];
        let length = match walk(reach, delimiter, |_| {}) {
            Walk::Ends(length) => Some(length),
            Walk::RunsOut { in_quotes: false } if is_all && reach.len() == bytes.len() => {
                Some(bytes.len())
            }
            Walk::RunsOut { .. } if !is_all && reach.len() == bytes.len() => return None,
            Walk::RunsOut { .. } | Walk::Broken => None,
        };
        let Some(length) = length else {
            record.flaw = Some(Flaw::Quotes);
            return Some(first_line);
        };
        let ends_line = |at: &usize| match bytes[*at] {
            b'\r' => bytes.get(at + 1) != Some(&b'\n'),
            byte => byte == b'\n',
        };
        self.line += (first_line..length).filter(ends_line).count() as u64;
        Some(length)
    }

    #[inline]
    fn is_blank(&self, row: &[u8]) -> bool {
        let Some(delimiter) = self.delimiter else { return row.trim_ascii_start().is_empty() };
        row.split(|byte| *byte == delimiter).all(|cell| matches!(cell.trim_ascii(), b"" | b"\"\""))
    }
}

pub enum Walk {
    /// At this line end.
    Ends(usize),
    RunsOut {
        in_quotes: bool,
    },
    /// A closing quote has more of its cell after it.
    Broken,
}

/// Follows a row's quotes to its end. `padding` hears of the spaces outside a cell's quotes.
pub fn walk(bytes: &[u8], delimiter: u8, mut padding: impl FnMut(Range<usize>)) -> Walk {
    let is_pad = |byte: &&u8| matches!(**byte, b' ' | b'\t') && **byte != delimiter;
    let after_padding = |at: usize| at + bytes[at..].iter().take_while(is_pad).count();
    let mut at = 0;
    loop {
        let first = after_padding(at);
        if bytes.get(first) == Some(&b'"') {
            padding(at..first);
            at = first;
            while bytes.get(at) == Some(&b'"') {
                let Some(length) = memchr(b'"', &bytes[at + 1..]) else {
                    return Walk::RunsOut { in_quotes: true };
                };
                at += length + 2;
            }
            padding(at..after_padding(at));
            at = after_padding(at);
        } else {
            at +=
                memchr::memchr3(delimiter, b'\n', b'\r', &bytes[at..]).unwrap_or(bytes.len() - at);
        }
        match bytes.get(at) {
            None => return Walk::RunsOut { in_quotes: false },
            Some(b'\n' | b'\r') => return Walk::Ends(at),
            Some(byte) if *byte == delimiter => at += 1,
            Some(_) => return Walk::Broken,
        }
    }
}
