// Values as the JSON that the engine reads. `JSON.stringify` would refuse a BigInt, and silently
// turn NaN into null and a Map into {}.

import { simpleError, type RulesError } from "./errors.js";

/** Deeper than any input that can be read. It also ends a value that holds itself. */
const MAX_DEPTH = 512;

function unreadable(why: string): RulesError {
  return simpleError("refused", "unreadable-value", why);
}

export function encode(value: unknown, depth = 0): string {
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
      return value === null ? "null" : encodeObject(value, depth + 1);
    default:
      throw unreadable(`a ${typeof value} is not a value that a script can use`);
  }
}

function encodeNumber(value: number): string {
  if (!Number.isFinite(value)) {
    throw unreadable(`${value} is not a number that a script can use`);
  }
  // Past 2^53 the shortest digits are not the value, which an Int needs.
  const size = Math.abs(value);
  return String(size > Number.MAX_SAFE_INTEGER && size <= 2 ** 63 ? BigInt(value) : value);
}

function encodeObject(value: object, depth: number): string {
  if (depth > MAX_DEPTH) {
    throw unreadable(`the value is nested more than ${MAX_DEPTH} deep`);
  }
  if (value instanceof Map) {
    const entries = [...(value as Map<unknown, unknown>)];
    const named = entries.every(([key]) => typeof key === "string");
    return named ? encodeMembers(entries, depth) : encodeObject(entries, depth);
  }
  if (Symbol.iterator in value) {
    let items = "";
    for (const item of value as Iterable<unknown>) {
      items += (items ? "," : "") + encode(item, depth);
    }
    return `[${items}]`;
  }
  if ("toJSON" in value && typeof value.toJSON === "function") {
    return encode((value.toJSON as () => unknown).call(value), depth);
  }
  return encodeMembers(Object.entries(value), depth);
}

function encodeMembers(members: [unknown, unknown][], depth: number): string {
  let text = "";
  for (const [key, member] of members) {
    if (member !== undefined) {
      text += `${text ? "," : ""}${JSON.stringify(key)}:${encode(member, depth)}`;
    }
  }
  return `{${text}}`;
}
