// Games of several files.

import assert from "node:assert/strict";

import {
  again,
  choose,
  CLIPBOARD,
  field,
  openTab,
  press,
  see,
  seeResult,
  settle,
  shared,
  visit,
  write,
} from "./browser.js";

const seeFile = (page, name) => see(page, '#files [aria-pressed="true"]', name);

visit(
  "a variant shows the script that it extends, which can be edited",
  "dart_pub",
  async (page) => {
    await seeResult(page, "40");
    await press(page, "dart.rules");
    await page.locator(".cm-line", { hasText: "Triple => 3" }).click();
    await page.keyboard.press("End");
    await page.keyboard.press("Backspace");
    await page.keyboard.type("2");
    await see(page, "#result", "22was 40");
    await openTab(page, "What did my edit change?");
    await see(page, "#changes-view .lines", "dart.rules  Triple => 3  Triple => 2");
    await page.reload();
    await seeResult(page, "22");
    await seeResult(await again(page, page.url().replace("_pub", "")), "37");
    await press(page, "Revert");
    await seeResult(page, "40");
  },
);

visit(
  "a step, a param and a link reach into the files of the battler",
  "battler/relics",
  async (page) => {
    await seeResult(page, "16");
    await press(page, "Next step");
    await seeFile(page, "fight.rules");
    await see(page, ".cm-line.lit", /rule /);
    await press(page, "relics.rules");
    await field(page, "health").fill("30");
    await seeResult(page, "26");
    await settle(page);
    await see(page, ".cm-line.lit", "param health: 1.. = 30");
    const { link, work } = await shared(page);
    assert.deepEqual(Object.keys(work.files), ["cards.rules", "fight.rules"]);
    await seeResult(await again(page, link), "26");
  },
  CLIPBOARD,
);

const PARTS = {
  "double.rules": 'use "two.rules"\nfn double(n: Int) = two() * n',
  "game.rules": 'use "parts/double.rules"\nresult double(21)',
  "two.rules": "fn two() = 2",
};

visit("files that are opened together find each other", "dart", async (page) => {
  await choose(page, "Open…", PARTS);
  await seeResult(page, "42");
  await press(page, "parts/two.rules");
  await write(page, "fn two() = tow");
  await press(page, "game.rules");
  await press(page, "parts/two.rules, line 1");
  await seeFile(page, "parts/two.rules");
  await see(page, ".cm-lintRange-error", "tow");
});

visit("a file that is missing can be added", "dart", async (page) => {
  await choose(page, "Open…", { "game.rules": PARTS["game.rules"] });
  await see(page, "#problems .problem", /not among this game's files/);
  await choose(page, "Add parts/double.rules…", { "double.rules": PARTS["double.rules"] });
  await choose(page, "Add parts/two.rules…", { "two.rules": PARTS["two.rules"] });
  await seeResult(page, "42");
});

visit("a file that the library supplies says so", "dart", async (page) => {
  await choose(page, "Open…", { "mine.rules": 'extends "dart.rules"' });
  await see(page, "#files small", "from the library");
});

const SHOP = `record Item { name: Text, price: Number }
param items: [Item] from "items.csv"
result sum(item.price for item in items)`;

visit("a sheet gives a param, and a bad cell leads to its line", "dart", async (page) => {
  const sheet = "\ufeffName;Price\r\nAxe;1,5\r\nBow;2\r\n";
  await choose(page, "Open…", { "shop.rules": SHOP, "items.csv": sheet });
  await seeResult(page, "3.5");
  await press(page, "items.csv");
  await write(page, "name,price\nAxe,1.5\nBow,4");
  await see(page, "#result", "5.5was 3.5");
  await write(page, "name,price\nAxe,1.5\nBow,dear");
  await press(page, "items.csv, line 3");
  await see(page, ".cm-lintRange-error", "dear");
  await choose(page, "Open…", { "items.xlsx": "PK" });
  await see(page, "#notice span", /Save its sheet as CSV/);
});

visit(
  "a sheet gives an input, and travels in the link",
  "league",
  async (page) => {
    await field(page, "matches").fill("@season.csv");
    await see(page, "#input-list .message", /cannot read season\.csv/);
    await choose(page, "Open…", {
      "season.csv": "Home,Away,Home goals,Away goals\nBath,Ely,0,2\n",
    });
    await see(page, "#result tr", /^Ely32$/);
    await see(await again(page, (await shared(page)).link), "#result tr", /^Ely32$/);
  },
  CLIPBOARD,
);
