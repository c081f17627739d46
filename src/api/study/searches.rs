//! `verify`, `diff` and `solve`.

use super::Study;
use crate::analysis::diff::{self, Form, Other, Tolerance};
use crate::analysis::search::Settings;
use crate::analysis::solve::{Game, WITHIN};
use crate::analysis::verify::verify;
use crate::api::report::{Comparison, Solution, Verification};
use crate::api::{Error, Input, Rules, Table};
use crate::engine::{Play, Program};
use crate::number::Number;
use crate::text::json::bare;

/// Another program is slow beside the engine, so fewer cases count as few enough to try all.
const FEW_FOR_A_PROGRAM: u64 = 100_000;

/// The usual number of samples where a program is started for each.
const RUNS_FOR_TEXT: u64 = 2_000;

/// Unless `runs` is set, this many differences say how often a program is wrong well enough.
const ENOUGH_FOR_A_PROGRAM: u64 = 100;

impl Study {
    /// Looks for an input or draw that breaks an `invariant` or `ensure`, or makes a run fail.
    pub fn verify(&self) -> Result<Verification, Error> {
        let settings = self.search(&[self.program()], Play::Any)?;
        let found = verify(self.program(), &settings, &self.workers()).map_err(self.failure())?;
        let options = found.options_to_repeat(&settings);
        Ok(Verification::of(found, &self.rules, options, self.wording))
    }

    /// Finds the inputs, drawn as this script says, on which another one has another result.
    pub fn diff(&self, other: &Rules) -> Result<Comparison, Error> {
        let settings = self.search(&[self.program(), &other.program], Play::Best)?;
        self.compare(Other::Script(&other.program), &other.program, None, &settings)
    }

    /// Like [`diff`](Self::diff), with a program that is no script on the second side.
    pub fn judge(&self, solution: &dyn diff::Solution) -> Result<Comparison, Error> {
        let mut settings = self.search(&[self.program()], Play::Best)?;
        let few = if solution.form() == Form::Text { RUNS_FOR_TEXT } else { FEW_FOR_A_PROGRAM };
        settings.runs = self.effort.runs.unwrap_or(settings.runs.min(few));
        settings.few = settings.few.min(few.max(settings.runs));
        let enough = self.effort.runs.is_none().then_some(ENOUGH_FOR_A_PROGRAM);
        self.compare(Other::Solution(solution), self.program(), enough, &settings)
    }

    fn compare(
        &self,
        other: Other,
        right: &Program,
        enough: Option<u64>,
        settings: &Settings,
    ) -> Result<Comparison, Error> {
        let tolerance = Tolerance { within: self.distance()?, enough };
        let found = diff::diff(self.program(), other, tolerance, settings, &self.workers());
        let found = found.map_err(self.failure())?;
        Ok(Comparison::of(found, [self.program(), right], &settings.options, self.wording))
    }

    /// The goal's value under best play, and that of each move at the first open choice.
    pub fn solve(&self, input: impl Input) -> Result<Solution, Error> {
        self.heeding(|warnings| {
            let (program, workers) = (self.program(), self.workers());
            let settings = self.search(&[program], Play::Best)?;
            let within = self.distance()?.map_or(WITHIN, Number::to_f64);
            let given = self.read(&input, true, warnings)?.into_iter().flatten().collect();
            let mut game = Game::new(program, given, &settings.options).map_err(self.failure())?;
            let found = match self.playouts {
                Some(playouts) => game.estimate(playouts, self.seed, &workers),
                None => game.solve(within, &workers),
            };
            let solution = Solution::of(found.map_err(self.failure())?, program, self.playouts);
            let policy = (self.has_policy && self.playouts.is_none()).then(|| {
                let policy = game.policy(&workers).map_err(self.failure())?;
                let cells = |row: &Vec<String>| row.iter().map(|json| bare(json).into()).collect();
                Ok(Table { rows: policy.rows.iter().map(cells).collect(), header: policy.header })
            });
            Ok(solution.with(policy, self.worded(warnings)))
        })
    }
}
