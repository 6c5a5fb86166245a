/** The central skills that a change to a project's config approves. */
import { entryOf, unique } from "../base/collections.ts";
import { skillsOf, type SkillControl, type Snapshot } from "../records/snapshot.ts";

export interface SkillApproval {
  id: string;
  hash: string;
  /** The central skill that has this id and hash. Absent when none is on offer to this project. */
  skill?: SkillControl;
  /** The version that the project approved before, where it can still be read. */
  before?: SkillControl;
}

/** Lists the hashes that the head adds to `approved_skills`, and what they stand for in the base's central layer. */
export function skillApprovalsOf({ config, central }: Snapshot, head: Snapshot): SkillApproval[] {
  const known = central ? [...skillsOf(central), ...(central.superseded ?? [])] : [];
  return Object.entries(head.config.approved_skills).flatMap(([id, hashes]) => {
    const had = entryOf(config.approved_skills, id) ?? [];
    return unique(hashes)
      .filter((hash) => !had.includes(hash))
      .map((hash) => ({
        id,
        hash,
        skill: central?.offered.find((each) => each.id === id && each.hash === hash),
        before: known.find((each) => each.id === id),
      }));
  });
}
