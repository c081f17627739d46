//! The collector. It marks what the roots reach, and then slides that down to the floor.
//!
//! Sliding needs no second heap: a word's new index is the number of live words below it, which a
//! bitmap gives. Objects keep their order, their room and their sharing.

use std::ops::Range;

use super::table::{TABLE_HEADER, Table};
use super::text::text_size;
use super::{Cell, HEADER, Heap, LayoutId, Layouts, Word};

/// The least that a run may allocate between two collections: enough to make them rare, and little
/// enough to stay in the cache.
const LEAST_GROWTH: usize = 1 << 16;

/// One bit for each word from the floor on.
struct Bitmap {
    floor: usize,
    blocks: Vec<u64>,
}

impl Bitmap {
    fn new(words: &Range<usize>) -> Self {
        Self { floor: words.start, blocks: vec![0; words.len() / 64 + 1] }
    }

    fn has(&self, at: usize) -> bool {
        self.blocks[(at - self.floor) / 64] >> ((at - self.floor) % 64) & 1 != 0
    }

    fn mark(&mut self, start: usize, count: usize) {
        let (mut bit, end) = (start - self.floor, start - self.floor + count);
        while bit < end {
            let taken = (64 - bit % 64).min(end - bit);
            self.blocks[bit / 64] |= u64::MAX >> (64 - taken) << (bit % 64);
            bit += taken;
        }
    }

    /// Each stretch of marked words, cut where a block ends.
    fn for_each_stretch(&self, mut visit: impl FnMut(Range<usize>)) {
        for (index, mut block) in self.blocks.iter().copied().enumerate() {
            while block != 0 {
                let start = block.trailing_zeros();
                let end = start + (block >> start).trailing_ones();
                visit(
                    self.floor + 64 * index + start as usize
                        ..self.floor + 64 * index + end as usize,
                );
                block &= u64::MAX.unbounded_shl(end);
            }
        }
    }
}

struct Marker<'a> {
    words: &'a [Word],
    layouts: &'a Layouts,
    live: Bitmap,
    /// The live words that hold a handle.
    handles: Bitmap,
    /// The handles of the script's objects, where the caller wants them.
    objects: Option<Vec<Word>>,
}

impl<'a> Marker<'a> {
    fn new(heap: &'a Heap, floor: usize) -> Self {
        let words = floor..heap.top;
        Self {
            words: &heap.words,
            layouts: &heap.layouts,
            live: Bitmap::new(&words),
            handles: Bitmap::new(&words),
            objects: None,
        }
    }

    fn object(&mut self, handle: Word, cell: Cell) {
        let at = handle as usize;
        if !cell.is_handle() || at < self.live.floor || self.live.has(at) {
            return;
        }
        if let Some(objects) = &mut self.objects {
            objects.push(handle);
        }
        let len = self.words[at] as usize;
        let capacity = len.max(self.words[at + 1] as usize);
        match cell {
            Cell::Text => self.live.mark(at, text_size(self.words, handle)),
            Cell::List(item) => {
                self.live.mark(at, HEADER + capacity * self.layouts.width(item));
                self.items(at + HEADER, len, self.layouts.width(item), item);
            }
            _ => {
                self.live.mark(at, Table::new(self.words, handle).size());
                let ((key, value), width) = (cell.entry_layouts(), self.layouts.entry_width(cell));
                self.items(at + TABLE_HEADER, len, width, key);
                if let Some(value) = value {
                    self.items(at + TABLE_HEADER + self.layouts.width(key), len, width, value);
                }
            }
        }
    }

    fn items(&mut self, start: usize, count: usize, stride: usize, layout: LayoutId) {
        for (offset, &cell) in
            self.layouts.cells(layout).iter().enumerate().filter(|(_, cell)| cell.is_handle())
        {
            for at in (start + offset..).step_by(stride).take(count) {
                self.handles.mark(at, 1);
                self.object(self.words[at], cell);
            }
        }
    }
}

impl Heap {
    /// Frees what lies above the floor and cannot be reached from these registers, and updates
    /// them. It pays for its work, and sets `collect_at`.
    pub fn collect(&mut self, frame: &mut [Word], roots: &[(u32, Cell)]) {
        let floor = self.floor;
        let mut marker = Marker::new(self, floor);
        for &(register, cell) in roots {
            marker.object(frame[register as usize], cell);
        }
        let Marker { live, handles, .. } = marker;

        let mut top = floor;
        let block_starts: Vec<usize> = (live.blocks.iter())
            .map(|block| {
                top += block.count_ones() as usize;
                top - block.count_ones() as usize
            })
            .collect();
        let moved = |handle: Word| match (handle as usize).checked_sub(floor) {
            Some(bit) => {
                (block_starts[bit / 64]
                    + (live.blocks[bit / 64] & !(u64::MAX << (bit % 64))).count_ones() as usize)
                    as Word
            }
            None => handle,
        };
        // A register may be named twice, and must move only once.
        let homes = roots
            .iter()
            .filter(|(_, cell)| cell.is_handle())
            .map(|&(register, _)| register as usize);
        let updates: Vec<_> = homes.map(|register| (register, moved(frame[register]))).collect();
        updates.into_iter().for_each(|(register, handle)| frame[register] = handle);
        handles.for_each_stretch(|stretch| {
            self.words[stretch].iter_mut().for_each(|word| *word = moved(*word))
        });

        let mut end = floor;
        live.for_each_stretch(|stretch| {
            let size = stretch.len();
            if stretch.start != end {
                self.words.copy_within(stretch, end);
            }
            end += size;
        });
        // Running out of steps here is noticed at the next charge.
        _ = self.charge(top - floor + (self.top - floor) / 16);
        self.top = top;
        let free = self.max_words.saturating_sub(top);
        self.collect_at =
            top + (top - floor).max(LEAST_GROWTH).min((free / 2).max(self.max_words / 16));
    }

    /// Makes all that has been allocated outlive the run. It must already be shared.
    pub fn freeze(&mut self) {
        self.floor = self.top;
    }

    /// Marks as shared every object that these values reach, above the floor.
    pub fn share_deep(&mut self, values: impl IntoIterator<Item = (Word, Cell)>) {
        let mut marker = Marker::new(self, self.floor);
        marker.objects = Some(Vec::new());
        for (word, cell) in values {
            marker.object(word, cell);
        }
        for handle in marker.objects.unwrap_or_default() {
            self.share(handle);
        }
    }
}
