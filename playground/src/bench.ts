// The open script, and every view of it. After each change it asks the workers what has to be drawn again.

import { byId, fill } from "./dom.ts";
import { Editor } from "./editor.ts";
import { Lane, type Engine, type Status } from "./lane.ts";
import type { Difference, Ending, Inputs, Outline, Trace, Work } from "./protocol.ts";
import { activity } from "./views/activity.ts";
import { showDifference, showNoEdit, type Pair } from "./views/difference.ts";
import { InputsView } from "./views/inputs.ts";
import { mention } from "./views/notice.ts";
import { showOdds } from "./views/odds.ts";
import { Params } from "./views/params.ts";
import { showProblems } from "./views/problems.ts";
import { showNoResult, showResult } from "./views/result.ts";
import { Tabs } from "./views/tabs.ts";
import { clearTests, showTests } from "./views/tests.ts";
import { TraceView } from "./views/trace.ts";
import { textOf } from "./work.ts";

/** In milliseconds. Half a word is not worth an error. */
const TYPING_PAUSE = 200;

/** In milliseconds. A thorough search is not worth starting while a slider still moves. */
const SEARCH_PAUSE = 250;

const pause = (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds));

const NOTHING: Work = { name: "", source: "", inputs: {}, seed: "0" };

export interface BenchEvents {
  /** The user has changed the work. */
  changed(previous: Work): void;
  /** More is known of whether it is edited. */
  checked(): void;
}

export class Bench {
  readonly #editor: Editor;
  readonly #params: Params;
  readonly #inputs: InputsView;
  readonly #trace: TraceView;
  readonly #tabs = new Tabs(() => this.#search());
  readonly #lanes: Record<"check" | "run" | "tests" | "odds" | "changes", Lane>;
  readonly #events: BenchEvents;
  #opened = NOTHING;
  #work = NOTHING;
  /** Of the present source, once it has been checked. */
  #outline?: Outline;
  #hasControls = false;
  /** What each of the script's inputs holds until it is given. */
  #blanks = new Map<string, string>();
  #keepsInputs?: boolean;
  /** How the script ran as it was opened, on the inputs in `key`. */
  #before?: { key: string; ending: Ending; trace?: Trace };
  /** What the search for changes found, and how both versions end on the present input. */
  #changes: { found?: Difference; here?: Pair } = {};
  /** What the finished search in each tab was about. */
  readonly #searched = new Map<string, string>();

