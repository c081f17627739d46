//! How the odds move with a param or an input, or from row to row, and which value hits a target.

pub mod chart;
mod figures;
mod sweep;
mod tune;
mod values;

pub use figures::likeliest;
pub use sweep::{Given, MOST_POINTS, Point, Question, Sweep, sweep};
pub use tune::{Target, Trial, Tuning, tune};
pub use values::{Axis, Steps, Values};
