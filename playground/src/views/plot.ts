// The state over time. Places that differ only in an index or key share a chart.

import { button, byId, fill, h, refill, svg, type Child } from "../dom.ts";
import { brief, count, figure, multiples, roundUp } from "../numbers.ts";
import type { Moment, Point, Series, Trace, TraceRow } from "../protocol.ts";

/** As many as there are colours that can be told apart. */
const MAX_LINES = 6;

/** A line with more points than this has no dots. */
const MAX_DOTS = 60;

/** In pixels. */
const MARGIN = { left: 48, right: 16, top: 12, bottom: 26 };
const LABEL_ROOM = { x: 64, y: 44 };

type Scale = (value: number) => number;

const familyOf = ({ name }: Series): string =>
  name.replace(/\[("(\\.|[^"\\])*"|[^\]])*\]/g, "[…]").replace(/\.\d+(?=\)?$)/, "");

/** A collection's size says less than the numbers in the state, so it comes after them. */
const isSize = (family: string): number => Number(family.startsWith("len("));

const isUnbroken = ({ since, points }: Series): boolean =>
  since === 0 && !points.some((it) => it.end);

/** Ticks make an axis only if one timeline, run once, holds every change. */
function followsTicks({ moments, series }: Trace): boolean {
  const rises = (all: Moment[]) =>
    all.every((it, at) => (it.tick ?? NaN) >= (all[at - 1]?.tick ?? -Infinity));
  return (
    series.every(({ points }) => rises(points)) &&
    rises(moments.filter((it) => it.tick !== undefined))
  );
}

/** From the row, since the points of a long run are thinned. */
function valueAt({ name, since, points }: Series, step: number, row: TraceRow | undefined): string {
  if (row === undefined) return "…";
  const first = step >= since ? points[0]?.value : undefined;
  const value = (Object.hasOwn(row.values, name) ? row.values[name] : first) ?? undefined;
  if (value === undefined) return "–";
  const text = Number.isSafeInteger(value) ? count(value) : figure(value);
  return Number(text.replaceAll(",", "")) === value ? text : `≈${text}`;
}

function leftOut({ isCut, isPartial, moments }: Trace, lines: number): string {
  return [
    lines > 0 && `${lines} more ${lines === 1 ? "is" : "are"} not drawn`,
    isPartial && "too many numbers change to follow all",
    isCut && `only the first ${count(moments.at(-1)?.step ?? 0)} steps are drawn`,
  ]
    .filter((it) => it !== false)
    .join("; ");
}

export class Plot {
  readonly #canvas = byId("chart");
  #trace?: Trace;
  #before?: Trace;
  #family?: string;
  #index = 0;
  #row?: TraceRow;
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
      if (distances.length > 0) choose(distances.lastIndexOf(extent(distances)[0]));
    };
    this.#canvas.addEventListener("pointerdown", point);
    this.#canvas.addEventListener("pointermove", point);
  }

  /** It is drawn by `compareWith`. */
  show(trace: Trace): void {
    this.#trace = trace;
  }

  compareWith(before: Trace | undefined): void {
    this.#before = before;
    this.#draw();
  }

  reset(): void {
    this.#family = undefined;
  }

  /** `row` is missing while it is being fetched. */
  mark(index: number, row: TraceRow | undefined): void {
    [this.#index, this.#row] = [index, row];
    const x = String(this.#positions[index] ?? MARGIN.left);
    this.#cursor.setAttribute("x1", x);
    this.#cursor.setAttribute("x2", x);
    const step = this.#trace?.moments[index]?.step ?? 0;
    const entry = (line: Series, at: number) =>
      h(
        "span",
        { class: `key line-${at}` },
        line.label ?? line.name,
        h("b", {}, valueAt(line, step, row)),
      );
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
    byId("unplotted").textContent = leftOut(trace, members.length - MAX_LINES);
    this.#positions = [];
    if (family === undefined) {
      fill(
        this.#canvas,
        trace.moments.length > 0 &&
          h("p", { class: "empty" }, "No number changes in this run, so there is nothing to plot."),
      );
    } else if (this.#canvas.clientWidth > 0) {
      fill(this.#canvas, this.#chart(trace, family));
    }
    this.mark(this.#index, this.#row);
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
      [...run.moments, ...run.series.flatMap(({ points }) => [points[0], points.at(-1)])].flatMap(
        (it) => (it && timeOf(it)) ?? [],
      );
    const extents = new Map(runs.map((run) => [run, extent(timesOf(run))]));
    const [start, last] = extent([...extents.values()].flat());
    const end = Math.max(last, start + 1);
    const x: Scale = (time) =>
      MARGIN.left + ((time - start) / (end - start || 1)) * (right - MARGIN.left);
    const values = [...this.#lines, ...ghosts].flatMap(
      (line) => line?.points.map(({ value }) => value) ?? [],
    );
    const levels = levelsFor(values, (bottom - MARGIN.top) / LABEL_ROOM.y);
    const [low = 0, high = 1] = [levels[0], levels.at(-1)];
    const y: Scale = (value) => bottom - ((value - low) / (high - low)) * (bottom - MARGIN.top);

    let latest = start;
    this.#positions = trace.moments.map((it) => x((latest = timeOf(it) ?? latest)));
    this.#cursor = svg("line", { class: "cursor", y1: MARGIN.top - 4, y2: bottom });
    const at = (point: Point): number => x(timeOf(point) ?? start);
    const path = (line: Series, run: Trace): string => {
      const since = run.moments.find((it) => it.step >= line.since);
      const moves = line.points.map((point, index) => {
        const [across, level] = [at(point), y(point.value)];
        if (index === 0) {
          const from = line.since === 0 ? start : ((since && timeOf(since)) ?? end);
          return `M${Math.min(x(from), across)},${level}H${across}`;
        }
        if (line.points[index - 1]?.end) return `M${across},${level}`;
        return point.gradual ? `L${across},${level}` : `H${across}V${level}`;
      });
      return (
        moves.join("") + (line.points.at(-1)?.end ? "" : `H${x(extents.get(run)?.[1] ?? end)}`)
      );
    };
    const drawn = (line: Series, index: number): Child => {
      const [ghost, before] = [ghosts[index], this.#before];
      const isFilled = this.#lines.length === 1 && isUnbroken(line) && low === 0;
      const dots =
        line.points.length > MAX_DOTS
          ? []
          : line.points.filter(
              (it, at) => !it.end && (at > 0 || (line.since > 0 && it.step === line.since)),
            );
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

/** The least and the greatest. There may be too many for `Math.min`. */
const extent = (values: number[]): [number, number] =>
  values.reduce<[number, number]>(
    ([least, most], value) => [Math.min(least, value), Math.max(most, value)],
    [Infinity, -Infinity],
  );

/** Round values for the grid, which take in all of `values`, and zero unless it is far from them. */
function levelsFor(values: number[], room: number): number[] {
  const [least, most] = extent(values);
  const isFarFromZero = least > 0 && most - least < least / 4 && most - least > least / 500;
  const [low, high] = isFarFromZero ? [least, most] : [Math.min(least, 0), Math.max(most, 0)];
  const step = Math.max(
    values.every(Number.isInteger) ? 1 : 0,
    roundUp((high - low || 1) / Math.max(2, room + 1)),
  );
  return multiples(Math.floor(low / step) * step, Math.ceil(high / step) * step, step);
}
