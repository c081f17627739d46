// A short visit to every tab in Firefox. The other tests use Chromium, whose driver cannot steer a stock Firefox.

import assert from "node:assert/strict";
import { test } from "node:test";

import puppeteer from "puppeteer-core";

const ADDRESS = new URL("../dist/index.html", import.meta.url).href;

/** In milliseconds. It is generous because it only matters when the test fails. */
const PATIENCE = 90_000;

test("the page works in Firefox", async (context) => {
  const executablePath = process.env.FIREFOX;
  assert(executablePath, "set FIREFOX to the browser's path, or run playground/test");
  const browser = await puppeteer.launch({ browser: "firefox", executablePath, timeout: PATIENCE });
  context.after(() => browser.close());
  const page = await browser.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  const see = async (selector, expected) => {
    let shown;
    for (const end = Date.now() + PATIENCE; Date.now() < end;) {
      shown = await page.$$eval(selector, (all) => all.map((it) => it.textContent).join("|"));
      if (expected.test(shown)) return;
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
    assert.fail(`${selector} shows ${shown}, not ${expected}`);
  };

  await page.setViewport({ width: 1280, height: 800 });
  await page.goto(`${ADDRESS}#dart`);
  await see("#result .value", /^37$/);
  await page.focus('[aria-label="star_factor slider"]');
  await page.keyboard.press("ArrowRight");
  await see("#result", /^42was 37$/);
  await see("#legend", /score/);
  await page.click("#tests-tab");
  await see("#tests-view h3", /^3 of 5 tests fail$/);
  await page.click("#odds-tab");
  await see("#odds-view .figures", /^Mean.* was /);
  await page.click("#changes-tab");
  await see("#changes-view h3", /^Your edit changes/);
  await page.reload();
  await see("#result", /^42was 37$/);

  await page.select("#picker", "battler/relics");
  await see("#files button", /cards\.rules/);
  await see("#tests-badge", /^(\d+)\/\1$/);
  await page.click("#play-tab");
  await see(".moves button", /Pass/);
  await page.click(".moves button");
  await see(".log h4", /You play/);
  assert.deepEqual(faults, []);
});
