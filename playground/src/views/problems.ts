// The list of problems under the editor.

import { button, fill, h } from "../dom.ts";
import type { Editor } from "../editor.ts";
import type { Problem } from "../protocol.ts";
import { problemView } from "./problem.ts";

export function showProblems(list: HTMLElement, editor: Editor, problems: Problem[]): void {
  const source = editor.source;
  const item = (problem: Problem): HTMLElement => {
    const { range, fix } = problem;
    const applyFix = (): void => {
      if (fix && editor.source === source) editor.applyFix(fix);
    };
    return h(
      "li",
      { class: problem.severity },
      range && button(`Line ${editor.lineOf(range)}`, () => editor.goTo(range), { class: "place" }),
      problemView(problem),
      fix && button("Fix", applyFix),
    );
  };
  fill(list, ...problems.map(item));
  editor.showProblems(problems);
}
