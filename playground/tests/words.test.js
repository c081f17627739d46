// The editor highlights the words that the engine knows.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");

function wordsOf(text, list) {
  const words = [...text.matchAll(list)].flatMap(([, items]) => items.match(/[a-z]+/g));
  return new Set(words);
}

test("the editor's keywords are the engine's", () => {
  const engine = wordsOf(
    read("../../src/syntax/words.rs"),
    /const \w+: &\[&str\] =\s*&\[(.*?)\]/gs,
  );
  assert(engine.has("timeline"));
  assert.deepEqual(wordsOf(read("../src/words.ts"), /=\s+words\((.*?)\)/gs), engine);
});
