// The questions that take many runs.

import assert from "node:assert/strict";
import { test } from "node:test";

import { compile } from "houserules";

const hit = compile(`
param armor = 1
input sides: 1..6
state hp = 5
rule hit { hp -= random(1..sides) - armor }
result hp
ensure result > 0
test "one": 1 => 5`);

const game = compile(`
state total = 0
each _ in 1..2 { rule roll choose sides in [2, 4] { total += random(1..sides) } }
maximize expected total == 4
result total == 4`);

test("each question has its answer", () => {
  assert.deepEqual([hit.test().passed, hit.test().coverage.rules], [1, { reached: 1, total: 1 }]);
  const { verdict, input, error } = hit.verify();
  assert.deepEqual([verdict, input, error.line], ["failed", { sides: 6 }, 7]);
  assert.equal(hit.diff(hit.withParams({ armor: 2 })).mean_shift, 1);
  assert.equal(hit.diff(hit).verdict, "same");
  const odds = hit.odds(6);
  assert.deepEqual([odds.exact_mean, odds.outcomes[0]], ["5/2", { result: 0, probability: "1/6" }]);
  assert.match(odds.svg, /^<svg/);
  assert.equal(hit.odds(6, { of: "result > 3" }).exact_mean, "1/3");
  assert.equal(hit.odds(undefined, { sampled: true, runs: 200 }).runs, 200);
  assert.deepEqual(game.solve().moves[0], { move: { sides: 2 }, value: 0.375, exact: "3/8" });
  assert.equal(game.solve(undefined, { moves: [4] }).exact, "5/16");
  assert.equal(hit.tune({ vary: "armor", values: [0, 1, 2, 3], target: 3.5 }, 6).value, 2);
});

test("a whole number keeps every digit", () => {
  assert.equal(compile("result 9007199254740993").odds().outcomes[0].result, 9007199254740993n);
});

test("a listener hears progress, and can end the work or throw", () => {
  const wide = compile("input n: 0..1e15\nresult n");
  const found = wide.verify({ runs: 1e12, onProgress: ({ done }) => wide.run(done) < 100 });
  assert.deepEqual([found.verdict, found.interrupted], ["undecided", true]);
  const fail = () => {
    throw new RangeError("mine");
  };
  assert.throws(() => wide.verify({ runs: 1e12, onProgress: fail }), /mine/);
  assert.equal(wide.run(3), 3);
});

test("a wrong call is named, in JavaScript's words", () => {
  assert.throws(() => hit.odds(6, { estimate: 5 }), { code: "unknown-option" });
  assert.throws(() => hit.odds(6, { sampled: "yes" }), { code: "bad-option" });
  assert.throws(() => hit.diff("hit.rules"), { code: "bad-option" });
  assert.throws(() => hit.solve(1), { code: "missing-goal" });
  const long = compile("state n = 0\nrepeat { rule go choose x in 1..2 { n = n % 999983 * 3 + x } }\nmaximize n\nresult n");
  assert.throws(() => long.solve(undefined, { maxSteps: 2e5 }), /raise `maxSteps`/);
});
