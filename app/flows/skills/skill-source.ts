/** Reads a skill from where it lives, a Git repository or a folder, with what is true of its origin. */
import { existsSync, realpathSync } from "node:fs";
import path from "node:path";
import { unescape } from "node:querystring";
import { ThymusError } from "../../core/base/errors.ts";
import { closest } from "../../core/base/suggest.ts";
import { count, series } from "../../core/base/words.ts";
import type { Files } from "../../core/records/files.ts";
import { SKILL_FILE } from "../../core/skills/folder.ts";
import type { Provenance } from "../../core/skills/origin.ts";
import { findIgnored } from "../../git/committable.ts";
import { openRepository } from "../../git/local-repository.ts";
import { findRemote } from "../../git/remote.ts";
import type { Repository } from "../../git/repository.ts";
import { tryGit, withoutCredentials } from "../../git/run.ts";
import { isGitUrl, type Upstream, withUpstream } from "../../git/upstream.ts";
import { heldInMemory, readWorkingTree } from "../../git/working-tree.ts";

export interface SkillAddress {
  /** A Git URL, a web address of a folder in a repository, or an absolute path. */
  place: string;
  folder?: string;
  ref?: string;
}

export interface SkillSource {
  /** By path from the skill's folder. */
  files: Files;
  /** Those that its own repository tracks, which are meant to be shared. */
  tracked: string[];
  /** Those that its own folder or repository ignores. */
  ignored: string[];
  origin: Provenance;
  /** The files at `origin.commit`, of which a folder on disk may have changed some. */
  committed?: Files;
  /** Its folder, as messages name it. */
  shownAs: string;
  /** Its real path, if it is on disk. */
  onDisk?: string;
}

