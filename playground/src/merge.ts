// Lays one tab's change over what is stored, which another tab may have written.

import type { Texts, Work } from "./protocol.ts";
import { textOf } from "./work.ts";

interface Merge {
  merged: Work;
  /** It replaces a file or an input that another tab had edited. */
  overwrites: boolean;
}

/** Only the parts that differ between `previous` and `work` are taken from `work`. */
export function merge(opened: Work, previous: Work, work: Work, stored: Work): Merge {
  let overwrites = false;
  const latest = <T>(of: (work: Work) => T): T => of(of(work) === of(previous) ? stored : work);
  const part = <T>(of: (work: Work) => T): T => {
    if (of(work) !== of(previous))
      overwrites ||= ![opened, previous, work].map(of).includes(of(stored));
    return latest(of);
  };
  const parts = (of: (work: Work) => Texts): Texts => {
    const names = new Set([stored, work].flatMap((it) => Object.keys(of(it))));
    const texts = [...names].flatMap((name): [string, string][] => {
      const text = part((it) => textOf(of(it), name));
      return text === undefined ? [] : [[name, text]];
    });
    return Object.fromEntries(texts);
  };
  const merged = {
    name: latest((it) => it.name),
    source: part((it) => it.source),
    files: parts((it) => it.files),
    inputs: parts((it) => it.inputs),
    seed: latest((it) => it.seed),
  };
  return { merged, overwrites };
}
