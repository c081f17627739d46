//! Which inputs a runner has been given for its next run.

use smallvec::SmallVec;

/// Each input is marked with the number of the run that it is for, so all are forgotten in one step.
#[derive(Clone, Debug)]
pub struct Given {
    marks: SmallVec<[u64; 3]>,
    run: u64,
    missing: usize,
}

impl Given {
    pub fn none_of(inputs: usize) -> Self {
        Self { marks: smallvec::smallvec![0; inputs], run: 1, missing: inputs }
    }

    #[inline]
    pub fn has(&self, input: usize) -> bool {
        self.marks[input] == self.run
    }

    #[inline]
    pub fn has_all(&self) -> bool {
        self.missing == 0
    }

    #[inline]
    pub fn add(&mut self, input: usize) {
        self.missing -=
            usize::from(std::mem::replace(&mut self.marks[input], self.run) != self.run);
    }

    #[inline]
    pub fn forget(&mut self) {
        (self.run, self.missing) = (self.run + 1, self.marks.len());
    }
}
