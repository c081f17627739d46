// The open script, and every view of it. After each change it asks the workers what has to be drawn again.

import { Baseline } from "./baseline.ts";
import { byId, fill } from "./dom.ts";
import { Editor } from "./editor.ts";
import { isScript, MAIN, readFile, resolve, selfContained, withFile } from "./files.ts";
import { Lane, pause, type Engine, type Status } from "./lane.ts";
import { TEMPLATE } from "./library.ts";
import { Play } from "./play.ts";
import type { Ending, Example, Inputs, Outline, Problem, Trace, Work } from "./protocol.ts";
import { Searches, type Subject } from "./searches.ts";
import { activity } from "./views/activity.ts";
import { showFiles } from "./views/files.ts";
import { InputsView } from "./views/inputs.ts";
import { mention } from "./views/notice.ts";
import { Params } from "./views/params.ts";
import { showProblems } from "./views/problems.ts";
import { ResultView } from "./views/result.ts";
import { Tabs } from "./views/tabs.ts";
import { clearTests, showTests } from "./views/tests.ts";
import { TraceView } from "./views/trace.ts";
import { isSameScript, textOf } from "./work.ts";

/** In milliseconds. Half a word is not worth an error. */
const TYPING_PAUSE = 200;

/** In characters. A shorter input is quicker to type again than to look for. */
const WORTH_KEEPING = 60;

export interface BenchEvents {
  /** The user has changed the work. */
  changed(previous: Work): void;
  /** More is known of whether it is edited, or of which file is in view. */
  checked(): void;
  /** An input that the user wrote is about to be replaced. */
  replacing(): void;
  /** Edits are from now on compared with `work`. */
  rebased(work: Work, isByUser: boolean): void;
}

export class Bench {
  readonly #editor: Editor;
  readonly #params: Params;
  readonly #inputs: InputsView;
  readonly #result: ResultView;
  readonly #trace: TraceView;
  readonly #searches: Searches;
  readonly #play: Play;
  readonly #tabs = new Tabs(() => this.#showTab());
  readonly #lanes: Record<"check" | "run" | "steps" | "tests" | "odds" | "changes" | "play", Lane>;
  readonly #events: BenchEvents;
  /** What Revert goes back to. */
  opened = TEMPLATE;
  #work = TEMPLATE;
  #baseline = new Baseline(TEMPLATE);
  /** Once the present script has been checked: its outline and, if it compiles, its baseline. */
  #checked?: { outline?: Outline; baseline?: Work };
  /** Those who wait for that. */
  #waiting: (() => void)[] = [];
  /** The last outline from which the controls were drawn. */
  #controls?: Outline;
  /** The paths that the script asked for, when it was last checked. */
  #used: string[] = [];
  /** The user has asked for this game to be solved, however long that takes. */
  #solvesLarge = false;
  /** How the baseline ran, on the inputs in `key`. */
  #before?: { baseline: Work; key: string; ending: Ending; trace?: Trace };

