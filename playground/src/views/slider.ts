// Chooses a slider's ends and step for a param, which may have no bounds of its own.

import { roundUp } from "../numbers.ts";
import type { Param } from "../protocol.ts";

/** A slider with no upper bound reaches at least this many times the value. */
const HEADROOM = 2.5;

/** About as many positions as a slider has pixels. */
const POSITIONS = 200;

export interface Scale {
  min: number;
  max: number;
  step: number;
  places: number;
}

/** The value of a literal or a plain fraction. A formula has no slider. */
export function numberIn(text: string): number | undefined {
  const found = /^(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?)(?:\s*\/\s*(\d+))?$/.exec(
    text.replaceAll("_", ""),
  );
  const value = found ? Number(found[1]) / Number(found[2] ?? 1) : NaN;
  return Math.abs(value) <= 1e12 ? value : undefined;
}

export function scaleFor(param: Param, value: number, text: string): Scale {
  const isWhole = param.kind === "whole";
  const reach = roundUp(Math.max(Math.abs(value) * HEADROOM, isWhole ? 5 : 1));
  // A bound that is far away would leave no room to move near the value.
  const near = (bound: number | undefined) =>
    bound !== undefined && Math.abs(bound) <= reach * POSITIONS ? bound : undefined;
  const low = near(param.low) ?? (value < 0 ? -reach : 0);
  const high = near(param.high) ?? reach;
  if (isWhole) return { min: low, max: high, step: 1, places: 0 };
  const written = /\.(\d*)/.exec(text)?.[1]?.length ?? 1;
  const places = Math.min(
    12,
    Math.max(1, written, Math.floor(Math.log10(POSITIONS / (high - low || 1)))),
  );
  const step = 10 ** -places;
  const max = param.excludesHigh && high === param.high ? high - step : high;
  return { min: Math.ceil(low / step - 1e-9) * step, max, step, places };
}
