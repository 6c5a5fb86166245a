/** Makes each checkout of a clone hold exactly the merged skills that are for it. Safe to repeat. */
import path from "node:path";
import { AGENT_NAMES } from "../../agents/hook-event.ts";
import { AGENTS } from "../../agents/agents.ts";
import { groupBy, unique } from "../../core/base/collections.ts";
import { errorsOf } from "../../core/base/diagnostics.ts";
import { messageOf } from "../../core/base/errors.ts";
import { DAY_MS, type Instant } from "../../core/base/time.ts";
import { VERSION } from "../../core/base/version.ts";
import type { Vocabulary } from "../../core/effects/effects-of.ts";
import type { Audience } from "../../core/policy/rollout.ts";
import { isSealed, type SkillControl, skillsOf, type Snapshot } from "../../core/records/snapshot.ts";
import { checkSkill } from "../../core/skills/check.ts";
import { compileSkill } from "../../core/skills/compile.ts";
import { type CompiledSkill, skillsFor } from "../../core/skills/reach.ts";
import { mainCheckoutOf, realPathOf } from "../../machine/checkout.ts";
import type { Clone } from "../../machine/clone.ts";
import { KEEP_DAYS } from "../../machine/log.ts";
import { listFolder, removeOlderThan } from "../../machine/private-files.ts";
import {
  type CopiedFile,
  type Delivery,
  entryAt,
  fingerprintAt,
  fingerprintOf,
  isIntact,
  loadDelivery,
  saveDelivery,
  type SkillCopy,
} from "../../machine/skill-copies.ts";
import {
  alteredFolder,
  checkoutsOf,
  ensureMachineId,
  filesToCopy,
  installsOf,
  isTracked,
  keepForGood,
  markedFolders,
  putAside,
  removeCopy,
  removeDrafts,
  writeCopy,
} from "../../machine/skill-folders.ts";
import type { SkillsInForce } from "../../report/skill-delivery.ts";

export interface Recipient extends Pick<Audience, "now" | "project" | "users" | "centralUsers"> {
  vocabulary?: Vocabulary;
  /** For inherited skills, where that is not `vocabulary`. */
  centralVocabulary?: Vocabulary;
}

type Due = SkillCopy & { files: CopiedFile[] };
type Progress = Pick<Delivery, "copies" | "problems" | "altered">;

/** Selects the merged skills to deliver. A broken one is withheld, unlike a policy: an agent then only knows less. */
export function mergedSkills(
  snapshot: Snapshot,
  inherited: readonly SkillControl[],
): { skills: SkillControl[]; notices: string[] } {
  const withheld = (key: string, why: string): string => `The merged ${key} is withheld from agents. ${why}`;
  const notices = snapshot.unreadable
    .filter(({ kind }) => kind === "skill")
    .map(({ key }) => withheld(key, "It cannot be read."));
  const skills = [...inherited, ...skillsOf(snapshot)].filter((skill) => {
    const problem = isSealed(skill)
      ? errorsOf(checkSkill(skill, snapshot.config))[0]?.message
      : "It changed after it was sealed.";
    if (problem !== undefined) notices.push(withheld(skill.key, problem));
    return problem === undefined;
  });
  return { skills, notices };
}

/** Brings the agents' skill folders up to date. A folder's fault is reported, and stops no other folder or policy. */
export async function deliverSkills(
  clone: Clone,
  controls: readonly SkillControl[],
  { vocabulary, centralVocabulary = vocabulary, ...recipient }: Recipient,
): Promise<SkillsInForce | undefined> {
  const { now } = recipient;
  const previous = loadDelivery(clone);
  const roots = checkoutsOf(clone);
  roots.forEach(removeDrafts);
  if (controls.length === 0 && !previous && roots.flatMap(markedFolders).length === 0) return undefined;

  const machine = previous?.machine ?? ensureMachineId(clone.state);
  const skills = controls.map((control) =>
    compileSkill(control, control.inherited ? centralVocabulary : vocabulary),
  );
  const progress: Progress = { copies: [], problems: [], altered: [] };
  const audienceAt = (root: string): Audience => ({
    ...recipient,
    session: machine,
    workspace: root,
    mainWorkspace: mainCheckoutOf(clone),
    runtimeVersion: VERSION,
  });
  for (const root of roots) {
    const due = dueIn(root, controls, skills, audienceAt(root));
    const known = previous?.copies.filter((copy) => copy.root === root) ?? [];
    const ours = [...known.map(({ folder }) => folder), ...markedFolders(root)];
    for (const folder of unique([...ours, ...due.map((copy) => copy.folder)])) {
      const [was, wanted] = [
        known.find((copy) => copy.folder === folder),
        due.find((copy) => copy.folder === folder),
      ];
      try {
        await settle({ clone, root, folder, was, wanted, isOurs: ours.includes(folder), now }, progress);
      } catch (thrown) {
        progress.problems.push(`${folder} could not be brought up to date: ${messageOf(thrown)}`);
        if (was) progress.copies.push(was);
      }
    }
  }

  const oldest = now - KEEP_DAYS * DAY_MS;
  removeOlderThan(alteredFolder(clone), oldest);
  const altered = [...(previous?.altered.filter(({ time }) => time > oldest) ?? []), ...progress.altered];
  // A copy that could not be removed is still judged by the terms that it came with.
  const stranded = previous?.skills.filter(
    ({ key }) =>
      progress.copies.some((copy) => copy.key === key) && skills.every((skill) => skill.key !== key),
  );
  saveDelivery(clone, { machine, skills: [...skills, ...(stranded ?? [])], roots, ...progress, altered });
  return { skills, ...progress, audience: audienceAt(clone.root) };
}

