use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Game {
    season: i64,
    home: String,
    away: String,
    home_score: i64,
    away_score: i64,
}

#[derive(Serialize, Deserialize)]
pub struct History {
    games: Vec<Game>,
}

#[derive(Deserialize)]
pub struct Ratings {
    #[serde(rename = "ratings")]
    _now: FxHashMap<String, f64>,
    before: Vec<[f64; 2]>,
}

pub fn digest(ratings: Ratings) -> i64 {
    ratings.before.last().map_or(0, |[home, away]| (home + 2.0 * away) as i64)
}

pub fn solve(history: &History) -> i64 {
    let thousandths = |rating: f64| (rating * 1000.0).round() / 1000.0;
    let mut ratings = FxHashMap::<&str, f64>::default();
    let mut seasons = FxHashMap::<&str, i64>::default();
    let mut before = Vec::new();
    for game in &history.games {
        let [home, away] = [&*game.home, &*game.away].map(|team| {
            let rating = ratings.get(team).copied().unwrap_or(1505.0);
            let is_new = seasons.insert(team, game.season).is_some_and(|last| last != game.season);
            if is_new { rating + (1505.0 - rating) / 3.0 } else { rating }
        });
        before.push([thousandths(home), thousandths(away)]);
        let (edge, margin) = (home - away + 65.0, game.home_score - game.away_score);
        let (expected, sign) = (1.0 / (1.0 + 10f64.powf(-edge / 400.0)), margin.signum() as f64);
        let damping = if margin == 0 { 1.0 } else { 2.2 + 0.001 * edge * sign };
        let weight = 20.0 * (margin.abs().max(1) as f64 + 1.0).ln() * 2.2 / damping;
        let points = weight * ((sign + 1.0) / 2.0 - expected);
        ratings.insert(&game.home, home + points);
        ratings.insert(&game.away, away - points);
    }
    digest(Ratings { _now: FxHashMap::default(), before })
}
