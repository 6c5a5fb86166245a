import type { GitDiscard } from "./discards.ts";

/** What a call would do. Rules match effects, never a vendor's tool name. */
export type Effect = RunEffect | PathEffect | FetchEffect | ToolEffect | UnknownEffect;

interface Shown {
  /** The part of the call that causes the effect, as written. Denials quote it. */
  fragment: string;
  /** The folder that the call has moved to by then, if it has; `…` when that is unknown. Use `folderOfEffect`. */
  cwd?: string;
}

interface Source {
  /** Its content or output is neither shown to the model nor sent anywhere. It goes at most into these files. */
  confinedTo?: Pick<PathEffect, "path" | "glob">[];
}

/** One program that would start. A wrapper and the program behind it are two effects. */
export interface RunEffect extends Shown, Source {
  kind: "run";
  /** The file name, in its usual spelling: `/usr/bin/python3.11` is `python`. */
  program: string;
  /** Empty for a program that the table does not know: its subcommand then leads `operands`. */
  subcommand: string[];
  /** Every flag and option name present, with dashes, clusters split: `-am x` gives `-a` and `-m`. */
  flags: string[];
  /** The values of the options that take one, by name with dashes. */
  options: Record<string, string[]>;
  operands: string[];
  /** What may be the values of options that the tables lack. */
  unlisted?: UnlistedOption[];
  /** Its own options end at its first operand, and `operands` holds others, for a script or a program that it starts. */
  passesOptions?: true;
  /** Variables that this call sets for the program: by prefix, `env` or an earlier `export`. */
  env: Record<string, string>;
  /** Downloaded text becomes the program that this runs. */
  codeFrom?: "fetch";
  /** Some argument is only known at run time. It is missing above, or has `…` for its unknown part. */
  partial?: true;
  /** The call can succeed although this program fails, as before `;`, `||` or `|`. */
  masked?: true;
  /** Nothing waits for it to end. */
  background?: true;
  /** The programs of the later stages of each pipeline that its output enters. `…` is one that is not known. */
  pipedTo?: string[];
  /** What it would record or post as a commit, tag, pull request or comment. */
  message?: Message;
  /** The SQL that a database's client is given, with `…` for what is not known. */
  sql?: string;
  /** What a Git or gh command would throw away. */
  discards?: GitDiscard[];
}

/** Tells whether a run has any of these flags. */
export function hasFlag({ flags }: RunEffect, ...names: readonly string[]): boolean {
  return names.some((name) => flags.includes(name));
}

export interface UnlistedOption {
  option: string;
  value: string;
  /** Where the value stands among the subcommand and operands, if it may hide a word of the command. */
  at?: number;
}

/** Text and the content of files, in order. With a null, some of the text is `…`, for what is only known at run time. */
export type Message = (string | { file: string } | null)[];

export interface PathEffect extends Shown, Source {
  kind: "read" | "write" | "delete";
  /** Absolute and normalised, with links followed. `…` names an entry whose own name is not known. */
  path: string;
  /** The path before links were followed, if that differs. */
  via?: string;
  /** `path` holds an unexpanded shell glob, in which literal wildcard characters are escaped with a backslash. */
  glob?: true;
  /** Covers everything below `path`. */
  recursive?: true;
  /** Of what is below `path`, only names that match one of these globs: `find -name`, `grep --include`. */
  names?: string[];
  /** Only some of what it covers, picked by a test such as `find -mtime`. */
  some?: true;
  /** A write that leaves nothing of the file's old content. */
  replaces?: true;
  /** A delete whose content lives on under another name. */
  moved?: true;
  /** A write that replaces a file which the call has first copied or moved, or with text that it has made from that file. */
  kept?: true;
  /** Text that a write adds, where the call shows it. `whole` means that it is the file's entire new content. */
  content?: { text: string; whole: boolean };
  /** What a write in place takes out of the file and puts in. */
  edits?: Edit[];
  /** The program responsible. Absent for an agent's own file tools and for redirects. */
  by?: RunEffect;
}

export interface Edit {
  old: string;
  new: string;
  /** Every occurrence is replaced, and not only the first. */
  all?: true;
}

export interface FetchEffect extends Shown {
  kind: "fetch";
  /** Lower case, without port or credentials. */
  host: string;
  by?: RunEffect;
}

/** Every call has exactly one: the tool itself. */
export interface ToolEffect extends Shown {
  kind: "tool";
  /** The vendor-neutral name of a built-in tool (`shell`, `read_file`…), `server/tool` for MCP, else as called. */
  name: string;
  arguments: Record<string, unknown>;
  /** Paths that were looked for in `Place.disk`, because the call's meaning depends on what they are. */
  consulted?: string[];
  /** The worktrees that the call adds to the repository. */
  worktrees?: string[];
}

/** Something that cannot be resolved before it runs. */
export interface UnknownEffect extends Shown {
  kind: "unknown";
  /** The kind of effect whose subject is unresolved; `call` when it could be any. */
  of: "run" | "read" | "write" | "delete" | "fetch" | "call";
  reason: string;
  /** The call is past a limit and was not read to its end. It is stopped, whatever the rules say. */
  overLimit?: true;
  by?: RunEffect;
}
