// Calls into the WebAssembly module, which is started anew if one of them never returned properly.
//
// The host's call stack is small and cannot be measured or grown. A script within every limit of
// the language can still exhaust it, and that leaves the module's memory in an unknown state.

import { RulesError, simpleError, type Failure } from "./errors.js";
import { __wbg_reset_state as restart, Compiled } from "./houserules_js.js";

/** How often the module has been started anew. What an earlier one compiled is gone. */
let restarts = 0;

/** Something in the module's memory. It is gone once it is freed, or the module is started anew. */
export class Handle<T extends { free(): void }> {
  #held: T;
  #restarts = restarts;

  constructor(held: T) {
    this.#held = held;
  }

  get(makeAgain: () => T): T {
    if (this.#restarts !== restarts) {
      this.#held = makeAgain();
      this.#restarts = restarts;
    }
    return this.#held;
  }

  free(): void {
    if (this.#restarts === restarts) this.#held.free();
    this.#restarts = -1;
  }
}

/** A compiled script, and how to compile it again. */
export class Script {
  /** Every word of its files. */
  readonly words: ReadonlySet<string>;
  readonly #compile: () => Compiled;
  readonly #compiled: Handle<Compiled>;

  private constructor(compile: () => Compiled, words: ReadonlySet<string>) {
    this.words = words;
    this.#compile = compile;
    this.#compiled = new Handle(guarded("script", compile));
  }

  static load(path: string, source: string, read: (path: string) => string | undefined): Script {
    const texts = new Map([[path, source]]);
    const readOnce = (wanted: string): string => {
      try {
        const text = texts.get(wanted) ?? read(wanted);
        if (typeof text !== "string") throw new Error("it is not among the `files`");
        texts.set(wanted, text);
        return text;
      } catch (error) {
        // eslint-disable-next-line @typescript-eslint/only-throw-error -- the engine takes the reason as text
        throw error instanceof Error ? error.message : String(error);
      }
    };
    const words = new Set<string>();
    const script = new Script(() => new Compiled(path, readOnce), words);
    for (const text of texts.values()) {
      for (const word of text.normalize().match(/\p{ID_Continue}+/gu) ?? []) words.add(word);
    }
    return script;
  }

  withParams(json: string): Script {
    return new Script(() => this.#current().with_params(json), this.words);
  }

  use<T>(call: (compiled: Compiled) => T): T {
    return guarded("limit", () => call(this.#current()));
  }

  free(): void {
    this.#compiled.free();
  }

  #current(): Compiled {
    return this.#compiled.get(this.#compile);
  }
}

function guarded<T>(kindIfTooDeep: "script" | "limit", call: () => T): T {
  try {
    return call();
  } catch (thrown) {
    if (!(thrown instanceof Error)) throw new RulesError(thrown as Failure);
    restart();
    restarts += 1;
    // Firefox has a name of its own for a full stack.
    if (thrown instanceof RangeError || thrown.name === "InternalError") {
      throw simpleError(kindIfTooDeep, "too-deep", "the script nests too deeply for this host's stack");
    }
    throw thrown;
  }
}
