//! The value of a game and of its first moves, or an estimate of them; and its best moves as a table.

use std::sync::Arc;

use super::json;
use crate::check::tree::VarId;
use crate::engine::solve::{Decision, MoveValue, Opening, Solution, Solver, Valuation};
use crate::engine::walk::Totals;
use crate::engine::{Error, ErrorKind, Host, Options, Program, Shown};
use crate::number::Number;
use crate::source::{Diagnostic, Help, Setting};
use crate::types::Value;

/// How far from the true value an answer may be, unless the caller allows more.
pub const WITHIN: f64 = 1e-9;

pub struct Game<'a> {
    program: &'a Program,
    inputs: Arc<[Value]>,
    solver: Solver,
}

pub struct Report {
    pub solution: Solution,
    /// If it is an estimate.
    pub playouts: Option<u64>,
}

/// A row for each choice that best play can come to, with each cell as JSON.
pub struct Policy {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

fn error(program: &Program, kind: ErrorKind, diagnostic: Diagnostic) -> Error {
    Error::new(kind, vec![diagnostic], program.sources().clone())
}

impl<'a> Game<'a> {
    pub fn new(program: &'a Program, inputs: Vec<Value>, options: &Options) -> Result<Self, Error> {
        program.check_has_no_ask()?;
        if program.script().goal.is_none() {
            let no_goal = Diagnostic::error(
                "missing-goal",
                "this script has no goal, so there is nothing to solve",
            )
            .help(
                "add `maximize …` or `minimize …`; `odds --play random` and `verify` need no goal",
            );
            return Err(error(program, ErrorKind::Usage, no_goal));
        }
        Ok(Self {
            program,
            inputs: inputs.into(),
            solver: Solver::new(program, options, Totals::Aside),
        })
    }

    pub fn solve(&mut self, within: f64, host: &dyn Host) -> Result<Report, Error> {
        let solution = self.solver.solve(Opening::of_inputs(self.inputs.clone()), host)?;
        if let Valuation::Mean { value, exact: None, error: bound } = solution.value
            && bound > within
        {
            let message = format!(
                "the value is {value}, but only to within {bound:.1e}, and {within:e} was asked for"
            );
            let loose = Diagnostic::error("too-loose", message).help(
                Help::from("allow that with ")
                    .setting_to(Setting::Within, format!("{:.0e}", 2.0 * bound)),
            );
            return Err(error(self.program, ErrorKind::Limit, loose));
        }
        Ok(Report { solution, playouts: None })
    }

    pub fn estimate(&mut self, playouts: u64, seed: u64, host: &dyn Host) -> Result<Report, Error> {
        let estimate =
            self.solver.estimate(Opening::of_inputs(self.inputs.clone()), playouts, seed, host)?;
        Ok(Report { solution: estimate.solution, playouts: Some(estimate.playouts) })
    }

    /// A name that has one value throughout has no column.
    pub fn policy(&mut self, host: &dyn Host) -> Result<Policy, Error> {
        let (program, script) = (self.program, self.program.script());
        let written = |Shown { value, ty }: &Shown| script.types.to_json(value, ty);
        // Each name with its first value, and whether it has had another.
        let (mut names, mut rows) = (Vec::<(_, String, bool)>::new(), Vec::new());
        self.solver.decisions(self.inputs.clone(), host, &mut |Decision { choice, answer }| {
            let mut cells = vec![None; names.len()];
            let has_name = |var: &Option<_>| var.is_none_or(|var: VarId| !script[var].is_unnamed());
            for (var, shown) in choice.scene.iter().filter(|(var, _)| has_name(var)) {
                let json = written(shown);
                let column = names.iter().position(|(name, ..)| name == var).unwrap_or_else(|| {
                    names.push((*var, json.clone(), false));
                    cells.push(None);
                    names.len() - 1
                });
                names[column].2 |= names[column].1 != json;
                cells[column] =
                    Some(json).filter(|json| *json != names[column].1).or(Some(String::new()));
            }
            let who = [
                Some(json::string(&script[choice.rule].name)),
                choice.player.as_ref().map(written),
            ];
            rows.push((who, cells, choice.to_short_json(program, answer)));
        })?;
        let has_players = script.has_opponent();
        let mut header: Vec<String> =
            ["rule"].into_iter().chain(has_players.then_some("player")).map(Into::into).collect();
        for (var, ..) in names.iter().filter(|(.., varies)| *varies) {
            let name = match var.map(|var| &script[var]) {
                Some(var) if var.name == "_" => "pass",
                var => var.map_or("now", |var| &var.name),
            };
            let is_free = |name: &String| name != "move" && !header.contains(name);
            header.extend(
                [name.to_owned()]
                    .into_iter()
                    .chain((2..).map(|it| format!("{name}_{it}")))
                    .find(is_free),
            );
        }
        header.push("move".into());
        let row = |(who, cells, chosen): ([Option<String>; 2], Vec<Option<String>>, String)| {
            let cells = cells
                .into_iter()
                .chain(std::iter::repeat(None))
                .zip(&names)
                .filter(|(_, name)| name.2);
            let cells = cells.map(|(cell, name)| {
                cell.map(|json| if json.is_empty() { name.1.clone() } else { json })
            });
            let cells = who
                .into_iter()
                .take(1 + usize::from(has_players))
                .chain(cells)
                .chain([Some(chosen)]);
            cells.map(|cell| cell.unwrap_or_else(|| "null".into())).collect()
        };
        Ok(Policy { rows: rows.into_iter().map(row).collect(), header })
    }
}

/// The value as JSON. A whole number keeps every digit.
pub fn value_json(value: &Valuation, program: &Program) -> Option<String> {
    let script = program.script();
    match value {
        Valuation::Mean { exact: Some(exact), .. } if exact.is_integer() => Some(exact.to_string()),
        Valuation::Mean { value, .. } => Some(Number::from_f64(*value).ok()?.to_string()),
        Valuation::Goal(goal) => {
            Some(json::safe(script.types.to_json(goal, &script.goal.as_ref()?.value.ty)))
        }
        _ => None,
    }
}

/// Why a move has no value.
pub fn lack(it: &MoveValue) -> Option<&'static str> {
    match it.value {
        Valuation::Mean { .. } | Valuation::Goal(_) => None,
        Valuation::Refused => Some("refused"),
        Valuation::Endless => Some("endless"),
        Valuation::Undecided if it.playouts.is_some() => Some("untried"),
        Valuation::Undecided => Some("undecided"),
    }
}
