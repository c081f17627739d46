// The result, and beside each part that an edit changed, what it was.

import { button, byId, fill, h, type Child } from "../dom.ts";
import type { Ending, Shown } from "../protocol.ts";
import { enlarge } from "./dialog.ts";
import { problemView, type Places } from "./problem.ts";
import { differs, valueView } from "./value.ts";

/** In characters: what fits on one line in large type. */
const LARGE_ENOUGH = 11;

const HEADINGS = {
  refused: "The script refuses this input",
  failed: "The run failed",
  limit: "The run reached a limit",
};

function resultView(value: Shown, before: Shown | undefined): Child[] {
  if (value.isNested) return [valueView(value, before)];
  const { text } = value;
  return [
    h("span", { class: text.length <= LARGE_ENOUGH ? "value large" : "value" }, text),
    differs(value, before) && h("span", { class: "was" }, `was ${before.text}`),
  ];
}

export class ResultView {
  readonly #panel = byId("run-panel");
  readonly #element = byId("result");
  readonly #places: Places;
  #draw: () => Child[] = () => [];

  constructor(places: Places) {
    this.#places = places;
    // What is being typed into stays where it is, whatever the result turns into.
    byId("knobs").addEventListener("input", ({ target }) => {
      const isTyped = !(target instanceof HTMLSelectElement);
      this.#panel.style.height = isTyped ? `${this.#panel.getBoundingClientRect().height}px` : "";
    });
    byId("show-all").addEventListener("click", () =>
      enlarge("Result", h("div", { class: "result" }, ...this.#draw())),
    );
    this.#element.addEventListener("scroll", () => this.#markCut());
    new ResizeObserver(() => this.#markCut()).observe(this.#element);
  }

  /** A table has its room from the start. */
  expect(isTable: boolean): void {
    this.#panel.classList.toggle("tall", isTable);
  }

  clear(): void {
    this.#panel.style.height = "";
    this.#fill(() => []);
  }

  /** `before` is how the script ended, on the same input, before the edit. */
  show(ending: Ending, before?: Ending): void {
    if (ending.kind === "unread") return this.showNone("An input needs attention");
    this.#fill(() => {
      if (ending.kind === "result")
        return resultView(ending.value, before?.kind === "result" ? before.value : undefined);
      const heading = h("p", { class: "no-result" }, HEADINGS[ending.kind]);
      return [h("div", { class: "mishap" }, heading, problemView(ending.problem, this.#places))];
    });
  }

  /** In place of a result: why there is none, and a button for each way on. */
  offer(why: string, ways: Record<string, () => void>): void {
    const buttons = () => Object.entries(ways).map(([label, go]) => button(label, go));
    this.#fill(() => [h("p", { class: "no-result" }, why), ...buttons()]);
  }

  showNone(why: string): void {
    this.#fill(() => [h("p", { class: "no-result" }, why)]);
  }

  #fill(draw: () => Child[]): void {
    if (!byId("knobs").contains(document.activeElement)) this.#panel.style.height = "";
    this.#draw = draw;
    fill(this.#element, ...draw());
    this.#markCut();
  }

  #markCut(): void {
    const { scrollHeight, scrollWidth, clientHeight, clientWidth, scrollTop } = this.#element;
    byId("show-all").hidden = scrollHeight <= clientHeight + 4 && scrollWidth <= clientWidth + 1;
    this.#element.classList.toggle("cut", scrollHeight - scrollTop > clientHeight + 4);
  }
}
