// The result, and beside each part that an edit changed, what it was.

import { fill, h, type Child } from "../dom.ts";
import { count } from "../numbers.ts";
import type { Ending, Shown } from "../protocol.ts";
import { problemView } from "./problem.ts";

/** Maps in a list may each have other keys. */
const MAX_COLUMNS = 100;

/** In characters: what fits on one line in large type. */
const LARGE_ENOUGH = 11;

/** In characters: a longer field is set in small type. */
const LONG = 24;

const fieldOf = (value: Shown | undefined, key: string): Shown | undefined =>
  value?.fields?.find(([name]) => name === key)?.[1];

const differs = (value: Shown, before: Shown | undefined): before is Shown =>
  before !== undefined && before.hash !== value.hash;

function leaf(value: Shown, before: Shown | undefined): Child[] {
  if (!differs(value, before)) return [value.text];
  return [h("del", {}, before.text), " ", h("ins", {}, value.text)];
}

const rest = ({ more = 0 }: Shown): Child =>
  more > 0 && h("p", { class: "quiet" }, `… and ${count(more)} more`);

function table(rows: Shown[], before: Shown | undefined): HTMLElement {
  const named = rows.flatMap(({ fields = [] }) => fields.map(([key]) => key));
  const keys = [...new Set(named)].slice(0, MAX_COLUMNS);
  const cell = (row: Shown, index: number, key: string): HTMLElement => {
    const value = fieldOf(row, key);
    return h("td", {}, ...(value ? leaf(value, fieldOf(before?.rows?.[index], key)) : []));
  };
  const head = h("tr", {}, ...keys.map((key) => h("th", { scope: "col" }, key)));
  const body = rows.map((row, index) => h("tr", {}, ...keys.map((key) => cell(row, index, key))));
  return h("table", {}, h("thead", {}, head), h("tbody", {}, ...body));
}

function parts(value: Shown, before: Shown | undefined): Child[] {
  if (value.rows) return [table(value.rows, before), rest(value)];
  if (value.fields === undefined) return leaf(value, before);
  const pairs = value.fields.map(([key, part]) =>
    h(
      "div",
      {},
      h("dt", {}, key),
      h("dd", { class: part.text.length > LONG && "long" }, ...parts(part, fieldOf(before, key))),
    ),
  );
  return [h("dl", {}, ...pairs), rest(value)];
}

function valueView(value: Shown, before: Shown | undefined): Child[] {
  if (value.isNested) return [h("div", { class: "value nested" }, ...parts(value, before))];
  const { text } = value;
  return [
    h("span", { class: text.length <= LARGE_ENOUGH ? "value large" : "value" }, text),
    differs(value, before) && h("span", { class: "was" }, `was ${before.text}`),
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
