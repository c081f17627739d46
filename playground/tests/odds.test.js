// The Odds tab.

import assert from "node:assert/strict";

import { field, linkTo, openTab, see, settle, visit, write } from "./browser.js";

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

const barsOf = (page) =>
  page.locator("#odds-view .columns li").evaluateAll((all) => all.map((it) => it.ariaLabel));

const D20S = { source: "param bonus = 0\nresult random(1..20) + random(1..20) + bonus" };

visit(
  "each sum of two d20s has its bar, whose figure a tap shows",
  linkTo(D20S),
  async (page) => {
    await openTab(page, "Odds");
    await page.getByRole("listitem", { name: /^21:/ }).tap();
    await see(page, "#odds-view .readout", "21: 5.00% (1/20)");
    const sums = Array.from({ length: 39 }, (_, at) => String(at + 2));
    assert.deepEqual(
      (await barsOf(page)).map((it) => it.split(":")[0]),
      sums,
    );
  },
  { hasTouch: true, viewport: { width: 390, height: 800 } },
);

visit(
  "a range ends at the greatest result",
  linkTo({ source: "result random(1..1001)" }),
  async (page) => {
    await openTab(page, "Odds");
    await see(page, "#odds-view p", /^Exact/);
    const bars = await barsOf(page);
    assert.deepEqual([bars[0], bars.at(-1)], ["1..19: 1.90%", "1000..1001: 0.20%"]);
  },
);

visit("the odds before an edit are shown too", linkTo(D20S), async (page) => {
  await openTab(page, "Odds");
  await field(page, "bonus").fill("2");
  await see(page, "#odds-view .figures div", "Mean23 was 21");
  const bars = await barsOf(page);
  assert.deepEqual([bars[0], bars.at(-1)], ["2: 0%, was 0.25%", "42: 0.25% (1/400), was 0%"]);
});

const WIDE =
  "result (a: 1, b: 2, c: 3, d: 4, e: 5, f: if 1 > 2 then 1 else none, g: random(1..2), h: random(1..100))";

visit("every field is told, even one that never varies", linkTo({ source: WIDE }), async (page) => {
  await openTab(page, "Odds");
  await see(page, "#odds-view .parts div", "a1 100%");
  await see(page, "#odds-view .parts div", "fnone 100%");
  assert.deepEqual(await page.locator("#odds-view .parts dt").allTextContents(), [..."abcdefgh"]);
});

const EQUALS = '[["Ara", 20, 6], ["Bo", 20, 6]]';

visit("each winner of a duel has a total, and a typo changes no question", "duel", async (page) => {
  await openTab(page, "Odds");
  await field(page, "fighters").fill(EQUALS);
  await see(page, "#odds-view .parts div", /^winnerAra [\d.]+%Bo [\d.]+%$/);
  await settle(page);
  const shares = (await page.locator("#odds-view .parts dd").first().textContent()).match(
    /[\d.]+/g,
  );
  assert.equal(Math.round(Number(shares[0]) + Number(shares[1])), 100);

  await field(page, "fighters").fill(EQUALS.slice(0, -1));
  await see(page, "#odds-view .empty", "An input needs attention.");
  await see(page, '#odds-view [aria-pressed="true"]', "This input");
});

visit(
  "`none` is counted apart",
  linkTo({ source: "result if chance(0.25) then none else random(1..3)" }),
  async (page) => {
    await openTab(page, "Odds");
    await see(page, "#odds-view .mishap", /^25.00% none/);
    await see(page, "#odds-view .figures div", "Mean2");
  },
);
