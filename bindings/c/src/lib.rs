//! The C interface. The comments on what is exported become those of `include/houserules.h`, and its
//! head, in `header/cbindgen.toml`, has the contract that makes each call safe.

#![allow(clippy::missing_safety_doc)]

// In the order of the header.
mod rules;

mod game;

mod boundary;
mod json;
mod options;
