/** In which sessions a clone's person has refused which kinds of call. It holds digests only. */
import path from "node:path";
import { asArray } from "../core/base/json.ts";
import type { Clone } from "./clone.ts";
import { loadStored, saveStored, type Stored } from "./private-files.ts";

export interface Refusal {
  kind: string;
  session: string;
  /** The same in a resumed session's copy of the call. */
  call: string;
}

export interface Refusals {
  /** The first of each kind in each session, oldest first. */
  counted: Refusal[];
  /** The kinds that the person has been told of. */
  told: string[];
  /** For each recent session, the last row of its transcript that has been read for refusals. */
  read: string[];
}

const MOST = { counted: 500, told: 500, read: 50 };

const refusalsFile = (clone: Clone): string => path.join(clone.folder, "refusals.json");

export function loadRefusals(clone: Clone): Refusals {
  const { counted, told, read } = loadStored<Refusals & Stored>(refusalsFile(clone)) ?? {};
  return { counted: asArray(counted).filter(Boolean), told: asArray(told), read: asArray(read) } as Refusals;
}

export function saveRefusals(clone: Clone, { counted, told, read }: Refusals): void {
  saveStored<Refusals & Stored>(
    refusalsFile(clone),
    { counted: counted.slice(-MOST.counted), told: told.slice(-MOST.told), read: read.slice(-MOST.read) },
    { flush: false },
  );
}
