//! Texts. One is its length and room in bytes, its length in code points, its capacity and hash,
//! and then its UTF-8, with zeros to the end of the last word so that texts compare as words.
//!
//! Where the two lengths agree it is ASCII, and a slice needs no search. For the others, a long text
//! ends with space for *marks*: how many there are so far, and then the offset in bytes of every
//! `STRIDE`th code point.

use std::cmp::Ordering;
use std::ops::Range;

use super::keys::Mixer;
use super::list::cut;
use super::reader::Reader;
use super::{Fault, HEADER, Heap, Word};

const CODE_POINTS: usize = 2;
/// The words that there are for the bytes, above 32 bits of hash, which are 0 until it is needed.
const CAPACITY_AND_HASH: usize = 3;
const TEXT_HEADER: usize = 4;

const STRIDE: usize = 64;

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

#[inline(always)]
pub(super) fn text_words(words: &[Word], text: Word) -> &[Word] {
    &words[text as usize + TEXT_HEADER..][..(words[text as usize] as usize).div_ceil(8)]
}

#[inline(always)]
fn capacity(words: &[Word], text: Word) -> usize {
    (words[text as usize + CAPACITY_AND_HASH] >> 32) as usize
}

#[inline(always)]
fn size_for(capacity: usize) -> usize {
    TEXT_HEADER + capacity + if capacity * 8 > STRIDE { 1 + capacity * 8 / STRIDE } else { 0 }
}

/// The words of the whole object.
pub(super) fn text_size(words: &[Word], text: Word) -> usize {
    size_for(capacity(words, text))
}

/// The first eight bytes, as a number that sorts as they do.
#[inline]
pub(super) fn opening(words: &[Word], text: Word) -> u64 {
    text_words(words, text).first().map_or(0, |&word| u64::from_be(word as u64))
}

#[inline]
pub(super) fn order_texts(reader: &Reader, left: Word, right: Word) -> Ordering {
    let (a, b) = (text_words(reader.words, left), text_words(reader.words, right));
    let same = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    reader.spend(same);
    match (a.get(same), b.get(same)) {
        (Some(&a), Some(&b)) => u64::from_be(a as u64).cmp(&u64::from_be(b as u64)),
        _ => reader.words[left as usize].cmp(&reader.words[right as usize]),
    }
}

#[inline(always)]
pub(super) fn same_text(reader: &Reader, left: Word, right: Word) -> bool {
    let words = reader.words;
    reader.spend(1);
    words[left as usize] == words[right as usize] && {
        let (a, b) = (text_words(words, left), text_words(words, right));
        let same = a.iter().zip(b).take_while(|(a, b)| a == b).count();
        reader.spend(1 + same);
        same == a.len()
    }
}

/// The hash that a text remembers, or 0. The empty text's is always 0.
#[inline(always)]
pub(super) fn known_hash(words: &[Word], text: Word) -> u32 {
    words[text as usize + CAPACITY_AND_HASH] as u32
}

pub(super) fn text_hash(reader: &Reader, text: Word) -> u32 {
    let (known, words) = (known_hash(reader.words, text), text_words(reader.words, text));
    if known != 0 || words.is_empty() || !reader.spend(4 + 2 * words.len()) {
        return known;
    }
    Mixer::NEW.with(reader.words[text as usize]).with_all(words).hash() | 1
}

