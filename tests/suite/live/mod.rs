//! Live games and their saves.

mod asking;
mod edits;
mod frozen;
mod object;
mod resuming;
