// What `houserules batch` does for the three games, written by hand for Node.
// Usage: node peer.js dart|bandage|cards FILE.jsonl
// It streams the rows, checks each as the script does, and prints the same lines.
"use strict";
const fs = require("node:fs");

function need(holds, message) {
  if (!holds) throw new Error(message);
}

const atLeast = (value, least) => Number.isSafeInteger(value) && value >= least;

function dart({ throws }) {
  need(typeof throws === "string", "expected a string of throws");
  let total = 0;
  let last = 0;
  let at = 0;
  for (let count = 0; count < 3; count++) {
    let points = throws.charCodeAt(at++) - 48;
    need(points >= 0 && points <= 9, "expected a number");
    if (points === 1 && throws.charCodeAt(at) === 48) {
      points = 10;
      at++;
    }
    const bonus = throws[at++];
    need(bonus === "S" || bonus === "D" || bonus === "T", "expected S, D or T");
    let score = bonus === "S" ? points : bonus === "D" ? points * points : points * points * points;
    const prize = at < throws.length ? throws[at] : "";
    if (prize === "*") {
      total += last;
      score *= 2;
      at++;
    } else if (prize === "#") {
      score = 0 - score;
      at++;
    }
    total += score;
    last = score;
  }
  need(at === throws.length, "expected three throws");
  return total;
}

// Jumps from one attack to the next, as a careful programmer would.
function bandage({ bandage: [cast, heal, bonus], health, attacks }) {
  need(atLeast(cast, 1) && atLeast(heal, 0) && atLeast(bonus, 0) && atLeast(health, 1), "out of bounds");
  let hp = health;
  let now = 0;
  for (let i = 0; i < attacks.length; i++) {
    const time = attacks[i][0];
    const damage = attacks[i][1];
    need(atLeast(time, now + 1) && atLeast(damage, 0), "out of bounds");
    const gap = time - now - 1;
    hp = Math.min(health, hp + gap * heal + Math.floor(gap / cast) * bonus) - damage;
    if (hp <= 0) return -1;
    now = time;
  }
  return hp;
}

function cards({ coin, cards: deck }) {
  const size = deck.length;
  need(atLeast(coin, 0) && size > 0 && size % 6 === 0, "out of bounds");
  const place = new Int32Array(size + 1).fill(-1);
  for (let i = 0; i < size; i++) {
    need(atLeast(deck[i], 1) && place[deck[i]] === -1, "the deck must hold each card once");
    place[deck[i]] = i;
  }
  const dealt = size / 3;
  const pairsByCost = [0, 0, 0];
  let shown = 0;
  let round = 1;
  for (let end = dealt + 2; end <= size; end += 2, round++) {
    for (; shown < end; shown++) {
      const partner = place[size + 1 - deck[shown]];
      if (partner < shown) pairsByCost[(shown >= dealt ? 1 : 0) + (partner >= dealt ? 1 : 0)]++;
    }
    const cost = pairsByCost[0] > 0 ? 0 : pairsByCost[1] > 0 ? 1 : 2;
    if (pairsByCost[cost] === 0 || cost > coin) break;
    pairsByCost[cost]--;
    coin -= cost;
  }
  return round;
}

function main(game, path) {
  const play = { dart, bandage, cards }[game];
  const file = fs.openSync(path, "r");
  const block = Buffer.allocUnsafe(1 << 16);
  let unfinished = "";
  let line = 0;
  for (let length; (length = fs.readSync(file, block)) > 0; ) {
    const rows = (unfinished + block.latin1Slice(0, length)).split("\n");
    unfinished = rows.pop();
    let out = "";
    for (const row of rows) {
      line++;
      try {
        out += `{"line":${line},"result":${play(JSON.parse(row))}}\n`;
      } catch (error) {
        out += `${JSON.stringify({ line, error: { message: error.message } })}\n`;
      }
    }
    fs.writeSync(1, out);
  }
}

main(process.argv[2], process.argv[3]);
