// A live game: what the player sees, the moves as buttons, and what each move set off.

import { button, byId, fill, h, refill, VERBATIM, type Child } from "../dom.ts";
import { count, counted } from "../numbers.ts";
import type { Advice, Asked, Problem, Shown, Standing, Turn } from "../protocol.ts";
import { problemView, prose, type Places } from "./problem.ts";
import { phrasesView, rulesView } from "./row.ts";
import { valueView } from "./value.ts";

export interface Table extends Standing {
  places: Places;
  /** Why the move that was tried last was not made. */
  refusal?: Problem;
  /** An edit has made a later move illegal, as `problem` says. */
  isCutShort: boolean;
  isThinking?: boolean;
  advice?: Advice;
  /** If values and the engine's moves are estimates. */
  playouts?: number;
  sides: { player: string; isEngine: boolean; toggle: () => void }[];
  play: (json: string) => void;
  undo?: () => void;
  restart: () => void;
  /** Missing where no move is best. */
  help?: { showsValues: boolean; toggle: () => void; playBest: () => void };
}

/** What is typed is JSON if it can be, and else a text or a notation. */
function jsonOf(typed: string, type: string | undefined): string {
  try {
    const value: unknown = JSON.parse(typed);
    if (type !== "Text" || typeof value === "string") return typed;
  } catch {
    // It is no JSON.
  }
  return JSON.stringify(typed);
}

/** It lasts through every drawing, so that a move which is refused need not be typed again. */
const answer = h("input", { ...VERBATIM, "aria-label": "Your move", "data-key": "answer" });

function answerForm({ asks }: Asked, table: Table): HTMLElement {
  if (table.refusal === undefined) answer.value = "";
  answer.placeholder = asks ?? "any other move";
  const form = h("form", {}, answer, h("button", { "data-key": "send" }, "Send"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    table.play(jsonOf(answer.value.trim(), asks));
  });
  return form;
}

function moves(asked: Asked, table: Table): Child[] {
  const worths = new Map(table.advice?.moves.map((it) => [it.json, it.worth]));
  const best = table.advice?.moves[0]?.worth;
  const move = ({ json, label }: Asked["moves"][number]): HTMLElement => {
    const worth = worths.get(json);
    const element = button(h("span", {}, label), () => table.isThinking || table.play(json), {
      class: worth !== undefined && worth === best && "best",
      "aria-disabled": table.isThinking && "true",
      "data-key": json,
    });
    if (worth !== undefined) element.append(" ", h("small", {}, worth));
    return element;
  };
  const isTyped = asked.asks !== undefined || asked.moreMoves > 0;
  return [
    h("div", { class: "moves", role: "group", "aria-label": "Moves" }, ...asked.moves.map(move)),
    asked.moreMoves > 0 &&
      h("p", { class: "quiet" }, `… and ${counted(asked.moreMoves, "more move")}`),
    isTyped && answerForm(asked, table),
  ];
}

function headline({ pause, isThinking }: Table): Child[] {
  if ("result" in pause) return ["The game is over"];
  const who = pause.player === undefined ? "Your move" : `${pause.player} to move`;
  return [isThinking ? "The engine is thinking" : who, " ", h("code", {}, pause.rule)];
}

function notes({ advice, playouts }: Table): Child {
  const values = advice && "Each value is the goal after that move, under best play. ";
  const estimate =
    playouts !== undefined &&
    `This game is too large to solve here, so values and the engine's moves are estimates, from ${count(playouts)} playouts.`;
  return (values || estimate) && h("p", { class: "quiet" }, estimate || values);
}

function controls({ undo, restart, help, sides, pause, isThinking }: Table): HTMLElement {
  const control = (label: string, act: (() => void) | undefined, isPressed?: boolean) =>
    button(label, () => act?.(), {
      "aria-disabled": act === undefined && "true",
      "aria-pressed": isPressed === undefined ? undefined : String(isPressed),
      "data-key": `/${label}`,
    });
  const side = ({ player, isEngine, toggle }: Table["sides"][number]): HTMLElement => {
    const box = h("input", { type: "checkbox", checked: isEngine, "data-key": `//${player}` });
    box.addEventListener("change", toggle);
    return h("label", {}, box, player);
  };
  return h(
    "div",
    { class: "play-controls" },
    control("Undo", undo),
    control("Restart", restart),
    help && control("Values", help.toggle, help.showsValues),
    help && control("Best move", "rule" in pause && !isThinking ? help.playBest : undefined),
    sides.length > 0 &&
      h(
        "div",
        { role: "group", "aria-label": "The engine plays" },
        "The engine plays",
        ...sides.map(side),
      ),
  );
}

const sight = (view: Shown): HTMLElement =>
  view.isNested ? valueView(view) : h("pre", {}, view.text);

function turnView({ player, move, rows, earlier }: Turn): Child {
  if (move === undefined && rows.length === 0) return undefined;
  return h(
    "li",
    {},
    h(
      "h4",
      {},
      move === undefined ? "Start" : `${player ? `${player} plays` : "You play"} ${move}`,
    ),
    earlier > 0 && h("p", { class: "quiet" }, `… after ${counted(earlier, "earlier step")}`),
    ...rows.map((row) => h("div", { class: "row" }, rulesView(row), phrasesView(row))),
  );
}

export function showPlay(table: Table): void {
  const { pause, view, turns, problem, refusal, places } = table;
  const element = byId("play-view");
  const hadFocus = element.contains(document.activeElement);
  const heading = h("h3", { tabindex: -1, "data-key": "heading" }, ...headline(table));
  const log = h(
    "ul",
    { class: "log", "aria-label": "What happened", tabindex: 0 },
    ...turns.map(turnView),
  );
  const trouble = refusal ?? problem;
  refill(
    element,
    h("div", { class: "sight" }, view && sight(view)),
    h(
      "div",
      { class: "turn" },
      heading,
      table.isCutShort &&
        !refusal &&
        h("p", { class: "quiet" }, "After your edit, the next move that was made fails:"),
      trouble && problemView(trouble, places),
      ...("result" in pause
        ? [h("div", { class: "result" }, valueView(pause.result))]
        : moves(pause, table)),
      notes(table),
      controls(table),
    ),
    log,
  );
  // The move that had the focus is gone, and the next are a Tab away.
  if (hadFocus && !element.contains(document.activeElement)) heading.focus({ preventScroll: true });
  log.scrollTop = log.scrollHeight;
}

const NO_PLAY = {
  choices: [
    "This script has no moves",
    "A rule with `choose` or `ask` makes it a game. Try tictactoe, pig or the battler.",
  ],
  inputs: ["An input needs attention", "The game starts once it can be read."],
} as const;

export function showNoPlay(lack: keyof typeof NO_PLAY): void {
  const [title, advice] = NO_PLAY[lack];
  fill(
    byId("play-view"),
    h("div", { class: "empty" }, h("h3", {}, title), h("p", {}, ...prose(advice))),
  );
}

export const clearPlay = (): void => fill(byId("play-view"));
