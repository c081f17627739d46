//! Whole numbers in few bits. Most words of a state are 0 or near it, so those take one or three.

use crate::runtime::Word;

/// A code that starts with this many zeros goes on with a width, and that many bits.
const ESCAPE: u32 = 15;

/// Gives a word's Elias gamma code, at most 32 bits at a time.
#[inline(always)]
pub fn encode(word: Word, mut write: impl FnMut(u64, u32)) {
    let negated = word.wrapping_neg();
    let rank = ((negated << 1) ^ (negated >> 63)) as u64;
    if rank < (1 << ESCAPE) - 1 {
        let zeros = (rank + 1).ilog2();
        return write(((rank + 1 - (1 << zeros)) << 1 | 1) << zeros, 2 * zeros + 1);
    }
    let width = rank.ilog2() + 1;
    write(u64::from(width - 1) << ESCAPE, ESCAPE + 6);
    write(rank & u64::from(u32::MAX), width.min(32));
    write(rank >> 32, width.saturating_sub(32));
}

/// Writes the lowest bit first.
pub struct BitWriter<'a> {
    out: &'a mut Vec<u8>,
    waiting: u64,
    count: u32,
}

impl<'a> BitWriter<'a> {
    pub fn new(out: &'a mut Vec<u8>) -> Self {
        Self { out, waiting: 0, count: 0 }
    }

    /// At most 32 at a time.
    #[inline(always)]
    pub fn bits(&mut self, bits: u64, count: u32) {
        self.waiting |= bits << self.count;
        self.count += count;
        if self.count >= 32 {
            self.out.extend_from_slice(&(self.waiting as u32).to_le_bytes());
            (self.waiting, self.count) = (self.waiting >> 32, self.count - 32);
        }
    }

    #[inline(always)]
    pub fn word(&mut self, word: Word) {
        encode(word, |bits, count| self.bits(bits, count));
    }

    /// Fills the last byte with zeros, so that whole bytes may follow.
    #[inline]
    pub fn finish(&mut self) -> &mut Vec<u8> {
        if self.count > 0 {
            let len = self.out.len() + self.count.div_ceil(8) as usize;
            self.out.extend_from_slice(&(self.waiting as u32).to_le_bytes());
            self.out.truncate(len);
            (self.waiting, self.count) = (0, 0);
        }
        self.out
    }
}

#[derive(Clone)]
pub struct BitReader<'a> {
    bytes: &'a [u8],
    bit: usize,
}

impl<'a> BitReader<'a> {
    pub fn new(bytes: &'a [u8], start: usize) -> Self {
        Self { bytes, bit: 8 * start }
    }

    /// The next 57 or more.
    #[inline(always)]
    fn peek(&self) -> u64 {
        let rest = &self.bytes[self.bit / 8..];
        let bits = match rest.first_chunk() {
            Some(chunk) => u64::from_le_bytes(*chunk),
            None => rest.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)),
        };
        bits >> (self.bit % 8)
    }

    #[inline(always)]
    fn bits(&mut self, count: u32) -> u64 {
        let bits = self.peek() & ((1 << count) - 1);
        self.bit += count as usize;
        bits
    }

    #[inline]
    pub fn word(&mut self) -> Word {
        let (next, rank);
        next = self.peek();
        if let zeros @ ..ESCAPE = next.trailing_zeros() {
            rank = ((next >> (zeros + 1)) & ((1 << zeros) - 1)) + (1 << zeros) - 1;
            self.bit += 2 * zeros as usize + 1;
        } else {
            let width = (self.bits(ESCAPE + 6) >> ESCAPE) as u32 + 1;
            rank = self.bits(width.min(32)) | self.bits(width.saturating_sub(32)) << 32;
        }
        ((rank >> 1) as Word ^ -((rank & 1) as Word)).wrapping_neg()
    }

    /// The index of the byte after those that it has read from.
    pub fn finish(self) -> usize {
        self.bit.div_ceil(8)
    }
}

/// Seven bits at a time, for edges, which are read far more often than they are written.
#[inline]
pub fn write_varint(mut value: u128, out: &mut Vec<u8>) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

#[inline(always)]
pub fn read_varint(bytes: &[u8], at: &mut usize) -> u128 {
    let (mut value, mut shift) = (u128::from(bytes[*at] & 0x7f), 0);
    while bytes[*at] >= 0x80 {
        (*at, shift) = (*at + 1, shift + 7);
        value |= u128::from(bytes[*at] & 0x7f) << shift;
    }
    *at += 1;
    value
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_of_every_size_read_back() {
        let around = |shift: u32| [-2, -1, 0, 1].map(|by| (1i64 << shift).wrapping_add(by));
        let words: Vec<Word> =
            (0..64).flat_map(around).flat_map(|it| [it, it.wrapping_neg()]).collect();
        let mut bytes = Vec::new();
        let mut writer = BitWriter::new(&mut bytes);
        words.iter().for_each(|&word| writer.word(word));
        writer.finish();
        let mut reader = BitReader::new(&bytes, 0);
        words.iter().for_each(|&word| assert_eq!(reader.word(), word));
        assert_eq!(reader.finish(), bytes.len());
    }
}
