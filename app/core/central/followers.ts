/** Which projects follow a central repository. It lists them in `evidence_from`, and each one's own config says. */
import type { Config } from "../records/config.ts";
import type { Files } from "../records/files.ts";
import { sourceNamedIn } from "../records/named-source.ts";
import { configProblemOf, parseSnapshot } from "../records/parse-snapshot.ts";
import { isShared, type Snapshot } from "../records/snapshot.ts";

/** Why something of a project could not be read. It may be published, so it never holds Git's own words. */
export interface Unread {
  unread: string;
}

/** The config files on a project's default branch. */
export interface ProjectConfig {
  commit: string;
  files: Files;
  /** The latest fetch failed, so this is older. */
  stale?: boolean;
}

export interface Follower {
  /** `owner/name`, as the central config spells it. */
  project: string;
  /** `left` also stands for a project that never followed. */
  standing: "follows" | "left" | "unread";
  /** Why it does not follow, or why that may be out of date. */
  reason?: string;
  commit?: string;
  approvedSkills: Config["approved_skills"];
}

/** Tells whether a repository is a central one: it lists projects, or has a control to share. */
export function isCentre({ config, controls }: Snapshot): boolean {
  return config.evidence_from.length > 0 || [...controls.values()].some(isShared);
}

/** Works out where a listed project stands. `centre` is the central repository's `owner/name`. */
export function evaluateFollower(centre: string, project: string, read: ProjectConfig | Unread): Follower {
  if ("unread" in read) return unreadFollower(project, read.unread);
  const snapshot = parseSnapshot(read.files);
  const source = sourceNamedIn(snapshot);
  const isInvalid = configProblemOf(snapshot) !== undefined;
  const standing = (value: Follower["standing"], why?: string): Follower => ({
    project,
    standing: value,
    reason: [why, read.stale && STALE].filter(Boolean).join(" ") || undefined,
    commit: read.commit,
    approvedSkills: value === "follows" ? snapshot.config.approved_skills : {},
  });
  if (source !== undefined && namesRepository(source, centre))
    return standing("follows", isInvalid ? INVALID : undefined);
  if (source !== undefined) return standing("left", 'Its "extends" names another repository.');
  if (isInvalid) return standing("unread", INVALID);
  return standing("left", read.files.size > 0 ? 'Its config has no "extends".' : "It has no thymus config.");
}

export function unreadFollower(project: string, reason: string): Follower {
  return { project, standing: "unread", reason, approvedSkills: {} };
}

const STALE = "It could not be fetched, so this is as of the last fetch.";
const INVALID = "Its config is invalid, so its machines go by the last good one.";

/** Tells whether an `extends` names `owner/name`. Hosts are not compared, since SSH aliases give one many names. */
export function namesRepository(source: string, repository: string): boolean {
  const name = source
    .replace(/\.git$/, "")
    .split(/[/:]/)
    .slice(-2)
    .join("/");
  return name.toLowerCase() === repository.toLowerCase();
}
