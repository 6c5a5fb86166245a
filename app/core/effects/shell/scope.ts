import { entryOf, unique } from "../../base/collections.ts";
import { STAMP, UNKNOWN, isKnown } from "../marks.ts";
import type { Site } from "../programs/invocation.ts";
import type { ReadState } from "../reading.ts";
import type { Function as ShellFunction } from "unbash";

export interface Variable {
  /** A scalar is an array of one. Empty means unset. */
  values: string[];
  exported: boolean;
  /** Set when the value depends on which branch ran. Variables that the same branches set share one fork. */
  fork?: Fork;
}

/** The values that some variables have together, once for each way through the branches that set them. */
export type Fork = Map<string, string[]>[];

/** A variable with more possible values than this is unknown. */
const MOST_OUTCOMES = 16;

export interface FunctionDefinition {
  body: ShellFunction["body"];
  /** The text that the body's positions refer to. */
  source: string;
  called?: boolean;
  running?: boolean;
}

const NUMBERS =
  /^(S?RANDOM|E?UID|PPID|BASHPID|SECONDS|LINENO|EPOCH(SECONDS|REALTIME)|SHLVL|OPTIND|PIPESTATUS)$/;
const SET_BY_BASH = /^(BASH.*|_|OLDPWD|HOSTNAME|OSTYPE|HOSTTYPE|MACHTYPE|FUNCNAME|OPTARG|REPLY|GROUPS)$/;

/** The state of one shell. A subshell points to its parent, so that making one copies nothing. */
export class ShellScope {
  cwd: string;
  /** The stack of `pushd`, as a list that subshells can share. */
  pushed: { cwd: string; below: ShellScope["pushed"] } | undefined;
  /** `$0`, `$1` and so on. */
  positional: string[];
  /** Something unread, such as a sourced file, may have set any variable. */
  openEnv: boolean;
  /** Some variable may have a fork. It spares all other scripts the search for one. */
  hasForks = false;
  /** The options of `set` that are on. */
  options: ReadonlySet<string> = new Set();
  /** What `local` has hidden in the running function. */
  hidden: Map<string, Variable | undefined> | undefined;
  readonly variables = new Map<string, Variable>();
  readonly functions = new Map<string, FunctionDefinition>();
  readonly #exported = new Set<string>();
  readonly #reading: ReadState;
  readonly #parent: ShellScope | undefined;

  private constructor(
    reading: ReadState,
    from: Pick<ShellScope, "cwd" | "positional" | "openEnv">,
    parent?: ShellScope,
  ) {
    this.#reading = reading;
    this.#parent = parent;
    this.cwd = from.cwd;
    this.positional = from.positional;
    this.openEnv = from.openEnv;
  }

  /** A new shell process, which sees only what was exported. */
  static startedAt(site: Site, positional: string[]): ShellScope {
    const scope = new ShellScope(site.reading, { cwd: site.cwd, openEnv: site.openEnv, positional });
    scope.set("IFS", [" \t\n"], false);
    for (const [name, value] of Object.entries(site.env)) scope.set(name, [value], true);
    return scope;
  }

