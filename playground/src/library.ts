// The scripts that the page comes with. `bundle.js` gathers them.

import gathered from "../generated/library.json";
import type { Inputs, Work } from "./protocol.ts";

/** Every file that a script may use, by its path within `rules/`. */
export const libraryFiles = new Map<string, string>(Object.entries(gathered.files));

export const shelves: { title: string; scripts: { id: string; game: string }[] }[] =
  gathered.shelves;

/** What a new game starts as. */
export const TEMPLATE: Work = {
  name: "new",
  source: gathered.template,
  files: {},
  inputs: {},
  seed: "0",
};

/** A script opens with the inputs of its first test, unless those are too small to show the game. */
const OPENINGS = new Map<string, Inputs>([
  ["book_store", { basket: "[5, 5, 4, 4, 3, 3, 2, 1]" }],
  ["duel", { fighters: '[["Ara", 60, 6, 1, 2, true], ["Bo", 80, 11, 1, 3]]' }],
  [
    "elo",
    {
      games: `[[1, "Owls", "Foxes", 3, 1], [1, "Bees", "Owls", 0, 2],
 [1, "Foxes", "Bees", 4, 0], [2, "Owls", "Bees", 1, 2]]`,
    },
  ],
  ["idle", { seconds: "600" }],
  [
    "league",
    { matches: "Leeds 2-1 Hull City\nHull City 3-0 York\nYork 1-1 Leeds\nLeeds 0-0 York" },
  ],
]);

export function libraryWork(id: string): Work | undefined {
  const source = libraryFiles.get(`${id}.rules`);
  if (source === undefined || !shelves.some(({ scripts }) => scripts.some((it) => it.id === id)))
    return undefined;
  const split = id.lastIndexOf("/") + 1;
  const [folder, name] = [id.slice(0, split), id.slice(split)];
  return { name, folder, source, files: {}, inputs: { ...OPENINGS.get(id) }, seed: "0" };
}
