// Tokenises scripts with the engine that VS Code uses.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as path from "node:path";
import { test } from "node:test";
import * as oniguruma from "vscode-oniguruma";
import * as textmate from "vscode-textmate";

const GRAMMAR = "syntaxes/houserules.tmLanguage.json";
const LIBRARY = "../../rules";

interface Token {
  text: string;
  /** The innermost scope, without `.houserules`. */
  scope: string;
}

const grammar = new textmate.Registry({
  onigLib: oniguruma
    .loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")))
    .then(() => oniguruma),
  loadGrammar: async () => textmate.parseRawGrammar(fs.readFileSync(GRAMMAR, "utf8"), GRAMMAR),
}).loadGrammar("source.houserules");

async function tokenise(script: string): Promise<Token[]> {
  const loaded = await grammar;
  assert.ok(loaded);
  let state = textmate.INITIAL;
  return script.split(/\r?\n/).flatMap((line) => {
    const { tokens, ruleStack } = loaded.tokenizeLine(line, state);
    state = ruleStack;
    return tokens.map(({ startIndex, endIndex, scopes }) => ({
      text: line.slice(startIndex, endIndex),
      scope: (scopes.at(-1) ?? "").replace(/\.houserules$/, ""),
    }));
  });
}

test("every word of the library has a scope, and none is invalid", async () => {
  const files = fs.readdirSync(LIBRARY, { recursive: true, encoding: "utf8" });
  const scripts = files.filter((file) => file.endsWith(".rules"));
  assert.ok(scripts.length >= 7);
  for (const file of scripts) {
    const script = fs.readFileSync(path.join(LIBRARY, file), "utf8");
    const tokens = await tokenise(`${script}\nrule last {}`);
    for (const { text, scope } of tokens) {
      assert.ok(!scope.startsWith("invalid"), `${file}: ${text}`);
      assert.ok(scope !== "source" || /^[\s()[\]{},:;.]*$/.test(text), `${file}: ${text}`);
    }
    // Nothing was left open, and no declaration was taken for a name.
    assert.equal(tokens.at(-2)?.scope, "entity.name.section", file);
    const keywords = tokens.filter(({ scope }) => /^(storage|keyword\.control)/.test(scope));
    for (const word of ["input", "result", "test"]) {
      const written = script.match(new RegExp(`^${word} `, "gm"))?.length ?? 0;
      assert.equal(keywords.filter(({ text }) => text === word).length, written, `${file}: ${word}`);
    }
  }
});

const CASES: [script: string, text: string, scope: string][] = [
  ["rule r { stop }", "stop", "keyword.control"],
  ["rule r { stop = 1 }", "stop", "variable.other"],
  ["fn f() { while (a) { b += 1 }; b }", "while", "keyword.control"],
  ["rule r { while += 1 }", "while", "variable.other"],
  ["let u = unit with (hp: 3)", "with", "keyword.control"],
  ["rule r { each -= 2 }", "each", "variable.other"],
  ["rule r each x in xs {}", "each", "keyword.control"],
  ["} else rule 회복 {", "회복", "entity.name.section"],
  ["ensure result <= 10", "result", "variable.other"],
  ["rule r by turn choose x in xs {}", "by", "keyword.control"],
  ["maximize expected score for X", "expected", "keyword.control"],
  ["maximize expected - cost", "expected", "variable.other"],
  ["view(me: Player) = hands[me]", "view", "storage.type"],
  ['test "t": playing [4] => mean 0.5', "playing", "keyword.control"],
  ['extends "dart.rules"', "extends", "keyword.control.import"],
  ['param rows: [Row] from "rows.csv"', "from", "keyword.control"],
  ["let to = from + 1", "from", "variable.other"],
  ['test "t": @"rows.csv" => 1', "@", "keyword.operator"],
  ["override param lives = 5", "override", "storage.modifier"],
  ["override param lives = 5", "param", "storage.type"],
  ["override rule star {}", "star", "entity.name.section"],
  ["rule bull after star {}", "after", "keyword.control"],
  ["without miss", "miss", "entity.name.section"],
  ["result -1", "result", "keyword.control"],
  ["state hp = 5 clamp ..9", "clamp", "keyword.control"],
  ["let x = clamp(y, 0..9)", "clamp", "entity.name.function"],
  ["let x = 0..n", "n", "variable.other"],
  ["let x = unit.each", "each", "variable.other.property"],
  ["let x = 1_000..2.5e3", "2.5e3", "constant.numeric"],
  ['let x = "# {a:02}" # why', ":02", "constant.other.placeholder"],
  ['let x = "# {a:02}" # why', "# why", "comment.line.number-sign"],
  ['let x = "{join(xs, ", ")} left"', " left", "string.quoted.double"],
  ['let x = "open\nlet y = 1', "y", "variable.other"],
  ['let x = "\\q"', "\\q", "invalid.illegal"],
  ['test "t": "{" with k = 1\n  => 2 within 1', "within", "keyword.control"],
];

for (const [script, text, scope] of CASES) {
  test(`${text} in ${JSON.stringify(script)} is ${scope}`, async () => {
    assert.equal((await tokenise(script)).find((token) => token.text === text)?.scope, scope);
  });
}
