"use strict";

function cards({ coin, cards: deck }) {
  const n = deck.length, hand = (n / 3) | 0;
  const seen = new Uint8Array(n + 1); // 1: in the opening hand, 2: drawn
  let free = 0, one = 0, two = 0; // complete pairs, by their cost in coins
  for (let i = 0; i < hand; i++) {
    seen[deck[i]] = 1;
    if (seen[n + 1 - deck[i]] !== 0) free++;
  }
  let rounds = 1;
  for (let i = hand; i < n; i += 2) {
    for (let j = i; j < i + 2; j++) {
      seen[deck[j]] = 2;
      const partner = seen[n + 1 - deck[j]];
      if (partner === 1) one++;
      else if (partner === 2) two++;
    }
    if (free > 0) free--;
    else if (one > 0 && coin >= 1) { one--; coin -= 1; }
    else if (two > 0 && coin >= 2) { two--; coin -= 2; }
    else break;
    rounds++;
  }
  return rounds;
}

exports.solve = cards;
