/** What thymus expects a commit to hold, against what Git then commits. */
import { execFileSync } from "node:child_process";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { decideGathering } from "../../app/core/policy/gather.ts";
import { UNKNOWN_HISTORY } from "../../app/core/policy/history.ts";
import { newBudget } from "../../app/machine/budget.ts";
import { gatherCommit } from "../../app/machine/gather-commit.ts";
import { guardedGit } from "../../app/machine/guarded-git.ts";
import { setWithRules, shell } from "../support/policies.ts";
import { useSandbox } from "../support/use-sandbox.ts";

function useCheckout() {
  const sandbox = useSandbox().initRepo({ "a.txt": "a\n", "src/b.txt": "b\n", ".gitignore": "*.db\n" });
  const { repo, home, env } = sandbox;
  const sh = (script: string) =>
    execFileSync("sh", ["-c", `${script}\ntrue`], { cwd: repo, env, stdio: "pipe" });
  const expected = (command: string, commits = "**") => {
    const set = setWithRules({ match: { commits } });
    const git = guardedGit({ root: repo, gitDir: path.join(repo, ".git") }, newBudget(60_000), env);
    const circumstances = { place: { home, workspace: repo, cwd: repo }, history: UNKNOWN_HISTORY };
    const { facts } = decideGathering(set, shell(command), circumstances, {
      commits: (need, sight) => gatherCommit(git, need, sight),
    });
    return Object.values(facts.commits ?? {})
      .at(-1)
      ?.toSorted();
  };
  return { sandbox, sh, expected };
}

const FILES = ["a.txt", "src/b.txt", "new.txt", "src/new.txt", "src/data.db"];
const change = fc.constantFrom(
  ...FILES.flatMap((file) => [`echo more >> ${file}`, `echo more >> ${file}`, `rm -f ${file}`]),
);
const stage = fc.constantFrom(
  ...["git add -A", "git add -u", "git add .", "git -C src add .", "git add -f src", "git add '*.txt'"],
  ...[
    "git add -A -- ':!src'",
    "git add -n .",
    "git reset -q",
    "git reset -q HEAD src",
    "git restore --staged .",
  ],
);
const steps = fc.array(fc.oneof(change, stage), { maxLength: 6, size: "max" });
const commit = fc.constantFrom(
  "git commit -qm m",
  "git commit -qam m",
  "git commit -qm m src",
  "git -C src commit -qm m",
);

test("is what Git commits, after any edits and staging before the call and in it", () => {
  const { sandbox, sh, expected } = useCheckout();
  sandbox.commit("Keep the folder", { "src/keep": "" });
  const start = sandbox.git("rev-parse", "HEAD");
  fc.assert(
    fc.property(steps, steps, commit, (before, during, last) => {
      sh([`git reset -q --hard ${start}`, "git clean -qfdx", ...before].join("\n"));
      const command = [...during, last].join("\n");
      const files = expected(command);
      sh(command);
      const committed = sandbox.git("diff", "--name-only", "--no-renames", "--diff-filter=d", start, "HEAD");
      expect(files).toEqual(committed.split("\n").filter(Boolean));
    }),
    { numRuns: 40 },
  );
});

test("leaves out what a merge brings in, and what the call stops tracking", () => {
  const { sandbox, sh, expected } = useCheckout();
  sh("git switch -qc other; echo o > theirs.txt; git add .; git commit -qm o; git switch -q main");
  sh("git merge --no-ff --no-commit other; echo m >> a.txt; git add a.txt");
  expect(expected("git commit --no-edit")).toEqual(["a.txt"]);
  sandbox.write({ "dump.sql": "" });
  expect(expected("git rm --cached a.txt && git commit -m m")).toEqual([]);
  expect(
    expected("git add -A && git commit -m one && git mv src/b.txt c.txt && git commit -m two", "c.*"),
  ).toEqual(["c.txt"]);
});

test.each([
  ["git stage new.txt", ["new.txt"]],
  ["git stage -n new.txt", []],
  ["git add -nv .", []],
  ["git add --dry -A", []],
])("a dry run stages nothing: %s", (add, files) => {
  const { sandbox, expected } = useCheckout();
  sandbox.write({ "new.txt": "" });
  expect(expected(`${add} && git commit -m m`)).toEqual(files);
});

test.each([
  'git add "$(pick)" && git commit -m m',
  "git commit -m m $(pick)",
  "git add -p && git commit -m m",
  "git reset --soft HEAD~2 && git commit -m m",
  "git commit --amend --no-edit",
  "echo '*.sql' >> .git/info/exclude; echo > a.sql; git add -A; git commit -m m",
  "cp -r /opt/data . && git add -u && git commit -m m",
])("is unknown for %s", (command) => expect(useCheckout().expected(command)).toBeUndefined());
