//! The language's types, the bounds that declarations put on them, and values as plain trees.

mod definitions;
mod shape;
mod ty;
mod value;
mod violation;
mod write;

pub use definitions::{Enum, EnumId, Field, Notation, Piece, Record, RecordId, Types, Variant};
pub use shape::{Bounds, Shape};
pub use ty::Type;
pub use value::{Format, Padding, Value};
pub use write::{Side, write_quoted};
