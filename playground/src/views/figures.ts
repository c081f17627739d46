// A row of labelled figures.

import { h, type Child } from "../dom.ts";

export function figures(
  ...all: ([label: string, ...value: Child[]] | false | undefined)[]
): HTMLElement {
  const shown = all.filter((it) => it !== false && it !== undefined);
  return h(
    "dl",
    { class: "figures" },
    ...shown.map(([label, ...value]) => h("div", {}, h("dt", {}, label), h("dd", {}, ...value))),
  );
}

/** What a figure was before an edit, if it looked any different. */
export const was = (now: string, before: string | undefined): Child =>
  before !== undefined && before !== now && h("small", { class: "was" }, ` was ${before}`);
