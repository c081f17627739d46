// Files from the user's disk. A browser gives only their names, so the scripts say where each belongs.

import { baseName, isScript, resolve } from "./files.ts";
import type { Texts } from "./protocol.ts";

/** In bytes. A browser stores only a few times as much. */
const MAX_SIZE = 2 << 20;

export class BadFile extends Error {}

export interface Picked {
  name: string;
  text: string;
}

function encodingOf([first, second]: Uint8Array): string {
  if (first === 0xff && second === 0xfe) return "utf-16le";
  return first === 0xfe && second === 0xff ? "utf-16be" : "utf-8";
}

export async function readPicked(file: File): Promise<Picked> {
  const name = file.name.normalize();
  if (/\.(xls[xmb]?|ods|numbers)$/i.test(name))
    throw new BadFile(`${name} is a workbook. Save its sheet as CSV, and open that.`);
  if (file.size > MAX_SIZE) throw new BadFile(`${name} is over 2 MiB, too large for this page.`);
  const buffer = await file.arrayBuffer().catch(() => {
    throw new BadFile(`${name} cannot be read.`);
  });
  const bytes = new Uint8Array(buffer);
  try {
    const text = new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
    if (!text.includes("\0")) return { name, text: text.replace(/\r\n?/g, "\n") };
  } catch {
    // The message below covers both.
  }
  throw new BadFile(`${name} is not UTF-8 text. Save it as UTF-8, and open it again.`);
}

/** The paths that a script's lines name, as seen from the script at `from`. */
function pathsIn(from: string, script: string): string[] {
  const code = script.replace(/^\s*#.*/gm, "").normalize();
  const named = code.matchAll(/(?:\b(?:use|extends|from)\s+|@)"([^"\n]+)"/g);
  return [...named].map(([, path = ""]) => resolve(from, path));
}

/** Those of `picked` that the scripts use, directly or not, each under the path that finds it. */
export function placed(scripts: Texts, picked: Picked[]): Texts {
  const found = new Map<string, string>();
  const waiting = Object.entries(scripts);
  for (const [from, text] of waiting) {
    for (const path of isScript(from) ? pathsIn(from, text) : []) {
      const file = picked.find(({ name }) => name === baseName(path));
      const isTaken = [...found.keys()].some((other) => baseName(other) === file?.name);
      if (file === undefined || isTaken) continue;
      found.set(path, file.text);
      waiting.push([path, file.text]);
    }
  }
  return Object.fromEntries(found);
}

/** The scripts that no other of `picked` uses. In a circle, the first stands for all. */
export function mainScripts(picked: Picked[]): Picked[] {
  const scripts = picked.filter(({ name }) => isScript(name));
  const isUsed = (script: Picked): boolean =>
    scripts.some(
      (other) => other !== script && pathsIn("", other.text).map(baseName).includes(script.name),
    );
  const unused = scripts.filter((script) => !isUsed(script));
  return unused.length > 0 ? unused : scripts.slice(0, 1);
}
