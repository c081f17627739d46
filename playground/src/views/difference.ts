// What an edit changed.

import { button, byId, fill, h, refill, type Child } from "../dom.ts";
import { count, counted, figure, percent } from "../numbers.ts";
import type { Difference, Ending, Inputs, Shown } from "../protocol.ts";
import { figures } from "./figures.ts";
import { prose } from "./problem.ts";
import { valueView } from "./value.ts";

interface Actions {
  tryCase(inputs: Inputs, seed: string | undefined): void;
  compareFromHere(): void;
}

/** How the two versions end on the present input. */
export interface Pair {
  before: Ending;
  after: Ending;
}

const signed = (text: string): string => (text.startsWith("-") ? text : `+${text}`);

const pair = (name: string, ...value: Child[]): HTMLElement =>
  h("div", {}, h("dt", {}, name), h("dd", {}, ...value));

const laidOut = (value: Shown): Child =>
  value.rows || value.fields ? valueView(value) : value.text;

function change({ before, after }: Pair): HTMLElement {
  if (
    before.kind === "result" &&
    after.kind === "result" &&
    (after.value.rows || after.value.fields)
  )
    return pair("result", valueView(after.value, before.value));
  return pair("result", h("del", {}, words(before)), " → ", h("ins", {}, words(after)));
}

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
  const { verdict, isExhaustive, untried, cases, different, share, tests } = found;
  const isDrawn = !isExhaustive && untried === undefined;
  const tried = counted(cases, isDrawn ? "random case" : isExhaustive ? "possible case" : "case");
  if (tests.length > 0) {
    const names = new Intl.ListFormat("en").format(tests.map((name) => `“${name}”`));
    return [
      "Your edit changes rare results",
      `${counted(cases - different, "random case")} came out the same, but not the input of the test${tests.length > 1 ? "s" : ""} ${names}.`,
    ];
  }
  if (verdict === "different") {
    return [
      `Your edit changes ${percent(share).replace(/\.00%$/, "%")} of results`,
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
    ? "only the tests' inputs, and those that the `sample` drew before your edit, were tried."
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

function partChange({ name, different, isBool, shift }: Difference["parts"][number]): HTMLElement {
  const mean = shift && signed(figure(shift.mean * (isBool ? 100 : 1)));
  const moved = isBool ? `; true ${mean} percentage points more often` : `; mean change ${mean}`;
  return h(
    "p",
    {},
    h("code", {}, name),
    ` differs in ${counted(different, "case")}`,
    mean && moved,
  );
}

function example({ smallest }: Difference, actions: Actions): Child {
  if (smallest === undefined) return undefined;
  const { inputs, values, seed, rule } = smallest;
  return h(
    "section",
    {},
    h(
      "h4",
      {},
      "The simplest case that differs",
      button("Try it", () => actions.tryCase(inputs, seed), { "data-key": "try" }),
    ),
    h(
      "dl",
      { class: "case simplest" },
      ...values.map(([name, value]) => pair(name, laidOut(value))),
      seed !== undefined && seed !== "0" && pair("seed", seed),
      change(smallest),
    ),
    rule !== undefined &&
      h("p", { class: "quiet" }, "The two runs part at the rule ", h("code", {}, rule), "."),
    seed === undefined &&
      h("p", { class: "quiet" }, "It takes draws so rare that no seed was found for them."),
  );
}

function present(here: Pair | undefined): Child {
  if (here === undefined) return undefined;
  const { after } = here;
  const isUndecided = here.before.kind === "limit" || here.after.kind === "limit";
  const outcome =
    differs(here) || isUndecided
      ? change(here)
      : pair("unchanged", after.kind === "result" ? laidOut(after.value) : words(after));
  return h(
    "section",
    { id: "this-input" },
    h("h4", {}, "This input"),
    h("dl", { class: "case" }, outcome),
  );
}

const LINE_TAGS = { old: "del", new: "ins", file: "b" } as const;

function edit({ lines, moreLines }: Difference, actions: Actions): HTMLElement {
  const title = "Compare later edits with the script as it is now";
  return h(
    "section",
    {},
    h(
      "h4",
      {},
      "Your edit",
      button("Compare from here", () => actions.compareFromHere(), { title, "data-key": "rebase" }),
    ),
    h("div", { class: "lines" }, ...lines.map(({ kind, text }) => h(LINE_TAGS[kind], {}, text))),
    moreLines > 0 && h("p", { class: "quiet" }, `… and ${counted(moreLines, "more line")}`),
  );
}

export function showDifference(found: Difference, here: Pair | undefined, actions: Actions): void {
  const [headline, detail] = verdict(found, here !== undefined && differs(here));
  const { nowRefused, nowFailed, nowAccepted } = found;
  // The inputs of tests are no fair sample.
  const shift = found.tests.length > 0 ? undefined : found.shift;
  const summary = h(
    "div",
    { class: "summary" },
    h("h3", {}, headline),
    h("p", {}, ...prose(detail + leftOut(found))),
    figures(
      shift && ["Mean change", signed(figure(shift.mean))],
      shift && ["Greatest", signed(shift.greatest)],
      shift && ["Went up", count(shift.rises)],
      shift && ["Went down", count(shift.falls)],
      nowRefused > 0 && ["Now refused", count(nowRefused)],
      nowFailed > 0 && ["Now fail", count(nowFailed)],
      nowAccepted > 0 && ["Now have a result", count(nowAccepted)],
    ),
    ...(found.tests.length > 0 ? [] : found.parts.map(partChange)),
    shift &&
      nowRefused + nowFailed + nowAccepted > 0 &&
      h("p", {}, "The mean is over the cases in which both versions have a result."),
  );
  refill(
    byId("changes-view"),
    summary,
    h("div", { class: "evidence" }, example(found, actions), present(here), edit(found, actions)),
  );
}

export function showNoEdit(isRebased: boolean): void {
  const headline = isRebased
    ? "Edits are compared with this version"
    : "The script is not edited yet";
  const advice =
    "Move a slider or edit a rule. Both versions then play thousands of inputs, to show which results change.";
  fill(
    byId("changes-view"),
    h("div", { class: "empty" }, h("h3", {}, headline), h("p", {}, advice)),
  );
}
