/** The files in which a repository tells its agents how to work. */
import { unique } from "../core/base/collections.ts";
import { LIMITS } from "../core/base/limits.ts";
import { decodeLossy } from "../core/base/text.ts";
import { isRegular } from "../core/changes/merge.ts";
import type { Files } from "../core/records/files.ts";
import { AGENTS } from "./agents.ts";

/** Lists them for every agent, from the repository's root. */
export const instructionPaths = (): string[] =>
  unique(Object.values(AGENTS).flatMap((agent) => agent.instructionFiles));

/** Gives the text of each that is a file, and not too large to be one of instructions. */
export function instructionsIn(files: Files): string[] {
  return [...files.values()]
    .filter((file) => isRegular(file) && file.size <= LIMITS.recordBytes)
    .map((file) => decodeLossy(file.read()));
}