/// The offset of the code point that comes `count` after the one at `at`, or else of the end.
#[inline]
fn skip_code_points(bytes: &[u8], mut at: usize, mut count: usize) -> usize {
    const ONES: u64 = u64::MAX / 0xff;
    while let Some(&chunk) = bytes[at..].first_chunk().filter(|_| count >= 8) {
        let word = u64::from_ne_bytes(chunk);
        count -= (((!word >> 7 | word >> 6) & ONES).wrapping_mul(ONES) >> 56) as usize;
        at += 8;
    }
    (at..bytes.len()).filter(|&at| starts_code_point(bytes[at])).nth(count).unwrap_or(bytes.len())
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

    #[inline(always)]
    pub(super) fn remember_hash(&mut self, text: Word) -> Result<(), Fault> {
        if known_hash(&self.words, text) == 0 { self.work_out_hash(text) } else { Ok(()) }
    }

    #[inline(never)]
    fn work_out_hash(&mut self, text: Word) -> Result<(), Fault> {
        let hash = self.read(|reader| text_hash(reader, text))?;
        self.words[text as usize + CAPACITY_AND_HASH] |= Word::from(hash);
        Ok(())
    }

    /// All the heap as bytes, and where in them a text's first byte is.
    #[inline]
    fn bytes_from(&mut self, text: Word) -> (&mut [u8], usize) {
        (bytemuck::cast_slice_mut(&mut self.words), (text as usize + TEXT_HEADER) * 8)
    }

    #[inline]
    fn empty_text(&mut self, room: usize) -> Result<Word, Fault> {
        let words = room.div_ceil(8);
        if words > i32::MAX as usize {
            return Err(Fault::OutOfMemory);
        }
        let text = self.claim(size_for(words))?;
        let header = [0, 8 * words as Word, 0, (words as Word) << 32];
        self.words[text..text + TEXT_HEADER].copy_from_slice(&header);
        if words * 8 > STRIDE {
            self.words[text + TEXT_HEADER + words] = 0;
        }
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
    pub(super) fn with_space(&mut self, text: Word, added: usize) -> Result<Word, Fault> {
        let needed = self.len(text).saturating_add(added);
        if needed <= self.room(text) {
            return Ok(text);
        }
        let words = self.generous(needed.div_ceil(8), (2 * self.len(text)).max(FIRST_ROOM) / 8, 1);
        let copy = self.empty_text(words.saturating_mul(8))?;
        self.write_part(copy, text, 0..self.len(text), self.code_points(text));
        Ok(copy)
    }

    /// Makes a text longer, within its room, and gives the place in the heap's bytes to fill in.
    #[inline]
    fn lengthen(&mut self, text: Word, bytes: usize, code_points: usize) -> usize {
        let object = &mut self.words[text as usize..];
        let len = object[0] as usize;
        object[0] += bytes as Word;
        object[CODE_POINTS] += code_points as Word;
        object[CAPACITY_AND_HASH] &= !Word::from(u32::MAX);
        if (len + bytes).div_ceil(8) > len.div_ceil(8) {
            object[TEXT_HEADER + (len + bytes - 1) / 8] = 0;
        }
        (text as usize + TEXT_HEADER) * 8 + len
    }

    /// Adds some of the bytes of `source` to a text that has room for them.
    #[inline]
    fn write_part(&mut self, text: Word, source: Word, part: Range<usize>, code_points: usize) {
        let to = self.lengthen(text, part.len(), code_points);
        let (bytes, from) = self.bytes_from(source);
        bytes.copy_within(from + part.start..from + part.end, to);
    }

    #[inline]
    pub(super) fn push_str(&mut self, text: Word, added: &str) -> Result<Word, Fault> {
        let code_points = if added.is_ascii() { added.len() } else { added.chars().count() };
        let text = self.with_space(text, added.len())?;
        let to = self.lengthen(text, added.len(), code_points);
        self.bytes_from(text).0[to..][..added.len()].copy_from_slice(added.as_bytes());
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
        self.charge(40 + count / 2)?;
        let mark = self.mark(text, start / STRIDE)?;
        let bytes = text_bytes(&self.words, text);
        let from = skip_code_points(bytes, mark, start % STRIDE);
        self.text_part(text, from..skip_code_points(bytes, from, count))
    }

    /// The offset of code point `number * STRIDE`, which is there. Adding to a text keeps its marks.
    fn mark(&mut self, text: Word, number: usize) -> Result<usize, Fault> {
        let marks = text as usize + TEXT_HEADER + capacity(&self.words, text);
        let offset =
            |words: &[Word], number| if number == 0 { 0 } else { words[marks + number] as usize };
        while number > 0 && (self.words[marks] as usize) < number {
            self.charge(STRIDE)?;
            let known = self.words[marks] as usize;
            let next =
                skip_code_points(text_bytes(&self.words, text), offset(&self.words, known), STRIDE);
            self.words[marks + known + 1] = next as Word;
            self.words[marks] += 1;
        }
        Ok(offset(&self.words, number))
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
                1 << 32,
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
