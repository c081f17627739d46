// Odds and differences. They are worked out only for the tab in view: quickly, and then thoroughly.

import { byId, fill } from "./dom.ts";
import { pause, type Ask, type Lane } from "./lane.ts";
import type { Difference, Inputs, Outline, Work } from "./protocol.ts";
import { showDifference, showNoEdit, type Pair } from "./views/difference.ts";
import { showNoOdds, showOdds } from "./views/odds.ts";
import { isSameScript } from "./work.ts";

/** In milliseconds. A thorough search is not worth starting while a slider still moves. */
const SEARCH_PAUSE = 250;

type Kind = "odds" | "changes";

/** A script that compiles, and the version that it is compared with. */
export interface Subject {
  work: Work;
  outline: Outline;
  baseline: Work;
  /** The baseline is later than the script as it was opened. */
  isRebased: boolean;
}

export interface SearchEvents {
  tryCase(inputs: Inputs, seed: string | undefined): void;
  compareFromHere(): void;
  /** Asks for `search` to be called anew. */
  again(): void;
}

const scriptOf = ({ source, files }: Work) => [source, files];

export class Searches {
  readonly #lanes: Record<Kind, Lane>;
  readonly #events: SearchEvents;
  /** What the user chose. Otherwise the inputs are kept if the script draws by chance. */
  #keepsInputs?: boolean;
  /** What the search for changes found, and how both versions end on the present input. */
  #changes: { found?: Difference; here?: Pair } = {};
  /** What the finished search in each tab was about. */
  readonly #searched = new Map<Kind, string>();

  constructor(lanes: Record<Kind, Lane>, events: SearchEvents) {
    this.#lanes = lanes;
    this.#events = events;
  }

  reset(): void {
    this.#keepsInputs = undefined;
    this.#searched.clear();
    this.#changes = {};
    for (const id of ["odds-view", "changes-view"]) fill(byId(id));
  }

  /** For when either version of the script has changed. */
  forgetChanges(): void {
    this.#changes = {};
    this.#searched.delete("changes");
  }

  showPresent(here: Pair | undefined): void {
    this.#changes.here = here;
    if (here) this.#showChanges();
  }

  search(tab: string, subject: Subject | undefined): void {
    this.#lanes.odds.clear();
    this.#lanes.changes.clear();
    if (subject === undefined) return;
    if (tab === "odds") this.#odds(subject);
    if (tab === "changes") this.#differences(subject);
  }

  #odds({ work, outline, baseline }: Subject): void {
    const keepsInputs = this.#keepsInputs ?? outline.hasChance;
    const keep = (wanted: boolean): void => {
      this.#keepsInputs = wanted;
      this.#events.again();
    };
    const scope = { keepsInputs, keep: outline.inputs.length > 0 ? keep : undefined };
    const before = isSameScript(work, baseline) ? undefined : { ...baseline, inputs: work.inputs };
    const about = [scriptOf(work), before && scriptOf(before), keepsInputs && work.inputs];
    this.#look("odds", about, async (ask, isThorough) => {
      const odds = await ask("odds", work, before, keepsInputs, isThorough);
      if (odds === undefined) showNoOdds(scope);
      else showOdds(odds, scope);
      return [odds?.runs, odds?.unexplored, odds?.before?.runs].every((it) => it === undefined);
    });
  }

  #differences({ work, baseline, isRebased }: Subject): void {
    if (isSameScript(work, baseline)) return showNoEdit(isRebased);
    this.#look("changes", scriptOf(work), async (ask, isThorough) => {
      const found = await ask("difference", baseline, work, isThorough);
      this.#changes.found = found;
      this.#showChanges();
      return found.isExhaustive;
    });
  }

  /** `look` tells whether a harder one could find no more. */
  #look(
    kind: Kind,
    about: unknown,
    look: (ask: Ask, isThorough: boolean) => Promise<boolean>,
  ): void {
    const key = JSON.stringify(about);
    if (this.#searched.get(kind) === key) return;
    this.#searched.delete(kind);
    this.#lanes[kind].start(async (ask) => {
      byId(`${kind}-panel`).classList.add("stale");
      const isFinal = await look(ask, false);
      byId(`${kind}-panel`).classList.remove("stale");
      if (!isFinal) await pause(SEARCH_PAUSE).then(() => look(ask, true));
      this.#searched.set(kind, key);
    });
  }

  #showChanges(): void {
    const { found, here } = this.#changes;
    if (found) showDifference(found, here, this.#events);
  }
}
