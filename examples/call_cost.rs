//! Rust's row of the table that `bindings/cost/run` prints.

use std::hint::black_box;
use std::time::Instant;

use houserules::{Error, Rules};

const ROUNDS: usize = 5;
const CALLS: usize = 100_000;
const GAME: &str = "1D2S#10S";

/// The best round's microseconds for one call.
fn cost<T>(calls: usize, mut call: impl FnMut() -> T) -> f64 {
    let round = |_| {
        let start = Instant::now();
        (0..calls).for_each(|_| _ = black_box(call()));
        start.elapsed().as_secs_f64() * 1e6 / calls as f64
    };
    (0..ROUNDS).map(round).fold(f64::INFINITY, f64::min)
}

fn main() -> Result<(), Error> {
    let source = include_str!("../rules/dart.rules");
    let mut dart = Rules::compile(source)?.runner();
    let mut bandage = Rules::compile(include_str!("../rules/bandage.rules"))?.runner();
    let fight = ([5, 1, 5], 100, (1..=10).map(|nth| [10 * nth, 20]).collect::<Vec<_>>());
    let games = vec![GAME; CALLS];
    assert_eq!((dart.run(GAME), bandage.run(&fight)), (Ok(9), Ok(26)));

    println!(
        "| Rust | {:.0} µs | {:.2} µs | {:.2} µs | {:.2} µs |",
        cost(100, || Rules::compile(source)),
        cost(CALLS, || dart.run::<i64>(GAME)),
        cost(CALLS, || bandage.run::<i64>(&fight)),
        cost(1, || dart.run_many::<i64>(&games)) / CALLS as f64,
    );
    Ok(())
}
