/** The state of a `requires` with `same_path`: to which files the required thing has happened. */
import type { Effect } from "../effects/effect.ts";
import { isOnePath, mayReach } from "../facts/file-text.ts";
import type { Place } from "../effects/call.ts";
import { covers, targetOf } from "./glob/path-glob.ts";
import { and, MAYBE, NO, not, or, type Truth, YES } from "./truth.ts";

/** The latest files are kept. Of any other it is then unknown. */
const MAX_PATHS = 500;
/** Fewer shell globs are kept, as in `cat src/*.go`, since each is tried on every path. */
const MAX_GLOBS = 10;
/** Leads the stored key of a glob. Any other key is an absolute path. */
const GLOB = "*";

export class PathStates {
  /** The state of every path that has none of its own. */
  rest: Truth;
  readonly #files = new Map<string, Truth>();
  readonly #globs = new Map<string, Truth>();

  constructor(rest: Truth, states: Record<string, Truth> = {}) {
    this.rest = rest;
    for (const [key, state] of Object.entries(states))
      (key.startsWith(GLOB) ? this.#globs : this.#files).set(key, state);
  }

  get states(): Record<string, Truth> {
    return Object.fromEntries([...this.#files, ...this.#globs]);
  }

  /** Returns the state of the path that an effect names. */
  of(effect: Effect, place: Place): Truth {
    if (!("path" in effect)) return MAYBE;
    let state = or(this.rest, isOnePath(effect) ? (this.#files.get(effect.path) ?? NO) : MAYBE);
    for (const [key, each] of this.#globs)
      if (each > state && covers([key.slice(1)], targetOf(effect, place), place)) state = each;
    return state;
  }

  credit(effect: Effect, truth: Truth): void {
    if (!("path" in effect) || effect.names) return;
    const [states, key, most] = effect.glob
      ? [this.#globs, GLOB + effect.path, MAX_GLOBS]
      : [this.#files, effect.path, MAX_PATHS];
    const state = or(truth, states.get(key) ?? NO);
    states.delete(key);
    states.set(key, state);
    if (states.size <= most) return;
    const [oldest = ""] = states.keys();
    states.delete(oldest);
    this.rest = MAYBE;
  }

  /** Cancels what happened to the paths that an effect may reach, or to all if it has no path. */
  reset(effect: Effect, truth: Truth): void {
    const cancel = (states: Map<string, Truth>, isReached: (key: string) => boolean): void => {
      for (const [key, state] of states) {
        if (!isReached(key)) continue;
        if (truth === YES) states.delete(key);
        else states.set(key, and(state, not(truth)));
      }
    };
    cancel(this.#files, (path) => !("path" in effect) || mayReach(effect, path));
    cancel(this.#globs, () => true);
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
