// A tab for each file of a game that has several.

import { button, byId, h, refill } from "../dom.ts";
import { MAIN, readFile } from "../files.ts";
import type { Work } from "../protocol.ts";
import { textOf } from "../work.ts";

export function showFiles(
  work: Work,
  paths: string[],
  current: string,
  show: (path: string) => void,
): void {
  const tab = (path: string): HTMLElement => {
    if (readFile(work, path) === undefined) {
      const add = () => byId("parts-chooser").click();
      return button(`Add ${path}…`, add, { class: "missing", "data-key": `/${path}` });
    }
    const isBorrowed =
      path !== MAIN && work.folder === undefined && textOf(work.files, path) === undefined;
    const element = button(path === MAIN ? `${work.name}.rules` : path, () => show(path), {
      "aria-pressed": String(path === current),
      "data-key": `/${path}`,
    });
    if (isBorrowed) element.append(h("small", {}, "from the library"));
    return element;
  };
  refill(byId("files"), ...(paths.length > 0 ? [MAIN, ...paths].map(tab) : []));
}
