// What an edit changed, against the script as it was opened.

import { button, byId, fill, h, refill, type Child } from "../dom.ts";
import { count, counted, figure } from "../numbers.ts";
import type { Difference, Ending, Inputs } from "../protocol.ts";
import { figures } from "./figures.ts";
import { prose } from "./problem.ts";

type Load = (inputs: Inputs, seed: string | undefined) => void;

/** How the two versions end on the present input. */
export interface Pair {
  before: Ending;
  after: Ending;
}

const signed = (text: string): string => (text.startsWith("-") ? text : `+${text}`);

const pair = (name: string, ...value: Child[]): HTMLElement =>
  h("div", {}, h("dt", {}, name), h("dd", {}, ...value));

const change = (before: string, after: string): HTMLElement =>
  pair("result", h("del", {}, before), " → ", h("ins", {}, after));

function words(ending: Ending): string {
  if (ending.kind === "result") return ending.value.text;
  return `no result: ${ending.kind === "unread" ? "the input does not fit" : ending.problem.message}`;
}

/** As `diff` judges: a limit decides nothing, and two failures or two refusals agree. */
function differs({ before, after }: Pair): boolean {
  if (before.kind === "limit" || after.kind === "limit") return false;
  if (before.kind === "result" && after.kind === "result")
    return before.value.hash !== after.value.hash;
  const kindOf = ({ kind }: Ending): string => (kind === "unread" ? "refused" : kind);
  return kindOf(before) !== kindOf(after);
}

function verdict(found: Difference, differsHere: boolean): [string, string] {
  const { verdict, isExhaustive, untried, cases, different, percent } = found;
  const isDrawn = !isExhaustive && untried === undefined;
  const tried = counted(cases, isDrawn ? "random case" : isExhaustive ? "possible case" : "case");
  if (verdict === "different") {
    return [
      `Your edit changes ${percent.replace(/\.00%$/, "%")} of results`,
      `${count(different)} of ${isExhaustive ? "all " : ""}${tried} came out differently.`,
    ];
  }
  const agreed =
    cases === 0
      ? "No input that was drawn gave a result. A `sample` block can say how to draw good ones."
      : `${tried} came out the same.`;
  if (differsHere) return ["Your edit changes the result for this input", agreed];
  if (verdict === "same") return ["Your edit changes no result", `All ${agreed}`];
  if (untried !== undefined) return ["Your edit may change results that were not tried", agreed];
  if (cases === 0) return ["Nothing could be compared", agreed];
  const doubt = found.followsSample
    ? "only inputs that the `sample` drew before your edit were tried."
    : "a rare one may differ.";
  return ["No change was found", `${agreed} That is not proof: ${doubt}`];
}

function leftOut({ refused, undecided, untried }: Difference): string {
  return (
    (untried === undefined ? "" : ` ${untried}`) +
    (refused > 0 ? ` Both versions refused ${count(refused)} more.` : "") +
    (undecided > 0 ? ` ${count(undecided)} did not end.` : "")
  );
}

function example({ smallest }: Difference, load: Load): Child {
  if (smallest === undefined) return undefined;
  const { inputs, seed, before, after, rule } = smallest;
  return h(
    "section",
    {},
    h(
      "h4",
      {},
      "The simplest case that differs",
      button("Try it", () => load(inputs, seed), { "data-key": "try" }),
    ),
    h(
      "dl",
      { class: "case simplest" },
      ...Object.entries(inputs).map(([name, text]) => pair(name, text)),
      seed !== undefined && seed !== "0" && pair("seed", seed),
      change(before, after),
    ),
    rule !== undefined &&
      h("p", { class: "quiet" }, "The two runs part at the rule ", h("code", {}, rule), "."),
    seed === undefined &&
      h("p", { class: "quiet" }, "It takes draws so rare that no seed was found for them."),
  );
}

function present(here: Pair | undefined): Child {
  if (here === undefined) return undefined;
  const [before, after] = [words(here.before), words(here.after)];
  const isUndecided = here.before.kind === "limit" || here.after.kind === "limit";
  const outcome = differs(here) || isUndecided ? change(before, after) : pair("unchanged", after);
  return h(
    "section",
    { id: "this-input" },
    h("h4", {}, "This input"),
    h("dl", { class: "case" }, outcome),
  );
}

function edit({ lines, moreLines }: Difference): HTMLElement {
  return h(
    "section",
    {},
    h("h4", {}, "Your edit"),
    h(
      "div",
      { class: "lines" },
      ...lines.map(({ isNew, text }) => h(isNew ? "ins" : "del", {}, text)),
    ),
    moreLines > 0 && h("p", { class: "quiet" }, `… and ${counted(moreLines, "more line")}`),
  );
}

export function showDifference(found: Difference, here: Pair | undefined, load: Load): void {
  const [headline, detail] = verdict(found, here !== undefined && differs(here));
  const { shift } = found;
  const summary = h(
    "div",
    { class: "summary" },
    h("h3", {}, headline),
    h("p", {}, ...prose(detail + leftOut(found))),
    shift &&
      figures(
        ["Mean change", signed(figure(shift.mean))],
        ["Greatest", signed(shift.greatest)],
        ["Went up", count(shift.rises)],
        ["Went down", count(shift.falls)],
      ),
  );
  refill(
    byId("changes-view"),
    summary,
    h("div", { class: "evidence" }, example(found, load), present(here), edit(found)),
  );
}

export function showNoEdit(): void {
  const advice =
    "Move a slider or edit a rule. Both versions then play thousands of inputs, to show which results change.";
  fill(
    byId("changes-view"),
    h("div", { class: "empty" }, h("h3", {}, "The script is not edited yet"), h("p", {}, advice)),
  );
}
