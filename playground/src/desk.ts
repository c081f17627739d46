// Which game is open, and all that keeps it: edits, other versions, own games, links and files.

import { Bench } from "./bench.ts";
import { button, byId, h } from "./dom.ts";
import { baseName, isScript, MAIN, readFile, selfContained, withoutFile } from "./files.ts";
import type { Engine } from "./lane.ts";
import { libraryWork, TEMPLATE } from "./library.ts";
import { BadLink, fromLink, isLink, toLink } from "./link.ts";
import { BadFile, mainScripts, placed, readPicked, type Picked } from "./picked.ts";
import type { Texts, Work } from "./protocol.ts";
import { Edits, FIRST_OWN, isOwn, lastOpened, newId, ownGames, saveLastOpened } from "./storage.ts";
import { askName, confirm } from "./views/dialog.ts";
import { dismiss, mention, notify } from "./views/notice.ts";
import { showPicker } from "./views/picker.ts";
import { asName, isSameScript, textOf } from "./work.ts";

const FIRST_SCRIPT = "dart";

interface Game {
  /** What stands after the `#`: a script of the library, an own game, or a link. */
  id: string;
  edits: Edits;
}

const listed = (names: string[]): string => new Intl.ListFormat("en").format(names);

export class Desk {
  readonly #bench: Bench;
  #game: Game = { id: FIRST_OWN, edits: new Edits(FIRST_OWN, TEMPLATE) };
  #isOpen = false;
  /** The last link that was opened, which stays in the picker. */
  #link?: { id: string; name: string };
  #hasWarnedOfStorage = false;
  /** It is offered only until the next change, which it would overwrite. */
  #undo?: HTMLElement;

