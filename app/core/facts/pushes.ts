/** Which branches of a remote a push would update or delete. */
import { type Effect, hasFlag, type RunEffect } from "../effects/effect.ts";
import { folderOfEffect } from "../effects/folders.ts";
import { ELLIPSIS } from "../effects/marks.ts";
import { branchOf } from "./branch.ts";
import type { Sight } from "./facts.ts";
import type { Inquiry } from "./inquiry.ts";

const EVERY_BRANCH = "*";

/** The branches as globs, since a refspec may hold a `*` and no branch's name can. Undefined stands for an unknown one. */
export type PushedBranches = (string | undefined)[];

/** Finds what a push would update. Of its refspecs, only those count for which `isMeant` holds. */
export function pushedBy(
  run: RunEffect,
  sight: Sight,
  inquiry: Inquiry,
  isMeant: (refspec: string) => boolean,
): PushedBranches {
  if (run.program === "gh" && run.subcommand[0] === "api") return changedByRequest(run);
  if (run.program !== "git" || run.subcommand[0] !== "push") return [];
  if (hasFlag(run, "--all", "--branches", "--mirror")) return [EVERY_BRANCH];
  const [remote = run.options["--repo"]?.at(-1), ...refspecs] = run.operands;
  const current = (): string | undefined => branchOf(run, sight, inquiry);
  const named = refspecs
    .filter((refspec, at) => isMeant(refspec) && refspec !== "tag" && refspecs[at - 1] !== "tag")
    .flatMap((refspec) => targetsOf(refspec, current));
  if (run.partial) {
    // As in `git push origin "$(git branch --show-current)"`.
    const isUnnamed = refspecs.every((refspec) => refspec === `+${ELLIPSIS}`) && remote !== undefined;
    const asking = isUnnamed
      ? sight.effects.slice(0, sight.effects.indexOf(run)).findLast(printsBranch)
      : undefined;
    return [...named, ...(asking ? [branchOf(asking, sight, inquiry)] : []), undefined];
  }
  if (refspecs.length > 0 || hasFlag(run, "--tags")) return named;

  const [folder, branch] = [folderOfEffect(run, sight.place), current()];
  const isSetHere = run.options["-c"]?.some((setting) => /^(push|remote|branch)\./.test(setting));
  if (folder === undefined || branch === undefined || isSetHere) return [undefined];
  const subject = [folder, branch, remote ?? []].flat().join(" ");
  return inquiry.get({ fact: "pushes", subject, folder, branch, remote }) ?? [undefined];
}

function printsBranch(effect: Effect): boolean {
  if (effect.kind !== "run" || effect.program !== "git") return false;
  const words = [...effect.subcommand, ...effect.flags, ...effect.operands].join(" ");
  return /^(branch --show-current|rev-parse --abbrev-ref HEAD|symbolic-ref .*HEAD)$/.test(words);
}

/** GitHub's API can move or delete a branch without a push. */
function changedByRequest({ operands: [endpoint = ""], options }: RunEffect): PushedBranches {
  const [, branch] = /^repos\/.+\/git\/refs\/heads\/([^?]+)/.exec(endpoint) ?? [];
  if (branch === undefined || options["--method"]?.[0] === "GET") return [];
  return [branch.includes(ELLIPSIS) ? undefined : branch];
}

function targetsOf(refspec: string, current: () => string | undefined): PushedBranches {
  const [source = "", target = ""] = refspec.replace(/^\+/, "").split(":");
  const ref = target || source;
  if (ref === "") return [EVERY_BRANCH];
  if (ref.includes(ELLIPSIS)) return [undefined];
  if (ref === "HEAD" || ref === "@") return [current()].filter((branch) => branch !== "");
  if (ref === "refs/*") return [EVERY_BRANCH];
  return /^(\^|refs\/(?!heads\/))/.test(ref) ? [] : [ref.replace(/^(refs\/)?heads\//, "")];
}

/** Works out from Git's settings what a push with no refspec updates. `values` gives a key's, in order. */
export function pushedByDefault(
  { branch, remote }: { branch: string; remote?: string },
  values: (key: string) => string[],
): string[] {
  const last = (key: string): string | undefined => values(key).at(-1);
  const to =
    remote ??
    last(`branch.${branch}.pushremote`) ??
    last("remote.pushdefault") ??
    last(`branch.${branch}.remote`) ??
    "origin";
  if (/^(true|yes|on|1|)$/i.test(last(`remote.${to}.mirror`) ?? "false")) return [EVERY_BRANCH];
  const byMode: Record<string, string[]> = {
    nothing: [],
    matching: [":"],
    upstream: values(`branch.${branch}.merge`),
    tracking: values(`branch.${branch}.merge`),
  };
  const configured = values(`remote.${to}.push`);
  const refspecs = configured.length > 0 ? configured : (byMode[last("push.default") ?? ""] ?? ["HEAD"]);
  return refspecs.flatMap((refspec) => targetsOf(refspec, () => branch)).filter((name) => name !== undefined);
}
