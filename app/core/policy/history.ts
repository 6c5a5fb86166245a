/** A session's past, folded into one state for each `requires`. Its size is bounded, however long the session. */
import { unique } from "../base/collections.ts";
import { digestOf } from "../base/digest.ts";
import { sameJson } from "../base/json.ts";
import type { Call, Place } from "../effects/call.ts";
import type { Effect } from "../effects/effect.ts";
import { effectsOf } from "../effects/effects-of.ts";
import { Inquiry } from "../facts/inquiry.ts";
import { type Watch, watchesOf } from "./compiled.ts";
import { layersOf } from "./central-vocabulary.ts";
import { PathStates, readsOfEdits } from "./history-paths.ts";
import { type Scene, select } from "./match.ts";
import { isOverLimit } from "./over-limit.ts";
import type { PolicySet } from "./policy-set.ts";
import { triggersOfCall } from "./policy-index.ts";
import { and, MAYBE, NO, not, or, type Truth, truthOf, YES } from "./truth.ts";
import { isStop, type Verdict } from "./verdict.ts";

/** Plain JSON. Every function here returns the same object when nothing changed, so a caller can skip a write. */
export interface SessionHistory {
  /** By watch. A watch that is missing began after the session did, and is unresolved. */
  happened: Record<string, Truth>;
  /** Attempts to finish that were refused in a row. */
  refusals: number;
  /** By watch with `samePath`, then by path. `happened` holds for any other path. */
  paths?: Record<string, Record<string, Truth>>;
  /** By watch, why the latest attempt did not count. */
  missed?: Record<string, Miss | undefined>;
  /** Calls that may meet a watch and have not ended, each with the watches that were reset since it began. */
  running?: { id: string; overtaken: string[] }[];
}

/** The call did not show how the program ended, or what `since` names happened while it ran. */
export type Miss = "hidden" | "overtaken";

/** How a call ended. What the agent does not report is left out. */
export interface CallEnding {
  succeeded?: boolean;
  result?: string;
}

/** After this many refusals in a row an agent may finish, with a warning, rather than loop. */
export const MAX_REFUSALS = 3;

/** Returns the empty history for a session that is seen from its first call. */
export function startHistory(set: PolicySet): SessionHistory {
  return { happened: Object.fromEntries(set.watches.map((key) => [key, NO])), refusals: 0 };
}

/** For a session whose beginning was missed. */
export const UNKNOWN_HISTORY: SessionHistory = { happened: {}, refusals: 0 };

/** A call that never reports its end is forgotten once this many others have begun. */
const MAX_RUNNING = 16;

const idOf = ({ id, tool, input }: Call & { id?: string }): string =>
  id ?? digestOf([tool, input]).slice(-12);

/** Notes that a call begins which a `since` could overtake: tests that began before an edit have not tested it. */
export function recordStart(
  set: PolicySet,
  history: SessionHistory,
  call: Call & { id?: string },
  place: Place,
  effects: readonly Effect[],
): SessionHistory {
  if (set.watches.length === 0) return history;
  const scene = { call, effects, place, engines: set.engines, inquiry: new Inquiry() };
  const mayCount = (watch: Watch): boolean =>
    watch.since !== undefined && effects.some((effect) => select(watch, effect, scene) === YES);
  if (!watchesFor(set, scene).some((watch) => unlessOverLimit(() => mayCount(watch)))) return history;
  const id = idOf(call);
  const others = (history.running ?? []).filter((each) => each.id !== id);
  return { ...history, running: [...others.slice(1 - MAX_RUNNING), { id, overtaken: [] }] };
}

/** Adds a call that ran. Pass `effects` when a verdict already has them. */
export function recordCall(
  set: PolicySet,
  history: SessionHistory,
  call: Call & CallEnding & { id?: string },
  place: Place,
  effects?: readonly Effect[],
): SessionHistory {
  if (set.watches.length === 0) return history;
  const layers = layersOf(set);
  const id = history.running?.length ? idOf(call) : undefined;
  const overtaken = history.running?.find((each) => each.id === id)?.overtaken;
  const ran = { call, place, overtaken: overtaken ?? [] };
  const own = recordIn(layers?.own ?? set, history, ran, effects);
  const after = layers ? recordIn(layers.central, own, ran) : own;
  return overtaken ? { ...after, running: after.running?.filter((each) => each.id !== id) } : after;
}

function recordIn(
  set: PolicySet,
  history: SessionHistory,
  { call, place, overtaken }: { call: Call & CallEnding; place: Place; overtaken: string[] },
  effects: readonly Effect[] = effectsOf(call, place, set.vocabulary),
): SessionHistory {
  // A failed command may have done half its work. A failed edit has done none.
  const isShell = effects.some((effect) => effect.kind === "tool" && effect.name === "shell");
  const done = call.succeeded === false && !isShell ? effects.filter(({ kind }) => kind === "tool") : effects;
  const scene = { call, effects, place, engines: set.engines, inquiry: new Inquiry() };

  let after = history;
  for (const watch of watchesFor(set, scene)) {
    const { key } = watch;
    const progress = new Progress(watch, history, scene, (effect) =>
      overtaken.includes(key) ? "overtaken" : endedAsRequired(watch, effect, call, scene),
    );
    const isRead = unlessOverLimit(() => done.map((effect) => progress.advance(effect)));
    after = isRead ? progress.storedIn(after) : { ...after, happened: { ...after.happened, [key]: MAYBE } };
    if (!progress.wasReset) continue;
    if (after.refusals > MAX_REFUSALS) after = { ...after, refusals: 0 };
    const running = after.running?.map((each) => ({ ...each, overtaken: unique([...each.overtaken, key]) }));
    if (running) after = { ...after, running };
  }
  return after === history || sameJson(after, history) ? history : after;
}

