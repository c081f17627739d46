// Says how a lane's task is going, beside the view that it fills, and offers to stop it.

import { button, h, refill } from "../dom.ts";
import type { Status } from "../lane.ts";
import { problemView, type Places } from "./problem.ts";

/** In milliseconds. What ends sooner shows no sign of work. */
const PATIENCE = 400;

export interface Controls {
  stop: () => void;
  retry: () => void;
  places: Places;
}

/** Sets `data-status` on `view`, by which the styles fade what is out of date. */
export function activity(
  view: HTMLElement,
  line: HTMLElement,
  controls: Controls,
): (status: Status) => void {
  const bar = h("progress", { "aria-label": "Progress" });
  let timer: number | undefined;
  const show = (status: string, ...children: (Node | string)[]): void => {
    view.dataset.status = status;
    refill(line, ...children);
  };
  const showWork = (): void =>
    show("slow", bar, button("Stop", controls.stop, { "data-key": "action" }));
  return (status) => {
    view.ariaBusy = String(status.is === "working");
    if (status.is === "working") {
      if (status.progress === undefined) bar.removeAttribute("value");
      else bar.value = status.progress;
      if (view.dataset.status === "stopped") showWork();
      timer ??= window.setTimeout(showWork, PATIENCE);
      return;
    }
    clearTimeout(timer);
    timer = undefined;
    if (status.is === "idle") show("idle");
    else if (status.is === "failed") show("failed", problemView(status.problem, controls.places));
    else
      show(
        "stopped",
        h("span", {}, "Stopped"),
        button("Run again", controls.retry, { "data-key": "action" }),
      );
  };
}
