//! Why an operation has no value. The engine adds the expression and its operands.

use crate::number::NumberFault;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Number(NumberFault),
    /// An argument that the operation has no answer for, as a sentence in the script's words.
    Argument(&'static str),
    OutOfMemory,
    OutOfSteps,
}

impl From<NumberFault> for Fault {
    fn from(fault: NumberFault) -> Self {
        Fault::Number(fault)
    }
}

impl Fault {
    /// Whether the run is undecided, rather than wrong.
    pub fn is_limit(self) -> bool {
        matches!(self, Fault::OutOfMemory | Fault::OutOfSteps)
    }
}
