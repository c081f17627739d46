// A game that the host plays one move at a time.

import { encode } from "./encode.js";
import { Handle, type Script } from "./engine.js";
import { RulesError } from "./errors.js";
import type { Compiled, Live } from "./houserules_js.js";
import type { Step, Value } from "./steps.js";

/** The names that a `choose` or `ask` binds, like `{ cell: 4 }`. */
export type Move = Record<string, Value>;

/** A legal move, and what it is worth. */
export interface Advice {
  move: Move;
  /**
   * The goal under best play from there on, with a `Bool` as 0 or 1. A move has none if the script
   * refuses it, or if its value rests on play that never ends.
   */
  value?: Value;
}

/** @internal */
export interface Openings {
  start: (compiled: Compiled) => Live;
  resume: (compiled: Compiled, save: string) => Live;
}

/** How to come to a position again if the module is started anew: from a save or the start, by moves. */
interface Way {
  save?: string;
  moves: readonly string[];
}

/** A way is cut short by a save once it has this many moves. */
const LONGEST_WAY = 256;

/** A live game, paused at a `choose` or `ask`, or over. A call that throws leaves it as it was. */
export class Game {
  readonly #script: Script;
  readonly #openings: Openings;
  readonly #live: Handle<Live>;
  #way: Way;
  #steps?: [Step[], boolean];

  /** @internal */
  constructor(script: Script, openings: Openings, live: Live, way: Way = { moves: [] }) {
    this.#script = script;
    this.#openings = openings;
    this.#live = new Handle(live);
    this.#way = way;
  }

  /** The rule that waits for a move, unless the game is over. */
  get rule(): string | undefined {
    return this.#use((live) => live.rule());
  }

  /** Whose move it is, if the rule has a `by`. */
  get player(): Value | undefined {
    return this.#use((live) => live.player() as Value | undefined);
  }

  /** The legal moves of a `choose`. An `ask` lists none. */
  get moves(): Move[] {
    return this.#use((live) => live.moves() as Move[]);
  }

  /** The type that an `ask` waits for, as a script writes it, like `0..`. */
  get asks(): string | undefined {
    return this.#use((live) => live.asks());
  }

  /** What fired on the way to this pause: since the last move, or since the start. */
  get steps(): Step[] {
    return this.#trace()[0];
  }

  /** Whether there were too many `steps` to keep, so that the last are missing. */
  get truncated(): boolean {
    return this.#trace()[1];
  }

  get over(): boolean {
    return this.#use((live) => live.is_over());
  }

  /** The script's result, once the game is over. */
  get result(): Value | undefined {
    return this.#use((live) => live.result() as Value | undefined);
  }

  /**
   * What the script's `view` shows to a player, by default the one whose move it is. Without a `view`
   * it is every `state` in scope, by name.
   */
  view(player?: unknown): Value {
    const json = player === undefined ? undefined : this.#encode(player);
    return this.#use((live) => live.view(json) as Value);
  }

  /**
   * Makes a move, runs to the next pause, and gives what fired. Where a move has one name, its bare
   * value will do. If it is not legal, the error names the clause that is false.
   */
  play(move: unknown): Step[] {
    const json = this.#encode(move);
    const way = this.#shortWay();
    this.#use((live) => live.play(json));
    this.#way = { save: way.save, moves: [...way.moves, json] };
    this.#steps = undefined;
    return this.steps;
  }

  /** The game as JSON text, for `resume` in any host and any later release. */
  save(): string {
    return this.#use((live) => live.save());
  }

  /** A game that goes its own way from here. It is cheap, so it serves for undo or for a search. */
  copy(): Game {
    const live = this.#use((live) => live.copy());
    return new Game(this.#script, this.#openings, live, this.#way);
  }

  /**
   * Each legal move with its value, the mover's best first. The script must have a goal and no `ask`.
   * What has been solved is kept with the rules, so only the first call is slow.
   */
  advice(): Advice[] {
    return this.#use((live) => live.advice() as Advice[]);
  }

  /** Gives back the engine's memory now, and not when this object is collected. It can still be used. */
  free(): void {
    this.#live.free();
  }

  #trace(): [Step[], boolean] {
    return (this.#steps ??= this.#use((live) => live.steps() as [Step[], boolean]));
  }

  #encode(value: unknown): string {
    return encode(value, { words: this.#script.words, allowsGaps: true });
  }

  #shortWay(): Way {
    if (this.#way.moves.length < LONGEST_WAY) return this.#way;
    try {
      return { save: this.save(), moves: [] };
    } catch (error) {
      // A game too large to save can still be played.
      if (error instanceof RulesError) return this.#way;
      throw error;
    }
  }

  #use<T>(call: (live: Live) => T): T {
    return this.#script.use((compiled) => call(this.#live.get(() => this.#replay(compiled))));
  }

  #replay(compiled: Compiled): Live {
    const { save, moves } = this.#way;
    const live = save === undefined ? this.#openings.start(compiled) : this.#openings.resume(compiled, save);
    for (const move of moves) live.play(move);
    return live;
  }
}
