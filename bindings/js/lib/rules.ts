// The public face of the engine, the same in Node and in a browser.

import { encode } from "./encode.js";
import { Script } from "./engine.js";
import { RulesError, simpleError, type Failure, type Problem } from "./errors.js";
import { reader, type Files } from "./files.js";
import { Game } from "./game.js";
import type { Compiled, Live } from "./houserules_js.js";
import { checkOptions, whole } from "./options.js";
import type { Comparison, Odds, Solution, Tests, Tuning, Verification } from "./reports.js";
import type { Explanation, Value } from "./steps.js";
import { ask, type OptionsOf } from "./study.js";

/** An `input` or a `param`. */
export interface Declaration {
  name: string;
  /** As a script writes it, like `[Throw; 3]`. */
  type: string;
  required: boolean;
  /** The comment above it. */
  doc?: string;
}

export interface CompileOptions {
  /** Other values for the script's params. */
  params?: Record<string, unknown>;
  /** What errors call the script, and where its `use` paths start. */
  path?: string;
  /** The files that it may `use`, by path. Without them it can read nothing. */
  files?: Files;
}

export interface RunOptions {
  seed?: number | bigint;
  maxSteps?: number | bigint;
  /** In bytes. */
  maxMemory?: number | bigint;
  /** Hears of doubtful input, such as a misspelt key. By default that goes to `console.warn`. */
  onWarning?: (warning: Problem) => void;
}

export type ResumeOptions = Pick<RunOptions, "maxSteps" | "maxMemory">;

type Description = Pick<Rules, "inputs" | "params" | "warnings">;

/** A compiled script. */
export class Rules {
  /** In declared order. */
  readonly inputs: readonly Declaration[];
  readonly params: readonly Declaration[];
  /** What is doubtful in the script, though it compiles. */
  readonly warnings: readonly Problem[];
  readonly #script: Script;

  /** @internal */
  constructor(script: Script) {
    const described = script.use((compiled) => compiled.describe() as Description);
    this.inputs = described.inputs;
    this.params = described.params;
    this.warnings = described.warnings;
    this.#script = script;
  }

  /**
   * Runs the script. If it has one input, `input` is that value. Otherwise it is an array of the
   * inputs in order, or an object of them by name. A string stands for anything with a notation.
   */
  run(input?: unknown, options?: RunOptions): Value {
    const json = this.#encode(input);
    return this.#call(options, (compiled) => compiled.run(json) as Value);
  }

  /** Runs the script, and tells which rules fired and what they changed. An error has the `steps` until then. */
  explain(input?: unknown, options?: RunOptions): Explanation {
    const json = this.#encode(input);
    return this.#call(options, (compiled) => compiled.explain(json) as Explanation);
  }

  /**
   * Runs the script on each input, and gives each result or error in order. The draws of a run
   * depend only on the seed and its position, as in `houserules batch`.
   */
  runMany(inputs: Iterable<unknown>, options?: RunOptions): (Value | RulesError)[] {
    if (typeof inputs !== "object" || inputs === null || !(Symbol.iterator in inputs) || inputs instanceof Map) {
      throw simpleError("usage", "one-input", "`runMany` takes a list of inputs; for one, use `run`");
    }
    const unreadable = new Map<number, RulesError>();
    const texts = Array.from(inputs, (input, index) => {
      try {
        return this.#encode(input) ?? "";
      } catch (error) {
        if (!(error instanceof RulesError)) throw error;
        unreadable.set(index, error);
        return "";
      }
    });
    const outcomes = this.#call(options, (compiled) => compiled.run_many(texts) as [Value, Failure?][]);
    return outcomes.map(
      ([result, failure], index) =>
        unreadable.get(index) ?? (failure ? new RulesError(failure) : result),
    );
  }

  /** Starts a live game, and runs it to its first pause. The limits apply to each move. */
  start(input?: unknown, options?: RunOptions): Game {
    const json = this.#encode(input);
    return this.#open(options, (compiled) => compiled.start(json));
  }

  /** Goes on with a game from its `save()`, which may be of an earlier version of the script. */
  resume(save: string, options?: ResumeOptions): Game {
    if (typeof save !== "string") {
      throw simpleError("usage", "save-not-text", "a save must be a string, as `save()` gives it");
    }
    if (options !== undefined) checkOptions(options, ["maxSteps", "maxMemory"]);
    return this.#open(options, (compiled) => compiled.resume(save));
  }

