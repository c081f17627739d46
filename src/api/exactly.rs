//! An input that is never taken for inputs by name.

use serde::{Serialize, Serializer};

use crate::data::EXACTLY_MARK;

/// The value of a script's first input, even if it is a map whose only key is that input's name.
///
/// ```
/// use houserules::{Exactly, Rules};
///
/// let rules = Rules::compile("input stock: Map<Text, [Int]>\nresult len(stock)")?;
/// let stock = std::collections::BTreeMap::from([("stock", Vec::<i64>::new())]);
/// assert_eq!(rules.run::<i64>(&stock)?, 0);
/// assert_eq!(rules.run::<i64>(Exactly(&stock))?, 1);
/// # Ok::<(), houserules::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Exactly<T>(pub T);

impl<T: Serialize> Serialize for Exactly<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_struct(EXACTLY_MARK, &self.0)
    }
}
