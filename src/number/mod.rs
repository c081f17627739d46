//! Checked `Int` arithmetic, the exact `Number`, and the seeded generator.

/// A fraction in lowest terms with a positive denominator, or, where the denominator is 0, the
/// bits of a finite double.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Number {
    numerator: i64,
    denominator: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberFault {
    Overflow,
    DivisionByZero,
    NegativeExponent,
    /// An infinity or NaN.
    NotFinite,
}

impl std::fmt::Display for Number {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}/{}", self.numerator, self.denominator)
    }
}
