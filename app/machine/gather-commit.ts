/** Asks Git what is staged and edited, for the files that a commit would hold. */
import { folderOfEffect } from "../core/effects/folders.ts";
import type { Need, Sight } from "../core/facts/facts.ts";
import { effectsBefore, heldByCommit, isAdd, type FileStanding } from "../core/policy/staging.ts";
import type { GuardedGit } from "./guarded-git.ts";

const STATUS = ["status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=dirty"];
const IGNORED = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--full-name", "--"];
const UNLIKE_MERGED = ["diff-index", "--cached", "--name-only", "-z", "MERGE_HEAD", "--"];

/** Names the files that matter among those that the commit would hold. Returns undefined when Git cannot tell. */
export function gatherCommit(git: GuardedGit, need: Need<"commits">, sight: Sight): string[] | undefined {
  const { root } = need;
  const list = (folder: string, args: string[]): string[] | undefined =>
    git(folder, args)?.toString().split("\0").slice(0, -1);
  const adds = effectsBefore(need, sight)
    .filter((effect) => effect.kind === "run")
    .filter(isAdd);
  const entries = list(root, [...STATUS, adds.length > 0 ? "-uall" : "-uno"]);
  if (!entries) return undefined;

  const standings = new Map<string, FileStanding | undefined>();
  const [staged, edited, gone, removed]: [string[], string[], string[], string[]] = [[], [], [], []];
  for (const entry of entries) {
    const [inIndex = "", inTree = ""] = entry;
    const path = `${root}/${entry.slice(3)}`;
    if (/[AMTU]/.test(inIndex)) staged.push(path);
    if (/[AMTU?]/.test(inTree)) edited.push(path);
    if (inTree === "D") gone.push(path);
    if (inIndex === "D") removed.push(path);
    // Whether a newly staged file is ignored only matters if the call takes it out again.
    if (inIndex !== "A" && !standings.has(path))
      standings.set(path, inIndex === "?" ? "untracked" : "tracked");
  }
  for (const add of adds.filter(({ flags }) => flags.includes("-f") || flags.includes("--force"))) {
    const ignored = list(folderOfEffect(add, sight.place) ?? root, [
      ...IGNORED,
      ...(add.operands.length > 0 ? add.operands : [":/"]),
    ]);
    if (!ignored) return undefined;
    for (const name of ignored) {
      edited.push(`${root}/${name}`);
      standings.set(`${root}/${name}`, "ignored");
    }
  }

  function lookUp(path: string): FileStanding | undefined {
    const name = path.slice(root.length + 1);
    // Before the first commit there is no HEAD, and nothing is tracked.
    const inHead = git(root, ["ls-tree", "HEAD", "--", name], { okExits: [0, 128] });
    if (inHead?.length) return "tracked";
    const ignored = inHead && git(root, ["check-ignore", "--no-index", "--", name], { okExits: [0, 1] });
    return ignored && (ignored.length > 0 ? "ignored" : "untracked");
  }
  const standingOf = (path: string): FileStanding | undefined => {
    if (!standings.has(path)) standings.set(path, lookUp(path));
    return standings.get(path);
  };
  // What a merge brings in is already committed on the other side. With no merge, Git fails.
  const unlikeMerged = staged.some(need.matters) ? list(root, UNLIKE_MERGED) : undefined;
  const own = unlikeMerged && new Set(unlikeMerged.map((name) => `${root}/${name}`));
  return heldByCommit(need, sight, {
    staged: staged.filter((path) => own?.has(path) ?? true),
    edited,
    gone,
    removed,
    standingOf,
  });
}
