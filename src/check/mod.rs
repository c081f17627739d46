//! From the syntax tree to the typed tree: names, types, places, effects, order and table gaps.

pub mod flow;
pub mod tree;
