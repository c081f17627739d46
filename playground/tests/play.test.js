// The Play tab.

import assert from "node:assert/strict";

import { field, linkTo, openTab, press, see, settle, visit } from "./browser.js";

const moves = (page) => page.getByRole("group", { name: "Moves" }).getByRole("button");

async function move(page, label, heading) {
  await moves(page)
    .filter({ has: page.getByText(label, { exact: true }) })
    .click();
  await settle(page);
  if (heading) await see(page, ".turn h3", heading);
}

const seeBoard = async (page, expected) => {
  await settle(page);
  assert.equal(await page.locator(".sight").textContent(), expected.join("\n"));
};

visit("the engine answers, and a move can be taken back", "tictactoe", async (page) => {
  await openTab(page, "Play");
  await see(page, ".turn h3", /^X to move/);
  assert.equal(await moves(page).count(), 9);
  await move(page, "0", /^X to move/);
  // Only the centre holds the draw against a corner.
  await seeBoard(page, ["X . .", ". O .", ". . ."]);
  await see(page, ".log h4", "O plays 4");
  await see(page, ".log .phrases", /board\[4\] none → O/);
  await move(page, "1");
  await seeBoard(page, ["X X O", ". O .", ". . ."]);

  await press(page, "Values");
  await see(page, ".moves .best", "6 0");
  assert.deepEqual(await moves(page).allTextContents(), ["3 -1", "5 -1", "6 0", "7 -1", "8 -1"]);
  await move(page, "3", "The game is over");
  await see(page, ".turn .value", "-1");
  await press(page, "Undo");
  await seeBoard(page, ["X X O", ". O .", ". . ."]);
  await press(page, "Best move");
  await seeBoard(page, ["X X O", "O O .", "X . ."]);

  await page.getByRole("checkbox", { name: "O" }).uncheck();
  await press(page, "Restart");
  await settle(page);
  await move(page, "4", /^O to move/);
});

const NIM = `param most = 3
state pile = 10
repeat {
  rule done when pile == 0 { stop }
  rule take choose n in 1..min(most, pile) { pile -= n }
}
result pile`;

visit(
  "a game goes on after an edit, as far as its moves are legal",
  linkTo({ source: NIM }),
  async (page) => {
    await press(page, "Play it");
    await move(page, "1");
    await move(page, "3");
    await see(page, ".sight", "pile6");
    assert.equal(await page.getByRole("button", { name: "Values" }).count(), 0);
    await field(page, "most").fill("2");
    await see(page, ".sight", "pile9");
    await see(page, ".turn .message", /not legal/);
    await field(page, "most").fill("4");
    await see(page, ".sight", "pile6");
  },
);

const GUESS = `state said = 0
rule guess ask n: 1..100 where n % 2 == 0 { said = n }
result said`;

visit("an `ask` is answered in a field", linkTo({ source: GUESS }), async (page) => {
  await openTab(page, "Play");
  await field(page, "Your move").fill("7");
  await page.keyboard.press("Enter");
  await see(page, ".turn .message", /n % 2 == 0/);
  assert.equal(await field(page, "Your move").inputValue(), "7");
  await field(page, "Your move").fill("8");
  await page.keyboard.press("Enter");
  await see(page, ".turn .value", "8");
});

const SECRET = `enum Side { A, B }
state total = 0
rule first by A choose n in 1..2 { total += n }
rule second by B choose n in 1..2 { total += n }
view(me: Side) = "for {me}"
maximize total for A
result total`;

visit("the engine's view is never shown", linkTo({ source: SECRET }), async (page) => {
  await openTab(page, "Play");
  await see(page, ".sight", "for A");
  await page.locator("#play-view").evaluate((view) => {
    const note = () => (view.dataset.seen += view.querySelector(".sight").textContent);
    new MutationObserver(note).observe(view, { childList: true });
  });
  await move(page, "2", "The game is over");
  await see(page, ".turn .value", "3");
  assert.doesNotMatch(await page.locator("#play-view").getAttribute("data-seen"), /for B/);
});

visit(
  "a game too large to solve is played by estimates, and says so",
  "connect_four",
  async (page) => {
    await press(page, "Play it");
    await move(page, "3", /^Red to move/);
    await see(page, ".log h4", /^Yellow plays \d/);
    await see(page, ".turn p", /too large to solve here.*estimates/);
  },
);

visit("a script with no moves says what would make some", "dart", async (page) => {
  await openTab(page, "Play");
  await see(page, "#play-view h3", "This script has no moves");
});
