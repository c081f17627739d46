// Sums up what `odds --json` gives, for the script as it is and as it was.

import type { Mishap, Odds } from "../protocol.ts";
import { cut } from "../shown.ts";
import { fieldOf, isDigits, isNested, type Value } from "../value.ts";
import { barsOf } from "./bars.ts";
import { Parts } from "./parts.ts";
import { commonest, figuresOf, ratio, Tally, type Side } from "./tally.ts";

/** Of results that are no numbers. */
const MAX_LISTED = 32;

/** In characters. A longer fraction says less than its percentage. */
const MAX_FRACTION = 15;

const listOf = (value: Value | undefined): Value[] => (Array.isArray(value) ? value : []);

const textOf = (value: Value | undefined): string | undefined =>
  isDigits(value) ? value.digits : typeof value === "string" ? value : undefined;

function numberOf(value: Value | undefined): number | undefined {
  const text = textOf(value);
  return text === undefined ? undefined : ratio(text);
}

/** Half the width of the 95% interval. */
function marginOf(report: Value): number | undefined {
  const [low, high] = listOf(fieldOf(report, "mean_interval")).map(numberOf);
  return low === undefined || high === undefined ? undefined : (high - low) / 2;
}

export function summary(report: Value, before: Value | undefined): Omit<Odds, "arbitrary"> {
  const [results, parts, mishaps] = [new Tally(), new Parts(), new Map<string, Mishap>()];
  const take = (from: Value | undefined, side: Side): void => {
    const hasMean = isDigits(fieldOf(from, "mean"));
    for (const outcome of listOf(fieldOf(from, "outcomes"))) {
      const probability = textOf(fieldOf(outcome, "probability")) ?? "0";
      const [share, error] = [ratio(probability), fieldOf(outcome, "error")];
      if (error !== undefined) {
        const [label = "", message = ""] = ["kind", "message"].map((it) =>
          cut(textOf(fieldOf(error, it)) ?? ""),
        );
        const mishap = mishaps.get(label + message) ?? { label, message, share: 0, before: 0 };
        mishaps.set(label + message, { ...mishap, [side]: (mishap[side] ?? 0) + share });
        continue;
      }
      const result = fieldOf(outcome, "result") ?? null;
      // Fractions that would look alike come as texts.
      const value = hasMean && typeof result === "string" ? { digits: result } : result;
      const entry = results.add(value, side, share);
      if (side === "share" && probability.includes("/") && probability.length <= MAX_FRACTION)
        entry.fraction = probability;
      if (isNested(value)) parts.add(value, side, share);
    }
  };
  take(report, "share");
  take(before, "before");
  const [{ entries }, numbers, summaries] = [results, results.numbers(), parts.summaries()];
  const isListed = summaries.length === 0 || entries.length <= MAX_LISTED;
  const listed = numbers ? entries.filter((it) => it.isNone) : isListed ? entries : [];
  const figures = numbers && figuresOf(numbers, "share");
  return {
    runs: numberOf(fieldOf(report, "runs")),
    unexplored: numberOf(fieldOf(report, "unexplored")),
    figures: figures && { ...figures, margin: marginOf(report) },
    before:
      (before && {
        runs: numberOf(fieldOf(before, "runs")),
        figures: numbers && figuresOf(numbers, "before"),
      }) ||
      undefined,
    bars: numbers ? barsOf(numbers) : [],
    results: commonest(listed, MAX_LISTED),
    moreResults: Math.max(0, listed.length - MAX_LISTED),
    parts: summaries,
    hasMoreParts: parts.isCut,
    mishaps: [...mishaps.values()],
  };
}
