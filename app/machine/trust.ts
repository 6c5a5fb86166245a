/** The owners that this person trusts, and how the latest try to enrol each of their clones ended. */
import { rmSync } from "node:fs";
import path from "node:path";
import { DAY_MS, type Instant } from "../core/base/time.ts";
import { inodeOf } from "./checkout.ts";
import { type Clone, idOf } from "./clone.ts";
import { loadStored, removeOlderThan, saveStored, type Stored } from "./private-files.ts";
import { fileKey } from "./state.ts";

interface Trust extends Stored {
  owners: string[];
  /** The clones in which the person ran `uninstall`. */
  left: string[];
}

interface Attempt extends Stored {
  time: Instant;
  /** Why a clone that may be governed was not enrolled. */
  failure?: string;
}

const trustFile = (state: string): string => path.join(state, "trust.json");
/** A later clone at the same path has not left. */
const markOf = ({ gitDir }: Clone): string => fileKey(`${gitDir} ${inodeOf(gitDir)}`);

function loadTrust(state: string): Omit<Trust, "format"> {
  const { owners = [], left = [] } = loadStored<Trust>(trustFile(state)) ?? {};
  return { owners, left };
}

export const loadOwners = (state: string): string[] => loadTrust(state).owners;

export function saveOwners(state: string, owners: string[]): void {
  if (owners.length === 0) rmSync(trustFile(state), { force: true });
  else saveStored<Trust>(trustFile(state), { ...loadTrust(state), owners });
}

/** Lists the person's owners that may enrol a clone: none, once they have taken it out. */
export function ownersFor(clone: Clone): string[] {
  const { owners, left } = loadTrust(clone.state);
  return left.includes(markOf(clone)) ? [] : owners;
}

/** Keeps the person's trust from enrolling a clone again. */
export function recordLeaving(clone: Clone): void {
  const { owners, left } = loadTrust(clone.state);
  if (ownersFor(clone).length > 0)
    saveStored<Trust>(trustFile(clone.state), { owners, left: [...left, markOf(clone)] });
}

export const attemptsFolder = (state: string): string => path.join(state, "enrolling");
const attemptFile = (clone: Clone): string => path.join(attemptsFolder(clone.state), `${idOf(clone)}.json`);

export const loadAttempt = (clone: Clone): Attempt | undefined => loadStored<Attempt>(attemptFile(clone));

export function saveAttempt(clone: Clone, attempt: Omit<Attempt, "format">): void {
  removeOlderThan(attemptsFolder(clone.state), attempt.time - DAY_MS, (name) => name.endsWith(".json"));
  saveStored<Attempt>(attemptFile(clone), attempt);
}

export function removeAttempt(clone: Clone): void {
  rmSync(attemptFile(clone), { force: true });
}
