// Values as the JSON that the engine reads. `JSON.stringify` would refuse a BigInt, and silently
// turn NaN into null, and a Map, a Promise or an object of getters into {}.

import { simpleError, type RulesError } from "./errors.js";

/** Deeper than any input that can be read. It also ends a value that holds itself. */
const MAX_DEPTH = 512;

/** Stands for a property that cannot be written. The engine refuses it only if the script reads it. */
const GAP = "NaN";

export interface Encoding {
  /** The words of the script. Other getters are left alone, since they may be slow or endless. */
  words: ReadonlySet<string>;
  allowsGaps: boolean;
}

/** Why a value cannot be written. */
class Unreadable extends Error {}

function refusal(why: string): RulesError {
  return simpleError("refused", "unreadable-value", why);
}

export function encode(value: unknown, how: Encoding): string {
  try {
    return encodeValue(value, how, 0);
  } catch (error) {
    throw error instanceof Unreadable ? refusal(error.message) : error;
  }
}

function encodeValue(value: unknown, how: Encoding, depth: number): string {
  switch (typeof value) {
    case "string":
      return JSON.stringify(value);
    case "number":
      return encodeNumber(value);
    case "boolean":
    case "bigint":
      return String(value);
    case "undefined":
      return "null";
    case "object":
      return value === null ? "null" : encodeObject(value, how, depth + 1);
    default:
      throw new Unreadable(`a ${typeof value} is not a value that a script can use`);
  }
}

function encodeNumber(value: number): string {
  if (!Number.isFinite(value)) {
    throw new Unreadable(`${value} is not a number that a script can use`);
  }
  // Past 2^53 the shortest digits are not the value, which an Int needs.
  const size = Math.abs(value);
  return String(size > Number.MAX_SAFE_INTEGER && size <= 2 ** 63 ? BigInt(value) : value);
}

function encodeObject(value: object, how: Encoding, depth: number): string {
  if (depth > MAX_DEPTH) {
    // Never a gap: going on after a value that holds itself could take for ever.
    throw refusal(`the value is nested more than ${MAX_DEPTH} deep`);
  }
  if (value instanceof Map) {
    const entries = [...(value as Map<unknown, unknown>)];
    const named = entries.every(([key]) => typeof key === "string");
    return named ? encodeMembers(entries, how, depth) : encodeObject(entries, how, depth);
  }
  if (value instanceof String || value instanceof Number || value instanceof Boolean) {
    return encodeValue(value.valueOf(), how, depth);
  }
  if (Symbol.iterator in value) {
    let items = "";
    for (const item of value as Iterable<unknown>) {
      items += (items ? "," : "") + encodeValue(item, how, depth);
    }
    return `[${items}]`;
  }
  if ("toJSON" in value && typeof value.toJSON === "function") {
    return encodeValue((value.toJSON as () => unknown).call(value), how, depth);
  }
  if ("then" in value && typeof value.then === "function") {
    throw new Unreadable("a Promise is not a value that a script can use: await it first");
  }
  return encodeMembers(properties(value, how.words), how, depth);
}

/** An object's own properties, and those of its class that the script may name. */
function properties(value: object, words: ReadonlySet<string>): [string, unknown][] {
  const found: [string, unknown][] = Object.entries(value);
  let holder = classOf(value);
  if (holder === undefined) return found;
  const seen = new Set(["constructor", ...Object.keys(value)]);
  for (; holder !== undefined; holder = classOf(holder)) {
    for (const key of Object.getOwnPropertyNames(holder)) {
      if (words.has(key.normalize()) && !seen.has(key)) found.push([key, Reflect.get(value, key)]);
      seen.add(key);
    }
  }
  const kind = Object.prototype.toString.call(value).slice("[object ".length, -1);
  if (found.length === 0 && kind !== "Object") {
    throw new Unreadable(`this ${kind} is not a value that a script can use`);
  }
  // The script's words may be misspelt, so one key that it ignores lets the engine warn of that.
  const unused = found.length === 0 && [...seen].find((key) => key !== "constructor");
  return unused ? [[unused, NaN]] : found;
}

/** The prototype, unless it is the `Object.prototype` of this or another frame. */
function classOf(value: object): object | undefined {
  const prototype = Object.getPrototypeOf(value) as object | null;
  const isRoot = prototype === Object.prototype || prototype === null || Object.getPrototypeOf(prototype) === null;
  return isRoot ? undefined : prototype;
}

function encodeMembers(members: [unknown, unknown][], how: Encoding, depth: number): string {
  let text = "";
  for (const [key, member] of members) {
    if (member !== undefined) {
      text += `${text ? "," : ""}${JSON.stringify(key)}:${encodeMember(member, how, depth)}`;
    }
  }
  return `{${text}}`;
}

function encodeMember(member: unknown, how: Encoding, depth: number): string {
  try {
    return encodeValue(member, how, depth);
  } catch (error) {
    if (how.allowsGaps && error instanceof Unreadable) return GAP;
    throw error;
  }
}
