// A problem in words, wherever it is shown.

import { h, type Child } from "../dom.ts";
import type { Problem } from "../protocol.ts";

/** Sets what stands between backticks as code. */
export function prose(text: string): Child[] {
  return text
    .split(/(`[^`]+`)/)
    .map((part, index) => (index % 2 === 1 ? h("code", {}, part.slice(1, -1)) : part));
}

/** The engine's advice on limits is about flags, which the page does not have. */
function helpOf({ help }: Problem): string | undefined {
  return help?.includes("`--max-")
    ? "the `houserules` command can run it with a higher limit"
    : help;
}

export function problemView(problem: Problem): HTMLElement {
  const details = [problem.label, ...problem.notes, helpOf(problem)].filter(
    (text) => text !== undefined,
  );
  return h(
    "div",
    { class: `problem ${problem.severity}` },
    h("p", { class: "message" }, ...prose(problem.message)),
    ...details.map((text) => h("p", { class: "detail" }, ...prose(text))),
  );
}
