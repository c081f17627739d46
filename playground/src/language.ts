// Highlighting and indentation. It looks at words alone, so it works on a script that does not parse.

import {
  HighlightStyle,
  indentUnit,
  StreamLanguage,
  syntaxHighlighting,
  type StringStream,
} from "@codemirror/language";
import { tags } from "@lezer/highlight";

import { CLAUSES, LITERALS, OPENERS, RESERVED } from "./words.ts";

const NAME = /^[\p{XID_Start}_]\p{XID_Continue}*/u;
const NUMBER = /^\d[\d_]*(\.\d[\d_]*)?([eE][-+]?\d+)?/;

/** After one of these a word is a name that was assigned, indexed or given a type. */
const AFTER_A_NAME = /^(\s*([-+*/%]|\/\/)?=(?![=>])|[.:[,)])/;

const NAMING = new Set(["action", "fn", "rule", "table"]);

interface State {
  /** The quotes and the holes that are open on this line, innermost last. */
  open: ("text" | "hole")[];
  depth: number;
  previous: string;
}

function text(stream: StringStream, state: State): string {
  if (stream.eat('"')) state.open.pop();
  else if (stream.eat("{")) state.open.push("hole");
  else if (!stream.match(/^(\\.|[^"{\\])+/)) stream.next();
  return "string";
}

function word(name: string, stream: StringStream, { previous, depth }: State): string | null {
  if (LITERALS.has(name)) return "number";
  if (RESERVED.has(name)) return "keyword";
  if (NAMING.has(previous)) return "labelName";
  if (name === "view" && ["", "override"].includes(previous) && depth === 0) return "keyword";
  if (name === "after" && /^\s*rule\s+\S+\s+$/.test(stream.string.slice(0, stream.start))) {
    return "keyword";
  }
  if (previous !== "." && !stream.match(AFTER_A_NAME, false)) {
    if (OPENERS.has(name) && ["", "{", ";", "else", "=>", "override"].includes(previous))
      return "keyword";
    if (CLAUSES.has(name) && !stream.match(/^\(/, false)) return "keyword";
  }
  return /^\p{Lu}/u.test(name) ? "typeName" : null;
}

function code(stream: StringStream, state: State): string | null {
  if (stream.match(/^#.*/)) return "comment";
  if (stream.match(NUMBER)) return "number";
  if (stream.match(NAME)) return word(stream.current(), stream, state);
  if (stream.match(/^(=>|\.\.<?)/)) return "punctuation";
  const character = stream.next() ?? "";
  if (character === '"') {
    state.open.push("text");
    return "string";
  }
  if (character === "}" && state.open.pop()) return "string";
  if (state.open.length === 0)
    state.depth = Math.max(
      0,
      state.depth + +"{[(".includes(character) - +"}])".includes(character),
    );
  return "punctuation";
}

const rules = StreamLanguage.define<State>({
  name: "houserules",
  startState: () => ({ open: [], depth: 0, previous: "" }),
  token(stream, state) {
    if (stream.sol()) Object.assign(state, { open: [], previous: "" });
    if (state.open.at(-1) === "text") return text(stream, state);
    if (stream.eatSpace()) return null;
    const style = code(stream, state);
    state.previous = stream.current();
    return style;
  },
  indent: (state, line, context) =>
    Math.max(0, state.depth - +/^\s*[}\])]/.test(line)) * context.unit,
  languageData: {
    commentTokens: { line: "#" },
    indentOnInput: /^\s*[}\])]$/,
  },
});

const highlighting = HighlightStyle.define([
  { tag: tags.keyword, class: "syntax-keyword" },
  { tag: tags.comment, class: "syntax-comment" },
  { tag: tags.string, class: "syntax-text" },
  { tag: tags.number, class: "syntax-number" },
  { tag: tags.typeName, class: "syntax-type" },
  { tag: tags.labelName, class: "syntax-rule" },
  { tag: tags.punctuation, class: "syntax-sign" },
]);

export const language = [rules, indentUnit.of("  "), syntaxHighlighting(highlighting)];
