import { type Follower, unreadFollower } from "../../core/central/followers.ts";
import { changesBetween } from "../../core/changes/changes.ts";
import { changesVocabulary } from "../../core/gate/proof/corpus-impact.ts";
import type { Snapshot } from "../../core/records/snapshot.ts";
import { loadFollowers } from "../projects/load-followers.ts";
import type { ProjectReader } from "../projects/project-reader.ts";

/** Each costs a few requests, and a rollback must not wait long for them. */
const MOST_READ = 50;

/** Reads where the base's listed projects stand, for a change that could reach them. */
export async function gatherFollowers(
  { base, head }: { base: Snapshot; head: Snapshot },
  reader: ProjectReader | undefined,
): Promise<Follower[]> {
  const listed = base.config.evidence_from;
  if (listed.length === 0) return [];
  const { controls, exceptions } = changesBetween(base, head);
  if (controls.length + exceptions.length === 0 && !changesVocabulary(base, head)) return [];
  const read = reader
    ? await loadFollowers({ ...base.config, evidence_from: listed.slice(0, MOST_READ) }, reader)
    : [];
  const unread = `The gate reads the first ${MOST_READ} projects. "thymus status" reads all.`;
  return [...read, ...listed.slice(read.length).map((project) => unreadFollower(project, unread))];
}
