// The script's editor: CodeMirror, with problems in place, a light on rules, and edits from sliders.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { lintKeymap, setDiagnostics, type Diagnostic } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, StateEffect, StateField, type Extension } from "@codemirror/state";
import {
  Decoration,
  EditorView,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  type DecorationSet,
  type ViewUpdate,
} from "@codemirror/view";

import { language } from "./language.ts";
import type { Param, Problem, Range } from "./protocol.ts";
import { problemView } from "./views/problem.ts";

/** Tells a control's edits from typing. CodeMirror undoes a run of such events as one. */
const PARAM_EVENT = "input.type.param";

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
  changed(byControl: boolean): void;
  format(): void;
}

export class Editor {
  readonly #view: EditorView;
  readonly #extensions: Extension;
  /**
   * Where each param's value stands. Only a control's edits can be followed for certain, so after any
   * other this is unknown until the script has been checked.
   */
  #params?: Map<string, Range>;

  constructor(parent: HTMLElement, events: EditorEvents) {
    const format = (): boolean => (events.format(), true);
    this.#extensions = [
      lineNumbers(),
      highlightActiveLineGutter(),
      highlightSpecialChars(),
      history(),
      indentOnInput(),
      bracketMatching(),
      closeBrackets(),
      language,
      light,
      keymap.of([
        { key: "Shift-Alt-f", run: format },
        { key: "Mod-s", run: format },
        ...closeBracketsKeymap,
        ...defaultKeymap,
        ...historyKeymap,
        ...searchKeymap,
        ...lintKeymap,
      ]),
      EditorView.contentAttributes.of({ "aria-label": "Script" }),
      EditorView.updateListener.of((update) => {
        if (!update.docChanged) return;
        const byControl = update.transactions.every((it) => it.isUserEvent(PARAM_EVENT));
        if (byControl) this.#follow(update);
        else this.#params = undefined;
        events.changed(byControl);
      }),
    ];
    this.#view = new EditorView({ parent });
  }

  get source(): string {
    return this.#view.state.doc.toString();
  }

  /** Starts afresh, with no history. */
  open(source: string): void {
    this.#params = undefined;
    this.#view.setState(EditorState.create({ doc: source, extensions: this.#extensions }));
    this.#view.scrollDOM.scrollTo(0, 0);
  }

  /** One edit, which can be undone. It touches only the part that differs, so the cursor stays. */
  replace(source: string): void {
    const old = this.source;
    const shortest = Math.min(old.length, source.length);
    let [from, kept] = [0, 0];
    while (from < shortest && old[from] === source[from]) from++;
    while (kept < shortest - from && old.at(-1 - kept) === source.at(-1 - kept)) kept++;
    if (old === source) return;
    const changes = {
      from,
      to: old.length - kept,
      insert: source.slice(from, source.length - kept),
    };
    this.#view.dispatch({ changes, annotations: isolateHistory.of("full") });
  }

  showProblems(problems: Problem[]): void {
    const diagnostics = problems.flatMap((problem) => this.#diagnostic(problem) ?? []);
    this.#view.dispatch(setDiagnostics(this.#view.state, diagnostics));
  }

  applyFix(fix: Range & { insert: string }): void {
    this.#view.dispatch({
      changes: { ...this.#within(fix), insert: fix.insert },
      annotations: isolateHistory.of("full"),
    });
    this.#view.focus();
  }

  light(ranges: Range[], reveals: boolean): void {
    const lit = ranges.map((range) => this.#within(range));
    this.#view.dispatch({ effects: setLight.of(lit) });
    if (reveals && lit[0]) this.#reveal(lit[0]);
  }

  goTo(range: Range): void {
    const within = this.#within(range);
    this.#view.dispatch({ selection: { anchor: within.from }, scrollIntoView: true });
    this.light([within], true);
    this.#view.focus();
  }

  lineOf(range: Range): number {
    return this.#view.state.doc.lineAt(this.#within(range).from).number;
  }

  /** What a field wrote stays its own, even a comment or a space that the engine leaves out. */
  trackParams(params: Param[]): void {
    this.#params ??= new Map(params.map(({ name, range }) => [name, range]));
  }

  /** Nothing while it is not known where the value stands. */
  paramText(name: string): string | undefined {
    const range = this.#params?.get(name);
    return range && this.#view.state.sliceDoc(range.from, range.to);
  }

  setParam(name: string, insert: string): void {
    const range = this.#params?.get(name);
    if (range === undefined || insert === this.paramText(name)) return;
    this.#view.dispatch({ changes: { ...range, insert }, userEvent: PARAM_EVENT });
    this.light([{ from: range.from, to: range.from + insert.length }], true);
  }

  #follow({ changes }: ViewUpdate): void {
    this.#params?.forEach(({ from, to }, name, params) =>
      params.set(name, { from: changes.mapPos(from, -1), to: changes.mapPos(to, 1) }),
    );
  }

  /** An answer may be about the script as it was a moment ago. */
  #within({ from, to }: Range): Range {
    const { length } = this.#view.state.doc;
    return { from: Math.min(from, length), to: Math.min(to, length) };
  }

  /** Scrolls the editor alone. On a narrow screen, scrolling the page would move the control in use. */
  #reveal({ from, to }: Range): void {
    const { scrollDOM, documentPadding, defaultLineHeight } = this.#view;
    const top = this.#view.lineBlockAt(from).top + documentPadding.top - defaultLineHeight;
    const bottom = this.#view.lineBlockAt(to).bottom + documentPadding.top + defaultLineHeight;
    if (top >= scrollDOM.scrollTop && bottom <= scrollDOM.scrollTop + scrollDOM.clientHeight)
      return;
    scrollDOM.scrollTo({ top: Math.min(top, (top + bottom - scrollDOM.clientHeight) / 2) });
  }

  #diagnostic(problem: Problem): Diagnostic | undefined {
    const { range, severity, message } = problem;
    return (
      range && {
        ...this.#within(range),
        severity,
        message,
        renderMessage: () => problemView(problem),
      }
    );
  }
}
