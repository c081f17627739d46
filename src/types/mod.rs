//! The language's types, the bounds that declarations put on them, and values as plain trees.

mod count;
mod date;
mod definitions;
mod listing;
mod notation;
mod shape;
mod ty;
mod value;
mod violation;
mod write;

pub use count::{Count, Counts, miscount};
pub use date::{Date, DatePart};
pub use definitions::{Enum, EnumId, Field, Record, RecordId, Types, Variant};
pub use notation::{Notation, Piece, Room, Stacking, inner};
pub use shape::{Bounds, Shape};
pub use ty::Type;
pub use value::{Format, Padding, Value};
pub use write::{Side, write_quoted};
