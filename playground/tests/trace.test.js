// The trace and its plot, and the tests.

import assert from "node:assert/strict";

import { field, linkTo, openTab, press, see, seeResult, visit } from "./browser.js";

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

visit("elo's plot opens on the ratings", "elo", async (page) => {
  await see(page, '#families [aria-pressed="true"]', "rating[…]");
});

async function seeLegend(page, ...expected) {
  await see(page, "#legend", expected.join(""));
}

const lastStep = (page) => page.getByRole("listbox", { name: "Steps" }).press("End");

visit("the plot agrees with tennis's last row", "tennis", async (page) => {
  await lastStep(page);
  await see(page, '#steps [aria-selected="true"]', /points .* → \(0, 0\)/);
  await seeLegend(page, "points.00", "points.10");
});

const WHOLE = `state points = [0, 0]
state bag = ["a": 1]
state best: Int? = none
rule one { points[0] += 4; bag["a"] += 1; best = 3 }
rule two { points = [0, 7]; bag = ["b": 5]; best = none }
rule three { best = 8 }
result 0`;

visit(
  "the plot follows what is assigned whole, and `none`",
  linkTo({ source: WHOLE }),
  async (page) => {
    const expected = {
      "points[…]": ["points[0]0points[1]0", "points[0]4points[1]0", "points[0]0points[1]7"],
      "bag[…]": ['bag["a"]1bag["b"]–', 'bag["a"]2bag["b"]–', 'bag["a"]–bag["b"]5'],
      best: ["best–", "best3", "best–", "best8"],
    };
    for (const [family, legends] of Object.entries(expected)) {
      await press(page, family);
      for (const [step, legend] of legends.entries()) {
        await field(page, "Step").fill(String(step));
        await seeLegend(page, legend);
      }
    }
    const line = await page.locator('[data-series="best"] .line').getAttribute("d");
    assert.equal(line.match(/M/g).length, 2);
  },
);

const LONG = "state n = 0\neach i in 1..12_000 { rule stir { n = i * i % 1009 } }\nresult n";

visit("every step of a long run can be chosen", linkTo({ source: LONG }), async (page) => {
  await lastStep(page);
  await see(page, "#position", "Step 12,000 of 12,000");
  await seeLegend(page, `n${12_000 ** 2 % 1009}`);
  await field(page, "Step").fill("7777");
  await see(page, '#steps [aria-selected="true"]', /^7777stir/);
  await seeLegend(page, `n${7777 ** 2 % 1009}`);
  const { width, height } = await page.locator("#chart").boundingBox();
  await page.locator("#chart").click({ position: { x: width * 0.9, y: height / 2 } });
  await see(page, "#position", /^Step 1[01],\d+ of/);
});

visit("a line has the name of whom it is about", "duel", async (page) => {
  await press(page, "fighters[…].hp");
  await see(page, "#legend .key", "Ara.hp60");
  await see(page, "#legend .key", "Bo.hp80");
});

visit("the tests run again after an edit", "dart", async (page) => {
  await openTab(page, "Tests");
  await see(page, "#tests-view h3", "All 5 tests pass");
  await field(page, "star_factor").fill("3");
  await see(page, "#tests-view h3", "3 of 5 tests fail");
  await see(page, "#tests-view .failed .why", /42/);
  await press(page, "stars stack");
  await see(page, ".cm-line.lit", /^test "stars stack"/);
});
