// The user's own games, and the way back from losing work.

import assert from "node:assert/strict";

import {
  ADDRESS,
  again,
  choose,
  field,
  openTab,
  paste,
  pick,
  press,
  see,
  seeResult,
  visit,
  write,
} from "./browser.js";

const ownGames = (page) => page.locator('#picker [label="Your games"] option').allTextContents();

async function name(page, text) {
  await field(page, "Name").fill(text);
  await page.keyboard.press("Enter");
  await see(page, "#file-name", `${text}.rules`);
}

async function fromMenu(page, item) {
  await field(page, "More").click();
  await press(page, item);
}

visit("several games are kept by name", "dart", async (page) => {
  for (const [title, result] of Object.entries({ chess: "1", 바둑: "2" })) {
    await press(page, "New");
    await name(page, title);
    await seeResult(page, "16");
    await write(page, `result ${result}`);
    await seeResult(page, result);
  }
  await fromMenu(page, "Rename…");
  await name(page, "go");
  const later = await again(page, ADDRESS);
  await seeResult(later, "2");
  assert.deepEqual(await ownGames(later), ["chess", "go"]);
  await field(later, "Game").selectOption({ label: "chess" });
  await seeResult(later, "1");

  await fromMenu(later, "Delete this game…");
  await press(later, "Cancel");
  assert.deepEqual(await ownGames(later), ["chess", "go"]);
  await fromMenu(later, "Delete this game…");
  await press(later, "Delete");
  await seeResult(later, "37");
  assert.deepEqual(await ownGames(later), ["go"]);
});

visit("a game of one's own is not compared with the template", "new", async (page) => {
  await write(page, "param prize = 42\nresult prize");
  await see(page, "#result", "42");
  await openTab(page, "What did my edit change?");
  await see(page, "#changes-view h3", "The script is not edited yet");
  await field(page, "prize").fill("43");
  await page.reload();
  await see(page, "#result", "43was 42");
  await press(page, "Revert");
  await see(page, "#result", "42");
});

visit("a copy of a library script is a game of one's own", "battler/relics", async (page) => {
  const result = await page.locator("#result .value").textContent();
  await fromMenu(page, "Save a copy…");
  await name(page, "mine");
  await page.reload();
  await seeResult(page, result);
  assert.deepEqual(await page.locator("#files button").allTextContents(), [
    "mine.rules",
    "cards.rules",
    "fight.rules",
  ]);
});

const RESULTS = Array.from({ length: 380 }, (_, at) => `Home ${at % 4}-1 Away`).join("\n");

visit("what Revert or an example replaced outlives a reload", "league", async (page) => {
  const replacements = [
    () => press(page, "Revert"),
    () => page.getByLabel("Examples").selectOption("a draw shares the points"),
  ];
  await paste(page, "matches", RESULTS);
  for (const replace of replacements) {
    await replace();
    assert.notEqual(await field(page, "matches").inputValue(), RESULTS);
    await page.reload();
    await see(page, "#result td", "Leeds");
    await press(page, "Restore");
    assert.equal(await field(page, "matches").inputValue(), RESULTS);
  }
});

visit("a second Revert does not erase the first", "dart", async (page) => {
  for (const factor of ["3", "4"]) {
    await field(page, "star_factor").fill(factor);
    await press(page, "Revert");
    await seeResult(page, "37");
  }
  await pick(page, "bandage");
  await pick(page, "dart");
  for (const result of ["47", "42", "47"]) {
    await press(page, "Restore");
    await seeResult(page, result);
  }
});

visit("a file opens as a game, however it was saved", "dart", async (page) => {
  const script = '\ufeff# 점수\r\nresult "é" + "{6 * 7}"\r\n';
  await choose(page, "Open…", { "one.rules": script });
  await see(page, "#file-name", "one.rules");
  await seeResult(page, "é42");
  await choose(page, "Open…", { "one.rules": Buffer.from(script.replace("7", "8"), "utf16le") });
  await see(page, "#file-name", "one 2.rules");
  await seeResult(page, "é48");
  await choose(page, "Open…", { "old.rules": Buffer.from('result "é"', "latin1") });
  await see(page, "#notice span", /^old\.rules is not UTF-8/);
  assert.deepEqual(await ownGames(page), ["one", "one 2"]);

  const dataTransfer = await page.evaluateHandle(() => {
    const dropped = new DataTransfer();
    dropped.items.add(new File(["result 5"], "dropped.rules"));
    return dropped;
  });
  await page.locator(".cm-content").dispatchEvent("drop", { dataTransfer });
  await see(page, "#file-name", "dropped.rules");
  await seeResult(page, "5");
});
