//! Which declaration a name means, and what to say when it means none.

pub mod callees;
mod declare;
mod inherited;
pub mod scope;
pub mod unknown;
