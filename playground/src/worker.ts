// The only place where a script runs. The page ends this worker to cancel it.

import { Draft, format, initSync } from "../generated/houserules_playground.js";
import { MAIN, readFile, resolve } from "./files.ts";
import { LiveGame, problemOf } from "./match.ts";
import { summary } from "./odds/summary.ts";
import { simpleProblem } from "./protocol.ts";
import type * as Protocol from "./protocol.ts";
import { cut, line, parseCut, shown, shownJson } from "./shown.ts";
import { fieldOf, readJson, type Value } from "./value.ts";

/** In milliseconds. A progress bar needs no more. */
const PROGRESS_INTERVAL = 100;

const MAX_STEPS = 5_000_000_000n;
const FEW_STEPS = 30_000_000n;

const reply = (message: Protocol.Reply): void => postMessage(message);

/** By number: each work that the engine has a draft of, and the paths that it has asked for. */
const shelves = new Map<number, { work: Protocol.Work; paths: Set<string> }>();
let lastShelf = 0;

function findFile(number: number, from: string, relative: string): string[] {
  const [shelf, path] = [shelves.get(number), resolve(from, relative)];
  if (shelf === undefined || path === MAIN) return [];
  if (path === `${shelf.work.name}.rules`) return [path, shelf.work.source];
  shelf.paths.add(path);
  const text = readFile(shelf.work, path);
  return text === undefined ? [] : [path, text];
}

/** `ask` also gets the paths of the files that the script has wanted so far. */
function about<T>(work: Protocol.Work, ask: (draft: Draft, paths: Set<string>) => T): T {
  const [number, paths] = [++lastShelf, new Set<string>()];
  shelves.set(number, { work, paths });
  const draft = new Draft(`${work.name}.rules`, work.source, number);
  try {
    for (const [name, text] of Object.entries(work.inputs)) draft.set_input(name, text);
    return ask(draft, paths);
  } finally {
    shelves.delete(number);
    release(draft);
  }
}

function release(draft: Draft): void {
  try {
    draft.free();
  } catch {
    // After a crash it is still borrowed, and the crash is what should be reported.
  }
}

const inputProblems = (draft: Draft) => parseCut(draft.read_inputs()) as Protocol.InputProblem[];

const areRead = (problems: Protocol.InputProblem[]): boolean =>
  problems.every(({ problem }) => problem.severity === "warning");

/** The engine gives a result as a text of JSON. */
function endingOf(given: { result: string } | Protocol.Failure): Protocol.Ending {
  if ("result" in given) return { kind: "result", value: shownJson(given.result) };
  return { ...given, problem: parseCut(JSON.stringify(given.problem)) as Protocol.Problem };
}

type Given = Parameters<typeof endingOf>[0];

/** Nothing if the inputs are kept and cannot be read. */
function oddsOf(work: Protocol.Work, keepsInputs: boolean, isThorough: boolean): Value | undefined {
  return about(work, (draft) =>
    keepsInputs && !areRead(inputProblems(draft))
      ? undefined
      : readJson(draft.odds(keepsInputs, isThorough)),
  );
}

/** Those of the script before an edit, at each depth of search. They outlast a slider's moves. */
const oddsBefore = new Map<boolean, { key: string; odds: Value | undefined }>();

function earlierOdds(work: Protocol.Work, keepsInputs: boolean, isThorough: boolean) {
  const key = JSON.stringify([work.source, work.files, keepsInputs && work.inputs]);
  if (oddsBefore.get(isThorough)?.key !== key) {
    let odds;
    try {
      odds = oddsOf(work, keepsInputs, isThorough);
    } catch (thrown) {
      // What was wrong before the edit must not hide the odds after it.
      if (typeof thrown !== "string") throw thrown;
    }
    oddsBefore.set(isThorough, { key, odds });
  }
  return oddsBefore.get(isThorough)?.odds;
}

let live: { key: string; game: LiveGame } | undefined;

/** The same one for as long as the work is the same, so that it is solved only once. */
function liveGame(work: Protocol.Work): LiveGame | undefined {
  const [key, seed] = [JSON.stringify(work), BigInt(work.seed)];
  if (live?.key === key) return live.game;
  live?.game.free();
  live = undefined;
  const match = about(work, (it) => (areRead(inputProblems(it)) ? it.start(seed) : undefined));
  live = match && { key, game: new LiveGame(match, seed) };
  return live?.game;
}

const answers: Protocol.Questions = {
  play: (work, moves, viewer) => liveGame(work)?.standing(moves, viewer),
  advice: (work, moves) => liveGame(work)?.advice(moves) ?? { moves: [] },
  outline: (work) =>
    about(work, (draft, paths) => ({
      ...(JSON.parse(draft.outline()) as Protocol.Outline),
      files: [...paths].sort(),
    })),
  format,
  run: (work, isPatient) =>
    about(work, (draft) => {
      const problems = inputProblems(draft);
      const ending: Protocol.Ending = areRead(problems)
        ? endingOf(
            JSON.parse(draft.run(BigInt(work.seed), isPatient ? MAX_STEPS : FEW_STEPS)) as Given,
          )
        : { kind: "unread" };
      return { ending, inputProblems: problems };
    }),
  trace: (work, first) =>
    about(work, (draft) => parseCut(draft.trace(BigInt(work.seed), first)) as Protocol.Trace),
  tests(work) {
    const found = JSON.parse(about(work, (draft) => draft.tests())) as Protocol.Tests;
    const tests = found.tests.map(({ result, message, ...test }) => ({
      ...test,
      result: result && line(readJson(result)).text,
      message: message && cut(message),
    }));
    return { ...found, tests };
  },
  odds(work, before, keepsInputs, isThorough) {
    const found = oddsOf(work, keepsInputs, isThorough);
    if (found === undefined) return undefined;
    const earlier = before && earlierOdds(before, keepsInputs, isThorough);
    return { ...summary(found, earlier), arbitrary: fieldOf(found, "arbitrary") as string[] };
  },
  difference(before, edited, isThorough) {
    const json = about(before, (old) => about(edited, (it) => it.difference(old, isThorough)));
    const { smallest: it, ...found } = JSON.parse(json) as Omit<Protocol.Difference, "smallest"> & {
      smallest?: Pick<Protocol.Case, "inputs" | "seed" | "rule"> & {
        values: string;
        before: Given;
        after: Given;
      };
    };
    const smallest = it && {
      ...it,
      values: shown(readJson(it.values)).fields ?? [],
      before: endingOf(it.before),
      after: endingOf(it.after),
    };
    return { ...found, smallest };
  },
};

let lastReport = 0;

Object.assign(globalThis, {
  findFile,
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
      reply({ problem: problemOf(thrown), hasCrashed: false });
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
