/** Whether the user lets this clone's counts be pushed, and the name that they go under. */
import { randomBytes } from "node:crypto";
import path from "node:path";
import type { Instant } from "../core/base/time.ts";
import { type Clone, loadEnrolment } from "./clone.ts";
import { loadStored, saveStored, type Stored } from "./private-files.ts";

export interface Writer {
  /** Random, so that it says nothing of the user. It outlives a change of mind, or counts would be pushed twice. */
  writer: string;
  /** Digests of the files that it has pushed or tried to push, latest last. Release 0.1 stored none. */
  written?: string[];
}

export interface Sharing extends Stored, Writer {
  /** When the last push that ended well began. */
  shared?: Instant;
  /** What was logged until then is counted under a name that it has left to another machine. */
  parted?: Instant;
  consent: boolean;
  /** The remote that the answer was about. */
  url?: string;
  answered: Instant;
  /** When a push was last tried, and why it did not end well. */
  tried?: Instant;
  fault?: string;
}

const sharingFile = (clone: Clone): string => path.join(clone.folder, "sharing.json");

export function loadSharing(clone: Clone): Sharing | undefined {
  return loadStored<Sharing>(sharingFile(clone));
}

/** Returns the user's answer about sharing, or undefined until they have answered for the remote pinned now. */
export function consentOf(clone: Clone): boolean | undefined {
  const sharing = loadSharing(clone);
  return sharing && sharing.url === loadEnrolment(clone).url ? sharing.consent : undefined;
}

/** Makes a name under which nothing has been pushed. */
export const newWriter = (): Writer => ({ writer: randomBytes(8).toString("hex"), written: [] });

/** Stores the user's answer about sharing. Callers of this and of `changeSharing` hold the evidence lock. */
export function saveConsent(clone: Clone, consent: boolean, now: Instant): void {
  const answer = {
    consent,
    url: loadEnrolment(clone).url,
    answered: now,
    tried: undefined,
    fault: undefined,
  };
  saveStored<Sharing>(sharingFile(clone), { ...(loadSharing(clone) ?? newWriter()), ...answer });
}

/** Changes `sharing`, and stores it. */
export function changeSharing(clone: Clone, sharing: Sharing, change: Partial<Sharing>): void {
  saveStored<Sharing>(sharingFile(clone), Object.assign(sharing, change));
}
