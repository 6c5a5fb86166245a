import lt from "semver/functions/lt.js";
import { ThymusError } from "../base/errors.ts";
import type { Config } from "./config.ts";
import { CONFIG_PATH } from "./layout.ts";

export interface NewerRecord {
  /** What would be written, as in "an incident from the form". */
  what: string;
  /** The first release that reads it. */
  since: string;
  /** How to ask again, as in 'comment "/thymus record"'. */
  again: string;
}

/** Tells whether the repository's `min_version` admits a thymus older than `release`. */
export function admitsOlder({ min_version: oldest }: Config, release: string): boolean {
  return oldest !== undefined && lt(oldest, release);
}

/** Throws if the repository's `min_version` admits a thymus that could not read what is about to be written. */
export function requireReadable(config: Config, { what, since, again }: NewerRecord): void {
  if (!admitsOlder(config, since)) return;
  throw new ThymusError(
    `This repository still admits thymus ${config.min_version}, which cannot read ${what}.`,
    `Upgrade thymus on its machines, and merge "min_version: ${since}" in ${CONFIG_PATH}. Then ${again}.`,
  );
}