  constructor(engine: Promise<Engine>) {
    this.#bench = new Bench(engine, {
      changed: (previous) => {
        if (this.#undo?.isConnected) dismiss();
        this.#afterSaving(this.#game.edits.save(previous, this.#bench.work));
      },
      checked: () => this.showState(),
      replacing: () => this.#afterSaving(this.#game.edits.setAside(this.#bench.work)),
      rebased: (work, isByUser) => {
        const isOnTemplate = isSameScript(this.#bench.opened, TEMPLATE);
        if (!isOwn(this.#game.id) || !(isByUser || isOnTemplate)) return;
        this.#bench.opened = this.#game.edits.opened = work;
        this.showState();
      },
    });
  }

  showState(): void {
    const [{ id, edits }, { work, isEdited, file }] = [this.#game, this.#bench];
    byId("edited").hidden = !isEdited;
    byId("other").hidden = edits.others(work).length === 0;
    byId("restore").hidden = edits.aside(work).length === 0;
    byId("rename").hidden = byId("delete").hidden = !isOwn(id);
    byId("remove-file").hidden = textOf(work.files, file) === undefined;
    byId("remove-file").textContent = `Remove ${baseName(file)}`;
    byId("file-name").textContent = `${work.name}.rules`;
    document.title = `${work.name} · houserules playground`;
  }

  showPicker(): void {
    const [{ id }, games] = [this.#game, ownGames()];
    const isUnlisted = isOwn(id) && !games.some((it) => it.id === id);
    showPicker(
      id,
      isUnlisted ? [{ id, name: this.#bench.work.name }, ...games] : games,
      this.#link,
    );
  }

  async followAddress(): Promise<void> {
    const fragment = location.hash;
    const id = fragment.slice(1) || (lastOpened() ?? FIRST_SCRIPT);
    dismiss();
    try {
      const origin = isLink(id) ? await fromLink(id) : isOwn(id) ? TEMPLATE : libraryWork(id);
      if (origin === undefined)
        throw new BadLink("The address names a script that the library does not have.");
      if (isOwn(id) && id !== FIRST_OWN && new Edits(id, origin).saved === undefined)
        throw new BadLink(
          "This browser does not have that game. Share makes a link that holds it.",
        );
      if (fragment === location.hash) this.#open(id, origin);
    } catch (error) {
      if (!(error instanceof BadLink)) throw error;
      notify(error.message);
      if (this.#isOpen) history.replaceState(null, "", `#${this.#game.id}`);
      else this.#openFirst();
    }
  }

  format(): void {
    this.#bench.format();
  }

  revert(): void {
    const { work, opened } = this.#bench;
    const isKept = this.#game.edits.setAside(work);
    this.#bench.load(opened);
    this.#undo = button("Undo", () => this.#goOver("aside", work));
    const back = isKept ? "" : " There is no room to keep what you had, so undo this now or never.";
    notify(`The script and its inputs are back as they were opened.${back}`, this.#undo);
    byId("format").focus();
  }

  restore(): void {
    const [version] = this.#game.edits.aside(this.#bench.work);
    if (version === undefined) return;
    mention(`Your earlier version is back.${this.#goOver("aside", version)}`);
    byId(byId("restore").hidden ? "format" : "restore").focus();
  }

  takeOther(): void {
    const [other] = this.#game.edits.others(this.#bench.work);
    if (other) mention(`This version is from another tab.${this.#goOver("others", other)}`);
  }

  async create(): Promise<void> {
    const name = await askName("New game", freeName("my game"), "Create");
    if (name !== undefined) this.#openNew({ ...TEMPLATE, name });
  }

  async copy(): Promise<void> {
    const { work, usedFiles } = this.#bench;
    const offered = freeName(isOwn(this.#game.id) ? work.name : `my ${work.name}`);
    const name = await askName("Save a copy among your games", offered, "Save");
    const paths = [...usedFiles, ...Object.keys(work.files)];
    if (name !== undefined) this.#openNew({ ...selfContained(work, paths), name });
  }

  async rename(): Promise<void> {
    const name = await askName("Rename this game", this.#bench.work.name, "Rename");
    if (name === undefined || name === this.#bench.work.name) return;
    this.#bench.rename(freeName(name));
    this.showPicker();
  }

  async delete(): Promise<void> {
    const warning = "Its script, files and inputs go from this browser for good.";
    if (!(await confirm(`Delete ${this.#bench.work.name}?`, warning, "Delete"))) return;
    this.#game.edits.erase();
    this.#openFirst();
  }

  removeFile(): void {
    const { work, file } = this.#bench;
    this.#afterSaving(this.#game.edits.setAside(work));
    this.#bench.load(withoutFile(work, file));
    mention(`Your ${baseName(file)} is removed. Restore brings it back.`);
  }

  /** Scripts become games, unless the open one lacks them or they are `meant` for it. */
  async openFiles(chosen: File[], meant: "games" | "parts"): Promise<void> {
    try {
      const picked = await Promise.all(chosen.map(readPicked));
      const missing = this.#bench.missingFiles.map(baseName);
      const mains = mainScripts(picked).filter(({ name }) => !missing.includes(name));
      if (meant === "games" && mains.length > 0) this.#openGames(mains, picked);
      else if (picked.length > 0) this.#addFiles(picked);
    } catch (error) {
      if (!(error instanceof BadFile)) throw error;
      notify(error.message);
    }
  }

  async share(): Promise<void> {
    const address = new URL(location.href);
    try {
      const work = await this.#bench.visibleWork();
      address.hash = await toLink(work);
      await navigator.clipboard.writeText(address.href);
      const files = Object.keys(work.files).length > 0 ? ", its files" : "";
      mention(`Link copied. It holds the script${files} and its inputs.`);
    } catch (error) {
      if (error instanceof BadLink) return notify(error.message);
      const field = h("input", { readonly: true, value: address.href, "aria-label": "Link" });
      notify("Copy this link:", field);
      field.select();
    }
  }

  /** The file in the editor. */
  download(): void {
    const { work, file } = this.#bench;
    const blob = new Blob([readFile(work, file) ?? ""], { type: "application/octet-stream" });
    const href = URL.createObjectURL(blob);
    h("a", { href, download: file === MAIN ? `${work.name}.rules` : baseName(file) }).click();
    setTimeout(() => URL.revokeObjectURL(href));
  }

  #open(id: string, origin: Work, work?: Work): void {
    const edits = new Edits(id, origin);
    work ??= edits.saved ?? origin;
    const opened = isOwn(id) ? (edits.opened ??= work) : origin;
    [this.#game, this.#isOpen] = [{ id, edits }, true];
    saveLastOpened(id);
    history.replaceState(null, "", `#${id}`);
    if (isLink(id)) this.#link = { id, name: origin.name };
    this.#bench.open(opened, work);
    this.showPicker();
    this.showState();
  }

  #openFirst(): void {
    this.#open(FIRST_SCRIPT, libraryWork(FIRST_SCRIPT) ?? TEMPLATE);
  }

  #openNew(given: Work): void {
    const [id, work] = [newId(), { ...given, name: freeName(given.name) }];
    const isStored = new Edits(id, TEMPLATE).save(work, work);
    dismiss();
    history.pushState(null, "", `#${id}`);
    this.#open(id, TEMPLATE, work);
    this.#afterSaving(isStored);
  }

  #openGames(mains: Picked[], picked: Picked[]): void {
    const games = mains.map((main) => {
      const others = picked.filter((it) => it !== main);
      const files = placed({ [MAIN]: main.text }, others);
      const name = asName(main.name.replace(/\.rules$/i, ""));
      return { name, source: main.text, files, inputs: {}, seed: "0" };
    });
    const used = games.flatMap(({ files }) => Object.keys(files).map(baseName));
    const left = picked.filter((it) => !mains.includes(it) && !used.includes(it.name));
    for (const game of games) this.#openNew(game);
    const said = [
      games.length > 1 && `${listed(games.map((it) => it.name))} are now among your games.`,
      left.length > 0 && `No script uses ${listed(left.map((it) => it.name))}.`,
    ].filter((it) => it !== false);
    if (said.length > 0) notify(said.join(" "));
  }

  #addFiles(picked: Picked[]): void {
    const { work, usedFiles } = this.#bench;
    const used = placed({ [MAIN]: work.source, ...selfContained(work, usedFiles).files }, picked);
    const isUsed = ({ name }: Picked) => Object.keys(used).map(baseName).includes(name);
    const unused = picked.filter((it) => !isUsed(it));
    const files: Texts = { ...used, ...Object.fromEntries(unused.map((it) => [it.name, it.text])) };
    if (Object.keys(files).some((path) => textOf(work.files, path) !== undefined))
      this.#afterSaving(this.#game.edits.setAside(work));
    this.#bench.load({ ...work, files: { ...work.files, ...files } });
    const [first] = unused;
    if (first === undefined) return mention(`Added ${listed(Object.keys(files))}.`);
    if (this.#bench.usedFiles.includes(first.name)) return mention(`Added ${first.name}.`);
    const ways = isScript(first.name)
      ? `write: use "${first.name}"`
      : `type @${first.name} into an input, or write: param rows: [Row] from "${first.name}"`;
    notify(`Added. To use it, ${ways}`);
  }

  /** Tells what became of the version that it leaves. */
  #goOver(list: "others" | "aside", version: Work): string {
    const left = this.#bench.isEdited ? this.#bench.work : undefined;
    this.#bench.load(version);
    this.#afterSaving(this.#game.edits.exchange(list, version, left));
    return left ? " The one you left is kept too." : "";
  }

  #afterSaving(isStored: boolean): void {
    this.showState();
    if (isStored || this.#hasWarnedOfStorage) return;
    this.#hasWarnedOfStorage = true;
    notify("This browser will not store your edits. Use Share or Download to keep them.");
  }
}

/** `wanted`, with a number if another game has it. */
function freeName(wanted: string): string {
  const taken = new Set(ownGames().map((it) => it.name));
  let name = wanted;
  for (let number = 2; taken.has(name); number++) name = `${wanted} ${number}`;
  return name;
}
