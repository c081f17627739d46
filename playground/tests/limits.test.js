// Scripts that ask too much leave the page working.

import assert from "node:assert/strict";

import { field, linkTo, press, see, seeResult, visit, write } from "./browser.js";

/** It ends only if `limit` is at most 7. Its state never repeats soon, so no time can be skipped. */
const ENDLESS = `param limit = 8
state n = 1
repeat {
  rule stir { n = n * 48271 % 2147483647 }
  rule done when n % 8 >= limit { stop }
}
result limit`;

visit("an endless run can be cancelled, or edited away", "dart", async (page) => {
  await write(page, ENDLESS);
  await press(page, "Stop");
  await see(page, "#run-activity span", "Stopped");
  await press(page, "Run again");
  await see(page, "#run-activity button", "Stop");
  await field(page, "limit").fill("7");
  await seeResult(page, "7");
});

visit("a run that wants too much memory ends at a limit", "dart", async (page) => {
  await write(page, "state n = 100_000_000\nresult sorted(list(1..n))[0]");
  await see(page, "#result .no-result", "The run reached a limit");
  await see(page, "#result .message", /memory/);
  await see(page, "#result .detail", /run it with the houserules command/);
  assert.doesNotMatch(await page.locator("#result").textContent(), /max-?(steps|memory)/i);
});

visit("a script that nests too deeply is an error", "dart", async (page) => {
  await write(page, `result ${"(".repeat(1000)}1${")".repeat(1000)}`);
  await see(page, "#problems .message", /deep/);
  await write(page, `result ${"abs(".repeat(100)}-3${")".repeat(100)}`);
  await seeResult(page, "3");
});

const LONG =
  "param end = 0\nresult (all: list(1..300_000) + [end], rows: [(n: n) for n in 1..500])";

visit(
  "a large result is cut before it reaches the page",
  linkTo({ source: LONG }),
  async (page) => {
    await page.addInitScript(() => {
      globalThis.longest = 0;
      globalThis.Worker = class extends globalThis.Worker {
        constructor(url) {
          super(url);
          this.addEventListener("message", ({ data }) => {
            globalThis.longest = Math.max(globalThis.longest, JSON.stringify(data).length);
          });
        }
      };
    });
    await page.reload();
    await see(page, "#result .quiet", "… and 400 more");
    await field(page, "end").fill("1");
    await see(page, "#result ins", /^\[1, 2, 3, .*…$/);
    const longest = await page.evaluate(() => globalThis.longest);
    assert(longest > 0 && longest < 100_000, `a reply had ${longest} characters`);
  },
);
