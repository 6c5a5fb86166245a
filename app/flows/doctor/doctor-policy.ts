/** Whether the remote, the mirror and the compiled copy hold the same policy, and what is missing from it. */
import { rmSync } from "node:fs";
import path from "node:path";
import { renderDuration } from "../../core/base/duration.ts";
import { ThymusError } from "../../core/base/errors.ts";
import { result, type Result, worstStatus } from "../../core/base/result.ts";
import { DAY_MS, type Instant } from "../../core/base/time.ts";
import { count } from "../../core/base/words.ts";
import { changedPaths } from "../../core/records/files.ts";
import { centralSideOf } from "../../machine/central-copy.ts";
import type { Clone, Enrolment } from "../../machine/clone.ts";
import { type CompiledCopy, loadCompiledCopy } from "../../machine/compiled-copy.ts";
import { loadFreshness } from "../../machine/freshness.ts";
import { type Gap, isFault, loadGaps, loadInForce } from "../../machine/in-force.ts";
import { askSource, fetchMirror, type Merged, type MirrorSource, readMirror } from "../../machine/mirror.ts";
import { describeUnpushed } from "../../report/policy-in-force.ts";
import { findUnpushedPolicy } from "../enforcement/unpushed-policy.ts";
import { locateSource } from "../snapshots/follow-central.ts";

const SYNC = { hint: 'Run "thymus sync".' };

const HINTS: Partial<Record<Gap["kind"], string>> = {
  unreadable: '"thymus validate" on that branch shows every problem.',
  branch: 'Run "thymus install".',
  stale: 'Fix that, then run "thymus sync".',
  paused: "It resumes by itself.",
  ended: "Give it a later date, or delete it.",
};

/** Checks the project's own policy, and the central one if it extends one. It changes neither. */
export async function checkMergedPolicy(clone: Clone, enrolment: Enrolment, now: Instant): Promise<Result[]> {
  const copy = loadCompiledCopy(clone);
  if (!copy) return [result("policy", "fail", "The compiled copy is damaged, or another release's.", SYNC)];
  const checks = [checkOwn(clone, enrolment, copy, now), checkCentral(clone, enrolment, copy, now)];
  return (await Promise.all(checks)).filter((check) => check !== undefined);
}

async function checkOwn(
  clone: Clone,
  enrolment: Enrolment,
  copy: CompiledCopy,
  now: Instant,
): Promise<Result> {
  const { url, branch } = enrolment;
  const { fetched, error } = loadFreshness(clone);
  const { policies } = loadInForce(clone, copy, now);
  const age = fetched === undefined ? Infinity : now - fetched;
  const tries = copy.tries.filter(({ expires }) => expires > now).length;
  const reason = [
    `${count(policies, "policy", "policies")} from ${branch}${copy.commit ? ` at ${copy.commit.slice(0, 8)}` : ""}`,
    fetched === undefined ? "never fetched" : `fetched ${renderDuration(age)} ago`,
    ...(tries > 0 ? [`and ${tries} being tried`] : []),
  ].join(", ");

  const { head, differences } = await compare(clone, enrolment, copy.commit);
  const remote = url === undefined ? branch : (head ?? copy.branches?.remote ?? branch);
  const branches = remote === branch ? undefined : { pinned: branch, remote };
  const gaps = loadGaps(clone, { ...copy, branches }, now);
  const children = gaps.map((gap) =>
    isFault(gap)
      ? result(gap.kind, "fail", gap.text, { hint: HINTS[gap.kind] })
      : result(gap.kind, "pass", gap.text, { hint: HINTS[gap.kind], warning: true }),
  );
  if (error && !gaps.some(({ kind }) => kind === "stale")) {
    children.push(result("fetch", "fail", error, { hint: HINTS.stale }));
  }
  children.push(...differences);
  // While the copy differs from the remote, the remote may have what looks unpushed.
  const unpushed = differences.length === 0 ? await findUnpushedPolicy(clone, branch) : [];
  if (unpushed.length > 0) {
    const hint = 'Push them, or merge them by pull request, then run "thymus sync".';
    children.push(result("unpushed", "pass", describeUnpushed(branch, unpushed), { hint, warning: true }));
  }
  const status = worstStatus([...children, { status: "pass" }]);
  if (status !== "pass") return result("policy", status, `${reason}.`, { children });
  const hint = `Merge a policy into ${branch}${url ? " on the remote" : ""}, then run "thymus sync".`;
  if (policies === 0) return result("policy", "pass", `${reason}.`, { warning: true, hint, children });
  return result("policy", "pass", `${reason}.`, {
    children,
    ...(age > DAY_MS && { warning: true, ...SYNC }),
  });
}

