// The editor of a game's files: CodeMirror, with problems in place, a light on rules, and edits from sliders.

import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import {
  Annotation,
  EditorState,
  StateEffect,
  StateField,
  type Extension,
  type Transaction,
  type TransactionSpec,
} from "@codemirror/state";
import {
  Decoration,
  EditorView,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  type DecorationSet,
} from "@codemirror/view";

import { isScript, MAIN } from "./files.ts";
import { language } from "./language.ts";
import type { Param, Problem, Range } from "./protocol.ts";
import { problemView } from "./views/problem.ts";

/** Tells a control's edits from typing. CodeMirror undoes a run of such events as one. */
const PARAM_EVENT = "input.type.param";

/** Marks an edit that whoever listens has made, and need not hear of. */
const known = Annotation.define<true>();

const setLight = StateEffect.define<Range[]>();
const litLine = Decoration.line({ class: "lit" });

const light = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(lit, { effects, changes, state: { doc } }) {
    const ranges = effects.find((effect) => effect.is(setLight))?.value;
    if (ranges === undefined) return lit.map(changes);
    const starts = ranges.flatMap(({ from, to }) => {
      const [first, last] = [doc.lineAt(from).number, doc.lineAt(to).number];
      return Array.from({ length: last - first + 1 }, (_, index) => doc.line(first + index).from);
    });
    return Decoration.set(
      [...new Set(starts)].map((start) => litLine.range(start)),
      true,
    );
  },
  provide: (field) => EditorView.decorations.from(field),
});

export interface EditorEvents {
  changed(file: string, text: string, byControl: boolean): void;
  /** Another file has come into view. */
  shown(): void;
  format(): void;
}

export class Editor {
  readonly #view: EditorView;
  readonly #extensions: Extension;
  readonly #events: EditorEvents;
  /** By path. That of the file in view is the view's. */
  readonly #states = new Map<string, EditorState>();
  readonly #scrolls = new Map<string, StateEffect<unknown>>();
  #file = MAIN;
  /**
   * Where each param's value stands. Only a control's edits can be followed for certain, so after any
   * other this is unknown until the script has been checked.
   */
  #params?: Map<string, Range>;
  #isOnParam = false;

