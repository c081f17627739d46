// The version of a script that an edit is compared with.
//
// It is the script as it was opened, until that has been rewritten into another game. From then on it
// is the first version of the new game that compiled.

import type { Outline, Work } from "./protocol.ts";
import { isSameScript } from "./work.ts";

/** A script of fewer lines than this is too short to tell by them. */
const TELLING_LINES = 6;

interface Version {
  work: Work;
  outline?: Outline;
}

const linesOf = ({ source }: Work): Set<string> =>
  new Set(source.split("\n").flatMap((line) => (/\p{L}/u.test(line) ? [line.trim()] : [])));

function isEditOf(old: Required<Version>, { work, outline }: Required<Version>): boolean {
  const has = ({ inputs }: Outline, name: string) => inputs.some((it) => it.name === name);
  const [before, after] = [linesOf(old.work), linesOf(work)];
  const kept = [...before].filter((line) => after.has(line)).length;
  return (
    old.outline.compiles &&
    old.outline.inputs.every(({ name }) => has(outline, name)) &&
    outline.inputs.every((it) => it.default !== undefined || has(old.outline, it.name)) &&
    (before.size < TELLING_LINES || kept * 2 >= before.size)
  );
}

export class Baseline {
  readonly #first: Version;
  #later?: Version;

  constructor(work: Work) {
    this.#first = { work };
  }

  get first(): Work {
    return this.#first.work;
  }

  /** For a script that compiles. Undoing a rewrite brings the first version back. */
  async choose(
    work: Work,
    outline: Outline,
    outlineOf: (work: Work) => Promise<Outline>,
  ): Promise<Work> {
    for (const old of [this.#first, this.#later]) {
      if (old === undefined) continue;
      old.outline ??= isSameScript(old.work, work) ? outline : await outlineOf(old.work);
      if (isEditOf({ ...old, outline: old.outline }, { work, outline })) return old.work;
    }
    this.#later = { work, outline };
    return work;
  }
}
