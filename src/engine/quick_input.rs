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
        bytemuck::cast_slice_mut(&mut object[HEADER..])[..text.len()].copy_from_slice(text);
        machine.frame[reader.bytes as usize] = list as Word;
        machine.frame[reader.len as usize] = text.len() as Word;
        let ended = self.execution.run_nested(&self.compiled, reader.entry).is_ok();
        let machine = &mut self.execution.machine;
        if !ended || machine.frame[reader.is_read as usize] == 0 {
            machine.heap.top = list;
            return None;
        }
        self.inputs.given[index] = true;
        Some(())
    }
}
