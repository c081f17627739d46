// The parts of one step's row, in the trace and in a live game.

import { h } from "../dom.ts";
import type { Row } from "../protocol.ts";

/** `otherwise` stands for what happened outside any rule. */
export function rulesView({ rules, depth }: Row, otherwise = ""): HTMLElement {
  const names = rules.map(({ name }) => h("b", {}, depth > 0 ? `↳ ${name}` : name));
  for (const name of names) name.style.paddingLeft = `${Math.max(0, depth - 1)}ch`;
  return h("span", { class: "rule" }, ...(names.length > 0 ? names : [h("i", {}, otherwise)]));
}

export const phrasesView = ({ bindings, phrases }: Row): HTMLElement =>
  h(
    "span",
    { class: "phrases" },
    ...bindings.map((binding) => h("span", { class: "note" }, binding)),
    ...phrases.map(({ kind, text }) => h("span", { class: kind }, text)),
  );
