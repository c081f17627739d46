//! The value of a game and of its moves, as people read them.

use super::Screen;
use super::columns::{self, Align};
use crate::analysis::solve::{Report, lack, value_json};
use crate::engine::solve::{MoveValue, Valuation};
use crate::engine::{Choice, Program};
use crate::text::{self, Palette, count};
use crate::types::Type;

/// A longer fraction tells a person nothing; `--json` has it.
const LONGEST_FRACTION: usize = 32;

/// To as many places as its error allows, up to nine.
fn figure(value: &Valuation, program: &Program) -> String {
    match value {
        Valuation::Mean { value, exact, error }
            if !exact.as_ref().is_some_and(|it| it.is_integer()) =>
        {
            let places =
                if error.is_finite() { (-error.log10()).floor().clamp(0.0, 9.0) } else { 3.0 };
            let rounded = format!("{value:.*}", places as usize);
            let rounded = if rounded.contains('.') && error.is_finite() {
                rounded.trim_end_matches('0').trim_end_matches('.')
            } else {
                &rounded
            };
            // What is too small for those places is not nothing.
            if value.abs() < 1e-4 && value.abs() > 1e3 * error {
                format!("{value:.3e}")
            } else {
                rounded.into()
            }
        }
        _ => value_json(value, program).unwrap_or_default(),
    }
}

fn fraction(value: &Valuation) -> Option<String> {
    let Valuation::Mean { exact: Some(exact), .. } = value else { return None };
    Some(exact.to_string()).filter(|it| it.contains('/') && it.len() <= LONGEST_FRACTION)
}

pub fn solution(
    out: &mut Screen,
    program: &Program,
    Report { solution, playouts }: &Report,
    asked: Option<u64>,
) {
    let (palette, value, states) = (out.palette, &solution.value, count(solution.states, "state"));
    let figure = figure(value, program);
    let headline = match (playouts, value) {
        (Some(made), _) => {
            let early = if *playouts == asked { "" } else { ", at which it was stopped" };
            format!(
                "{} {figure} from {}{early}; this is no proof",
                palette.bold("estimate"),
                count(*made, "playout")
            )
        }
        (_, Valuation::Mean { exact: None, error, .. }) if *error > 0.0 => {
            // It is rounded up, so that it stays a bound.
            let bound = 10f64.powf(error.log10().ceil());
            format!("{} {figure}, proved to within {bound:.0e}; {states}", palette.bold("value"))
        }
        _ => {
            let fraction = fraction(value).map_or(String::new(), |it| format!(" ({it})"));
            format!("{} {figure}{fraction}, exact; {states}", palette.bold("value"))
        }
    };
    out.line(&headline);
    if let Some((choice, moves)) = &solution.moves {
        let script = program.script();
        let player = choice
            .player
            .as_ref()
            .map(|it| format!(", by {}", script.types.show(&it.value, &it.ty)));
        let heading = format!("rule `{}`{}", script[choice.rule].name, player.unwrap_or_default());
        out.add(&format!(
            "\n{}\n{}",
            text::safe(&heading),
            move_table(program, choice, moves, palette)
        ));
    }
}

pub fn move_table(
    program: &Program,
    choice: &Choice,
    moves: &[MoveValue],
    palette: Palette,
) -> String {
    let script = program.script();
    let names = script.types.fields_of(&choice.ty);
    let align =
        |ty: &Type| if matches!(ty, Type::Int | Type::Number) { Align::Right } else { Align::Left };
    let mut columns: Vec<_> = names.iter().map(|(name, ty)| (name.as_str(), align(ty))).collect();
    columns.push(("value", Align::Right));
    let detail =
        |it: &MoveValue| it.playouts.map(|count| count.to_string()).or_else(|| fraction(&it.value));
    let detailed = moves.iter().find(|it| detail(it).is_some());
    columns.extend(
        detailed
            .map(|it| (if it.playouts.is_some() { "playouts" } else { "exactly" }, Align::Right)),
    );
    let row = |it: &MoveValue| {
        let values = choice.values(it.answer);
        let cells = values.iter().zip(&names).map(|(value, (_, ty))| script.types.show(value, ty));
        let value = lack(it).map_or_else(|| figure(&it.value, program), Into::into);
        cells.chain([value]).chain(detailed.map(|_| detail(it).unwrap_or_default())).collect()
    };
    columns::render(&columns, &Vec::from_iter(moves.iter().map(row)), palette)
}
