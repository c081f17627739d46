// The entry for Node.

import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

import { initSync } from "./houserules_js.js";
import { simpleError } from "./errors.js";
import { compile, type CompileOptions, type Rules } from "./rules.js";

initSync({ module: readFileSync(new URL("houserules_js_bg.wasm", import.meta.url)) });

export * from "./index.js";

/** Compiles a file, which may `use` any other on the disk. For a stranger's script use `compile`. */
export function load(path: string | URL, options: Pick<CompileOptions, "params"> = {}): Rules {
  let source: string;
  try {
    if (typeof path !== "string") path = fileURLToPath(path);
    source = readText(path);
  } catch (error) {
    throw simpleError("usage", "unreadable-file", `cannot read \`${String(path)}\`: ${(error as Error).message}`);
  }
  return compile(source, { ...options, path, files: readText });
}

function readText(path: string): string {
  return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
}
