//! How the odds move with a param or an input, or from row to row, and which value hits a target.

pub mod chart;
mod figures;
mod rows;
mod survey;
mod sweep;
mod tune;
mod values;

pub use figures::likeliest;
pub use rows::Rows;
pub use survey::Survey;
pub use sweep::{Given, MOST_POINTS, Point, Question, Sweep, sweep};
pub use tune::{Target, Trial, Tuning, tune};
use values::misuse;
pub use values::{Axis, Steps, Values, fine_step};
