export type JsonObject = Record<string, unknown>;

/** Drops a byte-order mark from text that is already decoded, such as a tool's argument. JSON parsers refuse one. */
export const withoutMark = (text: string): string => text.replace(/^\uFEFF/, "");

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function asObject(value: unknown): JsonObject | undefined {
  return isObject(value) ? value : undefined;
}

export function asString(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

export function asNumber(value: unknown): number | undefined {
  return typeof value === "number" && Number.isFinite(value) ? value : undefined;
}

export function asArray(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** Parses JSON, or returns undefined when the text is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Writes JSON with sorted keys, so that equal values give equal text. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value ?? null, (_key, inner: unknown) =>
    isObject(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1))) : inner,
  );
}

export function sameJson(a: unknown, b: unknown): boolean {
  return canonicalJson(a) === canonicalJson(b);
}

/** Lists a value and all that it holds, without recursion. It stops once it has more than `limit`. */
export function valuesIn(root: unknown, limit = Infinity): unknown[] {
  const values = [root];
  for (const value of values) {
    if (values.length > limit) break;
    if (Array.isArray(value) || isObject(value)) for (const inner of Object.values(value)) values.push(inner);
  }
  return values;
}

/** Lists the strings in a value, in the order in which they are written. */
export function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

/** Escapes all but ASCII in JSON or JavaScript, since V8 reads such text more quickly and keeps it in half the room. */
export function inAscii(code: string): string {
  return code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
