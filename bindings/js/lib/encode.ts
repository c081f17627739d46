// Values as the JSON that the engine reads. `JSON.stringify` would refuse a BigInt, and silently
// turn NaN into null and a Map into {}.

/** Deeper than any input that can be read. It also ends a value that holds itself. */
const MAX_DEPTH = 512;

/** A value that has no meaning to a script. */
export class Unreadable extends Error {}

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

function encodeObject(value: object, depth: number): string {
  if (depth > MAX_DEPTH) {
    throw new Unreadable(`the value is nested more than ${MAX_DEPTH} deep`);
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
