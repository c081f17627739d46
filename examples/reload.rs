//! A game loop that picks up edits to its rules, and keeps the old ones while the new are broken.
//!
//! Start `cargo run --example reload`, then edit and save `rules/duel.rules`.
//! Another copy of that script, and a number of rounds, may be given as arguments.

use std::error::Error;
use std::time::Duration;
use std::{env, fs, thread};

use houserules::{Rules, Runner};
use serde::{Deserialize, Serialize};

const FRAME: Duration = Duration::from_millis(500);

#[derive(Serialize)]
struct Fighter {
    name: &'static str,
    max_hp: u32,
    attack: u32,
}

#[derive(Deserialize)]
struct Outcome {
    winner: String,
    ticks: u32,
}

struct LiveRules {
    path: String,
    runner: Runner,
    /// Each file that the last load asked for, and what it held, whether or not it compiled.
    seen: Vec<(String, Option<String>)>,
}

impl LiveRules {
    fn open(path: String) -> Result<Self, houserules::Error> {
        let mut seen = Vec::new();
        let runner = load(&path, &mut seen)?;
        Ok(Self { path, runner, seen })
    }

    fn refresh(&mut self) {
        if self.seen.iter().all(|(path, text)| fs::read_to_string(path).ok() == *text) {
            return;
        }
        match load(&self.path, &mut self.seen) {
            Ok(runner) => {
                self.runner = runner;
                println!("reloaded {}", self.path);
            }
            Err(error) => println!("keeping the old rules: {error}"),
        }
    }
}

fn load(path: &str, seen: &mut Vec<(String, Option<String>)>) -> Result<Runner, houserules::Error> {
    seen.clear();
    let rules = Rules::load(path, |path| {
        let text = fs::read_to_string(path);
        seen.push((path.into(), text.as_ref().ok().cloned()));
        text
    })?;
    let mut runner = rules.runner();
    // An edit that never ends must not cost more than a frame.
    runner.max_steps(1_000_000);
    Ok(runner)
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = env::args().skip(1);
    let mut live = LiveRules::open(arguments.next().unwrap_or("rules/duel.rules".into()))?;
    let rounds = arguments.next().map_or(Ok(u64::MAX), |rounds| rounds.parse())?;
    let fighters = [
        Fighter { name: "Ara", max_hp: 40, attack: 6 },
        Fighter { name: "Bo", max_hp: 48, attack: 5 },
    ];

    for round in 1..=rounds {
        live.refresh();
        match live.runner.seed(round).run::<Outcome>(&fighters) {
            Ok(Outcome { winner, ticks }) => {
                println!("round {round}: {winner} after {ticks} ticks")
            }
            Err(error) => println!("round {round}: {error}"),
        }
        thread::sleep(FRAME);
    }
    Ok(())
}
