// How likely each value is, after an edit and before it.

import type { Chance, Figures } from "../protocol.ts";
import { line } from "../shown.ts";
import { isDigits, isNested, type Value } from "../value.ts";

export type Side = "share" | "before";

export interface Entry extends Chance {
  before: number;
  /** If the value is one. */
  number?: number;
  isNone: boolean;
}

export type Counted = Entry & { number: number };

/** Sums of doubles may fall this far short of a percentile that they reach exactly. */
const ROUNDING = 1e-12;

export const sum = (entries: Entry[], side: Side): number =>
  entries.reduce((total, entry) => total + entry[side], 0);

/** A decimal, or a fraction whose terms may be far too long for doubles. */
export function ratio(text: string): number {
  const [, sign, top, bottom] = /^(-?)(\d+)\/(\d+)$/.exec(text) ?? [];
  if (top === undefined || bottom === undefined) return Number(text);
  return (Number(`${sign}0.${top}`) / Number(`0.${bottom}`)) * 10 ** (top.length - bottom.length);
}

export class Tally {
  readonly #entries = new Map<string, Entry>();

  add(value: Value, side: Side, share: number): Entry {
    const plain = isDigits(value) ? { text: value.digits, hash: value.digits } : line(value);
    const key = typeof value === "string" || isNested(value) ? `"${plain.hash}` : plain.text;
    const entry = this.#entries.get(key) ?? {
      label: plain.text,
      number: isDigits(value) ? ratio(value.digits) : undefined,
      isNone: value === null,
      share: 0,
      before: 0,
    };
    entry[side] += share;
    this.#entries.set(key, entry);
    return entry;
  }

  get entries(): Entry[] {
    return [...this.#entries.values()];
  }

  /** In ascending order. Nothing unless every value is a number or `none`. */
  numbers(): Counted[] | undefined {
    const values = this.entries.filter((it) => !it.isNone);
    if (values.length === 0 || !values.every((it): it is Counted => it.number !== undefined))
      return undefined;
    return values.sort((a, b) => a.number - b.number);
  }
}

/** The least of `numbers` that at least `wanted` of them do not exceed. */
export function quantile(numbers: Counted[], side: Side, wanted: number): Counted | undefined {
  const [present, total] = [numbers.filter((it) => it[side] > 0), sum(numbers, side)];
  let reached = ROUNDING;
  return present.find((it) => (reached += it[side] / total) >= wanted) ?? present.at(-1);
}

export function figuresOf(numbers: Counted[], side: Side): Figures | undefined {
  const [low, median, high] = [0.05, 0.5, 0.95].map((it) => quantile(numbers, side, it)?.label);
  if (low === undefined || median === undefined || high === undefined) return undefined;
  const mean = numbers.reduce((total, it) => total + it.number * it[side], 0) / sum(numbers, side);
  return { mean, low: short(low), median: short(median), high: short(high) };
}

/** In full, unless it has a long decimal. */
export const short = (digits: string): string =>
  /\.\d{7}/.test(digits) ? String(Number(Number(digits).toPrecision(6))) : digits;

/** The likeliest first. */
export function commonest(entries: Entry[], most: number): Chance[] {
  const weight = ({ share, before }: Entry): number => Math.max(share, before);
  const kept = entries.toSorted((a, b) => weight(b) - weight(a)).slice(0, most);
  return kept
    .sort((a, b) => b.share - a.share)
    .map(({ label, share, before, fraction }) => ({ label, share, before, fraction }));
}
