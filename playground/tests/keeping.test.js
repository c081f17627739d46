// Links, and edits that outlive the page.

import assert from "node:assert/strict";

import {
  ADDRESS,
  field,
  linkTo,
  openTab,
  pick,
  press,
  see,
  seeResult,
  settle,
  visit,
} from "./browser.js";

// Links and edits like these are in people's hands. Never change the two: add those of a new version.
const LINK_V1 =
  "v1=LYw9CgIxFAav8vgqdZeQgD8Q8CZpoptiwbyEPFMt24jHsLP1CB4ph5BV22FmJrCPARbt-W63V3vc0UNSLecFZl98pFPiKnSkneORc71SHrNYMkrtHZcg9fJD1P3VjozWtKHieUhxZZQyWuu1Y_T4HgR2wpLAYou5h4QwwOKA-QM";
const STORED_V1 = {
  "houserules-playground/v1/last": '"dart"',
  "houserules-playground/v1/edits/dart":
    '{"name":"dart","source":"input n: Int\\nresult n * 2","inputs":{"n":"21"},"seed":"0"}',
};

/** In another tab of the same browser. */
async function again(page) {
  const other = await page.context().newPage();
  await other.goto(page.url());
  await settle(other);
  return other;
}

visit("a link of version 1 opens", LINK_V1, async (page) => {
  await see(page, "#file-name", "주사위.rules");
  await seeResult(page, /^\d+09$/);
  assert.equal(await field(page, "seed").inputValue(), "7");
});

visit("edits stored in version 1 open", "bandage", async (page) => {
  await page.evaluate((stored) => Object.assign(localStorage, stored) && null, STORED_V1);
  const later = await page.context().newPage();
  await later.goto(ADDRESS);
  await seeResult(later, "42");
});

visit(
  "a shared link holds the script and its input",
  "dart",
  async (page) => {
    await field(page, "star_factor").fill("4");
    await field(page, "throws").fill("1S*2T*3S");
    await seeResult(page, "51");
    await press(page, "Share");
    await see(page, "#notice span", /^Link copied/);
    const link = await page.evaluate(() => navigator.clipboard.readText());
    assert(link.startsWith(`${ADDRESS}#v1=`));

    const stranger = await page.context().browser().newPage();
    await stranger.goto(link);
    await seeResult(stranger, "51");
    assert.equal(await field(stranger, "throws").inputValue(), "1S*2T*3S");
    await stranger.close();
  },
  { permissions: ["clipboard-read", "clipboard-write"] },
);

visit("a reload, another game and a later visit lose no edit", "dart", async (page) => {
  await field(page, "throws").fill("1S*2T*3S");
  await field(page, "star_factor").fill("4");
  await page.reload();
  await seeResult(page, "51");
  await see(page, "#result .was", "was 23");
  await pick(page, "bandage");
  await pick(page, "dart");
  await seeResult(page, "51");
  const later = await page.context().newPage();
  await later.goto(ADDRESS);
  await seeResult(later, "51");
});

visit("two tabs that change different things lose neither", "dart", async (page) => {
  const second = await again(page);
  await field(page, "star_factor").fill("4");
  await field(second, "throws").fill("1S*2T*3S");
  await seeResult(second, "23");
  const later = await again(page);
  await seeResult(later, "51");
  assert(await later.locator("#other").isHidden());
});

visit("two tabs that edit one script keep both versions", "dart", async (page) => {
  const second = await again(page);
  for (const [tab, factor, result] of [
    [page, "3", "42"],
    [second, "4", "47"],
    [page, "5", "52"],
  ]) {
    await field(tab, "star_factor").fill(factor);
    await seeResult(tab, result);
  }
  const later = await again(page);
  await seeResult(later, "52");
  for (const result of ["47", "52", "47"]) {
    await press(later, "Other version");
    await seeResult(later, result);
  }
  await press(later, "Revert");
  await press(later, "Other version");
  await seeResult(later, "52");
  assert(await later.locator("#other").isHidden());
});

visit("two tabs that edit one input keep both versions", "dart", async (page) => {
  const second = await again(page);
  await field(page, "throws").fill("1S1S1S");
  await seeResult(page, "3");
  await field(second, "throws").fill("2S2S2S");
  await seeResult(second, "6");
  await press(second, "Other version");
  await seeResult(second, "3");
});

const SEVEN = { source: "input n: Int\nresult n + random(0..1) * 0", inputs: { n: "7" } };

visit(
  "a link with another input or seed is marked, and can be reverted",
  linkTo(SEVEN),
  async (page) => {
    assert(await page.locator("#edited").isHidden());
    await field(page, "n").fill("9");
    await seeResult(page, "9");
    const later = await again(page);
    await seeResult(later, "9");
    await press(later, "Revert");
    await seeResult(later, "7");
    assert(await later.locator("#edited").isHidden());
    await press(later, "Undo");
    await seeResult(later, "9");
    await field(later, "n").fill("7");
    assert(await later.locator("#edited").isHidden());
    await field(later, "seed").fill("5");
    await press(later, "Revert");
    assert.equal(await field(later, "seed").inputValue(), "0");
  },
);

visit("a link that cannot be opened says why", "v1=cut", async (page) => {
  await see(page, "#notice span", /damaged/);
  const links = [
    [LINK_V1.replace("v1", "v2"), /newer playground/],
    [LINK_V1.slice(0, -9), /damaged/],
    [linkTo({ source: " ".repeat(3 << 20) }), /more than the playground can open/],
    [linkTo({ source: "result 1", inputs: { n: 1 } }), /damaged/],
    ["chess", /library does not have/],
  ];
  for (const [link, why] of links) {
    await page.goto(`${ADDRESS}#${link}`);
    await see(page, "#notice span", why);
    await seeResult(page, "37");
  }
});

const MARKUP = "<img src=x class=markup>";
const MARKED_UP = {
  name: MARKUP,
  source: `# ${MARKUP}
param greeting = "${MARKUP}"
# ${MARKUP}
input word: Text
state said = ""
rule say { said = word + greeting }
result said
test "${MARKUP}": "${MARKUP}" => "${MARKUP}"`,
  inputs: { word: MARKUP },
};

visit("text from a script, an input or a link stays text", linkTo(MARKED_UP), async (page) => {
  await seeResult(page, MARKUP + MARKUP);
  await see(page, "#file-name", `${MARKUP}.rules`);
  await see(page, "#steps .phrases", /<img/);
  await openTab(page, "Tests");
  await see(page, "#tests-view .name", MARKUP);
  await openTab(page, "Odds");
  await see(page, "#odds-view .label", /<img/);
  await openTab(page, "What did my edit change?");
  await field(page, "greeting").fill(`"${MARKUP}!"`);
  await see(page, "#changes-view .case ins", /<img/);
  await settle(page);
  assert.equal(await page.locator(".markup").count(), 0);
});
