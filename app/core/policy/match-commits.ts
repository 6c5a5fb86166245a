/** The key `commits`: the files that a commit would add or change. */
import { asArray, asObject, asString } from "../base/json.ts";
import type { Effect, RunEffect } from "../effects/effect.ts";
import { checkoutOf, folderOfEffect } from "../effects/folders.ts";
import { resolvePath } from "../effects/paths.ts";
import { isRedirected } from "../facts/branch.ts";
import { tagOfPattern } from "../facts/facts.ts";
import { targetOf, touches } from "./glob/path-glob.ts";
import type { Scene } from "./match.ts";
import { MAYBE, type Truth, truthOf } from "./truth.ts";

/** Tools with which a forge's server makes a commit of the files that the call gives. */
const COMMITS_FILES = /(^|\/)(push_files|create_or_update_file)$/;
/** Each commit is followed from the start of its call, so with more than this many they are left unknown. */
const MAX_COMMITS = 50;

const commits = new WeakMap<readonly Effect[], RunEffect[]>();

const isCommit = (effect: Effect): effect is RunEffect =>
  effect.kind === "run" && effect.program === "git" && effect.subcommand[0] === "commit";

/** Tells whether the commit that a program or a tool makes would hold a file that one of the globs matches. */
export function matchCommits(globs: string[], effect: Effect, scene: Scene): Truth {
  const names = committedBy(globs, effect, scene);
  return names ? truthOf(names.length > 0) : MAYBE;
}

/** Names files of such a commit that the globs match. Returns undefined when that is not known. */
export function committedBy(
  globs: string[],
  effect: Effect,
  { effects, place, inquiry }: Scene,
): string[] | undefined {
  if (effect.kind === "unknown") return undefined;
  const matters = (path: string): boolean =>
    touches(globs, targetOf({ kind: "write", path, fragment: "" }, place), place);
  if (effect.kind === "tool") {
    const files = COMMITS_FILES.test(effect.name)
      ? [effect.arguments, ...asArray(effect.arguments.files)]
      : [];
    const names = files.map(asObject).flatMap((file) => asString(file?.path ?? file?.file_path) ?? []);
    return names.filter((name) => matters(resolvePath(place.workspace, `./${name}`)));
  }
  if (!isCommit(effect)) return [];
  if (effect.flags.includes("--dry-run")) return [];
  const folder = folderOfEffect(effect, place);
  const root = folder && checkoutOf(folder, place);
  if (!folder || !root || isRedirected(effect) || "GIT_INDEX_FILE" in effect.env) return undefined;
  const all = commits.get(effects) ?? effects.filter(isCommit);
  commits.set(effects, all);
  if (all.length > MAX_COMMITS) return undefined;
  const subject = `${root} ${all.indexOf(effect)} ${tagOfPattern(globs.join(" "))}`;
  const names = inquiry.get({ fact: "commits", subject, root, folder, commit: effect, matters });
  return names?.filter((name) => matters(resolvePath(root, name)));
}
