//! Hands out the rows a few at a time, numbered so that their answers can be put back in order.

use std::io;
use std::sync::{Mutex, PoisonError};

use crate::data::sheet::{Record, Records};

/// A chunk of long rows stops here, which bounds what each thread holds.
const MAX_CHUNK_BYTES: usize = 1 << 18;

#[derive(Default)]
pub struct Chunk {
    /// Its place among the chunks, from 0.
    pub turn: u64,
    /// How many rows came before it.
    pub rows_before: u64,
    /// How far into the file it ends.
    pub offset: usize,
    bytes: Vec<u8>,
    /// Each row, and where its bytes end.
    records: Vec<(Record, usize)>,
}

pub struct Queue(Mutex<Reader>);

struct Reader {
    records: Records<'static>,
    turns: u64,
    rows: u64,
    error: Option<io::Error>,
}

impl Chunk {
    pub fn len(&self) -> usize {
        self.records.len()
    }

    pub fn rows(&self) -> impl Iterator<Item = (&Record, &[u8])> {
        let mut start = 0;
        let records = self.records.iter();
        records.map(move |(record, end)| {
            (record, &self.bytes[std::mem::replace(&mut start, *end)..*end])
        })
    }

    #[inline]
    fn push(&mut self, (record, bytes): (Record, &[u8])) {
        self.bytes.extend_from_slice(bytes);
        self.records.push((record, self.bytes.len()));
    }
}

impl Queue {
    pub fn new(records: Records<'static>) -> Self {
        Self(Mutex::new(Reader { records, turns: 0, rows: 0, error: None }))
    }

    /// Waits for one row, and takes up to `most` with it if they have come. False at the end.
    pub fn take(&self, chunk: &mut Chunk, most: usize) -> bool {
        chunk.bytes.clear();
        chunk.records.clear();
        let mut reader = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if reader.error.is_some() {
            return false;
        }
        match reader.records.next_record() {
            Ok(Some(first)) => chunk.push(first),
            Ok(None) => return false,
            Err(error) => {
                reader.error = Some(error);
                return false;
            }
        }
        while chunk.len() < most
            && chunk.bytes.len() < MAX_CHUNK_BYTES
            && let Some(next) = reader.records.ready_record()
        {
            chunk.push(next);
        }
        (chunk.turn, chunk.rows_before) = (reader.turns, reader.rows);
        chunk.offset = reader.records.offset();
        reader.turns += 1;
        reader.rows += chunk.len() as u64;
        true
    }

    /// What stopped the reading, if it was not the end.
    pub fn into_error(self) -> Option<io::Error> {
        self.0.into_inner().unwrap_or_else(PoisonError::into_inner).error
    }
}
