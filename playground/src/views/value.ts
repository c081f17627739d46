// A value as fields and tables, with what each part was before an edit.

import { h, type Child } from "../dom.ts";
import { count, counted } from "../numbers.ts";
import type { Shown } from "../protocol.ts";

/** Maps in a list may each have other keys. */
const MAX_COLUMNS = 100;

/** In characters: a longer field is set in small type. */
const LONG = 24;

const fieldOf = (value: Shown | undefined, key: string): Shown | undefined =>
  value?.fields?.find(([name]) => name === key)?.[1];

export const differs = (value: Shown, before: Shown | undefined): before is Shown =>
  before !== undefined && before.hash !== value.hash;

function leaf(value: Shown, before: Shown | undefined): Child[] {
  if (!differs(value, before)) return [value.text];
  return [h("del", {}, before.text), " ", h("ins", {}, value.text)];
}

const rest = ({ more = 0 }: Shown): Child =>
  more > 0 && h("p", { class: "quiet" }, `… and ${count(more)} more`);

/** The column by which rows are the same row in both tables. With none, they go by position. */
function matchingColumn(value: Shown, before: Shown | undefined): string | undefined {
  const shared = (key: string): number => {
    const old = new Set(before?.rows?.map((row) => fieldOf(row, key)?.hash));
    return value.rows?.filter((row) => old.has(fieldOf(row, key)?.hash)).length ?? 0;
  };
  const { namedBy, numberedBy, rows } = value;
  if (namedBy !== undefined && namedBy === before?.namedBy && shared(namedBy) > 0) return namedBy;
  // Numbers that an edit changed are a score, and no row's own.
  const isSameNumbers = numberedBy !== undefined && shared(numberedBy) === rows?.length;
  return isSameNumbers && numberedBy === before?.numberedBy ? numberedBy : undefined;
}

function moved(places: number): Child {
  const [arrow, way] = places > 0 ? ["▲", "up"] : ["▼", "down"];
  const title = `${way} ${counted(Math.abs(places), "place")}`;
  return places !== 0 && h("small", { class: way, title }, ` ${arrow}${Math.abs(places)}`);
}

function table(value: Shown, before: Shown | undefined): HTMLElement {
  const [rows = [], old = []] = [value.rows, before?.rows];
  const named = rows.flatMap(({ fields = [] }) => fields.map(([key]) => key));
  const keys = [...new Set(named)].slice(0, MAX_COLUMNS);
  const matching = matchingColumn(value, before);
  const identity = (row: Shown, at: number): unknown =>
    matching === undefined ? at : fieldOf(row, matching)?.hash;
  const [now, then] = [rows.map(identity), old.map(identity)];
  const whole = (tag: "ins" | "del", row: Shown): HTMLElement =>
    h("tr", {}, ...keys.map((key) => h("td", {}, h(tag, {}, fieldOf(row, key)?.text))));
  const body = rows.map((row, at) => {
    const was = then.indexOf(now[at]);
    if (was < 0 && before?.rows && !before.more) return whole("ins", row);
    const cell = (key: string): HTMLElement => {
      const part = fieldOf(row, key);
      const shift = key === matching && was >= 0 && moved(was - at);
      return h("td", {}, ...(part ? leaf(part, fieldOf(old[was], key)) : []), shift);
    };
    return h("tr", {}, ...keys.map(cell));
  });
  const gone = value.more ? [] : old.filter((_, at) => !now.includes(then[at]));
  const head = h("tr", {}, ...keys.map((key) => h("th", { scope: "col" }, key)));
  return h(
    "table",
    { class: !value.hasHeadings && "grid" },
    value.hasHeadings && h("thead", {}, head),
    h("tbody", {}, ...body, ...gone.map((row) => whole("del", row))),
  );
}

function fields(value: Shown, before: Shown | undefined): HTMLElement {
  const pair = (key: string, part: Shown, ...children: Child[]): HTMLElement =>
    h(
      "div",
      {},
      h("dt", {}, key),
      h("dd", { class: part.text.length > LONG && "long" }, ...children),
    );
  const pairs = (value.fields ?? []).map(([key, part]) => {
    const was = fieldOf(before, key);
    const isNew = was === undefined && before?.fields !== undefined && !before.more;
    return pair(key, part, ...(isNew ? [h("ins", {}, ...parts(part))] : parts(part, was)));
  });
  const gone = (before?.fields ?? []).filter(([key]) => !value.more && !fieldOf(value, key));
  return h("dl", {}, ...pairs, ...gone.map(([key, it]) => pair(key, it, h("del", {}, it.text))));
}

function parts(value: Shown, before?: Shown): Child[] {
  if (value.rows) return [table(value, before), rest(value)];
  return value.fields ? [fields(value, before), rest(value)] : leaf(value, before);
}

export const valueView = (value: Shown, before?: Shown): HTMLElement =>
  h("div", { class: value.isNested ? "value nested" : "value" }, ...parts(value, before));
