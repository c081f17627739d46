// Checks and compares a `Work` that comes from outside: from a link, or from the browser's storage.

import type { Texts, Work } from "./protocol.ts";

/** In characters. A name has to fit the picker. */
export const MAX_NAME = 60;

export function isSeed(text: string): boolean {
  return /^\d{1,20}$/.test(text) && BigInt(text) < 2n ** 64n;
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

const isTexts = (value: unknown): value is Texts =>
  isObject(value) && Object.values(value).every((text) => typeof text === "string");

/** The editor has one kind of line end. */
const withPlainEnds = (text: string): string => text.replace(/\r\n?/g, "\n");

/** It becomes a file's name, so it must not be a path. */
export const asName = (text: string): string =>
  [...text.replace(/[/\\]/g, "_")].slice(0, MAX_NAME).join("") || "script";

/** Version 1 of links and of kept edits had no `files`. */
export function asWork(value: unknown): Work | undefined {
  if (!isObject(value)) return undefined;
  const { name, source, inputs, seed, files = {} } = value;
  if (typeof name !== "string" || typeof source !== "string" || typeof seed !== "string")
    return undefined;
  if (!isSeed(seed) || !isTexts(inputs) || !isTexts(files) || "" in files) return undefined;
  const texts = Object.entries(files).map(([path, text]) => [path, withPlainEnds(text)] as const);
  return {
    name: asName(name),
    source: withPlainEnds(source),
    files: Object.fromEntries(texts),
    inputs,
    seed,
  };
}

/** An input may be called `constructor`, so only the object's own keys count. */
export function textOf(texts: Texts, name: string): string | undefined {
  return Object.hasOwn(texts, name) ? texts[name] : undefined;
}

export const areSame = (a: Texts, b: Texts): boolean =>
  Object.keys({ ...a, ...b }).every((name) => textOf(a, name) === textOf(b, name));

export const isSameScript = (a: Work, b: Work): boolean =>
  a.source === b.source && areSame(a.files, b.files);

export const isSameWork = (a: Work, b: Work): boolean =>
  isSameScript(a, b) && areSame(a.inputs, b.inputs);
