// Calls a function of a file on each line of JSON arguments, and prints what it returns as JSON.

// Under `node -e`, what is declared outside a block would be seen by the solution.
{
  const fs = require("node:fs");
  const vm = require("node:vm");
  const { createRequire, isBuiltin } = require("node:module");
  const { pathToFileURL } = require("node:url");

  // houserules knows these codes, and takes the last line of standard error as the reason.
  const FAILED = 70;
  const CANNOT_LOAD = 71;

  const [path, name] = process.argv.slice(1);
  const requireBeside = createRequire(require("node:path").resolve(path));
  const [cases, answers] = [process.stdin, process.stdout];

  // The solution cannot print among the answers.
  Object.defineProperty(process, "stdout", { value: process.stderr });
  globalThis.console = new console.Console(process.stderr);
  // Node would queue what a pipe cannot take at once, and lose it in a stall or a crash.
  for (const stream of [answers, process.stderr]) stream._handle?.setBlocking?.(true);

  /** @type {(code: number, reason: string) => never} */
  const end = (code, reason) => {
    process.stderr.write(`\n${reason}\n`);
    process.exit(code);
  };

  /** @type {(code: number, subject: string, error: any) => never} */
  const blame = (code, subject, error) => {
    const isOwn = (/** @type {string} */ line) => line.includes(`${path}:`);
    const stack = String(error?.stack ?? error).split("\n");
    const shown = stack.filter((line) => isOwn(line) || !line.startsWith("    at "));
    process.stderr.write(`${shown.join("\n")}\n`);
    const line = stack.find(isOwn)?.match(/:(\d+)(:\d+\)?)?$/)?.[1];
    const said = String(error).split("\n")[0].slice(0, 200);
    end(code, `${subject} threw ${said}${line ? `, at ${path}:${line}` : ""}`);
  };

  /** @type {<T>(code: number, subject: string, work: () => T) => T} */
  const attempt = (code, subject, work) => {
    try {
      return work();
    } catch (error) {
      return blame(code, subject, error);
    }
  };

  /** @type {(source: string) => Function} */
  const compile = (source) => {
    const asFunction = (/** @type {string} */ body) =>
      vm.compileFunction(body, ["require", "module", "exports", "$imported"], { filename: path });
    // By itself first, so that a syntax error points into the file.
    asFunction(source);
    return asFunction(`${source}\n;return typeof ${name} === "function" ? ${name} : undefined;`);
  };

  /**
   * `JSON.stringify` refuses a BigInt, and would turn a NaN or a Set into something else.
   * @type {(value: any) => string}
   */
  const toJson = (value) => {
    if (typeof value === "bigint") return String(value);
    if (typeof value === "number" && !Number.isFinite(value)) {
      end(FAILED, `what \`${name}\` returned cannot be written as JSON: it holds ${value}`);
    }
    if (value === null || typeof value !== "object") return JSON.stringify(value) ?? "null";
    if (value instanceof Set) value = [...value].sort((a, b) => Number(a > b) - Number(a < b));
    if (Symbol.iterator in value && !(value instanceof Map)) {
      return `[${Array.from(value, toJson)}]`;
    }
    const entries = value instanceof Map ? [...value] : Object.entries(value);
    return `{${entries.map(([key, item]) => `${JSON.stringify(String(key))}:${toJson(item)}`)}}`;
  };

  /** What the file imports, by the names that it gives. @type {Record<string, any>} */
  const imported = {};

  /**
   * A module cannot be run twice, so it becomes the body of a function. Lines stay where they are.
   * @type {(source: string) => string}
   */
  const withoutModuleSyntax = (source) => {
    const blank = (/** @type {string} */ text) => text.replace(/./g, " ");
    const statement = (/** @type {RegExp} */ words) =>
      new RegExp(`(?<=^[ \\t]*|; *)${words.source}`, "gm");
    const imports = /import\b\s*(?:([\w$*{},\s]+?)\s*from\s*)?(["'])(.+?)\2(\s*with\s*\{.*?\})?/;
    const declarations = /export\s+(default\s+(?=function\s+[\w$])|(?=function|const|let|var|class))/;
    /** @type {(whole: string, names: string | undefined, quote: string, from: string) => string} */
    const declare = (whole, names, _, from) => {
      imported[from] = undefined;
      const patterns = (names?.match(/\{[^}]*\}|[^,{\s][^,{]*/g) ?? []).map((part) => {
        if (part.startsWith("{")) return part.replace(/\s+as\s+/g, ": ");
        return part.startsWith("*") ? part.replace(/^\*\s*as\s/, "") : `{ default: ${part} }`;
      });
      const each = patterns.map((it) => `const ${it} = $imported[${JSON.stringify(from)}];`);
      return each.join("").replace(/\s+/g, " ") + whole.replace(/[^\n]/g, "");
    };
    /** @type {(whole: string, names: string) => string} */
    const expose = (_, names) =>
      `Object.assign(exports, {${names.replace(/([\w$]+) +as +([\w$]+)/g, "$2: $1")}})`;
    return source
      .replace(statement(imports), declare)
      .replace(statement(/export\s*\{([^}]*)\}/), expose)
      .replace(statement(declarations), blank)
      .replace(statement(/export\s+default\b/), "module.exports =")
      .replaceAll("import.meta", `(${JSON.stringify({ url: pathToFileURL(path) })})`);
  };

  /** @type {(from: string) => Promise<any>} */
  const load = async (from) => {
    if (from.endsWith(".json")) return { default: requireBeside(from) };
    return import(isBuiltin(from) ? from : pathToFileURL(requireBeside.resolve(from)).href);
  };

  const program = attempt(CANNOT_LOAD, path, () => {
    const source = fs.readFileSync(path, "utf8").replace(/^\uFEFF?(#!.*)?/, "");
    try {
      return compile(source);
    } catch {
      return compile(withoutModuleSyntax(source));
    }
  });

  /** @type {(line: string) => void} */
  const answer = (line) => {
    // A judge starts afresh for each case, and solutions count on that for their globals.
    /** @type {{ exports: any }} */
    const module = { exports: {} };
    const declared = attempt(CANNOT_LOAD, path, () =>
      program.call(module.exports, requireBeside, module, module.exports, imported),
    );
    const found = [declared, module.exports?.[name], module.exports, module.exports?.default];
    const solution = found.find((it) => typeof it === "function");
    if (!solution) end(CANNOT_LOAD, `${path} has no function \`${name}\``);
    const call = () => toJson(solution(...JSON.parse(line)));
    answers.write(`${attempt(FAILED, `\`${name}\``, call)}\n`);
  };

  Promise.all(Object.keys(imported).map(async (from) => (imported[from] = await load(from)))).then(
    () => require("node:readline").createInterface({ input: cases }).on("line", answer),
    (error) => blame(CANNOT_LOAD, path, error),
  );
}
