// Keeps each script's edits in the browser.
//
// They are written twice: for this tab, so that a reload is not undone by another tab on the same
// script, and for the next visit. The format's version is in the key, so no version overwrites another's.

import type { Work } from "./protocol.ts";
import { asWork } from "./work.ts";

const PREFIX = "houserules-playground/v1/";

/** Merely naming one throws where storage is forbidden. */
const STORES = [() => sessionStorage, () => localStorage];

function read(key: string): unknown {
  for (const store of STORES) {
    try {
      const text = store().getItem(PREFIX + key);
      if (text !== null) return JSON.parse(text);
    } catch {
      // The next store may do.
    }
  }
  return undefined;
}

/** Tells whether every store took it. */
function write(key: string, value: unknown): boolean {
  const written = STORES.map((store) => {
    try {
      store().setItem(PREFIX + key, JSON.stringify(value));
      return true;
    } catch {
      return false;
    }
  });
  return written.every(Boolean);
}

/** An unedited script is not stored, so that it follows the library. */
export function saveEdits(id: string, opened: Work, work: Work): boolean {
  return write(`edits/${id}`, {
    ...work,
    source: work.source === opened.source ? undefined : work.source,
  });
}

export function savedEdits(id: string, opened: Work): Work | undefined {
  const saved = read(`edits/${id}`);
  return saved instanceof Object ? asWork({ source: opened.source, ...saved }) : undefined;
}

export function saveLastOpened(id: string): void {
  write("last", id);
}

export function lastOpened(): string | undefined {
  const id = read("last");
  return typeof id === "string" ? id : undefined;
}
