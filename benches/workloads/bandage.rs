use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct Bandage {
    cast: i64,
    heal: i64,
    bonus: i64,
}

#[derive(Serialize, Deserialize)]
struct Attack {
    time: i64,
    damage: i64,
}

#[derive(Serialize, Deserialize)]
pub struct Fight {
    bandage: Bandage,
    health: i64,
    attacks: Vec<Attack>,
}

pub fn solve(Fight { bandage, health, attacks }: &Fight) -> i64 {
    let (mut hp, mut streak, mut next) = (*health, 0, 0);
    for second in 1..attacks.last().map_or(0, |last| last.time + 1) {
        if second == attacks[next].time {
            hp -= attacks[next].damage;
            if hp <= 0 {
                return -1;
            }
            (next, streak) = (next + 1, 0);
        } else {
            (hp, streak) = (hp + bandage.heal, streak + 1);
            if streak == bandage.cast {
                (hp, streak) = (hp + bandage.bonus, 0);
            }
            hp = hp.min(*health);
        }
    }
    hp
}
