// The options of the questions that take many runs, and their progress.

import { encode } from "./encode.js";
import type { Script } from "./engine.js";
import { Asking } from "./houserules_js.js";
import { checkOptions, whole } from "./options.js";

export interface Progress {
  /** In words, like `sampling`. */
  stage: string;
  done: number;
  total?: number;
}

export interface StudyOptions {
  seed?: number | bigint;
  maxSteps?: number | bigint;
  /** In bytes. */
  maxMemory?: number | bigint;
  /** It is called often. By returning `false` it ends the work, and the report is `interrupted`. */
  onProgress?: (progress: Progress) => unknown;
  /** How many samples to take where the cases are too many to try all. */
  runs?: number | bigint;
  /** Take samples even where every case could be tried. */
  sampled?: boolean;
  /** They are made first. */
  moves?: readonly unknown[];
  /** In place of best play, `verify` tries every move, and for `odds` and `tune` each is as likely. */
  everyMove?: boolean;
  /** An expression to measure, like `"result > 0"`. */
  of?: string;
  /** How near counts as equal, as near the target, or as near enough to a game's true value. */
  within?: number;
  /** A number of playouts, for a game that is too large to solve. */
  estimate?: number | bigint;
}

const COMMON = ["seed", "maxSteps", "maxMemory", "onProgress"] as const;
const SAMPLING = [...COMMON, "runs", "sampled"] as const;
const MEASURING = [...SAMPLING, "moves", "everyMove", "of"] as const;

const OPTIONS = {
  test: COMMON,
  verify: [...SAMPLING, "moves", "everyMove"],
  diff: [...SAMPLING, "within"],
  odds: MEASURING,
  solve: [...COMMON, "moves", "within", "estimate"],
  tune: [...MEASURING, "within"],
} as const;

type Question = keyof typeof OPTIONS;
export type OptionsOf<Q extends Question> = Pick<StudyOptions, (typeof OPTIONS)[Q][number]>;

export function ask<Report>(
  script: Script,
  question: Question,
  options: StudyOptions = {},
  call: (asking: Asking) => unknown,
): Report {
  checkOptions(options, OPTIONS[question]);
  const { sampled, moves, everyMove, of, within, onProgress } = options;
  const settings = {
    seed: whole("seed", options.seed),
    max_steps: whole("maxSteps", options.maxSteps),
    max_memory: whole("maxMemory", options.maxMemory),
    runs: whole("runs", options.runs),
    estimate: whole("estimate", options.estimate),
    every_move: everyMove,
    sampled,
    moves,
    of,
    within,
  };
  const json = encode(settings, { words: script.words, allowsGaps: false });
  const thrown: unknown[] = [];
  const listener = (stage: string, done: number, total?: number): boolean => {
    try {
      return thrown.length === 0 && onProgress?.({ stage, done, total }) !== false;
    } catch (error) {
      thrown.push(error);
      return false;
    }
  };
  try {
    const [report, svg] = script.use((compiled) => call(new Asking(compiled, json, listener))) as [object, string];
    if (thrown.length === 0) return (svg ? { ...report, svg } : report) as Report;
  } catch (error) {
    thrown.push(error);
  }
  throw thrown[0];
}
