// Starts the page: loads the engine, opens what the address names, and wires the header.

import workerSource from "../generated/worker.txt";
import { Bench } from "./bench.ts";
import { button, byId, fill, h } from "./dom.ts";
import type { Engine } from "./lane.ts";
import { libraryWork, scripts } from "./library.ts";
import { BadLink, fromBase64, fromLink, isLink, toLink } from "./link.ts";
import type { Work } from "./protocol.ts";
import { Edits, lastOpened, saveLastOpened } from "./storage.ts";
import { dismiss, mention, notify } from "./views/notice.ts";

const FIRST_SCRIPT = "dart";

/** The engine is inside the page, so that it also works when opened from a disk. */
async function loadEngine(): Promise<Engine> {
  const packed = fromBase64(byId("engine").textContent ?? "").stream();
  const bytes = await new Response(
    packed.pipeThrough(new DecompressionStream("gzip")),
  ).arrayBuffer();
  const workerUrl = URL.createObjectURL(new Blob([workerSource], { type: "text/javascript" }));
  return { module: await WebAssembly.compile(bytes), workerUrl };
}

const picker = byId<HTMLSelectElement>("picker");

/** `id` is what stands after the `#`: a library script's name, or a link. */
let current: { id: string; opened: Work; edits: Edits } | undefined;
let sharedOption: HTMLElement | undefined;
let hasWarnedOfStorage = false;
/** It is offered only until the next change, which it would overwrite. */
let undoRevert: HTMLElement | undefined;

const bench = new Bench(loadEngine(), {
  changed(previous) {
    if (undoRevert?.isConnected) dismiss();
    if (current) afterSaving(current.edits.save(previous, bench.work));
  },
  checked: showState,
});

function showState(): void {
  byId("edited").hidden = !bench.isEdited;
  byId("other").hidden = !current?.edits.others(bench.work).length;
}

function afterSaving(isStored: boolean): void {
  showState();
  if (isStored || hasWarnedOfStorage) return;
  hasWarnedOfStorage = true;
  notify("This browser will not store your edits. Use Share or Download to keep them.");
}

function revert(): void {
  if (current === undefined) return;
  const { work } = bench;
  bench.load(current.opened);
  undoRevert = button("Undo", () => bench.load(work));
  notify("The script and its inputs are back as they were opened.", undoRevert);
  byId("format").focus();
}

function takeOther(): void {
  const [other] = current?.edits.others(bench.work) ?? [];
  if (current === undefined || other === undefined) return;
  const left = bench.isEdited ? bench.work : undefined;
  bench.load(other);
  mention(`This version is from another tab.${left ? " The one you left is kept too." : ""}`);
  afterSaving(current.edits.exchange(other, left));
}

function open(id: string, opened: Work): void {
  current = { id, opened, edits: new Edits(id, opened) };
  saveLastOpened(id);
  history.replaceState(null, "", `#${id}`);
  if (isLink(id)) sharedOption = h("option", { value: id }, `${opened.name} — from a link`);
  fill(
    picker,
    sharedOption,
    ...scripts.map(({ name, game }) => h("option", { value: name }, `${name} — ${game}`)),
  );
  picker.value = id;
  document.title = `${opened.name} · houserules playground`;
  bench.open(opened, current.edits.saved ?? opened);
  byId("file-name").textContent = `${opened.name}.rules`;
  showState();
}

async function followAddress(): Promise<void> {
  const fragment = location.hash;
  const id = fragment.slice(1) || (lastOpened() ?? FIRST_SCRIPT);
  dismiss();
  try {
    const opened = isLink(id) ? await fromLink(id) : libraryWork(id);
    if (opened === undefined)
      throw new BadLink("The address names a script that the library does not have.");
    if (fragment === location.hash) open(id, opened);
  } catch (error) {
    if (!(error instanceof BadLink)) throw error;
    notify(error.message);
    const fallback = libraryWork(FIRST_SCRIPT);
    if (current) history.replaceState(null, "", `#${current.id}`);
    else if (fallback) open(FIRST_SCRIPT, fallback);
  }
}

async function share(): Promise<void> {
  const address = new URL(location.href);
  try {
    address.hash = await toLink(bench.work);
    await navigator.clipboard.writeText(address.href);
    mention("Link copied. It holds the script and its inputs.");
  } catch (error) {
    if (error instanceof BadLink) return notify(error.message);
    const field = h("input", { readonly: true, value: address.href, "aria-label": "Link" });
    notify("Copy this link:", field);
    field.select();
  }
}

function download(): void {
  const { name, source } = bench.work;
  const href = URL.createObjectURL(new Blob([source], { type: "application/octet-stream" }));
  h("a", { href, download: `${name}.rules` }).click();
  setTimeout(() => URL.revokeObjectURL(href));
}

picker.addEventListener("change", () => (location.hash = picker.value));
byId("share").addEventListener("click", () => void share());
byId("download").addEventListener("click", download);
byId("format").addEventListener("click", () => bench.format());
byId("revert").addEventListener("click", revert);
byId("other").addEventListener("click", takeOther);
addEventListener("storage", showState);
addEventListener("hashchange", () => void followAddress());
void followAddress();
