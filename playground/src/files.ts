// The files that a script uses: its own, or else the library's.

import { libraryFiles } from "./library.ts";
import type { Work } from "./protocol.ts";
import { textOf } from "./work.ts";

/** Stands for the script itself, where a file's path is expected. */
export const MAIN = "";

export const baseName = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

export const isScript = (path: string): boolean => path === MAIN || /\.rules$/i.test(path);

/** `path` as seen from the folder of `from`, with `.` and `..` worked out as the engine does. */
export function resolve(from: string, path: string): string {
  const parts: string[] = [];
  const folder = path.startsWith("/") ? "" : from.slice(0, from.lastIndexOf("/") + 1);
  for (const part of (folder + path).split("/")) {
    if (part === ".." && parts.length > 0 && parts.at(-1) !== "..") parts.pop();
    else if (part !== "." && (part !== "" || parts.length === 0)) parts.push(part);
  }
  return parts.join("/");
}

const inLibrary = (work: Work, path: string): string | undefined =>
  libraryFiles.get(resolve(work.folder ?? "", path));

export function readFile(work: Work, path: string): string | undefined {
  return path === MAIN ? work.source : (textOf(work.files, path) ?? inLibrary(work, path));
}

export function withoutFile(work: Work, path: string): Work {
  const others = Object.entries(work.files).filter(([other]) => other !== path);
  return { ...work, files: Object.fromEntries(others) };
}

/** A file of the library is the work's own only while it differs, unless it came with `opened`. */
export function withFile(work: Work, path: string, text: string, opened: Work): Work {
  if (path === MAIN) return { ...work, source: text };
  if (text === inLibrary(work, path) && textOf(opened.files, path) === undefined)
    return withoutFile(work, path);
  return { ...work, files: { ...work.files, [path]: text } };
}

/** With a copy of each of `paths` and no other file, so that it owes nothing to the library. */
export function selfContained(work: Work, paths: string[]): Work {
  const texts = paths.flatMap((path): [string, string][] => {
    const text = readFile(work, path);
    return text === undefined ? [] : [[path, text]];
  });
  return { ...work, folder: undefined, files: Object.fromEntries(texts) };
}
