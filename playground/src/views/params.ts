// A control for each param. It edits the value in the script, so the script is always the whole truth.

import { fill, h, VERBATIM } from "../dom.ts";
import type { Editor } from "../editor.ts";
import type { Param } from "../protocol.ts";
import { numberIn, scaleFor, type Scale } from "./slider.ts";

class Control {
  readonly element: HTMLElement;
  readonly #field: HTMLInputElement;
  readonly #slider: HTMLInputElement;
  readonly #doc = h("p", { class: "hint" });
  readonly #editor: Editor;
  #param: Param;
  #scale?: Scale;

  constructor(param: Param, editor: Editor) {
    const { name } = param;
    const id = `param-${name}`;
    this.#param = param;
    this.#editor = editor;
    this.#field = h("input", { id, ...VERBATIM });
    this.#slider = h("input", { type: "range", "aria-label": `${name} slider` });
    this.element = h(
      "div",
      { class: "param" },
      h("label", { for: id }, name),
      this.#slider,
      this.#field,
      this.#doc,
    );
    this.#field.addEventListener("input", () => {
      const text =
        this.#field.type === "checkbox" ? String(this.#field.checked) : this.#field.value.trim();
      if (text !== "") editor.setParam(name, text);
    });
    this.#field.addEventListener("blur", () => (this.#field.value = editor.paramText(name)));
    this.#slider.addEventListener("input", () => {
      this.#field.value = this.#slider.valueAsNumber.toFixed(this.#scale?.places);
      this.#paint();
      editor.setParam(name, this.#field.value);
    });
  }

  update(param: Param): void {
    const text = this.#editor.paramText(param.name);
    if (param.type !== this.#param.type) this.#scale = undefined;
    this.#param = param;
    this.#doc.textContent = param.doc ?? "";
    this.#field.type = param.kind === "bool" && /^(true|false)$/.test(text) ? "checkbox" : "text";
    this.#field.checked = text === "true";
    if (document.activeElement !== this.#field) this.#field.value = text;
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

  constructor(section: HTMLFieldSetElement, list: HTMLElement, editor: Editor) {
    this.#section = section;
    this.#list = list;
    this.#editor = editor;
  }

  show(params: Param[]): void {
    this.#editor.trackParams(params);
    const old = this.#controls;
    this.#controls = new Map(
      params.map((it) => [it.name, old.get(it.name) ?? new Control(it, this.#editor)]),
    );
    for (const param of params) this.#controls.get(param.name)?.update(param);
    // Putting an element back would take the focus and the pointer from it.
    if ([...old.keys()].join() !== [...this.#controls.keys()].join()) {
      fill(this.#list, ...[...this.#controls.values()].map((control) => control.element));
    }
    this.#section.hidden = params.length === 0;
    this.#section.disabled = false;
  }

  /** For when it is not known where the values stand. */
  disable(): void {
    this.#section.disabled = true;
  }
}
