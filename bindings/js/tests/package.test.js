// The package as it is published: what it holds, and that bundlers can use it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";

import * as esbuild from "esbuild";
import { chromium } from "playwright-core";
import * as vite from "vite";

const PACKAGE = fileURLToPath(new URL("..", import.meta.url));
const LOCAL = { host: "127.0.0.1", port: 0 };

const examples = readFileSync(join(PACKAGE, "README.md"), "utf8").matchAll(/```js\n(.*?)```/gs);
const [PLAIN, BUNDLED] = [...examples].map(([, code]) => code);

const root = realpathSync(mkdtempSync(join(tmpdir(), "houserules-")));
let packed;
let browser;

before(async () => {
  const words = ["pack", "--ignore-scripts", "--json", "--pack-destination", root];
  [packed] = JSON.parse(execFileSync("npm", words, { cwd: PACKAGE, encoding: "utf8" }));
  const installed = join(root, "node_modules/houserules");
  mkdirSync(installed, { recursive: true });
  execFileSync("tar", ["-xzf", join(root, packed.filename), "-C", installed, "--strip-components", "1"]);
  writeFileSync(join(root, "package.json"), '{"type": "module"}');
  const executablePath = process.env.CHROMIUM;
  assert(executablePath, "set CHROMIUM to the browser's path, or run bindings/js/test");
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking"];
  browser = await chromium.launch({ executablePath, args });
});

after(async () => {
  await browser?.close();
  rmSync(root, { recursive: true });
});

function write(files) {
  for (const [name, text] of Object.entries(files)) writeFileSync(join(root, name), text);
}

const page = (script) => `<!doctype html><link rel="icon" href="data:,"><script ${script}></script>`;

/** The first thing that a page logs or throws, but for what Vite says of itself. */
async function firstWords(port) {
  const tab = await browser.newPage();
  const said = Promise.race([
    tab.waitForEvent("console", (it) => !it.text().startsWith("[vite]")).then((it) => it.text()),
    new Promise((resolve) => tab.on("pageerror", (error) => resolve(error.message))),
  ]);
  await tab.goto(`http://${LOCAL.host}:${port}/`, { waitUntil: "commit" });
  return said.finally(() => tab.close());
}

const inNode = (code) =>
  execFileSync("node", ["--input-type=module", "--eval", code], { cwd: root, encoding: "utf8" });

test("it holds its readme, its licences and its code, and nothing else", () => {
  const paths = packed.files.map(({ path }) => path);
  assert.deepEqual(paths.filter((path) => !path.startsWith("dist/")).sort(), ["LICENSE", "README.md", "package.json"]);
  assert.deepEqual(paths.filter((path) => /^dist\/(?!\w+\.(js|d\.ts|wasm)$)/.test(path)), ["dist/NOTICES.txt"]);
});

test("the readme's example runs in Node", () => {
  assert.match(inNode(PLAIN), /^12\n.*hurt/s);
});

test("`init` says what it lacks, and can be tried again", () => {
  const said = inNode(`
    import { readFileSync } from "node:fs";
    import { createRequire } from "node:module";
    import { compile, init } from "houserules/init";
    const tell = (error) => console.log(error.code);
    await Promise.resolve("result 1").then(compile).catch(tell);
    await init().catch(tell);
    await init(Buffer.from("<!doctype html>")).catch(tell);
    await init(readFileSync(createRequire(process.cwd() + "/").resolve("houserules/engine.wasm")));
    console.log(compile("result 1").run());`);
  assert.equal(said, "not-started\nno-engine\nno-engine\n1\n");
});

test("esbuild bundles it", async () => {
  write({ "main.js": BUNDLED.replace("?url", ""), "index.html": page('src="main.js"') });
  const outdir = join(root, "by-esbuild");
  const context = await esbuild.context({
    absWorkingDir: root,
    entryPoints: ["main.js", "index.html"],
    loader: { ".wasm": "file", ".html": "copy" },
    bundle: true,
    outdir,
  });
  try {
    assert.deepEqual((await context.rebuild()).warnings, []);
    const { port } = await context.serve({ ...LOCAL, servedir: outdir });
    assert.equal(await firstWords(port), "42");
  } finally {
    await context.dispose();
  }
});

const IN_A_WORKER = {
  "worker.js": BUNDLED.replace("console.log", "postMessage"),
  "main.js": `const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
    worker.onmessage = ({ data }) => console.log(data);
    worker.onerror = ({ message }) => console.log(message);`,
};

const config = { root, configFile: false, logLevel: "error", server: LOCAL, preview: LOCAL };

async function serve(server) {
  try {
    return await firstWords(server.httpServer.address().port);
  } finally {
    await server.close();
  }
}

for (const [where, files] of Object.entries({ page: { "main.js": BUNDLED }, worker: IN_A_WORKER })) {
  const all = { ...files, "index.html": page('type="module" src="/main.js"') };

  test(`Vite builds it into a ${where}`, async () => {
    write(all);
    await vite.build(config);
    assert.equal(await serve(await vite.preview(config)), "42");
  });

  test(`Vite's dev server gives it to a ${where}`, async () => {
    write(all);
    const server = await vite.createServer({ ...config, optimizeDeps: { force: true } });
    assert.equal(await serve(await server.listen()), "42");
  });
}
