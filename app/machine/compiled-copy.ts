/** Everything that the hook enforces for a clone, in one file that is replaced in one step. */
import { existsSync, utimesSync } from "node:fs";
import path from "node:path";
import { asObject, parseJson } from "../core/base/json.ts";
import type { Instant } from "../core/base/time.ts";
import { VERSION } from "../core/base/version.ts";
import type { Ending } from "../core/policy/ending.ts";
import type { Config } from "../core/records/config.ts";
import type { Stage } from "../core/records/fields.ts";
import type { Clone } from "./clone.ts";
import {
  loadStored,
  readText,
  saveStored,
  STATE_FORMAT,
  type Stored,
  writeAtomically,
} from "./private-files.ts";

/** A policy that this clone enforced until `time`. */
export interface Withdrawal {
  ref: string;
  how: string;
  time: Instant;
}

export interface CompiledCopy extends Stored {
  /** The release that compiled it. No other reads it. */
  version: string;
  /** Changes with the controls and their rollout. Log lines name it. */
  id: string;
  /** The commit that it reflects. Absent while the branch does not exist. */
  commit?: string;
  /** When that commit was last seen to be the tip. */
  fetched?: Instant;
  /** Present when the remote's default branch is no longer the pinned one. */
  branches?: { pinned: string; remote: string };
  project?: string;
  users: string[];
  centralUsers?: string[];
  /** The name under which this person's overrides are published. Absent unless a merged config asks for that. */
  namedAs?: string;
  vocabulary: Pick<Config, "programs" | "tools">;
  /** What `extends` names. `commit` is absent until it has been read, and `vocabulary` unless it differs. */
  central?: { source: string; commit?: string; vocabulary?: CompiledCopy["vocabulary"] };
  /** Policies that a person added on this machine. They judge beside the merged ones, so they can only tighten. */
  tries: { key: string; expires: Instant }[];
  /** What the user must hear, such as that a merged policy cannot be read. */
  notices: string[];
  endings: Ending[];
  /** Those that held when it was compiled. `whole` is the ref of a policy that is paused in all its rules. */
  pauses: { whole?: string; until: Instant; text: string }[];
  withdrawn: Withdrawal[];
  /** There are controls, and none can be read or recalled. Every call is stopped with this reason. */
  halted?: string;
  /** From `packPolicies`. On disk it follows a first line that holds the rest. */
  packed: string;
}

/** The controls of one compiled copy, kept for as long as the log lines that name it. */
export interface Manifest extends Stored {
  /** The first commit that gave this set. */
  commit?: string;
  controls: { key: string; version: string; hash: string; stage: Stage }[];
}

export const manifestsFolder = (clone: Clone): string => path.join(clone.folder, "sets");
const manifestFile = (clone: Clone, id: string): string => path.join(manifestsFolder(clone), `${id}.json`);
export const copyFile = (clone: Clone): string => path.join(clone.folder, "compiled.jsonl");

/** Loads the compiled policy. Returns undefined when it is missing, damaged or another release's. */
export function loadCompiledCopy(clone: Clone): CompiledCopy | undefined {
  const text = readText(copyFile(clone)) ?? "";
  const end = text.indexOf("\n");
  const head = asObject(parseJson(text.slice(0, end)));
  if (head?.format !== STATE_FORMAT || head.version !== VERSION) return undefined;
  if (![head.users, head.tries, head.notices, head.endings, head.pauses, head.withdrawn].every(Array.isArray))
    return undefined;
  return { ...head, packed: text.slice(end + 1) } as CompiledCopy;
}

export function loadManifest(clone: Clone, id: string): Manifest | undefined {
  return loadStored<Manifest>(manifestFile(clone, id));
}

export function saveCompiledCopy(
  clone: Clone,
  copy: Omit<CompiledCopy, "format">,
  controls: Manifest["controls"],
  now: Instant,
): void {
  const previous = loadCompiledCopy(clone)?.id;
  if (!loadManifest(clone, copy.id)) {
    saveStored<Manifest>(manifestFile(clone, copy.id), { commit: copy.commit, controls });
  }
  // A manifest's time is when it was last in force, which is what pruning goes by.
  for (const file of [copy.id, previous ?? copy.id].map((id) => manifestFile(clone, id))) {
    if (existsSync(file)) utimesSync(file, now / 1000, now / 1000);
  }
  const { packed, ...head } = copy;
  writeAtomically(copyFile(clone), `${JSON.stringify({ format: STATE_FORMAT, ...head })}\n${packed}`);
}
