// All that is public, but for Node's `load`.

export { RulesError } from "./errors.js";
export type { ErrorKind, Place, Problem } from "./errors.js";
export type { Advice, Game, Move } from "./game.js";
export { compile } from "./rules.js";
export type { CompileOptions, Declaration, ResumeOptions, Rules, RunOptions } from "./rules.js";
export type { Cause, Change, Explanation, Step, Value } from "./steps.js";
export type * from "./reports.js";
export type { Progress, StudyOptions } from "./study.js";
