// Node's row of the table that `moves` prints.

import { load } from "../js/dist/node.js";

const ROUNDS = 300;
const GAMES = 20;

/** The best round's microseconds for each of the things that a call counts. */
function cost(call) {
  const round = () => {
    const start = performance.now();
    let count = 0;
    for (let done = 0; done < GAMES; done++) count += call();
    return ((performance.now() - start) * 1000) / count;
  };
  return Math.min(...Array.from({ length: ROUNDS }, round));
}

const rules = load("rules/tictactoe.rules");
const first = rules.start();

function playout() {
  const game = first.copy();
  let count = 0;
  for (; !game.over; count++) {
    const moves = game.moves;
    game.play(moves[Math.floor(Math.random() * moves.length)]);
  }
  game.free();
  return count;
}

function resume() {
  rules.resume(first.save()).free();
  return 1;
}

console.log(`| JavaScript, which always makes the steps | ${cost(playout).toFixed(2)} µs | ${cost(resume).toFixed(1)} µs |`);
