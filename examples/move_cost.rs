//! Rust's row of the table that `bindings/cost/moves` prints.

use std::time::Instant;

use houserules::{Error, Rules};

const ROUNDS: usize = 300;
const GAMES: usize = 100;

#[derive(serde::Serialize, serde::Deserialize)]
struct Move {
    cell: u8,
}

/// The best round's microseconds for each of the things that a call counts.
fn cost(mut call: impl FnMut() -> Result<usize, Error>) -> Result<f64, Error> {
    (0..ROUNDS).try_fold(f64::INFINITY, |best, _| {
        let start = Instant::now();
        let count = (0..GAMES).map(|_| call()).sum::<Result<usize, _>>()?;
        Ok(best.min(start.elapsed().as_secs_f64() * 1e6 / count as f64))
    })
}

fn main() -> Result<(), Error> {
    let rules = Rules::compile(include_str!("../rules/tictactoe.rules"))?;
    let (first, mut random) = (rules.start(())?, 1_u32);
    let playout = || {
        let (mut game, mut count) = (first.clone(), 0);
        while !game.is_over() {
            let moves: Vec<Move> = game.moves()?;
            random = random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            game.play(&moves[(random >> 16) as usize % moves.len()])?;
            count += 1;
        }
        Ok(count)
    };
    let resume = || rules.resume(&first.save()?).map(|_| 1);
    println!("| Rust | {:.2} µs | {:.1} µs |", cost(playout)?, cost(resume)?);
    Ok(())
}
