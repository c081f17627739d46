// A question, or something too large for its place, in front of the page.

import { button, h, VERBATIM, type Child } from "../dom.ts";
import { asName, MAX_NAME } from "../work.ts";

/** Tells whether it was closed by its `action`. */
function dialog(title: string, body: Child[], action?: string): Promise<boolean> {
  const buttons = h(
    "div",
    { class: "buttons" },
    button(action ? "Cancel" : "Close", () => element.close()),
    action && h("button", { class: "primary", value: "yes" }, action),
  );
  const form = h("form", { method: "dialog" }, h("h2", {}, title), ...body, buttons);
  const element = h("dialog", { "aria-label": title }, form);
  document.body.append(element);
  element.showModal();
  return new Promise((resolve) =>
    element.addEventListener("close", () => {
      element.remove();
      resolve(element.returnValue === "yes");
    }),
  );
}

export const enlarge = (title: string, content: Node): void => void dialog(title, [content]);

export const confirm = (title: string, warning: string, action: string): Promise<boolean> =>
  dialog(title, [h("p", { class: "quiet" }, warning)], action);

export async function askName(
  title: string,
  offered: string,
  action: string,
): Promise<string | undefined> {
  const rules = { required: true, pattern: ".*\\S.*", maxlength: MAX_NAME };
  const field = h("input", { ...VERBATIM, ...rules, "aria-label": "Name", value: offered });
  const answer = dialog(title, [field], action);
  field.select();
  return (await answer) ? asName(field.value.trim().replace(/\.rules$/, "")) : undefined;
}
