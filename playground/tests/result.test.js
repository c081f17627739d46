// The result, and what is said where there is none.

import assert from "node:assert/strict";

import { field, linkTo, openTab, paste, press, see, settle, visit } from "./browser.js";

const rowsOf = (table) =>
  table
    .locator("tbody tr")
    .evaluateAll((all) => all.map((it) => [...it.cells].map((cell) => cell.textContent)));

const TEAMS = Array.from({ length: 20 }, (_, at) => `Team ${String.fromCharCode(65 + at)}`);
const SEASON = TEAMS.flatMap((home, at) =>
  TEAMS.filter((away) => away !== home).map((away) => `${home} ${at % 3}-1 ${away}`),
);

visit("a table is compared by team", "league", async (page) => {
  await paste(page, "matches", "A 1-0 B\nA 0-5 B\nC 0-0 D\nC 0-0 D");
  await field(page, "draw").fill("2");
  await see(page, "#result td", "C ▲2");
  assert.deepEqual(await rowsOf(page.locator("#result")), [
    ["C ▲2", "2 4", "0"],
    ["D ▲2", "2 4", "0"],
    ["B ▼2", "3", "4"],
    ["A ▼2", "3", "-4"],
  ]);
});

visit("a table that does not fit says so, and can be seen whole", "league", async (page) => {
  assert(await page.locator("#show-all").isHidden());
  await paste(page, "matches", SEASON.join("\n"));
  await press(page, "Show all");
  const rows = page.locator("dialog tbody tr");
  assert.equal(await rows.count(), 20);
  assert(await rows.last().evaluate((it) => it.getBoundingClientRect().bottom < innerHeight));
});

for (const width of [1280, 390]) {
  const stays = async (page) => {
    const topOf = () =>
      field(page, "matches").evaluate(
        (it) => it.getBoundingClientRect().top + scrollY + it.closest("#knobs").scrollTop,
      );
    const top = await topOf();
    for (const [text, shown] of [
      [SEASON.join("\n"), /Team T/],
      ["Leeds 2-", /needs attention/],
      ["Leeds 2-1 York", /York/],
    ]) {
      await paste(page, "matches", text);
      await see(page, "#result", shown);
      assert.equal(await topOf(), top);
    }
  };
  visit(`a field stays put while it is typed in, at ${width} px`, "league", stays, {
    viewport: { width, height: 800 },
  });
}

const MAP = `result (by_margin: [10: 1, -1: 2, 0: 3], best: if 1 > 2 then 1 else none)
test "as it is": => {"by_margin": {"-1": 2, "0": 3, "10": 1}, "best": null}`;

visit("a map is in order, and `none` is called that", linkTo({ source: MAP }), async (page) => {
  assert.deepEqual(await page.locator("#result dd dt").allTextContents(), ["-1", "0", "10"]);
  await see(page, "#result dd", "none");
  await openTab(page, "Tests");
  await see(page, "#tests-view .outcome", "by_margin: (-1: 2, 0: 3, 10: 1), best: none");
  await openTab(page, "Odds");
  await see(page, "#odds-view .rows .label", /best: none$/);
  await settle(page);
  assert.doesNotMatch(await page.locator("#insight").textContent(), /null/);
});

const FAR = { source: `input n: Int\n${"\n".repeat(60)}result 6 // n`, inputs: { n: "0" } };

visit("a run that fails leads to its line", linkTo(FAR), async (page) => {
  await press(page, "Line 62");
  await see(page, ".cm-line.lit", "result 6 // n");
});

visit("a fault in a pasted input leads to its line", "league", async (page) => {
  const json = `[\n${SEASON.map((it) => `"${it}"`)
    .with(298, "17")
    .join(",\n")}\n]`;
  for (const [text, fault] of [
    [SEASON.with(299, "Leeds two-1 York").join("\n"), /./],
    [json, /^17$/],
  ]) {
    await paste(page, "matches", text);
    await press(page, "Line 300");
    const { line, selected, depth } = await field(page, "matches").evaluate((it) => ({
      line: it.value.slice(0, it.selectionStart).split("\n").length,
      selected: it.value.slice(
        it.selectionStart,
        it.selectionEnd + (it.selectionStart === it.selectionEnd),
      ),
      depth: (it.scrollTop + it.clientHeight / 2) / it.scrollHeight,
    }));
    assert.equal(line, 300);
    assert.match(selected, new RegExp(fault, "s"));
    assert(Math.abs(depth * SEASON.length - 300) < 4, `it shows line ${depth * SEASON.length}`);
    await paste(page, "matches", "A 1-0 B");
    await see(page, "#result td", "A");
  }
});
