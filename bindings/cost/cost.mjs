// Node's row of the table that `run` prints.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { compile, load } from "../js/dist/node.js";

const ROUNDS = 5;
const CALLS = 100_000;
const GAME = "1D2S#10S";

/** The best round's microseconds for one call. */
function cost(calls, call) {
  const round = () => {
    const start = performance.now();
    for (let done = 0; done < calls; done++) call();
    return ((performance.now() - start) * 1000) / calls;
  };
  return Math.min(...Array.from({ length: ROUNDS }, round));
}

const source = readFileSync("rules/dart.rules", "utf8");
const dart = compile(source);
const bandage = load("rules/bandage.rules");
const fight = [[5, 1, 5], 100, Array.from({ length: 10 }, (_, index) => [10 * (index + 1), 20])];
const games = Array(CALLS).fill(GAME);
assert.deepEqual([dart.run(GAME), bandage.run(fight)], [9, 26]);

const cells = [
  cost(100, () => compile(source).free()).toFixed(0),
  cost(CALLS, () => dart.run(GAME)).toFixed(2),
  cost(CALLS, () => bandage.run(fight)).toFixed(2),
  (cost(1, () => dart.runMany(games)) / CALLS).toFixed(2),
];
console.log(`| JavaScript (WebAssembly) | ${cells.join(" µs | ")} µs |`);
