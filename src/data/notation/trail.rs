//! What a match leaves beside the words that it wrote: the work that cannot be taken back, and so
//! waits until a reading is found.

/// Where a match is in the value.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cursor {
    /// The first word of the item, or of the value.
    pub base: usize,
    /// The innermost list, among `Trail::frames`.
    pub list: usize,
    /// How many of its items have been started.
    pub items: usize,
    /// Where in the text the item starts.
    pub start: usize,
}

/// A list that has been opened. It never changes, so going back on a choice has nothing to undo.
#[derive(Clone, Copy, Debug, Default)]
pub struct Frame {
    pub outer: Cursor,
    /// Its `Op::Open`.
    pub op: usize,
    pub depth: usize,
    /// The first word of its first item.
    pub first: usize,
    pub start: usize,
    pub total: Option<usize>,
}

/// A text, an item, the end of a list or a record to complete: its op says which.
#[derive(Clone, Copy, Debug)]
pub struct Event {
    pub op: usize,
    /// For a text, `start` is the text's own.
    pub cursor: Cursor,
    pub end: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Trail {
    pub events: Vec<Event>,
    /// The first stands for the value itself.
    pub frames: Vec<Frame>,
}

impl Trail {
    /// A cursor, and those of the items round it, each with the list that it is in.
    pub fn outwards(&self, cursor: Cursor) -> impl Iterator<Item = (Cursor, &Frame)> {
        let outer = |cursor: &Cursor| (cursor.list > 0).then(|| self.frames[cursor.list].outer);
        std::iter::successors(Some(cursor), outer).map(|cursor| (cursor, &self.frames[cursor.list]))
    }
}
