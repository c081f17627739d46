//! Tries an input's compiled notation before the data reader.

use super::Runner;
use crate::data::Data;
use crate::runtime::{HEADER, Word};

/// The text that is to be read as a notation, where that takes no more than a look to tell.
#[inline]
fn notation<'a>(data: &Data<'a>) -> Option<&'a str> {
    match *data {
        Data::Notation(text) => Some(text),
        Data::Argument(text) => Some(text).filter(|text| !text.starts_with(['[', '{'])),
        Data::Json(json) => {
            let text = json.strip_prefix('"')?.strip_suffix('"')?;
            text.bytes().all(|byte| byte >= b' ' && byte != b'"' && byte != b'\\').then_some(text)
        }
        _ => None,
    }
}

/// `memcpy` branches on the length, which is hard to predict, so a short text is copied as four
/// pieces that may overlap.
#[inline(always)]
fn copy_text(text: &[u8], to: &mut [u8]) {
    let to = &mut to[..text.len()];
    if !(4..=16).contains(&text.len()) {
        return to.copy_from_slice(text);
    }
    let (last, inset) = (text.len() - 4, text.len().min(8) / 8 * 4);
    for start in [0, inset, last - inset, last] {
        to[start..start + 4].copy_from_slice(&text[start..start + 4]);
    }
}

impl Runner {
    /// Sets an input and gives `Some`, or else leaves no trace.
    #[inline]
    pub(super) fn read_quickly(&mut self, index: usize, data: &Data<'_>) -> Option<()> {
        let reader = self.compiled.executable.code().notation_readers.get(index)?.as_ref()?;
        let text = notation(data).filter(|_| self.broken.is_none())?.as_bytes();
        let machine = &mut self.execution.machine;
        // At least a word of zeros follows the text, so that no read needs to look for its end.
        let words = text.len() / 8 + 2;
        let list = machine.heap.allocate(HEADER + words).ok()?;
        let object = &mut machine.heap.words[list..list + HEADER + words];
        object[..HEADER].copy_from_slice(&[words as Word, 0]);
        object[words..].copy_from_slice(&[0, 0]);
        copy_text(text, bytemuck::cast_slice_mut(&mut object[HEADER..]));
        machine.frame[reader.bytes as usize] = list as Word;
        machine.frame[reader.len as usize] = text.len() as Word;
        machine.pc = reader.entry;
        let stop = self.execution.start(&self.compiled);
        let ended =
            stop.is_none_or(|stop| self.execution.finish_nested(&self.compiled, stop).is_ok());
        let machine = &mut self.execution.machine;
        if !ended || machine.frame[reader.is_read as usize] == 0 {
            machine.heap.top = list;
            return None;
        }
        self.inputs.given.add(index);
        Some(())
    }
}
