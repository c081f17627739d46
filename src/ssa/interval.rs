//! The Ints that a value may be.

/// Both ends are included, and it is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Interval {
    pub low: i64,
    pub high: i64,
}

impl Interval {
    pub const ANY: Self = Self { low: i64::MIN, high: i64::MAX };
    pub const TRUTH: Self = Self { low: 0, high: 1 };
    /// No machine has the memory for more items than this.
    pub const LENGTH: Self = Self { low: 0, high: 1 << 48 };

    pub fn new(low: i64, high: i64) -> Option<Self> {
        (low <= high).then_some(Self { low, high })
    }

    pub fn point(value: i64) -> Self {
        Self { low: value, high: value }
    }

    pub fn as_point(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn contains(self, value: i64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    pub fn covers(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn intersection(self, other: Self) -> Option<Self> {
        Self::new(self.low.max(other.low), self.high.min(other.high))
    }

    /// The Ints among the outcomes of an operation that has its extremes at the operands' ends, and
    /// whether every outcome is an Int.
    pub fn combine(self, other: Self, operation: impl Fn(i128, i128) -> i128) -> (Self, bool) {
        let corners = [self.low, self.high]
            .map(|a| [other.low, other.high].map(|b| operation(a.into(), b.into())));
        let corners = corners.as_flattened().iter().copied();
        let ends = [corners.clone().fold(i128::MAX, i128::min), corners.fold(i128::MIN, i128::max)];
        let [low, high] = ends.map(|end| end.clamp(i64::MIN.into(), i64::MAX.into()) as i64);
        (Self { low, high }, ends == [low.into(), high.into()])
    }
}
