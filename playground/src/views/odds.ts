// How likely each result is, as a histogram.

import { button, byId, h, refill, type Child } from "../dom.ts";
import { count, figure, multiples, roundUp } from "../numbers.ts";
import type { Bar, Odds } from "../protocol.ts";
import { figures } from "./figures.ts";
import { partsView } from "./parts.ts";
import { prose } from "./problem.ts";

/** About as many labels as fit under the bars. */
const MAX_LABELS = 8;

/** With no more bars than this, each has its own label and percentage. */
const FEW_BARS = 10;

/** In characters. A longer fraction says less than its percentage. */
const MAX_FRACTION = 15;

/** With more whole results than this, their parts say more. */
const FEW_RESULTS = 20;

const isNumeric = ({ label, start }: Bar): boolean =>
  start !== undefined || !Number.isNaN(Number(label));

function described({ label, percent, fraction = "" }: Bar): string {
  return `${label}: ${percent}${fraction.includes("/") && fraction.length <= MAX_FRACTION ? ` (${fraction})` : ""}`;
}

function columns(bars: Bar[]): HTMLElement {
  const most = Math.max(...bars.map((bar) => bar.share));
  const step = roundUp(most / 4);
  const top = Math.ceil(most / step - 1e-9) * step;
  const every = bars.length <= FEW_BARS ? 1 : Math.ceil(bars.length / MAX_LABELS);
  const isRanges = bars.some((bar) => bar.label.includes("..") && bar.start !== undefined);
  const first = Math.max(
    0,
    bars.findIndex((bar) => bar.start !== ""),
  );
  const column = (bar: Bar, index: number): HTMLElement =>
    h(
      "li",
      {
        "aria-label": described(bar),
        "data-tip": described(bar),
        tabindex: index === 0 ? 0 : -1,
        style: `--share: ${bar.share / top}`,
      },
      h("span", { class: "bar" }, bars.length <= FEW_BARS && h("span", {}, bar.percent)),
      (index - first) % every === 0 && h("span", { class: "label" }, bar.start ?? bar.label),
    );
  const list = h(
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
  return h("div", { class: "histogram" }, ...multiples(0, top, step).map(level), list);
}

/** For results that are words or records, which need room. */
function rows(bars: Bar[]): HTMLElement {
  const most = Math.max(...bars.map((bar) => bar.share));
  const row = ({ label, share, percent }: Bar): HTMLElement =>
    h(
      "li",
      { style: `--share: ${share / most}` },
      h("span", { class: "label", title: label }, label),
      h("span", { class: "bar" }),
      percent,
    );
  return h(
    "ul",
    { class: "rows", "aria-label": "Results" },
    ...bars.toSorted((a, b) => b.share - a.share).map(row),
  );
}

function chart(results: Bar[], { parts }: Odds): HTMLElement {
  if (results.every(isNumeric)) return columns(results);
  return results.length > FEW_RESULTS && parts.length > 0 ? partsView(parts) : rows(results);
}

function method({ runs, unexplored, keepsInputs, arbitrary }: Odds): string {
  if (runs === undefined) {
    const rest =
      unexplored === undefined
        ? ""
        : `, but for ${unexplored} of runs that were not followed to their end`;
    return `Exact: every ${keepsInputs ? "draw" : "input and draw"} was counted${rest}.`;
  }
  const names = arbitrary.map((name) => `\`${name}\``).join(", ");
  const advice =
    names &&
    ` Nothing says how likely each value of ${names} is, so small ones were favoured. A \`sample\` block can.`;
  return `Estimated from ${count(runs)} runs.${advice}`;
}

function choice(odds: Odds, keep: (keepsInputs: boolean) => void): Child {
  const option = (label: string, keeps: boolean) =>
    button(label, () => keep(keeps), {
      "aria-pressed": String(odds.keepsInputs === keeps),
      "data-key": label,
    });
  return h(
    "div",
    { class: "chips", role: "group", "aria-label": "Odds over" },
    option("Any input", false),
    option("This input", true),
  );
}

/** `keep` is missing for a script with no inputs. */
export function showOdds(odds: Odds, keep?: (keepsInputs: boolean) => void): void {
  const results = odds.bars.filter((bar) => bar.message === undefined);
  const mishaps = odds.bars.filter((bar) => bar.message !== undefined);
  const { mean, margin, quantiles } = odds;
  const error = margin ? h("small", {}, ` ± ${figure(Number(margin.toPrecision(2)))}`) : undefined;
  const summary = h(
    "div",
    { class: "summary" },
    h("h3", {}, "How likely is each result?"),
    keep && choice(odds, keep),
    figures(
      mean !== undefined && ["Mean", figure(mean), error],
      quantiles && ["Median", quantiles[1]],
      quantiles && ["Middle 90%", `${quantiles[0]} to ${quantiles[2]}`],
    ),
    h("p", {}, ...prose(method(odds))),
    ...mishaps.map(({ percent, label, message = "" }) =>
      h("p", { class: "mishap" }, h("b", {}, `${percent} ${label}: `), ...prose(message)),
    ),
  );
  const none = h("p", { class: "empty" }, "No run had a result.");
  refill(byId("odds-view"), summary, results.length === 0 ? none : chart(results, odds));
}
