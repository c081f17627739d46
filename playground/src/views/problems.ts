// The list of problems under the editor.

import { button, fill, h } from "../dom.ts";
import type { Editor } from "../editor.ts";
import type { Problem } from "../protocol.ts";
import { problemView } from "./problem.ts";

export function showProblems(list: HTMLElement, editor: Editor, problems: Problem[]): void {
  const item = (problem: Problem): HTMLElement => {
    const { fix } = problem;
    const text = fix && editor.textOf(fix.file);
    const applyFix = (): void => {
      if (fix && editor.textOf(fix.file) === text) editor.applyFix(fix);
    };
    return h(
      "li",
      { class: problem.severity },
      problemView(problem, editor),
      fix && button("Fix", applyFix),
    );
  };
  fill(list, ...problems.map(item));
  editor.showProblems(problems);
}
