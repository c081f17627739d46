// Checks and compares a `Work` that comes from outside: from a link, or from the browser's storage.

import type { Inputs, Work } from "./protocol.ts";

/** In characters. A name has to fit the picker. */
const MAX_NAME = 60;

export function isSeed(text: string): boolean {
  return /^\d{1,20}$/.test(text) && BigInt(text) < 2n ** 64n;
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function asWork(value: unknown): Work | undefined {
  if (!isObject(value)) return undefined;
  const { name, source, inputs, seed } = value;
  if (typeof name !== "string" || typeof source !== "string" || typeof seed !== "string")
    return undefined;
  if (!isSeed(seed) || !isObject(inputs)) return undefined;
  if (Object.values(inputs).some((text) => typeof text !== "string")) return undefined;
  return {
    // It becomes a file's name, so it must not be a path.
    name: [...name.replace(/[/\\]/g, "_")].slice(0, MAX_NAME).join("") || "script",
    // The editor has one kind of line end.
    source: source.replace(/\r\n?/g, "\n"),
    inputs: inputs as Inputs,
    seed,
  };
}

/** An input may be called `constructor`, so only the object's own keys count. */
export function textOf(inputs: Inputs, name: string): string | undefined {
  return Object.hasOwn(inputs, name) ? inputs[name] : undefined;
}

export function isSameWork(a: Work, b: Work): boolean {
  const isSame = (name: string): boolean => textOf(a.inputs, name) === textOf(b.inputs, name);
  return a.source === b.source && Object.keys({ ...a.inputs, ...b.inputs }).every(isSame);
}
