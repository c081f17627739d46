//! What a caller needs of a runner in order to treat several paused runs as one.

use super::Runner;
use super::search::Play;
use super::standing::{Amounts, Margin, Standing, Totals};
use super::standing::{exact_sum, gauged_range, standing, write_key};
use crate::number::Number;
use crate::runtime::{Cell, Word};
use crate::types::Value;

impl Runner {
    /// Adds words to `key` that are equal for two paused runs only if they go on alike, but for
    /// totals that are set aside. It says false where the key is too large to make.
    pub fn state_key(&mut self, totals: Totals, key: &mut Vec<Word>) -> bool {
        let totals = self.allowed(totals);
        match &self.play {
            Some(Play::Following { line, taken }) => {
                key.push((line.len() - taken) as Word);
                key.extend(line[*taken..].iter().map(|&answer| answer as Word));
            }
            Some(Play::Opening(_)) => key.push(-1),
            None => {}
        }
        write_key(&self.compiled, &mut self.execution.machine, totals, key)
    }

    /// The totals that `state_key` sets aside. There are none if one of them is not exact.
    pub fn standing(&self, totals: Totals) -> Option<Standing> {
        standing(self.compiled.executable.code(), &self.execution.machine, self.allowed(totals))
    }

    /// A search runs lines that this runner's gauges never see.
    fn allowed(&self, totals: Totals) -> Totals {
        if self.compiled.has_choices { Totals::InKey } else { totals }
    }

    /// Whether each run within this margin would have come as far as this one, by the same way.
    pub fn stands_for(&self, margin: Margin) -> bool {
        let code = self.compiled.executable.code();
        margin.is_zero() || margin.is_safe_around(gauged_range(code, &self.execution.machine), code)
    }

    /// After a run, the result of one that it stands for, which had earned this much more.
    pub fn result_plus(&mut self, amounts: &Amounts) -> Option<Value> {
        let (code, machine) = (self.compiled.executable.code(), &mut self.execution.machine);
        let (mut words, cells) = (
            machine.frame[code.interface.result.range()].to_vec(),
            &code.cells[code.interface.result.range()],
        );
        for (at, amount) in amounts.iter() {
            if cells[at] == Cell::Numerator {
                let sum = exact_sum(Number::from_words([words[at], words[at + 1]]), amount)?;
                words[at..at + 2].copy_from_slice(&sum.to_words());
            } else {
                words[at] = exact_sum(words[at].into(), amount)?.as_int()?;
            }
        }
        machine.heap.export(&words, self.program.result_type(), &self.compiled.script.types).ok()
    }
}
