// The binding, as a JavaScript programmer meets it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { compile, RulesError } from "houserules";

const dart = compile(readFileSync(new URL("../../../rules/dart.rules", import.meta.url), "utf8"));
const echo = (type, declarations = "") => compile(`${declarations}\ninput x: ${type}\nresult x`);

test("a game is scored and explained", () => {
  assert.equal(dart.run("1D2S#10S"), 9);
  assert.equal(dart.withParams({ star_factor: 3 }).run("1S2D*3T"), 42);
  assert.deepEqual(dart.inputs.map(({ name, type }) => [name, type]), [["throws", "[Throw; 3]"]]);
  const { result, steps } = dart.explain("1D2S#10S");
  assert.deepEqual([result, steps[0].rule], [9, "miss"]);
  assert.deepEqual(steps[0].changes, [{ place: "throws[1].score", from: 2, to: -2 }]);
});

test("inputs come in order or by name", () => {
  const rules = compile("input a: Int\ninput b: Int = 10\nresult a - b");
  assert.deepEqual([rules.run([1, 2]), rules.run({ b: 1, a: 2 }), rules.run(1)], [-1, 1, -9]);
  assert.throws(() => rules.run(), { kind: "usage", code: "missing-input" });
  for (const options of [2, { sead: 1 }, { seed: -1 }, { seed: 0.5 }, { maxSteps: 2n ** 64n }]) {
    assert.throws(() => rules.run(1, options), { kind: "usage" });
  }
});

test("an integer past 2^53 is a BigInt", () => {
  const safe = Number.MAX_SAFE_INTEGER;
  const given = [safe, -safe, 2n ** 53n, -(2n ** 63n), 2 ** 60, 5n];
  assert.deepEqual(echo("[Int]").run(given), [safe, -safe, 2n ** 53n, -(2n ** 63n), 2n ** 60n, 5]);
  assert.equal(echo("Number").run(1e30), 1e30);
});

test("maps, sets and awkward keys cross whole", () => {
  assert.deepEqual(echo("Set<Int>").run(new Set([2, 1])), [1, 2]);
  assert.deepEqual(echo("[Int]").run(Int32Array.of(2, 1)), [2, 1]);
  assert.deepEqual(echo("Map<Bool, Text>").run(new Map([[true, "체력"]])), [[true, "체력"]]);
  const awkward = echo("Map<Text, Int>").run(new Map([["__proto__", 1]]));
  assert.deepEqual(Object.entries(awkward), [["__proto__", 1]]);
});

test("what has no meaning is refused", () => {
  const cycle = [];
  cycle.push(cycle);
  for (const value of [NaN, Infinity, () => 1, cycle, 2n ** 63n]) {
    assert.throws(() => echo("Int?").run(value), { name: "RulesError", kind: "refused" });
  }
});

test("errors have a kind, a code and a place", () => {
  const place = { file: "a.rules", line: 1, column: 10, endLine: 1, endColumn: 14 };
  const broken = () => compile("let 체력 = nope\nresult 1", { path: "a.rules" });
  assert.throws(broken, { kind: "script", code: "unknown-name", place });
  const endless = compile("state n = 0\nrepeat { rule flip { n = 1 - n } }\nresult n");
  assert.throws(() => endless.run(undefined, { maxSteps: 1000 }), { kind: "limit" });
  const huge = compile("input n: Int\nresult sorted(list(1..n))[0]");
  assert.throws(() => huge.run(1e12), { kind: "limit" });
  assert.throws(() => huge.run(1e9, { maxMemory: 2 ** 40, maxSteps: 2 ** 50 }), { kind: "limit" });
});

test("a misspelt key warns", () => {
  const warnings = [];
  echo("R", "record R { armor: Int = 0 }").run({ armour: 1 }, { onWarning: (found) => warnings.push(found) });
  assert.match(warnings[0].message, /armour/);
});

test("a script reads only the files that it is given", () => {
  const source = 'use "a.rules"\nresult n';
  assert.throws(() => compile(source), { code: "unreadable-use" });
  assert.throws(() => compile('use "constructor"\nresult 1'), { code: "unreadable-use" });
  assert.equal(compile(source, { files: { "a.rules": "param n = 4" } }).run(), 4);
});

test("a bad row loses no other", () => {
  const [first, refused, unreadable, last] = dart.runMany(["1D2S#10S", "11S", NaN, "1S2D*3T"]);
  assert.deepEqual([first, last], [9, 37]);
  assert.ok(refused instanceof RulesError && unreadable instanceof RulesError);
});

const generous = dart.withParams({ star_factor: 3 });
const wrap = (open, inside, close, depth) => open.repeat(depth) + inside + close.repeat(depth);
const chain = (depth, link) => Array.from({ length: depth }, (_, n) => link(n)).join("\n");
const NESTINGS = {
  brackets: (depth) => `result ${wrap("(1 + ", "1", ")", depth)}`,
  lists: (depth) => `result ${wrap("[", "1", "]", depth)}`,
  calls: (depth) => `result ${wrap("abs(", "1", ")", depth)}`,
  records: (depth) => `result ${wrap("(a: ", "1", ")", depth)}`,
  holes: (depth) => `result ${wrap('"{', "1", '}"', depth)}`,
  comprehensions: (depth) => `result ${wrap("sum(", "1", " for _ in 1..1)", depth)}`,
  matches: (depth) => `result ${wrap("match 1 { _ => ", "1", " }", depth)}`,
  conditions: (depth) => `result ${wrap("if true then ", "1", " else 0", depth)}`,
  signs: (depth) => `result ${wrap("- ", "1", "", depth)}`,
  powers: (depth) => `result ${wrap("1 ^ ", "1", "", depth)}`,
  sums: (depth) => `result ${wrap("1 + ", "1", "", depth)}`,
  sources: (depth) => `result [1 for ${wrap("_ in 1..1, ", "_ in 1..1", "", depth)}]`,
  types: (depth) => `input x: ${wrap("[", "Int", "]", depth)} = []\nresult x`,
  stages: (depth) => `state n = 0\n${wrap("each _ in 1..1 { ", "rule r { n += 1 }", " }", depth)}\nresult n`,
  effects: (depth) => `state n = 0\nrule r { ${wrap("if true { ", "n += 1", " }", depth)} }\nresult n`,
  functions: (depth) => `${chain(depth, (n) => `fn f${n}() = f${n + 1}() + 1`)}\nfn f${depth}() = 1\nresult f0()`,
  "nested functions": (depth) =>
    `${chain(Math.min(depth, 250), (n) => `fn f${n}() = ${wrap("abs(", `f${n + 1}()`, ")", 100)}`)}
    fn f${Math.min(depth, 250)}() = 1; result f0()`,
  lets: (depth) => `let v0 = 1\n${chain(depth, (n) => `let v${n + 1} = [v${n}]`)}\nresult v${depth}`,
};

for (const [name, script] of Object.entries(NESTINGS)) {
  test(`deep ${name} give a result or an error, and never a trap`, () => {
    assert.notEqual(compile(script(3)).run(), undefined);
    for (const depth of [60, 250, 1000, 20_000]) {
      try {
        compile(script(depth)).run();
      } catch (error) {
        assert.ok(error instanceof RulesError, `at ${depth}: ${error}`);
      }
    }
    assert.deepEqual([dart.run("1S2D*3T"), generous.run("1S2D*3T")], [37, 42]);
  });
}