  constructor(engine: Promise<Engine>, events: BenchEvents) {
    this.#events = events;
    this.#editor = new Editor(byId("editor"), {
      changed: (file, text, byControl) => {
        this.#change(withFile(this.#work, file, text, this.opened));
        this.#recheck(byControl ? "control" : "typing");
      },
      shown: () => this.#showFiles(),
      format: () => this.format(),
    });
    this.#params = new Params(byId("params"), byId("param-list"), this.#editor);
    this.#inputs = new InputsView(this.#editor, {
      inputsChanged: (inputs) => this.#give(inputs),
      exampleChosen: ({ inputs }) => this.#replaceInputs(inputs),
      seedChanged: (seed) => this.#give({}, seed),
    });
    this.#result = new ResultView(this.#editor);
    this.#trace = new TraceView({
      light: (ranges, reveals) => this.#subject && this.#editor.light(ranges, reveals),
      fetch: (first) => this.#fetchSteps(first),
    });
    const controls = { stop: () => this.#stop(), retry: () => this.#check(), places: this.#editor };
    const lane = (name: string) =>
      new Lane(engine, activity(byId(`${name}-panel`), byId(`${name}-activity`), controls));
    const checking = (status: Status): void => {
      if (status.is === "failed") this.#broken([status.problem]);
    };
    this.#lanes = {
      check: new Lane(engine, checking),
      run: lane("run"),
      steps: lane("trace"),
      tests: lane("tests"),
      odds: lane("odds"),
      changes: lane("changes"),
      play: lane("play"),
    };
    this.#play = new Play(this.#lanes.play, this.#editor);
    this.#searches = new Searches(this.#lanes, {
      tryCase: (inputs, seed) => {
        this.#replaceInputs(inputs, seed);
        this.#tabs.select("trace");
      },
      again: () => this.#showTab(),
      compareFromHere: () => {
        this.#baseline = new Baseline(this.#work);
        events.rebased(this.#work, true);
        this.#recheck();
      },
    });
  }

  get work(): Work {
    return this.#work;
  }

  /** The one in the editor. */
  get file(): string {
    return this.#editor.file;
  }

  /** By the script, or by an input. */
  get usedFiles(): string[] {
    const texts = (this.#controls?.inputs ?? []).map((it) => textOf(this.#work.inputs, it.name));
    const named = texts.flatMap((text) => /^\s*@(.+\.\w+)\s*$/.exec(text ?? "")?.[1] ?? []);
    return [...this.#used, ...named.map((path) => resolve(MAIN, path))];
  }

  get missingFiles(): string[] {
    return this.#used.filter((path) => readFile(this.#work, path) === undefined);
  }

  /** In its files, its inputs or its seed. */
  get isEdited(): boolean {
    const [work, { opened }] = [this.#work, this];
    const first = this.#controls?.examples[0]?.inputs ?? {};
    const isChanged = ({ name }: { name: string }): boolean => {
      const blank = textOf(first, name) ?? "";
      return (textOf(work.inputs, name) ?? blank) !== (textOf(opened.inputs, name) ?? blank);
    };
    return (
      !isSameScript(work, opened) ||
      work.seed !== opened.seed ||
      (this.#controls?.inputs.some(isChanged) ?? false)
    );
  }

  /** Without the inputs and files that the script no longer has, which are kept only for an undo. */
  async visibleWork(): Promise<Work> {
    if (this.#checked === undefined) await new Promise<void>((go) => this.#waiting.push(go));
    const work = selfContained(this.#work, this.usedFiles);
    const scripts = [work.source, ...Object.values(work.files)].join("\n").normalize();
    // The controls of a broken script are those of an earlier version.
    const isDeclared = (name: string): boolean =>
      this.#subject !== undefined || new RegExp(`^[^#\\n]*input +${name}\\s*:`, "m").test(scripts);
    const names = (this.#controls?.inputs ?? []).map((it) => it.name).filter(isDeclared);
    const inputs = Object.entries(work.inputs).filter(([name]) => names.includes(name));
    return { ...work, inputs: Object.fromEntries(inputs) };
  }

  open(opened: Work, work: Work): void {
    [this.opened, this.#work, this.#baseline] = [opened, work, new Baseline(opened)];
    [this.#checked, this.#controls, this.#before, this.#used] = [
      undefined,
      undefined,
      undefined,
      [],
    ];
    this.#solvesLarge = false;
    this.#clearLanes();
    this.#searches.reset();
    this.#play.reset();
    this.#editor.open(work.source);
    this.#showFiles();
    this.#params.clear();
    this.#inputs.show([], [], {});
    this.#inputs.setSeed(work.seed);
    this.#result.clear();
    this.#trace.reset();
    clearTests();
    fill(byId("problems"));
    byId("chance").hidden = true;
    this.#check();
  }

  /** Goes over to another version of the open script. */
  load(version: Work): void {
    const work = { ...version, name: this.#work.name };
    if (isSameScript(work, this.opened)) this.#baseline = new Baseline(this.opened);
    this.#change(work);
    this.#inputs.setTexts(work.inputs);
    this.#inputs.setSeed(work.seed);
    this.#showFiles();
    this.#recheck();
  }

  rename(name: string): void {
    this.#change({ ...this.#work, name });
    this.#recheck();
  }

  format(): void {
    const { file } = this.#editor;
    if (!isScript(file)) return mention("Only a script can be formatted.");
    this.#lanes.check.start(async (ask) => {
      const text = readFile(this.#work, file) ?? "";
      const formatted = await ask("format", text);
      if (formatted === undefined)
        mention("The script cannot be formatted until its syntax is right.");
      else if (formatted === text) mention("The script is already formatted.");
      else return this.#editor.replace(file, formatted);
      // This task may have taken the place of a check.
      if (this.#checked === undefined) this.#check();
    });
  }

  /** Nothing unless the present script is known to compile. */
  get #subject(): Subject | undefined {
    const { outline, baseline } = this.#checked ?? {};
    if (outline === undefined || baseline === undefined) return undefined;
    return { work: this.#work, outline, baseline, isRebased: !isSameScript(baseline, this.opened) };
  }

  #change(work: Work): void {
    const previous = this.#work;
    this.#work = work;
    this.#searches.showPresent(undefined);
    this.#events.changed(previous);
  }

  #recheck(cause?: "control" | "typing"): void {
    this.#checked = undefined;
    this.#play.show(undefined);
    this.#searches.forgetChanges();
    this.#params.forget();
    this.#clearLanes();
    this.#editor.light([], true);
    this.#check(cause);
  }

  #give(inputs: Inputs, seed = this.#work.seed): void {
    this.#change({ ...this.#work, inputs: { ...this.#work.inputs, ...inputs }, seed });
    this.#run();
    if (this.#tabs.current !== "changes") this.#showTab();
  }

  #replaceInputs(inputs: Inputs, seed?: string): void {
    const known: Pick<Example, "inputs">[] = [this.opened, ...(this.#controls?.examples ?? [])];
    const isPrecious = ([name, text]: [string, string]): boolean =>
      text.length > WORTH_KEEPING && known.every((it) => textOf(it.inputs, name) !== text);
    if (Object.entries(this.#work.inputs).some(isPrecious)) this.#events.replacing();
    this.#give(inputs, seed);
    this.#inputs.setTexts(this.#work.inputs);
    this.#inputs.setSeed(this.#work.seed);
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
      const baseline = outline.compiles
        ? await this.#baseline.choose(this.#work, outline, (work) => ask("outline", work))
        : undefined;
      this.#used = outline.files;
      this.#showFiles();
      // While the script is broken, the last good controls are better than a guess at them.
      if (outline.compiles || this.#controls === undefined) this.#showControls(outline);
      if (baseline === undefined) {
        if (cause !== "control") this.#params.disable();
        return this.#broken(outline.problems, outline);
      }
      this.#settle({ outline, baseline });
      if (baseline !== this.#baseline.first) this.#events.rebased(baseline, false);
      showProblems(byId("problems"), this.#editor, outline.problems);
      this.#run();
      this.#lanes.tests.start(async (ask) =>
        showTests(await ask("tests", this.#work), (range) => this.#editor.goTo(range)),
      );
      this.#showTab();
      this.#params.catchUp();
    });
  }

  #settle(checked: { outline?: Outline; baseline?: Work }): void {
    this.#checked = checked;
    document.body.classList.toggle("broken", checked.baseline === undefined);
    for (const go of this.#waiting.splice(0)) go();
  }

  #broken(problems: Problem[], outline?: Outline): void {
    this.#settle({ outline });
    showProblems(byId("problems"), this.#editor, problems);
    this.#result.showNone("The script has an error");
  }

  #showFiles(): void {
    const work = this.#work;
    const paths = [...new Set([...this.#used, ...Object.keys(work.files)])];
    const texts = [MAIN, ...paths].flatMap((path): [string, string][] => {
      const text = readFile(work, path);
      return text === undefined ? [] : [[path, text]];
    });
    this.#editor.hold(new Map(texts));
    showFiles(work, paths, this.file, (path) => this.#editor.show(path));
    this.#events.checked();
  }

  #showControls(outline: Outline): void {
    const { params, inputs, examples } = outline;
    const unset = Object.entries(examples[0]?.inputs ?? {}).filter(
      ([name]) => textOf(this.#work.inputs, name) === undefined,
    );
    this.#work = { ...this.#work, inputs: { ...this.#work.inputs, ...Object.fromEntries(unset) } };
    this.#controls = outline;
    this.#params.show(params);
    this.#inputs.show(inputs, examples, this.#work.inputs);
    this.#result.expect(outline.givesTable);
    byId("chance").hidden = !outline.hasChance;
    this.#events.checked();
  }

  #run(): void {
    if (this.#subject === undefined) return;
    const { work, outline, baseline } = this.#subject;
    const key = JSON.stringify([work.inputs, work.seed]);
    const isRewritten = !isSameScript(work, baseline);
    const isKnown = isRewritten && this.#before?.key === key && this.#before.baseline === baseline;
    const known = isKnown ? this.#before : undefined;
    const isPatient = this.#solvesLarge || !outline.isSolvable;
    this.#lanes.steps.clear();
    this.#lanes.run.start(async (ask) => {
      const traceOf = async (version: Work, { kind }: Ending, first: number) =>
        kind === "unread" || (kind === "limit" && outline.isSolvable)
          ? undefined
          : ask("trace", version, first);
      byId("run-panel").classList.add("stale");
      const { ending, inputProblems } = await ask("run", work, isPatient);
      byId("run-panel").classList.remove("stale");
      this.#inputs.showProblems(inputProblems);
      const code = "problem" in ending && ending.problem.code;
      if (code === "missing-move" || (code === "step-limit" && !isPatient)) {
        const play = { "Play it": () => this.#tabs.select("play") };
        this.#trace.reset();
        if (code === "missing-move") return this.#result.offer("This game needs a player", play);
        const ways = { ...play, "Solve it": () => this.#solveLarge() };
        return this.#result.offer("This game takes long to solve", ways);
      }
      this.#result.show(ending, known?.ending);
      const failure = "problem" in ending ? [ending.problem] : [];
      this.#editor.showProblems([...outline.problems, ...failure]);
      const trace = await traceOf(work, ending, this.#trace.firstWanted);
      if (trace === undefined) this.#trace.reset();
      else this.#trace.show(trace, known?.trace);
      if (!isRewritten) {
        this.#before = { baseline, key, ending, trace };
        return;
      }
      const old = { ...baseline, inputs: work.inputs, seed: work.seed };
      const before = known?.ending ?? (await ask("run", old, isPatient)).ending;
      this.#searches.showPresent({ before, after: ending });
      if (known || trace === undefined) return;
      this.#result.show(ending, before);
      this.#before = { baseline, key, ending: before, trace: await traceOf(old, before, 0) };
      this.#trace.compareWith(this.#before.trace);
    });
  }

  #solveLarge(): void {
    [this.#solvesLarge, this.#before] = [true, undefined];
    this.#run();
  }

  #fetchSteps(first: number): void {
    if (this.#subject === undefined) return;
    this.#lanes.steps.start(async (ask) =>
      this.#trace.turnTo(await ask("trace", this.#work, first)),
    );
  }

  #showTab(): void {
    const [tab, subject] = [this.#tabs.current, this.#subject];
    this.#searches.search(tab, subject);
    this.#play.show(tab === "play" ? subject : undefined);
  }
}
