//! Texts. One is its length and room in bytes, its length in code points, its capacity and hash,
//! and then its UTF-8, with zeros to the end of the last word so that texts compare as words.
//!
//! Where the two lengths agree it is ASCII, and a slice needs no search. For the others, a long text
//! ends with space for *marks*: how many there are so far, and then the offset in bytes of every
//! `STRIDE`th code point.

use std::cmp::Ordering;
use std::ops::Range;

use super::hashed::write_words;
use super::keys::{Mixer, OneText};
use super::list::cut;
use super::reader::Reader;
use super::{Fault, Heap, Word};

pub const CODE_POINTS: usize = 2;
/// The words that there are for the bytes, above 32 bits of hash, which are 0 until it is needed.
pub const CAPACITY_AND_HASH: usize = 3;
pub const TEXT_HEADER: usize = 4;

/// The size of a text whose bytes fit one word.
pub const WORD_TEXT: usize = TEXT_HEADER + 1;

/// Where every heap has `ASCII`.
pub const CHARACTERS: usize = super::heap::EMPTY_OBJECT;

/// A shared text for each character, so that taking one out of a text makes nothing.
pub(super) static ASCII: [[Word; WORD_TEXT]; 128] = {
    let (mut texts, mut byte) = ([[0; WORD_TEXT]; 128], 0);
    while byte < texts.len() {
        let word = (byte as Word).to_le();
        let hash = Mixer::NEW.with(1).with(word).hash() | 1;
        texts[byte] = [1, 0, 1, 1 << 32 | hash as Word, word];
        byte += 1;
    }
    texts
};

#[inline(always)]
pub(super) fn character(byte: u8) -> Word {
    (CHARACTERS + WORD_TEXT * usize::from(byte)) as Word
}

/// The character at an index of a text that is all ASCII.
#[inline(always)]
pub(super) fn character_at(words: &[Word], text: Word, index: Word) -> Option<Word> {
    let bytes = text_bytes(words, text);
    let is_ascii = words[text as usize + CODE_POINTS] as usize == bytes.len();
    bytes.get(usize::try_from(index).ok()?).filter(|_| is_ascii).map(|&byte| character(byte))
}

/// Whether two texts are equal, if their handles, lengths or first words settle that.
#[inline(always)]
pub(super) fn same_at_a_glance(words: &[Word], left: Word, right: Word) -> Option<bool> {
    let len = words[left as usize];
    let agree = len == words[right as usize] && opening(words, left) == opening(words, right);
    (!agree || len <= 8 || left == right).then_some(agree)
}

/// Up to this many bytes are too few to repay a call to `memcpy`.
const SHORT: usize = 24;

/// The bytes of a long name.
pub(super) const BRIEF: usize = 64;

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
    reader.spend(6 + same);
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
        reader.spend(4 + same);
        same == a.len()
    }
}

/// The hash that a text remembers, or 0. The empty text's is always 0.
#[inline(always)]
pub(super) fn known_hash(words: &[Word], text: Word) -> u32 {
    words[text as usize + CAPACITY_AND_HASH] as u32
}

/// As `same_text`, for a brief text. It neither pays nor panics.
#[inline(always)]
pub(super) fn same_brief_text(words: &[Word], left: Word, right: Word) -> Option<bool> {
    let (a, b) = (words.get(left as usize..)?, words.get(right as usize..)?);
    let mut at =
        TEXT_HEADER + (*a.first().filter(|&&len| len as usize <= BRIEF)? as usize).div_ceil(8);
    let (a, b) = (a.get(..at)?, b.get(..at)?);
    while at > TEXT_HEADER && a[at - 1] == b[at - 1] {
        at -= 1;
    }
    Some(at == TEXT_HEADER && a[0] == b[0])
}

#[inline(always)]
pub(super) fn text_hash(reader: &Reader, text: Word) -> u32 {
    let known = known_hash(reader.words, text);
    if known != 0 {
        return known;
    }
    let words = text_words(reader.words, text);
    if words.is_empty() || !reader.spend(8 + 2 * words.len()) {
        return 0;
    }
    hash_of(reader.words[text as usize], words)
}

