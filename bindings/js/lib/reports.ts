// What `test`, `verify`, `diff`, `odds`, `solve` and `tune` find. The keys are those that the command
// prints with `--json`, and a script's own values are as they are there.

import type { Value } from "./steps.js";

/** A fraction in lowest terms, like `"7/432"`, where it is exact. */
export type Chance = string | number;

/** An error or warning inside a report. */
export interface Finding {
  file: string | null;
  line: number | null;
  column: number | null;
  severity: "error" | "warning";
  code: string;
  message: string;
  label?: string;
  notes?: string[];
  help?: string;
}

export interface Mean {
  mean: number | null;
  exact_mean?: string;
  /** The 95% confidence interval, from samples. */
  mean_interval?: [number, number];
  /** How likely the result is to be `none`, which is left out of the mean. */
  none?: Chance;
}

export interface Outcome {
  result: Value;
  error?: { kind: "refused" | "failed" | "undecided"; code: string; message: string };
  probability: Chance;
  interval?: [number, number];
}

export interface Distribution extends Mean {
  percentiles?: Record<string, number | bigint>;
  outcomes: Outcome[];
}

export interface Odds extends Distribution {
  exact: boolean;
  unexplored?: Chance;
  runs?: number;
  why_sampled?: string;
  help?: string;
  /** Where the result is a record. */
  fields?: Record<string, Distribution>;
  interrupted?: true;
  warnings?: Finding[];
  /** A histogram. */
  svg: string;
}

export interface Solution {
  value: Value;
  exact?: string;
  /** A proved bound on how far `value` is from the true value. An estimate has none. */
  error?: number;
  estimate?: true;
  playouts?: number;
  states: number;
  rule?: string;
  player?: Value;
  /** The chooser's best first, unless a draw comes before the first open choice. */
  moves?: { move: Value; value: Value; exact?: string; playouts?: number; why?: string }[];
  warnings?: Finding[];
}

export interface Verification {
  verdict: "proved" | "held" | "failed" | "undecided";
  cases: number | bigint;
  refused: number | bigint;
  input: Record<string, Value> | null;
  seed?: number | bigint;
  draws?: (number | bigint)[];
  moves?: Value[];
  states?: number;
  error?: Finding;
  exhaustive: boolean;
  undecided: number | bigint;
  never_fired: string[];
  help?: string;
  interrupted?: true;
}

export interface Shift {
  mean_shift?: number;
  greatest_shift?: number | bigint;
}

export interface Comparison extends Shift {
  verdict: "same" | "none found" | "different";
  cases: number;
  different: number;
  input: Record<string, Value> | null;
  left: Value;
  right: Value;
  seed?: number | bigint;
  rule?: string;
  exhaustive: boolean;
  refused: number;
  undecided: number;
  failed: number;
  parts?: (Shift & { part: string; different: number; higher?: number; lower?: number; overall_shift?: number })[];
  interrupted?: true;
}

export interface Trial extends Mean {
  value: Value;
  exact: boolean;
  no_result?: number;
}

export interface Tuning extends Trial {
  near: boolean;
  exhaustive: boolean;
  ties?: Value[];
  interrupted?: true;
  tried: Trial[];
  warnings?: Finding[];
  /** A plot of the means. */
  svg: string;
}

export interface Tests {
  passed: number;
  failed: number;
  undecided: number;
  tests: {
    file: string;
    line: number;
    name: string;
    status: "passed" | "failed" | "undecided";
    message?: string;
    help?: string;
    result?: Value;
  }[];
  coverage: Record<"rules" | "rows", { reached: number; total: number }> & {
    unreached: { file: string; line: number; rule?: string; table?: string; pattern?: string }[];
  };
}