  constructor(parent: HTMLElement, events: EditorEvents) {
    const format = (): boolean => (events.format(), true);
    this.#events = events;
    // Brackets do not close themselves: one that is then typed on a later line would be there twice.
    this.#extensions = [
      lineNumbers(),
      highlightActiveLineGutter(),
      highlightSpecialChars(),
      history(),
      indentOnInput(),
      bracketMatching(),
      light,
      keymap.of([
        { key: "Shift-Alt-f", run: format },
        { key: "Mod-s", run: format },
        ...defaultKeymap,
        ...historyKeymap,
        ...searchKeymap,
        ...lintKeymap,
      ]),
      EditorView.contentAttributes.of({ "aria-label": "Script" }),
      EditorView.updateListener.of(({ transactions }) => {
        for (const transaction of transactions) this.#applied(this.#file, transaction);
      }),
    ];
    this.#view = new EditorView({ parent });
  }

  /** The one in view. */
  get file(): string {
    return this.#file;
  }

  textOf(file: string): string | undefined {
    return this.#states.get(file)?.doc.toString();
  }

  /** Starts afresh, with no history. */
  open(source: string): void {
    const state = this.#create(MAIN, source);
    [this.#params, this.#file] = [undefined, MAIN];
    this.#states.clear();
    this.#scrolls.clear();
    this.#states.set(MAIN, state);
    this.#view.setState(state);
    this.#view.scrollDOM.scrollTo(0, 0);
  }

  /** Comes to hold just these files. It tells of no change. */
  hold(texts: Map<string, string>): void {
    if (!texts.has(this.#file)) this.show(MAIN);
    for (const file of this.#states.keys()) if (!texts.has(file)) this.#states.delete(file);
    for (const [file, text] of texts) {
      if (this.#states.has(file)) this.replace(file, text, known.of(true));
      else this.#states.set(file, this.#create(file, text));
    }
  }

  show(file: string): void {
    const state = this.#states.get(file);
    if (file === this.#file || state === undefined) return;
    this.#scrolls.set(this.#file, this.#view.scrollSnapshot());
    this.#file = file;
    this.#view.setState(state);
    this.#view.scrollDOM.scrollTo(0, 0);
    this.#view.dispatch({ effects: this.#scrolls.get(file) });
    this.#events.shown();
  }

  /** One edit, which can be undone. It touches only the part that differs, so the cursor stays. */
  replace(file: string, text: string, ...marks: Annotation<unknown>[]): void {
    const old = this.textOf(file) ?? text;
    if (old === text) return;
    const shortest = Math.min(old.length, text.length);
    let [from, kept] = [0, 0];
    while (from < shortest && old[from] === text[from]) from++;
    while (kept < shortest - from && old.at(-1 - kept) === text.at(-1 - kept)) kept++;
    const changes = { from, to: old.length - kept, insert: text.slice(from, text.length - kept) };
    this.#dispatch(file, { changes, annotations: [isolateHistory.of("full"), ...marks] });
  }

  showProblems(problems: Problem[]): void {
    for (const [file, state] of this.#states) {
      const diagnostics = problems.flatMap((problem) => {
        const { range, severity, message } = problem;
        if (range?.file !== file) return [];
        return {
          ...this.#within(range),
          severity,
          message,
          renderMessage: () => problemView(problem),
        };
      });
      this.#dispatch(file, setDiagnostics(state, diagnostics));
    }
  }

  applyFix(fix: Range & { insert: string }): void {
    this.show(fix.file);
    this.#dispatch(fix.file, {
      changes: { ...this.#within(fix), insert: fix.insert },
      annotations: isolateHistory.of("full"),
    });
    this.#view.focus();
  }

  /** Unless it `reveals` them, it leaves the light on a param that is being moved. */
  light(ranges: Range[], reveals: boolean): void {
    if (this.#isOnParam && !reveals) return;
    this.#isOnParam = false;
    const lit = ranges.map((range) => this.#within(range));
    for (const file of this.#states.keys())
      this.#dispatch(file, { effects: setLight.of(lit.filter((it) => it.file === file)) });
    if (reveals && lit[0]) this.#reveal(lit[0]);
  }

  goTo(range: Range): void {
    const within = this.#within(range);
    this.light([within], true);
    this.#dispatch(range.file, { selection: { anchor: within.from }, scrollIntoView: true });
    this.#view.focus();
  }

  nameOf(range: Range): string {
    const line = this.#states.get(range.file)?.doc.lineAt(this.#within(range).from).number ?? 1;
    return range.file === MAIN ? `Line ${line}` : `${range.file}, line ${line}`;
  }

  /** What a field wrote stays its own, even a comment or a space that the engine leaves out. */
  trackParams(params: Param[]): void {
    this.#params ??= new Map(params.map(({ name, range }) => [name, range]));
  }

  /** Nothing while it is not known where the value stands. */
  paramText(name: string): string | undefined {
    const range = this.#params?.get(name);
    return range && this.#states.get(range.file)?.sliceDoc(range.from, range.to);
  }

  setParam(name: string, insert: string): void {
    const range = this.#params?.get(name);
    if (range === undefined || insert === this.paramText(name)) return;
    this.#dispatch(range.file, { changes: { ...range, insert }, userEvent: PARAM_EVENT });
    this.light([{ ...range, to: range.from + insert.length }], true);
    this.#isOnParam = true;
  }

  #create(file: string, doc: string): EditorState {
    return EditorState.create({
      doc,
      extensions: [this.#extensions, isScript(file) ? language : []],
    });
  }

  #dispatch(file: string, spec: TransactionSpec): void {
    if (file === this.#file) return this.#view.dispatch(spec);
    const transaction = this.#states.get(file)?.update(spec);
    if (transaction) this.#applied(file, transaction);
  }

  #applied(file: string, transaction: Transaction): void {
    const { state, changes, docChanged } = transaction;
    this.#states.set(file, state);
    if (!docChanged) return;
    const byControl = transaction.isUserEvent(PARAM_EVENT);
    if (!byControl) this.#params = undefined;
    this.#params?.forEach(({ from, to, file: holder }, name, params) => {
      if (holder === file)
        params.set(name, { file, from: changes.mapPos(from, -1), to: changes.mapPos(to, 1) });
    });
    if (!transaction.annotation(known)) this.#events.changed(file, state.doc.toString(), byControl);
  }

  /** An answer may be about the script as it was a moment ago. */
  #within({ file, from, to }: Range): Range {
    const length = this.#states.get(file)?.doc.length ?? 0;
    return { file, from: Math.min(from, length), to: Math.min(to, length) };
  }

  /** Scrolls the editor alone. On a narrow screen, scrolling the page would move the control in use. */
  #reveal({ file, from, to }: Range): void {
    this.#scrolls.delete(file);
    this.show(file);
    if (file !== this.#file) return;
    const { scrollDOM, documentPadding, defaultLineHeight } = this.#view;
    const top = this.#view.lineBlockAt(from).top + documentPadding.top - defaultLineHeight;
    const bottom = this.#view.lineBlockAt(to).bottom + documentPadding.top + defaultLineHeight;
    if (top >= scrollDOM.scrollTop && bottom <= scrollDOM.scrollTop + scrollDOM.clientHeight)
      return;
    scrollDOM.scrollTo({ top: Math.min(top, (top + bottom - scrollDOM.clientHeight) / 2) });
  }
}
