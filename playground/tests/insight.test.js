// The four tabs: the trace and its plot, the tests, the odds, and what an edit changed.

import assert from "node:assert/strict";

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

visit(
  "stepping through bandage lights each rule and follows its health",
  "bandage",
  async (page) => {
    const steps = [
    ["heal", 30], ["hit", 20], ["heal", 21], ["heal", 22], ["heal", 23], ["heal", 24],
    ["heal", 25], ["bonus", 30], ["heal", 30], ["hit", 15], ["hit", 10], ["hit", 5],
  ]; // prettier-ignore
    await seeResult(page, "5");
    for (const [rule, health] of steps) {
      await press(page, "Next step");
      await see(page, '#steps [aria-selected="true"] .rule', rule);
      await see(page, ".cm-line.lit", new RegExp(`rule ${rule} `));
      await see(page, "#legend .key", `hp${health}`);
    }
    await see(page, "#position", "Step 12 of 12");

    const dots = await page
      .getByRole("img", { name: "hp, by tick" })
      .locator("circle")
      .evaluateAll((all) => all.map((dot) => dot.cy.baseVal.value));
    const [top, bottom] = [Math.min(...dots), Math.max(...dots)];
    const plotted = dots.map((y) => Math.round(30 - (25 * (y - top)) / (bottom - top)));
    assert.deepEqual(
      plotted,
      steps.map(([, health]) => health),
    );
  },
);

visit("the tests run again after an edit", "dart", async (page) => {
  await openTab(page, "Tests");
  await see(page, "#tests-view h3", "All 5 tests pass");
  await field(page, "star_factor").fill("3");
  await see(page, "#tests-view h3", "3 of 5 tests fail");
  await see(page, "#tests-view .failed .why", /42/);
  await press(page, "stars stack");
  await see(page, ".cm-line.lit", /^test "stars stack"/);
});

visit("the odds of two dice are exact", "dart", async (page) => {
  await write(page, "result random(1..6) + random(1..6)");
  await openTab(page, "Odds");
  await see(page, "#odds-view .figures div", "Mean7");
  await see(page, "#odds-view p", /^Exact/);
  const bars = page.locator("#odds-view .columns li");
  assert.equal(await bars.count(), 11);
  assert.equal(await bars.nth(5).getAttribute("aria-label"), "7: 16.67% (1/6)");
  const heightOf = async (index) => (await bars.nth(index).locator(".bar").boundingBox()).height;
  assert.equal(Math.round((await heightOf(5)) / (await heightOf(0))), 6);
});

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

visit("a histogram starts at the least result", "new", async (page) => {
  await openTab(page, "Odds");
  await write(page, "result if chance(0.5) then -1 else random(0..998)");
  await page.getByRole("listitem", { name: "-1: 50.00% (1/2)", exact: true }).waitFor();
  await see(page, "#odds-view .columns li:first-child .label", "-1");
});

visit("records that are all different are told part by part", "new", async (page) => {
  await write(page, 'result (n: random(1..100), side: random(["a": 3, "b": 1]))');
  await openTab(page, "Odds");
  await see(page, "#odds-view .parts div", "nmean 50.5middle 90% 5 to 95");
  await see(page, "#odds-view .parts div", "sidea 75%b 25%");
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

visit("elo's plot opens on the ratings", "elo", async (page) => {
  await see(page, '#families [aria-pressed="true"]', "rating[…]");
});
