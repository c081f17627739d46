// The only place where a script runs. The page ends this worker to cancel it.

import type { Failure, Place } from "../../bindings/js/lib/errors.ts";
import {
  Compiled,
  Draft,
  format,
  initSync,
  max_memory,
} from "../generated/houserules_playground.js";
import { files } from "./library.ts";
import { partsOf, type Outcome } from "./parts.ts";
import { simpleProblem } from "./protocol.ts";
import type * as Protocol from "./protocol.ts";
import { cut, parseCut, shown } from "./shown.ts";

/** In milliseconds. A progress bar needs no more. */
const PROGRESS_INTERVAL = 100;

const reply = (message: Protocol.Reply): void => postMessage(message);

function about<T>(work: Protocol.Work, ask: (draft: Draft) => T): T {
  const draft = new Draft(
    `${work.name}.rules`,
    work.source,
    [...files.keys()],
    [...files.values()],
  );
  try {
    for (const [name, text] of Object.entries(work.inputs)) draft.set_input(name, text);
    return ask(draft);
  } finally {
    release(draft);
  }
}

function release(object: Draft | Compiled): void {
  try {
    object.free();
  } catch {
    // After a crash it is still borrowed, and the crash is what should be reported.
  }
}

const readInputs = (draft: Draft) => JSON.parse(draft.read_inputs()) as Protocol.Reading;

function rangeOf(place: Place, source: string): Protocol.Range {
  const lines = source.split("\n");
  const offset = (line: number, column: number): number =>
    [...lines.slice(0, line - 1), [...(lines[line - 1] ?? "")].slice(0, column - 1).join("")].join(
      "\n",
    ).length;
  return { from: offset(place.line, place.column), to: offset(place.endLine, place.endColumn) };
}

/** The result itself comes from the public binding, as it would in somebody's game. */
function finish(work: Protocol.Work, json: string): Protocol.Ending {
  const path = `${work.name}.rules`;
  const compiled = new Compiled(path, (wanted: string) =>
    wanted === path ? work.source : files.get(wanted),
  );
  try {
    compiled.prepare(BigInt(work.seed), undefined, max_memory());
    return { kind: "result", value: shown(compiled.run(json) as Protocol.Value) };
  } catch (thrown) {
    if (thrown instanceof Error) throw thrown;
    const { kind, problems } = thrown as Failure;
    const { place, ...first } = problems[0];
    const range = place?.file === path ? rangeOf(place, work.source) : undefined;
    const problem: Protocol.Problem = {
      ...first,
      message: cut(first.message),
      severity: "error",
      range,
    };
    return { kind: kind === "refused" || kind === "limit" ? kind : "failed", problem };
  } finally {
    release(compiled);
  }
}

const answers: Protocol.Questions = {
  outline: (work) => about(work, (draft) => JSON.parse(draft.outline()) as Protocol.Outline),
  format,
  run(work) {
    const { json, problems, hasChance } = about(work, readInputs);
    const isRead = problems.every(({ problem }) => problem.severity === "warning");
    return {
      ending: isRead ? finish(work, json) : { kind: "unread" },
      inputProblems: problems,
      hasChance,
    };
  },
  trace: (work) =>
    about(work, (draft) => parseCut(draft.trace(BigInt(work.seed))) as Protocol.Trace),
  tests: (work) => about(work, (draft) => parseCut(draft.tests()) as Protocol.Tests),
  odds: (work, wanted, isThorough) =>
    about(work, (draft) => {
      const keepsInputs = wanted ?? readInputs(draft).hasChance;
      const found = parseCut(draft.odds(keepsInputs, isThorough));
      const { results = [], ...odds } = found as Protocol.Odds & { results?: Outcome[] };
      return { ...odds, parts: partsOf(results), keepsInputs };
    }),
  difference(opened, edited, isThorough) {
    const json = about(opened, (before) =>
      about(edited, (after) => after.difference(before, isThorough)),
    );
    const { smallest: it, ...found } = JSON.parse(json) as Protocol.Difference;
    return { ...found, smallest: it && { ...it, before: cut(it.before), after: cut(it.after) } };
  },
};

let lastReport = 0;

Object.assign(globalThis, {
  reportProgress(progress: number | undefined): void {
    if (performance.now() - lastReport < PROGRESS_INTERVAL) return;
    lastReport = performance.now();
    reply({ progress });
  },
});

addEventListener("message", ({ data }: MessageEvent<Protocol.Request>) => {
  if ("engine" in data) {
    initSync({ module: data.engine });
    return;
  }
  try {
    reply({ answer: (answers[data.question] as (...given: unknown[]) => unknown)(...data.given) });
  } catch (thrown) {
    if (typeof thrown === "string") {
      reply({ problem: JSON.parse(thrown) as Protocol.Problem, hasCrashed: false });
      return;
    }
    console.error(thrown);
    const help =
      "the browser may be short of memory or stack; the `houserules` command has more of both";
    reply({
      problem: simpleProblem("engine-stopped", "the engine stopped unexpectedly", help),
      hasCrashed: true,
    });
  }
});
