/** Which branch an effect happens on: the one that is checked out, unless the call itself has moved to another. */
import { type Effect, hasFlag, type RunEffect } from "../effects/effect.ts";
import { checkoutOf, folderOfEffect } from "../effects/folders.ts";
import { ELLIPSIS } from "../effects/marks.ts";
import type { Sight } from "./facts.ts";
import type { Inquiry } from "./inquiry.ts";

const DETACHED = "";
const NEW_BRANCH = ["-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan"];
const NO_BRANCH = /^[0-9a-f]{7,64}$|[~^]|^(FETCH_HEAD$|ORIG_HEAD$|(origin|upstream|refs|tags)\/|v\d+\.\d)/;

/** Says which branch a command moves to: null if that cannot be told, and undefined if it stays. */
export function branchAfter(run: RunEffect): string | null | undefined {
  const name = movesTo(run);
  return name?.includes(ELLIPSIS) ? null : name;
}

function movesTo(run: RunEffect): string | null | undefined {
  const { program, subcommand, options, operands, partial, fragment } = run;
  const [first, second] = operands;
  switch (`${program} ${subcommand.join(" ")}`) {
    case "git checkout":
    case "git switch": {
      if (hasFlag(run, "--", "-p", "--patch")) return undefined;
      // Before the subcommand, `-c` and `-C` are options of git itself.
      const after = fragment.slice(fragment.indexOf(subcommand.join(" ")));
      const isOwn = (name: string): boolean => !/^-[cC]$/.test(name) || / -[a-z]*[cC]/.test(after);
      const made = NEW_BRANCH.find((name) => hasFlag(run, name) && isOwn(name));
      if (made !== undefined) return options[made]?.at(-1) ?? null;
      if (hasFlag(run, "--detach", "-d")) return DETACHED;
      if (first === undefined) return partial ? null : undefined;
      if (first === "HEAD" || first === "@") return undefined;
      if (first === "-" || first.startsWith("@{")) return null;
      if (hasFlag(run, "-t", "--track")) return first.slice(first.indexOf("/") + 1);
      return NO_BRANCH.test(first) ? DETACHED : first;
    }
    case "git branch":
      if (!hasFlag(run, "-m", "-M", "--move")) return undefined;
      return second === undefined && !partial ? first : null;
    case "git rebase":
      return second;
    case "git stash branch":
      return first ?? null;
    case "gh pr checkout":
      return null;
    default:
      return undefined;
  }
}

/** Says whether a Git command is pointed at another repository than the one around its folder. */
export function isRedirected({ program, options, env }: RunEffect): boolean {
  return program === "git" && ("--git-dir" in options || "GIT_DIR" in env);
}

/** Finds the branch on which an effect happens. A path's is that of the checkout that holds it. */
export function branchOf(effect: Effect, { effects, place }: Sight, inquiry: Inquiry): string | undefined {
  const folder = ("path" in effect && checkoutOf(effect.path, place)) || folderOfEffect(effect, place);
  if (folder === undefined || (effect.kind === "run" && isRedirected(effect))) return undefined;
  const checkout = checkoutOf(folder, place) ?? folder;
  const move = movesIn(effects).findLast(({ run, position }) => {
    const from = folderOfEffect(run, place);
    const isHere = from === undefined || (checkoutOf(from, place) ?? from) === checkout;
    return isHere && position < effects.indexOf(("by" in effect && effect.by) || effect);
  });
  return move ? (move.branch ?? undefined) : inquiry.get({ fact: "branch", subject: folder, folder });
}

interface Move {
  run: RunEffect;
  position: number;
  branch: string | null;
}

const moves = new WeakMap<readonly Effect[], Move[]>();

function movesIn(effects: readonly Effect[]): Move[] {
  const found =
    moves.get(effects) ??
    effects.flatMap((run, position) => {
      const branch = run.kind === "run" ? branchAfter(run) : undefined;
      return run.kind === "run" && branch !== undefined ? [{ run, position, branch }] : [];
    });
  moves.set(effects, found);
  return found;
}
