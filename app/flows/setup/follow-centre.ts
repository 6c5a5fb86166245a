/** What `init --extends` changes, so that a project has no copy of a policy that it inherits. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { ThymusError } from "../../core/base/errors.ts";
import { decodeLossy } from "../../core/base/text.ts";
import type { Instant } from "../../core/base/time.ts";
import { centralOf } from "../../core/central/central-layer.ts";
import { isCovered } from "../../core/central/covered.ts";
import { unreached } from "../../core/central/inherit.ts";
import { constraintIdOf } from "../../core/records/constraint.ts";
import { inheritedKey, nextKeyOf } from "../../core/records/control-key.ts";
import type { Edits, TreeFile } from "../../core/records/files.ts";
import { classifyPath, constraintPath } from "../../core/records/layout.ts";
import { editRecord } from "../../core/records/render.ts";
import { type Central, policiesOf, type PolicyControl, type Snapshot } from "../../core/records/snapshot.ts";
import { source as sourceSchema } from "../../core/records/source.ts";
import { findRemote, projectOf } from "../../git/remote.ts";
import { fetchMirror, readMirror } from "../../machine/mirror.ts";
import { loadTransport } from "../../machine/transport.ts";
import type { Following } from "../../report/following.ts";
import { locateSource } from "../snapshots/follow-central.ts";
import { starterFingerprint } from "./starters.ts";

/** Reads the repository that a person has named, as this project would inherit it. Nothing of it is kept. */
export async function loadCentreFor(root: string, source: string, now: Instant): Promise<Central> {
  const problem = sourceSchema.safeParse(source).error?.issues[0]?.message;
  if (problem !== undefined) throw new ThymusError("--extends does not name a repository.", problem);
  const remote = await findRemote(root);
  const project = remote && projectOf(remote.url);
  if (project?.toLowerCase() === projectOf(source).toLowerCase())
    throw new ThymusError(
      `${source} is this repository.`,
      'Run "thymus init --extends" in each of its projects.',
    );
  const folder = mkdtempSync(path.join(tmpdir(), "thymus-central-"));
  try {
    const scratch = { root, gitDir: folder, state: folder, folder };
    const located = locateSource(source, { url: remote?.url, transport: await loadTransport(root) });
    await fetchMirror(scratch, located, true);
    const merged = await readMirror(scratch);
    if (!merged) return unreached(source, "It has no default branch.");
    return centralOf({ source, ...merged }, { project, approvedSkills: {}, now });
  } catch (thrown) {
    if (thrown instanceof ThymusError) return unreached(source, thrown.message);
    throw thrown;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Leaves out the starters that the centre shares. While it is unread that may be any, so all are left out. */
export function withoutInherited(planned: Edits, starters: Snapshot, central: Central): Edits {
  const inherited = policiesOf(starters)
    .filter(({ ref }) => central.commit === undefined || central.controls.has(inheritedKey(ref)))
    .flatMap(({ path, record }) => [path, constraintPath(constraintIdOf(record.constraint_id))]);
  return new Map([...planned].filter(([name]) => !inherited.includes(name)));
}

/**
 * Plans `extends`, and the removal of the policies that the centre enforces in their place. `safe` are the paths whose
 * uncommitted text is not lost: config keeps it, and an unedited starter has none of the user's.
 */
export function planFollowing(
  current: Snapshot,
  starters: Snapshot,
  central: Central,
): { edits: Edits; safe: string[] } {
  const [named, { source }] = [current.config.extends, central];
  if (named !== undefined && named !== source) {
    const hint = 'There is one central layer. To move to another, change "extends" in config.';
    throw new ThymusError(`This repository already extends ${named}.`, hint);
  }
  const [config, file] = [...current.files].find(([name]) => classifyPath(name).kind === "config") as [
    string,
    TreeFile,
  ];
  const fingerprintIn = ({ controls, files }: Snapshot, key: string): string | undefined => {
    const copy = files.get(controls.get(key)?.path ?? "");
    return copy && starterFingerprint(decodeLossy(copy.read()));
  };
  const isUnedited = ({ key }: PolicyControl): boolean =>
    fingerprintIn(current, key) === fingerprintIn(starters, key);
  const needless = policiesOf(current).filter(
    (policy) =>
      isCovered(policy, central) &&
      !isInUse(policy, current) &&
      (isUnedited(policy) || central.controls.get(inheritedKey(policy.key))?.hash === policy.hash),
  );
  const edits = new Map<string, string | null>(needless.map((policy) => [policy.path, null]));
  if (named === undefined)
    edits.set(
      config,
      editRecord(file, (document) => document.set("extends", source)),
    );
  return { edits, safe: [config, ...needless.filter(isUnedited).map((policy) => policy.path)] };
}

/** One that is being changed, or that another record names, is for a person to remove. */
function isInUse({ ref }: PolicyControl, { controls, incidents, exceptions }: Snapshot): boolean {
  return (
    controls.has(nextKeyOf(ref)) ||
    [...incidents.values()].some(({ record }) => record.fixes.some(({ control }) => control === ref)) ||
    [...exceptions.values()].some(({ record }) => record.control === ref)
  );
}

/** Sums up what the project inherits, and what it has of its own beside that. */
export function followingOf(
  before: Snapshot,
  after: Snapshot,
  starters: Snapshot,
  central: Central,
): Following {
  const own = policiesOf(after).filter(({ next }) => !next);
  const isShared = ({ ref }: PolicyControl): boolean => central.controls.has(inheritedKey(ref));
  return {
    source: central.source,
    read: central.commit !== undefined,
    notices: [...central.notices],
    inherited: policiesOf(central)
      .filter(({ next }) => !next)
      .map(({ id, record }) => ({ policy: id, stage: record.rollout.stage })),
    removed: policiesOf(before)
      .filter(({ key }) => !after.controls.has(key))
      .map(({ id }) => id),
    own_starters: own
      .filter((each) => starters.controls.has(each.key) && !isShared(each))
      .map(({ id }) => id),
    twins: own.filter(isShared).map(({ id }) => id),
  };
}
