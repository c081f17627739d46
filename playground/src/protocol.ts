// What the page asks of a worker, and what comes back. `engine/` writes these shapes as JSON.

/** In UTF-16 units, as the editor counts. */
export interface Range {
  from: number;
  to: number;
}

export interface Problem {
  severity: "error" | "warning";
  code: string;
  message: string;
  label?: string;
  notes: string[];
  help?: string;
  range?: Range;
  fix?: Range & { insert: string };
}

/** The text of each input's field, by name. */
export type Inputs = Record<string, string>;

/** A script, and what it is run on. */
export interface Work {
  name: string;
  source: string;
  inputs: Inputs;
  /** In digits, since it may pass 2^53. */
  seed: string;
}

interface Declaration {
  name: string;
  type: string;
  doc?: string;
}

export interface Param extends Declaration {
  kind: "whole" | "number" | "bool" | "other";
  low?: number;
  high?: number;
  excludesHigh: boolean;
  /** Of its value in the script. */
  range: Range;
}

export interface Input extends Declaration {
  default?: string;
  /** How its records are written. */
  form?: string;
  choices: string[];
}

export interface Example {
  name: string;
  inputs: Inputs;
}

export interface Outline {
  compiles: boolean;
  problems: Problem[];
  params: Param[];
  inputs: Input[];
  examples: Example[];
}

export interface InputProblem {
  input: string;
  problem: Problem;
  /** In the field's text. */
  range?: Range;
}

export interface Reading {
  json: string;
  problems: InputProblem[];
  hasChance: boolean;
}

export type Value = null | boolean | number | bigint | string | Value[] | { [key: string]: Value };

/** As much of a value as the page shows. */
export interface Shown {
  /** On one line, which may be cut. */
  text: string;
  /** Of all of it, to tell a change in what was cut. */
  hash: string;
  isNested: boolean;
  fields?: [string, Shown][];
  /** Of a list of records. */
  rows?: Shown[];
  /** How many fields or rows were left out. */
  more?: number;
}

export type Ending =
  | { kind: "result"; value: Shown }
  | { kind: "unread" }
  | { kind: "refused" | "failed" | "limit"; problem: Problem };

export interface Run {
  ending: Ending;
  inputProblems: InputProblem[];
  hasChance: boolean;
}

export interface Row {
  /** How many steps have been taken, with this one. */
  step: number;
  tick?: number;
  ticks: string;
  rules: { name: string; range?: Range }[];
  /** How far it is nested under the rule whose event set it off. */
  depth: number;
  bindings: string[];
  phrases: { kind: "rose" | "fell" | "changed" | "note"; text: string }[];
}

export interface Point {
  step: number;
  tick?: number;
  value: number;
  gradual?: boolean;
}

export interface Series {
  name: string;
  points: Point[];
}

export interface Trace {
  rows: Row[];
  steps: number;
  /** The run went on past the last of its `steps`. */
  isCut: boolean;
  series: Series[];
}

export interface Test {
  name: string;
  verdict: "passed" | "failed" | "undecided";
  result?: string;
  message?: string;
  range?: Range;
}

export interface Tests {
  tests: Test[];
  /** The rules that no test makes fire. */
  unreached: string[];
}

export interface Bar {
  label: string;
  start?: string;
  share: number;
  percent: string;
  fraction?: string;
  /** Of runs that have no result. */
  message?: string;
}

/** A place in a result, like `ratings.Owls`. `share` is of the results that have it. */
export type Part = { name: string; share: number } & (
  | { mean: number; middle: [number, number] }
  | { values: { label: string; share: number }[]; more: number }
);

export interface Odds {
  keepsInputs: boolean;
  bars: Bar[];
  /** Of results that are records, maps or lists. */
  parts: Part[];
  /** Missing if the odds are exact. */
  runs?: number;
  unexplored?: string;
  mean?: number;
  margin?: number;
  /** The 5th, 50th and 95th percentiles. */
  quantiles?: [string, string, string];
  /** Inputs whose types have too many values to make each equally likely. */
  arbitrary: string[];
}

export interface Difference {
  verdict: "same" | "none found" | "different";
  isExhaustive: boolean;
  cases: number;
  different: number;
  percent: string;
  refused: number;
  undecided: number;
  followsSample: boolean;
  /** Why inputs of the edited script were left, although all of the opened one's were tried. */
  untried?: string;
  shift?: { mean: number; greatest: string; rises: number; falls: number };
  smallest?: { inputs: Inputs; seed?: string; before: string; after: string; rule?: string };
  lines: { isNew: boolean; text: string }[];
  moreLines: number;
}

export interface Questions {
  outline(work: Work): Outline;
  format(source: string): string | undefined;
  run(work: Work): Run;
  trace(work: Work): Trace;
  tests(work: Work): Tests;
  /** Unless it is told, it keeps the inputs of a script that draws by chance. */
  odds(work: Work, keepsInputs: boolean | undefined, isThorough: boolean): Odds;
  difference(opened: Work, edited: Work, isThorough: boolean): Difference;
}

export type Request =
  { engine: WebAssembly.Module } | { question: keyof Questions; given: unknown[] };

export type Reply =
  | { answer: unknown }
  | { problem: Problem; hasCrashed: boolean }
  | { progress: number | undefined };

export function simpleProblem(code: string, message: string, help?: string): Problem {
  return { severity: "error", code, message, notes: [], help };
}
