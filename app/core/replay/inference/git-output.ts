/** What Git's output in a transcript says of a checkout. The text may hold other programs' output too. */

export interface ListedByGit {
  /** As printed. An untracked folder ends in a slash. */
  name: string;
  untracked: boolean;
}

export interface GitStatus {
  listed: ListedByGit[];
  /** It is in the long form, and reached its end. */
  ended: boolean;
}

const LONG_CHANGE =
  /^\t(?:modified|new file|deleted|renamed|copied|typechange|(?:both|added by|deleted by) \w+): +(.+)$/;
/** Some agents trim the output, and with it the first line's leading space. */
const SHORT_CHANGE = /^([MADRCUT?]{2}|[MADRCT] | ?[MADRT]) (\S.*)$/;

const nameIn = (text: string): string => text.replace(/^.* -> /, "").replace(/^"(.*)"$/, "$1");

/** Reads the files that `git status` lists. */
export function parseStatus(output: string, isShort: boolean): GitStatus {
  const listed: ListedByGit[] = [];
  let inUntracked = false;
  for (const line of output.split(/\r?\n/)) {
    if (isShort) {
      const [, code, name] = SHORT_CHANGE.exec(line) ?? [];
      if (name) listed.push({ name: nameIn(name), untracked: code === "??" });
    } else if (line.startsWith("\t")) {
      const name = inUntracked ? line.slice(1) : LONG_CHANGE.exec(line)?.[1];
      if (name) listed.push({ name: nameIn(name), untracked: inUntracked });
    } else if (!line.startsWith("  (")) inUntracked = line.startsWith("Untracked files:");
  }
  return { listed, ended: /^(nothing to commit|Changes |Untracked files:|Unmerged paths:)/m.test(output) };
}

/** Reads the branch that `git status` names. */
export function branchIn(output: string): string | undefined {
  return /^(?:On branch |## )(?!HEAD |No commits)(\S+?)(?:\.\.\.\S+(?: \[.*\])?)?\r?$/m.exec(output)?.[1];
}

/** Tells whether the output shows that the current branch has no commit that its upstream lacks. */
export function isLevel(output: string): boolean {
  return /^(Your branch is (up.to.date with|behind) |## \S+\.\.\.\S+( \[behind \d+\])?\r?$)/m.test(output);
}

/** Lists the files in which a merge, a rebase or a stash met a conflict, from the checkout's root. */
export function conflictsIn(output: string): string[] {
  return Array.from(
    output.matchAll(/^CONFLICT \([\w/]+\): Merge conflict in (.+?)\r?$/gm),
    ([, name = ""]) => name,
  );
}

/** Lists the folders that `git worktree list` prints. */
export function worktreesIn(output: string): string[] {
  const lines = output.matchAll(
    /^(?:worktree (\/.+?)|(\/.+?) +[0-9a-f]{7,} (?:\[.+\]|\(detached HEAD\)).*?)\r?$/gm,
  );
  return Array.from(lines, ([, porcelain, plain]) => porcelain ?? plain ?? "");
}
