use serde::{Deserialize, Serialize};

const CRIT_FACTOR: f64 = 1.5;

/// So that a whole number which a double just misses is not rounded down.
const SLACK: f64 = 1e-9;

#[derive(Serialize, Deserialize)]
pub struct Unit {
    level: i32,
    attack: i32,
    armor: i32,
    crit: f64,
    resistance: f64,
}

fn damage(by: &Unit, to: &Unit) -> i64 {
    let raw = f64::from(by.attack)
        * (1.0 + f64::from(by.level) * 0.02)
        * (1.0 + by.crit * (CRIT_FACTOR - 1.0));
    let taken = raw * 100.0 / f64::from(100 + to.armor) * (1.0 - to.resistance);
    let dealt = if by.level > to.level { taken * 1.25 } else { taken };
    ((dealt + SLACK) as i64).max(1)
}

pub fn solve(units: &[Unit]) -> i64 {
    units.iter().map(|by| units.iter().map(|to| damage(by, to)).sum::<i64>()).sum()
}
