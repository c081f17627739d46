// The run, step by step. The chosen step lights its rule and marks its moment on the plot.

import { button, byId, fill, h } from "../dom.ts";
import { count } from "../numbers.ts";
import type { Range, Row, Trace } from "../protocol.ts";
import { Plot } from "./plot.ts";

/** Only this many rows around the chosen one are in the page at a time. */
const WINDOW = 120;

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

const EMPTY: Trace = { rows: [], steps: 0, isCut: false, series: [] };

function rowView(row: Row, index: number, hasTicks: boolean): HTMLElement {
  const rules = row.rules.map(({ name }) => h("b", {}, row.depth > 0 ? `↳ ${name}` : name));
  for (const rule of rules) rule.style.paddingLeft = `${Math.max(0, row.depth - 1)}ch`;
  return h(
    "div",
    {
      class: "row",
      role: "option",
      id: `step-${index}`,
      "data-index": index,
      "aria-selected": "false",
    },
    h("span", { class: "when" }, hasTicks ? row.ticks : rules.length > 0 && String(row.step)),
    h(
      "span",
      { class: "rule" },
      ...(rules.length > 0 ? rules : [h("i", {}, index === 0 ? "start" : "then")]),
    ),
    h(
      "span",
      { class: "phrases" },
      ...row.bindings.map((binding) => h("span", { class: "note" }, binding)),
      ...row.phrases.map(({ kind, text }) => h("span", { class: kind }, text)),
    ),
  );
}

export class TraceView {
  readonly #list = byId("steps");
  readonly #scrubber = byId<HTMLInputElement>("scrubber");
  readonly #plot = new Plot((index) => this.#choose(index, true));
  readonly #light: (ranges: Range[], reveals: boolean) => void;
  #trace = EMPTY;
  #chosen = 0;
  /** The first row that is in the page. */
  #first = 0;

  constructor(light: (ranges: Range[], reveals: boolean) => void) {
    this.#light = light;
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

  /** `before` is the run of the script as it was opened. */
  show(trace: Trace, before?: Trace): void {
    this.#trace = trace;
    this.#scrubber.max = String(Math.max(0, trace.rows.length - 1));
    this.#plot.show(trace, before);
    this.#drawRows();
    this.#choose(this.#chosen, false);
  }

  reset(): void {
    this.#chosen = 0;
    this.#plot.reset();
    this.show(EMPTY);
  }

  #drawRows(): void {
    const { rows, steps, isCut } = this.#trace;
    this.#first = Math.max(0, Math.min(this.#chosen - WINDOW / 2, rows.length - WINDOW));
    const end = this.#first + WINDOW;
    const hasTicks = rows.some((row) => row.tick !== undefined);
    const listed = rows.at(-1)?.step ?? 0;
    const jump = (label: string, index: number) =>
      button(label, () => this.#choose(index, true), { class: "more", tabindex: -1 });
    byId("when").textContent = hasTicks ? "Tick" : "Step";
    fill(
      this.#list,
      this.#first > 0 && jump("Earlier steps", this.#first - 1),
      ...rows.slice(this.#first, end).map((row, at) => rowView(row, this.#first + at, hasTicks)),
      end < rows.length
        ? jump("Later steps", end)
        : (isCut || listed < steps) &&
            h(
              "p",
              { class: "more" },
              `The run goes on. Only its first ${count(listed)} steps are listed.`,
            ),
    );
  }

  #choose(wanted: number, isByUser: boolean): void {
    const { rows, steps, isCut } = this.#trace;
    const index = (this.#chosen = Math.max(0, Math.min(wanted, rows.length - 1)));
    if (index < this.#first || index >= this.#first + WINDOW) this.#drawRows();
    const row = rows[index];
    const position = `Step ${count(row?.step ?? 0)} of ${count(steps)}${isCut ? "+" : ""}`;
    byId("position").textContent = position;
    byId("previous").ariaDisabled = String(index === 0);
    byId("next").ariaDisabled = String(index >= rows.length - 1);
    this.#scrubber.valueAsNumber = index;
    this.#scrubber.ariaValueText = [position, ...(row?.rules ?? []).map(({ name }) => name)].join(
      ", ",
    );
    this.#scrubber.style.setProperty("--share", String(index / Math.max(1, rows.length - 1)));
    this.#plot.mark(index);
    // A new run leaves the light on a param that is being moved.
    if (isByUser || row?.rules.length)
      this.#light(
        (row?.rules ?? []).flatMap(({ range }) => range ?? []),
        isByUser,
      );
    this.#list.querySelector('[aria-selected="true"]')?.setAttribute("aria-selected", "false");
    if (row !== undefined) this.#select(byId(`step-${index}`));
  }

  #select(element: HTMLElement): void {
    element.ariaSelected = "true";
    this.#list.setAttribute("aria-activedescendant", element.id);
    const { offsetTop: top, offsetHeight: height } = element;
    const lowest = top + height - this.#list.clientHeight;
    this.#list.scrollTop = Math.min(top, Math.max(lowest, this.#list.scrollTop));
  }
}
