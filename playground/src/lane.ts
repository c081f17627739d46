// A worker that does one task at a time. A newer task replaces the one under way.

import {
  simpleProblem,
  type Problem,
  type Questions,
  type Reply,
  type Request,
} from "./protocol.ts";

/** In milliseconds: how long a replaced task may take to end, before its worker is ended for it. */
const GRACE = 150;

export type Ask = <Q extends keyof Questions>(
  question: Q,
  ...given: Parameters<Questions[Q]>
) => Promise<ReturnType<Questions[Q]>>;

export type Status =
  | { is: "idle" }
  | { is: "working"; progress?: number }
  | { is: "stopped" }
  | { is: "failed"; problem: Problem };

export interface Engine {
  module: WebAssembly.Module;
  workerUrl: string;
}

interface Pending {
  reply: Promise<Reply | undefined>;
  /** With nothing, if the worker was ended. */
  settle(reply?: Reply): void;
}

export const pause = (milliseconds: number): Promise<unknown> =>
  new Promise((resolve) => setTimeout(resolve, milliseconds));

class Abandoned extends Error {}

export class Lane {
  readonly #engine: Promise<Engine>;
  readonly #report: (status: Status) => void;
  #worker?: Worker;
  #pending?: Pending;
  #turn = 0;
  #isWorking = false;

  constructor(engine: Promise<Engine>, report: (status: Status) => void) {
    this.#engine = engine;
    this.#report = report;
  }

  /** Once a task has been replaced or stopped, it never gets another answer. */
  start(task: (ask: Ask) => Promise<void>): void {
    const turn = ++this.#turn;
    const ask = ((question, ...given) => this.#ask(turn, { question, given })) as Ask;
    this.#set({ is: "working" });
    task(ask).then(
      () => turn === this.#turn && this.#set({ is: "idle" }),
      (error: unknown) => {
        if (turn !== this.#turn || error instanceof Abandoned) return;
        console.error(error);
        this.#set({ is: "failed", problem: simpleProblem("page-error", String(error)) });
      },
    );
  }

  /** Drops the task, as no longer wanted. */
  clear(): void {
    this.#turn++;
    void this.#free();
    this.#set({ is: "idle" });
  }

  /** Ends the task at once. */
  stop(): void {
    if (!this.#isWorking) return;
    this.#turn++;
    this.#endWorker();
    this.#set({ is: "stopped" });
  }

  #set(status: Status): void {
    this.#isWorking = status.is === "working";
    this.#report(status);
  }

  async #ask(turn: number, request: Request): Promise<unknown> {
    const engine = await this.#engine;
    await this.#free();
    if (turn !== this.#turn) throw new Abandoned();
    let settle: Pending["settle"] = () => undefined;
    const pending = new Promise<Reply | undefined>((resolve) => (settle = resolve));
    this.#pending = { reply: pending, settle };
    (this.#worker ??= this.#spawn(engine)).postMessage(request);
    const reply = await pending;
    if (turn !== this.#turn || reply === undefined) throw new Abandoned();
    if ("answer" in reply) return reply.answer;
    if ("problem" in reply) this.#set({ is: "failed", problem: reply.problem });
    throw new Abandoned();
  }

  async #free(): Promise<void> {
    const pending = this.#pending;
    if (pending === undefined) return;
    await Promise.race([pending.reply, pause(GRACE)]);
    if (this.#pending === pending) this.#endWorker();
  }

  #spawn(engine: Engine): Worker {
    const worker = new Worker(engine.workerUrl);
    const receive = (reply: Reply): void => {
      if (worker !== this.#worker) return;
      if ("progress" in reply) {
        if (this.#isWorking) this.#report({ is: "working", progress: reply.progress });
        return;
      }
      this.#settle(reply);
      if ("problem" in reply && reply.hasCrashed) this.#endWorker();
    };
    worker.onmessage = ({ data }: MessageEvent<Reply>) => receive(data);
    worker.onerror = () =>
      receive({
        problem: simpleProblem("no-worker", "the browser could not start the engine"),
        hasCrashed: true,
      });
    worker.postMessage({ engine: engine.module } satisfies Request);
    return worker;
  }

  #settle(reply?: Reply): void {
    this.#pending?.settle(reply);
    this.#pending = undefined;
  }

  #endWorker(): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#settle();
  }
}