  /** Runs the script's `test` lines. */
  test(options?: OptionsOf<"test">): Tests {
    return ask(this.#script, "test", options, (asking) => asking.test());
  }

  /** Looks for an input or draw that breaks an `invariant` or `ensure`, or makes a run fail. */
  verify(options?: OptionsOf<"verify">): Verification {
    return ask(this.#script, "verify", options, (asking) => asking.verify());
  }

  /** Finds the inputs on which another script has another result. */
  diff(other: Rules, options?: OptionsOf<"diff">): Comparison {
    if (!(other instanceof Rules)) {
      throw simpleError("usage", "bad-option", "`diff` takes other rules, as `withParams` gives them");
    }
    return ask(this.#script, "diff", options, (asking) => {
      other.#script.use((compiled) => asking.against(compiled));
      return asking.diff();
    });
  }

  /** How likely each result is, over chance and over the inputs that are not given. */
  odds(input?: unknown, options?: OptionsOf<"odds">): Odds {
    const json = this.#encode(input) ?? "";
    return ask(this.#script, "odds", options, (asking) => asking.odds(json));
  }

  /** The goal's value under best play, and that of each move at the first open choice. */
  solve(input?: unknown, options?: OptionsOf<"solve">): Solution {
    const json = this.#encode(input) ?? "";
    return ask(this.#script, "solve", options, (asking) => asking.solve(json));
  }

  /** Which of these values of a param or input has the mean nearest to the target. */
  tune(
    { vary, values, target }: { vary: string; values: Iterable<unknown>; target: number },
    input?: unknown,
    options?: OptionsOf<"tune">,
  ): Tuning {
    if (typeof vary !== "string" || typeof values !== "object" || typeof target !== "number") {
      throw simpleError("usage", "bad-option", "`tune` takes `{ vary: NAME, values: [...], target: NUMBER }`");
    }
    const json = this.#encode(input) ?? "";
    const how = { words: this.#script.words, allowsGaps: false };
    const words = Array.from(values, (value) => (typeof value === "string" ? value : encode(value, how)));
    return ask(this.#script, "tune", options, (asking) => asking.tune(json, vary, words, target));
  }

  /** The same script with other values for some params. */
  withParams(params: Record<string, unknown>): Rules {
    return new Rules(this.#script.withParams(encode(params, { words: this.#script.words, allowsGaps: false })));
  }

  /** Gives back the engine's memory now, and not when this object is collected. A later call compiles again. */
  free(): void {
    this.#script.free();
  }

  #encode(input: unknown): string | undefined {
    return input === undefined ? undefined : encode(input, { words: this.#script.words, allowsGaps: true });
  }

  #open(options: RunOptions | undefined, open: (compiled: Compiled) => Live): Game {
    const settings = settingsOf(options);
    const prepared = (compiled: Compiled): Compiled => {
      compiled.prepare(...settings);
      return compiled;
    };
    const openings = {
      start: (compiled: Compiled) => open(prepared(compiled)),
      resume: (compiled: Compiled, save: string) => prepared(compiled).resume(save),
    };
    return new Game(this.#script, openings, this.#call(options, open));
  }

  #call<T>(options: RunOptions | undefined, call: (compiled: Compiled) => T): T {
    const settings = settingsOf(options);
    const [result, warnings] = this.#script.use((compiled) => {
      compiled.prepare(...settings);
      return [call(compiled), (compiled.input_warnings() ?? []) as Problem[]] as const;
    });
    for (const warning of warnings) {
      (options?.onWarning ?? warnOnConsole)(warning);
    }
    return result;
  }
}

/** Compiles a script, or throws a `RulesError` with all that is wrong in it. */
export function compile(source: string, options: CompileOptions = {}): Rules {
  checkOptions(options, ["params", "path", "files"]);
  if (typeof source !== "string") {
    throw simpleError("usage", "source-not-text", "the script must be a string");
  }
  const { params, path = "script.rules", files = {} } = options;
  if (typeof path !== "string") {
    throw simpleError("usage", "bad-option", "`path` must be a string");
  }
  const rules = new Rules(Script.load(path, source, reader(files)));
  if (params === undefined) return rules;
  try {
    return rules.withParams(params);
  } finally {
    rules.free();
  }
}

function settingsOf(options: RunOptions | undefined): [seed: bigint, steps?: bigint, memory?: bigint] {
  if (options !== undefined) {
    checkOptions(options, ["seed", "maxSteps", "maxMemory", "onWarning"]);
  }
  const seed = whole("seed", options?.seed) ?? 0n;
  return [seed, whole("maxSteps", options?.maxSteps), whole("maxMemory", options?.maxMemory)];
}

function warnOnConsole({ message, help }: Problem): void {
  console.warn(`houserules: ${message}${help ? `; ${help}` : ""}`);
}
