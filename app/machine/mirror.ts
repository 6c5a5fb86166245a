/**
 * A private copy of the default branch's tip. The clone's own refs are never trusted: an agent can move them. Where the
 * host can filter, it has the names of all files, and the content of the records alone.
 */
import { readdirSync, renameSync, rmSync, statSync } from "node:fs";
import path from "node:path";
import { unique } from "../core/base/collections.ts";
import { ThymusError, unlessMissing } from "../core/base/errors.ts";
import type { Files } from "../core/records/files.ts";
import { ENFORCED_PATHS } from "../core/records/layout.ts";
import { openRepository } from "../git/local-repository.ts";
import { NO_DIALOGS, UNATTENDED } from "../git/remote.ts";
import { causeOf, git, type GitOptions, runGit, tryGit, withoutCredentials } from "../git/run.ts";
import { heldInMemory } from "../git/working-tree.ts";
import { type Clone, type Enrolment, MERGED_REF, mirrorOf } from "./clone.ts";
import { ensureFolder, listFolder, loadStored, saveStored, type Stored } from "./private-files.ts";
import { withTokens } from "./transport.ts";

/** With no branch, whichever the remote calls its default. */
export interface MirrorSource extends Pick<Enrolment, "url" | "transport"> {
  branch?: string;
  /** No person started the fetch. */
  background?: boolean;
}

export interface Merged {
  commit: string;
  files: Files;
}

/** What a source says of itself: its default branch, and the tip of the one that is followed. */
interface Advertised {
  head?: string;
  commit?: string;
}

/** How a mirror was built. Those of release 0.1 have no such note. */
interface Build extends Stored {
  bytes: number;
  /** The host filters, but then refuses to send a file by its id. */
  whole?: true;
}

/** A fetch lands here, and becomes the merged branch once its records have come too. */
const INCOMING_REF = "refs/heads/incoming";
const ROOM_TO_GROW = 1024 * 1024;
const REFUSES_IDS = /unadvertised object|not our ref/;
/** A repository on this machine is served by our own Git, which filters only when it is told to. */
const LOCAL_SERVER = "git -c uploadpack.allowFilter=true -c uploadpack.allowAnySHA1InWant=true upload-pack";

const buildFile = (gitDir: string): string => path.join(gitDir, "thymus.json");
const addressOf = (clone: Clone, { url }: MirrorSource): string => url ?? clone.gitDir;
const refOf = ({ branch }: MirrorSource): string => (branch === undefined ? "HEAD" : `refs/heads/${branch}`);

/** Finds the commit that this machine last fetched, and enforces. */
export function findMirroredCommit(clone: Clone): Promise<string | undefined> {
  return tryGit({ gitDir: mirrorOf(clone) }, ["rev-parse", "--verify", `${MERGED_REF}^{commit}`]);
}

/** Reads the merged files from the mirror. Returns undefined when nothing has been fetched, or it is damaged. */
export async function readMirror(clone: Clone, paths = ENFORCED_PATHS): Promise<Merged | undefined> {
  const commit = await findMirroredCommit(clone);
  if (commit === undefined) return undefined;
  return readAt(mirrorOf(clone), commit, paths).then(
    (files) => ({ commit, files }),
    () => undefined,
  );
}

/** Reads at once, so that a lost object shows as a damaged mirror and not as an invalid policy. */
async function readAt(gitDir: string, commit: string, paths: string[]): Promise<Files> {
  return heldInMemory(await openRepository({ gitDir }).readFiles(commit, paths));
}

/** Asks a source for its default branch, and for the tip of the one that is followed. Nothing is fetched. */
export async function askSource(
  clone: Clone,
  source: MirrorSource,
): Promise<Advertised & { failure?: string }> {
  const ref = refOf(source);
  // The mirror need not exist. Naming it keeps Git from taking the settings of a repository above.
  const ask = [`--git-dir=${mirrorOf(clone)}`, "ls-remote", "--symref", "--", addressOf(clone, source)];
  const asked = await runGit(clone.state, [...ask, "HEAD", ref], await optionsFor(clone, source));
  if (asked.exit !== 0) return { failure: causeOf(asked) };
  const listed = asked.stdout.toString();
  const rows = listed.split("\n").map((line) => line.split("\t"));
  return {
    head: /^ref: refs\/heads\/(\S+)\tHEAD$/m.exec(listed)?.[1],
    commit: rows.find(([value, name]) => name === ref && !value?.startsWith("ref:"))?.[0],
  };
}

/**
 * Brings the mirror up to date, which takes one connection while nothing has changed. No commit comes back when the
 * source answers but has no such branch. The caller holds the fetch lock, and sets `fresh` if the mirror is unreadable.
 */
export async function fetchMirror(clone: Clone, source: MirrorSource, fresh: boolean): Promise<Advertised> {
  const { failure, ...advertised } = await askSource(clone, source);
  if (failure !== undefined) throw cannotFetch(clone, source, failure);
  const { commit } = advertised;
  if (commit === undefined) return advertised;
  const mirror = mirrorOf(clone);
  const build = fresh ? undefined : loadStored<Build>(buildFile(mirror));
  if (build && commit === (await findMirroredCommit(clone))) return advertised;
  // Git never drops what a filtered fetch brought, so a mirror that has doubled is built again.
  const isKept = build && bytesIn(mirror) <= 2 * build.bytes + ROOM_TO_GROW;
  try {
    if (isKept) await fetchInto(mirror, clone, source, build.whole);
    else await rebuild(clone, source, commit, build?.whole);
  } catch (thrown) {
    if (!(thrown instanceof ThymusError && REFUSES_IDS.test(thrown.message))) throw thrown;
    await rebuild(clone, source, commit, true);
  }
  return advertised;
}

