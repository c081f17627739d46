//! The tokens of JSON. Numbers stay digits and strings stay in place until their type is known.

use std::borrow::Cow;
use std::ops::Range;

use crate::data::plan::{IntPlan, Kind, Node};
use crate::data::refusal::{excerpt, quoted};
use crate::data::string::{SAFE_DIGITS, leading_digits};
use crate::data::{Read, Refusal};

/// As deep as a script may nest. Only data that is skipped can be deeper than its type.
pub const MAX_DEPTH: usize = 256;

/// What `Data::JsonWithGaps` has for a value that could not be written, and why.
pub const GAP: &str = "NaN";
pub const GAP_REASON: &str = "this is NaN, infinite or of a type that a script cannot use";

#[derive(Clone)]
pub struct Scanner<'t> {
    pub text: &'t str,
    pub at: usize,
    allows_gaps: bool,
}

/// A string whose escapes are all valid.
pub struct Quoted {
    /// Between the quotes.
    pub range: Range<usize>,
    pub has_escapes: bool,
}

impl<'t> Scanner<'t> {
    pub fn new(text: &'t str) -> Self {
        Self::with_gaps(text, false)
    }

    pub fn with_gaps(text: &'t str, allows_gaps: bool) -> Self {
        let at = text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len();
        Self { text, at, allows_gaps }
    }

    /// The byte at an offset, or 0 past the end.
    #[inline(always)]
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    /// Moves to the next token, and gives its first byte.
    #[inline(always)]
    pub fn peek(&mut self) -> u8 {
        loop {
            match self.byte(self.at) {
                b' ' | b'\t' | b'\n' | b'\r' => self.at += 1,
                byte => return byte,
            }
        }
    }

    pub fn is_done(&mut self) -> bool {
        self.peek();
        self.at == self.text.len()
    }

    pub fn finish(&mut self) -> Read {
        if self.is_done() { Ok(()) } else { Err(self.expected("the end of the JSON")) }
    }

    pub fn finish_line(&mut self) -> Read {
        let start = self.at;
        if self.is_done() || self.text[start..self.at].contains(['\n', '\r']) {
            return Ok(());
        }
        Err(self.expected("one JSON value on each line"))
    }

    /// Enters an array or object, and says whether it holds anything.
    #[inline(always)]
    pub fn open(&mut self, closer: u8) -> bool {
        self.at += 1;
        let is_empty = self.peek() == closer;
        self.at += usize::from(is_empty);
        !is_empty
    }

    /// Moves on from an item, and says whether another follows.
    #[inline(always)]
    pub fn next(&mut self, closer: u8) -> Read<bool> {
        let byte = self.peek();
        if byte != b',' && byte != closer {
            return Err(self.expected(if closer == b']' { "`,` or `]`" } else { "`,` or `}`" }));
        }
        self.at += 1;
        Ok(byte == b',')
    }

    /// A key and its colon.
    #[inline]
    pub fn key(&mut self) -> Read<Quoted> {
        if self.peek() != b'"' {
            return Err(self.expected("a key in double quotes"));
        }
        let key = self.string()?;
        if self.peek() != b':' {
            return Err(self.expected("`:`"));
        }
        self.at += 1;
        Ok(key)
    }

    pub fn word(&mut self, word: &str) -> Read {
        if !self.text[self.at..].starts_with(word) {
            return Err(self.expected("a JSON value"));
        }
        self.at += word.len();
        Ok(())
    }

    /// Takes the next token if it is plain digits within bounds.
    #[inline(always)]
    pub fn small_int(&mut self, plan: &IntPlan) -> Option<i64> {
        let is_negative = self.byte(self.at) == b'-';
        let start = self.at + usize::from(is_negative);
        let (count, magnitude) = leading_digits(&self.text.as_bytes()[start..]);
        let end = start + count;
        let value = if is_negative { magnitude.wrapping_neg() } else { magnitude };
        let is_plain = (1..=SAFE_DIGITS).contains(&count)
            && (self.byte(start) != b'0' || count == 1)
            && !matches!(self.byte(end), b'.' | b'e' | b'E');
        (is_plain && plan.contains(value)).then(|| {
            self.at = end;
            value
        })
    }

