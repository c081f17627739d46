//! Makes a text or collection again from the words that `write_key` gave for it.

use super::table::{INT_SET, Schema};
use super::{Cell, Fault, HEADER, Heap, Word};

impl Heap {
    /// The object is shared, as is all that it holds.
    pub fn read_key(&mut self, cell: Cell, key: &mut impl FnMut() -> Word) -> Result<Word, Fault> {
        let len = key() as usize;
        let (item, value) = cell.entry_layouts();
        let handle = match cell {
            _ if len == 0 => 0,
            Cell::Text => {
                let bytes = (0..len.div_ceil(8)).flat_map(|_| key().to_ne_bytes());
                self.new_text(&String::from_utf8_lossy(&bytes.collect::<Vec<_>>()[..len]))?
            }
            Cell::List(_) if !self.layouts.has_handles(item) => {
                let width = self.layouts.width(item);
                let list = self.blank_list(len, len, width)?;
                self.words[list + HEADER..][..len * width].fill_with(key);
                list as Word
            }
            _ => {
                let (layouts, mut words) = (self.layouts.clone(), Vec::new());
                let cells = [item].into_iter().chain(value).flat_map(|it| layouts.cells(it));
                for &cell in std::iter::repeat_n(cells, len).flatten() {
                    words.push(if cell.is_handle() { self.read_key(cell, key)? } else { key() });
                }
                match cell {
                    Cell::List(_) => self.list_of(item, &words)?,
                    INT_SET => self.int_set(&words, false)?,
                    _ => self.table_of(&Schema::new(cell, &layouts), &words, len)?,
                }
            }
        };
        self.share(handle);
        Ok(handle)
    }

    /// A shared list of this many items, for code that reads only its length.
    pub fn zeroed_list(&mut self, len: usize, width: usize) -> Result<Word, Fault> {
        let list = self.blank_list(len, len, width)?;
        self.words[list + HEADER..][..len * width].fill(0);
        self.share(list as Word);
        Ok(list as Word)
    }
}
