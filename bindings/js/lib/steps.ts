// What a run gives, and how it came about.

/** A script's value. An integer past 2^53 is a `bigint`, and `none` is `null`. */
export type Value = null | boolean | number | bigint | string | Value[] | { [key: string]: Value };

/** One write. `before` is absent for a new key, and `after` for something removed. */
export interface Change {
  place: string;
  before?: Value;
  after?: Value;
  /**
   * Whether the place is a collection too large to show whole. Then `before` lists only the items
   * that went, or `after` only those that came.
   */
  partial: boolean;
  /** The action that made it, if the rule did not make it itself. */
  action?: string;
}

/** The event that set an `on` rule off, and the index of the step that emitted it. */
export interface Cause {
  event: Value;
  step: number;
}

/** One rule's firing or, with `until`, a stretch of ticks that was jumped over and its rules. */
export interface Step {
  rules: string[];
  tick?: number | bigint;
  until?: number | bigint;
  changes: Change[];
  cause?: Cause;
}

export interface Explanation {
  result: Value;
  steps: Step[];
  /** Whether there were too many steps to keep, so that the last are missing. */
  truncated: boolean;
}
