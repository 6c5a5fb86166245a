/** The layer for the gate on GitHub. The base says where it comes from, and a pull request never does. */
import { entryOf, unique } from "../../core/base/collections.ts";
import type { Instant } from "../../core/base/time.ts";
import { centralOf } from "../../core/central/central-layer.ts";
import { unreached } from "../../core/central/inherit.ts";
import { asConfidential } from "../../core/evidence/inherited-names.ts";
import { inheritedKey, skillKeyIn } from "../../core/records/control-key.ts";
import { fromRoot } from "../../core/records/layout.ts";
import { sourceNamedIn } from "../../core/records/named-source.ts";
import { parseSnapshot } from "../../core/records/parse-snapshot.ts";
import { type Central, type SkillControl, skillsOf, type Snapshot } from "../../core/records/snapshot.ts";
import type { Repository } from "../../git/repository.ts";
import { GitHubError } from "../../github/errors.ts";
import type { Forge } from "../../github/forge.ts";

/** How far back a skill's history is searched for the version that a project approved. */
const MOST_REVISIONS = 10;

export async function gatherCentral(
  forge: Forge,
  base: Snapshot,
  now: Instant,
): Promise<Central | undefined> {
  const source = sourceNamedIn(base);
  if (source === undefined) return undefined;
  const answer = await forge.central(source);
  if (answer === "foreign") {
    const why = 'It is on another host, which only hooks and "thymus gate" read.';
    return { ...unreached(source, why), foreign: true };
  }
  if (answer === "hidden") {
    const why =
      "Check its name. The App must be installed on it, and the Action needs org-token if it is private.";
    return unreached(source, why);
  }
  const { commit, files, isPrivate } = answer;
  const central = centralOf(
    { source, commit, files },
    { project: forge.project, approvedSkills: base.config.approved_skills, now },
  );
  if (isPrivate && !(await forge.isPrivate())) return asConfidential(central);
  if (central.offered.length + central.outOfScope.length === 0) return central;
  const repository = forge.neighbour(source);
  return { ...central, superseded: repository && (await loadSuperseded(repository, commit, central, base)) };
}

/** Finds the last approved version of each skill on offer that the central repository has since replaced. */
async function loadSuperseded(
  repository: Repository,
  commit: string,
  central: Central,
  { config }: Snapshot,
): Promise<SkillControl[]> {
  const found: SkillControl[] = [];
  try {
    for (const id of unique(central.offered.map((skill) => skill.id))) {
      const hashes = entryOf(config.approved_skills, id) ?? [];
      if (hashes.length === 0 || central.controls.has(inheritedKey(skillKeyIn(id)))) continue;
      const folder = fromRoot(skillKeyIn(id));
      for (const { sha } of await repository.log(commit, folder, { limit: MOST_REVISIONS })) {
        const [skill] = skillsOf(parseSnapshot(await repository.readFiles(sha, [folder])));
        if (!skill || !hashes.includes(skill.hash)) continue;
        found.push(skill);
        break;
      }
    }
  } catch (thrown) {
    // Without it the check shows the whole text in place of a diff, which is no reason to hold up a verdict.
    if (!(thrown instanceof GitHubError)) throw thrown;
  }
  return found;
}
