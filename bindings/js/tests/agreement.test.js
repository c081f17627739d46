// The binding gives the command's answers.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { load } from "houserules";

const fromRoot = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));
const command = process.env.HOUSERULES;
const output = (program, words, options) =>
  execFileSync(program, words, { encoding: "utf8", maxBuffer: Infinity, ...options }).trim().split("\n");

/** A long integer is a BigInt. Other digits that a double would change stay text, as inputs may. */
function revive(_, value) {
  const digits = value?.$digits;
  return digits === undefined ? value : /^-?\d+$/.test(digits) ? BigInt(digits) : digits;
}

/** Their result, with the nearest double wherever ours has a double. */
function nearest(theirs, ours) {
  if (typeof ours === "number" && ["string", "bigint"].includes(typeof theirs)) return Number(theirs);
  if (Array.isArray(theirs)) return theirs.map((item, index) => nearest(item, ours?.[index]));
  if (theirs === null || typeof theirs !== "object") return theirs;
  return Object.fromEntries(Object.entries(theirs).map(([key, item]) => [key, nearest(item, ours?.[key])]));
}

test("every case has the command's result or error", () => {
  const cases = output("python3", [fromRoot("bindings/cases.py"), command]);
  const faults = [];
  for (const line of cases) {
    const { name, path, inputs, params, seed, max_steps, result, kind, code } = JSON.parse(line, revive);
    const run = () => load(path, { params }).run(inputs, { seed, maxSteps: max_steps, onWarning() {} });
    try {
      if (kind) {
        assert.throws(run, { kind, code });
      } else {
        const ours = run();
        assert.deepEqual(ours, nearest(result, ours));
      }
    } catch (fault) {
      faults.push(`${name}: ${fault.message}`);
    }
  }
  assert.deepEqual(faults, []);
  assert.ok(cases.length > 200);
});

test("many runs draw as a batch does", () => {
  const rows = Array(20).fill([["Ara", 400, 6], ["Bo", 400, 6]]);
  const path = fromRoot("rules/duel.rules");
  const input = rows.map((row) => JSON.stringify(row)).join("\n");
  const lines = output(command, ["batch", path, "-", "--from=jsonl", "--seed=5"], { input });
  assert.deepEqual(load(path).runMany(rows, { seed: 5 }), lines.map((line) => JSON.parse(line).result));
});

test("the manual's examples run", () => {
  for (const page of ["embedding", "questions"]) {
    const [, example] = readFileSync(fromRoot(`docs/${page}.md`), "utf8").match(/```js\n(.*?)```/s);
    output(process.execPath, ["--input-type=module", "--eval", example], { cwd: fromRoot("bindings/js") });
  }
});
