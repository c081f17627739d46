// The odds of a result that is a record, a map or a list, part by part.

import { h, type Child } from "../dom.ts";
import { count, figure } from "../numbers.ts";
import type { Part } from "../protocol.ts";

const percent = (share: number): string => `${figure(Number((share * 100).toPrecision(3)))}%`;

const item = (...children: Child[]): HTMLElement => h("span", {}, ...children);

function items(part: Part): Child[] {
  if ("mean" in part) {
    const [low, high] = part.middle;
    return [
      item("mean ", h("b", {}, figure(part.mean))),
      item("middle 90% ", h("b", {}, `${figure(low)} to ${figure(high)}`)),
      part.share < 0.9995 && item(`in ${percent(part.share)} of results`),
    ];
  }
  return [
    ...part.values.map(({ label, share }) => item(h("b", {}, label), ` ${percent(share)}`)),
    part.more > 0 && item(`… and ${count(part.more)} more`),
  ];
}

export function partsView(parts: Part[]): HTMLElement {
  const row = (part: Part): HTMLElement =>
    h("div", {}, h("dt", {}, part.name), h("dd", {}, ...items(part)));
  return h("dl", { class: "parts", "aria-label": "Parts of the result" }, ...parts.map(row));
}
