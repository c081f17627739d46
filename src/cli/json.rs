//! Writes the JSON that `--json` prints.

pub use houserules::internals::analysis::json::{Object, array, ascii, safe, string};