/** Keeps what people changed in a leaving clone's skills, now or earlier, and returns the folders that hold it. */
export async function keepAlteredSkills(clone: Clone): Promise<string[]> {
  const copies = loadDelivery(clone)?.copies ?? [];
  const altered = listFolder(alteredFolder(clone)).map((name) => path.join(alteredFolder(clone), name));
  for (const root of checkoutsOf(clone)) {
    for (const folder of markedFolders(root)) {
      const isAsDelivered = copies.some((copy) => copy.folder === folder && isIntact(copy));
      if (!isAsDelivered && !(await isTracked(root, folder))) altered.push(folder);
    }
  }
  return unique(altered.map((folder) => keepForGood(clone.state, folder)));
}

/** Removes the skills of a clone that leaves: with no hook, nothing would hold them to their permissions. */
export async function withdrawSkills(clone: Clone): Promise<void> {
  for (const root of checkoutsOf(clone)) {
    removeDrafts(root);
    for (const folder of markedFolders(root)) if (!(await isTracked(root, folder))) removeCopy(root, folder);
  }
}

/** One agent's folder is often a link to another's, so they are told apart by their real paths. */
function dueIn(
  root: string,
  controls: readonly SkillControl[],
  skills: CompiledSkill[],
  audience: Audience,
): Due[] {
  const parents = groupBy(AGENT_NAMES, (agent) => realPathOf(path.join(root, AGENTS[agent].skillFolder)));
  return [...parents].flatMap(([parent, agents]) => {
    const chosen = agents.flatMap((agent) => skillsFor(skills, { ...audience, agent }));
    return [...groupBy(chosen, ({ id }) => id)].flatMap(([id, versions]) => {
      // Agents that share a folder share a version, and the live one is the one that all may have.
      const key = (versions.find(({ next }) => !next) ?? versions[0])?.key;
      return controls
        .filter((control) => control.key === key)
        .map((control) => {
          const files = filesToCopy(control);
          const folder = path.join(parent, id);
          const [fingerprint, installs] = [fingerprintOf(files), installsOf(files)];
          return { folder, root, agents, key: control.key, fingerprint, installs, files };
        });
    });
  });
}

interface Site {
  clone: Clone;
  root: string;
  folder: string;
  was?: SkillCopy;
  wanted?: Due;
  isOurs: boolean;
  now: Instant;
}

async function settle(site: Site, { copies, problems, altered }: Progress): Promise<void> {
  const { clone, root, folder, was, wanted, now } = site;
  const exists = entryAt(folder) !== undefined;
  if (!(wanted && site.isOurs && isIntact(wanted))) {
    const obstacle = await obstacleAt(site, exists);
    if (obstacle !== undefined) {
      if (wanted) problems.push(`${wanted.key} is not put in ${folder}: ${obstacle}.`);
      return;
    }
    if (exists && was && !isIntact(was))
      altered.push({ folder, time: now, kept: putAside(clone, folder, now) });
    if (wanted) writeCopy(folder, wanted.files);
    else removeCopy(root, folder);
  }
  if (!wanted) return;
  const { files, ...copy } = wanted;
  copies.push(copy);
}

async function obstacleAt({ root, folder, isOurs }: Site, exists: boolean): Promise<string | undefined> {
  const parent = realPathOf(path.dirname(folder));
  if (!parent.startsWith(root + path.sep)) return "that is outside the checkout, behind a link";
  // Git leaves a folder's litter behind when a pull takes its skill away.
  const isVacant = entryAt(folder)?.isDirectory() && fingerprintAt(folder) === fingerprintOf([]);
  if (exists && !isOurs && !isVacant) return "a skill that thymus did not install is there";
  return (await isTracked(root, folder)) ? "the repository tracks that folder" : undefined;
}
