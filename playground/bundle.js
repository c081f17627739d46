// Puts the page, its worker, its fonts and the engine into one file, dist/index.html.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

import { build } from "esbuild";

const read = (path) => readFileSync(path, "utf8").replace(/\r\n?/g, "\n");

/** The picker follows the tables in the library's README. A row with no game is only there to be used. */
function gatherLibrary() {
  const paths = readdirSync("../rules", { recursive: true }).filter((path) =>
    /\.(rules|csv|tsv|json|txt)$/.test(path),
  );
  const files = Object.fromEntries(paths.sort().map((path) => [path, read(`../rules/${path}`)]));
  const shelves = read("../rules/README.md")
    .split(/^#+ /m)
    .map((section) => {
      const rows = section.matchAll(/^\| *\[([\w/]+)\]\(\1\.rules\) *\| *([^| ].*?) *\|/gm);
      const plain = (text) => text.replace(/\[(.*?)\]\(.*?\)/g, "$1");
      const scripts = [...rows].map(([, id, game]) => ({ id, game: plain(game) }));
      return { title: section.split("\n")[0], scripts };
    })
    .filter(({ scripts }) => scripts.length > 0);
  return { files, shelves, template: read("src/new.rules") };
}

const packages = new Set();

async function bundle(entry) {
  const { outputFiles, metafile } = await build({
    entryPoints: [entry],
    bundle: true,
    minify: true,
    write: false,
    metafile: true,
    outdir: "dist",
    format: "iife",
    target: "es2023",
    legalComments: "none",
    loader: { ".woff2": "dataurl" },
    // The glue's own way of fetching the module is not used.
    define: { "import.meta.url": '""' },
  });
  for (const path of Object.keys(metafile.inputs)) {
    const [folder] = /^node_modules\/(@[^/]+\/)?[^/]+/.exec(path) ?? [];
    if (folder) packages.add(folder);
  }
  return outputFiles[0].text;
}

function licences() {
  const texts = [...packages].sort().filter((folder) => existsSync(`${folder}/LICENSE`));
  const others = texts.map(
    (folder) => `${folder.replace("node_modules/", "")}\n\n${read(`${folder}/LICENSE`)}`,
  );
  const ours = [`houserules\n\n${read("../LICENSE")}`, read("../bindings/NOTICES.txt")];
  return [...ours, ...others].join(`\n${"-".repeat(80)}\n`);
}

writeFileSync("generated/library.json", JSON.stringify(gatherLibrary()));
writeFileSync("generated/worker.txt", await bundle("src/worker.ts"));
const script = await bundle("src/main.ts");
const parts = {
  script,
  styles: await bundle("src/styles/index.css"),
  icon: encodeURIComponent(read("src/icon.svg").trim()),
  engine: gzipSync(readFileSync("generated/houserules_playground_bg.wasm"), { level: 9 }).toString(
    "base64",
  ),
  // The browser itself then holds the page to fetching nothing, and to running no other script.
  policy: [
    "default-src 'none'",
    `script-src 'sha256-${createHash("sha256").update(script).digest("base64")}' 'wasm-unsafe-eval'`,
    "worker-src blob:",
    "style-src 'unsafe-inline'",
    "img-src data:",
    "font-src data:",
    "base-uri 'none'",
  ].join("; "),
};

rmSync("dist", { recursive: true, force: true });
mkdirSync("dist");
writeFileSync(
  "dist/index.html",
  read("src/index.html").replace(/\{\{(\w+)\}\}/g, (_, name) => parts[name]),
);
writeFileSync("dist/LICENSES.txt", licences());
