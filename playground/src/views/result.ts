// The result, and beside each part that an edit changed, what it was.

import { fill, h, type Child } from "../dom.ts";
import { count } from "../numbers.ts";
import type { Ending, Value } from "../protocol.ts";
import { problemView } from "./problem.ts";

/** The rest of a longer list or record is only counted. */
const MAX_ITEMS = 100;

/** The rest of a longer line is cut. */
const MAX_CHARACTERS = 2000;

/** In characters: what fits on one line in large type. */
const LARGE_ENOUGH = 11;

type Fields = Record<string, Value>;

const isFields = (value: Value | undefined): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const isNested = (value: Value): boolean => typeof value === "object" && value !== null;

const fieldOf = (value: Value | undefined, key: string): Value | undefined =>
  isFields(value) && Object.hasOwn(value, key) ? value[key] : undefined;

function written(value: Value): string {
  if (value === null) return "none";
  if (Array.isArray(value)) return `[${value.map(written).join(", ")}]`;
  if (!isFields(value)) return typeof value === "string" ? JSON.stringify(value) : String(value);
  return `{${Object.entries(value)
    .map(([key, part]) => `${key}: ${written(part)}`)
    .join(", ")}}`;
}

function line(value: Value): string {
  const text = typeof value === "string" && value !== "" ? value : written(value);
  return text.length > MAX_CHARACTERS ? `${text.slice(0, MAX_CHARACTERS)}…` : text;
}

const differs = (value: Value, before: Value | undefined): before is Value =>
  before !== undefined && written(before) !== written(value);

function leaf(value: Value, before: Value | undefined): Child[] {
  if (!differs(value, before)) return [line(value)];
  return [h("del", {}, line(before)), " ", h("ins", {}, line(value))];
}

const more = (length: number): Child =>
  length > MAX_ITEMS && h("p", { class: "quiet" }, `… and ${count(length - MAX_ITEMS)} more`);

function table(rows: Fields[], before: Value | undefined): Child[] {
  const shown = rows.slice(0, MAX_ITEMS);
  const keys = [...new Set(shown.flatMap((row) => Object.keys(row)))].slice(0, MAX_ITEMS);
  const cell = (row: Fields, index: number, key: string): HTMLElement => {
    const [value, earlier] = [fieldOf(row, key), Array.isArray(before) ? before[index] : undefined];
    return h("td", {}, ...(value === undefined ? [] : leaf(value, fieldOf(earlier, key))));
  };
  const head = h("tr", {}, ...keys.map((key) => h("th", { scope: "col" }, key)));
  const body = shown.map((row, index) => h("tr", {}, ...keys.map((key) => cell(row, index, key))));
  return [h("table", {}, h("thead", {}, head), h("tbody", {}, ...body)), more(rows.length)];
}

function parts(value: Value, before: Value | undefined): Child[] {
  if (Array.isArray(value) && value.length > 0 && value.every(isFields))
    return table(value, before);
  const entries = isFields(value) ? Object.entries(value) : [];
  if (entries.length === 0) return leaf(value, before);
  const pairs = entries
    .slice(0, MAX_ITEMS)
    .map(([key, part]) =>
      h("div", {}, h("dt", {}, key), h("dd", {}, ...parts(part, fieldOf(before, key)))),
    );
  return [h("dl", {}, ...pairs), more(entries.length)];
}

function valueView(value: Value, before: Value | undefined): Child[] {
  if (isNested(value)) return [h("div", { class: "value nested" }, ...parts(value, before))];
  const text = line(value);
  return [
    h("span", { class: text.length <= LARGE_ENOUGH ? "value large" : "value" }, text),
    differs(value, before) && h("span", { class: "was" }, `was ${line(before)}`),
  ];
}

const HEADINGS = {
  refused: "The script refuses this input",
  failed: "The run failed",
  limit: "The run reached a limit",
};

/** `before` is how the script ended, on the same input, as it was opened. */
export function showResult(element: HTMLElement, ending: Ending, before?: Ending): void {
  if (ending.kind === "result") {
    fill(element, ...valueView(ending.value, before?.kind === "result" ? before.value : undefined));
  } else if (ending.kind === "unread") {
    showNoResult(element, "An input needs attention");
  } else {
    fill(
      element,
      h(
        "div",
        {},
        h("p", { class: "no-result" }, HEADINGS[ending.kind]),
        problemView(ending.problem),
      ),
    );
  }
}

export function showNoResult(element: HTMLElement, why: string): void {
  fill(element, h("p", { class: "no-result" }, why));
}