    pub fn number(&mut self) -> Read<&'t str> {
        let start = self.at;
        self.at += usize::from(self.byte(self.at) == b'-');
        let whole = self.at;
        self.digits()?;
        if self.byte(whole) == b'0' && self.at > whole + 1 {
            let message = "this is not JSON: a number does not start with 0";
            return Err(Refusal::new("bad-json", message).at(start..self.at));
        }
        if self.byte(self.at) == b'.' {
            self.at += 1;
            self.digits()?;
        }
        if matches!(self.byte(self.at), b'e' | b'E') {
            self.at += 1 + usize::from(matches!(self.byte(self.at + 1), b'+' | b'-'));
            self.digits()?;
        }
        Ok(&self.text[start..self.at])
    }

    fn digits(&mut self) -> Read {
        if !self.byte(self.at).is_ascii_digit() {
            return Err(self.expected("a digit"));
        }
        while self.byte(self.at).is_ascii_digit() {
            self.at += 1;
        }
        Ok(())
    }

    #[inline]
    pub fn string(&mut self) -> Read<Quoted> {
        let start = self.at + 1;
        let (mut at, mut has_escapes) = (start, false);
        loop {
            match self.byte(at) {
                b'"' => break,
                b'\\' => {
                    has_escapes = true;
                    at = self.escape(at).ok_or_else(|| self.bad_escape(at))?.0;
                }
                ..0x20 => {
                    self.at = at;
                    return Err(self.expected("the closing `\"`"));
                }
                _ => at += 1,
            }
        }
        self.at = at + 1;
        Ok(Quoted { range: start..at, has_escapes })
    }

    /// Where the escape at an offset ends, and its character.
    fn escape(&self, at: usize) -> Option<(usize, char)> {
        let unit = |at: usize| {
            let digits = self.text.get(at..at + 6)?.strip_prefix("\\u")?;
            u16::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
        };
        let character = match self.byte(at + 1) {
            byte @ (b'"' | b'\\' | b'/') => char::from(byte),
            b'b' => '\u{8}',
            b'f' => '\u{c}',
            b'n' => '\n',
            b'r' => '\r',
            b't' => '\t',
            _ => {
                let units = std::iter::once(unit(at)?).chain(unit(at + 6));
                let character = char::decode_utf16(units).next()?.ok()?;
                return Some((at + 6 * character.len_utf16(), character));
            }
        };
        Some((at + 2, character))
    }

    /// A string's characters, each with its offset in the JSON.
    pub fn characters(&self, string: &Quoted) -> impl Iterator<Item = (usize, char)> {
        let mut rest = string.range.clone();
        std::iter::from_fn(move || {
            let start = rest.start;
            let (end, character) = match self.text[rest.clone()].chars().next()? {
                '\\' => self.escape(start)?,
                plain => (start + plain.len_utf8(), plain),
            };
            rest.start = end;
            Some((start, character))
        })
    }

    #[inline]
    pub fn unescaped(&self, string: &Quoted) -> Cow<'t, str> {
        match string.has_escapes {
            true => self.characters(string).map(|(_, character)| character).collect(),
            false => self.text[string.range.clone()].into(),
        }
    }

    /// Where an offset in a string's unescaped text lies in the JSON.
    pub fn offset_in(&self, string: &Quoted, offset: usize) -> usize {
        let mut length = 0;
        let found = self.characters(string).find(|(_, character)| {
            length += character.len_utf8();
            length > offset
        });
        found.map_or(string.range.end, |(at, _)| at)
    }

    /// Passes over any value, and says where it was.
    pub fn skip_value(&mut self) -> Read<Range<usize>> {
        self.skip_nested(0)
    }

    fn skip_nested(&mut self, depth: usize) -> Read<Range<usize>> {
        let first = self.peek();
        let start = self.at;
        match first {
            b'[' | b'{' if depth == MAX_DEPTH => {
                let message = format!("the JSON is nested more than {MAX_DEPTH} deep");
                return Err(Refusal::new("too-deep", message).at(start..start + 1));
            }
            b'[' | b'{' => {
                let closer = if first == b'[' { b']' } else { b'}' };
                let mut more = self.open(closer);
                while more {
                    if first == b'{' {
                        self.key()?;
                    }
                    self.skip_nested(depth + 1)?;
                    more = self.next(closer)?;
                }
            }
            b'"' => _ = self.string()?,
            b'-' | b'0'..=b'9' => _ = self.number()?,
            b't' => self.word("true")?,
            b'f' => self.word("false")?,
            b'N' if self.allows_gaps && self.text[..start].trim_ascii_end().ends_with(':') => {
                self.word(GAP)?;
            }
            _ => self.word("null")?,
        }
        Ok(start..self.at)
    }

    /// Why the next value is of no use for `node`.
    #[cold]
    pub fn mismatch(&mut self, node: &Node) -> Box<Refusal> {
        let range = match self.skip_value() {
            Ok(range) => range,
            Err(flaw) => return flaw,
        };
        let written = &self.text[range.clone()];
        let refusal = match self.byte(range.start) {
            b'[' => Refusal::wrong_type(node, "an array"),
            b'{' => Refusal::wrong_type(node, "an object"),
            b'N' => return Refusal::unreadable(GAP_REASON),
            b'n' => Refusal::wrong_type(node, "`null`"),
            _ if matches!(node.kind, Kind::Text) => Refusal::wrong_type(node, &quoted(written))
                .help(format!("write it in quotes: \"{}\"", excerpt(written))),
            _ => Refusal::wrong_type(node, &quoted(written)),
        };
        refusal.at(range)
    }

    #[cold]
    fn bad_escape(&self, at: usize) -> Box<Refusal> {
        Refusal::new("bad-json", "this is not JSON: this escape stands for no character")
            .at(at..self.text.ceil_char_boundary(at + 2))
            .help("write `\\\\` for a backslash")
    }

    #[cold]
    fn expected(&self, what: &str) -> Box<Refusal> {
        let rest = &self.text[self.at..];
        let word = rest.find(|next: char| !next.is_alphanumeric()).unwrap_or(rest.len());
        let found = &rest[..word.max(rest.chars().next().map_or(0, char::len_utf8))];
        let shown = match found {
            "" => "the end".into(),
            "\n" | "\r" => "the end of the line".into(),
            _ => quoted(found),
        };
        let message = format!("this is not JSON: expected {what}, found {shown}");
        let refusal = Refusal::new("bad-json", message).at(self.at..self.at + found.len());
        match found {
            "]" | "}" if self.text[..self.at].trim_end().ends_with(',') => {
                refusal.help("JSON has no comma after the last item")
            }
            "/" | "#" => refusal.help("JSON has no comments"),
            "'" | "“" | "”" | "‘" | "’" => refusal.help("JSON uses straight double quotes"),
            "True" | "False" | "None" => refusal.help("JSON writes `true`, `false` and `null`"),
            "NaN" | "Infinity" => refusal.help("a number must be finite"),
            _ if word > 0 && what.starts_with("a JSON") => {
                refusal.help("put text in double quotes")
            }
            _ => refusal,
        }
    }
}
