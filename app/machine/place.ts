/** The facts about this machine that a verdict depends on. */
import {
  closeSync,
  constants,
  existsSync,
  fstatSync,
  lstatSync,
  openSync,
  readlinkSync,
  readSync,
  statSync,
} from "node:fs";
import path from "node:path";
import { unlessRefused } from "../core/base/errors.ts";
import { AGENT_HOME_VARIABLES, type Call, type Place } from "../core/effects/call.ts";
import type { Effect } from "../core/effects/effect.ts";
import { effectsOf } from "../core/effects/effects-of.ts";
import { isAtOrBelow, pathsToProbe } from "../core/effects/paths.ts";
import type { PolicySet } from "../core/policy/policy-set.ts";
import { newBudget } from "./budget.ts";
import {
  checkoutsAround,
  ignoresCase,
  mainCheckoutOf,
  realPathOf,
  reftableOf,
  worktreesOf,
} from "./checkout.ts";
import type { Clone } from "./clone.ts";
import { type GuardedGit, guardedGit } from "./guarded-git.ts";
import { listFolder, readText } from "./private-files.ts";
import { homeOf } from "./state.ts";

export function placeIn(clone: Clone, cwd: string, env: NodeJS.ProcessEnv, envComplete: boolean): Place {
  const worktrees = worktreesOf(clone.gitDir).filter((root) => root !== clone.root);
  const main = mainCheckoutOf(clone);
  return {
    home: realPathOf(homeOf(env)),
    workspace: clone.root,
    cwd: realPathOf(cwd),
    ...(main !== clone.root && { main }),
    ...(ignoresCase(clone) && { ignoreCase: true }),
    ...(worktrees.length > 0 && { worktrees }),
    env: env as Record<string, string>,
    envComplete,
    ownPaths: [clone.state],
  };
}

/** Reads a call, looks up the paths that it names, and reads it again if the disk changes its meaning. */
export function probeCall(
  call: Call,
  place: Place,
  { vocabulary, centralVocabulary }: Pick<PolicySet, "vocabulary" | "centralVocabulary">,
): { place: Place; effects: Effect[] } {
  const effects = effectsOf(call, place, vocabulary);
  const seen = centralVocabulary ? [...effects, ...effectsOf(call, place, centralVocabulary)] : effects;
  const links = linksOnTheWay(withNamedFolders(pathsToProbe(seen), place));
  const consulted = seen.flatMap((effect) => (effect.kind === "tool" && effect.consulted) || []);
  if (links.size === 0 && consulted.length === 0) return { place, effects };
  const [own] = checkoutsAround(place.workspace);
  const git = own && guardedGit(own, newBudget(), place.env);
  const known: Place = {
    ...place,
    links: Object.fromEntries(links),
    disk: Object.fromEntries(consulted.map((file) => [file, kindOf(file, git)])),
  };
  return { place: known, effects: effectsOf(call, known, vocabulary) };
}

/** A call may use the real name of a folder that the environment or the user names by a link. */
function withNamedFolders(files: string[], place: Place): string[] {
  if (files.every((file) => isAtOrBelow(file, place.workspace) || file === "/dev/null")) return files;
  const variables = ["TMPDIR", "THYMUS_HOME", ...AGENT_HOME_VARIABLES].map((name) => place.env?.[name] ?? "");
  const named = [...variables, ...(place.added ?? [])].filter((folder) => path.isAbsolute(folder));
  return [...files, ...named.map((folder) => path.resolve(folder))];
}

/** What these lead to depends on the process that asks: `/dev/stdout` is the hook's own pipe. */
const PER_PROCESS = /^\/(dev|proc)(\/|$)/;
const MAX_HOPS = 40;

function linksOnTheWay(files: string[]): Map<string, string> {
  const links = new Map<string, string>();
  const exists = new Map<string, boolean>();
  for (const file of files.filter((each) => !PER_PROCESS.test(each))) {
    let prefix = "";
    for (const name of file.split("/").slice(1)) {
      prefix += `/${name}`;
      if (!exists.has(prefix)) {
        const entry = entryKindAt(prefix);
        exists.set(prefix, entry !== undefined);
        if (entry === "link") links.set(prefix, targetOf(prefix));
      }
      if (!exists.get(prefix)) break;
    }
  }
  return links;
}

function entryKindAt(file: string): "link" | "other" | undefined {
  // Refused when no file can have that name, or it is out of this user's reach and so of the agent's.
  const stats = unlessRefused(() => lstatSync(file, { throwIfNoEntry: false }));
  return stats && (stats.isSymbolicLink() ? "link" : "other");
}

/** Hop by hop, because a write through a link whose target is missing creates that target. */
function targetOf(link: string): string {
  let file = link;
  for (let hops = 0; hops < MAX_HOPS && entryKindAt(file) === "link"; hops++) {
    file = path.resolve(realPathOf(path.dirname(file)), readlinkSync(file));
    if (PER_PROCESS.test(file)) return file;
  }
  return realPathOf(file);
}

const ANY_REMOTE = "refs/remotes/*/";

/**
 * A ref is asked for as a file of the checkout, though it may be packed, be in a reftable or belong to the main worktree.
 * A star stands for any remote.
 */
function hasRef(root: string, ref: string, git: GuardedGit | undefined): boolean {
  const [checkout] = checkoutsAround(root);
  if (!checkout) return false;
  const { gitDir } = checkout;
  const name = ref.startsWith(ANY_REMOTE) ? ref.slice(ANY_REMOTE.length) : undefined;
  const isWanted = (each: string): boolean =>
    name === undefined ? each === ref : /^refs\/remotes\/[^/]+\/(.+)/.exec(each)?.[1] === name;
  // The name ends each line, in `packed-refs` and in what Git lists.
  const isListed = (text = ""): boolean =>
    text.includes(`${name ?? ref}\n`) && text.split(/[ \n\t]/).some(isWanted);
  if (reftableOf(gitDir)) return isListed(git?.(root, ["for-each-ref", "--", ref])?.toString());
  const loose =
    name === undefined
      ? [ref]
      : listFolder(path.join(gitDir, "refs/remotes")).map((remote) => ref.replace("*", () => remote));
  const isFile = (each: string): boolean =>
    unlessRefused(() => statSync(path.join(gitDir, each)))?.isFile() === true;
  return loose.some(isFile) || isListed(readText(path.join(gitDir, "packed-refs")));
}

function kindOf(file: string, git: GuardedGit | undefined): "file" | "directory" | "absent" {
  const refAt = file.indexOf("/.git/refs/");
  if (refAt !== -1 && hasRef(file.slice(0, refAt), file.slice(refAt + "/.git/".length), git)) return "file";
  if (!existsSync(file)) return "absent";
  return statSync(file).isDirectory() ? "directory" : "file";
}

const TAIL_BYTES = 256 * 1024;

/** Reads the last `bytes` of a file, or "" when it cannot. It opens without blocking, since the path might name a pipe. */
export function readTail(file: string | undefined, bytes = TAIL_BYTES): string {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file ?? "", constants.O_RDONLY | constants.O_NONBLOCK);
    const { size } = fstatSync(descriptor);
    const tail = Buffer.allocUnsafe(Math.min(size, bytes));
    return tail.toString("utf8", 0, readSync(descriptor, tail, 0, tail.length, size - tail.length));
  } catch {
    return "";
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
