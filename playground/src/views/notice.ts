// One line of news at the foot of the page.

import { button, byId, fill, h, icon, type Child } from "../dom.ts";

/** In milliseconds. */
const LONG_ENOUGH_TO_READ = 4000;

let timer: number | undefined;

export function dismiss(): void {
  clearTimeout(timer);
  fill(byId("notice"));
}

/** Stays until it is dismissed. */
export function notify(text: string, extra?: Child): void {
  clearTimeout(timer);
  fill(
    byId("notice"),
    h("span", {}, text),
    extra,
    button(icon("failed"), dismiss, { "aria-label": "Dismiss" }),
  );
}

export function mention(text: string): void {
  notify(text);
  timer = window.setTimeout(dismiss, LONG_ENOUGH_TO_READ);
}
