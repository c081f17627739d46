// The tabs under the editor, which the arrow keys move between.

import { byId } from "../dom.ts";

const TABS = ["trace", "tests", "odds", "changes", "play"] as const;

export type Tab = (typeof TABS)[number];

export class Tabs {
  #current: Tab = "trace";
  readonly #changed: () => void;

  constructor(changed: () => void) {
    this.#changed = changed;
    TABS.forEach((tab, index) => {
      const element = byId(`${tab}-tab`);
      const targets = new Map([
        ["ArrowLeft", TABS.at(index - 1)],
        ["ArrowRight", TABS[(index + 1) % TABS.length]],
        ["Home", TABS[0]],
        ["End", TABS.at(-1)],
      ]);
      element.addEventListener("click", () => this.select(tab));
      element.addEventListener("keydown", (event) => {
        const target = targets.get(event.key);
        if (target === undefined) return;
        event.preventDefault();
        this.select(target);
      });
    });
  }

  get current(): Tab {
    return this.#current;
  }

  select(chosen: Tab): void {
    byId(`${chosen}-tab`).focus();
    if (chosen === this.#current) return;
    this.#current = chosen;
    for (const tab of TABS) {
      byId(`${tab}-tab`).ariaSelected = String(tab === chosen);
      byId(`${tab}-tab`).tabIndex = tab === chosen ? 0 : -1;
      byId(`${tab}-panel`).hidden = tab !== chosen;
    }
    this.#changed();
  }
}
