// The script's own tests.

import { button, byId, fill, h, icon, refill } from "../dom.ts";
import { counted } from "../numbers.ts";
import type { Range, Test, Tests } from "../protocol.ts";
import { prose } from "./problem.ts";

function headline(tests: Test[]): string {
  const amount = (verdict: Test["verdict"]) =>
    tests.filter((test) => test.verdict === verdict).length;
  const [failed, undecided] = [amount("failed"), amount("undecided")];
  if (failed > 0)
    return `${failed} of ${counted(tests.length, "test")} ${failed === 1 ? "fails" : "fail"}`;
  if (undecided > 0) return `${undecided} of ${counted(tests.length, "test")} did not end`;
  return tests.length === 1 ? "The one test passes" : `All ${tests.length} tests pass`;
}

export function showTests({ tests, unreached }: Tests, goTo: (range: Range) => void): void {
  const [view, badge] = [byId("tests-view"), byId("tests-badge")];
  const passed = tests.filter((test) => test.verdict === "passed").length;
  badge.textContent = tests.length > 0 ? `${passed}/${tests.length}` : "";
  badge.className = passed === tests.length ? "badge passed" : "badge failed";
  if (tests.length === 0) {
    const advice =
      'Add a line like `test "a name": INPUTS => RESULT`, and it runs after every edit.';
    fill(
      view,
      h(
        "div",
        { class: "empty" },
        h("h3", {}, "This script has no tests"),
        h("p", {}, ...prose(advice)),
      ),
    );
    return;
  }
  const item = ({ name, verdict, result, message, range }: Test, index: number): HTMLElement =>
    h(
      "li",
      { class: verdict },
      h("span", { role: "img", "aria-label": verdict }, icon(verdict)),
      button(name, () => range && goTo(range), { class: "name", "data-key": index }),
      message === undefined
        ? h("span", { class: "outcome" }, result ?? "fails, as it should")
        : h("span", { class: "why" }, ...prose(message)),
    );
  const names = unreached.map((name) => `\`${name}\``).join(", ");
  const note =
    unreached.length > 0 ? `No test makes ${names} fire.` : "They run again after every edit.";
  refill(
    view,
    h("div", { class: "summary" }, h("h3", {}, headline(tests)), h("p", {}, ...prose(note))),
    h("ul", { class: "tests" }, ...tests.map(item)),
  );
}

export function clearTests(): void {
  fill(byId("tests-view"));
  fill(byId("tests-badge"));
}
