/** Reads what a Git or gh command would throw away. */
import {
  type UncommittedChanges,
  type Discarded,
  EVERYTHING,
  type GitDiscard,
  type Untracked,
} from "../discards.ts";
import { ELLIPSIS, isKnown, isLiteral, shown } from "../marks.ts";
import { isAtOrBelow, resolvePath } from "../paths.ts";
import { GitPast } from "./git-past.ts";
import { refUpdatesOf } from "./git-ref-updates.ts";
import type { Invocation } from "./invocation.ts";

type Thrown = Discarded & Pick<GitDiscard, "inexact" | "kept">;
type Reader = (call: Invocation, past: GitPast, paths: string[]) => Thrown[] | void;

const FORCE = ["-f", "--force"];
const ALL_CHANGES: UncommittedChanges = { of: "changes", pathspecs: [EVERYTHING], staged: true };
const ALL_UNTRACKED: Untracked = { of: "untracked", pathspecs: [EVERYTHING], folders: true };

const nameOf = (text: string): string => (isLiteral(text) ? text : ELLIPSIS);

function reach(call: Invocation, paths: string[]): { pathspecs: string[]; inexact?: true } {
  if (call.has("--pathspec-from-file", "--stdin")) return { pathspecs: [EVERYTHING], inexact: true };
  const { workspace, worktrees = [] } = call.reading.place;
  if (paths.includes(".") && paths.length === 1 && [workspace, ...worktrees].includes(call.cwd))
    return { pathspecs: [EVERYTHING] };
  if (paths.every(isKnown)) return { pathspecs: paths.map(shown) };
  // What is known of a path before its first unknown part still bounds it.
  const folderOf = (path: string): string => /^[^…]*\//s.exec(shown(path))?.[0] ?? EVERYTHING;
  return { pathspecs: paths.map((path) => (isKnown(path) ? shown(path) : folderOf(path))), inexact: true };
}

/** A revision as it would be spelt before the call. */
function revision(past: GitPast, written: string): string {
  if (!isLiteral(written)) return ELLIPSIS;
  const [, rest] =
    /^(?:HEAD|@)((?:[~^]\d*)*)$/.exec(written) ?? /^(?:HEAD)?(@\{[up][a-z]*\}.*)$/i.exec(written) ?? [];
  if (rest === undefined) return written;
  if (past.head === ELLIPSIS) return ELLIPSIS;
  if (past.commits === 0 || !/^(~\d*|\^*)$/.test(rest)) return past.head + rest;
  const back = (/\d/.test(rest) ? Number(rest.slice(1)) : rest.length) - past.commits;
  return back > 0 ? `${past.head}~${back}` : past.head;
}

function isAmong(work: Discarded[], discard: UncommittedChanges | Untracked): boolean {
  return work.some(
    (each) =>
      each.of === discard.of &&
      !("inexact" in each) &&
      (each.of === "changes" || discard.of === "changes" || each.ignored || !discard.ignored) &&
      (each.pathspecs.includes(EVERYTHING) ||
        discard.pathspecs.every((path) => each.pathspecs.includes(path))),
  );
}

function keptIfPutAway(past: GitPast, discard: (UncommittedChanges | Untracked) & Thrown): Thrown {
  return isAmong([...past.stashed, ...past.committed], discard) ? { ...discard, kept: true } : discard;
}

/** A discard of changes also takes what the call has turned into changes. */
function changes(
  call: Invocation,
  past: GitPast,
  discard: Omit<UncommittedChanges, "of"> & { inexact?: true },
): Thrown[] {
  const whole = discard.pathspecs.includes(EVERYTHING);
  const added = discard.staged ? past.added : [];
  const alsoTaken = [...past.unpacked, ...added].map((each): Thrown =>
    whole ? each : { ...each, inexact: true },
  );
  const own: UncommittedChanges = {
    of: "changes",
    ...discard,
    ...(past.unstaged && { staged: true }),
    ...(call.has("--recurse-submodules") && { submodules: true }),
  };
  return [keptIfPutAway(past, own), ...alsoTaken];
}

function allChanges(call: Invocation, past: GitPast, source: string | undefined): Thrown[] {
  const from = source === undefined ? past.head : revision(past, source);
  return changes(call, past, { ...ALL_CHANGES, ...(from !== "HEAD" && { source: from, switches: true }) });
}

