//! Adding a value to a text as a hole shows it.

use super::keys::Anything;
use super::{Fault, Heap, Word, prices};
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
            Type::Int => return self.push_int(text, words[0]),
            _ => {}
        }
        let filler =
            format.places.unwrap_or(0).saturating_add(format.padding.map_or(0, |(_, width)| width));
        // The filler is held three times over on its way in.
        self.afford(filler / 2)?;
        self.charge(filler.saturating_add(SHOWING_STEPS))?;
        let value = self.export_shape(words, &Shape::of(ty), None)?;
        if let (Value::Number(number), Some(places)) = (&value, format.places) {
            self.charge(prices::rounding(number.to_words(), places as i64))?;
        }
        self.charge(prices::showing(&value))?;
        let mut shown = std::mem::take(&mut self.scratch.text);
        shown.clear();
        self.layouts.types().write_hole(&mut shown, &value, ty, format);
        self.charge(3 * shown.len())?;
        let text = self.push_str(text, &shown);
        self.scratch.text = shown;
        text
    }

    #[inline]
    pub(super) fn push_int(&mut self, text: Word, whole: Word) -> Result<Word, Fault> {
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format(whole);
        self.charge(16 + digits.len())?;
        self.push_str(text, digits)
    }

    pub(super) fn join(
        &mut self,
        list: Word,
        separator: Word,
        item: &Type,
        width: usize,
    ) -> Result<Word, Fault> {
        if *item == Type::Text {
            return self.join_texts(list, separator);
        }
        let mut rest = self.len(list);
        self.fold_items::<Anything>((list, width), 0, |heap, text, words| {
            let text = heap.text_show(text, words, item, Format::default())?;
            rest -= 1;
            if rest == 0 { Ok(text) } else { heap.text_append(text, separator) }
        })
    }
}

/// What the general way costs however short the value.
const SHOWING_STEPS: usize = 120;
