// Usage: node peer.js WORKLOAD FILE SECONDS. It prints what `engine.rs` does.
"use strict";
const fs = require("node:fs");

const MODULUS = 1_000_000_007;

const [workload, path, seconds] = process.argv.slice(2);
const { prepare = (it) => it, solve } = require(`./workloads/${workload}.js`);
const cases = JSON.parse(fs.readFileSync(path, "utf8")).map(prepare);
const results = new Int32Array(cases.length);

function pass() {
  const start = process.hrtime.bigint();
  for (let i = 0; i < cases.length; i++) results[i] = solve(cases[i]);
  return Number(process.hrtime.bigint() - start);
}

let best = Infinity;
for (let passes = 0, spent = 0; passes < 3 || spent < seconds * 1e9; passes++) {
  const took = pass();
  best = Math.min(best, took);
  spent += took;
}
const checksum = results.reduce((sum, result) => (sum * 31 + result + MODULUS) % MODULUS, 0);
console.log(`${best / cases.length} ${checksum} ${results.reduce((sum, result) => sum + result, 0)}`);
