// By keyboard, in the dark, and on a phone.

import assert from "node:assert/strict";

import { editor, field, openTab, pick, see, seeResult, settle, visit } from "./browser.js";

/** More stops than the page has, so that a trap for the focus fails the test. */
const MAX_STOPS = 40;

async function tabTo(page, control) {
  for (let stop = 0; stop < MAX_STOPS; stop++) {
    await page.keyboard.press("Tab");
    if (await control.evaluate((element) => element === document.activeElement)) return;
  }
  assert.fail(`Tab does not reach ${control}`);
}

visit("the keyboard alone edits, steps and changes tabs", "dart", async (page) => {
  await tabTo(page, editor(page));
  await tabTo(page, field(page, "star_factor slider"));
  await page.keyboard.press("ArrowRight");
  await seeResult(page, "42");
  await tabTo(page, page.getByRole("listbox", { name: "Steps" }));
  await page.keyboard.press("ArrowDown");
  await see(page, ".cm-line.lit", /rule star/);
  await tabTo(page, page.getByRole("tab", { name: "Trace" }));
  await page.keyboard.press("ArrowRight");
  await see(page, "#tests-view h3", "3 of 5 tests fail");
});

visit("the colours follow the system's setting", "dart", async (page) => {
  const greenOf = async (selector, property) => {
    const style = (element, name) => getComputedStyle(element)[name];
    return Number((await page.locator(selector).evaluate(style, property)).match(/\d+/g)[1]);
  };
  const paperLessInk = async (colorScheme) => {
    await page.emulateMedia({ colorScheme });
    return (await greenOf("#script", "backgroundColor")) - (await greenOf(".cm-content", "color"));
  };
  assert((await paperLessInk("light")) > 150);
  assert((await paperLessInk("dark")) < -150);
  await editor(page).press("ControlOrMeta+f");
  const find = '.cm-textfield[name="search"]';
  assert((await greenOf(find, "backgroundColor")) - (await greenOf(find, "color")) < -150);
});

visit(
  "every view fits a narrow screen",
  "dart",
  async (page) => {
    await pick(page, "gacha");
    await field(page, "hard_pity").fill("80");
    for (const tab of ["Tests", "Odds", "My edit", "Play", "Trace"]) {
      await openTab(page, tab);
      await settle(page);
      const tooWide = await page
        .locator("html, header, .card, .bar-line, .view")
        .evaluateAll((all) =>
          all.filter((it) => it.scrollWidth > it.clientWidth).map((it) => it.id),
        );
      assert.deepEqual(tooWide, [], tab);
    }
  },
  { viewport: { width: 360, height: 740 } },
);

visit("the page's pictures load", "dart", async (page) => {
  const widths = await page.locator("img").evaluateAll((all) => all.map((it) => it.naturalWidth));
  assert(widths.length > 0 && widths.every((width) => width > 0));
});
