// The links that releases have written open whole. See tests/released in the repository's root.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { buildSync } from "esbuild";

const RELEASED = new URL("../../tests/released/", import.meta.url);

const [bundle] = buildSync({
  entryPoints: [fileURLToPath(new URL("../src/link.ts", import.meta.url))],
  bundle: true,
  format: "esm",
  write: false,
}).outputFiles;
const { fromLink } = await import(`data:text/javascript,${encodeURIComponent(bundle.text)}`);

test("each released link holds what it held", async () => {
  const releases = readdirSync(RELEASED, { withFileTypes: true }).filter((it) => it.isDirectory());
  assert(releases.length > 0);
  for (const { name } of releases) {
    const read = (file) => readFileSync(new URL(`${name}/${file}`, RELEASED), "utf8");
    const opened = await fromLink(read("link.txt").trim());
    for (const [key, value] of Object.entries(JSON.parse(read("link.json")).work))
      assert.deepEqual(opened[key], value, `${key} of ${name}`);
  }
});
