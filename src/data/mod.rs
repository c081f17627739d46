//! Reads data by its declared type, straight into words: JSON, notations, table rows, a host's
//! values and our own.
//!
//! `Readers` holds a plan for each type. A read makes no tree of what it reads, and once its
//! `Scratch` is warm it allocates only on the run's heap.

mod amount;
mod cell;
mod cell_number;
mod counts;
mod dates;
mod document;
mod host;
mod inputs;
mod json;
mod notation;
mod plan;
mod reading;
mod record;
mod refusal;
mod resemblance;
mod row;
pub mod sheet;
mod string;
mod value;

pub use cell_number::Decimal;
pub use dates::DateOrder;
pub use document::{Document, Format};
pub use host::{EXACTLY_MARK, JSON_MARK, Unread};
pub use json::{MAX_DEPTH, Outline, check_json};
pub use plan::{ReaderId, Readers};
pub use reading::Scratch;
pub use record::start_state_from_field;
pub use refusal::{Cause, Refusal, excerpt};
pub use resemblance::{loosely, resembling};
pub use row::{Columns, Row, Sheet};
pub use sheet::Table;

use crate::runtime::{Heap, Word};
use crate::source::Diagnostic;
use crate::types::{RecordId, Value};

/// Something to read a value from.
#[derive(Clone, Copy, Debug)]
pub enum Data<'a> {
    Json(&'a str),
    /// JSON from a host, in which `NaN` stands for a member's value that could not be written.
    JsonWithGaps(&'a str),
    /// A list with one JSON item a line.
    JsonLines(&'a str),
    /// What a JSON string would hold.
    Notation(&'a str),
    /// JSON where it is a JSON array or object and no `Text` is wanted, else a notation.
    Argument(&'a str),
    /// An `Argument` whose numbers are known to have this decimal mark.
    WithDecimal(&'a str, Decimal),
    /// Its bounds are checked, and its `state` fields are worked out again.
    Value(&'a Value),
    Row(&'a Row<'a>),
    /// A list with one item a row.
    Table(&'a Table),
    /// Data, and the name that errors give its text.
    File(&'a str, &'a Data<'a>),
}

impl<'a> Data<'a> {
    #[inline]
    pub fn argument(text: &'a str, decimal: Option<Decimal>) -> Self {
        decimal.map_or(Data::Argument(text), |decimal| Data::WithDecimal(text, decimal))
    }

    fn size(&self) -> usize {
        self.text().map_or(0, str::len)
    }

    /// The text that a refusal's range points into.
    pub fn text(&self) -> Option<&'a str> {
        match *self {
            Data::Json(text)
            | Data::JsonWithGaps(text)
            | Data::JsonLines(text)
            | Data::Notation(text)
            | Data::Argument(text)
            | Data::WithDecimal(text, _) => Some(text),
            Data::Table(table) => Some(table.source()),
            Data::File(_, data) => data.text(),
            Data::Value(_) | Data::Row(_) => None,
        }
    }
}

/// What a read needs from the run that it reads for. The collector must not run meanwhile.
pub trait Builder {
    fn heap(&mut self) -> &mut Heap;

    /// Works out the defaults and `state` fields of a record in place. `given` is by field.
    /// It is called only for a record that has a `state` field, or that lacks a field with a default.
    fn complete(
        &mut self,
        record: RecordId,
        words: &mut [Word],
        given: &[bool],
    ) -> Result<(), Box<Diagnostic>>;
}

type Read<T = ()> = Result<T, Box<Refusal>>;

impl Readers {
    /// Adds the words of one value to `out`, which a refusal leaves as it was.
    pub fn read(
        &self,
        id: ReaderId,
        data: &Data,
        builder: &mut dyn Builder,
        scratch: &mut Scratch,
        out: &mut Vec<Word>,
    ) -> Result<(), Box<Refusal>> {
        reading::Reading::run(self, id, data.size(), builder, scratch, out, |reading, at| {
            reading.data(id, data, at)
        })
    }
}
