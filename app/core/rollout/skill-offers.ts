/** The pull requests by which a project approves its central repository's skills. */
import { isMap } from "yaml";
import { entryOf, groupBy, unique } from "../base/collections.ts";
import { hasLapsed, type Instant } from "../base/time.ts";
import { series } from "../base/words.ts";
import { isEnabled } from "../records/control-state.ts";
import { classifyPath } from "../records/layout.ts";
import { editRecord } from "../records/render.ts";
import { type Central, isSealed, type SkillControl, type Snapshot } from "../records/snapshot.ts";
import type { RolloutChange } from "./decisions.ts";

/** Begins the name of each such plan. */
export const SKILL_OFFER = "approve-skill-";

/** Lists the skills on offer that would be delivered once they are approved. */
export function deliverableOffers({ offered }: Central, now: Instant): SkillControl[] {
  return offered.filter(
    (skill) =>
      isSealed(skill) &&
      isEnabled(skill) &&
      skill.record.rollout.scope?.percent !== 0 &&
      !hasLapsed(skill.record.expires_at, now),
  );
}

/** Plans one change for each skill. Earlier hashes stay, so that a central rollback needs no new approval. */
export function planSkillOffers(snapshot: Snapshot, central: Central, now: Instant): RolloutChange[] {
  const [path, file] = [...snapshot.files].find(([name]) => classifyPath(name).kind === "config") ?? [];
  if (path === undefined || !file) return [];
  return [...groupBy(deliverableOffers(central, now), ({ id }) => id)].map(([id, versions]) => {
    const had = entryOf(snapshot.config.approved_skills, id) ?? [];
    const hashes = unique(versions.map(({ hash }) => hash));
    const text = editRecord(file, (document) => {
      if (!isMap(document.get("approved_skills"))) document.set("approved_skills", document.createNode({}));
      document.setIn(["approved_skills", id], document.createNode([...had, ...hashes]));
    });
    const named = `${id} ${series(unique(versions.map(({ record }) => record.version)))}`;
    return {
      action: "approve_skill",
      subject: versions[0]?.ref ?? id,
      reason: `${central.source} offers ${had.length > 0 ? "a new version of the skill" : "the skill"} ${named}.`,
      occasion: hashes,
      plan: {
        name: SKILL_OFFER + id,
        subject: `Approve the central skill ${named}`,
        body: "The check shows its permissions and its text. It reaches this project's agents once this is merged.",
        edits: new Map([[path, text]]),
      },
    };
  });
}
