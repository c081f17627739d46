use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Match {
    home: String,
    home_goals: i64,
    away_goals: i64,
    away: String,
}

#[derive(Deserialize)]
pub struct Row {
    #[serde(rename = "team")]
    _team: String,
    points: i64,
    difference: i64,
}

pub fn digest(table: Vec<Row>) -> i64 {
    table.iter().zip(1..).map(|(row, place)| place * (row.points + row.difference)).sum()
}

#[derive(Default)]
struct Standing {
    points: i64,
    scored: i64,
    conceded: i64,
}

pub fn solve(matches: &[Match]) -> i64 {
    let mut teams = FxHashMap::<&str, Standing>::default();
    let mut credit = |team, scored: i64, conceded: i64| {
        let standing = teams.entry(team).or_default();
        standing.points += [0, 1, 3][((scored - conceded).signum() + 1) as usize];
        standing.scored += scored;
        standing.conceded += conceded;
    };
    for played in matches {
        credit(&played.home, played.home_goals, played.away_goals);
        credit(&played.away, played.away_goals, played.home_goals);
    }
    let mut table: Vec<_> = teams.into_iter().collect();
    table.sort_by_key(|(team, s)| (-s.points, s.conceded - s.scored, -s.scored, *team));
    table.iter().zip(1..).map(|((_, s), place)| place * (s.points + s.scored - s.conceded)).sum()
}
