// The list of games: the user's own, one from a link, and the library's.

import { byId, fill, h } from "../dom.ts";
import { shelves } from "../library.ts";

interface Named {
  id: string;
  name: string;
}

export function showPicker(current: string, own: Named[], link: Named | undefined): void {
  const picker = byId<HTMLSelectElement>("picker");
  const option = (value: string, text: string) => h("option", { value }, text);
  fill(
    picker,
    link && option(link.id, `${link.name} — from a link`),
    own.length > 0 &&
      h("optgroup", { label: "Your games" }, ...own.map((it) => option(it.id, it.name))),
    ...shelves.map(({ title, scripts }) =>
      h(
        "optgroup",
        { label: title },
        ...scripts.map(({ id, game }) => option(id, `${id} — ${game}`)),
      ),
    ),
  );
  picker.value = current;
}
