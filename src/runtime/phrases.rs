//! The built-ins that search texts, take them apart and put them together.

use std::ops::Range;

use memchr::memmem;

use super::text::{WORD_TEXT, character, text_bytes};
use super::{Fault, HEADER, Heap, Word};

impl Heap {
    /// At its worst a search takes a few steps for each byte.
    fn pay_for_search(&mut self, text: Word, part: Word) -> Result<(), Fault> {
        self.charge(20 + 2 * self.len(text) + 4 * self.len(part))
    }

    pub(super) fn text_contains(&mut self, text: Word, part: Word) -> Result<bool, Fault> {
        self.pay_for_search(text, part)?;
        Ok(memmem::find(text_bytes(&self.words, text), text_bytes(&self.words, part)).is_some())
    }

    pub(super) fn text_has_end(
        &mut self,
        text: Word,
        part: Word,
        at_start: bool,
    ) -> Result<bool, Fault> {
        self.charge(6 + self.len(part) / 16)?;
        let (text, part) = (text_bytes(&self.words, text), text_bytes(&self.words, part));
        Ok(if at_start { text.starts_with(part) } else { text.ends_with(part) })
    }

    pub(super) fn chars(&mut self, text: Word) -> Result<Word, Fault> {
        let count = self.code_points(text);
        self.charge(count.saturating_mul(6))?;
        self.afford(count.saturating_mul(1 + WORD_TEXT))?;
        let (list, mut start) = (self.blank_list(count, count, 1)?, 0);
        for item in list + HEADER..list + HEADER + count {
            let bytes = text_bytes(&self.words, text)[start].leading_ones().max(1) as usize;
            self.words[item] = self.word_text(text, start..start + bytes, 1)?;
            start += bytes;
        }
        Ok(list as Word)
    }

    pub(super) fn join_texts(&mut self, list: Word, separator: Word) -> Result<Word, Fault> {
        let len = self.len(list);
        self.charge(10 + len.saturating_mul(28))?;
        let between = self.len(separator).saturating_mul(len.saturating_sub(1));
        let size = self
            .items(list, 1)
            .iter()
            .fold(between, |size, &part| size.saturating_add(self.len(part)));
        let text = self.empty_text(size)?;
        for index in 0..len {
            if index > 0 {
                self.write_whole(text, separator);
            }
            self.write_whole(text, self.words[list as usize + HEADER + index]);
        }
        Ok(text)
    }

    /// Where each piece of a text ends when it is cut at every `separator`. The vector is the
    /// scratch's `spare`.
    fn piece_ends(&mut self, text: Word, separator: Word) -> Result<Vec<usize>, Fault> {
        self.pay_for_search(text, separator)?;
        let most = self.max_words.saturating_sub(self.top);
        let mut ends = self.scratch.take_spare();
        let bytes = text_bytes(&self.words, text);
        match text_bytes(&self.words, separator) {
            &[byte] => ends.extend(memchr::memchr_iter(byte, bytes).take(most)),
            separator => ends.extend(memmem::find_iter(bytes, separator).take(most)),
        }
        ends.push(self.len(text));
        self.afford(ends.len())?;
        self.charge(20 + 24 * ends.len())?;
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

    /// Where each line lies, without the spaces at its end. A last line end starts no line.
    fn line_ranges(&mut self, text: Word) -> Result<Vec<Range<usize>>, Fault> {
        self.charge(20 + 2 * self.len(text))?;
        let count = memchr::memchr2_iter(b'\n', b'\r', self.text(text).as_bytes()).count() + 1;
        self.afford(3 * count)?;
        self.charge(24 * count)?;
        let (text, mut start, mut lines) = (self.text(text), 0, Vec::with_capacity(count));
        while start < text.len() {
            let rest = &text[start..];
            let end = memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len());
            lines.push(start..start + rest[..end].trim_end().len());
            start += end + 1 + usize::from(rest[end..].starts_with("\r\n"));
        }
        Ok(lines)
    }

    pub(super) fn lines(&mut self, text: Word) -> Result<Word, Fault> {
        let lines = self.line_ranges(text)?;
        let list = self.blank_list(lines.len(), lines.len(), 1)?;
        for (index, line) in lines.into_iter().enumerate() {
            self.words[list + HEADER + index] = self.text_part(text, line)?;
        }
        Ok(list as Word)
    }

    pub(super) fn blocks(&mut self, text: Word) -> Result<Word, Fault> {
        let lines = self.line_ranges(text)?;
        self.afford(self.len(text) / 4)?;
        let source = self.text(text).to_owned();
        let blocks = || lines.split(Range::is_empty).filter(|block| !block.is_empty());
        let count = blocks().count();
        let list = self.blank_list(count, count, 1)?;
        for (index, block) in blocks().enumerate() {
            let block: Vec<&str> = block.iter().map(|line| &source[line.clone()]).collect();
            self.words[list + HEADER + index] = self.new_text(&block.join("\n"))?;
        }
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
                self.write_whole(replaced, to);
            }
            self.write_part(replaced, text, start..end, 0);
            start = end + self.len(from);
        }
        self.write_part(
            replaced,
            text,
            0..0,
            self.code_points(text) - matches * self.code_points(from),
        );
        self.scratch.spare = ends;
        Ok(replaced)
    }

    pub(super) fn trim(&mut self, text: Word) -> Result<Word, Fault> {
        self.charge(24 + self.len(text) * if self.is_ascii(text) { 1 } else { 3 })?;
        let rest = self.text(text).trim_start();
        let start = self.len(text) - rest.len();
        self.text_part(text, start..start + rest.trim_end().len())
    }

    pub(super) fn change_case(&mut self, text: Word, upper: bool) -> Result<Word, Fault> {
        let len = self.len(text);
        if !self.is_ascii(text) {
            // The small form of a sigma depends on the letters round it.
            self.charge(80 + len.saturating_mul(if upper { 10 } else { 60 }))?;
            self.afford(len / 8)?;
            let changed =
                if upper { self.text(text).to_uppercase() } else { self.text(text).to_lowercase() };
            return self.new_text(&changed);
        }
        self.charge(12 + len / 16)?;
        if let [byte] = *text_bytes(&self.words, text) {
            let changed = if upper { byte.to_ascii_uppercase() } else { byte.to_ascii_lowercase() };
            return Ok(character(changed));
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
