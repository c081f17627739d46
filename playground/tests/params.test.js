// A param's control changes its value, and nothing else in the script.

import assert from "node:assert/strict";

import { field, linkTo, press, see, seeResult, settle, sourceOf, visit, write } from "./browser.js";

const SUM = "param a = 1\nparam b = 20\nresult a + b";

visit(
  "a slider that moves before the script is checked waits for it",
  linkTo({ source: SUM }),
  async (page) => {
    await write(page, `# first\n${SUM}\n# last`);
    await settle(page);
    // In one turn of the page, so that no check can come between.
    await field(page, "a slider").evaluate((slider) => {
      slider.ownerDocument.getElementById("revert").click();
      slider.value = "4";
      slider.dispatchEvent(new Event("input"));
    });
    await seeResult(page, "24");
    assert.equal(await sourceOf(page), SUM.replace("1", "4"));
  },
);

visit("a field replaces all that it wrote", linkTo({ source: SUM }), async (page) => {
  for (const text of ["3 # hi", "(2) * 2", "5"]) {
    await field(page, "a").selectText();
    for (const key of text) {
      await page.keyboard.type(key);
      await settle(page);
    }
    assert.equal(await sourceOf(page), SUM.replace("1", text));
  }
  await page.keyboard.press("Enter");
  assert.equal(await field(page, "a").inputValue(), "5");
  await seeResult(page, "25");
});

const LIST = "param on = true\nparam l = [\n  1, # one\n  2,\n]\nresult if on then sum(l) else 0";

visit("a value of several lines keeps them", linkTo({ source: LIST }), async (page) => {
  await field(page, "l").press("ControlOrMeta+End");
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.type("30");
  await seeResult(page, "33");
  assert.equal(await sourceOf(page), LIST.replace("\n]", "\n30]"));
  await field(page, "on").uncheck();
  await see(page, ".cm-line", "param on = false");
  await seeResult(page, "0");
});

visit("a slider's range shrinks back with its value", "dart", async (page) => {
  const reaches = (max) => page.locator(`#params [type="range"][max="${max}"]`).waitFor();
  await reaches(5);
  for (const back of [() => field(page, "star_factor").fill("3"), () => press(page, "Revert")]) {
    await field(page, "star_factor").fill("1000");
    await reaches(5000);
    await back();
    await reaches(5);
  }
  await field(page, "star_factor").fill("1000");
  await reaches(5000);
  await field(page, "star_factor slider").press("Home");
  await seeResult(page, "27");
  await reaches(5000);
  await page.keyboard.press("Tab");
  await reaches(5);
});
