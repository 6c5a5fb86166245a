/** Sets a person's machine up for clones that enrol themselves, and takes that back. Neither needs a clone. */
import { utimesSync } from "node:fs";
import path from "node:path";
import { LAUNCHER } from "../../agents/hook-command.ts";
import { unique } from "../../core/base/collections.ts";
import { ThymusError } from "../../core/base/errors.ts";
import type { Instant } from "../../core/base/time.ts";
import { series } from "../../core/base/words.ts";
import { enrolledClones, findEnrolment } from "../../machine/clone.ts";
import { ownerOf } from "../../machine/owners.ts";
import { applyWiring } from "../../machine/settings-files.ts";
import { stateFolder } from "../../machine/state.ts";
import { loadOwners, saveOwners } from "../../machine/trust.ts";
import { changeEach, planLeaving, planWirings, type UninstallPlan, type WiringPlan } from "./install.ts";
import { ensureCurrentHook } from "./sync.ts";

export interface TrustPlan extends WiringPlan {
  state: string;
  /** All that the person then trusts. */
  owners: string[];
}

export function planTrust(env: NodeJS.ProcessEnv, agents: string[] | false, owners: string[]): TrustPlan {
  const state = stateFolder(env);
  const wirings = planWirings({ env, agents: agents || [], enrolOnly: agents === false });
  return { ...wirings, state, owners: unique([...loadOwners(state), ...owners]) };
}

export async function applyTrust({ state, owners, changes }: TrustPlan, now: Instant): Promise<void> {
  await ensureCurrentHook(state, now);
  saveOwners(state, owners);
  const failure = changeEach(changes, "wired", (file) => applyWiring(state, file));
  if (failure) throw failure;
}

/** Plans to stop trusting owners. The clones that only their trust enrolled leave with them. */
export function planDistrust(env: NodeJS.ProcessEnv, named: string[]): UninstallPlan {
  const state = stateFolder(env);
  const trusted = loadOwners(state);
  const unknown = named.find((owner) => !trusted.includes(owner));
  if (unknown !== undefined) {
    const yours = trusted.length > 0 ? `You trust ${series(trusted)}.` : "You trust no owner.";
    throw new ThymusError(
      `You do not trust ${unknown}.`,
      `${yours} An administrator's trust needs --managed.`,
    );
  }
  const owners = trusted.filter((owner) => !named.includes(owner));
  const leaving = enrolledClones(state).filter((clone) => {
    const { byTrust = "", url = "" } = findEnrolment(clone) ?? {};
    return named.includes(byTrust) && !ownerOf(url, owners);
  });
  return planLeaving(env, leaving, owners);
}

/** Installs this release's hook for this user, and dates it, so that managed settings ask again only after an upgrade. */
export async function installHook(env: NodeJS.ProcessEnv, now: Instant): Promise<string> {
  const state = stateFolder(env);
  await ensureCurrentHook(state, now);
  utimesSync(path.join(state, LAUNCHER), now / 1000, now / 1000);
  return state;
}
