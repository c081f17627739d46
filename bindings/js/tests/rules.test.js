// The binding, as a JavaScript programmer meets it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { compile, load, RulesError } from "houserules";

const dart = compile(readFileSync(new URL("../../../rules/dart.rules", import.meta.url), "utf8"));
const echo = (type, declarations = "") => compile(`${declarations}\ninput x: ${type}\nresult x`);

test("a game is scored and explained", () => {
  assert.equal(dart.run("1D2S#10S"), 9);
  assert.equal(dart.withParams({ star_factor: 3 }).run("1S2D*3T"), 42);
  assert.deepEqual(dart.inputs.map(({ name, type }) => [name, type]), [["throws", "[Throw; 3]"]]);
  const { result, steps } = dart.explain("1D2S#10S");
  assert.deepEqual([result, steps[0].rules], [9, ["miss"]]);
  assert.deepEqual(steps[0].changes, [{ place: "throws[1].score", before: 2, after: -2, partial: false }]);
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

test("a map keeps a key that is its input's name", () => {
  const stock = { x: [], shop: [1, 2] };
  assert.deepEqual(echo("Map<Text, [Int]>").run(stock), stock);
  assert.deepEqual(echo("Map<Text, [Int]>").run({ x: { x: [] } }), { x: [] });
});

test("an object gives what the script reads, from its class too", () => {
  class Body {
    #hp = 50;
    get hp() {
      return this.#hp;
    }
    get twin() {
      return new Body();
    }
  }
  class Player extends Body {}
  const player = echo("P", "record P { hp: Int = 1 }");
  for (const given of [new Player(), Object.create({ hp: 50 }), { hp: 50, draw() {}, speed: NaN, path: [Symbol()] }]) {
    assert.deepEqual(player.run(given, { onWarning: assert.fail }), { hp: 50 });
  }
  for (const hp of [NaN, () => 1, Promise.resolve(1)]) {
    assert.throws(() => player.run({ hp }), { code: "unreadable-value", path: "x.hp" });
  }
  const warnings = [];
  echo("P", "record P { life: Int = 1 }").run(new Player(), { onWarning: (found) => warnings.push(found) });
  assert.equal(warnings[0].code, "unknown-key");
});

test("what is not yet a value, or not a list, is no input", () => {
  const rules = compile("input a: Int = 1\ninput b: Int = 2\nresult a + b");
  for (const given of [Promise.resolve({ a: 50 }), new WeakMap(), /a/]) {
    assert.throws(() => rules.run(given), { kind: "refused" });
    assert.throws(() => rules.withParams(given), { kind: "refused" });
  }
  for (const given of [{ a: 1 }, 5, null, undefined, Promise.resolve([1]), new Map([["a", 1]])]) {
    assert.throws(() => rules.runMany(given), { kind: "usage", code: "one-input" });
  }
});

test("a file is found however it is named", () => {
  assert.equal(load(new URL("../../../rules/dart.rules", import.meta.url)).run("1S2D*3T"), 37);
  assert.throws(() => load(7), { kind: "usage" });
  assert.throws(() => compile("result 1", { path: 7 }), { kind: "usage" });
  for (const files of [new Map([["a.rules", "param n = 4"]]), { "./a.rules": "param n = 4" }]) {
    assert.equal(compile('use "./a.rules"\nresult n', { files }).run(), 4);
  }
});

test("a failed explanation keeps its steps, and a limit has its option's name", () => {
  const endless = compile("state n = 0\nrepeat { rule flip { n = 1 - n } }\nresult n");
  assert.throws(
    () => endless.explain(undefined, { maxSteps: 10_000 }),
    ({ steps, message, problems }) =>
      steps[0].rules[0] === "flip" && message.includes("`maxSteps`") && problems[0].help.includes("`maxSteps`"),
  );
});

test("freed rules still run", () => {
  const rules = echo("Int");
  rules.free();
  rules.free();
  assert.equal(rules.run(1), 1);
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