/** What running a skill, or looking at its folder, leaves there. */
const LITTER = /(^|\/)(__pycache__|\.pytest_cache|\.DS_Store)(\/|$)/;
/** Dependencies, which are part of a skill only where its author committed them. */
const INSTALLED = /(^|\/)(node_modules|\.venv)(\/|$)/;
/** GitHub's and GitLab's address of a folder or a file. The ref and the path follow, with nothing to tell them apart. */
const WEB_ADDRESS = /^(https?:\/\/[^/]+\/[^/]+\/.+?)(?:\/-)?\/(?:tree|blob)\/([^?#]+)/;
const MOST_LISTED = 30;

/** Loads a skill for the project at `root`. A path with a ref, or of a bare repository, is read as a URL is. */
export async function loadSkillSource(root: string, address: SkillAddress): Promise<SkillSource> {
  const { place, folder = "", ref } = address;
  const isBare = ["HEAD", "objects", "refs"].every((name) => existsSync(path.join(place, name)));
  return isGitUrl(place) || ref !== undefined || isBare
    ? withSkillUpstream(address, ({ source }) => Promise.resolve(source))
    : loadFolder(root, path.join(place, folder).replace(/\/(SKILL\.md)?$/, ""));
}

/** Fetches a skill from Git, and lets `read` also fetch it as another commit had it. */
export function withSkillUpstream<T>(
  address: SkillAddress,
  read: (found: {
    source: SkillSource;
    filesAt: (commit: string, folder?: string) => Promise<Files>;
  }) => Promise<T>,
): Promise<T> {
  const [, url = address.place, rest] = WEB_ADDRESS.exec(address.place) ?? [];
  return withUpstream(url, async (upstream) => {
    const inAddress = rest === undefined ? undefined : splitRef(unescape(rest), upstream);
    const ref = address.ref ?? inAddress?.ref;
    const commit = await upstream.fetch(ref);
    const source = withoutCredentials(url);
    const tree = await upstream.repository.readFiles(commit, []);
    const folder = chooseFolder(tree, address.folder ?? inAddress?.folder, source);
    const files = await filesIn(upstream.repository, commit, folder);
    return read({
      source: {
        files,
        tracked: [...files.keys()],
        ignored: [],
        origin: { source, folder: folder || undefined, ref, commit },
        committed: files,
        shownAs: folder || source.replace(/(\/?\.git)?\/*$/, ""),
      },
      filesAt: async (other, at = "") => filesIn(upstream.repository, await upstream.fetch(other), at),
    });
  });
}

function splitRef(rest: string, { refs }: Upstream): { ref: string; folder: string } {
  const ref = refs.find((name) => `${rest}/`.startsWith(`${name}/`)) ?? rest.replace(/\/.*/s, "");
  return { ref, folder: rest.slice(ref.length) };
}

function chooseFolder(tree: Files, given: string | undefined, source: string): string {
  const folders = [...tree.keys()]
    .filter((name) => path.posix.basename(name) === SKILL_FILE)
    .map((name) => name.slice(0, -SKILL_FILE.length).replace(/\/$/, ""));
  const wanted = path.posix.join("/", given ?? "").replace(/^\/|\/?(SKILL\.md)?$/g, "");
  if (folders.includes(wanted)) return wanted;
  const [only, ...others] = folders;
  if (only === undefined)
    throw new ThymusError(`${source} has no ${SKILL_FILE}.`, "Check the URL and the ref.");
  if (given === undefined && others.length === 0) return only;
  const meant =
    folders.find((each) => each.endsWith(`/${path.posix.basename(wanted)}`)) ?? closest(wanted, folders);
  const more = folders.length > MOST_LISTED ? [`${folders.length - MOST_LISTED} more`] : [];
  throw new ThymusError(
    wanted ? `${source} has no ${wanted}/${SKILL_FILE}.` : `${source} has ${count(folders.length, "skill")}.`,
    wanted && meant
      ? `Did you mean --folder ${meant}?`
      : `Choose one with --folder: ${series([...folders.slice(0, MOST_LISTED), ...more], "or")}.`,
  );
}

async function filesIn(repository: Repository, commit: string, folder: string): Promise<Files> {
  const prefix = folder && `${folder}/`;
  const files = [...(await repository.readFiles(commit, prefix ? [prefix] : []))];
  const inner = files.map(([name, file]) => [name.slice(prefix.length), file] as const);
  return heldInMemory(new Map(inner.filter(([name]) => !LITTER.test(name))));
}

async function loadFolder(root: string, folder: string): Promise<SkillSource> {
  if (!existsSync(path.join(folder, SKILL_FILE))) {
    const hint = "Name the folder of one Agent Skill, or a Git URL such as https://github.com/OWNER/NAME.";
    throw new ThymusError(`There is no ${SKILL_FILE} in ${folder}.`, hint);
  }
  const onDisk = realpathSync(folder);
  const tracked = (await tryGit(onDisk, ["ls-files", "-z"]))?.split("\0").filter(Boolean) ?? [];
  const isTracked = new Set(tracked);
  const found = [...readWorkingTree(onDisk, ["."])].filter(
    ([inner]) => !LITTER.test(inner) && (isTracked.has(inner) || !INSTALLED.test(inner)),
  );
  const untracked = found.map(([inner]) => inner).filter((inner) => !isTracked.has(inner));
  const hidden = [...(await findIgnored(root, untracked, onDisk)).keys()];
  // A delivered copy hides all of itself, which tells nothing.
  const ignored = hidden.includes(SKILL_FILE) ? [".gitignore"] : hidden;
  const files = heldInMemory(new Map(found.filter(([inner]) => !ignored.includes(inner))));
  const source = { files, tracked, ignored, shownAs: folder, onDisk };
  const inProject = path.relative(realpathSync(root), onDisk);
  if (!inProject.startsWith("..") && !existsSync(path.join(onDisk, ".git")))
    return { ...source, origin: { source: `${inProject} in this repository` } };
  // The record is committed, and a path on one person's machine would tell nobody anything.
  const unknown = { origin: { source: `a local folder named ${path.basename(onDisk)}` } };
  return { ...source, ...((tracked.includes(SKILL_FILE) && (await findPublished(onDisk))) || unknown) };
}

/** Finds the last commit of a clone's folder that its remote has too. */
async function findPublished(dir: string): Promise<Pick<SkillSource, "origin" | "committed"> | undefined> {
  const remote = await findRemote(dir);
  if (!remote) return undefined;
  const branch = await tryGit(dir, ["rev-parse", "--abbrev-ref", "@{upstream}"]);
  const ref = branch?.startsWith(`${remote.name}/`) ? branch.slice(remote.name.length + 1) : undefined;
  const repository = openRepository(dir);
  const commit = await repository.mergeBase("HEAD", `refs/remotes/${remote.name}/${ref ?? "HEAD"}`);
  if (commit === undefined) return undefined;
  const folder = (await tryGit(dir, ["rev-parse", "--show-prefix"]))?.replace(/\/$/, "") ?? "";
  const committed = await filesIn(repository, commit, folder);
  const origin = { source: withoutCredentials(remote.url), folder: folder || undefined, ref, commit };
  return committed.has(SKILL_FILE) ? { origin, committed } : undefined;
}
