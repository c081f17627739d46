// A problem in words, wherever it is shown.

import { button, h, type Child } from "../dom.ts";
import type { Problem, Range } from "../protocol.ts";

/** What can name a place in the script, and go there. */
export interface Places {
  nameOf(range: Range): string;
  goTo(range: Range): void;
}

/** Sets what stands between backticks as code. */
export function prose(text: string): Child[] {
  return text
    .split(/(`[^`]+`)/)
    .map((part, index) => (index % 2 === 1 ? h("code", {}, part.slice(1, -1)) : part));
}

export const placeButton = (name: string, go: () => void): HTMLElement =>
  button(name, go, { class: "place" });

/** With `places`, it starts with a way to the line. */
export function problemView(problem: Problem, places?: Places): HTMLElement {
  const { label, notes, help, range } = problem;
  const details = [label, ...notes, help].filter((it) => it !== undefined);
  const place = places && range && placeButton(places.nameOf(range), () => places.goTo(range));
  return h(
    "div",
    { class: `problem ${problem.severity}` },
    place,
    h("p", { class: "message" }, ...prose(problem.message)),
    ...details.map((text) => h("p", { class: "detail" }, ...prose(text))),
  );
}
