// Starts the page: loads the engine, opens what the address names, and wires the buttons.

import workerSource from "../generated/worker.txt";
import { Desk } from "./desk.ts";
import { byId } from "./dom.ts";
import type { Engine } from "./lane.ts";
import { fromBase64 } from "./link.ts";
import { closesItself } from "./views/menu.ts";

/** The engine is inside the page, so that it also works when opened from a disk. */
async function loadEngine(): Promise<Engine> {
  const packed = fromBase64(byId("engine").textContent ?? "").stream();
  const bytes = await new Response(
    packed.pipeThrough(new DecompressionStream("gzip")),
  ).arrayBuffer();
  const workerUrl = URL.createObjectURL(new Blob([workerSource], { type: "text/javascript" }));
  return { module: await WebAssembly.compile(bytes), workerUrl };
}

const desk = new Desk(loadEngine());
const picker = byId<HTMLSelectElement>("picker");

const BUTTONS: Record<string, () => unknown> = {
  create: () => desk.create(),
  open: () => byId("games-chooser").click(),
  share: () => desk.share(),
  revert: () => desk.revert(),
  restore: () => desk.restore(),
  other: () => desk.takeOther(),
  format: () => desk.format(),
  download: () => desk.download(),
  copy: () => desk.copy(),
  rename: () => desk.rename(),
  "add-files": () => byId("parts-chooser").click(),
  "remove-file": () => desk.removeFile(),
  delete: () => desk.delete(),
};
for (const [id, act] of Object.entries(BUTTONS)) byId(id).addEventListener("click", act);

for (const meant of ["games", "parts"] as const) {
  const chooser = byId<HTMLInputElement>(`${meant}-chooser`);
  chooser.addEventListener("change", () => {
    void desk.openFiles([...(chooser.files ?? [])], meant);
    chooser.value = "";
  });
}

// On the way down, so that the editor does not take a dropped file for text to insert.
for (const type of ["dragover", "drop"] as const) {
  const take = (event: DragEvent): void => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    if (type === "drop") void desk.openFiles([...event.dataTransfer.files], "games");
  };
  addEventListener(type, take, { capture: true });
}

closesItself(byId("menu"));
picker.addEventListener("change", () => (location.hash = picker.value));
addEventListener("storage", () => (desk.showState(), desk.showPicker()));
addEventListener("hashchange", () => void desk.followAddress());
void desk.followAddress();
