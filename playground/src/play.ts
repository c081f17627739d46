// The Play tab's game: the moves so far, and which sides the engine takes.

import { pause as wait, type Lane } from "./lane.ts";
import type { Advice, Outline, Pause, Problem, Standing, Work } from "./protocol.ts";
import { clearPlay, showNoPlay, showPlay } from "./views/play.ts";
import type { Places } from "./views/problem.ts";

/** In milliseconds: long enough to see one's own move before the answer to it. */
const THINKING = 300;

interface Move {
  json: string;
  isEngines: boolean;
}

const playerOf = (pause: Pause): string | undefined => ("rule" in pause ? pause.player : undefined);

export class Play {
  readonly #lane: Lane;
  readonly #places: Places;
  /** Only while the tab is in view, and the script compiles. */
  #subject?: { work: Work; outline: Outline };
  /** An edit of the script keeps them, so some may no longer be legal. */
  #moves: Move[] = [];
  /** The inputs and the seed that they were made on. */
  #deal = "";
  /** Those who have had a move, the first to move first. */
  #players: string[] = [];
  /** Whether the engine takes a side, where the user has said. */
  readonly #sides = new Map<string, boolean>();
  #showsValues = false;
  /** Those of the engine's last move, if that came from an estimate. */
  #playouts?: number;

  constructor(lane: Lane, places: Places) {
    this.#lane = lane;
    this.#places = places;
  }

  reset(): void {
    [this.#moves, this.#players, this.#showsValues] = [[], [], false];
    this.#sides.clear();
    clearPlay();
  }

  show(subject: { work: Work; outline: Outline } | undefined): void {
    [this.#subject, this.#playouts] = [subject, undefined];
    if (subject === undefined) return this.#lane.clear();
    const deal = JSON.stringify([subject.work.inputs, subject.work.seed]);
    if (deal !== this.#deal) [this.#deal, this.#moves, this.#players] = [deal, [], []];
    this.#advance();
  }

  /** Unless the user has said otherwise, it takes every side but the first. */
  #isEngine(player: string | undefined, outline: Outline): boolean {
    if (player === undefined || !outline.hasOpponent || !outline.isSolvable) return false;
    return this.#sides.get(player) ?? player !== this.#players[0];
  }

  /** Makes the move that is `wanted`, if it is legal, and then the engine's. */
  #advance(wanted?: { json: string } | "best"): void {
    if (this.#subject === undefined) return;
    const { work, outline } = this.#subject;
    if (!outline.hasChoices) return (this.#lane.clear(), showNoPlay("choices"));
    this.#lane.start(async (ask) => {
      const jsonOf = (moves: Move[]): string[] => moves.map((it) => it.json);
      const reach = async (moves: Move[]): Promise<Standing | undefined> => {
        // A view may hide things, so it is a person's: the one to move, or the last who did.
        const found = await ask("play", work, jsonOf(moves), moves.length);
        const player = found && playerOf(found.pause);
        if (player !== undefined && !this.#players.includes(player)) this.#players.push(player);
        if (!found || ("rule" in found.pause && !this.#isEngine(player, outline))) return found;
        const viewer = moves.slice(0, found.made).findLastIndex((it) => !it.isEngines);
        const isWatched = this.#known(outline).every((it) => this.#isEngine(it, outline));
        if (viewer < 0 && !isWatched && player !== undefined) return { ...found, view: undefined };
        return ask("play", work, jsonOf(moves), viewer < 0 ? Math.max(0, found.made - 1) : viewer);
      };
      let standing = await reach(this.#moves);
      let refusal: Problem | undefined;
      while (standing !== undefined) {
        const made = this.#moves.slice(0, standing.made);
        const isEngines = this.#isEngine(playerOf(standing.pause), outline);
        const isAsked = "rule" in standing.pause && (isEngines || wanted !== undefined);
        if (!isAsked || refusal) {
          this.#draw(standing, outline, { refusal });
          if (this.#showsValues && outline.isSolvable && "rule" in standing.pause && !isEngines)
            this.#draw(standing, outline, {
              refusal,
              advice: await ask("advice", work, jsonOf(made)),
            });
          return;
        }
        let json = typeof wanted === "object" && !isEngines ? wanted.json : undefined;
        if (json === undefined) {
          this.#draw(standing, outline, { isThinking: true });
          const [advice] = await Promise.all([ask("advice", work, jsonOf(made)), wait(THINKING)]);
          this.#playouts = advice.playouts;
          json = advice.moves[0]?.json ?? "null";
        }
        const tried = [...made, { json, isEngines }];
        const next = await reach(tried);
        if (next?.made === tried.length) [this.#moves, standing] = [tried, next];
        else refusal = next?.problem;
        wanted = undefined;
      }
      showNoPlay("inputs");
    });
  }

  #known(outline: Outline): string[] {
    return [...new Set([...outline.players, ...this.#players])];
  }

  #draw(
    standing: Standing,
    outline: Outline,
    state: { refusal?: Problem; advice?: Advice; isThinking?: boolean },
  ): void {
    const made = this.#moves.slice(0, standing.made);
    const lastOwn = made.findLastIndex((it) => !it.isEngines);
    const then = (change: () => unknown) => (): void => (change(), this.#advance());
    const sides = outline.hasOpponent && outline.isSolvable ? this.#known(outline) : [];
    showPlay({
      ...standing,
      ...state,
      places: this.#places,
      isCutShort: standing.made < this.#moves.length,
      playouts: state.advice ? state.advice.playouts : this.#playouts,
      sides: sides.map((player) => {
        const isEngine = this.#isEngine(player, outline);
        return { player, isEngine, toggle: then(() => this.#sides.set(player, !isEngine)) };
      }),
      play: (json) => this.#advance({ json }),
      undo: lastOwn < 0 ? undefined : then(() => (this.#moves = made.slice(0, lastOwn))),
      restart: then(() => (this.#moves = [])),
      help: outline.isSolvable
        ? {
            showsValues: this.#showsValues,
            toggle: then(() => (this.#showsValues = !this.#showsValues)),
            playBest: () => this.#advance("best"),
          }
        : undefined,
    });
  }
}
