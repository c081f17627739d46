// A field for each input, the tests' inputs as examples, and the seed.

import { byId, fill, h, VERBATIM, type Child } from "../dom.ts";
import type { Example, Input, InputProblem, Inputs } from "../protocol.ts";
import { isSeed, textOf } from "../work.ts";
import { placeButton, problemView, type Places } from "./problem.ts";

/** In characters, on either side of a fault in an input. */
const CONTEXT = 18;

/** A new seed is short enough to read out. */
const SEEDS = 100_000;

export interface InputEvents {
  inputsChanged(inputs: Inputs): void;
  exampleChosen(example: Example): void;
  seedChanged(seed: string): void;
}

interface Field {
  control: HTMLTextAreaElement | HTMLSelectElement;
  problems: HTMLElement;
}

/** Selects a part of a field's text, and scrolls to it. */
function select(field: HTMLTextAreaElement, from: number, to: number): void {
  // Lines wrap, so only a copy that ends there can tell how far down it is.
  const copy = field.cloneNode() as HTMLTextAreaElement;
  copy.value = field.value.slice(0, from + 1);
  Object.assign(copy.style, { height: "0", position: "absolute", width: `${field.offsetWidth}px` });
  field.after(copy);
  const depth = copy.scrollHeight;
  copy.remove();
  field.focus();
  field.setSelectionRange(from, to);
  field.scrollTop = depth - field.clientHeight / 2;
}

/** The fault within its line, and a way to it. */
function excerpt(field: Field["control"], { range }: InputProblem): Child {
  const text = field.value;
  if (range === undefined || field instanceof HTMLSelectElement) return undefined;
  if (range.from === 0 && range.to >= text.length) return undefined;
  const [from, to] = [range.from, Math.min(range.to, range.from + 2 * CONTEXT)];
  const lines = text.slice(0, from).split("\n");
  const [start = "", end = ""] = [lines.at(-1), text.slice(to).split("\n", 1)[0]];
  return h(
    "p",
    { class: "excerpt" },
    placeButton(`Line ${lines.length}`, () => select(field, range.from, range.to)),
    (start.length > CONTEXT ? "…" : "") + start.slice(-CONTEXT),
    h("mark", {}, text.slice(from, to).trimEnd() || "\u00a0"),
    end.slice(0, CONTEXT) + (end.length > CONTEXT ? "…" : ""),
  );
}

/** Makes a field as tall as its text. */
function fit({ control }: Field): void {
  if (!(control instanceof HTMLTextAreaElement)) return;
  const [top, holder] = [control.scrollTop, control.parentElement ?? control];
  // While it is measured, nothing around it may shrink and scroll.
  holder.style.minHeight = `${holder.offsetHeight}px`;
  control.style.height = "0";
  control.style.height = `${control.scrollHeight + 2}px`;
  holder.style.minHeight = "";
  control.scrollTop = top;
}

export class InputsView {
  readonly #places: Places;
  readonly #events: InputEvents;
  readonly #examples = byId<HTMLSelectElement>("examples");
  readonly #seed = byId<HTMLInputElement>("seed");
  #fields = new Map<string, Field>();
  #declared = "";
  #offered: Example[] = [];

  constructor(places: Places, events: InputEvents) {
    this.#places = places;
    this.#events = events;
    this.#examples.addEventListener("change", () => {
      const example = this.#offered[this.#examples.selectedIndex - 1];
      if (example) events.exampleChosen(example);
    });
    this.#seed.addEventListener("input", () => {
      const seed = this.#seed.value.trim();
      this.#seed.ariaInvalid = String(!isSeed(seed));
      byId("seed-problem").hidden = isSeed(seed);
      if (isSeed(seed)) events.seedChanged(seed);
    });
    byId("roll").addEventListener("click", () => {
      this.setSeed(String(Math.floor(Math.random() * SEEDS)));
      events.seedChanged(this.#seed.value);
    });
    addEventListener("resize", () => this.#fields.forEach(fit));
  }

  show(inputs: Input[], examples: Example[], texts: Inputs): void {
    if (JSON.stringify(inputs) !== this.#declared) {
      this.#declared = JSON.stringify(inputs);
      this.#fields.clear();
      fill(byId("input-list"), ...inputs.map((input) => this.#field(input)));
    }
    byId("inputs").hidden = inputs.length === 0;
    this.#offered = examples;
    this.#examples.hidden = examples.length === 0;
    fill(
      this.#examples,
      h("option", { hidden: true }, "Examples"),
      ...examples.map(({ name }) => h("option", {}, name)),
    );
    this.setTexts(texts);
  }

  setTexts(texts: Inputs): void {
    for (const [name, field] of this.#fields) {
      const [{ control }, text] = [field, textOf(texts, name) ?? ""];
      // A variant may have been written in another of its spellings.
      if (
        control instanceof HTMLSelectElement &&
        ![...control.options].some((it) => it.value === text)
      ) {
        control.append(h("option", { value: text }, text));
      }
      if (control.value !== text) control.value = text;
      fit(field);
    }
    this.#markExample();
  }

  setSeed(seed: string): void {
    this.#seed.value = seed;
    this.#seed.ariaInvalid = "false";
    byId("seed-problem").hidden = true;
  }

  showProblems(found: InputProblem[]): void {
    for (const [name, { control, problems }] of this.#fields) {
      const own = found.filter(({ input }) => input === name);
      control.ariaInvalid = String(own.some(({ problem }) => problem.severity === "error"));
      fill(
        problems,
        ...own.flatMap((it) => [excerpt(control, it), problemView(it.problem, this.#places)]),
      );
    }
  }

  #markExample(): void {
    const isShown = ({ inputs }: Example): boolean =>
      [...this.#fields].every(([name, { control }]) => control.value === textOf(inputs, name));
    this.#examples.selectedIndex = this.#offered.findIndex(isShown) + 1;
  }

  #field({ name, type, doc, form, choices, default: fallback }: Input): HTMLElement {
    const id = `input-${name}`;
    const shared = { id, "aria-describedby": `about-${name} problems-${name}` };
    const unset = fallback !== undefined && h("option", { value: "" }, `${fallback} (default)`);
    const control =
      choices.length > 0
        ? h("select", shared, unset, ...choices.map((value) => h("option", { value }, value)))
        : h("textarea", { ...shared, ...VERBATIM, rows: 1, placeholder: fallback });
    const field = { control, problems: h("div", { id: `problems-${name}` }) };
    control.addEventListener("input", () => {
      fit(field);
      this.#markExample();
      this.#events.inputsChanged({ [name]: control.value });
    });
    this.#fields.set(name, field);
    return h(
      "div",
      { class: "input" },
      h("label", { for: id }, name),
      h("span", { class: "type", id: `about-${name}`, title: type }, form ?? type),
      control,
      field.problems,
      doc !== undefined && h("p", { class: "hint" }, doc),
    );
  }
}
