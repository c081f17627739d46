//! Texts. One is its length and room in bytes, its length in code points, and then its UTF-8.
//! Where the two lengths agree it is ASCII, and a slice needs no search.

use std::cmp::Ordering;
use std::ops::Range;

use super::list::cut;
use super::{Fault, HEADER, Heap, Word};

const CODE_POINTS: usize = 2;
pub(super) const TEXT_HEADER: usize = 3;

/// The bytes that a text first grows to, so that a short one with holes moves only once.
const FIRST_ROOM: usize = 24;

#[inline]
pub(super) fn text_bytes(words: &[Word], text: Word) -> &[u8] {
    &bytemuck::cast_slice(&words[text as usize + TEXT_HEADER..])[..words[text as usize] as usize]
}

#[inline]
pub(super) fn text_at(words: &[Word], text: Word) -> &str {
    std::str::from_utf8(text_bytes(words, text))
        .expect("a text is only ever cut between code points")
}

/// The first eight bytes, padded with zeros, as a number that sorts as they do.
#[inline]
fn opening(words: &[Word], text: Word) -> u64 {
    let first = words.get(text as usize + TEXT_HEADER).map_or(0, |&word| u64::from_be(word as u64));
    let bits = 8 * words[text as usize].min(8) as u32;
    first & !u64::MAX.checked_shr(bits).unwrap_or(0)
}

#[inline]
pub(super) fn order_texts(words: &[Word], left: Word, right: Word) -> Ordering {
    let by_opening = opening(words, left).cmp(&opening(words, right));
    by_opening.then_with(|| text_bytes(words, left).cmp(text_bytes(words, right)))
}

#[inline]
pub(super) fn same_text(words: &[Word], left: Word, right: Word) -> bool {
    let len = words[left as usize];
    len == words[right as usize]
        && opening(words, left) == opening(words, right)
        && (len <= 8 || text_bytes(words, left) == text_bytes(words, right))
}

/// Looks only at the two ends.
#[inline]
pub(super) fn hash_text(words: &[Word], text: Word) -> u64 {
    let ending = match words[text as usize] {
        ..=8 => None,
        _ => text_bytes(words, text).last_chunk().copied(),
    };
    opening(words, text).swap_bytes() ^ ending.map_or(0, u64::from_le_bytes).rotate_left(29)
}

#[inline]
fn starts_code_point(byte: u8) -> bool {
    byte & 0xc0 != 0x80
}

impl Heap {
    #[inline]
    pub fn text(&self, text: Word) -> &str {
        text_at(&self.words, text)
    }

    #[inline]
    pub fn code_points(&self, text: Word) -> usize {
        self.words[text as usize + CODE_POINTS] as usize
    }

    /// All the heap as bytes, and where in them a text's first byte is.
    #[inline]
    fn bytes_from(&mut self, text: Word) -> (&mut [u8], usize) {
        (bytemuck::cast_slice_mut(&mut self.words), (text as usize + TEXT_HEADER) * 8)
    }

    #[inline]
    fn empty_text(&mut self, room: usize) -> Result<Word, Fault> {
        let words = room.div_ceil(8);
        let text = self.claim(TEXT_HEADER + words)?;
        self.words[text..text + TEXT_HEADER].copy_from_slice(&[0, 8 * words as Word, 0]);
        Ok(text as Word)
    }

    #[inline]
    pub fn new_text(&mut self, text: &str) -> Result<Word, Fault> {
        if text.is_empty() {
            return Ok(0);
        }
        let handle = self.empty_text(text.len())?;
        self.push_str(handle, text)
    }

    /// The text, unshared and with room for this many more bytes.
    #[inline]
    fn with_space(&mut self, text: Word, added: usize) -> Result<Word, Fault> {
        let needed = self.len(text).saturating_add(added);
        if needed <= self.room(text) {
            return Ok(text);
        }
        let words = self.generous(needed.div_ceil(8), (2 * self.len(text)).max(FIRST_ROOM) / 8, 1);
        let copy = self.empty_text(words.saturating_mul(8))?;
        self.write_part(copy, text, 0..self.len(text), self.code_points(text));
        Ok(copy)
    }

    #[inline]
    fn lengthen(&mut self, text: Word, bytes: usize, code_points: usize) {
        self.words[text as usize] += bytes as Word;
        self.words[text as usize + CODE_POINTS] += code_points as Word;
    }

    /// Adds some of the bytes of `source` to a text that has room for them.
    #[inline]
    fn write_part(&mut self, text: Word, source: Word, part: Range<usize>, code_points: usize) {
        let (len, from) = (self.len(text), (source as usize + TEXT_HEADER) * 8);
        let (bytes, start) = self.bytes_from(text);
        bytes.copy_within(from + part.start..from + part.end, start + len);
        self.lengthen(text, part.len(), code_points);
    }

    #[inline]
    pub(super) fn push_str(&mut self, text: Word, added: &str) -> Result<Word, Fault> {
        let code_points = if added.is_ascii() { added.len() } else { added.chars().count() };
        let text = self.with_space(text, added.len())?;
        let len = self.len(text);
        let (bytes, start) = self.bytes_from(text);
        bytes[start + len..][..added.len()].copy_from_slice(added.as_bytes());
        self.lengthen(text, added.len(), code_points);
        Ok(text)
    }

    pub(super) fn text_append(&mut self, text: Word, other: Word) -> Result<Word, Fault> {
        let added = self.len(other);
        self.charge(added / 16)?;
        let text = self.with_space(text, added)?;
        self.write_part(text, other, 0..added, self.code_points(other));
        Ok(text)
    }

