// The editor, the params and the inputs.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";

import { editor, field, pick, press, see, seeResult, sourceOf, visit, write } from "./browser.js";

visit("the page opens on dart, and a param changes its score", "", async (page) => {
  await seeResult(page, "37");
  await see(page, ".syntax-keyword", "param");
  await field(page, "star_factor").fill("3");
  await seeResult(page, "42");
  await see(page, "#result .was", "was 37");
  await see(page, ".cm-line", "param star_factor = 3");
  await field(page, "star_factor slider").fill("5");
  await seeResult(page, "52");
  await press(page, "Revert");
  await seeResult(page, "37");
  assert.equal(await field(page, "star_factor").inputValue(), "2");
});

visit("the result follows the input, and a bad one is explained", "dart", async (page) => {
  await field(page, "throws").fill("1D2S#10S");
  await seeResult(page, "9");
  await field(page, "throws").fill("1D2X10S");
  await see(page, "#input-list mark", /^X/);
  assert.equal(await field(page, "throws").getAttribute("aria-invalid"), "true");
  await page.getByLabel("Examples").selectOption("stars stack");
  await seeResult(page, "23");
});

visit("a typo is marked where it stands, and can be fixed", "dart", async (page) => {
  await write(page, '# 🎯 다트\nlet darts = 3\nresult "🎯 {dart}"');
  await see(page, ".cm-lintRange-error", "dart");
  await see(page, "#problems .place", "Line 3");
  await see(page, "#result", "The script has an error");
  await press(page, "Fix");
  await seeResult(page, "🎯 3");
  assert.equal(await page.locator(".cm-lintRange, #problems li").count(), 0);
});

visit("a run that fails is marked in the script", "dart", async (page) => {
  await write(page, "input throws: Text\nresult 6 // (len(throws) - 7)");
  await see(page, "#result .no-result", "The run failed");
  await see(page, ".cm-lintRange-error", /./);
  await field(page, "throws").fill("ten letters");
  await seeResult(page, "1");
  assert.equal(await page.locator(".cm-lintRange").count(), 0);
});

visit("formatting tidies the script, which can be downloaded", "dart", async (page) => {
  await write(page, "let a=[1,2]\nresult   sum(a)");
  await press(page, "Format");
  await see(page, ".cm-line", "let a = [1, 2]");
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Download")]);
  assert.equal(download.suggestedFilename(), "dart.rules");
  assert.equal(readFileSync(await download.path(), "utf8"), "let a = [1, 2]\nresult sum(a)\n");
  await editor(page).press("ControlOrMeta+z");
  await see(page, ".cm-line", "let a=[1,2]");
});

visit("a seed decides the draws", "dart", async (page) => {
  const drawn = async (seed, last) => {
    await field(page, "seed").fill(seed);
    await see(page, "#result .large", new RegExp(`^(?!${last}$)\\d+$`));
    return page.locator("#result .value").textContent();
  };
  await write(page, "result random(1..1_000_000_000)");
  await see(page, "#result .large", /^\d{3,}$/);
  const first = await page.locator("#result .value").textContent();
  assert.equal(await drawn("0", await drawn("18446744073709551615", first)), first);
  await field(page, "seed").fill("-1");
  await see(page, "#seed-problem", /whole number/);
});

visit("a typed bracket is there once", "new", async (page) => {
  await editor(page).press("ControlOrMeta+a");
  await page.keyboard.type("state n = sum([\n1,\n])\nrule up {\nn += 1\n}\nresult n");
  await seeResult(page, "2");
  assert.equal((await sourceOf(page)).replace(/[^()[\]{}]/g, ""), "([]){}");
});

/** Their first move takes too long to find unasked. */
const LARGE_GAMES = ["pig", "connect_four"];

const NEED_A_PLAYER = ["bandage_live"];

visit("each script of the library opens with a result and passes its tests", "", async (page) => {
  const folder = new URL("../../rules/", import.meta.url);
  const ids = readdirSync(folder, { recursive: true })
    .flatMap((file) => /^(.*)\.rules$/.exec(file)?.[1] ?? [])
    .filter((id) =>
      /^(result|extends) /m.test(readFileSync(new URL(`${id}.rules`, folder), "utf8")),
    );
  assert(ids.includes("bandage") && ids.includes("battler/relics"));
  for (const id of ids) {
    await pick(page, id);
    if (LARGE_GAMES.includes(id))
      await see(page, "#result .no-result", "This game takes long to solve");
    else if (NEED_A_PLAYER.includes(id))
      await see(page, "#result .no-result", "This game needs a player");
    else assert.equal(await page.locator("#result > .value").count(), 1, id);
    assert.equal(await page.locator(".problem").count(), 0, id);
    assert.match(await page.locator("#tests-badge").textContent(), /^(\d+)\/\1$/, id);
  }
});
