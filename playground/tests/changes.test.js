// What an edit changed.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { field, linkTo, openTab, pick, press, see, seeResult, visit, write } from "./browser.js";

/** The score of every game of darts, worked out without the engine. */
function dartScores(starFactor) {
  const values = [1, 2, 3].flatMap((power) => Array.from({ length: 11 }, (_, n) => n ** power));
  const throws = values.flatMap((value) => [
    { score: value, carried: 1 },
    { score: -value, carried: 1 },
    { score: value * starFactor, carried: starFactor },
  ]);
  const total = (a, b, c) => a.score * b.carried + b.score * c.carried + c.score;
  return throws.flatMap((a) => throws.flatMap((b) => throws.map((c) => total(a, b, c))));
}

visit("dart's odds and an edit to it are counted over every game", "dart", async (page) => {
  const [before, after] = [dartScores(2), dartScores(3)];
  const mean = before.reduce((sum, score) => sum + score) / before.length;
  await openTab(page, "Odds");
  await see(page, "#odds-view p", /^Exact/);
  await see(page, "#odds-view .figures div", `Mean${mean.toPrecision(4)}`);

  await openTab(page, "What did my edit change?");
  await see(page, "#changes-view h3", "The script is not edited yet");
  await field(page, "star_factor").fill("3");
  const different = before.filter((score, game) => score !== after[game]).length;
  const [some, all] = [different, before.length].map((count) => count.toLocaleString("en"));
  await see(page, "#changes-view p", `${some} of all ${all} possible cases came out differently.`);
  const moved = after.reduce((sum, score) => sum + score) / after.length - mean;
  await see(page, "#changes-view .figures div", `Mean change+${moved.toPrecision(4)}`);
  await see(page, "#changes-view .lines ins", "param star_factor = 3");

  const [was, now] = await page.locator("#changes-view .simplest :is(del, ins)").allTextContents();
  await press(page, "Try it");
  await seeResult(page, now);
  await see(page, "#result .was", `was ${was}`);
});

visit("an edit to a comment changes no result", "new", async (page) => {
  await page.locator(".cm-line").first().click();
  await page.keyboard.insertText(" Really.");
  await openTab(page, "What did my edit change?");
  await see(page, "#changes-view h3", "No change was found");
});

const RARE = {
  source: "param prize = 1\ninput n: Int\nresult if n == 918_273 then prize else 0",
  inputs: { n: "918273" },
};

visit("an edit is also tried on the present input", linkTo(RARE), async (page) => {
  await openTab(page, "What did my edit change?");
  await field(page, "prize").fill("2");
  await see(page, "#changes-view h3", "Your edit changes the result for this input");
  await see(page, "#this-input dd", "1 → 2");
  await field(page, "n").fill("1");
  await see(page, "#this-input dl", "unchanged0");
  await see(page, "#changes-view h3", "No change was found");
});

const DIE = { source: "input n: 1..6\nresult n", inputs: { n: "1" } };

visit("inputs that could not be tried are not called unchanged", linkTo(DIE), async (page) => {
  await openTab(page, "What did my edit change?");
  await write(page, 'input n: 1..\nrequire n <= 6 or n == 918_273 else "no"\nresult n');
  await see(page, "#changes-view h3", "Your edit may change results that were not tried");
  await see(page, "#changes-view p", /^6 cases came out the same\. .* too many to try all/);
  await write(page, "input n: 1..6\ninput extra: Int = 0\nresult n + extra");
  await see(page, "#changes-view p", /input extra, so only its default was tried/);
  await see(page, "#changes-view h3", "Your edit may change results that were not tried");
});

visit("the library's scripts draw inputs that they accept", "", async (page) => {
  for (const name of ["bandage_ko", "barrage", "cards_best", "duel", "elo", "league", "tennis"]) {
    await openTab(page, "Trace");
    await pick(page, name);
    await openTab(page, "Odds");
    await press(page, "Any input");
    await see(page, '#odds-view [aria-pressed="true"]', "Any input");
    const said = await page.locator("#odds-view").textContent();
    assert.doesNotMatch(said, /refused|failed|Nothing says|No run/, name);
  }
  await openTab(page, "What did my edit change?");
  await field(page, "games_per_set").fill("4");
  await see(page, "#changes-view h3", /^Your edit changes [\d.]+% of results/);
});

const CHANGES = "What did my edit change?";

visit(
  "cases that became refusals are counted, and are no part of the mean",
  linkTo(DIE),
  async (page) => {
    await openTab(page, CHANGES);
    await write(
      page,
      'input n: 1..6\nrequire n <= 4 else "too high"\nresult if n == 1 then 9 else n',
    );
    await see(page, "#changes-view .figures div", "Now refused2");
    await see(page, "#changes-view .figures div", "Mean change+2");
  },
);

visit("the inputs of the tests are tried too", "poker", async (page) => {
  const source = readFileSync(new URL("../../rules/poker.rules", import.meta.url), "utf8");
  await write(page, source.replace("shown > best", "shown >= best"));
  await openTab(page, CHANGES);
  await see(page, "#changes-view h3", /^Your edit changes/);
  await press(page, "Try it");
  await see(page, "#result ins", /./);
});

const TESTED = {
  source:
    'param prize = 1\ninput n: Int\nresult if n == 918_273 then prize else 0\ntest "the jackpot": 918273 => 1',
  inputs: { n: "1" },
};

visit("a change that only a test's input shows is named", linkTo(TESTED), async (page) => {
  await openTab(page, CHANGES);
  await field(page, "prize").fill("2");
  await see(page, "#changes-view h3", "Your edit changes rare results");
  await see(page, "#changes-view p", /the input of the test “the jackpot”/);
  await see(page, "#changes-view .simplest div", "n918273");
});

visit("a case is laid out as tables and fields", "duel", async (page) => {
  await openTab(page, CHANGES);
  await field(page, "poison_ticks").fill("0");
  await see(page, "#changes-view .summary p", /^ticks differs in [\d,]+ cases; mean change \+/);
  await see(page, "#changes-view .simplest th", "max_hp");
  await see(page, "#changes-view .simplest td", "Ara");
  await see(page, "#changes-view .simplest .value dt", "winner");
  assert.doesNotMatch(await page.locator("#changes-view .simplest").textContent(), /["{…]/);
});

visit("another game in place of a script is not compared with it", "dart", async (page) => {
  await openTab(page, CHANGES);
  await write(page, "param prize = 42\nresult prize");
  await see(page, "#changes-view h3", "Edits are compared with this version");
  await see(page, "#result", "42");
  await field(page, "prize").fill("43");
  await see(page, "#result", "43was 42");
  await press(page, "Compare from here");
  await see(page, "#result", "43");
  await field(page, "prize").fill("44");
  await see(page, "#result", "44was 43");
  await press(page, "Revert");
  await field(page, "star_factor").fill("3");
  await see(page, "#result", "42was 37");
});
