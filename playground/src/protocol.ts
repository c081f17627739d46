// What the page asks of a worker, and what comes back. `engine/` writes these shapes as JSON.

/** In UTF-16 units, as the editor counts. */
export interface Range {
  /** Its path, which is empty for the script itself. */
  file: string;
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

export type Texts = Record<string, string>;

/** The text of each input's field, by name. */
export type Inputs = Texts;

/** A script, and what it is run on. */
export interface Work {
  name: string;
  source: string;
  /** Other files, by their paths from the script. They hide those of the library. */
  files: Texts;
  /** Where in the library it stands, if it is a script of the library. */
  folder?: string;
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
  /** The other files that it asks for, found or not. */
  files: string[];
  hasChance: boolean;
  hasChoices: boolean;
  /** It has a goal, and no `ask`. */
  isSolvable: boolean;
  hasOpponent: boolean;
  /** If their type has only a few values. */
  players: string[];
  /** Its result may have many rows. */
  givesTable: boolean;
}

export interface InputProblem {
  input: string;
  problem: Problem;
  /** In the field's text. */
  range?: Omit<Range, "file">;
}

/** As much of a value as the page shows. */
export interface Shown {
  /** On one line, which may be cut. */
  text: string;
  /** Of all of it, to tell a change in what was cut. */
  hash: string;
  isNested: boolean;
  fields?: [string, Shown][];
  /** Of a list of records, or of lists of one length. */
  rows?: Shown[];
  hasHeadings?: boolean;
  /** The columns that tell the rows apart, by a text and by a number. */
  namedBy?: string;
  numberedBy?: string;
  /** How many fields or rows were left out. */
  more?: number;
}

export interface Failure {
  kind: "refused" | "failed" | "limit";
  problem: Problem;
}

export type Ending = { kind: "result"; value: Shown } | { kind: "unread" } | Failure;

export interface Run {
  ending: Ending;
  inputProblems: InputProblem[];
}

export interface Row {
  ticks: string;
  rules: { name: string; range?: Range }[];
  /** How far it is nested under the rule whose event set it off. */
  depth: number;
  bindings: string[];
  phrases: { kind: "rose" | "fell" | "changed" | "note"; text: string }[];
}

export interface TraceRow extends Row {
  /** After it, of each series that has begun. */
  values: Record<string, number | null>;
}

export interface Moment {
  /** How many steps have been taken, with this one. */
  step: number;
  tick?: number;
}

export interface Point extends Moment {
  value: number;
  gradual?: boolean;
  /** The line ends here, until the next point. */
  end?: boolean;
}

export interface Series {
  name: string;
  label?: string;
  /** The step from which its first value is known to have held. */
  since: number;
  points: Point[];
}

export interface Trace {
  /** Of every row. */
  moments: Moment[];
  /** Some of the rows, from the one numbered `first`. */
  rows: TraceRow[];
  first: number;
  /** The run went on past the last of its moments. */
  isCut: boolean;
  series: Series[];
  /** Some numbers that changed have no series. */
  isPartial: boolean;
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

export interface Chance {
  label: string;
  share: number;
  /** Its share before the edit. */
  before?: number;
  fraction?: string;
}

export interface Bar extends Chance {
  /** Where a range starts, for an axis. */
  start?: string;
}

/** Runs that have no result. */
export interface Mishap extends Chance {
  message: string;
}

export interface Figures {
  mean: number;
  margin?: number;
  /** The 5th, 50th and 95th percentiles. */
  low: string;
  median: string;
  high: string;
}

/** A place in a result, like `ratings.Owls`. */
export interface Part {
  name: string;
  /** Of the runs that have it. */
  share: number;
  figures?: Figures;
  before?: Figures;
  values: Chance[];
  more: number;
}

export interface Odds {
  /** Missing if the odds are exact. */
  runs?: number;
  unexplored?: number;
  figures?: Figures;
  before?: Pick<Odds, "runs" | "figures">;
  /** Of results that are numbers. */
  bars: Bar[];
  /** The likeliest of the others. */
  results: Chance[];
  moreResults: number;
  /** Of results that are records, maps or lists. */
  parts: Part[];
  hasMoreParts: boolean;
  mishaps: Mishap[];
  /** Inputs whose types have too many values to make each equally likely. */
  arbitrary: string[];
}

/** One on which two versions differ. */
export interface Case {
  inputs: Inputs;
  /** The same, for reading. */
  values: [string, Shown][];
  seed?: string;
  before: Ending;
  after: Ending;
  rule?: string;
}

export interface Shift {
  /** Over all the cases in which both versions have a result. */
  mean: number;
  greatest: string;
  rises: number;
  falls: number;
}

export interface Difference {
  verdict: "same" | "none found" | "different";
  isExhaustive: boolean;
  cases: number;
  different: number;
  share: number;
  /** By both versions. */
  refused: number;
  nowRefused: number;
  nowFailed: number;
  nowAccepted: number;
  /** Those whose inputs differ, where no random case did. */
  tests: string[];
  undecided: number;
  followsSample: boolean;
  /** Why inputs of the edited script were left, although all of the opened one's were tried. */
  untried?: string;
  shift?: Shift;
  /** Of a result that is a record or a Bool. A Bool rises where it becomes true. */
  parts: { name: string; different: number; isBool: boolean; shift?: Shift }[];
  smallest?: Case;
  lines: { kind: "old" | "new" | "file"; text: string }[];
  moreLines: number;
}

export interface Asked {
  rule: string;
  player?: string;
  /** The type that an `ask` waits for. It lists no moves. */
  asks?: string;
  moves: { json: string; label: string }[];
  moreMoves: number;
}

export type Pause = Asked | { result: Shown };

/** A move, or the start of the game, and what it set off. */
export interface Turn {
  player?: string;
  move?: string;
  rows: Row[];
  /** How many rows before those were left out. */
  earlier: number;
}

/** Where a live game stands. */
export interface Standing {
  /** How many of the moves could be made. */
  made: number;
  problem?: Problem;
  view?: Shown;
  pause: Pause;
  /** The last few. */
  turns: Turn[];
}

export interface Advice {
  /** If the values are estimates. */
  playouts?: number;
  /** The mover's best first. */
  moves: { json: string; worth: string }[];
}

export interface Questions {
  /** The view is for whoever moved after `viewer` moves. Nothing if the inputs cannot be read. */
  play(work: Work, moves: string[], viewer: number): Standing | undefined;
  advice(work: Work, moves: string[]): Advice;
  outline(work: Work): Outline;
  format(source: string): string | undefined;
  /** Unless it `isPatient`, it gives up after a second or two. */
  run(work: Work, isPatient: boolean): Run;
  trace(work: Work, first: number): Trace;
  tests(work: Work): Tests;
  /** Nothing if the inputs are kept and cannot be read. */
  odds(
    work: Work,
    before: Work | undefined,
    keepsInputs: boolean,
    isThorough: boolean,
  ): Odds | undefined;
  difference(before: Work, edited: Work, isThorough: boolean): Difference;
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
