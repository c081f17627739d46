// Keeps each script's edits in the browser.
//
// They are written twice: for this tab, so that a reload is not undone by another tab on the same
// script, and for the next visit, which all tabs share. The format's version is in the key, so no
// version overwrites another's.

import { merge } from "./merge.ts";
import type { Work } from "./protocol.ts";
import { asWork, isSameWork } from "./work.ts";

const PREFIX = "houserules-playground/v1/";

/** Merely naming one throws where storage is forbidden. */
type Store = () => Storage;
const TAB: Store = () => sessionStorage;
const SHARED: Store = () => localStorage;

function read(store: Store, key: string): unknown {
  try {
    return JSON.parse(store().getItem(PREFIX + key) ?? "null");
  } catch {
    return null;
  }
}

/** Tells whether the store took it. */
function write(store: Store, key: string, value: unknown): boolean {
  try {
    store().setItem(PREFIX + key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** The stored edits of one script. */
export class Edits {
  readonly #opened: Work;
  readonly #key: string;
  readonly #othersKey: string;

  constructor(id: string, opened: Work) {
    this.#opened = opened;
    this.#key = `edits/${id}`;
    this.#othersKey = `others/${id}`;
  }

  get saved(): Work | undefined {
    return this.#unpack(read(TAB, this.#key)) ?? this.#unpack(read(SHARED, this.#key));
  }

  /** Versions that one tab's edit would otherwise have overwritten for another. */
  others(than: Work): Work[] {
    const stored = read(SHARED, this.#othersKey);
    const all = Array.isArray(stored) ? stored.flatMap((it) => this.#unpack(it) ?? []) : [];
    return all.filter((it) => !isSameWork(it, than));
  }

  /** Stores the step from `previous` to `work`, and tells whether every store took it. */
  save(previous: Work, work: Work): boolean {
    const isInTab = write(TAB, this.#key, this.#pack(work));
    const stored = this.#unpack(read(SHARED, this.#key)) ?? previous;
    const { merged, overwrites } = merge(this.#opened, previous, work, stored);
    // A version that this tab was on lives on in its edit.
    const kept = () => this.others(previous).filter((it) => !isSameWork(it, stored));
    if (overwrites && !this.#setOthers([...kept(), stored])) return false;
    return write(SHARED, this.#key, this.#pack(merged)) && isInTab;
  }

  /** For a tab that has gone over to `taken`, from `left` if that is worth keeping. */
  exchange(taken: Work, left: Work | undefined): boolean {
    const rest = this.others(taken);
    const isNew = left !== undefined && !rest.some((it) => isSameWork(it, left));
    return this.#setOthers(isNew ? [...rest, left] : rest);
  }

  #setOthers(others: Work[]): boolean {
    const packed = others.map((it) => this.#pack(it));
    return write(SHARED, this.#othersKey, packed);
  }

  /** An unedited script is not stored, so that it follows the library. */
  #pack(work: Work): Partial<Work> {
    return { ...work, source: work.source === this.#opened.source ? undefined : work.source };
  }

  #unpack(saved: unknown): Work | undefined {
    return saved instanceof Object ? asWork({ source: this.#opened.source, ...saved }) : undefined;
  }
}

export function saveLastOpened(id: string): void {
  for (const store of [TAB, SHARED]) write(store, "last", id);
}

export function lastOpened(): string | undefined {
  const id = read(TAB, "last") ?? read(SHARED, "last");
  return typeof id === "string" ? id : undefined;
}
