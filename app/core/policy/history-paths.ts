/** The state of a `requires` with `same_path`: to which files the required thing has happened. */
import type { Effect } from "../effects/effect.ts";
import { isOnePath } from "../facts/file-text.ts";
import type { Place } from "../effects/call.ts";
import { covers, targetOf } from "./glob/path-glob.ts";
import { and, MAYBE, not, or, type Truth, YES } from "./truth.ts";

/** The latest files are kept. Of any other it is then unknown. */
const MAX_PATHS = 500;
/** Leads the key of a shell glob, as in `cat src/*.go`. Any other key is an absolute path. */
const GLOB = "*";

export class PathStates {
  /** The state of every path that has none of its own. */
  rest: Truth;
  readonly #states: Map<string, Truth>;

  constructor(rest: Truth, states: Record<string, Truth> = {}) {
    this.rest = rest;
    this.#states = new Map(Object.entries(states));
  }

  get states(): Record<string, Truth> {
    return Object.fromEntries(this.#states);
  }

  /** Returns the state of the path that an effect names. */
  of(effect: Effect, place: Place): Truth {
    if (!("path" in effect)) return MAYBE;
    let state = or(this.rest, this.#states.get(effect.glob ? GLOB + effect.path : effect.path) ?? this.rest);
    for (const [key, each] of state === YES ? [] : this.#states) {
      if (key.startsWith(GLOB) && covers([key.slice(1)], targetOf(effect, place), place))
        state = or(state, each);
    }
    return isOnePath(effect) ? state : or(state, MAYBE);
  }

  credit(effect: Effect, truth: Truth): void {
    if (!("path" in effect) || effect.names) return;
    const key = effect.glob ? GLOB + effect.path : effect.path;
    const state = or(truth, this.#states.get(key) ?? truth);
    this.#states.delete(key);
    this.#states.set(key, state);
    if (this.#states.size <= MAX_PATHS) return;
    const [oldest = ""] = this.#states.keys();
    this.#states.delete(oldest);
    this.rest = MAYBE;
  }

  /** Cancels what happened to the paths that an effect may reach, or to all if it has no path. */
  reset(effect: Effect, truth: Truth): void {
    const [start = ""] = "path" in effect ? effect.path.split(/[*?[…]/, 1) : [];
    for (const [key, state] of this.#states) {
      const isReached =
        "path" in effect && isOnePath(effect)
          ? key === effect.path || key.startsWith(`${effect.path}/`)
          : key.startsWith(start);
      if (!isReached && !key.startsWith(GLOB)) continue;
      if (truth === YES) this.#states.delete(key);
      else this.#states.set(key, and(state, not(truth)));
    }
  }
}

/** Lists the reads that are only the first half of an edit, as with an edit tool or `sed -i`. */
export function readsOfEdits(effects: readonly Effect[]): Set<Effect> {
  const reads = new Set<Effect>();
  for (const [at, read] of effects.entries()) {
    const next = effects[at + 1];
    if (read.kind !== "read" || (next?.kind !== "write" && next?.kind !== "delete")) continue;
    if (next.path === read.path && next.by === read.by) reads.add(read);
  }
  return reads;
}
