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

/** The engine's advice may be about flags, which the page does not have. */
function withoutFlags(help: string): string {
  const worded = help
    .replace(/no `--max-\w+` would/, "no higher limit would")
    .replace(
      /raise (the limit with )?`--max-\w+`( or `--max-\w+`)?/,
      "run it with the `houserules` command, whose limits can be raised",
    );
  return /`(\w+ )?--\w/.test(worded)
    ? `${worded} (flags are for the \`houserules\` command)`
    : worded;
}

export const placeButton = (name: string, go: () => void): HTMLElement =>
  button(name, go, { class: "place" });

/** With `places`, it starts with a way to the line. */
export function problemView(problem: Problem, places?: Places): HTMLElement {
  const { label, notes, help, range } = problem;
  const details = [label, ...notes, help && withoutFlags(help)].filter((it) => it !== undefined);
  const place = places && range && placeButton(places.nameOf(range), () => places.goTo(range));
  return h(
    "div",
    { class: `problem ${problem.severity}` },
    place,
    h("p", { class: "message" }, ...prose(problem.message)),
    ...details.map((text) => h("p", { class: "detail" }, ...prose(text))),
  );
}
