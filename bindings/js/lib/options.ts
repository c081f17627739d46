// What a call takes beside its input.

import { simpleError } from "./errors.js";

/** A second input in the place of the options, or a misspelt option, must not pass unnoticed. */
export function checkOptions(options: unknown, known: readonly string[]): void {
  const isObject = Object.prototype.toString.call(options) === "[object Object]";
  if (!isObject || Object.keys(options as object).some((key) => !known.includes(key))) {
    const message = `the second argument is an object of options: ${known.join(", ")}`;
    throw simpleError("usage", "unknown-option", message);
  }
}

export function whole(name: string, value: number | bigint | undefined): bigint | undefined {
  if (value === undefined) return undefined;
  if ((typeof value === "bigint" || Number.isSafeInteger(value)) && value >= 0 && value < 2n ** 64n) {
    return BigInt(value);
  }
  throw simpleError("usage", "bad-option", `\`${name}\` must be a whole number from 0 to 2^64 - 1`);
}
