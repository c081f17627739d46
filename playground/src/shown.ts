// Cuts what a script gives down to what the page can show. The worker does it, so the page never stalls.

import type { Shown } from "./protocol.ts";
import { isDigits, isFields, isNested, readJson, type Fields, type Value } from "./value.ts";

/** The rest of a longer list or record is only counted. */
const MAX_ITEMS = 100;

/** Once this many parts are laid out, each further one is a line. */
const MAX_PARTS = 2000;

/** The rest of a longer line is cut. */
const MAX_CHARACTERS = 2000;

/** Lists in a list that are longer than this make no table. */
const MAX_COLUMNS = 20;

/** A text that cannot be taken for anything else needs no quotes. */
const PLAIN_TEXT = /^(?!(none|true|false)$)\p{L}[\p{L}\p{N}_]*( [\p{L}\p{N}_]+)*$/u;

export const cut = (text: string): string =>
  text.length > MAX_CHARACTERS ? `${text.slice(0, MAX_CHARACTERS)}…` : text;

/** For an answer whose every text is only for reading. */
export const parseCut = (json: string): unknown =>
  JSON.parse(json, (_, value: unknown) => (typeof value === "string" ? cut(value) : value));

function write(value: Value, put: (piece: string) => void, isInner: boolean): void {
  if (Array.isArray(value)) {
    put("[");
    value.forEach((item, at) => (put(at > 0 ? ", " : ""), write(item, put, true)));
    put("]");
  } else if (isFields(value)) {
    const [open, close] = isInner || value.size === 0 ? "()" : [];
    put(open ?? "");
    [...value].forEach(([key, part], at) => {
      put(`${at > 0 ? ", " : ""}${key}: `);
      write(part, put, true);
    });
    put(close ?? "");
  } else if (typeof value === "string") {
    put(PLAIN_TEXT.test(value.slice(0, MAX_CHARACTERS)) ? value : JSON.stringify(value));
  } else {
    put(isDigits(value) ? value.digits : String(value ?? "none"));
  }
}

export function line(value: Value): Shown {
  let [text, first, second] = ["", 0, 0];
  const put = (piece: string): void => {
    if (text.length <= MAX_CHARACTERS) text += piece;
    for (let at = 0; at < piece.length; at++) {
      first = Math.imul(first ^ piece.charCodeAt(at), 0x9e3779b1) ^ (first >>> 15);
      second = Math.imul(second ^ piece.charCodeAt(at), 0x85ebca77) ^ (second >>> 13);
    }
  };
  write(value, put, false);
  return {
    text: cut(typeof value === "string" && value !== "" ? value : text),
    hash: `${first} ${second}`,
    isNested: isNested(value),
  };
}

/** The items of a list as rows, if all are records, or all are short lists of one length. */
export function rowsOf(items: Value[]): Fields[] | undefined {
  const [first] = items;
  if (first === undefined) return undefined;
  if (items.every(isFields)) return items;
  if (!Array.isArray(first) || first.length === 0 || first.length > MAX_COLUMNS) return undefined;
  const isRow = (item: Value): item is Value[] =>
    Array.isArray(item) && item.length === first.length;
  if (!items.every(isRow)) return undefined;
  return items.map((row) => new Map(row.map((cell, at) => [String(at), cell])));
}

/** The columns that tell each row from the others, and have only values of one kind. */
function uniqueColumns(rows: Fields[], text: (cell: Value | undefined) => unknown): string[] {
  return [...(rows[0]?.keys() ?? [])].filter((key) => {
    const cells = new Set(rows.map((row) => text(row.get(key))));
    return cells.size === rows.length && !cells.has(undefined);
  });
}

/** The column that names each row, like `team`. A grid of texts has none. */
export function namingColumn(rows: Fields[]): string | undefined {
  const [first = new Map<string, Value>()] = rows;
  if (first.has("0") && ![...first.values()].some(isDigits)) return undefined;
  return uniqueColumns(rows, (cell) => (typeof cell === "string" ? cell : undefined))[0];
}

/** The first column, if it numbers each row. */
function numberingColumn(rows: Fields[]): string | undefined {
  const [first] = rows[0]?.keys() ?? [];
  const numbered = uniqueColumns(rows, (cell) => (isDigits(cell) ? cell.digits : undefined));
  return first !== "0" && numbered[0] === first ? first : undefined;
}

export function shown(result: Value): Shown {
  let room = MAX_PARTS;
  const some = <T, U>(items: T[], show: (item: T) => U): U[] => {
    const taken: U[] = [];
    for (const item of items.slice(0, MAX_ITEMS)) if (room-- > 0) taken.push(show(item));
    return taken;
  };
  const record = (value: Fields, show: (part: Value) => Shown): Shown => {
    const fields = some([...value], ([key, part]): [string, Shown] => [cut(key), show(part)]);
    return { ...line(value), fields, more: value.size - fields.length };
  };
  const whole = (value: Value): Shown => {
    if (room > 0 && isFields(value) && value.size > 0) return record(value, whole);
    const all = room > 0 && Array.isArray(value) && rowsOf(value);
    if (!all) return line(value);
    const rows = some(all, (row) => record(row, line));
    return {
      ...line(value),
      rows,
      more: all.length - rows.length,
      hasHeadings: value.every(isFields),
      namedBy: namingColumn(all),
      numberedBy: numberingColumn(all),
    };
  };
  return whole(result);
}

export const shownJson = (json: string): Shown => shown(readJson(json));
