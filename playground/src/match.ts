// A worker's side of a live game. The page holds the moves, so a worker that was ended loses nothing.

import type { Match } from "../generated/houserules_playground.js";
import { figure } from "./numbers.ts";
import type { Advice, Pause, Problem, Standing, Turn } from "./protocol.ts";
import { line, parseCut, shownJson } from "./shown.ts";
import { isDigits, readJson } from "./value.ts";

/** For each estimate. They take about a second in a small game. */
const PLAYOUTS = 2000;

/** Earlier turns are not sent to the page. */
const MAX_TURNS = 50;

const labelOf = (json: string): string => line(readJson(json)).text;

/** The engine throws a problem as a text of JSON. Anything else is a crash. */
export function problemOf(thrown: unknown): Problem {
  if (typeof thrown !== "string") throw thrown;
  return parseCut(thrown) as Problem;
}

function worth(json: string): string {
  const value = readJson(json);
  return isDigits(value) && /[.e]/.test(value.digits)
    ? figure(Number(value.digits))
    : line(value).text;
}

export class LiveGame {
  readonly #match: Match;
  readonly #seed: bigint;
  readonly #moves: string[] = [];
  /** One more than there are moves. */
  readonly #turns: Turn[] = [];
  /** It could not be solved within the limits, so that is not tried again. */
  #isLarge = false;

  constructor(match: Match, seed: bigint) {
    [this.#match, this.#seed] = [match, seed];
    this.#turns.push(this.#turn());
  }

  free(): void {
    this.#match.free();
  }

  /** Makes as many of `moves` as it can. The view is for whoever moved after `viewer` moves. */
  standing(moves: string[], viewer: number): Standing {
    let problem = this.#goTo(moves);
    let view;
    try {
      view = this.#match.view(viewer);
    } catch (thrown) {
      problem ??= problemOf(thrown);
    }
    return {
      made: this.#moves.length,
      problem,
      view: view === undefined ? undefined : shownJson(view),
      pause: this.#pause(),
      turns: this.#turns.slice(-MAX_TURNS),
    };
  }

  advice(moves: string[]): Advice {
    this.#goTo(moves);
    let found: string | undefined;
    try {
      if (!this.#isLarge) found = this.#match.advice(undefined, this.#seed);
    } catch (thrown) {
      if (!/^(step|memory)-limit$/.test(problemOf(thrown).code)) throw thrown;
      this.#isLarge = true;
    }
    found ??= this.#match.advice(PLAYOUTS, this.#seed);
    const all = JSON.parse(found) as { json: string; value?: string; why?: string }[];
    return {
      playouts: this.#isLarge ? PLAYOUTS : undefined,
      moves: all.map(({ json, value, why = "" }) => ({ json, worth: value ? worth(value) : why })),
    };
  }

  /** Tells why it did not get there. */
  #goTo(moves: string[]): Problem | undefined {
    let same = 0;
    while (same < this.#moves.length && this.#moves[same] === moves[same]) same++;
    this.#match.go_back_to(same);
    [this.#moves.length, this.#turns.length] = [same, same + 1];
    for (const json of moves.slice(same)) {
      const pause = this.#pause();
      try {
        this.#match.play(json);
      } catch (thrown) {
        return problemOf(thrown);
      }
      const player = "player" in pause ? pause.player : undefined;
      this.#moves.push(json);
      this.#turns.push({ ...this.#turn(), player, move: labelOf(json) });
    }
    return undefined;
  }

  #turn(): Turn {
    return parseCut(this.#match.steps()) as Turn;
  }

  #pause(): Pause {
    type Given = { rule: string; player?: string; moves: string[]; moreMoves: number };
    const given = JSON.parse(this.#match.pause()) as Given | { result: string };
    if ("result" in given) return { result: shownJson(given.result) };
    const moves = given.moves.map((json) => ({ json, label: labelOf(json) }));
    return { ...given, player: given.player && labelOf(given.player), moves };
  }
}
