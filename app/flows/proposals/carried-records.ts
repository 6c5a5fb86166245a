/** The uncommitted records that travel with a proposal, and what becomes of them in the user's checkout. */
import { ThymusError } from "../../core/base/errors.ts";
import { constraintIdOf } from "../../core/records/constraint.ts";
import { fileHash } from "../../core/records/content-hash.ts";
import { fileOf, type Files, ROOT, type TreeFile } from "../../core/records/files.ts";
import { type Incident, tracesOf } from "../../core/records/incident.ts";
import { type Filed, policiesOf, type Snapshot } from "../../core/records/snapshot.ts";
import { findIgnored, stagedApartAmong } from "../../git/committable.ts";
import { openRepository } from "../../git/local-repository.ts";
import { git, gitSync } from "../../git/run.ts";
import { applyEdits, readWorkingTree } from "../../git/working-tree.ts";
import type { Carried } from "./pending-move.ts";
import type { ProposalBase } from "./propose-change.ts";

/** Whatever line endings the checkout gave them. */
function same(a: TreeFile | undefined, b: TreeFile | undefined): boolean {
  return a && b ? a.oid === b.oid || fileHash(a) === fileHash(b) : a === b;
}

async function loadRecords(root: string, commit: string | undefined): Promise<Files> {
  return commit === undefined ? new Map() : openRepository(root).readFiles(commit, [ROOT]);
}

function constraintPathOf(working: Snapshot, ref: string | undefined): string | undefined {
  return ref === undefined ? undefined : working.constraints.get(constraintIdOf(ref))?.path;
}

/** Loads the incident, its traces and its constraint, where this checkout has changed them. */
export function loadCarried(
  root: string,
  base: ProposalBase,
  working: Snapshot,
  { path, record }: Filed<Incident>,
): Promise<Files> {
  return loadChanged(root, base, working, [
    path,
    ...tracesOf(record),
    constraintPathOf(working, record.constraint_id) ?? path,
  ]);
}

/** Loads the constraints that a control's versions name, where this checkout has changed them. */
export function loadCarriedConstraints(
  root: string,
  base: ProposalBase,
  working: Snapshot,
  ref: string,
): Promise<Files> {
  const versions = policiesOf(working).filter((policy) => policy.ref === ref);
  const paths = versions.flatMap(({ record }) => constraintPathOf(working, record.constraint_id) ?? []);
  return loadChanged(root, base, working, paths);
}

async function loadChanged(
  root: string,
  base: ProposalBase,
  working: Snapshot,
  paths: readonly string[],
): Promise<Files> {
  const common = await loadRecords(root, await openRepository(root).mergeBase("HEAD", base.commit));
  const carried = new Map<string, TreeFile>();
  for (const name of paths) {
    const [ours, theirs] = [working.files.get(name), base.snapshot.files.get(name)];
    if (!ours || same(ours, theirs) || (theirs && same(ours, common.get(name)))) continue;
    if (theirs && !same(theirs, common.get(name))) {
      const hint = "Set your copy aside, pull, and make the change again.";
      throw new ThymusError(`${name} has changed both here and on ${base.branch}.`, hint);
    }
    carried.set(name, fileOf(ours.read()));
  }
  const [ignored] = await findIgnored(
    root,
    [...carried.keys()].filter((name) => !base.snapshot.files.has(name)),
  );
  if (!ignored) return carried;
  throw new ThymusError(
    `Git ignores ${ignored[0]} (${ignored[1]}), and the change needs it.`,
    `If it may be published, run "git add --force ${ignored[0]}" and then this command again. Nothing was committed.`,
  );
}

export function idsOf(files: Files): Carried {
  return Object.fromEntries([...files].map(([name, { oid }]) => [name, oid]));
}

export interface Released {
  moved: string[];
  kept: string[];
}

/**
 * Takes the copies out of the checkout once a branch holds them. Left in, they would make `git pull` refuse the
 * merged pull request. A file stays if it was changed or staged in a form that the branch lacks, and a constraint for
 * as long as another uncommitted record needs it. Safe to repeat.
 */
export async function releaseCarried(root: string, working: Snapshot, carried: Carried): Promise<Released> {
  const committed = await loadRecords(root, await openRepository(root).resolve("HEAD"));
  const names = Object.keys(carried);
  const stagedApart = await stagedApartAmong(root, names);
  const needed = [...working.incidents.values(), ...policiesOf(working)]
    .filter(({ path }) => !(path in carried) && !same(working.files.get(path), committed.get(path)))
    .map(({ record }) => constraintPathOf(working, record.constraint_id));
  const now = readWorkingTree(root, names);
  const paths = names.filter(
    (path) => !same(now.get(path), committed.get(path)) || now.get(path)?.mode !== committed.get(path)?.mode,
  );
  const isOnBranch = (path: string): boolean => !now.has(path) || now.get(path)?.oid === carried[path];
  const moved = paths.filter(
    (path) => isOnBranch(path) && !needed.includes(path) && !stagedApart.includes(path),
  );
  const edited = moved.filter((path) => committed.has(path));
  const added = moved.filter((path) => !committed.has(path));
  if (edited.length > 0) {
    // Git would write in place, and leave half a file on a full disk.
    await git(root, ["restore", "--source=HEAD", "--staged", "--", ...edited]);
    applyEdits(root, readAsCheckedOut(root, committed, edited), now);
    await git(root, ["update-index", "--", ...edited]);
  }
  if (added.length > 0) await git(root, ["update-index", "--force-remove", "--", ...added]);
  applyEdits(root, new Map(added.map((path) => [path, null])), now);
  return { moved, kept: paths.filter((path) => !moved.includes(path)) };
}

/** Gives committed files the line endings and filters of this checkout. */
function readAsCheckedOut(root: string, committed: Files, names: string[]): Files {
  return new Map(
    names.map((name) => {
      const bytes = gitSync(root, ["cat-file", "--filters", `HEAD:${name}`], "");
      return [name, fileOf(bytes, committed.get(name)?.mode)];
    }),
  );
}
