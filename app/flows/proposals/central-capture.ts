/** A project cannot loosen a central policy, so that policy's false block is recorded, and fixed, where it lives. */
import { existsSync } from "node:fs";
import path from "node:path";
import { incidentsNamed } from "../../core/incidents/incident.ts";
import { ROOT } from "../../core/records/files.ts";
import { parseSnapshot } from "../../core/records/parse-snapshot.ts";
import { policySetOf } from "../../core/replay/in-force.ts";
import { stopsOf } from "../../core/replay/outcome.ts";
import { callAt, judgeAt } from "../../core/replay/trace.ts";
import { readWorkingTree } from "../../git/working-tree.ts";
import { centralCheckoutOf, ensureCentralCheckout } from "../../machine/central-checkout.ts";
import { loadCentralCopy } from "../../machine/central-copy.ts";
import { type Clone, findClone, findEnrolment } from "../../machine/clone.ts";
import type { MirrorSource } from "../../machine/mirror.ts";
import { locateSource } from "../snapshots/follow-central.ts";
import { loadWorkingSnapshot } from "../snapshots/working-snapshot.ts";
import type { CaptureRequest } from "./capture.ts";
import { loadProposalNames } from "./proposal-branches.ts";

export interface Placed {
  request: CaptureRequest;
  /** Set when it is recorded in a checkout of the central repository. */
  central?: { source: string; isBehind: boolean };
}

/** Moves a request to the central repository if one of its policies made the stop. Nothing is pushed. */
export async function placeCapture(request: CaptureRequest): Promise<Placed> {
  const { snapshot, position, kind, source, env, root } = request;
  if (kind !== "false_block" || callAt(source.trace, position) === undefined) return { request };
  const stops = stopsOf(judgeAt(policySetOf(snapshot), source.trace, position));
  const central = stops.some((stop) => stop.source !== undefined) ? locateCentral(env, root) : undefined;
  if (!central) return { request };
  const { root: there, isBehind } = await ensureCentralCheckout(central.clone, central);
  return {
    request: { ...request, ...loadWorkingSnapshot(there) },
    central: { source: central.source, isBehind },
  };
}

/** Finds the central checkout if it holds this incident and the project does not. It never fetches. */
export async function findCentralIncident(
  { cwd, env }: { cwd: string; env: NodeJS.ProcessEnv },
  target: string,
): Promise<{ root: string; source: string } | undefined> {
  const central = locateCentral(env, cwd);
  const root = central && centralCheckoutOf(central.clone, central.url);
  if (!root || !existsSync(root)) return undefined;
  const name = path.basename(target).replace(/\.ya?ml$/, "");
  const isThere = (await holds(root, name)) && !(await holds(central.clone.root, name));
  return isThere ? { root, source: central.source } : undefined;
}

async function holds(root: string, name: string): Promise<boolean> {
  const { incidents } = parseSnapshot(readWorkingTree(root, [`${ROOT}/incidents`]));
  const branches = await loadProposalNames(root);
  return incidentsNamed(name, [...incidents.keys(), ...branches]).length > 0;
}

/** Goes by the copy that the hook enforces, so a working tree's `extends` never causes a fetch. */
function locateCentral(
  env: NodeJS.ProcessEnv,
  cwd: string,
): (MirrorSource & { url: string; clone: Clone; source: string }) | undefined {
  const clone = findClone(env, cwd);
  const enrolment = clone && findEnrolment(clone);
  const source = clone && loadCentralCopy(clone)?.source;
  if (!clone || !enrolment || source === undefined) return undefined;
  const { url, transport } = locateSource(source, enrolment);
  return url === undefined ? undefined : { url, transport, clone, source };
}