  constructor(engine: Promise<Engine>, events: BenchEvents) {
    this.#events = events;
    this.#editor = new Editor(byId("editor"), {
      changed: (byControl) => this.#sourceChanged(byControl),
      format: () => this.format(),
    });
    this.#params = new Params(byId("params"), byId("param-list"), this.#editor);
    this.#inputs = new InputsView({
      inputsChanged: (inputs) => this.#give(inputs),
      seedChanged: (seed) => this.#give({}, seed),
    });
    this.#trace = new TraceView(
      (ranges, reveals) => this.#outline?.compiles && this.#editor.light(ranges, reveals),
    );
    const controls = { stop: () => this.#stop(), retry: () => this.#check() };
    const lane = (name: string) =>
      new Lane(engine, activity(byId(`${name}-panel`), byId(`${name}-activity`), controls));
    const checking = (status: Status): void => {
      if (status.is === "failed")
        this.#broken({
          compiles: false,
          problems: [status.problem],
          params: [],
          inputs: [],
          examples: [],
        });
    };
    this.#lanes = {
      check: new Lane(engine, checking),
      run: lane("run"),
      tests: lane("tests"),
      odds: lane("odds"),
      changes: lane("changes"),
    };
  }

  get work(): Work {
    return this.#work;
  }

  /** In its script, its inputs or its seed. */
  get isEdited(): boolean {
    const isChanged = ([name, blank]: [string, string]): boolean =>
      (textOf(this.#work.inputs, name) ?? blank) !== (textOf(this.#opened.inputs, name) ?? blank);
    return (
      this.#isRewritten ||
      this.#work.seed !== this.#opened.seed ||
      [...this.#blanks].some(isChanged)
    );
  }

  get #isRewritten(): boolean {
    return this.#work.source !== this.#opened.source;
  }

  open(opened: Work, work: Work): void {
    [this.#opened, this.#work] = [opened, work];
    [this.#outline, this.#keepsInputs, this.#before, this.#hasControls] = [
      undefined,
      undefined,
      undefined,
      false,
    ];
    this.#clearLanes();
    this.#searched.clear();
    this.#blanks.clear();
    this.#changes = {};
    this.#editor.open(work.source);
    this.#params.clear();
    this.#inputs.show([], [], {});
    this.#inputs.setSeed(work.seed);
    this.#trace.reset();
    clearTests();
    for (const id of ["result", "problems", "odds-view", "changes-view"]) fill(byId(id));
    byId("chance").hidden = true;
    this.#check();
  }

  /** Goes over to another version of the open script. */
  load(work: Work): void {
    this.#change(work);
    this.#inputs.setTexts(work.inputs);
    this.#inputs.setSeed(work.seed);
    this.#editor.replace(work.source);
    this.#recheck();
  }

  format(): void {
    this.#lanes.check.start(async (ask) => {
      const formatted = await ask("format", this.#work.source);
      if (formatted === undefined)
        mention("The script cannot be formatted until its syntax is right.");
      else if (formatted === this.#work.source) mention("The script is already formatted.");
      else this.#editor.replace(formatted);
      // This task may have taken the place of a check.
      if (this.#outline === undefined) this.#check();
    });
  }

  #change(work: Work): void {
    const previous = this.#work;
    this.#work = work;
    this.#changes.here = undefined;
    this.#events.changed(previous);
  }

  #sourceChanged(byControl: boolean): void {
    const { source } = this.#editor;
    if (source !== this.#work.source) this.#change({ ...this.#work, source });
    this.#recheck(byControl ? "control" : "typing");
  }

  #recheck(cause?: "control" | "typing"): void {
    this.#outline = undefined;
    this.#changes = {};
    this.#searched.delete("changes");
    this.#params.forget();
    this.#clearLanes();
    this.#editor.light([], false);
    this.#check(cause);
  }

  #give(inputs: Inputs, seed = this.#work.seed): void {
    this.#change({ ...this.#work, inputs: { ...this.#work.inputs, ...inputs }, seed });
    this.#run();
    if (this.#tabs.current === "odds") this.#search();
  }

  #clearLanes(): void {
    for (const lane of Object.values(this.#lanes)) lane.clear();
  }

  #stop(): void {
    for (const lane of Object.values(this.#lanes)) if (lane !== this.#lanes.check) lane.stop();
  }

  #check(cause?: "control" | "typing"): void {
    this.#lanes.check.start(async (ask) => {
      if (cause === "typing") await pause(TYPING_PAUSE);
      const outline = await ask("outline", this.#work);
      // While the script is broken, the last good controls are better than a guess at them.
      if (outline.compiles || !this.#hasControls) this.#showControls(outline);
      if (!outline.compiles) {
        if (cause !== "control") this.#params.disable();
        return this.#broken(outline);
      }
      this.#outline = outline;
      document.body.classList.remove("broken");
      showProblems(byId("problems"), this.#editor, outline.problems);
      this.#run();
      this.#lanes.tests.start(async (ask) =>
        showTests(await ask("tests", this.#work), (range) => this.#editor.goTo(range)),
      );
      this.#search();
      this.#params.catchUp();
    });
  }

  #broken(outline: Outline): void {
    this.#outline = outline;
    document.body.classList.add("broken");
    showProblems(byId("problems"), this.#editor, outline.problems);
    showNoResult(byId("result"), "The script has an error");
  }

  #showControls({ params, inputs, examples }: Outline): void {
    const first = examples[0]?.inputs ?? {};
    const unset = Object.entries(first).filter(
      ([name]) => textOf(this.#work.inputs, name) === undefined,
    );
    this.#blanks = new Map(inputs.map(({ name }) => [name, textOf(first, name) ?? ""]));
    this.#work = { ...this.#work, inputs: { ...this.#work.inputs, ...Object.fromEntries(unset) } };
    this.#params.show(params);
    this.#inputs.show(inputs, examples, this.#work.inputs);
    this.#hasControls = true;
    this.#events.checked();
  }

  #run(): void {
    const [outline, work] = [this.#outline, this.#work];
    if (!outline?.compiles) return;
    const [opened, key] = [
      { ...work, source: this.#opened.source },
      JSON.stringify([work.inputs, work.seed]),
    ];
    const known = this.#isRewritten && this.#before?.key === key ? this.#before : undefined;
    this.#lanes.run.start(async (ask) => {
      byId("run-panel").classList.add("stale");
      const { ending, inputProblems, hasChance } = await ask("run", work);
      byId("run-panel").classList.remove("stale");
      showResult(byId("result"), ending, known?.ending);
      this.#inputs.showProblems(inputProblems);
      this.#editor.showProblems([
        ...outline.problems,
        ...("problem" in ending ? [ending.problem] : []),
      ]);
      if (ending.kind !== "unread") byId("chance").hidden = !hasChance;
      const trace = ending.kind === "unread" ? undefined : await ask("trace", work);
      if (trace === undefined) this.#trace.reset();
      else this.#trace.show(trace, known?.trace);
      if (!this.#isRewritten) {
        this.#before = { key, ending, trace };
        return;
      }
      if (!known && !(await ask("outline", opened)).compiles) return;
      const before = known?.ending ?? (await ask("run", opened)).ending;
      this.#changes.here = { before, after: ending };
      this.#showChanges();
      if (known || trace === undefined) return;
      showResult(byId("result"), ending, before);
      this.#before = {
        key,
        ending: before,
        trace: before.kind === "unread" ? undefined : await ask("trace", opened),
      };
      this.#trace.show(trace, this.#before.trace);
    });
  }

  /** Odds and differences are worked out only for the tab in view: quickly, and then thoroughly. */
  #search(): void {
    const [tab, outline, work] = [this.#tabs.current, this.#outline, this.#work];
    this.#lanes.odds.clear();
    this.#lanes.changes.clear();
    if (!outline?.compiles || (tab !== "odds" && tab !== "changes")) return;
    const key =
      tab === "odds" ? JSON.stringify([work.source, work.inputs, this.#keepsInputs]) : work.source;
    if (this.#searched.get(tab) === key) return;
    this.#searched.delete(tab);
    if (tab === "changes" && !this.#isRewritten) return showNoEdit();
    const keep = (keepsInputs: boolean): void => {
      this.#keepsInputs = keepsInputs;
      this.#search();
    };
    this.#lanes[tab].start(async (ask) => {
      const look = async (isThorough: boolean): Promise<boolean> => {
        if (tab === "odds") {
          const odds = await ask("odds", work, this.#keepsInputs, isThorough);
          showOdds(odds, outline.inputs.length > 0 ? keep : undefined);
          return odds.runs === undefined && odds.unexplored === undefined;
        }
        const found = await ask("difference", this.#opened, work, isThorough);
        this.#changes.found = found;
        this.#showChanges();
        return found.isExhaustive;
      };
      byId(`${tab}-panel`).classList.add("stale");
      const isFinal = await look(false);
      byId(`${tab}-panel`).classList.remove("stale");
      if (!isFinal) await pause(SEARCH_PAUSE).then(() => look(true));
      this.#searched.set(tab, key);
    });
  }

  #showChanges(): void {
    const { found, here } = this.#changes;
    if (found) showDifference(found, here, (inputs, seed) => this.#tryCase(inputs, seed));
  }

  #tryCase(inputs: Inputs, seed: string | undefined): void {
    this.#give(inputs, seed);
    this.#inputs.setTexts(this.#work.inputs);
    this.#inputs.setSeed(this.#work.seed);
    this.#tabs.select("trace");
  }
}
