// The engine's JSON, read with every digit and with each map in its own order.
//
// `JSON.parse` would round a large number, and put the keys 0 and 1 before -1.

export interface Digits {
  digits: string;
}

export type Fields = Map<string, Value>;

export type Value = null | boolean | string | Digits | Value[] | Fields;

export const isFields = (value: Value | undefined): value is Fields => value instanceof Map;

export const isNested = (value: Value): value is Fields | Value[] =>
  isFields(value) || Array.isArray(value);

export const isDigits = (value: Value | undefined): value is Digits =>
  typeof value === "object" && value !== null && !isNested(value);

export const fieldOf = (value: Value | undefined, key: string): Value | undefined =>
  isFields(value) ? value.get(key) : undefined;

const WORDS = new Map([
  ["null", null],
  ["true", true],
  ["false", false],
]);

/** `json` must be valid. */
export function readJson(json: string): Value {
  const tokens = /[\s,:]*("[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]|[^\s,\]}]+)/y;
  const next = (): string => {
    const token = tokens.exec(json)?.[1];
    if (token === undefined) throw new SyntaxError("the JSON ends too soon");
    return token;
  };
  const read = (token: string): Value => {
    if (token === "[") {
      const items: Value[] = [];
      for (let item = next(); item !== "]"; item = next()) items.push(read(item));
      return items;
    }
    if (token === "{") {
      const fields: Fields = new Map();
      for (let key = next(); key !== "}"; key = next())
        fields.set(JSON.parse(key) as string, read(next()));
      return fields;
    }
    if (token.startsWith('"')) return JSON.parse(token) as string;
    const word = WORDS.get(token);
    return word === undefined ? { digits: token } : word;
  };
  return read(next());
}
