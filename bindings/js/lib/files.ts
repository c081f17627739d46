// The files that a script may use.

import { simpleError } from "./errors.js";

export type Read = (path: string) => string | undefined;
export type Files = Record<string, string> | ReadonlyMap<string, string> | Read;

export function reader(files: Files): Read {
  if (typeof files === "function") return files;
  const isMap = files instanceof Map;
  if (!isMap && Object.prototype.toString.call(files) !== "[object Object]") {
    throw simpleError("usage", "bad-option", "`files` is an object or Map of texts by path, or a function");
  }
  const entries = isMap ? [...(files as Map<string, string>)] : Object.entries(files as Record<string, string>);
  const texts = new Map([...entries.map(([path, text]) => [resolved(String(path)), text] as const), ...entries]);
  return (path) => texts.get(path);
}

/** With `.` and `..` worked out, as the engine asks for it. */
function resolved(path: string): string {
  const root = path.startsWith("/") ? "/" : "";
  const parts: string[] = [];
  for (const part of path.split("/").filter((part) => part !== "" && part !== ".")) {
    if (part !== "..") parts.push(part);
    else if (parts.length > 0 && parts.at(-1) !== "..") parts.pop();
    else if (!root) parts.push(part);
  }
  return root + parts.join("/");
}