    /// A new text of some of another's bytes.
    fn text_part(&mut self, source: Word, part: Range<usize>) -> Result<Word, Fault> {
        if part.is_empty() {
            return Ok(0);
        }
        let code_points = if self.code_points(source) == self.len(source) {
            part.len()
        } else {
            text_bytes(&self.words, source)[part.clone()]
                .iter()
                .filter(|&&byte| starts_code_point(byte))
                .count()
        };
        let text = self.empty_text(part.len())?;
        self.write_part(text, source, part, code_points);
        Ok(text)
    }

    pub(super) fn text_slice(&mut self, text: Word, first: i64, last: i64) -> Result<Word, Fault> {
        let Some((start, count)) = cut(first, last, self.code_points(text)) else { return Ok(0) };
        if self.code_points(text) == self.len(text) {
            return self.text_part(text, start..start + count);
        }
        self.charge(2 * (start + count))?;
        let bytes = text_bytes(&self.words, text);
        let mut starts = (0..bytes.len()).filter(|&at| starts_code_point(bytes[at]));
        let part = starts.nth(start).unwrap_or(0)..starts.nth(count - 1).unwrap_or(bytes.len());
        self.text_part(text, part)
    }

    pub(super) fn text_contains(&mut self, text: Word, part: Word) -> Result<bool, Fault> {
        self.charge((self.len(text) + self.len(part)) / 2)?;
        Ok(self.text(text).contains(self.text(part)))
    }

    pub(super) fn text_has_end(
        &mut self,
        text: Word,
        part: Word,
        at_start: bool,
    ) -> Result<bool, Fault> {
        self.charge(self.len(part) / 16)?;
        let (text, part) = (text_bytes(&self.words, text), text_bytes(&self.words, part));
        Ok(if at_start { text.starts_with(part) } else { text.ends_with(part) })
    }

    pub(super) fn chars(&mut self, text: Word) -> Result<Word, Fault> {
        const SIZE: usize = TEXT_HEADER + 1;
        let count = self.code_points(text);
        let list = self.blank_list(count, count, 1)?;
        let first = self.claim(count.saturating_mul(SIZE))?;
        let (older, newer) = self.words.split_at_mut(list + HEADER);
        let (handles, texts) = newer.split_at_mut(count);
        for (index, character) in text_at(older, text).chars().enumerate() {
            let mut bytes = [0; 8];
            let len = character.encode_utf8(&mut bytes).len();
            texts[index * SIZE..][..SIZE].copy_from_slice(&[
                len as Word,
                8,
                1,
                Word::from_ne_bytes(bytes),
            ]);
            handles[index] = (first + index * SIZE) as Word;
        }
        Ok(list as Word)
    }

    /// Where each piece of a text ends when it is cut at every `separator`. The vector is the
    /// scratch's `spare`.
    fn piece_ends(&mut self, text: Word, separator: Word) -> Result<Vec<usize>, Fault> {
        self.charge(2 * (self.len(text) + self.len(separator)))?;
        let most = self.max_words.saturating_sub(self.top);
        let mut ends = self.scratch.take_spare();
        ends.extend(
            self.text(text).match_indices(self.text(separator)).map(|(at, _)| at).take(most),
        );
        ends.push(self.len(text));
        self.afford(ends.len())?;
        self.charge(10 * ends.len())?;
        Ok(ends)
    }

    pub(super) fn split(&mut self, text: Word, separator: Word) -> Result<Word, Fault> {
        if self.len(separator) == 0 {
            return Err(Fault::Argument("the separator is empty; `chars` takes a text apart"));
        }
        let ends = self.piece_ends(text, separator)?;
        let list = self.blank_list(ends.len(), ends.len(), 1)?;
        let mut start = 0;
        for (index, &end) in ends.iter().enumerate() {
            self.words[list + HEADER + index] = self.text_part(text, start..end)?;
            start = end + self.len(separator);
        }
        self.scratch.spare = ends;
        Ok(list as Word)
    }

    pub(super) fn replace(&mut self, text: Word, from: Word, to: Word) -> Result<Word, Fault> {
        if self.len(from) == 0 {
            return Err(Fault::Argument("the text to replace is empty"));
        }
        let ends = self.piece_ends(text, from)?;
        let matches = ends.len() - 1;
        let size = (self.len(text) - matches * self.len(from))
            .saturating_add(matches.saturating_mul(self.len(to)));
        let replaced = self.empty_text(size)?;
        let mut start = 0;
        for &end in &ends {
            if start > 0 {
                self.write_part(replaced, to, 0..self.len(to), self.code_points(to));
            }
            self.write_part(replaced, text, start..end, 0);
            start = end + self.len(from);
        }
        self.lengthen(replaced, 0, self.code_points(text) - matches * self.code_points(from));
        self.scratch.spare = ends;
        Ok(replaced)
    }

    pub(super) fn trim(&mut self, text: Word) -> Result<Word, Fault> {
        self.charge(self.len(text))?;
        let rest = self.text(text).trim_start();
        let start = self.len(text) - rest.len();
        self.text_part(text, start..start + rest.trim_end().len())
    }

    pub(super) fn change_case(&mut self, text: Word, upper: bool) -> Result<Word, Fault> {
        let len = self.len(text);
        if self.code_points(text) < len {
            self.charge(len.saturating_mul(10))?;
            self.afford(len / 8)?;
            let changed =
                if upper { self.text(text).to_uppercase() } else { self.text(text).to_lowercase() };
            return self.new_text(&changed);
        }
        let copy = self.text_part(text, 0..len)?;
        let (bytes, start) = self.bytes_from(copy);
        let bytes = &mut bytes[start..start + len];
        if upper {
            bytes.make_ascii_uppercase()
        } else {
            bytes.make_ascii_lowercase()
        }
        Ok(copy)
    }
}
