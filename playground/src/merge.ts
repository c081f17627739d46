// Lays one tab's change over what is stored, which another tab may have written.

import type { Work } from "./protocol.ts";
import { textOf } from "./work.ts";

interface Merge {
  merged: Work;
  /** It replaces a script or an input that another tab had edited. */
  overwrites: boolean;
}

/** Only the parts that differ between `previous` and `work` are taken from `work`. */
export function merge(opened: Work, previous: Work, work: Work, stored: Work): Merge {
  let overwrites = false;
  const part = <T>(of: (work: Work) => T): T => {
    if (of(work) === of(previous)) return of(stored);
    overwrites ||= ![opened, previous, work].map(of).includes(of(stored));
    return of(work);
  };
  const names = new Set([stored, work].flatMap(({ inputs }) => Object.keys(inputs)));
  const inputs = [...names].flatMap((name): [string, string][] => {
    const text = part((it) => textOf(it.inputs, name));
    return text === undefined ? [] : [[name, text]];
  });
  const merged = {
    name: work.name,
    source: part((it) => it.source),
    inputs: Object.fromEntries(inputs),
    seed: work.seed === previous.seed ? stored.seed : work.seed,
  };
  return { merged, overwrites };
}