  subshell(): ShellScope {
    const child = new ShellScope(this.#reading, this, this);
    child.pushed = this.pushed;
    child.options = this.options;
    child.hasForks = this.hasForks;
    return child;
  }

  /** The variable as this call has set it. */
  assigned(name: string): Variable | undefined {
    return this.variables.get(name) ?? this.#parent?.assigned(name);
  }

  values(name: string): string[] {
    if (name === "PWD") return [this.cwd];
    const value = this.assigned(name)?.values ?? this.#inherited(name);
    if (value !== undefined) return typeof value === "string" ? [value] : value;
    // An agent's sandbox sets it for the command, where the hook cannot see it.
    if (name === "TMPDIR") return ["/tmp/"];
    if (name === "SHELL") return [`${UNKNOWN}/sh`];
    if (NUMBERS.test(name)) return [STAMP];
    return this.openEnv || SET_BY_BASH.test(name) ? [UNKNOWN] : [];
  }

  set(name: string, values: string[], exported?: boolean): void {
    exported ??=
      this.options.has("allexport") || (this.assigned(name)?.exported ?? this.#inherited(name) !== undefined);
    this.restore(name, { values, exported });
  }

  restore(name: string, variable: Variable | undefined): void {
    if (variable) this.variables.set(name, variable);
    else this.variables.delete(name);
    if (variable?.exported) this.#exported.add(name);
  }

  definition(name: string): FunctionDefinition | undefined {
    return (
      this.functions.get(name) ??
      (this.#parent ? this.#parent.definition(name) : this.#reading.exportedFunctions.get(name))
    );
  }

  /** What this call has exported so far. */
  environment(): Record<string, string> {
    const entries: [string, string][] = [];
    for (const name of this.#exportedNames()) {
      const { exported, values: [value] = [] } = this.assigned(name) ?? {};
      this.#reading.spend(20 + (value?.length ?? 0));
      if (exported && value !== undefined) entries.push([name, value]);
    }
    return Object.fromEntries(entries);
  }

  /**
   * Takes over what alternative branches did. Where they disagree with each other, or replace a value that was
   * there, the outcome depends on which one runs. Unless they are `exhaustive`, it may be that none does.
   */
  merge(branches: ShellScope[], exhaustive: boolean): void {
    const { cwd } = this;
    const names = unique(branches.flatMap(({ variables }) => [...variables.keys()])).filter(
      (name) => name !== "_",
    );
    const ways = exhaustive ? branches : [...branches, this];
    const isFew = names.length > 0 && ways.length <= MOST_OUTCOMES && this.#reading.canAfford();
    const fork = isFew ? ways.flatMap((way) => way.#outcomes(names)) : [];
    for (const branch of branches) {
      for (const [name, { values, exported }] of branch.variables) {
        const [before, after] = [this.values(name).join(" "), values.join(" ")];
        this.#reading.spend(20 + before.length + after.length);
        const settled = before === after || (before === "" && !this.assigned(name)) || !isKnown(after);
        this.set(name, settled ? values : [UNKNOWN], exported);
      }
      for (const [name, definition] of branch.functions) this.functions.set(name, definition);
      if (branch.cwd !== cwd) this.cwd = this.cwd === cwd || this.cwd === branch.cwd ? branch.cwd : UNKNOWN;
      this.openEnv ||= branch.openEnv;
    }
    if (fork.length <= MOST_OUTCOMES) this.#keep(fork, names);
  }

  /** Gives the variables that still belong to `fork` the values of one of its outcomes. */
  assume(fork: Fork, outcome: Fork[number]): void {
    for (const [name, values] of outcome) {
      if (this.assigned(name)?.fork === fork) this.set(name, values);
    }
  }

  #outcomes(names: string[]): Fork {
    const fork = names.map((name) => this.assigned(name)?.fork).find(Boolean);
    return (fork ?? [undefined]).map((outcome) => {
      this.#reading.spend(20 * names.length);
      const valuesOf = (name: string): string[] => {
        const values = (this.assigned(name)?.fork === fork && outcome?.get(name)) || this.values(name);
        // An empty value mostly means "not found", and the script tests for it before it builds a path.
        return values.some((value) => value !== "") ? values : [UNKNOWN];
      };
      return new Map(names.map((name) => [name, valuesOf(name)]));
    });
  }

  #keep(fork: Fork, names: string[]): void {
    for (const name of names) {
      const variable = this.variables.get(name);
      if (!variable || variable.values.every(isKnown)) continue;
      if (!fork.some((outcome) => outcome.get(name)?.every(isKnown))) continue;
      this.variables.set(name, { ...variable, fork });
      this.hasForks = true;
    }
  }

  #exportedNames(): string[] {
    return [...(this.#parent ? this.#parent.#exportedNames() : []), ...this.#exported];
  }

  #inherited(name: string): string | undefined {
    const { home, env } = this.#reading.place;
    if (name === "HOME") return home;
    return env && entryOf(env, name);
  }
}
