use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct Stack {
    item: String,
    count: i64,
}

#[derive(Serialize, Deserialize)]
struct Recipe {
    makes: String,
    needs: Vec<Stack>,
}

#[derive(Serialize, Deserialize)]
pub struct Workshop {
    deliveries: Vec<Stack>,
    recipes: Vec<Recipe>,
    days: u32,
}

pub fn solve(workshop: &Workshop) -> i64 {
    let (mut stock, mut made) = (FxHashMap::<&str, i64>::default(), 0);
    for _ in 0..workshop.days {
        for delivery in &workshop.deliveries {
            *stock.entry(&delivery.item).or_default() += delivery.count;
        }
        for recipe in &workshop.recipes {
            let has = |need: &Stack| stock.get(&*need.item).is_some_and(|&held| held >= need.count);
            if recipe.needs.iter().all(has) {
                for need in &recipe.needs {
                    *stock.entry(&need.item).or_default() -= need.count;
                }
                *stock.entry(&recipe.makes).or_default() += 1;
                made += 1;
            }
        }
    }
    made + stock.values().sum::<i64>()
}
