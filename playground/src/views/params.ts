// A control for each param. It edits the value in the script, so the script is always the whole truth.

import { fill, h, VERBATIM } from "../dom.ts";
import type { Editor } from "../editor.ts";
import type { Param } from "../protocol.ts";
import { numberIn, scaleFor, type Scale } from "./slider.ts";

/** A longer value scrolls. */
const MAX_ROWS = 8;

/** How many times too wide a slider's range may be. */
const FAR = 25;

interface Place {
  read(): string | undefined;
  write(text: string): void;
}

class Control {
  readonly element: HTMLElement;
  /** Not an `input`, which would join a value's lines and let a comment swallow the rest. */
  readonly #field = h("textarea", { ...VERBATIM, rows: 1, wrap: "off" });
  readonly #box = h("input", { type: "checkbox" });
  readonly #slider: HTMLInputElement;
  readonly #doc = h("p", { class: "hint" });
  readonly #place: Place;
  #param: Param;
  #scale?: Scale;
  /** The scale for the value that it started with. */
  #home?: Scale;

  constructor(param: Param, place: Place) {
    const { name } = param;
    const field = this.#field;
    this.#param = param;
    this.#place = place;
    this.#slider = h("input", { type: "range", "aria-label": `${name} slider` });
    this.element = h(
      "div",
      { class: "param" },
      h("label", { for: `param-${name}` }, name),
      this.#slider,
      field,
      this.#box,
      this.#doc,
    );
    field.addEventListener("input", () => {
      this.#fit();
      if (field.value.trim() !== "") place.write(field.value.trim());
    });
    field.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && !event.isComposing && field.rows === 1) event.preventDefault();
    });
    field.addEventListener("blur", () => this.#setText(place.read() ?? field.value));
    this.#slider.addEventListener("blur", () => this.#slide(this.#slider.valueAsNumber, true));
    this.#box.addEventListener("input", () => place.write(String(this.#box.checked)));
    this.#slider.addEventListener("input", () => {
      this.#setText(this.#slider.valueAsNumber.toFixed(this.#scale?.places));
      this.#paint();
      place.write(field.value);
    });
  }

  update(param: Param): void {
    const text = this.#place.read() ?? "";
    if (param.type !== this.#param.type) this.#scale = this.#home = undefined;
    this.#param = param;
    this.#doc.textContent = param.doc ?? "";
    const isBox = param.kind === "bool" && /^(true|false)$/.test(text);
    const [used, unused] = isBox ? [this.#box, this.#field] : [this.#field, this.#box];
    Object.assign(used, { id: `param-${param.name}`, hidden: false });
    unused.removeAttribute("id");
    unused.hidden = true;
    this.#box.checked = text === "true";
    if (document.activeElement !== this.#field) this.#setText(text);
    const value = param.kind === "whole" || param.kind === "number" ? numberIn(text) : undefined;
    this.#slider.hidden = value === undefined;
    // The ends stay put under the slider's own moves, or it would run from the pointer.
    if (value !== undefined) this.#slide(value, value !== this.#slider.valueAsNumber);
  }

  #slide(value: number, rescales: boolean): void {
    const holds = (scale?: Scale) => scale && value >= scale.min && value <= scale.max;
    if (rescales || !holds(this.#scale)) {
      const text = this.#field.value;
      const fitting = scaleFor(this.#param, value, text);
      const home = (this.#home ??= fitting);
      // A value near the start of its first range has too little room to move there.
      const isHome = holds(home) && fitting.max * FAR > home.max && fitting.places <= home.places;
      const { min, max, step, places } = (this.#scale = isHome ? home : fitting);
      Object.assign(this.#slider, {
        min: min.toFixed(places),
        max: max.toFixed(places),
        step: step.toFixed(places),
      });
    }
    this.#slider.valueAsNumber = value;
    this.#paint();
  }

  #setText(text: string): void {
    this.#field.value = text;
    this.#fit();
  }

  #fit(): void {
    this.#field.rows = this.#field.value.split("\n", MAX_ROWS).length;
  }

  #paint(): void {
    const { min, max } = this.#scale ?? { min: 0, max: 1 };
    this.#slider.style.setProperty(
      "--share",
      String((this.#slider.valueAsNumber - min) / (max - min || 1)),
    );
  }
}

export class Params {
  readonly #section: HTMLFieldSetElement;
  readonly #list: HTMLElement;
  readonly #editor: Editor;
  #controls = new Map<string, Control>();
  /** What controls were set to while it was not known where their values stand. */
  readonly #waiting = new Map<string, string>();

  constructor(section: HTMLFieldSetElement, list: HTMLElement, editor: Editor) {
    this.#section = section;
    this.#list = list;
    this.#editor = editor;
  }

  show(declared: Param[]): void {
    // A script that is called has names of its own, which the caller's hide.
    const named = declared.filter((it) => it === declared.find(({ name }) => name === it.name));
    this.#editor.trackParams(named);
    const params = named.filter(({ name }) => this.#editor.paramText(name) !== undefined);
    const old = this.#controls;
    this.#controls = new Map(
      params.map((it) => [it.name, old.get(it.name) ?? new Control(it, this.#place(it))]),
    );
    for (const param of params) this.#controls.get(param.name)?.update(param);
    // Putting an element back would take the focus and the pointer from it.
    if ([...old.keys()].join() !== [...this.#controls.keys()].join()) {
      fill(this.#list, ...[...this.#controls.values()].map((control) => control.element));
    }
    this.#section.hidden = params.length === 0;
    this.#section.disabled = false;
  }

  clear(): void {
    this.forget();
    this.#controls.clear();
    fill(this.#list);
    this.#section.hidden = true;
  }

  /** Writes what waited for `show`. */
  catchUp(): void {
    const waiting = [...this.#waiting];
    this.forget();
    for (const [name, text] of waiting) this.#editor.setParam(name, text);
  }

  /** A later edit of the script outranks what waits. */
  forget(): void {
    this.#waiting.clear();
  }

  /** For when the script is too broken to tell where the values stand. */
  disable(): void {
    this.#section.disabled = true;
  }

  #place({ name }: Param): Place {
    const read = (): string | undefined => this.#editor.paramText(name);
    const write = (text: string): void => {
      if (read() === undefined) this.#waiting.set(name, text);
      else this.#editor.setParam(name, text);
    };
    return { read, write };
  }
}
