// Links, and edits that outlive the page.

import assert from "node:assert/strict";

import {
  ADDRESS,
  again,
  CLIPBOARD,
  field,
  linkTo,
  openTab,
  pick,
  press,
  see,
  seeResult,
  settle,
  shared,
  visit,
  write,
} from "./browser.js";

// Links and edits like these are in people's hands. Never change them: add those of a new version.
const LINK_V1 =
  "v1=LYw9CgIxFAav8vgqdZeQgD8Q8CZpoptiwbyEPFMt24jHsLP1CB4ph5BV22FmJrCPARbt-W63V3vc0UNSLecFZl98pFPiKnSkneORc71SHrNYMkrtHZcg9fJD1P3VjozWtKHieUhxZZQyWuu1Y_T4HgR2wpLAYou5h4QwwOKA-QM";
const STORED_V1 = {
  "houserules-playground/v1/last": '"dart"',
  "houserules-playground/v1/edits/dart":
    '{"name":"dart","source":"input n: Int\\nresult n * 2","inputs":{"n":"21"},"seed":"0"}',
  "houserules-playground/v1/others/dart":
    '[{"name":"dart","inputs":{"throws":"1S1S1S"},"seed":"0"}]',
  "houserules-playground/v1/edits/new":
    '{"name":"new","source":"input n: Int\\nresult n + 1","inputs":{"n":"6"},"seed":"0"}',
};
const LINK_V2 =
  "v2=bcwxDsIwDIXhq1hvoggBEkyROAB3yNJSByoVN4rjqcrdcTuz2fqfvhXSfxkB2QacoIuV1_aaMkXopy88Xt5lsaznYjNrRJRJslWSQE-pUQqrzZXSQToX9qYIK8SZG5qjzKPfV69pcmKLf2SfJNmY3e3oQXc6kqC1Hw";
const STORED_V2 = {
  "houserules-playground/v2/last": '"my/7"',
  "houserules-playground/v2/edits/my/7":
    '{"name":"pub","source":"use \\"a.rules\\"\\nresult f(2)","files":{"a.rules":"fn f(n: Int) = 4 * n"},"inputs":{},"seed":"0"}',
  "houserules-playground/v2/aside/my/7":
    '[{"name":"pub","source":"result 3","files":{},"inputs":{},"seed":"0"}]',
};

visit("a link of version 1 opens", LINK_V1, async (page) => {
  await see(page, "#file-name", "주사위.rules");
  await seeResult(page, /^\d+09$/);
  assert.equal(await field(page, "seed").inputValue(), "7");
});

visit("a link of version 2 opens", LINK_V2, (page) => seeResult(page, "12"));

const store = (page, stored) =>
  page.evaluate((it) => Object.assign(localStorage, it) && null, stored);

visit("edits stored in version 1 open, and go on in version 2", "bandage", async (page) => {
  await page.evaluate(() => localStorage.clear());
  await store(page, STORED_V1);
  const later = await again(page, ADDRESS);
  await seeResult(later, "42");
  await press(later, "Other version");
  await seeResult(later, "3");
  assert.equal(await later.locator('#picker [label="Your games"]').textContent(), "new");
  await pick(later, "new");
  await seeResult(later, "7");
  assert(await later.locator("#edited").isHidden());
  await field(later, "n").fill("8");
  await seeResult(await again(later), "9");
  const kept = await later.evaluate(() => ({ ...localStorage }));
  for (const [key, text] of Object.entries(STORED_V1)) assert.equal(kept[key], text);
});

visit("games stored in version 2 open", "bandage", async (page) => {
  await store(page, STORED_V2);
  const later = await again(page, ADDRESS);
  await seeResult(later, "8");
  await press(later, "Restore");
  await seeResult(later, "3");
});

visit(
  "a shared link holds the script and its input",
  "dart",
  async (page) => {
    await field(page, "star_factor").fill("4");
    await field(page, "throws").fill("1S*2T*3S");
    await seeResult(page, "51");
    const { link } = await shared(page);
    assert(link.startsWith(`${ADDRESS}#v1=`));

    const stranger = await page.context().browser().newPage();
    await stranger.goto(link);
    await seeResult(stranger, "51");
    assert.equal(await field(stranger, "throws").inputValue(), "1S*2T*3S");
    await stranger.close();
  },
  CLIPBOARD,
);

visit(
  "a link holds nothing of an input or a file that the script no longer has",
  "dart_pub",
  async (page) => {
    await write(page, "input secret: Text\ninput n: Int = 1\nresult n");
    await field(page, "secret").fill("my diary");
    await field(page, "n").fill("5");
    for (const source of ["input n: Int = 1\nresult (", "input n: Int = 1\nresult n"]) {
      await write(page, source);
      assert.deepEqual((await shared(page)).work, {
        name: "dart_pub",
        source,
        inputs: { n: "5" },
        seed: "0",
      });
    }
  },
  CLIPBOARD,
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
    [LINK_V1.replace("v1", "v3"), /newer playground/],
    [LINK_V1.slice(0, -9), /damaged/],
    [linkTo({ source: " ".repeat(3 << 20) }), /more than the playground can open/],
    [linkTo({ source: "result 1", inputs: { n: 1 } }), /damaged/],
    ["my/123", /does not have that game/],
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
