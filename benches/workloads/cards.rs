use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Deal {
    coin: i64,
    cards: Vec<usize>,
}

pub fn solve(Deal { coin, cards }: &Deal) -> i64 {
    let (mut coin, sum) = (*coin, cards.len() + 1);
    let (hand, pile) = cards.split_at(cards.len() / 3);
    let mut seen = vec![0_u8; sum]; // 1: in the opening hand, 2: drawn
    let (mut free, mut one, mut two) = (0, 0, 0); // complete pairs, by their cost in coins
    for &card in hand {
        seen[card] = 1;
        free += i64::from(seen[sum - card]);
    }
    let mut rounds = 1;
    for draw in pile.chunks_exact(2) {
        for &card in draw {
            seen[card] = 2;
            one += i64::from(seen[sum - card] == 1);
            two += i64::from(seen[sum - card] == 2);
        }
        if free > 0 {
            free -= 1;
        } else if one > 0 && coin >= 1 {
            (one, coin) = (one - 1, coin - 1);
        } else if two > 0 && coin >= 2 {
            (two, coin) = (two - 1, coin - 2);
        } else {
            break;
        }
        rounds += 1;
    }
    rounds
}
