//! A solver for solitaire Yacht and nothing else. Prints the mean score and the seconds it took.

use std::collections::HashMap;
use std::time::Instant;

/// How many dice show each face.
type Dice = [u8; 6];

const CATEGORIES: usize = 12;

fn points(category: usize, dice: Dice) -> u8 {
    let sum = (1..).zip(dice).map(|(face, count)| face * count).sum();
    let face_with = |least| (1..).zip(dice).find(|it| it.1 >= least).map_or(0, |it| it.0);
    match category {
        0..6 => (category as u8 + 1) * dice[category],
        6 if dice.contains(&3) && dice.contains(&2) => sum,
        7 => 4 * face_with(4),
        8 if dice == [1, 1, 1, 1, 1, 0] => 30,
        9 if dice == [0, 1, 1, 1, 1, 1] => 30,
        10 => sum,
        11 if dice.contains(&5) => 50,
        _ => 0,
    }
}

fn main() {
    let start = Instant::now();
    // Every handful of up to five dice, the smaller first, and what one more die makes of each.
    let (mut hands, mut numbers) = (vec![Dice::default()], HashMap::new());
    let mut with_one_more: Vec<[usize; 6]> = Vec::new();
    while hands[with_one_more.len()].iter().sum::<u8>() < 5 {
        let hand = hands[with_one_more.len()];
        with_one_more.push(std::array::from_fn(|face| {
            let mut larger = hand;
            larger[face] += 1;
            *numbers.entry(larger).or_insert_with(|| {
                hands.push(larger);
                hands.len() - 1
            })
        }));
    }
    let partial = with_one_more.len();
    let scores: Vec<[f64; CATEGORIES]> = hands[partial..]
        .iter()
        .map(|&dice| std::array::from_fn(|category| points(category, dice).into()))
        .collect();

    let (mut ahead, mut worth) = (vec![0.0; 1 << CATEGORIES], vec![0.0; hands.len()]);
    for open in 1..ahead.len() {
        for (worth, scores) in worth[partial..].iter_mut().zip(&scores) {
            let categories = (0..CATEGORIES).filter(|it| open >> it & 1 == 1);
            *worth = categories.map(|it| scores[it] + ahead[open ^ 1 << it]).fold(0.0, f64::max);
        }
        for rerolls_left in (0..3).rev() {
            for (hand, larger) in with_one_more.iter().enumerate().rev() {
                worth[hand] = larger.iter().map(|&it| worth[it]).sum::<f64>() / 6.0;
            }
            if rerolls_left > 0 {
                // A hand is worth the best of the parts that may be kept.
                for (hand, larger) in with_one_more.iter().enumerate() {
                    larger.iter().for_each(|&it| worth[it] = worth[it].max(worth[hand]));
                }
            }
        }
        ahead[open] = worth[0];
    }
    println!("{} {}", ahead[ahead.len() - 1], start.elapsed().as_secs_f64());
}
