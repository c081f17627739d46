// The entry for bundlers. Importing it does nothing: the host says where the engine is.

import { simpleError } from "./errors.js";
import start from "./houserules_js.js";
import { compile as compileStarted, type CompileOptions, type Rules } from "./rules.js";

export * from "./index.js";

/** The file `houserules/engine.wasm`: its address, the response to fetching it, its bytes, or its module. */
export type Engine = string | URL | Response | BufferSource | WebAssembly.Module;

let isStarted = false;

/** Starts the engine. Once it has started, further calls do nothing. */
export async function init(engine: Engine | Promise<Engine>): Promise<void> {
  if (isStarted) return;
  try {
    const given = await engine;
    if (!given) throw new Error("nothing was given");
    await start({ module_or_path: given });
  } catch (error) {
    const reason = error instanceof Error ? error.message : String(error);
    const message = `\`init\` needs the address or the bytes of \`houserules/engine.wasm\`: ${reason}`;
    throw simpleError("usage", "no-engine", message);
  }
  isStarted = true;
}

/** Compiles a script, or throws a `RulesError` with all that is wrong in it. */
export function compile(source: string, options?: CompileOptions): Rules {
  if (!isStarted) throw simpleError("usage", "not-started", "the engine has not started: `await init(…)` first");
  return compileStarted(source, options);
}
