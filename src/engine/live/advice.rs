//! What each move of a paused game is worth. The solver enters the game by its save.

use super::{Position, Table};
use crate::engine::solve::{MoveValue, Opening, Solver};
use crate::engine::walk::Totals;
use crate::engine::{Error, ErrorKind, Options, Play, lock};
use crate::source::Diagnostic;

impl Table {
    pub fn check_solvable(&self) -> Result<(), Error> {
        self.program.check_has_no_ask()?;
        if self.program.script().goal.is_some() {
            return Ok(());
        }
        let no_goal =
            Diagnostic::error("missing-goal", "this script has no goal, so no move is best");
        Err(self.error(ErrorKind::Usage, no_goal.help("add `maximize …` or `minimize …`")))
    }

    /// The moves with the mover's best first. With `playouts` and a seed, their values are estimates.
    pub fn advice(
        &self,
        position: &Position,
        playouts: Option<(u64, u64)>,
    ) -> Result<Vec<MoveValue>, Error> {
        self.choice_of(position)?;
        self.check_solvable()?;
        let opening = Opening::of_save(self.save(position)?.into());
        let new = || {
            let options = Options { resumes: true, play: Play::Best, ..self.options.clone() };
            Solver::new(&self.program, &options, Totals::Aside)
        };
        let host = self.options.threads.host();
        let solution = match playouts {
            Some((playouts, seed)) => new().estimate(opening, playouts, seed, host)?.solution,
            None => lock(&self.solver).get_or_insert_with(new).solve(opening, host)?,
        };
        let mut moves = solution.moves.map_or(Vec::new(), |(_, moves)| moves);
        moves.retain(|it| position.answers().contains(&it.answer));
        Ok(moves)
    }
}
