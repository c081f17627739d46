// The odds of a result that is a record, a map or a list, part by part.

import { h, type Child } from "../dom.ts";
import { count, figure } from "../numbers.ts";
import type { Part } from "../protocol.ts";
import { was } from "./figures.ts";

/** Shorter than elsewhere, but never 100% for less. */
const percent = (share: number): string =>
  share >= 0.9995 && share < 1 - 1e-9
    ? ">99.9%"
    : `${figure(Number((share * 100).toPrecision(3)))}%`;

const item = (...children: Child[]): HTMLElement => h("span", {}, ...children);

function items({ figures, before, values, more, share }: Part, hasBefore: boolean): Child[] {
  const shares = values.map((it) => {
    const [now, then] = [percent(it.share), hasBefore ? percent(it.before ?? 0) : undefined];
    return item(h("b", {}, it.label), ` ${now}`, was(now, then));
  });
  const mean = figures && figure(figures.mean);
  return [
    mean && item("mean ", h("b", {}, mean), was(mean, before && figure(before.mean))),
    figures && item("middle 90% ", h("b", {}, `${figures.low} to ${figures.high}`)),
    ...shares,
    more > 0 && item(`… and ${count(more)} more`),
    (figures || share === 0) && share < 0.9995 && item(`in ${percent(share)} of runs`),
  ];
}

export function partsView(parts: Part[], hasBefore: boolean): HTMLElement {
  const row = (part: Part): HTMLElement =>
    h("div", {}, h("dt", {}, part.name), h("dd", {}, ...items(part, hasBefore)));
  return h("dl", { class: "parts", "aria-label": "Parts of the result" }, ...parts.map(row));
}
