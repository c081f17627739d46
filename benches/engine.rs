//! The contenders of `benches/run speed` that are written in Rust.
//!
//! `engine (compiled | interpreter | rust) WORKLOAD FILE SECONDS` makes passes over the cases for
//! that long. It prints the nanoseconds per case of the best pass, a checksum of the results and
//! their total. `engine first WORKLOAD FILE 0` prints the milliseconds from the script's text to
//! its first result, interpreted and as machine code.

mod workloads {
    pub mod bandage;
    pub mod cards;
    pub mod chart;
    pub mod crafting;
    pub mod damage;
    pub mod dart;
    pub mod duel;
    pub mod elo;
    pub mod islands;
    pub mod league;
    pub mod skirmish;
    pub mod tiles;
}

use std::convert::identity;
use std::fs::read_to_string;
use std::hint::black_box;
use std::time::{Duration, Instant};

use houserules::Engine;
use houserules::Rules;
use serde::Serialize;
use serde::de::DeserializeOwned;
use workloads::*;

const LEAST_PASSES: usize = 3;
const MODULUS: i64 = 1_000_000_007;

struct Turn<'a> {
    contender: &'a str,
    workload: &'a str,
    path: &'a str,
    duration: Duration,
}

impl Turn<'_> {
    /// `peer` gets a case and its seed. `digest` makes of our result the one number that it gives.
    fn take<Case, Outcome>(&self, peer: impl Fn(&Case, u64) -> i64, digest: impl Fn(Outcome) -> i64)
    where
        Case: Serialize + DeserializeOwned,
        Outcome: DeserializeOwned,
    {
        let json = read_to_string(self.path).expect("the cases have been written");
        let cases: Vec<Case> = serde_json::from_str(&json).expect("the cases fit the workload");
        if self.contender == "rust" {
            return self.measure(&cases, peer);
        }
        let script = self.script();
        let compile = || Rules::compile(&script).expect("the script compiles").runner();
        if self.contender == "first" {
            let milliseconds = [Engine::Vm, Engine::Jit].map(|engine| {
                let once = |_| {
                    let start = Instant::now();
                    let outcome = compile().engine(engine).run(&cases[0]);
                    black_box(digest(outcome.expect("every case has a result")));
                    start.elapsed()
                };
                (0..5).map(once).min().unwrap_or_default().as_secs_f64() * 1e3
            });
            return println!("{} {}", milliseconds[0], milliseconds[1]);
        }
        let mut runner = compile();
        if self.contender == "interpreter" {
            runner.engine(Engine::Vm);
        }
        self.measure(&cases, |case, seed| {
            digest(runner.seed(seed).run(case).expect("every case has a result"))
        });
    }

    fn script(&self) -> String {
        let (root, name) = (env!("CARGO_MANIFEST_DIR"), self.workload);
        read_to_string(format!("{root}/benches/workloads/{name}.rules"))
            .or_else(|_| read_to_string(format!("{root}/rules/{name}.rules")))
            .expect("a workload has a script")
    }

    fn measure<Case>(&self, cases: &[Case], mut solve: impl FnMut(&Case, u64) -> i64) {
        let mut results = vec![0; cases.len()];
        let (mut best, mut passes, began) = (Duration::MAX, 0, Instant::now());
        while passes < LEAST_PASSES || began.elapsed() < self.duration {
            let start = Instant::now();
            for ((case, seed), result) in black_box(cases).iter().zip(0..).zip(&mut results) {
                *result = solve(case, seed);
            }
            black_box(&mut results);
            (best, passes) = (best.min(start.elapsed()), passes + 1);
        }
        let checksum =
            results.iter().fold(0, |sum, result| (sum * 31 + result).rem_euclid(MODULUS));
        let nanoseconds = best.as_nanos() as f64 / cases.len() as f64;
        println!("{nanoseconds:.1} {checksum} {}", results.iter().sum::<i64>());
    }
}

fn main() {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let [contender, workload, path, seconds] = &words[..] else {
        return eprintln!("this is run by benches/run");
    };
    let duration = Duration::from_secs_f64(seconds.parse().expect("the seconds are a number"));
    let turn = Turn { contender, workload, path, duration };
    match workload.as_str() {
        "dart" => turn.take(|case: &String, _| dart::solve(case), identity),
        "bandage" => turn.take(|case, _| bandage::solve(case), identity),
        "cards" => turn.take(|case, _| cards::solve(case), identity),
        "league" => turn.take(|case: &Vec<_>, _| league::solve(case), league::digest),
        "elo" => turn.take(|case, _| elo::solve(case), elo::digest),
        "duel" => turn.take(duel::solve, duel::digest),
        "crafting" => turn.take(|case, _| crafting::solve(case), identity),
        "damage" => turn.take(|case: &Vec<_>, _| damage::solve(case), identity),
        "islands" => turn.take(|case: &Vec<_>, _| islands::solve(case), identity),
        "skirmish" => turn.take(|case, _| skirmish::solve(case), identity),
        "tiles" => turn.take(|case: &Vec<_>, _| tiles::solve(case), identity),
        "chart" => turn.take(|case: &Vec<_>, _| chart::solve(case), identity),
        _ => panic!("there is no workload `{workload}`"),
    }
}
