/** The start of a session in a clone that is not enrolled. No other event loads this. */
import { existsSync } from "node:fs";
import path from "node:path";
import { NOT_ENROLLED, NOT_SET_UP, type Wiring } from "../../agents/hook-event.ts";
import { messageOf } from "../../core/base/errors.ts";
import { ROOT } from "../../core/records/files.ts";
import { type Checkout, checkoutsAround, configOf, wasEnrolled } from "../../machine/checkout.ts";
import { type Clone, cloneAt, isEnrolled } from "../../machine/clone.ts";
import { pause } from "../../machine/lock.ts";
import { ownerOf } from "../../machine/owners.ts";
import { loadAttempt, ownersFor, removeAttempt } from "../../machine/trust.ts";
import type { Host } from "./hook-run.ts";

/** Within the hook's deadline. The fetch goes on after it. */
const LONGEST_WAIT_SECONDS = 12;
const ASK_AGAIN_MS = 60 * 60_000;

const ENROLLED =
  'thymus: this clone is now enrolled, since its owner is trusted, and its merged policies are enforced. Skills are delivered once you run "thymus install" here.';
const UNFINISHED =
  'thymus: the first fetch of this clone\'s policy has not finished, and nothing is enforced until it has. "thymus doctor" tells more.';

/** Only a hint: the checkout may be sparse or on an old branch, and an agent can change it. */
const looksGoverned = ({ root }: Checkout): boolean => existsSync(path.join(root, ROOT));

/** Enrols the clone around a folder, if it is a trusted owner's and governed. Returns what to tell the person. */
export function enrolIfTrusted(folder: string, { owners = [] }: Wiring, host: Host): string | undefined {
  // From the outside in, since a clone's enrolment covers its submodules.
  for (const checkout of checkoutsAround(folder).reverse()) {
    const clone = cloneAt(host.state, checkout);
    const trusted = [...owners, ...ownersFor(clone)];
    if (trusted.length === 0 || !namesAny(clone, trusted)) continue;
    const notice = attempt(clone, trusted, host);
    if (notice) return notice;
  }
  return undefined;
}

/** Spares a stranger's clone a process. Git then says which remote is the project's own. */
function namesAny({ gitDir }: Clone, owners: string[]): boolean {
  const urls = configOf(gitDir).matchAll(/^\s*url\s*=\s*"?([^\s"]+)/gim);
  return Array.from(urls).some(([, url = ""]) => ownerOf(url, owners));
}

function attempt(clone: Clone, owners: string[], host: Host): string | undefined {
  const isExpected = looksGoverned(clone);
  if (!isExpected && Math.abs(host.now - (loadAttempt(clone)?.time ?? 0)) < ASK_AGAIN_MS) return undefined;
  const failed = (why: string): string =>
    `thymus could not enrol this clone, so no policy is enforced. ${why} The next session tries again, or run "thymus install" here.`;
  try {
    removeAttempt(clone);
  } catch (thrown) {
    return isExpected ? failed(messageOf(thrown)) : undefined;
  }
  host.enrolInBackground(clone, owners);
  const until = process.uptime() + LONGEST_WAIT_SECONDS;
  while (!isEnrolled(clone) && !loadAttempt(clone) && process.uptime() < until) pause(10);
  if (isEnrolled(clone)) return ENROLLED;
  if (!isExpected) return undefined;
  const ended = loadAttempt(clone);
  return ended ? ended.failure && failed(ended.failure) : UNFINISHED;
}

/** Speaks up in a clone that is not enrolled only where someone meant it to be. */
export function whyUnguarded(cwd: string, { level, owners = [] }: Wiring): string | undefined {
  const [checkout] = checkoutsAround(cwd);
  if (checkout && wasEnrolled(checkout))
    return 'thymus: this clone is a copy, has been forgotten or was never fully enrolled, so no policy is enforced. Run "thymus install".';
  if (level === "project") return NOT_SET_UP;
  const isMeant = level === "managed" && owners.length === 0 && checkout && looksGoverned(checkout);
  return isMeant ? NOT_ENROLLED : undefined;
}
