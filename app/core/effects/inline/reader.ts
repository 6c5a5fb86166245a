import type { InlineArguments, Process } from "./calls.ts";
import type { Language, Token } from "./tokens.ts";
import type { Value } from "./values.ts";

export const IGNORED = /^(const|let|var|my|our|await|new|async)$/;
/** Deeper brackets are read as if flat, since a misread quote can leave any number of them open. */
export const DEEPEST = 24;

/** An inline program as it is being read: the position in it, its variables, and the readers of its expressions. */
export interface Reader extends Process {
  readonly language: Language;
  readonly variables: Map<string, Value>;
  /** The modules of `from os import *`, each with its dot. */
  readonly opened: string[];
  readonly tokens: Token[];
  at: number;
  readonly depth: number;
  /** What the parameters of a callback receive: downloaded text, inside a call on a download. */
  readonly passed: Value;
  peek(offset?: number): Token;
  sees(symbols: RegExp, offset?: number): boolean;
  isAtEnd(): boolean;
  read(tokens: Token[]): Value;
  group(isCall: boolean): InlineArguments;
  sum(): Value;
  member(receiver: Value, member: string): Value;
}
