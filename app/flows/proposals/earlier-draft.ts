/** A fix that an earlier run put on a branch, and how a new draft takes its place there. */
import { ThymusError } from "../../core/base/errors.ts";
import { isSeq } from "yaml";
import {
  changedPaths,
  type Edits,
  fileOf,
  type Files,
  ROOT,
  type TreeFile,
} from "../../core/records/files.ts";
import { constraintIdOf } from "../../core/records/constraint.ts";
import { type Incident, tracesOf } from "../../core/records/incident.ts";
import { filesOfControl } from "../../core/records/layout.ts";
import { parseSnapshot } from "../../core/records/parse-snapshot.ts";
import { editRecord } from "../../core/records/render.ts";
import type { Filed, Snapshot } from "../../core/records/snapshot.ts";
import type { RolloutPlan } from "../../core/rollout/plan.ts";
import { advanceBranch } from "../../git/branches.ts";
import { commitEdits } from "../../git/commit.ts";
import { openRepository } from "../../git/local-repository.ts";
import { plainText } from "../../report/diagnostics.ts";
import { branchFor, loadProposalBranches } from "./proposal-branches.ts";
import type { ProposalBase } from "./propose-change.ts";

export interface EarlierDraft {
  branch: string;
  commit: string;
  snapshot: Snapshot;
  filed: Filed<Incident>;
  /** How many of the incident's fixes the default branch has too. */
  merged: number;
}

/** Finds a local branch on which the incident has more fixes than it has on the default one. */
export async function findEarlierDraft(
  root: string,
  base: ProposalBase,
  incidentId: string,
): Promise<EarlierDraft | undefined> {
  const repository = openRepository(root);
  const merged = base.snapshot.incidents.get(incidentId)?.record.fixes.length ?? 0;
  for (const { name: branch, commit } of await loadProposalBranches(root, base.commit)) {
    if (!branch.startsWith(branchFor(incidentId))) continue;
    if ((await repository.resolve(`refs/heads/${branch}`)) !== commit) continue;
    const snapshot = parseSnapshot(await repository.readFiles(commit, [ROOT]));
    const filed = snapshot.incidents.get(incidentId);
    if (filed && filed.record.fixes.length > merged) return { branch, commit, snapshot, filed, merged };
  }
  return undefined;
}

/** Returns the records that moved to the branch, with the incident as it was before that draft. */
export function recordsBefore({ snapshot, filed, merged }: EarlierDraft, base: ProposalBase): Files {
  const { path, record } = filed;
  const constraint = snapshot.constraints.get(constraintIdOf(record.constraint_id ?? ""));
  const incident = editRecord(
    snapshot.files.get(path) as TreeFile,
    (document) => {
      const fixes = document.get("fixes");
      if (merged > 0 && isSeq(fixes)) fixes.items.splice(merged);
      else document.delete("fixes");
      document.set("status", record.diagnosis ? "diagnosed" : "investigating");
    },
    path,
  );
  const moved = [...tracesOf(record), constraint?.path].filter(
    (name) => !base.snapshot.files.has(name ?? ""),
  );
  return new Map([...[...snapshot.files].filter(([name]) => moved.includes(name)), [path, fileOf(incident)]]);
}

/** Commits a new draft on top of the earlier one, which therefore stays in the branch's history. */
export async function commitRedraft(
  root: string,
  base: ProposalBase,
  { branch, commit: parent, snapshot, filed, merged }: EarlierDraft,
  change: Omit<RolloutPlan, "name">,
): Promise<string> {
  const repository = openRepository(root);
  const fork = await repository.readFiles((await repository.mergeBase(parent, base.commit)) ?? base.commit, [
    ROOT,
  ]);
  const undone = filed.record.fixes
    .slice(merged)
    .flatMap(({ control }) => control ?? [])
    .flatMap((ref) =>
      changedPaths(filesOfControl(fork, ref, "both"), filesOfControl(snapshot.files, ref, "both")),
    );
  const edits: Edits = new Map([
    ...undone.map((path) => [path, fork.get(path) ?? null] as const),
    ...change.edits,
  ]);
  const message = plainText(
    `${change.subject}\n\n${change.body.trim()}\n\nThis replaces the earlier draft.\n`,
  );
  const commit = await commitEdits(root, { parent, edits, message });
  await advanceBranch(root, { name: branch, commit }).catch((cause: unknown) => {
    const hint = "If it is checked out, switch to another branch, and run the command again.";
    throw new ThymusError(`The new draft cannot be put on ${branch}.`, hint, { cause });
  });
  return branch;
}
