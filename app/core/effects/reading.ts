import { LIMITS } from "../base/limits.ts";
import type { Config } from "../records/config.ts";
import type { Place } from "./call.ts";
import type { Effect, RunEffect } from "./effect.ts";
import { Flow } from "./flow.ts";
import { Moves } from "./moves.ts";
import type { GitPast } from "./programs/git-past.ts";
import type { FunctionDefinition } from "./shell/scope.ts";

/** What a repository's config adds to the built-in tables. */
export type Vocabulary = Pick<Config, "programs" | "tools">;

/** The paths that one `find` prints. */
export interface Found {
  starts: string[];
  names: string[];
  /** It has other tests than `names`. */
  some?: boolean;
}

/** Ends the reading of a call. It never leaves this room. */
export class OverLimit extends Error {}

/** Work is counted in characters handled. A command or an effect costs as much as this many. */
export const STEP = 400;
const BUDGET = 16 * LIMITS.commandLength;
/** Characters that the shell parser may have to read again. */
const REREAD_BUDGET = 32 * LIMITS.commandLength;

/** Everything that is learnt, and spent, while one call is read. */
export class ReadState {
  readonly place: Place;
  readonly vocabulary: Vocabulary | undefined;
  readonly effects: Effect[] = [];
  /** Files into which this call has put downloaded text. */
  readonly downloads = new Set<string>();
  /** The text that this call has put in files, where it shows all of it. */
  readonly texts = new Map<string, string>();
  /** Folders that this call has made. */
  readonly folders = new Set<string>();
  /** What flows through each process substitution, by its `/dev/fd` path. */
  readonly pipes = new Map<string, string>();
  /** What `export -f` passes to the shells that this call starts. */
  readonly exportedFunctions = new Map<string, FunctionDefinition>();
  readonly finds: Found[] = [];
  readonly moves = new Moves();
  /** The files that a test has shown not to be there, if the command that is being read runs at all. */
  absent: readonly string[] = [];
  /** By the repository's root. */
  readonly gitPasts = new Map<string, GitPast>();
  /** Git has listed files in this call, so an operand that is only known at run time is likely to be one. */
  listedFiles = false;
  readonly consulted = new Set<string>();
  readonly flow = new Flow();
  /** The worktrees that this call has added. */
  readonly worktrees: string[] = [];
  /** The programs that a shell has sent to the background, and not yet waited for. */
  readonly jobs: RunEffect[] = [];
  /** How many containers the program that is being read runs in. */
  containers = 0;
  temporaryFiles = 0;
  #spent = 0;
  #reread = 0;
  #depth = 0;

  constructor(place: Place, vocabulary: Vocabulary | undefined) {
    this.place = place;
    this.vocabulary = vocabulary;
  }

  spend(work: number): void {
    this.#spent += work;
    if (this.#spent > BUDGET) throw new OverLimit("it expands to more than can be read");
  }

  allowRereading(characters: number): void {
    this.#reread += characters;
    if (this.#reread > REREAD_BUDGET)
      throw new OverLimit("it has too many substitutions or heredocs for its length");
  }

  /** Whether there is work to spare for detail that can be left unknown, such as each round of a long loop. */
  canAfford(work = 0): boolean {
    return this.#spent + work < BUDGET / 16;
  }

  nested<T>(read: () => T): T {
    if (++this.#depth > LIMITS.nesting)
      throw new OverLimit(`it nests more than ${LIMITS.nesting} levels deep`);
    const result = read();
    this.#depth--;
    return result;
  }

  add(effect: Effect): void {
    this.spend(STEP);
    this.effects.push(effect);
    this.flow.note(effect);
  }

  /** Undefined when the place does not say. */
  onDisk(path: string): "file" | "directory" | "absent" | undefined {
    this.consulted.add(path);
    return this.place.disk?.[path];
  }
}
