// The odds of each part of a result. Whole records and lists are often all different.

import type { Part, Value } from "./protocol.ts";
import { cut, isFields, line } from "./shown.ts";

/** About as many as fit the tab. */
const MAX_PARTS = 12;

/** Of each record or list, and of a part's commonest values. */
const MAX_ITEMS = 6;

/** Deeper parts are hard to name. */
const MAX_DEPTH = 2;

/** With no more values than this, a number is told by their shares. */
const FEW_NUMBERS = 3;

export interface Outcome {
  value: Value;
  share: number;
}

function leaves(value: Value, path: string, depth: number): [string, Value][] {
  if (typeof value !== "object" || value === null) return [[path, value]];
  if (depth === MAX_DEPTH) return [];
  const inner = (part: Value, name: string) => leaves(part, name, depth + 1);
  if (isFields(value)) {
    const fields = Object.entries(value).slice(0, MAX_ITEMS);
    return fields.flatMap(([key, part]) => inner(part, path ? `${path}.${key}` : key));
  }
  const list = path || "result";
  const items = value.slice(0, MAX_ITEMS).flatMap((item, at) => inner(item, `${list}[${at}]`));
  return [[`len(${list})`, value.length], ...items];
}

function summary(name: string, shares: Map<Value, number>): Part {
  const all = [...shares];
  const share = all.reduce((sum, [, it]) => sum + it, 0);
  const numbers = all.filter((it): it is [number, number] => typeof it[0] === "number");
  if (numbers.length < all.length || all.length <= FEW_NUMBERS) {
    const commonest = all.sort((a, b) => b[1] - a[1]).slice(0, MAX_ITEMS);
    const values = commonest.map(([value, it]) => ({ label: line(value).text, share: it }));
    return { name, share, values, more: all.length - values.length };
  }
  numbers.sort((a, b) => a[0] - b[0]);
  const quantile = (wanted: number): number => {
    let reached = 1e-12;
    return numbers.find(([, it]) => (reached += it / share) >= wanted)?.[0] ?? NaN;
  };
  const mean = numbers.reduce((sum, [value, it]) => sum + (value * it) / share, 0);
  return { name, share, mean, middle: [quantile(0.05), quantile(0.95)] };
}

/** The parts that vary, with those that most results have first. */
export function partsOf(outcomes: Outcome[]): Part[] {
  const byName = new Map<string, Map<Value, number>>();
  for (const { value, share } of outcomes) {
    for (const [name, leaf] of leaves(value, "", 0)) {
      const shares = byName.get(name) ?? new Map<Value, number>();
      if (name !== "") byName.set(name, shares.set(leaf, (shares.get(leaf) ?? 0) + share));
    }
  }
  const varied = [...byName].filter(([, shares]) => shares.size > 1);
  const parts = varied.map(([name, shares]) => summary(cut(name), shares));
  const rank = ({ share }: Part): number => Math.round(share * 100);
  return parts.sort((a, b) => rank(b) - rank(a)).slice(0, MAX_PARTS);
}