function watchesFor(set: PolicySet, { call, effects, place }: Scene): Watch[] {
  return set.lookUp(triggersOfCall(call, effects, place)).flatMap(({ rules }) => rules.flatMap(watchesOf));
}

function unlessOverLimit<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (thrown) {
    if (!isOverLimit(thrown)) throw thrown;
    return undefined;
  }
}

/**
 * Adds an attempt to finish. Once the cap has let one through, later ones go through too until the session does
 * new work: answering a question should not cost three more refusals.
 */
export function recordFinish(history: SessionHistory, verdict: Verdict): SessionHistory {
  const isCapped = verdict.matches.some((match) => match.capped && match.mode === "enforced");
  const inARow = isStop(verdict.decision) ? history.refusals + 1 : 0;
  const refusals = isCapped ? MAX_REFUSALS + 1 : inARow;
  return refusals === history.refusals ? history : { ...history, refusals };
}

export function watchStateOf(history: SessionHistory, watch: Watch): Truth {
  return history.happened[watch.key] ?? MAYBE;
}

/** Whether the required thing has happened, and why the latest attempt at it did not count. */
interface WatchState {
  truth: Truth;
  miss?: Miss;
}

/** Makes a function that says how a watch stands at an effect: in `npm test && git push` the tests have passed by the push. */
export function followWithin(
  scene: Scene,
  history: SessionHistory,
  watch: Watch,
): (position: number) => WatchState {
  const progress = new Progress(watch, history, scene, (effect) => {
    if (watch.result !== undefined || watch.succeeded === false) return NO;
    return watch.succeeded && isMasked(effect) ? "hidden" : YES;
  });
  let done = 0;
  // Positions are asked for in order.
  return (position) => {
    for (const effect of scene.effects.slice(done, position)) progress.advance(effect);
    done = position;
    return progress.standingAt(scene.effects[position]);
  };
}

/** One watch, on its way through the effects of a call. */
class Progress {
  wasReset = false;
  #state: Truth;
  #miss: Miss | undefined;
  readonly #paths: PathStates | undefined;
  readonly #ignored: Set<Effect> | undefined;
  readonly #watch: Watch;
  readonly #scene: Scene;
  readonly #counts: (effect: Effect) => Truth | Miss;

  constructor(watch: Watch, history: SessionHistory, scene: Scene, counts: (effect: Effect) => Truth | Miss) {
    this.#watch = watch;
    this.#scene = scene;
    this.#counts = counts;
    this.#state = watchStateOf(history, watch);
    this.#miss = history.missed?.[watch.key];
    if (!watch.samePath) return;
    this.#paths = new PathStates(this.#state, history.paths?.[watch.key]);
    this.#ignored = readsOfEdits(scene.effects);
  }

  advance(effect: Effect): void {
    const [watch, scene] = [this.#watch, this.#scene];
    const reset = watch.since ? select({ match: watch.since }, effect, scene) : NO;
    if (reset !== NO) this.#paths?.reset(effect, reset);
    this.#state = and(this.#state, not(reset));
    if (reset === YES) [this.wasReset, this.#miss] = [true, undefined];

    const matched = this.#ignored?.has(effect) ? NO : select(watch, effect, scene);
    // A guess is no credit: one `$COMMAND` would otherwise meet every requirement that passes on unknown.
    if (matched === NO || (matched === MAYBE && scene.call.unreadable === undefined)) return;
    const counts = this.#counts(effect);
    this.#miss = typeof counts === "string" ? counts : undefined;
    if (typeof counts === "string" || counts === NO) return;
    this.#paths?.credit(effect, and(matched, counts));
    this.#state = or(this.#state, and(matched, counts));
  }

  standingAt(effect: Effect | undefined): WatchState {
    const truth = this.#paths && effect ? this.#paths.of(effect, this.#scene.place) : this.#state;
    return { truth, miss: this.#miss };
  }

  storedIn(history: SessionHistory): SessionHistory {
    const { key } = this.#watch;
    const state = this.#paths?.rest ?? this.#state;
    let stored = history;
    if (state !== watchStateOf(history, this.#watch))
      stored = { ...stored, happened: { ...stored.happened, [key]: state } };
    if (this.#miss !== history.missed?.[key])
      stored = { ...stored, missed: { ...stored.missed, [key]: this.#miss } };
    return this.#paths ? { ...stored, paths: { ...stored.paths, [key]: this.#paths.states } } : stored;
  }
}

function endedAsRequired(watch: Watch, effect: Effect, ending: CallEnding, { engines }: Scene): Truth | Miss {
  let truth: Truth = YES;
  if (watch.succeeded !== undefined) {
    if (isMasked(effect) && ending.succeeded !== false) return "hidden";
    truth = ending.succeeded === undefined ? MAYBE : truthOf(ending.succeeded === watch.succeeded);
  }
  if (truth === NO || watch.result === undefined) return truth;
  return and(
    truth,
    ending.result === undefined ? MAYBE : truthOf(engines.search(watch.result, ending.result)),
  );
}

/** The call can succeed although this program fails, as in `npm test | tail`. */
function isMasked(effect: Effect): boolean {
  if (effect.kind === "tool") return false;
  return (effect.kind === "run" ? effect : effect.by)?.masked === true;
}
