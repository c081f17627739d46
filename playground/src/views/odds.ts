// How likely each result is, and how likely it was before an edit.

import { button, byId, h, refill, type Child } from "../dom.ts";
import { count, counted, figure, percent } from "../numbers.ts";
import type { Chance, Figures, Odds } from "../protocol.ts";
import { figures, was } from "./figures.ts";
import { histogram } from "./histogram.ts";
import { partsView } from "./parts.ts";
import { prose } from "./problem.ts";

/** What the odds are over. `keep` is missing for a script with no inputs. */
export interface Scope {
  keepsInputs: boolean;
  keep?: (keepsInputs: boolean) => void;
}

const wasShare = ({ share, before = 0 }: Chance, odds: Odds): Child =>
  was(percent(share), odds.before && percent(before));

/** For results that are words or records, which need room. */
function rows(odds: Odds): HTMLElement {
  const most = Math.max(...odds.results.map((it) => it.share));
  const row = (result: Chance): HTMLElement =>
    h(
      "li",
      { style: `--share: ${result.share / most}` },
      h("span", { class: "label" }, result.label),
      h("span", { class: "bar" }),
      h("span", {}, percent(result.share), wasShare(result, odds)),
    );
  return h("ul", { class: "rows", "aria-label": "Results" }, ...odds.results.map(row));
}

function evidence(odds: Odds): HTMLElement {
  const { bars, parts, results, moreResults, hasMoreParts } = odds;
  const hasBefore = odds.before !== undefined;
  if (bars.length > 0) return histogram(bars, hasBefore);
  if (parts.length + results.length === 0)
    return h("p", { class: "empty" }, "No run had a result.");
  const note = (text: string) => h("p", { class: "quiet" }, text);
  return h(
    "div",
    { class: "breakdown" },
    parts.length > 0 && partsView(parts, hasBefore),
    hasMoreParts && note("… and more parts, too many to list."),
    parts.length > 0 && results.length > 0 && h("h4", {}, "Whole results"),
    results.length > 0 && rows(odds),
    moreResults > 0 && note(`… and ${counted(moreResults, "rarer result")}`),
  );
}

function method({ runs, unexplored, arbitrary, before }: Odds, keepsInputs: boolean): string {
  if (runs === undefined) {
    const rest =
      unexplored === undefined
        ? ""
        : `, but for ${percent(unexplored)} of runs that were not followed to their end`;
    const then =
      before?.runs === undefined
        ? ""
        : ` The odds before your edit are estimated from ${count(before.runs)} runs.`;
    return `Exact: every ${keepsInputs ? "draw" : "input and draw"} was counted${rest}.${then}`;
  }
  const names = arbitrary.map((name) => `\`${name}\``).join(", ");
  const advice =
    names &&
    ` Nothing says how likely each value of ${names} is, so small ones were favoured. A \`sample\` block can.`;
  return `Estimated from ${count(runs)} runs${before ? ", so a small change may be luck" : ""}.${advice}`;
}

function heading({ keepsInputs, keep }: Scope): Child[] {
  const option = (label: string, keeps: boolean) =>
    button(label, () => keep?.(keeps), {
      "aria-pressed": String(keepsInputs === keeps),
      "data-key": label,
    });
  const options = [option("Any input", false), option("This input", true)];
  return [
    h("h3", {}, "How likely is each result?"),
    keep && h("div", { class: "chips", role: "group", "aria-label": "Odds over" }, ...options),
  ];
}

function spread({ figures: now, before }: Odds): Child {
  if (now === undefined) return undefined;
  const told = (words: (it: Figures) => string, extra?: Child): Child[] => [
    words(now),
    extra,
    was(words(now), before?.figures && words(before.figures)),
  ];
  const error = now.margin
    ? h("small", {}, ` ± ${figure(Number(now.margin.toPrecision(2)))}`)
    : undefined;
  return figures(
    ["Mean", ...told((it) => figure(it.mean), error)],
    ["Median", ...told((it) => it.median)],
    ["Middle 90%", ...told((it) => `${it.low} to ${it.high}`)],
  );
}

export function showOdds(odds: Odds, scope: Scope): void {
  const nones = odds.bars.length > 0 ? odds.results : [];
  const apart = (it: Chance, ...words: Child[]): HTMLElement =>
    h(
      "p",
      { class: "mishap" },
      h("b", {}, `${percent(it.share)} ${it.label}`),
      wasShare(it, odds),
      ": ",
      ...words,
    );
  const summary = h(
    "div",
    { class: "summary" },
    ...heading(scope),
    spread(odds),
    ...nones.map((it) => apart(it, "the figures are of the rest")),
    ...odds.mishaps.map((it) => apart(it, ...prose(it.message))),
    h("p", {}, ...prose(method(odds, scope.keepsInputs))),
  );
  refill(byId("odds-view"), summary, evidence(odds));
}

export function showNoOdds(scope: Scope): void {
  refill(
    byId("odds-view"),
    h("div", { class: "summary" }, ...heading(scope)),
    h("p", { class: "empty" }, "An input needs attention."),
  );
}
