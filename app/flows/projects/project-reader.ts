/** How a central repository reads its projects: through GitHub's API, or from an enrolled clone with Git. */
import path from "node:path";
import { ThymusError } from "../../core/base/errors.ts";
import type { ProjectConfig, Unread } from "../../core/central/followers.ts";
import { EVIDENCE_BRANCH, EVIDENCE_REF } from "../../core/evidence/evidence.ts";
import { CONFIG_PATHS } from "../../core/records/layout.ts";
import { fetchEvidence } from "../../git/evidence-branch.ts";
import { openRepository } from "../../git/local-repository.ts";
import { findRemote, projectOf } from "../../git/remote.ts";
import type { Repository } from "../../git/repository.ts";
import { unless } from "../../github/errors.ts";
import type { Forge } from "../../github/forge.ts";
import { isCentralCheckout } from "../../machine/central-checkout.ts";
import { type Clone, findClone, findEnrolment } from "../../machine/clone.ts";
import { holding } from "../../machine/lock.ts";
import { fetchMirror, type MirrorSource, readMirror } from "../../machine/mirror.ts";
import { ensureFolder } from "../../machine/private-files.ts";
import { fileKey } from "../../machine/state.ts";
import { locateSource } from "../snapshots/follow-central.ts";

/** The tip of a branch, and where it can be read. */
interface Tip {
  repository: Repository;
  commit: string;
}

export interface ProjectReader {
  /** The central repository's own `owner/name`. */
  centre(): Promise<string>;
  config(project: string): Promise<ProjectConfig | Unread>;
  evidence(project: string): Promise<Tip | Unread>;
}

const HIDDEN = {
  unread:
    "It does not exist, or cannot be seen. The App must be installed on it, and an Action needs org-token if it is private.",
};
const NO_BRANCH = {
  unread: `It has no ${EVIDENCE_BRANCH} branch: nobody there has run "thymus sync --share".`,
};
const UNENROLLED = { unread: 'This clone is not enrolled, so it fetches no project. Run "thymus install".' };
const BORROWED = { unread: "The check on the pull request reads each project." };
const UNFETCHED = { unread: 'This clone has not fetched it. "thymus status" does, with the network.' };
const UNREACHED = { unread: "It could not be fetched. Check its name, the network and your access to it." };

const LONGEST_FETCH_MS = 10 * 60_000;

export function projectsOnGitHub(forge: Forge): ProjectReader {
  return {
    centre: () => Promise.resolve(forge.project),
    async config(project) {
      const neighbour = forge.neighbour(project);
      const commit = await neighbour?.defaultTip();
      if (!neighbour || commit === undefined) return HIDDEN;
      return { commit, files: await neighbour.readFiles(commit, CONFIG_PATHS) };
    },
    async evidence(project) {
      const repository = forge.neighbour(project);
      if (!repository) return HIDDEN;
      const commit = await unless([403], repository.resolve(EVIDENCE_REF));
      if (commit !== undefined) return { repository, commit };
      return (await repository.defaultTip()) === undefined ? HIDDEN : NO_BRANCH;
    },
  };
}

/** Reads what this machine holds of each project. Only an enrolled clone fetches, and only from its pinned host. */
export function projectsInClone(root: string, env: NodeJS.ProcessEnv, fetch: boolean): ProjectReader {
  return {
    async centre() {
      const clone = findClone(env, root);
      return (clone && findEnrolment(clone)?.project) ?? projectOf((await findRemote(root))?.url ?? root);
    },
    async config(project) {
      const located = locateProject(root, env, project);
      if ("unread" in located) return located;
      const { side, source } = located;
      const held = (): ReturnType<typeof readMirror> => readMirror(side, CONFIG_PATHS);
      if (!fetch) return (await held()) ?? UNFETCHED;
      ensureFolder(side.folder);
      const fetched = await unlessUnreached(
        holding(side, "fetch.lock", LONGEST_FETCH_MS, async () => fetchMirror(side, source, !(await held()))),
      );
      if (fetched && fetched.value.commit === undefined) return { unread: "It has no default branch." };
      const config = await held();
      return config ? { ...config, stale: !fetched } : UNREACHED;
    },
    async evidence(project) {
      const ref = `refs/thymus/projects/${fileKey(project)}`;
      const located = locateProject(root, env, project);
      let absent: Unread = "unread" in located ? located : UNFETCHED;
      if (fetch && "source" in located) {
        const fetched = await unlessUnreached(fetchEvidence({ root, ref, url: located.source.url }));
        absent = fetched ? NO_BRANCH : UNREACHED;
      }
      // What was fetched before still counts, and the gate on the pull request has the final word.
      const repository = openRepository(root);
      const commit = await repository.resolve(ref);
      return commit === undefined ? absent : { repository, commit };
    },
  };
}

/** Finds where the clone around `root` fetches a project from, and the folder that holds its private copy. */
export function locateProject(
  root: string,
  env: NodeJS.ProcessEnv,
  project: string,
): { source: MirrorSource; side: Clone } | Unread {
  const clone = findClone(env, root);
  const enrolment = clone && findEnrolment(clone);
  if (!clone || !enrolment) return isCentralCheckout(root) ? BORROWED : UNENROLLED;
  const side = { ...clone, folder: path.join(clone.folder, "projects", fileKey(project)) };
  try {
    return { source: locateSource(project, enrolment), side };
  } catch (thrown) {
    if (thrown instanceof ThymusError) return { unread: thrown.message };
    throw thrown;
  }
}

async function unlessUnreached<T>(fetching: Promise<T>): Promise<{ value: T } | undefined> {
  try {
    return { value: await fetching };
  } catch (thrown) {
    if (thrown instanceof ThymusError) return undefined;
    throw thrown;
  }
}
