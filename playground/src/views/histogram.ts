// Bars for results that are numbers. The one that is pointed at, tapped or focused is read out above.

import { fill, h } from "../dom.ts";
import { figure, multiples, percent, roundUp } from "../numbers.ts";
import type { Bar, Chance } from "../protocol.ts";

/** About as many labels as fit under the bars. */
const MAX_LABELS = 8;

/** With no more bars than this, each has its own label and percentage. */
const FEW_BARS = 10;

function described({ label, share, before = 0, fraction }: Chance, hasBefore: boolean): string {
  const was = hasBefore && percent(before) !== percent(share) ? `, was ${percent(before)}` : "";
  return `${label}: ${percent(share)}${fraction === undefined ? "" : ` (${fraction})`}${was}`;
}

export function histogram(bars: Bar[], hasBefore: boolean): HTMLElement {
  const most = Math.max(...bars.flatMap(({ share, before = 0 }) => [share, before]));
  const step = roundUp(most / 4);
  const top = Math.ceil(most / step - 1e-9) * step;
  const every = bars.length <= FEW_BARS ? 1 : roundUp(bars.length / MAX_LABELS);
  const isRanges = bars.some((bar) => /\d$/.test(bar.start ?? ""));
  const first = bars.findIndex((bar) => bar.start !== "");
  const readout = h("p", { class: "readout" }, "Point at a bar, or tap it, for its figure.");
  const column = (bar: Bar, index: number): HTMLElement => {
    const element = h(
      "li",
      {
        "aria-label": described(bar, hasBefore),
        tabindex: index === 0 ? 0 : -1,
        style: `--share: ${bar.share / top}; --before: ${(bar.before ?? 0) / top}`,
      },
      h("span", { class: "bar" }, bars.length <= FEW_BARS && h("span", {}, percent(bar.share))),
      hasBefore && h("span", { class: "before" }),
      (index - first) % every === 0 && h("span", { class: "label" }, bar.start ?? bar.label),
    );
    const choose = (): void => {
      list.querySelector(".chosen")?.classList.remove("chosen");
      element.classList.add("chosen");
      fill(readout, h("b", {}, described(bar, hasBefore)));
    };
    element.addEventListener("pointerenter", choose);
    element.addEventListener("focus", choose);
    return element;
  };
  const list: HTMLElement = h(
    "ul",
    { class: isRanges ? "columns ranges" : "columns", "aria-label": "Results" },
    ...bars.map(column),
  );
  list.addEventListener("keydown", ({ key, target }) => {
    const item = target as HTMLElement;
    const next =
      key === "ArrowLeft" ? item.previousSibling : key === "ArrowRight" ? item.nextSibling : null;
    if (!(next instanceof HTMLElement)) return;
    [item.tabIndex, next.tabIndex] = [-1, 0];
    next.focus();
  });
  const level = (share: number) =>
    h(
      "span",
      { class: "level", style: `--share: ${share / top}` },
      h("span", {}, `${figure(share * 100)}%`),
    );
  return h(
    "div",
    { class: "chart" },
    h(
      "div",
      { class: "chart-top" },
      readout,
      hasBefore && h("span", { class: "key ghost" }, "before your edit"),
    ),
    h("div", { class: "histogram" }, ...multiples(0, top, step).map(level), list),
  );
}
