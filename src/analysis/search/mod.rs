//! What `verify`, `diff` and `odds` share: drawing inputs on a tape, counting through every draw,
//! shrinking, and cutting the work into pieces whose sum does not depend on who did them.

mod counted;
mod domain;
mod example;
mod inputs;
mod path;
mod random;
mod shrink;
mod tape;
mod work;

pub use example::{Example, Luck};
pub(super) use example::{Source, faithful_input_object, input_object};
pub use inputs::Origin;
pub(super) use inputs::{Drawer, Inputs, load, run, run_loaded};
pub(super) use path::{MOST_DRAWS, Path, has_few_paths};
pub(super) use shrink::{Attempt, SLOW_RUN, is_simpler};
pub(super) use tape::{Style, Tape};
pub use work::{Effort, Settings};
pub(super) use work::{Job, Tally, for_a_guess};

pub(super) use crate::engine::Pool;
pub use crate::engine::{Host, OneThread, Stage};
