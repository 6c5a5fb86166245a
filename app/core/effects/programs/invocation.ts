import type { RunEffect } from "../effect.ts";
import type { Origin } from "../emit.ts";

/** The surroundings in which a program starts. Strings carry marks. */
export interface Site extends Origin {
  /** What this call has exported or put in front of the program. */
  env: Record<string, string>;
  /** A variable that is neither in `env` nor in the place is unknown, not empty. */
  openEnv: boolean;
  stdin: string;
  /** Standard input is a pipe or a file. */
  piped: boolean;
  /** A failure here need not fail the call. */
  masked: boolean;
  /** Passed in, because shells start programs and programs start shells. */
  readShell: (source: string, site: Site, positional: string[]) => string;
}

export type SiteChanges = Partial<Pick<Site, "cwd" | "env" | "stdin" | "masked">>;

/** A site from which further programs can be started. Both functions return the output. */
export interface Launcher extends Site {
  start(argv: string[], changes?: SiteChanges): string;
  script(source: string, changes?: SiteChanges, positional?: string[]): string;
}

/** One program with its arguments parsed. Unlike those in `run`, these strings still carry their marks. */
export interface Invocation extends Launcher {
  run: RunEffect;
  args: string[];
  operands: string[];
  /** The operands after `--`, if there is one. */
  separated: string[] | undefined;
  has(...flags: string[]): boolean;
  values(...options: string[]): string[];
}

/** What a program does beyond what its table entry can say. Returns its output, if that is known. */
export type Handler = (call: Invocation) => string | void;
