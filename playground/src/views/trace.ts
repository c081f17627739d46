// The run, step by step. The chosen step lights its rule and marks its moment on the plot.

import { button, byId, fill, h } from "../dom.ts";
import { count } from "../numbers.ts";
import type { Moment, Range, Row, Trace } from "../protocol.ts";
import { Plot } from "./plot.ts";
import { phrasesView, rulesView } from "./row.ts";

/** Only this many rows around the chosen one are in the page at a time. */
const WINDOW = 120;

/** A worker is asked for rows from this far before the chosen one. It gives twice as many. */
const REACH = 500;

const PAGE = 10;

const MOVES = new Map([
  ["ArrowUp", -1],
  ["ArrowLeft", -1],
  ["ArrowDown", 1],
  ["ArrowRight", 1],
  ["PageUp", -PAGE],
  ["PageDown", PAGE],
  ["Home", -Infinity],
  ["End", Infinity],
]);

const EMPTY: Trace = {
  moments: [],
  rows: [],
  first: 0,
  isCut: false,
  series: [],
  isPartial: false,
};

export interface TraceEvents {
  light(ranges: Range[], reveals: boolean): void;
  /** Asks for `turnTo` to be called with the rows from `first`. */
  fetch(first: number): void;
}

function rowView(
  row: Row,
  index: number,
  moment: Moment | undefined,
  hasTicks: boolean,
): HTMLElement {
  return h(
    "div",
    {
      class: "row",
      role: "option",
      id: `step-${index}`,
      "data-index": index,
      "aria-selected": "false",
    },
    h(
      "span",
      { class: "when" },
      hasTicks ? row.ticks : row.rules.length > 0 && String(moment?.step),
    ),
    rulesView(row, index === 0 ? "start" : "then"),
    phrasesView(row),
  );
}

export class TraceView {
  readonly #list = byId("steps");
  readonly #scrubber = byId<HTMLInputElement>("scrubber");
  readonly #plot = new Plot((index) => this.#choose(index, true));
  readonly #events: TraceEvents;
  #trace = EMPTY;
  #chosen = 0;
  /** The first row that is in the page. */
  #first = 0;

  constructor(events: TraceEvents) {
    this.#events = events;
    byId("previous").addEventListener("click", () => this.#choose(this.#chosen - 1, true));
    byId("next").addEventListener("click", () => this.#choose(this.#chosen + 1, true));
    this.#scrubber.addEventListener("input", () =>
      this.#choose(this.#scrubber.valueAsNumber, true),
    );
    this.#list.addEventListener("click", ({ target }) => {
      const index = (target as Element).closest<HTMLElement>(".row")?.dataset.index;
      if (index !== undefined) this.#choose(Number(index), true);
    });
    this.#list.addEventListener("keydown", (event) => {
      const move = MOVES.get(event.key);
      if (move === undefined || event.altKey || event.metaKey) return;
      event.preventDefault();
      this.#choose(this.#chosen + move, true);
    });
  }

  /** The first of the rows that it would like to be given. */
  get firstWanted(): number {
    return Math.max(0, this.#chosen - REACH);
  }

  /** `before` is the run of the script before the edit. */
  show(trace: Trace, before?: Trace): void {
    this.#trace = trace;
    this.#scrubber.max = String(Math.max(0, trace.moments.length - 1));
    this.#plot.show(trace);
    this.compareWith(before);
    this.#drawRows();
    this.#choose(this.#chosen, false);
  }

  compareWith(before: Trace | undefined): void {
    this.#plot.compareWith(before);
  }

  /** Takes other rows of the same run. */
  turnTo({ rows, first }: Trace): void {
    this.#trace = { ...this.#trace, rows, first };
    this.#drawRows();
    // The run may have changed meanwhile, and then the new one is on its way.
    if (rows[this.#chosen - first] || first !== this.firstWanted) this.#choose(this.#chosen, true);
  }

  reset(): void {
    this.#chosen = 0;
    this.#plot.reset();
    this.show(EMPTY);
  }

  #drawRows(): void {
    const { moments, rows, first, isCut } = this.#trace;
    const last = first + rows.length;
    this.#first = Math.max(first, Math.min(this.#chosen - WINDOW / 2, last - WINDOW));
    const end = Math.min(this.#first + WINDOW, last);
    const hasTicks = moments.some((it) => it.tick !== undefined);
    const jump = (label: string, index: number) =>
      button(label, () => this.#choose(index, true), { class: "more", tabindex: -1 });
    const drawn = (row: Row, at: number) =>
      rowView(row, this.#first + at, moments[this.#first + at], hasTicks);
    const cut = `The run goes on. Only its first ${count(moments.at(-1)?.step ?? 0)} steps are shown.`;
    byId("when").textContent = hasTicks ? "Tick" : "Step";
    fill(
      this.#list,
      this.#first > 0 && jump("Earlier steps", this.#first - 1),
      ...rows.slice(this.#first - first, end - first).map(drawn),
      end < moments.length ? jump("Later steps", end) : isCut && h("p", { class: "more" }, cut),
    );
  }

  #choose(wanted: number, isByUser: boolean): void {
    const { moments, rows, first, isCut } = this.#trace;
    const index = (this.#chosen = Math.max(0, Math.min(wanted, moments.length - 1)));
    const row = rows[index - first];
    if (row && (index < this.#first || index >= this.#first + WINDOW)) this.#drawRows();
    const [step, steps] = [moments[index], moments.at(-1)].map((it) => count(it?.step ?? 0));
    const position = `Step ${step} of ${steps}${isCut ? "+" : ""}`;
    byId("position").textContent = position;
    byId("previous").ariaDisabled = String(index === 0);
    byId("next").ariaDisabled = String(index >= moments.length - 1);
    this.#scrubber.valueAsNumber = index;
    this.#scrubber.ariaValueText = [position, ...(row?.rules ?? []).map(({ name }) => name)].join(
      ", ",
    );
    this.#scrubber.style.setProperty("--share", String(index / Math.max(1, moments.length - 1)));
    this.#plot.mark(index, row);
    const ranges = (row?.rules ?? []).flatMap(({ range }) => range ?? []);
    this.#events.light(ranges, isByUser);
    this.#list.querySelector('[aria-selected="true"]')?.setAttribute("aria-selected", "false");
    this.#list.classList.toggle("waiting", row === undefined);
    if (row !== undefined) this.#select(byId(`step-${index}`));
    else if (moments.length > 0) this.#events.fetch(this.firstWanted);
  }

  #select(element: HTMLElement): void {
    element.ariaSelected = "true";
    this.#list.setAttribute("aria-activedescendant", element.id);
    const { offsetTop: top, offsetHeight: height } = element;
    const lowest = top + height - this.#list.clientHeight;
    this.#list.scrollTop = Math.min(top, Math.max(lowest, this.#list.scrollTop));
  }
}
