import { STAMP, UNKNOWN, isKnown } from "../marks.ts";
import type { Site } from "../programs/invocation.ts";
import type { Reading } from "../reading.ts";
import type { Function as ShellFunction } from "unbash";

export interface Variable {
  /** A scalar is an array of one. Empty means unset. */
  values: string[];
  exported: boolean;
}

export interface Definition {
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
export class Scope {
  cwd: string;
  /** The stack of `pushd`, as a list that subshells can share. */
  pushed: { cwd: string; below: Scope["pushed"] } | undefined;
  /** `$0`, `$1` and so on. */
  positional: string[];
  /** Something unread, such as a sourced file, may have set any variable. */
  openEnv: boolean;
  /** The options of `set` that are on. */
  options: ReadonlySet<string> = new Set();
  /** What `local` has hidden in the running function. */
  hidden: Map<string, Variable | undefined> | undefined;
  readonly variables = new Map<string, Variable>();
  readonly functions = new Map<string, Definition>();
  readonly #exported = new Set<string>();
  readonly #reading: Reading;
  readonly #parent: Scope | undefined;

  private constructor(reading: Reading, from: Pick<Scope, "cwd" | "positional" | "openEnv">, parent?: Scope) {
    this.#reading = reading;
    this.#parent = parent;
    this.cwd = from.cwd;
    this.positional = from.positional;
    this.openEnv = from.openEnv;
  }

  /** A new shell process, which sees only what was exported. */
  static startedAt(site: Site, positional: string[]): Scope {
    const scope = new Scope(site.reading, { cwd: site.cwd, openEnv: site.openEnv, positional });
    scope.set("IFS", [" \t\n"], false);
    for (const [name, value] of Object.entries(site.env)) scope.set(name, [value], true);
    return scope;
  }

  subshell(): Scope {
    const child = new Scope(this.#reading, this, this);
    child.pushed = this.pushed;
    child.options = this.options;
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

  definition(name: string): Definition | undefined {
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
   * there, the outcome depends on which one runs.
   */
  merge(branches: Scope[]): void {
    const { cwd } = this;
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
  }

  #exportedNames(): string[] {
    return [...(this.#parent ? this.#parent.#exportedNames() : []), ...this.#exported];
  }

  #inherited(name: string): string | undefined {
    const { home, env } = this.#reading.place;
    if (name === "HOME") return home;
    return env && Object.hasOwn(env, name) ? env[name] : undefined;
  }
}
