// Scripts that ask too much leave the page working.

import { field, press, see, seeResult, visit, write } from "./browser.js";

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
});

visit("a script that nests too deeply is an error", "dart", async (page) => {
  await write(page, `result ${"(".repeat(1000)}1${")".repeat(1000)}`);
  await see(page, "#problems .message", /deep/);
  await write(page, `result ${"abs(".repeat(100)}-3${")".repeat(100)}`);
  await seeResult(page, "3");
});