function commits(past: GitPast, written: string, to?: string): Thrown {
  const branch = nameOf(written).replace(/^refs\/heads\//, "");
  return {
    of: "commits",
    branch,
    ...(to !== undefined && { to: revision(past, to) }),
    ...(branch === ELLIPSIS && { inexact: true }),
    ...(branch !== ELLIPSIS && past.held.has(branch) && { kept: true }),
  };
}

function placeOfStash(written = "0"): number | undefined {
  const [, place] =
    /^(?:(?:refs\/)?stash@\{)?(\d{1,4})\}?$/.exec(written.replace(/^(refs\/)?stash$/, "0")) ?? [];
  return place === undefined ? undefined : Number(place);
}

function dropStash(past: GitPast, written?: string): Thrown[] {
  const place = placeOfStash(written);
  if (place === undefined) return [{ of: "stash", entry: "all", inexact: true }];
  const entry = past.takeStash(place);
  if (typeof entry === "number") return [{ of: "stash", entry }];
  const orStash = past.stashAt(place);
  return entry.map((each) => (each.of === "changes" && orStash !== undefined ? { ...each, orStash } : each));
}

const popStash: Reader = (call, past) => {
  past.unpacked.push(...dropStash(past, call.operands[0]).filter(({ of }) => of === "stash"));
};

const clearStashes: Reader = (_call, past) => [{ of: "stash", entry: "all" }, ...past.stashed];

const switchBranch: Reader = (call, past) => {
  const [start] = call.operands.map((operand) => (operand === "-" ? "@{-1}" : operand));
  const [reset] = call.values("-B", "-C", "--force-create");
  const made = call.values("-b", "-c", "--create", "--orphan").at(-1);
  const thrown = [
    ...(call.has(...FORCE, "--discard-changes") ? allChanges(call, past, start) : []),
    ...(reset === undefined ? [] : [commits(past, reset, start ?? "HEAD")]),
  ];
  if (made !== undefined) past.held.add(nameOf(made));
  if ((made ?? reset) !== undefined && start === undefined) past.held.add(past.head);
  const next = made ?? reset ?? start;
  if (next !== undefined) past.switchTo(nameOf(next));
  return thrown;
};

const sideOf = (call: Invocation): { side?: true } =>
  call.has("--ours", "--theirs", "-2", "-3") ? { side: true } : {};

const checkout: Reader = (call, past, paths) => {
  if (paths.length === 0 && !call.has("--pathspec-from-file", "-p", "--patch"))
    return switchBranch(call, past, []);
  const source = call.operands.length > paths.length ? call.operands[0] : undefined;
  return changes(call, past, {
    ...reach(call, paths.length > 0 ? paths : [EVERYTHING]),
    ...(source !== undefined && { staged: true, source: revision(past, source) }),
    ...sideOf(call),
  });
};

const restore: Reader = (call, past) => {
  const staged = call.has("-S", "--staged");
  if (staged && !call.has("-W", "--worktree")) {
    past.unstaged = true;
    return [];
  }
  if (call.operands.length === 0 && !call.has("--pathspec-from-file", "-p", "--patch")) return [];
  const source = call.values("-s", "--source").at(-1);
  return changes(call, past, {
    ...reach(call, call.operands.length > 0 ? call.operands : [EVERYTHING]),
    ...(staged && { staged }),
    ...(source !== undefined && { source: revision(past, source) }),
    ...sideOf(call),
  });
};

const reset: Reader = (call, past) => {
  const [target] = call.operands;
  const moves = target !== undefined && !/^(HEAD|@)$/.test(target);
  if (call.has("--hard")) {
    if (!moves) return allChanges(call, past, undefined);
    // The call's own commits go too, with the changes that were put in them.
    if (past.commits > 0 && !past.held.has(past.head)) past.added.push(...past.committed.splice(0));
    return [...allChanges(call, past, target), commits(past, past.head, target)];
  }
  if (call.has("--keep", "--merge")) return [];
  past.unstaged ||= !call.has("--soft");
  if (moves && call.operands.length === 1 && call.separated === undefined)
    past.unpacked.push(commits(past, past.head, target));
  return [];
};

const clean: Reader = (call, past) => {
  if (call.has("-n", "--dry-run")) return [];
  const forces =
    call.args
      .filter((arg) => /^(-[dfqxX]+|--force)$/.test(arg))
      .join("")
      .split("f").length - 1;
  const excludes = call.values("-e", "--exclude").filter(isKnown).map(shown);
  const { pathspecs, inexact } = reach(call, call.operands.length > 0 ? call.operands : ["."]);
  const untracked = keptIfPutAway(past, {
    of: "untracked",
    pathspecs,
    ...(inexact && { inexact }),
    ...((call.has("-d") || call.operands.length > 0) && { folders: true }),
    ...(forces > 1 && { repositories: true }),
    ...(call.has("-x") && { ignored: "too" }),
    ...(call.has("-X") && { ignored: "only" }),
    ...(excludes.length > 0 && { excludes }),
  });
  // A new file that was staged is untracked by now.
  const unstaged: Thrown[] = [{ of: "changes", pathspecs, staged: true, inexact: true }];
  return past.unstaged ? [untracked, ...unstaged] : [untracked];
};

const branch: Reader = (call, past) => {
  const { operands } = call;
  const [first, second] = operands;
  const forced = call.has(...FORCE);
  if (call.has("-r", "--remotes") || first === undefined) return [];
  if (call.has("-D", "-d", "--delete"))
    return call.has("-D") || forced ? operands.map((name) => commits(past, name)) : [];
  if (call.has("-M", "-C", "-m", "-c", "--move", "--copy")) {
    if (!call.has("-M", "-C") && !forced) return [];
    return [second === undefined ? commits(past, first, "HEAD") : commits(past, second, first)];
  }
  const thrown = forced ? [commits(past, first, second ?? "HEAD")] : [];
  if (forced || !call.args.some((arg) => arg.startsWith("-")))
    past.held.add(revision(past, second ?? "HEAD"));
  return thrown;
};

const stash: Reader = (call, past) => {
  const paths = call.run.subcommand[1] === "save" ? [] : call.operands;
  const { pathspecs, inexact } = reach(call, paths.length > 0 ? paths : [EVERYTHING]);
  const some = inexact ?? call.has("-p", "--patch", "-S", "--staged");
  const untracked: Untracked = {
    ...ALL_UNTRACKED,
    pathspecs,
    ...(call.has("-a", "--all") && { ignored: "too" }),
  };
  const withUntracked = call.has("-u", "--include-untracked", "-a", "--all");
  const work = [{ ...ALL_CHANGES, pathspecs }, ...(withUntracked ? [untracked] : past.added.splice(0))];
  past.pushStash(some ? work.map((each) => ({ ...each, inexact: true })) : work);
};

const READERS: Record<string, Reader> = {
  "git reset": reset,
  "git checkout": checkout,
  "git switch": switchBranch,
  "git restore": restore,
  "git clean": clean,
  "git branch": branch,
  "git rm": (call, past) =>
    call.has(...FORCE) && !call.has("--cached", "-n", "--dry-run")
      ? changes(call, past, { ...reach(call, call.operands), staged: true, removes: true, submodules: true })
      : [],
  "git stash push": stash,
  "git stash save": stash,
  "git stash apply"(call, past) {
    // Where its failure is hidden, what follows runs whether or not the stash went in.
    past.applied = call.masked ? undefined : placeOfStash(call.operands[0]);
  },
  "git stash drop": (call, past) =>
    past.applied !== undefined && past.applied === placeOfStash(call.operands[0])
      ? popStash(call, past, [])
      : dropStash(past, call.operands[0]),
  "git stash clear": clearStashes,
  "git stash pop": popStash,
  "git worktree remove": (call) =>
    call.operands.map((path) => ({
      of: "worktree",
      name: nameOf(path),
      ...(!isLiteral(path) && { inexact: true }),
      // Unforced, it refuses a worktree with changes. Its ignored files still go.
      ...(!call.has(...FORCE) && { kept: true }),
    })),
  "git submodule update": (call) => inSubmodules(call),
  "git submodule deinit": (call) => inSubmodules(call),
  "git checkout-index"(call, past) {
    if (!call.has(...FORCE) || call.has("--prefix", "--temp")) return [];
    return changes(call, past, reach(call, call.has("-a", "--all") ? ["."] : call.operands));
  },
  "git read-tree": (call, past) =>
    call.has("--reset") && call.has("-u") && !call.has("-n", "--dry-run")
      ? allChanges(call, past, call.operands.at(-1))
      : [],
  "git update-ref": (call, past) =>
    refUpdatesOf(call).flatMap(({ ref, to }) => {
      if (ref === "refs/stash") return to === undefined ? (clearStashes(call, past, []) ?? []) : [];
      const mayBeBranch = isKnown(ref) ? ref.startsWith("refs/heads/") : !/^refs\/(?!heads\/)\w+\//.test(ref);
      return ref === "HEAD" || mayBeBranch ? commits(past, ref === "HEAD" ? past.head : ref, to) : [];
    }),
  "git reflog delete": (call, past) =>
    call.operands
      .filter((entry) => /^(refs\/)?stash@/.test(entry))
      .flatMap((entry) => dropStash(past, entry)),

  "git add"(call, past) {
    if (call.has("-n", "--dry-run", "-p", "--patch", "-u", "--update")) return;
    const { pathspecs, inexact } = reach(call, call.operands.length > 0 ? call.operands : [EVERYTHING]);
    if (!inexact) past.added.push({ ...ALL_UNTRACKED, pathspecs });
  },
  "git commit"(call, past) {
    if (call.has("--dry-run")) return;
    const added = past.added.splice(0);
    const edited = added.flatMap((each) =>
      "pathspecs" in each ? { ...ALL_CHANGES, pathspecs: each.pathspecs } : [],
    );
    past.committed.push(...added, ...(call.has("-a", "--all") ? [ALL_CHANGES] : edited));
    past.unpacked = [];
    if (!call.has("--amend")) past.commits++;
  },
  "git merge"(call, past) {
    for (const merged of call.operands) past.held.add(nameOf(merged));
  },
  "git tag"(call, past) {
    if (call.operands.length > 0 && !call.has("-d", "--delete", "-l", "--list"))
      past.held.add(revision(past, call.operands[1] ?? "HEAD"));
  },
  "git push"(call, past) {
    if (call.has("-n", "--dry-run", "-d", "--delete")) return;
    const sources = call.operands.slice(1).map((refspec) => refspec.replace(/^\+|:.*/gs, ""));
    for (const source of sources.length > 0 ? sources : ["HEAD"]) past.held.add(revision(past, source));
  },

  "gh pr checkout"(call, past) {
    const name = call.values("-b", "--branch").at(-1) ?? branchOfPull(call);
    const thrown = call.has(...FORCE)
      ? [...allChanges(call, past, undefined), commits(past, name, ELLIPSIS)]
      : [];
    past.switchTo(nameOf(name));
    return thrown;
  },
  "gh pr close": (call, past) =>
    call.has("-d", "--delete-branch") ? [commits(past, branchOfPull(call))] : [],
  "gh repo sync": (call, past) =>
    call.has("--force") && call.operands.length === 0
      ? [commits(past, call.values("-b", "--branch").at(-1) ?? ELLIPSIS, ELLIPSIS)]
      : [],
};

/** gh takes a pull request's number, address or branch. */
function branchOfPull({ operands: [pull = ELLIPSIS] }: Invocation): string {
  return /^(#?\d+|https?:.*)$/s.test(pull) ? ELLIPSIS : pull;
}

function inSubmodules(call: Invocation): Thrown[] {
  if (!call.has(...FORCE)) return [];
  const paths = call.operands.length > 0 ? call.operands : [EVERYTHING];
  return [{ of: "changes", ...reach(call, paths), submodules: true, kept: true }];
}

/** Before the subcommand, `-C` and `-c` name a folder and a setting. After it they make branches. */
function withoutGlobalOptions(call: Invocation): Invocation {
  const before = call.args.slice(0, call.args.indexOf(call.run.subcommand[0] ?? ""));
  if (before.length === 0) return call;
  const args = call.args.slice(before.length);
  const valuesOf = (option: string): string[] =>
    call.values(option).slice(before.filter((arg) => arg === option).length);
  const has = (flag: string): boolean => (before.includes(flag) ? args.includes(flag) : call.has(flag));
  return {
    ...call,
    args,
    values: (...options) => options.flatMap(valuesOf),
    has: (...flags) => flags.some(has),
  };
}

/** Sets the run's `discards`. `root` tells repositories apart, and `paths` are those that a checkout names. */
export function readDiscards(call: Invocation, root: string, paths: string[] = []): void {
  const { run, reading, cwd } = call;
  const name = [run.program, ...run.subcommand].join(" ");
  if (!Object.hasOwn(READERS, name)) return;
  const past = reading.gitPasts.get(root) ?? new GitPast();
  reading.gitPasts.set(root, past);
  reading.spend(past.size);
  const isNew = reading.worktrees.some((added) => isAtOrBelow(cwd, added) && !isAtOrBelow(root, added));
  const thrown = (READERS[name]?.(withoutGlobalOptions(call), past, paths) ?? []).filter(
    // A worktree that the call itself adds has no earlier changes.
    ({ of }) => !isNew || (of !== "changes" && of !== "untracked"),
  );
  if (name !== "git stash apply") past.applied = undefined;
  if (thrown.length === 0) return;
  reading.spend(JSON.stringify(thrown).length);
  const redirected =
    call.has("--git-dir", "--work-tree") || "GIT_DIR" in run.env || "GIT_WORK_TREE" in run.env;
  const folder = redirected ? ELLIPSIS : nameOf(cwd);
  run.discards = thrown.map((each) => ({ ...each, folder }));
  for (const discard of run.discards) keepIfCopied(call, discard);
}

/** Changes to files that the call has copied are not lost, as long as the copies stay. */
function keepIfCopied({ reading }: Invocation, discard: GitDiscard): void {
  if (discard.of !== "changes" || discard.kept || discard.inexact || discard.folder === ELLIPSIS) return;
  const work = reading.moves.size * discard.pathspecs.length;
  if (work === 0 || !reading.canAfford(work)) return;
  reading.spend(work);
  reading.moves.replaced(
    discard,
    discard.pathspecs.map((pathspec) => resolvePath(discard.folder, pathspec)),
  );
}
