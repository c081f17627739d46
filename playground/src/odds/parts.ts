// The odds of each part of a result. Whole records and lists are often all different.

import type { Part } from "../protocol.ts";
import { cut, namingColumn, rowsOf } from "../shown.ts";
import { isFields, isNested, type Value } from "../value.ts";
import { commonest, figuresOf, sum, Tally, type Side } from "./tally.ts";

/** More than anybody reads. */
const MAX_PARTS = 200;

/** Of each list, so that a long one leaves room for the fields after it. */
const MAX_ITEMS = 24;

/** Of a part's values. */
const MAX_VALUES = 12;

/** With no more values than this, a number is told by their shares too. */
const FEW_NUMBERS = 3;

export class Parts {
  readonly #tallies = new Map<string, Tally>();
  /** Some were left out. */
  isCut = false;

  add(result: Value, side: Side, share: number): void {
    this.#visit(result, "", (name, leaf) => {
      const tally = this.#tallies.get(name) ?? new Tally();
      if (!this.#tallies.has(name) && this.#tallies.size === MAX_PARTS) this.isCut = true;
      else this.#tallies.set(name, tally).get(name)?.add(leaf, side, share);
    });
  }

  /** In the result's own order. */
  summaries(): Part[] {
    return [...this.#tallies].map(([name, tally]) => {
      const [{ entries }, numbers] = [tally, tally.numbers()];
      const isSpread = numbers !== undefined && numbers.length > FEW_NUMBERS;
      const listed = isSpread ? entries.filter((it) => it.isNone) : entries;
      return {
        name: cut(name),
        share: sum(entries, "share"),
        figures: isSpread ? figuresOf(numbers, "share") : undefined,
        before: isSpread ? figuresOf(numbers, "before") : undefined,
        values: commonest(listed, MAX_VALUES),
        more: Math.max(0, listed.length - MAX_VALUES),
      };
    });
  }

  #visit(value: Value, path: string, found: (name: string, leaf: Value) => void): void {
    if (!isNested(value)) return found(path || "result", value);
    const member = (key: string): string => (path ? `${path}.${key}` : key);
    if (isFields(value)) return value.forEach((part, key) => this.#visit(part, member(key), found));
    const [list, rows] = [path || "result", rowsOf(value)];
    const naming = rows && namingColumn(rows);
    found(`len(${list})`, { digits: String(value.length) });
    this.isCut ||= value.length > MAX_ITEMS;
    if (rows === undefined || naming === undefined) {
      value.slice(0, MAX_ITEMS).forEach((item, at) => this.#visit(item, `${list}[${at}]`, found));
      return;
    }
    // Who stands in each place, and then how each does wherever it stands.
    const named = rows.slice(0, MAX_ITEMS);
    named.forEach((row, at) => found(`${list}[${at}].${naming}`, row.get(naming) ?? null));
    for (const row of named) {
      const rest = new Map([...row].filter(([key]) => key !== naming));
      this.#visit(rest, member(row.get(naming) as string), found);
    }
  }
}
