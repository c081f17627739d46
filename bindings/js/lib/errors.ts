// What went wrong, and where.

import type { Step } from "./steps.js";

/** Whose fault an error is: the call's, the script's, the input's, the run's, or a limit's. */
export type ErrorKind = "usage" | "script" | "refused" | "failed" | "limit";

/** Lines and columns count from 1, in code points. The end is just past the last character. */
export interface Place {
  file: string;
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
}

/** One error or warning. */
export interface Problem {
  /** Stable across releases, like `unknown-name`. */
  code: string;
  message: string;
  place?: Place;
  /** Circumstances, such as the rule and tick of a failed run. */
  notes: string[];
  /** What to write instead. */
  help?: string;
}

/** An error as the engine throws it. */
export interface Failure {
  kind: ErrorKind;
  text: string;
  path?: string;
  problems: [Problem, ...Problem[]];
  steps?: Step[];
  truncated?: boolean;
}

/** Why a script did not compile, or a run gave no result. */
export class RulesError extends Error {
  override readonly name = "RulesError";
  readonly kind: ErrorKind;
  /** The code of the first problem. */
  readonly code: string;
  /** The place of the first problem. */
  readonly place?: Place;
  /** The part of the input that was refused, like `attacks[2].damage`. */
  readonly path?: string;
  /** Every error: one for a run, and perhaps several for a script. */
  readonly problems: Problem[];
  /** From `explain`, the steps before the run ended. */
  readonly steps: Step[];
  /** Whether there were too many steps to keep, so that the last are missing. */
  readonly truncated: boolean;

  /** @internal */
  constructor({ kind, text, path, problems, steps = [], truncated = false }: Failure) {
    super(text);
    this.kind = kind;
    this.code = problems[0].code;
    this.place = problems[0].place;
    this.path = path;
    this.problems = problems;
    this.steps = steps;
    this.truncated = truncated;
  }
}

export function simpleError(kind: ErrorKind, code: string, message: string): RulesError {
  return new RulesError({ kind, text: message, problems: [{ code, message, notes: [] }] });
}
