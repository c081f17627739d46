// Opens the built page in headless Chromium, straight from the disk and with no network.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { deflateRawSync, inflateRawSync } from "node:zlib";

import { chromium } from "playwright-core";

export const ADDRESS = new URL("../dist/index.html", import.meta.url).href;

/** In milliseconds. It is generous because it only matters when a test fails. */
const PATIENCE = 90_000;

let browser;

before(async () => {
  const executablePath = process.env.CHROMIUM;
  assert(executablePath, "set CHROMIUM to the browser's path, or run playground/test");
  browser = await chromium.launch({
    executablePath,
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"],
  });
});

after(() => browser?.close());

/** A test that visits `fragment` with nothing stored. It fails if the page errs or fetches. */
export function visit(name, fragment, act, options = {}) {
  test(name, async () => {
    const viewport = { width: 1280, height: 800 };
    const context = await browser.newContext({ viewport, offline: true, ...options });
    context.setDefaultTimeout(PATIENCE);
    const faults = [];
    context.on("weberror", (error) => faults.push(error.error().message));
    context.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    context.on("request", (request) => {
      const url = request.url();
      if (!url.startsWith(ADDRESS) && !/^(blob|data):/.test(url)) faults.push(`fetched ${url}`);
    });
    try {
      const page = await context.newPage();
      await page.goto(fragment ? `${ADDRESS}#${fragment}` : ADDRESS);
      await settle(page);
      await act(page);
      assert.deepEqual(faults, []);
    } finally {
      await context.close();
    }
  });
}

/** Waits until an element's whole text is `expected`, or matches it. */
export async function see(page, selector, expected) {
  const exactly = (text) => new RegExp(`^${text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}$`);
  const hasText = typeof expected === "string" ? exactly(expected) : expected;
  try {
    await page.locator(selector, { hasText }).first().waitFor();
  } catch {
    const shown = JSON.stringify(await page.locator(selector).allTextContents());
    assert.fail(`${selector} shows ${shown}, not ${expected}`);
  }
}

export const seeResult = (page, expected) => see(page, "#result .value", expected);

/** Waits until there is a result or an error, and no worker is busy. */
export async function settle(page) {
  await page.locator('body:has(#result > *):not(:has([aria-busy="true"]))').waitFor();
}

/** `name` is the script's own, where that is not the end of its `id`. */
export async function pick(page, id, name = id.split("/").at(-1)) {
  await field(page, "Game").selectOption(id);
  await page.locator(`#picker:has([value="${id}"]:checked)`).waitFor();
  await see(page, "#file-name", `${name}.rules`);
  await settle(page);
}

export const editor = (page) => page.getByRole("textbox", { name: "Script" });

export const field = (page, name) => page.getByLabel(name, { exact: true });

export async function write(page, source) {
  await editor(page).press("ControlOrMeta+a");
  await page.keyboard.insertText(source);
}

/** In one edit. `fill` would make one of each line. */
export const paste = (page, name, text) =>
  field(page, name).evaluate((control, value) => {
    control.focus();
    control.value = value;
    control.dispatchEvent(new Event("input", { bubbles: true }));
  }, text);

export const sourceOf = async (page) =>
  (await page.locator(".cm-line").allTextContents()).join("\n");

/** In another tab of the same browser. */
export async function again(page, address = page.url()) {
  const other = await page.context().newPage();
  await other.goto(address);
  await settle(other);
  return other;
}

/** Gives `files`, which are contents by name, to the chooser that the button opens. */
export async function choose(page, button, files) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press(page, button)]);
  const file = ([name, content]) => ({ name, mimeType: "", buffer: Buffer.from(content) });
  await chooser.setFiles(Object.entries(files).map(file));
}

/** The options of a visit that `shares`. */
export const CLIPBOARD = { permissions: ["clipboard-read", "clipboard-write"] };

/** The link that Share copies, and what it holds. */
export async function shared(page) {
  await press(page, "Share");
  await see(page, "#notice span", /^Link copied/);
  const link = await page.evaluate(() => navigator.clipboard.readText());
  await press(page, "Dismiss");
  const packed = Buffer.from(link.split(/#v\d+=/)[1], "base64url");
  return { link, work: JSON.parse(inflateRawSync(packed)) };
}

export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

export const openTab = (page, name) => page.getByRole("tab", { name }).click();

export function linkTo(work) {
  const json = JSON.stringify({ name: "game", inputs: {}, seed: "0", ...work });
  return `v1=${deflateRawSync(json).toString("base64url")}`;
}
