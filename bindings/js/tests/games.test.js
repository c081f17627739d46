// Live games, as a JavaScript programmer meets them.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { compile, load } from "houserules";

const fromRoot = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));
const tictactoe = load(fromRoot("rules/tictactoe.rules"));

test("a game is played to its end", () => {
  const game = tictactoe.start();
  assert.deepEqual([game.rule, game.player, game.over, game.result], ["mark", "X", false, undefined]);
  assert.deepEqual(game.moves.slice(0, 2), [{ cell: 0 }, { cell: 1 }]);
  const steps = game.play({ cell: 4 });
  assert.deepEqual(steps[0].changes[0], { place: "board[4]", before: null, after: "X", partial: false });
  assert.equal(game.view(), ". . .\n. X .\n. . .");
  for (const cell of [1, 0, 2, 8]) game.play(cell);
  assert.deepEqual([game.rule, game.moves, game.over, game.result], [undefined, [], true, 1]);
});

test("a refused move changes nothing, and a copy goes its own way", () => {
  const game = tictactoe.start();
  game.play(4);
  const before = game.save();
  assert.throws(() => game.play(4), { kind: "refused", message: /board\[cell\] == none/ });
  for (const move of ["middle", { square: 1 }, undefined, NaN]) {
    assert.throws(() => game.play(move), { kind: "refused" });
  }
  game.copy().play(0);
  assert.equal(game.save(), before);
});

test("advice has the best move first", () => {
  const game = tictactoe.start();
  for (const cell of [0, 3, 1, 4]) game.play(cell);
  assert.deepEqual(game.advice()[0], { move: { cell: 2 }, value: 1 });
});

test("a game that has been freed comes back as it was", () => {
  const bandage = load(fromRoot("rules/bandage_live.rules"));
  const game = bandage.start([[5, 1, 5], 30, 1000]);
  assert.deepEqual([game.asks, game.moves], ["0..", []]);
  for (let second = 0; second < 600; second++) {
    game.play(second % 7 === 0 ? 9 : 0);
    if (second % 100 !== 0) continue;
    const before = game.save();
    game.free();
    bandage.free();
    assert.equal(game.save(), before);
  }
});

test("a save goes to the command and back", (context) => {
  const [path, folder] = [fromRoot("rules/pig.rules"), mkdtempSync(join(tmpdir(), "houserules-"))];
  context.after(() => rmSync(folder, { recursive: true }));
  const [pig, saved] = [load(path), join(folder, "game.json")];
  const game = pig.start(undefined, { seed: 7 });
  for (let turn = 0; turn < 12; turn++) {
    writeFileSync(saved, game.save());
    const move = game.moves.at(turn % 3 === 2 ? -1 : 0);
    game.play(move);
    const words = ["play", path, "--json", "--resume", saved, "--save", saved];
    execFileSync(process.env.HOUSERULES, words, { input: JSON.stringify(move) });
    assert.equal(pig.resume(readFileSync(saved, "utf8")).save(), game.save());
  }
});

test("every frozen save ends as it did", () => {
  for (const name of readdirSync(fromRoot("tests/saves")).filter((name) => name.endsWith(".json"))) {
    const read = (ending) => readFileSync(fromRoot(`tests/saves/${name.replace("json", ending)}`), "utf8");
    const moves = read("rest").trim().split("\n").map((line) => JSON.parse(line));
    const result = moves.pop();
    const game = compile(read("rules")).resume(read("json"));
    for (const move of moves) game.play(move);
    assert.deepEqual(game.result, result, name);
  }
});

test("a damaged save is refused", () => {
  const save = tictactoe.start().save();
  assert.throws(() => tictactoe.resume(save.slice(0, -9)), { kind: "refused", code: "not-a-save" });
  assert.throws(() => tictactoe.resume(save.replace('"X"', '"Z"')), { kind: "refused" });
  assert.throws(() => tictactoe.resume(JSON.parse(save)), { kind: "usage" });
  assert.throws(() => tictactoe.resume(save, { seed: 1 }), { kind: "usage" });
});
