// A field for each input, the tests' inputs as examples, and the seed.

import { byId, fill, h, VERBATIM, type Child } from "../dom.ts";
import type { Example, Input, InputProblem, Inputs } from "../protocol.ts";
import { isSeed, textOf } from "../work.ts";
import { problemView } from "./problem.ts";

/** In characters, on either side of a fault in an input. */
const CONTEXT = 18;

/** A new seed is short enough to read out. */
const SEEDS = 100_000;

export interface InputEvents {
  inputsChanged(inputs: Inputs): void;
  seedChanged(seed: string): void;
}

interface Field {
  control: HTMLTextAreaElement | HTMLSelectElement;
  problems: HTMLElement;
}

function excerpt(text: string, { range }: InputProblem): Child {
  if (range === undefined || (range.from === 0 && range.to >= text.length)) return undefined;
  const [from, to] = [range.from, Math.min(range.to, range.from + 2 * CONTEXT)];
  const before = (from > CONTEXT ? "…" : "") + text.slice(Math.max(0, from - CONTEXT), from);
  const after = text.slice(to, to + CONTEXT) + (text.length > to + CONTEXT ? "…" : "");
  return h(
    "p",
    { class: "excerpt" },
    before,
    h("mark", {}, text.slice(from, to) || "\u00a0"),
    after,
  );
}

/** Makes a field as tall as its text. */
function fit({ control }: Field): void {
  if (!(control instanceof HTMLTextAreaElement)) return;
  control.style.height = "0";
  control.style.height = `${control.scrollHeight + 2}px`;
}

export class InputsView {
  readonly #events: InputEvents;
  readonly #examples = byId<HTMLSelectElement>("examples");
  readonly #seed = byId<HTMLInputElement>("seed");
  #fields = new Map<string, Field>();
  #declared = "";
  #offered: Example[] = [];

  constructor(events: InputEvents) {
    this.#events = events;
    this.#examples.addEventListener("change", () => {
      const example = this.#offered[this.#examples.selectedIndex - 1];
      if (example === undefined) return;
      events.inputsChanged(example.inputs);
      this.setTexts(example.inputs);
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
      fill(problems, ...own.flatMap((it) => [excerpt(control.value, it), problemView(it.problem)]));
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
