//! Makes one text of the equal short texts in an input. They then compare by their handles, have
//! their hash already, and take the memory of one.

use super::text::{BRIEF, hash_of, known_hash, text_words};
use super::{Fault, Heap, Word};

/// A power of two. A text may be in either of two neighbouring slots, or be forgotten.
const SLOTS: usize = 2048;

/// The texts that it knows must not move, so it is cleared before the collector can run.
#[derive(Clone, Debug, Default)]
pub struct Interner {
    /// Empty until it is first used.
    handles: Vec<Word>,
    filled: Vec<usize>,
}

impl Interner {
    #[inline]
    pub fn clear(&mut self) {
        while let Some(slot) = self.filled.pop() {
            self.handles[slot] = 0;
        }
    }
}

impl Heap {
    /// As `new_text`, but the text may be shared.
    pub fn intern(&mut self, text: &str, interner: &mut Interner) -> Result<Word, Fault> {
        if !(2..=BRIEF).contains(&text.len()) {
            return self.new_text(text);
        }
        let (mut buffer, (whole, rest)) = ([0; BRIEF / 8 + 1], text.as_bytes().as_chunks());
        buffer.iter_mut().zip(whole).for_each(|(word, &bytes)| *word = Word::from_ne_bytes(bytes));
        buffer[whole.len()] = padded(rest);
        let words = &buffer[..text.len().div_ceil(8)];
        let hash = hash_of(text.len() as Word, words);
        if interner.handles.is_empty() {
            interner.handles = vec![0; SLOTS];
        }
        let home = (hash >> 1) as usize % SLOTS;
        for known in [home, home ^ 1].map(|slot| interner.handles[slot]) {
            if known_hash(&self.words, known) == hash
                && self.len(known) == text.len()
                && text_words(&self.words, known).iter().zip(words).all(|(a, b)| a == b)
            {
                return Ok(known);
            }
        }
        let handle = self.new_text(text)?;
        self.set_hash(handle, hash);
        self.share(handle);
        let slot = home ^ usize::from(interner.handles[home] != 0);
        if std::mem::replace(&mut interner.handles[slot], handle) == 0 {
            interner.filled.push(slot);
        }
        Ok(handle)
    }
}

/// Fewer than eight bytes, with zeros after them. The loads overlap, so that there is no loop.
#[inline(always)]
fn padded(bytes: &[u8]) -> Word {
    let len = bytes.len();
    let word = match (bytes.first_chunk(), bytes.last_chunk()) {
        (Some(&first), Some(&last)) => {
            let [first, last] = [first, last].map(|half| u64::from(u32::from_le_bytes(half)));
            first | last << (8 * (len - 4))
        }
        _ if len == 0 => 0,
        _ => {
            [0, len / 2, len - 1].iter().fold(0, |all, &at| all | u64::from(bytes[at]) << (8 * at))
        }
    };
    word.to_le() as Word
}
