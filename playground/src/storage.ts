// Keeps each script's edits, and the user's own games, in the browser.
//
// Edits are written twice: for this tab, so that a reload is not undone by another tab on the same
// script, and for the next visit, which all tabs share. The format's version is in the key, so no
// version overwrites another's, and a key that this version has not written is read from the last.
//
// Version 2 adds `files` to a work, games under `my/`, and the keys `aside/` and `opened/`.

import { merge } from "./merge.ts";
import type { Work } from "./protocol.ts";
import { areSame, asWork, isSameWork } from "./work.ts";

const PREFIX = "houserules-playground/v2/";
const PREFIXES = [PREFIX, "houserules-playground/v1/"];

/** The id of the one game of their own that users had in version 1. It is still the first. */
export const FIRST_OWN = "new";

/** How many versions that were set aside are kept for each script. */
const MAX_ASIDE = 10;

/** Merely naming one throws where storage is forbidden. */
type Store = () => Storage;
const TAB: Store = () => sessionStorage;
const SHARED: Store = () => localStorage;

function using<T>(store: Store, act: (storage: Storage) => T): T | undefined {
  try {
    return act(store());
  } catch {
    return undefined;
  }
}

function read(store: Store, key: string): unknown {
  return using(store, (storage): unknown => {
    const texts = PREFIXES.map((prefix) => storage.getItem(prefix + key));
    return JSON.parse(texts.find((text) => text !== null) ?? "null");
  });
}

/** Tells whether the store took it. */
function write(store: Store, key: string, value: unknown): boolean {
  return using(store, (it) => (it.setItem(PREFIX + key, JSON.stringify(value)), true)) ?? false;
}

export const isOwn = (id: string): boolean => id === FIRST_OWN || id.startsWith("my/");

export const newId = (): string => `my/${crypto.getRandomValues(new Uint32Array(1)).join("")}`;

/** By name. */
export function ownGames(): { id: string; name: string }[] {
  const keys = using(SHARED, (storage) => Object.keys(storage)) ?? [];
  const ids = PREFIXES.map((prefix) => `${prefix}edits/`).flatMap((start) =>
    keys.filter((key) => key.startsWith(start)).map((key) => key.slice(start.length)),
  );
  const games = [...new Set(ids)].filter(isOwn).flatMap((id) => {
    const work = asWork({ source: "", ...(read(SHARED, `edits/${id}`) as object) });
    return work ? [{ id, name: work.name }] : [];
  });
  return games.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
}

/** What is stored of one script. */
export class Edits {
  readonly #id: string;
  readonly #origin: Work;

  /** `origin` is the script of the library or the link, or the template of an own game. */
  constructor(id: string, origin: Work) {
    this.#id = id;
    this.#origin = origin;
  }

  get saved(): Work | undefined {
    return this.#work(TAB, "edits") ?? this.#work(SHARED, "edits");
  }

  /** An own game as this tab opened it, which a reload must not move on. */
  get opened(): Work | undefined {
    return this.#work(TAB, "opened");
  }

  set opened(work: Work) {
    this.#write(TAB, "opened", this.#pack(work));
  }

  /** Versions that one tab's edit would otherwise have overwritten for another. */
  others(than: Work): Work[] {
    return this.#works("others").filter((it) => !isSameWork(it, than));
  }

  /** Versions that were replaced at a stroke, as by Revert. The latest is first. */
  aside(than: Work): Work[] {
    return this.#works("aside").filter((it) => !isSameWork(it, than) || it.seed !== than.seed);
  }

  /** Stores the step from `previous` to `work`, and tells whether every store took it. */
  save(previous: Work, work: Work): boolean {
    const isInTab = this.#write(TAB, "edits", this.#pack(work));
    const stored = this.#work(SHARED, "edits") ?? previous;
    const { merged, overwrites } = merge(this.#origin, previous, work, stored);
    // A version that this tab was on lives on in its edit.
    const kept = () => this.others(previous).filter((it) => !isSameWork(it, stored));
    if (overwrites && !this.#setWorks("others", [...kept(), stored])) return false;
    return this.#write(SHARED, "edits", this.#pack(merged)) && isInTab;
  }

  /** For a tab that has gone over to `taken`, from `left` if that is worth keeping. */
  exchange(list: "others" | "aside", taken: Work, left: Work | undefined): boolean {
    const rest = this[list](taken);
    const isNew = left !== undefined && !rest.some((it) => isSameWork(it, left));
    return this.#setWorks(list, isNew ? [...rest, left] : rest);
  }

  setAside(work: Work): boolean {
    return this.#setWorks("aside", [work, ...this.aside(work)].slice(0, MAX_ASIDE));
  }

  erase(): void {
    const keys = ["edits", "opened", "others", "aside"].flatMap((kind) =>
      PREFIXES.map((prefix) => `${prefix}${kind}/${this.#id}`),
    );
    for (const store of [TAB, SHARED]) using(store, (it) => keys.map((key) => it.removeItem(key)));
  }

  #write(store: Store, kind: string, value: unknown): boolean {
    return write(store, `${kind}/${this.#id}`, value);
  }

  #work(store: Store, kind: string): Work | undefined {
    return this.#unpack(read(store, `${kind}/${this.#id}`));
  }

  #works(kind: string): Work[] {
    const stored = read(SHARED, `${kind}/${this.#id}`);
    return Array.isArray(stored) ? stored.flatMap((it) => this.#unpack(it) ?? []) : [];
  }

  #setWorks(kind: string, works: Work[]): boolean {
    const packed = works.map((it) => this.#pack(it));
    return this.#write(SHARED, kind, packed);
  }

  /** An unedited script of the library is not stored, so that it follows the library. */
  #pack({ name, source, files, inputs, seed }: Work): Partial<Work> {
    if (isOwn(this.#id)) return { name, source, files, inputs, seed };
    return {
      name,
      source: source === this.#origin.source ? undefined : source,
      files: areSame(files, this.#origin.files) ? undefined : files,
      inputs,
      seed,
    };
  }

  #unpack(saved: unknown): Work | undefined {
    const { source, files, folder } = this.#origin;
    const work = saved instanceof Object ? asWork({ source, files, ...saved }) : undefined;
    return work && { ...work, folder };
  }
}

export function saveLastOpened(id: string): void {
  for (const store of [TAB, SHARED]) write(store, "last", id);
}

export function lastOpened(): string | undefined {
  const id = read(TAB, "last") ?? read(SHARED, "last");
  return typeof id === "string" ? id : undefined;
}
