// What an edit changed, against the script as it was opened.

import { button, byId, fill, h, refill, type Child } from "../dom.ts";
import { count, counted, figure } from "../numbers.ts";
import type { Difference, Inputs } from "../protocol.ts";
import { figures } from "./figures.ts";
import { prose } from "./problem.ts";

type Load = (inputs: Inputs, seed: string | undefined) => void;

const signed = (text: string): string => (text.startsWith("-") ? text : `+${text}`);

function verdict({
  verdict,
  isExhaustive,
  cases,
  different,
  percent,
}: Difference): [string, string] {
  if (cases === 0)
    return [
      "Nothing could be compared",
      "No input that was drawn gave a result. A `sample` block can say how to draw good ones.",
    ];
  if (verdict === "same")
    return [
      "Your edit changes no result",
      `All ${counted(cases, "possible case")} came out the same.`,
    ];
  if (verdict === "none found") {
    return [
      "No change was found",
      `${counted(cases, "random case")} came out the same. That is not proof: a rare one may differ.`,
    ];
  }
  const tried = isExhaustive
    ? `all ${counted(cases, "possible case")}`
    : counted(cases, "random case");
  if (different === 0)
    return [
      "Your edit changes a rare result",
      `None of ${tried} differs, but an extreme one does.`,
    ];
  return [
    `Your edit changes ${percent.replace(/\.00%$/, "%")} of results`,
    `${count(different)} of ${tried} came out differently.`,
  ];
}

function leftOut({ refused, undecided }: Difference): string {
  return (
    (refused > 0 ? ` Both versions refused ${count(refused)} more.` : "") +
    (undecided > 0 ? ` ${count(undecided)} did not end.` : "")
  );
}

function example({ smallest }: Difference, load: Load): Child {
  if (smallest === undefined) return undefined;
  const { inputs, seed, before, after, rule } = smallest;
  const pair = (name: string, ...value: Child[]) =>
    h("div", {}, h("dt", {}, name), h("dd", {}, ...value));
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
      { class: "case" },
      ...Object.entries(inputs).map(([name, text]) => pair(name, text)),
      seed !== undefined && seed !== "0" && pair("seed", seed),
      pair("result", h("del", {}, before), " → ", h("ins", {}, after)),
    ),
    rule !== undefined &&
      h("p", { class: "quiet" }, "The two runs part at the rule ", h("code", {}, rule), "."),
    seed === undefined &&
      h("p", { class: "quiet" }, "It takes draws so rare that no seed was found for them."),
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

export function showDifference(found: Difference, load: Load): void {
  const [headline, detail] = verdict(found);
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
    h("div", { class: "evidence" }, example(found, load), edit(found)),
  );
}

export function showNoEdit(): void {
  const advice =
    "Move a slider or edit a rule. Both versions then play thousands of inputs, to show which results change.";
  fill(
    byId("changes-view"),
    h("div", { class: "empty" }, h("h3", {}, "Nothing is edited yet"), h("p", {}, advice)),
  );
}
