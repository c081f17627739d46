// Numbers as the bars of a histogram. Both sides of an edit share them.

import { roundUp } from "../numbers.ts";
import type { Bar } from "../protocol.ts";
import { quantile, short, sum, type Counted, type Side } from "./tally.ts";

/** Whole numbers that span no more than this have a bar each, as a d100 should. */
const MAX_SINGLE = 120;

/** About as many ranges as are cut otherwise. */
const RANGES = 50;

/** Results rarer than this, at either end, share one bar, so that they do not squeeze the rest. */
const TAIL = 0.002;

const SIDES: Side[] = ["share", "before"];

/** Its label is of the results that it holds, so it names none that cannot be. */
function bar(held: Counted[], label = "", start?: string): Bar {
  const [first, last] = [held[0], held.at(-1)];
  if (first && last)
    label = first === last ? short(first.label) : `${short(first.label)}..${short(last.label)}`;
  const fraction = first === last ? first?.fraction : undefined;
  return { label, start, fraction, share: sum(held, "share"), before: sum(held, "before") };
}

/** `numbers` ascend. */
export function barsOf(numbers: Counted[]): Bar[] {
  const isWhole = numbers.every((it) => Number.isSafeInteger(it.number));
  const [least = 0, most = 0] = [numbers[0]?.number, numbers.at(-1)?.number];
  const isClose = isWhole && most - least < MAX_SINGLE;
  const isSparse = numbers.length * 4 < most - least;
  if (numbers.length <= RANGES && (!isClose || isSparse)) return numbers.map((it) => bar([it]));
  const ends = (wanted: number): number[] =>
    SIDES.flatMap((side) => quantile(numbers, side, wanted)?.number ?? []);
  const [low, high] = isClose
    ? [least, most]
    : [Math.min(...ends(TAIL)), Math.max(...ends(1 - TAIL))];
  // Halved, so that the span of two very large numbers stays finite.
  const rough = Math.max((high / 2 - low / 2) / (RANGES / 2), Math.abs(high) * 1e-12, 1e-300);
  const step = isWhole && high - low < MAX_SINGLE ? 1 : roundUp(rough);
  const indexOf = (value: number): number => Math.floor(value / step + (isWhole ? 0 : 1e-9));
  const [first, count] = [indexOf(low), indexOf(high) - indexOf(low) + 1];
  const held = Array.from({ length: count + 2 }, (): Counted[] => []);
  for (const it of numbers)
    held[Math.max(0, Math.min(indexOf(it.number) - first + 1, count + 1))]?.push(it);
  const edge = (index: number): number => Number(((first + index - 1) * step).toPrecision(15));
  const isSingle = isWhole && step === 1;
  return held.flatMap((some, index) => {
    const [from, to] = [edge(index), edge(index + 1)];
    if (index === 0) return some.length > 0 ? [bar(some, "", "")] : [];
    if (index > count) return some.length > 0 ? [bar(some, "", `${from}+`)] : [];
    if (isSingle) return [bar(some, String(from))];
    const start = from < least ? short(numbers[0]?.label ?? "") : String(from);
    return [bar(some, isWhole ? `${from}..${to - 1}` : `${from}..<${to}`, start)];
  });
}
