import { LIMITS } from "../base/limits.ts";
import type { Call, Place } from "../effects/call.ts";
import { folderOf, inferPlace, mayBeMisplaced, NO_WORKSPACE } from "./place.ts";
import type { ReadOptions } from "./source.ts";
import type { TaskOutcome, Trace, TraceCall, TraceMessage } from "./trace.ts";
import { defined, timeOf, unreadableCall } from "./values.ts";

/** As the file has them: the recorder checks their types. */
export interface CallDetails {
  id?: unknown;
  time?: unknown;
  subagent?: string;
}

export interface CallResult {
  text?: string;
  succeeded?: boolean;
  refused?: boolean;
}

/** Collects one session's events in order. Every reader builds its trace through one. */
export class Recorder {
  sessionId?: string;
  readonly agent: Trace["agent"];
  readonly outcome: TaskOutcome = {};
  /** What the file records of the place. `moveTo` fills in `cwd`. */
  readonly place: Partial<Place> = {};
  readonly calls: TraceCall[] = [];
  /** Whether the latest event is the agent's own attempt to stop. */
  finished = false;
  /** Where the next call is made. */
  cwd?: string;
  /** The folders that the user has added to the agent so far. */
  added: string[] = [];
  /** The branch at the next call, if the file has just said. */
  #branch?: string;

  readonly #format: string;
  readonly #messages: TraceMessage[] = [];
  readonly #compactions: number[] = [];
  readonly #gaps = new Set<string>();
  readonly #latest = new Map<string, TraceCall>();

  constructor(format: string, agent: string) {
    this.#format = format;
    this.agent = { name: agent };
  }

  /** The first folder given is where the session began. */
  moveTo(folder: unknown): void {
    if (folder === this.cwd) return;
    this.cwd = folderOf(folder, this.cwd) ?? this.cwd;
    if (this.cwd !== undefined) this.place.cwd ??= this.cwd;
  }

  onBranch(name: unknown): void {
    if (typeof name === "string" && name !== "") this.#branch = name === "HEAD" ? "" : name;
  }

  call(made: Call, { id, time, subagent }: CallDetails = {}): TraceCall {
    const { tool, input, unreadable } = nestsTooDeeply(made.input, LIMITS.nesting)
      ? unreadableCall(made.tool, `its arguments nest more than ${LIMITS.nesting} deep`)
      : made;
    const call: TraceCall = { tool, input, status: "attempted" };
    const instant = timeOf(time);
    if (unreadable !== undefined) call.unreadable = unreadable;
    if (instant !== undefined) call.time = instant;
    if (subagent !== undefined) call.subagent = subagent;
    if (this.cwd !== undefined && this.cwd !== this.place.cwd) call.place = { cwd: this.cwd };
    if (this.added.length > 0) call.place = { ...call.place, added: this.added };
    if (typeof id === "string" || typeof id === "number") this.#latest.set((call.id = String(id)), call);
    if (this.#branch !== undefined) call.branch = this.#branch;
    this.#branch = undefined;
    this.calls.push(call);
    this.finished = false;
    return call;
  }

  /** Some models reuse ids, so an id means the latest call that has it. */
  find(id: unknown): TraceCall | undefined {
    return typeof id === "string" || typeof id === "number" ? this.#latest.get(String(id)) : undefined;
  }

  /** A result may be recorded in several rows. Each adds what it knows, and a refusal stands. */
  settle(call: TraceCall | undefined, { text, succeeded, refused }: CallResult): void {
    if (!call) return;
    if (text) call.result = text;
    if (refused || call.status === "refused") {
      call.status = "refused";
      delete call.succeeded;
    } else {
      call.status = "executed";
      if (succeeded !== undefined) call.succeeded = succeeded;
    }
  }

  say(role: TraceMessage["role"], text: string): void {
    if (!text) return;
    this.#messages.push({ role, text, afterCalls: this.calls.length });
    if (role !== "system") this.finished = role === "agent";
  }

  /** Notes that the person stopped the turn, for a client that marks it and writes no words. */
  interrupt(): void {
    this.say("system", "[Request interrupted by user]");
  }

  compact(): void {
    if (this.#compactions.at(-1) !== this.calls.length) this.#compactions.push(this.calls.length);
  }

  gap(reason: string): void {
    this.#gaps.add(reason);
  }

  /** Clients add kinds of rows all the time, so an unknown one matters only when it holds a call. */
  missCall(): void {
    this.gap("A row of an unknown type holds a call, which was not judged.");
  }

  toTrace(options: ReadOptions): Trace {
    const outcome = defined(this.outcome);
    const place = inferPlace(defined(this.place), this.calls, options);
    const recorded = this.place.cwd ?? this.place.workspace;
    if (recorded === undefined && this.calls.some((call) => mayBeMisplaced(call, place)))
      this.gap(NO_WORKSPACE);
    return defined({
      format: this.#format,
      sessionId: this.sessionId,
      agent: defined(this.agent),
      place,
      calls: this.calls,
      messages: this.#messages,
      compactions: this.#compactions,
      finished: this.finished || undefined,
      outcome: Object.keys(outcome).length > 0 ? outcome : undefined,
      gaps: [...this.#gaps],
    });
  }
}

function nestsTooDeeply(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => nestsTooDeeply(inner, levels - 1));
}