#[inline(always)]
pub(super) fn hash_of(len: Word, words: &[Word]) -> u32 {
    Mixer::NEW.with(len).with_all(words).hash() | 1
}

/// From one to eight of a text's bytes, with the first the lowest and zeros above.
#[inline(always)]
fn bytes_as_word(words: &[Word], text: Word, part: Range<usize>) -> u64 {
    let (at, shift) = (text as usize + TEXT_HEADER + part.start / 8, part.start % 8 * 8);
    let word = |at: usize| words.get(at).map_or(0, |&word| u64::from_le(word as u64));
    (word(at) >> shift | word(at + 1) << 1 << (63 - shift)) & u64::MAX >> (64 - 8 * part.len())
}

/// How many of these eight bytes are the second or later of a code point.
#[inline(always)]
fn continuations(bytes: u64) -> usize {
    const ONES: u64 = u64::MAX / 0xff;
    ((bytes >> 7 & !bytes >> 6 & ONES).wrapping_mul(ONES) >> 56) as usize
}

/// The offset of the code point that comes `count` after the one at `at`, or else of the end.
#[inline]
fn skip_code_points(bytes: &[u8], mut at: usize, mut count: usize) -> usize {
    while let Some(&chunk) = bytes[at..].first_chunk().filter(|_| count >= 8) {
        count -= 8 - continuations(u64::from_ne_bytes(chunk));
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
    pub(super) fn is_ascii(&self, text: Word) -> bool {
        self.code_points(text) == self.len(text)
    }

    #[inline(always)]
    pub(super) fn remember_hash(&mut self, text: Word) -> Result<(), Fault> {
        if known_hash(&self.words, text) == 0 { self.work_out_hash(text) } else { Ok(()) }
    }

    #[inline(never)]
    fn work_out_hash(&mut self, text: Word) -> Result<(), Fault> {
        let hash = self.read_as::<OneText, _>(|reader| text_hash(reader, text))?;
        self.set_hash(text, hash);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn set_hash(&mut self, text: Word, hash: u32) {
        self.words[text as usize + CAPACITY_AND_HASH] |= Word::from(hash);
    }

    /// All the heap as bytes, and where in them a text's first byte is.
    #[inline]
    pub(super) fn bytes_from(&mut self, text: Word) -> (&mut [u8], usize) {
        (bytemuck::cast_slice_mut(&mut self.words), (text as usize + TEXT_HEADER) * 8)
    }

    #[inline(always)]
    pub(super) fn empty_text(&mut self, room: usize) -> Result<Word, Fault> {
        // Machine code reads the first word of any text.
        let words = room.div_ceil(8).max(1);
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
        match *text.as_bytes() {
            [] => Ok(0),
            [byte] => Ok(character(byte)),
            _ => self.empty_text(text.len()).and_then(|handle| self.push_str(handle, text)),
        }
    }

    /// The text, unshared and with room for this many more bytes.
    #[inline(always)]
    pub(super) fn with_space(&mut self, text: Word, added: usize) -> Result<Word, Fault> {
        let needed = self.len(text).saturating_add(added);
        if needed <= self.room(text) { Ok(text) } else { self.move_text(text, needed) }
    }

    fn move_text(&mut self, text: Word, needed: usize) -> Result<Word, Fault> {
        let words = self.generous(needed.div_ceil(8), (2 * self.len(text)).max(FIRST_ROOM) / 8, 1);
        let copy = self.empty_text(words.saturating_mul(8))?;
        let (older, object) = self.words.split_at_mut(copy as usize);
        (object[0], object[CODE_POINTS]) =
            (older[text as usize], older[text as usize + CODE_POINTS]);
        write_words(&mut object[TEXT_HEADER..], text_words(older, text));
        self.charge(12).map(|()| copy)
    }

    /// Makes a text longer, within its room, and gives the place in the heap's bytes to fill in.
    #[inline(always)]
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
    #[inline(always)]
    pub(super) fn write_part(
        &mut self,
        text: Word,
        source: Word,
        mut part: Range<usize>,
        code_points: usize,
    ) {
        let mut to = self.lengthen(text, part.len(), code_points);
        if part.len() > SHORT {
            let (bytes, from) = self.bytes_from(source);
            return bytes.copy_within(from + part.start..from + part.end, to);
        }
        let words = &mut self.words[..];
        while !part.is_empty() {
            // As much as fills the word that `to` is in.
            let end = part.end.min(part.start + 8 - to % 8);
            let kept = if to.is_multiple_of(8) { 0 } else { words[to / 8] };
            words[to / 8] = kept
                | (bytes_as_word(words, source, part.start..end) << (to % 8 * 8)).to_le() as Word;
            (to, part.start) = (to + end - part.start, end);
        }
    }

    #[inline(always)]
    pub(super) fn write_whole(&mut self, text: Word, source: Word) {
        self.write_part(text, source, 0..self.len(source), self.code_points(source));
    }

    #[inline]
    pub(super) fn push_str(&mut self, text: Word, added: &str) -> Result<Word, Fault> {
        let code_points = if added.is_ascii() { added.len() } else { added.chars().count() };
        let text = self.with_space(text, added.len())?;
        let to = self.lengthen(text, added.len(), code_points);
        self.bytes_from(text).0[to..][..added.len()].copy_from_slice(added.as_bytes());
        Ok(text)
    }

    #[inline]
    pub(super) fn text_append(&mut self, text: Word, other: Word) -> Result<Word, Fault> {
        self.charge(14 + self.len(other) / 16)?;
        let text = self.with_space(text, self.len(other))?;
        self.write_whole(text, other);
        Ok(text)
    }

    /// A text of one to eight of another's bytes.
    #[inline(always)]
    pub(super) fn word_text(
        &mut self,
        source: Word,
        part: Range<usize>,
        code_points: usize,
    ) -> Result<Word, Fault> {
        let (len, bytes) =
            (part.len() as Word, bytes_as_word(&self.words, source, part).to_le() as Word);
        if len == 1 {
            return Ok(character(bytes.to_ne_bytes()[0]));
        }
        let text = self.claim(WORD_TEXT)?;
        self.words[text..text + WORD_TEXT].copy_from_slice(&[
            len,
            8,
            code_points as Word,
            1 << 32,
            bytes,
        ]);
        Ok(text as Word)
    }

    /// A text of some of another's bytes. It is new if it has two or more.
    #[inline]
    pub(super) fn text_part(&mut self, source: Word, part: Range<usize>) -> Result<Word, Fault> {
        let mut code_points = part.len();
        for start in part.clone().step_by(8).take_while(|_| !self.is_ascii(source)) {
            code_points -=
                continuations(bytes_as_word(&self.words, source, start..part.end.min(start + 8)));
        }
        self.counted_part(source, part, code_points)
    }

    #[inline(always)]
    fn counted_part(
        &mut self,
        source: Word,
        part: Range<usize>,
        code_points: usize,
    ) -> Result<Word, Fault> {
        match part.len() {
            0 => Ok(0),
            1..=8 => self.word_text(source, part, code_points),
            len => {
                let text = self.empty_text(len)?;
                self.write_part(text, source, part, code_points);
                Ok(text)
            }
        }
    }

    pub(super) fn text_slice(&mut self, text: Word, first: i64, last: i64) -> Result<Word, Fault> {
        let Some((start, count)) = cut(first, last, self.code_points(text)) else { return Ok(0) };
        self.charge(if self.is_ascii(text) { 6 } else { 60 + count / 2 })?;
        let mut part = start..start + count;
        if !self.is_ascii(text) {
            let mark = self.mark(text, start / STRIDE)?;
            let bytes = text_bytes(&self.words, text);
            part.start = skip_code_points(bytes, mark, start % STRIDE);
            part.end = skip_code_points(bytes, part.start, count);
        }
        self.counted_part(text, part, count)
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
}
