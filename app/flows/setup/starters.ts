/** The starter policies that ship with thymus, and how they enter a repository. */
import { Lexer, parse } from "yaml";
import { sha256 } from "../../core/base/digest.ts";
import { asObject, canonicalJson } from "../../core/base/json.ts";
import type { Instant } from "../../core/base/time.ts";
import type { Config } from "../../core/records/config.ts";
import type { Rollout, Stage } from "../../core/records/fields.ts";
import { type Edits, ROOT, type TreeFile } from "../../core/records/files.ts";
import { parseSnapshot } from "../../core/records/parse-snapshot.ts";
import { editRecord } from "../../core/records/render.ts";
import { policiesOf, type PolicyControl, type Snapshot } from "../../core/records/snapshot.ts";
import { freshCanary } from "../../core/rollout/fresh-canary.ts";
import { isLeftOut } from "../../git/committable.ts";
import { findRecordsRoot, findRoot, readWorkingTree } from "../../git/working-tree.ts";
import { packagePath } from "../../machine/package-root.ts";
import type { WorkingSnapshot } from "../snapshots/working-snapshot.ts";

export function loadStarters(): Snapshot {
  return loadShipped("app/starter");
}

/** Tells whether `init` has yet to run here. A sparse checkout that leaves the records out still has them. */
export function isBeforeInit(cwd: string): boolean {
  return findRecordsRoot(cwd) === undefined && !isLeftOut(cwd, ROOT);
}

/** Gives a newcomer the starters to judge by. */
export async function loadStartersBeforeInit(cwd: string): Promise<WorkingSnapshot | undefined> {
  if (!isBeforeInit(cwd)) return undefined;
  return { root: await findRoot(cwd).catch(() => cwd), snapshot: loadStarters() };
}

/** Loads a folder of the package that is laid out like `.thymus/`. */
export function loadShipped(folder: string): Snapshot {
  const files = readWorkingTree(packagePath(folder), ["policies", "constraints"]);
  return parseSnapshot(new Map([...files].map(([name, file]) => [`${ROOT}/${name}`, file])));
}

export function planStarters(starters: Snapshot, stage: Stage, config: Config, now: Instant): Edits {
  const policies = policiesOf(starters).map(
    (starter) => [starter.path, withRollout(starters, starter, rolloutAt(stage, config, now))] as const,
  );
  return new Map<string, string | TreeFile>([...starters.files, ...policies]);
}

/** Returns the rollout of a shipped policy that enters at a stage today. */
export function rolloutAt(stage: Stage, config: Config, now: Instant): Rollout {
  return stage === "canary" ? freshCanary(undefined, config, now) : { stage };
}

/** Returns the text of a shipped policy, with another rollout. */
export function withRollout(starters: Snapshot, starter: PolicyControl, rollout: Rollout): string {
  const file = starters.files.get(starter.path) as TreeFile;
  return editRecord(file, (document) => document.set("rollout", document.createNode(rollout)));
}

/** Hashes all that a person may have written, comments too, but not the rollout, `right_stops` or the file's layout. */
export function starterFingerprint(text: string): string {
  const { rollout: _rollout, ...record } = asObject(parse(text)) ?? {};
  delete asObject(record.tests)?.right_stops;
  const comments = [...new Lexer().lex(text)].filter((token) => token.startsWith("#"));
  const written = canonicalJson({ record, comments: comments.map((comment) => comment.trim()) });
  return sha256(written);
}
