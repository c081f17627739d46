//! Adding a value to a text as a hole shows it.

use super::{Fault, HEADER, Heap, Word, prices};
use crate::types::{Format, Shape, Type, Value};

impl Heap {
    pub(super) fn text_show(
        &mut self,
        text: Word,
        words: &[Word],
        ty: &Type,
        format: Format,
    ) -> Result<Word, Fault> {
        match ty {
            _ if format != Format::default() => {}
            Type::Text => return self.text_append(text, words[0]),
            Type::Int => return self.push_str(text, decimal(words[0], &mut [0; 20])),
            _ => {}
        }
        let filler =
            format.places.unwrap_or(0).saturating_add(format.padding.map_or(0, |(_, width)| width));
        // The filler is held three times over on its way in.
        self.afford(filler / 2)?;
        self.charge(filler.saturating_add(SHOWING_STEPS))?;
        let value = self.export_shape(words, &Shape::of(ty), None)?;
        if let (Value::Number(number), Some(places)) = (&value, format.places) {
            self.charge(prices::rounding(*number, places as i64))?;
        }
        let mut shown = std::mem::take(&mut self.scratch.text);
        shown.clear();
        self.layouts.types().write_hole(&mut shown, &value, ty, format);
        self.charge(2 * shown.len())?;
        let text = self.push_str(text, &shown);
        self.scratch.text = shown;
        text
    }

    pub(super) fn join(
        &mut self,
        list: Word,
        separator: Word,
        item: &Type,
        width: usize,
    ) -> Result<Word, Fault> {
        self.charge(self.len(list).saturating_mul(15))?;
        let mut text = 0;
        for index in 0..self.len(list) {
            if index > 0 {
                text = self.text_append(text, separator)?;
            }
            let words = &self.words[list as usize + HEADER + index * width..][..width];
            text = self.text_show(
                text,
                &smallvec::SmallVec::<[Word; 8]>::from_slice(words),
                item,
                Format::default(),
            )?;
        }
        Ok(text)
    }
}

/// What the general way costs however short the value.
const SHOWING_STEPS: usize = 50;

/// The buffer holds the longest Int, sign and all.
fn decimal(whole: i64, buffer: &mut [u8; 20]) -> &str {
    let (mut rest, mut start) = (whole.unsigned_abs(), buffer.len());
    while rest > 0 || start == buffer.len() {
        start -= 1;
        buffer[start] = b'0' + (rest % 10) as u8;
        rest /= 10;
    }
    if whole < 0 {
        start -= 1;
        buffer[start] = b'-';
    }
    std::str::from_utf8(&buffer[start..]).unwrap_or_default()
}