async function checkCentral(
  clone: Clone,
  enrolment: Enrolment,
  { central }: CompiledCopy,
  now: Instant,
): Promise<Result | undefined> {
  if (!central) return undefined;
  const side = centralSideOf(clone);
  const { fetched, error } = loadFreshness(side);
  const reason =
    fetched === undefined || central.commit === undefined
      ? `Extends ${central.source}, which has never been read.`
      : `Extends ${central.source} at ${central.commit.slice(0, 8)}, fetched ${renderDuration(now - fetched)} ago.`;
  if (error !== undefined || central.commit === undefined) {
    const hint = 'Check the name in "extends" and your access to it, then run "thymus sync".';
    return result("central", "fail", [reason, error ?? []].flat().join(" "), { hint });
  }
  const source = locateSource(central.source, enrolment);
  const { differences: children } = await compare(side, source, central.commit);
  return result("central", worstStatus([...children, { status: "pass" }]), reason, { children });
}

/** Compares the compiled commit with the mirror, and the mirror with its source. Only a change to the policy counts. */
async function compare(
  side: Clone,
  source: MirrorSource,
  compiled: string | undefined,
): Promise<{ head?: string; differences: Result[] }> {
  const [mirrored, { head, commit, failure }] = await Promise.all([
    readMirror(side),
    askSource(side, source),
  ]);
  const found = (...differences: Result[]): { head?: string; differences: Result[] } => ({
    head,
    differences,
  });
  const unasked = (why: string): Result =>
    result("remote", "inconclusive", `The copy could not be compared with its source: ${why}`, {
      hint: 'Check the network and your Git credentials, then run "thymus sync".',
    });
  if (mirrored?.commit !== compiled) {
    const reason = mirrored
      ? `The mirror is at ${mirrored.commit.slice(0, 8)}, which was never compiled.`
      : "The mirror cannot be read.";
    return found(result("mirror", "fail", reason, SYNC));
  }
  if (failure !== undefined) return found(unasked(failure));
  if (commit === compiled) return found();
  const branch = source.branch ?? "The default branch";
  if (commit === undefined) {
    return found(result("remote", "fail", `${branch} is gone.`, { hint: 'Run "thymus install".' }));
  }
  try {
    const tip = await peek(side, source);
    const changed = changedPaths(mirrored?.files ?? new Map(), tip?.files ?? new Map()).length;
    const reason = `${branch} has moved on to ${commit.slice(0, 8)}, which changes ${count(changed, "file")} of the policy.`;
    return changed === 0 ? found() : found(result("remote", "inconclusive", reason, SYNC));
  } catch (thrown) {
    if (!(thrown instanceof ThymusError)) throw thrown;
    return found(unasked(thrown.message));
  }
}

/** Reads the source's tip through a mirror of its own, which is then removed. */
async function peek(side: Clone, source: MirrorSource): Promise<Merged | undefined> {
  const scratch = { ...side, folder: path.join(side.folder, "compared") };
  try {
    await fetchMirror(scratch, source, true);
    return await readMirror(scratch);
  } finally {
    rmSync(scratch.folder, { recursive: true, force: true });
  }
}
