// Opens the built page in headless Chromium, straight from the disk.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

import { chromium } from "playwright-core";

export const ADDRESS = new URL("../dist/index.html", import.meta.url).href;

/** In milliseconds. It is generous because it only matters when a test fails. */
const PATIENCE = 90_000;

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

export function launch() {
  const onPath = process.env.PATH.split(delimiter).flatMap((folder) => NAMES.map((name) => join(folder, name)));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  assert(executablePath, "install Chromium, or set CHROMIUM to its path");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** A first visit, with nothing stored. `faults` gathers errors in the page, and anything it fetches. */
export async function visit(browser, fragment = "", options = {}) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, offline: true, ...options });
  context.setDefaultTimeout(PATIENCE);
  const faults = [];
  context.on("weberror", (error) => faults.push(error.error().message));
  context.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  context.on("request", (request) => {
    const url = request.url();
    if (!url.startsWith(ADDRESS) && !/^(blob|data):/.test(url)) faults.push(`fetched ${url}`);
  });
  const page = await context.newPage();
  await page.goto(fragment ? `${ADDRESS}#${fragment}` : ADDRESS);
  return { page, context, faults };
}

/** Waits until an element's whole text is `expected`, or matches it. */
export async function see(page, selector, expected) {
  const exactly = (text) => new RegExp(`^${text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}$`);
  const hasText = typeof expected === "string" ? exactly(expected) : expected;
  try {
    await page.locator(selector, { hasText }).first().waitFor();
  } catch {
    assert.fail(`${selector} shows ${JSON.stringify(await page.locator(selector).allTextContents())}, not ${expected}`);
  }
}

/** Waits until there is a result or an error, and no worker is busy. */
export async function settle(page) {
  await page.waitForFunction(() => document.querySelector("#result").hasChildNodes() && !document.querySelector('[aria-busy="true"]'));
}

export async function pick(page, name) {
  await page.getByLabel("Game").selectOption(name);
  await see(page, "#file-name", `${name}.rules`);
  await settle(page);
}

export const editor = (page) => page.getByRole("textbox", { name: "Script" });

export async function write(page, source) {
  await editor(page).press("ControlOrMeta+a");
  await page.keyboard.insertText(source);
}

export const openTab = (page, name) => page.getByRole("tab", { name }).click();
