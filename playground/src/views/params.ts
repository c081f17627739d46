// A control for each param. It edits the value in the script, so the script is always the whole truth.

import { fill, h, VERBATIM } from "../dom.ts";
import type { Editor } from "../editor.ts";
import type { Param } from "../protocol.ts";
import { numberIn, scaleFor, type Scale } from "./slider.ts";

/** A longer value scrolls. */
const MAX_ROWS = 8;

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
    this.#box.addEventListener("input", () => place.write(String(this.#box.checked)));
    this.#slider.addEventListener("input", () => {
      this.#setText(this.#slider.valueAsNumber.toFixed(this.#scale?.places));
      this.#paint();
      place.write(field.value);
    });
  }

  update(param: Param): void {
    const text = this.#place.read() ?? "";
    if (param.type !== this.#param.type) this.#scale = undefined;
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
    if (value === undefined) return;
    // The ends stay put while the value is between them, or the slider would run from the pointer.
    if (this.#scale === undefined || value < this.#scale.min || value > this.#scale.max) {
      this.#scale = scaleFor(param, value, text);
      const { min, max, step, places } = this.#scale;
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
    this.#editor.trackParams(declared);
    const params = declared.filter(({ name }) => this.#editor.paramText(name) !== undefined);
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
