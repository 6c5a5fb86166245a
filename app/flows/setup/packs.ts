/** The packs that ship with thymus, and how they enter a repository. A pack is one policy, and its constraint. */
import { unique } from "../../core/base/collections.ts";
import { ThymusError } from "../../core/base/errors.ts";
import { didYouMean } from "../../core/base/suggest.ts";
import type { Instant } from "../../core/base/time.ts";
import { series } from "../../core/base/words.ts";
import type { Config } from "../../core/records/config.ts";
import type { Rollout, Stage } from "../../core/records/fields.ts";
import type { Edits, TreeFile } from "../../core/records/files.ts";
import { classifyPath, constraintPath } from "../../core/records/layout.ts";
import { requireReadable } from "../../core/records/min-version.ts";
import { policiesOf, type PolicyControl, type Snapshot } from "../../core/records/snapshot.ts";
import { refsOf } from "../../core/rollout/plan.ts";
import { applyEdits } from "../../git/working-tree.ts";
import type { AddedPacks, ListedPack } from "../../report/packs.ts";
import { requireValid, type WorkingSnapshot } from "../snapshots/working-snapshot.ts";
import { loadIgnoreExceptions, requireCheckedOut } from "./make-committable.ts";
import { findSuggestedPacks } from "./pack-signs.ts";
import { loadShipped, rolloutAt, withRollout } from "./starters.ts";

const WAIVER = "A pack that ships with thymus, added with --stage enforced.";

const loadPacks = (): Snapshot => loadShipped("app/starter/packs");

/** Lists the packs. `current` is left out where thymus is not set up. */
export async function listPacks(root: string, current?: Snapshot): Promise<ListedPack[]> {
  const suggested = await findSuggestedPacks(root);
  const present = current ? refsOf(current) : [];
  return policiesOf(loadPacks()).map(({ id, ref, record }) => ({
    name: id,
    description: record.description ?? "",
    added: present.includes(ref),
    suggested_by: suggested.get(id) ?? null,
  }));
}

/** Copies packs into the working tree. A policy that is there already is the user's, and is left as it is. */
export async function addPacks(
  { root, snapshot: current }: WorkingSnapshot,
  names: readonly string[],
  { stage, now }: { stage: Stage; now: Instant },
): Promise<AddedPacks> {
  const packs = loadPacks();
  const chosen = unique([...names]).map((name) => packNamed(packs, name));
  requireValid(current.diagnostics.filter(({ file }) => classifyPath(file).kind === "config"));
  requireReadable(current.config, { what: "the packs", since: "0.2.0", again: "add them again" });

  const present = refsOf(current);
  const fresh = chosen.filter(({ ref }) => !present.includes(ref));
  const rollout = entering(stage, current.config, now);
  const edits: Edits = new Map(
    fresh.flatMap((pack) => [
      ...constraintOf(pack, packs, current),
      [pack.path, withRollout(packs, pack, rollout)] as const,
    ]),
  );
  await requireCheckedOut(root, [...edits.keys()], new Map());
  const exceptions = await loadIgnoreExceptions(root, [...edits.keys()]);
  applyEdits(root, exceptions);
  applyEdits(root, edits, current.files);
  return {
    added: fresh.map(({ id }) => id),
    kept: chosen.filter((pack) => !fresh.includes(pack)).map(({ id }) => id),
    written: [...exceptions.keys(), ...edits.keys()].sort(),
    rollout,
  };
}

function packNamed(packs: Snapshot, name: string): PolicyControl {
  const pack = policiesOf(packs).find(({ id }) => id === name);
  if (pack) return pack;
  const names = policiesOf(packs).map(({ id }) => id);
  throw new ThymusError(
    `There is no pack "${name}", so nothing was written.`,
    didYouMean(name, names, `The packs are ${series(names)}.`),
  );
}

function entering(stage: Stage, config: Config, now: Instant): Rollout {
  return { ...rolloutAt(stage, config, now), ...(stage === "enforced" && { waive_canary: WAIVER }) };
}

/** The constraint may have stayed when the policy was removed. One of the user's own must not be taken for it. */
function constraintOf(
  { id }: PolicyControl,
  packs: Snapshot,
  current: Snapshot,
): (readonly [string, string | TreeFile])[] {
  const path = constraintPath(id);
  const known = current.constraints.get(id);
  if (!known && !current.files.has(path)) return [[path, packs.files.get(path) as TreeFile]];
  if (known?.record.statement === packs.constraints.get(id)?.record.statement) return [];
  throw new ThymusError(
    `The pack ${id} has a constraint of that name, and ${known?.path ?? path} is another.`,
    "Rename yours, and add the pack again. Nothing was written.",
  );
}
