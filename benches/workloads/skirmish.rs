use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct Unit {
    team: i64,
    x: i64,
    y: i64,
    reach: i64,
    attack: i64,
    max_hp: i64,
}

#[derive(Serialize, Deserialize)]
pub struct Skirmish {
    units: Vec<Unit>,
    turns: u32,
}

fn distance(a: &Unit, b: &Unit) -> i64 {
    (a.x - b.x).abs() + (a.y - b.y).abs()
}

pub fn solve(Skirmish { units, turns }: &Skirmish) -> i64 {
    let mut health: Vec<i64> = units.iter().map(|unit| unit.max_hp).collect();
    for _ in 0..*turns {
        for (index, unit) in units.iter().enumerate() {
            if health[index] <= 0 {
                continue;
            }
            let targets = units.iter().zip(&mut health).filter(|(target, hp)| {
                target.team != unit.team && **hp > 0 && distance(unit, target) <= unit.reach
            });
            if let Some((_, hp)) = targets.min_by_key(|(_, hp)| **hp) {
                *hp = (*hp - unit.attack).max(0);
            }
        }
    }
    health.iter().sum()
}
