//! Compiles register code to machine code with Cranelift.
//!
//! The code can be entered wherever the interpreter can pause, and stops for the same reasons, having
//! counted the same steps. So a run can pass between the two tiers at any such point.

mod arithmetic;
mod calls;
mod draws;
mod function;
mod lookups;
mod memory;
mod native;
mod numbers;
mod regions;
mod select;
mod texts;
mod translate;

pub use native::Native;
