import { count } from "../core/base/words.ts";
import { plainText } from "./diagnostics.ts";
import { deliveryJson, deliveryLines, type SkillsInForce } from "./skill-delivery.ts";

interface Listed {
  key: string;
  version: string;
  hash: string;
  stage: string;
  /** Its last day, once that has passed. */
  ended?: string;
}

export interface SyncedChange {
  control: string;
  change: "added" | "changed" | "removed";
  version: string;
  stage: string;
}

export interface Synced {
  branch: string;
  commit?: string;
  central?: { source: string; commit?: string };
  before: Listed[];
  controls: Listed[];
  /** How many policies judge calls today. */
  policies: number;
  /** A sentence for each control whose last day has passed. */
  ended: string[];
  delivery?: SkillsInForce;
  notices: string[];
  /** Files of the policy that are committed on the local default branch alone. */
  unpushed?: string[];
}

function syncedChanges({ before, controls }: Synced): SyncedChange[] {
  const entry = ({ key, version, stage }: Listed, change: SyncedChange["change"]): SyncedChange => ({
    control: key,
    change,
    version,
    stage,
  });
  const old = new Map(before.map((control) => [control.key, control]));
  const changes = controls.flatMap((control) => {
    const was = old.get(control.key);
    old.delete(control.key);
    if (!was) return [entry(control, "added")];
    return was.hash === control.hash && was.stage === control.stage ? [] : [entry(control, "changed")];
  });
  return [...changes, ...[...old.values()].map((control) => entry(control, "removed"))];
}

export function inForceJson(inForce: Synced): object {
  const { branch, commit = null, controls, notices, unpushed = [] } = inForce;
  const listed = controls.map(({ key, ...rest }) => ({ control: key, ...rest }));
  const central = inForce.central && {
    source: inForce.central.source,
    commit: inForce.central.commit ?? null,
  };
  const skills = inForce.delivery && deliveryJson(inForce.delivery);
  const changes = syncedChanges(inForce);
  return { branch, commit, central, controls: listed, changes, skills, notices, unpushed };
}

const MOST_CHANGES = 20;

export function describeUnpushed(branch: string, unpushed: readonly string[]): string {
  return `Your ${branch} has unpushed changes to ${count(unpushed.length, "file")} of the policy. Only what the remote has is in force.`;
}

export function renderInForce(inForce: Synced): string {
  const { branch, commit, central, controls, policies, ended, notices, unpushed = [] } = inForce;
  const changes = syncedChanges(inForce);
  const own = commit ? `${branch} at ${commit.slice(0, 8)}` : branch;
  const source = central?.commit ? `${own} and ${central.source} at ${central.commit.slice(0, 8)}` : own;
  const lines = [
    controls.length === 0
      ? `No policy is merged on ${source}, so nothing is enforced yet.`
      : `${count(policies, "policy", "policies")} in force, from ${source}.`,
    ...changes
      .slice(0, MOST_CHANGES)
      .map(
        ({ control, change, version, stage }) =>
          `  ${change.padEnd(8)}${control} ${version}${change === "removed" ? "" : `, ${stage}`}`,
      ),
    ...(changes.length > MOST_CHANGES ? [`  and ${changes.length - MOST_CHANGES} more`] : []),
    ...(inForce.delivery ? deliveryLines(inForce.delivery) : []),
    ...[...notices, ...ended].map((notice) => `warning: ${notice}`),
    ...(unpushed.length > 0 ? [`note: ${describeUnpushed(branch, unpushed)}`] : []),
  ];
  return plainText(lines.join("\n"));
}
