// The state over time. Places that differ only in an index or key share a chart.

import { button, byId, fill, h, refill, svg, type Child } from "../dom.ts";
import { brief, figure, multiples, roundUp } from "../numbers.ts";
import type { Point, Series, Trace } from "../protocol.ts";

/** As many as there are colours that can be told apart. */
const MAX_LINES = 6;

/** A line with more points than this has no dots. */
const MAX_DOTS = 60;

/** The engine may thin a longer run's series, so a value between two points is then not certain. */
const SURELY_WHOLE = 500;

/** In pixels. */
const MARGIN = { left: 48, right: 16, top: 12, bottom: 26 };
const LABEL_ROOM = { x: 64, y: 44 };

type Moment = Pick<Point, "step" | "tick">;
type Scale = (value: number) => number;

const familyOf = ({ name }: Series): string => name.replace(/\[("(\\.|[^"\\])*"|[^\]])*\]/g, "[…]");

/** A collection's size says less than the numbers in the state, so it comes after them. */
const isSize = (family: string): number => Number(family.startsWith("len("));

/** A map's key may not have been there at the start; anything else was. */
const wasAlwaysThere = ({ name }: Series): boolean => !/\[(?!\d+\])/.test(name);

/** Ticks make an axis only if one timeline, run once, holds every change. */
function followsTicks({ rows, series }: Trace): boolean {
  const rises = (moments: Moment[]) =>
    moments.every((it, at) => (it.tick ?? NaN) >= (moments[at - 1]?.tick ?? -Infinity));
  return (
    series.every(({ points }) => rises(points)) &&
    rises(rows.filter((row) => row.tick !== undefined))
  );
}

function valueAt(series: Series, step: number, steps: number): string {
  const point =
    series.points.findLast((it) => it.step <= step) ??
    (wasAlwaysThere(series) ? series.points[0] : undefined);
  if (point === undefined) return "–";
  const text = figure(point.value);
  const isCertain =
    (steps <= SURELY_WHOLE || point.step === step) &&
    Number(text.replaceAll(",", "")) === point.value;
  return isCertain ? text : `≈${text}`;
}

export class Plot {
  readonly #canvas = byId("chart");
  #trace?: Trace;
  #before?: Trace;
  #family?: string;
  #row = 0;
  #lines: Series[] = [];
  #cursor = svg("line", { class: "cursor" });
  /** By row, in pixels. */
  #positions: number[] = [];

  constructor(choose: (row: number) => void) {
    new ResizeObserver(() => this.#draw()).observe(this.#canvas);
    const point = (event: PointerEvent): void => {
      if (event.buttons !== 1) return;
      const x = event.clientX - this.#canvas.getBoundingClientRect().left;
      const distances = this.#positions.map((position) => Math.abs(position - x));
      if (distances.length > 0) choose(distances.lastIndexOf(Math.min(...distances)));
    };
    this.#canvas.addEventListener("pointerdown", point);
    this.#canvas.addEventListener("pointermove", point);
  }

  show(trace: Trace, before: Trace | undefined): void {
    this.#trace = trace;
    this.#before = before;
    this.#draw();
  }

  reset(): void {
    this.#family = undefined;
  }

  mark(row: number): void {
    this.#row = row;
    const x = String(this.#positions[row] ?? MARGIN.left);
    this.#cursor.setAttribute("x1", x);
    this.#cursor.setAttribute("x2", x);
    const [step, steps] = [this.#trace?.rows[row]?.step ?? 0, this.#trace?.steps ?? 0];
    const entry = (line: Series, at: number) =>
      h("span", { class: `key line-${at}` }, line.name, h("b", {}, valueAt(line, step, steps)));
    const hasGhost = this.#canvas.querySelector(".ghost") !== null;
    fill(
      byId("legend"),
      ...this.#lines.map(entry),
      hasGhost && h("span", { class: "key ghost" }, "before your edit"),
    );
  }

  #draw(): void {
    const trace = this.#trace;
    if (trace === undefined) return;
    const families = [...new Set(trace.series.map(familyOf))].sort((a, b) => isSize(a) - isSize(b));
    const family = families.find((it) => it === this.#family) ?? families[0];
    const chip = (name: string) =>
      button(name, () => ((this.#family = name), this.#draw()), {
        "aria-pressed": String(name === family),
        "data-key": name,
      });
    refill(byId("families"), ...(families.length > 1 ? families.map(chip) : []));
    const members = trace.series.filter((it) => familyOf(it) === family);
    this.#lines = members.slice(0, MAX_LINES);
    byId("unplotted").textContent =
      members.length > MAX_LINES ? `${members.length - MAX_LINES} more are not drawn` : "";
    this.#positions = [];
    if (family === undefined) {
      fill(
        this.#canvas,
        trace.rows.length > 0 &&
          h("p", { class: "empty" }, "No number changes in this run, so there is nothing to plot."),
      );
    } else if (this.#canvas.clientWidth > 0) {
      fill(this.#canvas, this.#chart(trace, family));
    }
    this.mark(this.#row);
  }

  #chart(trace: Trace, family: string): SVGElement {
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
    const ghosts = this.#lines.map((line) =>
      this.#before?.series.find(
        (it) => it.name === line.name && JSON.stringify(it) !== JSON.stringify(line),
      ),
    );
    const runs = this.#before && ghosts.some(Boolean) ? [trace, this.#before] : [trace];
    const byTicks = runs.every(followsTicks);
    const timeOf = (moment: Moment): number | undefined => (byTicks ? moment.tick : moment.step);
    const timesOf = (run: Trace): number[] =>
      [...run.rows, ...run.series.flatMap(({ points }) => [points[0], points.at(-1)])].flatMap(
        (it) => (it && timeOf(it)) ?? [],
      );
    const times = runs.flatMap(timesOf);
    const start = Math.min(...times);
    const end = Math.max(...times, start + 1);
    const x: Scale = (time) =>
      MARGIN.left + ((time - start) / (end - start || 1)) * (right - MARGIN.left);
    const values = [...this.#lines, ...ghosts].flatMap(
      (line) => line?.points.map(({ value }) => value) ?? [],
    );
    const levels = levelsFor(values, (bottom - MARGIN.top) / LABEL_ROOM.y);
    const [low = 0, high = 1] = [levels[0], levels.at(-1)];
    const y: Scale = (value) => bottom - ((value - low) / (high - low)) * (bottom - MARGIN.top);

    let latest = start;
    this.#positions = trace.rows.map((row) => x((latest = timeOf(row) ?? latest)));
    this.#cursor = svg("line", { class: "cursor", y1: MARGIN.top - 4, y2: bottom });
    const at = (point: Point): number => x(timeOf(point) ?? start);
    const path = (line: Series, run: Trace): string => {
      const moves = line.points.map((point, index) => {
        if (index === 0)
          return `M${wasAlwaysThere(line) ? MARGIN.left : at(point)},${y(point.value)}H${at(point)}`;
        return point.gradual
          ? `L${at(point)},${y(point.value)}`
          : `H${at(point)}V${y(point.value)}`;
      });
      return `${moves.join("")}H${x(Math.max(...timesOf(run)))}`;
    };
    const drawn = (line: Series, index: number): Child => {
      const [ghost, before] = [ghosts[index], this.#before];
      const isFilled = this.#lines.length === 1 && wasAlwaysThere(line) && low === 0;
      const dots = line.points.length > MAX_DOTS ? [] : line.points.slice(1);
      return svg(
        "g",
        { class: `line-${index}`, "data-series": line.name },
        isFilled &&
          svg("path", { class: "area", d: `${path(line, trace)}V${bottom}H${MARGIN.left}Z` }),
        ghost && before && svg("path", { class: "ghost", d: path(ghost, before) }),
        svg("path", { class: "line", d: path(line, trace) }),
        ...dots.map((point) => svg("circle", { cx: at(point), cy: y(point.value), r: 2.5 })),
      );
    };
    const unit = byTicks ? "tick" : "step";
    const timeStep = Math.max(
      1,
      roundUp((end - start) / Math.max(1, (right - MARGIN.left) / LABEL_ROOM.x)),
    );
    return svg(
      "svg",
      { width, height, role: "img", "aria-label": `${family}, by ${unit}` },
      ...levels.flatMap((level) => [
        svg("line", { class: "grid", x1: MARGIN.left, x2: right, y1: y(level), y2: y(level) }),
        svg("text", { x: MARGIN.left - 8, y: y(level) + 4, "text-anchor": "end" }, brief(level)),
      ]),
      svg("text", { x: MARGIN.left - 14, y: height - 6, "text-anchor": "end" }, unit),
      ...multiples(start, end, timeStep).map((time) =>
        svg("text", { x: x(time), y: height - 6, "text-anchor": "middle" }, brief(time)),
      ),
      this.#cursor,
      ...this.#lines.map(drawn),
    );
  }
}

/** Round values for the grid, which take in all of `values`, and zero unless it is far from them. */
function levelsFor(values: number[], room: number): number[] {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const isFarFromZero = least > 0 && most - least < least / 4 && most - least > least / 500;
  const [low, high] = isFarFromZero ? [least, most] : [Math.min(least, 0), Math.max(most, 0)];
  const step = Math.max(
    values.every(Number.isInteger) ? 1 : 0,
    roundUp((high - low || 1) / Math.max(2, room + 1)),
  );
  return multiples(Math.floor(low / step) * step, Math.ceil(high / step) * step, step);
}