/** Builds a new mirror beside the old one, which stays until that has worked. */
async function rebuild(clone: Clone, source: MirrorSource, tip: string, whole?: true): Promise<void> {
  const mirror = mirrorOf(clone);
  const [draft, old] = [`${mirror}.new`, `${mirror}.old`];
  for (const folder of [draft, old]) rmSync(folder, { recursive: true, force: true });
  ensureFolder(draft);
  // A fetch cannot cross hash functions.
  const hash = `--object-format=${tip.length === 64 ? "sha256" : "sha1"}`;
  const env = { GIT_DEFAULT_REF_FORMAT: "files" };
  await git(draft, ["init", "--quiet", "--bare", "--template=", "--shared=0600", hash], { env });
  await fetchInto(draft, clone, source, whole);
  saveStored<Build>(buildFile(draft), { bytes: bytesIn(draft), whole });
  unlessMissing(() => renameSync(mirror, old));
  renameSync(draft, mirror);
  rmSync(old, { recursive: true, force: true });
}

async function fetchInto(gitDir: string, clone: Clone, source: MirrorSource, whole?: true): Promise<void> {
  removeGitLocks(gitDir);
  const address = addressOf(clone, source);
  const filter = whole ? [] : ["--filter=blob:none"];
  // Only a fetch is told of the remote, so reading the mirror never turns to the network for what it lacks.
  const remote: Enrolment["transport"] = [
    ["remote.thymus.url", address],
    ["remote.thymus.promisor", String(!whole)],
  ];
  if (!whole) remote.push(["remote.thymus.partialclonefilter", "blob:none"]);
  if (/^(\/|file:)/.test(address)) remote.push(["remote.thymus.uploadpack", LOCAL_SERVER]);
  const fetch = async (args: string[], settings: Enrolment["transport"], input?: string): Promise<void> => {
    const quietly = [
      "--quiet",
      "--no-tags",
      "--no-write-fetch-head",
      "--no-auto-gc",
      "--recurse-submodules=no",
    ];
    const options = await optionsFor(clone, source, [...remote, ...settings]);
    // The first fetch from a host that cannot filter takes as long as a shallow clone.
    const timeoutMs = (gitDir === mirrorOf(clone) ? 1 : 10) * UNATTENDED.timeoutMs;
    const ran = await runGit({ gitDir }, ["fetch", ...quietly, ...filter, ...args], {
      ...options,
      input,
      timeoutMs,
    });
    if (ran.exit !== 0) throw cannotFetch(clone, source, causeOf(ran));
  };

  await fetch(["--depth=1", "thymus", `+${refOf(source)}:${INCOMING_REF}`], []);
  const missing = await missingRecords(gitDir);
  if (missing.length > 0)
    await fetch(["--stdin", "thymus"], [["fetch.negotiationAlgorithm", "noop"]], `${missing.join("\n")}\n`);
  // A mirror that cannot be read must fail here, in Git's own words, and leave the last good commit in force.
  await readAt(gitDir, INCOMING_REF, ENFORCED_PATHS);
  await git({ gitDir }, ["update-ref", MERGED_REF, INCOMING_REF]);
}

/** Lists the ids of the files that enforcement reads, in a project or a central repository, and the mirror lacks. */
async function missingRecords(gitDir: string): Promise<string[]> {
  const listed = await git({ gitDir }, ["ls-tree", "-r", INCOMING_REF, "--", ...ENFORCED_PATHS]);
  const ids = unique(Array.from(listed.matchAll(/^\d+ blob (\w+)/gm), ([, id]) => `${id}\n`));
  const checked = await git({ gitDir }, ["cat-file", "--batch-check", "--buffer"], { input: ids.join("") });
  return checked.match(/^\w+(?= missing$)/gm) ?? [];
}

function cannotFetch(clone: Clone, source: MirrorSource, cause: string): ThymusError {
  const what = `${source.branch ?? "the default branch"} from ${withoutCredentials(addressOf(clone, source))}`;
  return new ThymusError(
    `Could not fetch ${what}: ${cause}`,
    'Check the network and your Git credentials. If the remote has moved, run "thymus install" again.',
  );
}

/** Counts whole blocks, so that many small packs weigh what they cost. */
function bytesIn(gitDir: string): number {
  const names = readdirSync(gitDir, { recursive: true, encoding: "utf8" });
  return names.reduce((sum, name) => sum + statSync(path.join(gitDir, name)).blocks * 512, 0);
}

/** A killed fetch leaves these behind, and each would fail every later one. */
function removeGitLocks(gitDir: string): void {
  for (const folder of [gitDir, path.join(gitDir, "refs/heads")]) {
    for (const name of listFolder(folder)) {
      if (name.endsWith(".lock")) rmSync(path.join(folder, name), { force: true });
    }
  }
}

/** Gives the options with which Git reaches a source. Settings go in the environment: every user sees a command line. */
export async function optionsFor(
  clone: Pick<Clone, "root">,
  { transport, background }: MirrorSource,
  more: Enrolment["transport"] = [],
): Promise<GitOptions> {
  const settings = [...(await withTokens(clone.root, transport)), ...more];
  const inherited = Number(process.env.GIT_CONFIG_COUNT) || 0;
  const env: NodeJS.ProcessEnv = { ...UNATTENDED.env, ...(background && NO_DIALOGS), LC_ALL: "C" };
  env.GIT_CONFIG_COUNT = String(inherited + settings.length);
  for (const [index, [key, value]] of settings.entries()) {
    env[`GIT_CONFIG_KEY_${inherited + index}`] = key;
    env[`GIT_CONFIG_VALUE_${inherited + index}`] = value;
  }
  return { ...UNATTENDED, env };
}
