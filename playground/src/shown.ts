// Cuts what a script gives down to what the page can show. The worker does it, so the page never stalls.

import type { Shown, Value } from "./protocol.ts";

/** The rest of a longer list or record is only counted. */
const MAX_ITEMS = 100;

/** Once this many parts are laid out, each further one is a line. */
const MAX_PARTS = 2000;

/** The rest of a longer line is cut. */
const MAX_CHARACTERS = 2000;

type Fields = Record<string, Value>;

export const isFields = (value: Value): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const cut = (text: string): string =>
  text.length > MAX_CHARACTERS ? `${text.slice(0, MAX_CHARACTERS)}…` : text;

/** For an answer whose every text is only for reading. */
export const parseCut = (json: string): unknown =>
  JSON.parse(json, (_, value: unknown) => (typeof value === "string" ? cut(value) : value));

function write(value: Value, put: (piece: string) => void): void {
  if (Array.isArray(value)) {
    put("[");
    value.forEach((item, at) => (put(at > 0 ? ", " : ""), write(item, put)));
    put("]");
  } else if (isFields(value)) {
    put("{");
    Object.entries(value).forEach(([key, part], at) => {
      put(`${at > 0 ? ", " : ""}${key}: `);
      write(part, put);
    });
    put("}");
  } else {
    put(typeof value === "string" ? JSON.stringify(value) : String(value ?? "none"));
  }
}

export function line(value: Value): Shown {
  let [text, first, second] = ["", 0, 0];
  write(value, (piece) => {
    if (text.length <= MAX_CHARACTERS) text += piece;
    for (let at = 0; at < piece.length; at++) {
      first = Math.imul(first ^ piece.charCodeAt(at), 0x9e3779b1) ^ (first >>> 15);
      second = Math.imul(second ^ piece.charCodeAt(at), 0x85ebca77) ^ (second >>> 13);
    }
  });
  return {
    text: cut(typeof value === "string" && value !== "" ? value : text),
    hash: `${first} ${second}`,
    isNested: typeof value === "object" && value !== null,
  };
}

export function shown(result: Value): Shown {
  let room = MAX_PARTS;
  const some = <T, U>(items: T[], show: (item: T) => U): U[] => {
    const taken: U[] = [];
    for (const item of items.slice(0, MAX_ITEMS)) if (room-- > 0) taken.push(show(item));
    return taken;
  };
  const record = (value: Fields, show: (part: Value) => Shown): Shown => {
    const entries = Object.entries(value);
    const fields = some(entries, ([key, part]): [string, Shown] => [cut(key), show(part)]);
    return { ...line(value), fields, more: entries.length - fields.length };
  };
  const whole = (value: Value): Shown => {
    if (room > 0 && isFields(value) && Object.keys(value).length > 0) return record(value, whole);
    if (room <= 0 || !Array.isArray(value) || value.length === 0 || !value.every(isFields))
      return line(value);
    const rows = some(value, (row) => record(row, line));
    return { ...line(value), rows, more: value.length - rows.length };
  };
  return whole(result);
}
