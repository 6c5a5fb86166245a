import { posix } from "node:path";
import { UNKNOWN, derivedFrom, isKnown } from "../marks.ts";

/** What an expression in an inline program is worth, as far as its literals tell. */
export interface Value {
  /** With marks, like a shell word. */
  text: string;
  /** The dotted name of a module or function that the program did not define. */
  name?: string;
  items?: Value[];
  /** Keyword arguments, or an object's properties. */
  fields?: Map<string, Value>;
  /** The text is a path, and the value has methods that act on it. */
  isPath?: boolean;
  /** The path of the file that this is a handle on. */
  file?: string;
}

export const NOTHING: Value = { text: UNKNOWN };

export function computedFrom(values: Value[]): Value {
  return { text: derivedFrom(values.map(({ text }) => derivedFrom(text)).join("")) };
}

/** Tells whether the value is `os.O_WRONLY` or its like, or several of them joined by `|`. */
export function isOpenFlags({ name }: Value): boolean {
  return name !== undefined && /\bO_[A-Z]+$/.test(name);
}

export function propertyOf(owner: Value, name: string): Value {
  const isParent = owner.isPath === true && name === "parent" && isKnown(owner.text);
  return isParent ? { text: posix.dirname(owner.text), isPath: true } : computedFrom([owner]);
}

/** Joins paths. An absolute part starts afresh, except in Node's `path.join` and Ruby's `File.join`. */
export function joinPaths(parts: Value[], restarts: boolean): string {
  const first = restarts ? parts.findLastIndex(({ text }) => text.startsWith("/")) : 0;
  return parts
    .slice(Math.max(0, first))
    .map(({ text }) => text)
    .join("/");
}
