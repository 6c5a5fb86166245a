import { describe, expect, it } from "vitest";
import { discardsOf } from "../../../app/core/effects/discards.ts";
import { effectsIn } from "./summary.ts";

/** Each discard as its kind, then its values, then the names of its switches. */
function thrown(call: Parameters<typeof effectsIn>[0]) {
  return effectsIn(call)
    .flatMap(discardsOf)
    .map(({ of, folder, ...rest }) => {
      const words = Object.entries(rest).map(([key, value]) => (value === true ? `+${key}` : `${value}`));
      const [switches, values] = [
        words.filter((word) => word.startsWith("+")),
        words.filter((word) => !word.startsWith("+")),
      ];
      return [
        of,
        ...values,
        ...switches.sort(),
        ...(folder && folder !== "/repo" ? [`in ${folder}`] : []),
      ].join(" ");
    })
    .join("; ");
}

describe("what a command throws away", () => {
  it.each([
    ["git reset --hard", "changes :/ +staged"],
    ["git -C api reset --hard HEAD", "changes :/ +staged in /repo/api"],
    ["git reset --hard HEAD~2", "changes :/ HEAD~2 +staged +switches; commits HEAD HEAD~2"],
    ["git --work-tree=/x reset --hard", "changes :/ +staged in …"],
    ["git checkout .", "changes :/"],
    ["cd src && git checkout .", "changes . in /repo/src"],
    ["git checkout main -- a.ts b.ts", "changes a.ts,b.ts main +staged"],
    ["git checkout --theirs a.ts", "changes a.ts +side"],
    ["git checkout -f topic", "changes :/ topic +staged +switches"],
    ["git checkout -B topic origin/topic", "commits topic origin/topic"],
    ["git switch --discard-changes main", "changes :/ main +staged +switches"],
    ["git -C api switch -C a b", "commits a b in /repo/api"],
    ["git restore -SW -s v1 a.ts", "changes a.ts v1 +staged"],
    ["git rm -rf src", "changes src +removes +staged +submodules"],
    ["git clean -ffdx -e keep", "untracked :/ too keep +folders +repositories"],
    ["git clean -f src", "untracked src +folders"],
    ["git stash drop", "stash 0"],
    ["git stash drop 'stash@{2}'", "stash 2"],
    ["git stash clear", "stash all"],
    ["git branch -D a b", "commits a; commits b"],
    ["git branch -f a main", "commits a main"],
    ["git branch -M a b", "commits b a"],
    ["git worktree remove --force ../wt", "worktree ../wt"],
    ["git checkout-index -af", "changes :/"],
    ["git read-tree --reset -u HEAD", "changes :/ +staged"],
    ["git update-ref -d refs/heads/a", "commits a"],
    ["git update-ref -d refs/stash", "stash all"],
    [`git update-ref refs/heads/a ${"0".repeat(40)}`, "commits a"],
    [
      "git update-ref --stdin <<E\nstart\ndelete refs/heads/a\nupdate refs/heads/b v1 v2\ncommit\nE",
      "commits a; commits b v1",
    ],
    ["echo delete refs/stash | git update-ref --stdin", "stash all"],
    ["git update-ref --stdin < refs.txt", "commits … … +inexact"],
    ["list-refs | git update-ref -z --stdin", "commits … … +inexact"],
    ["gh pr checkout 41 --force", "changes :/ +staged; commits … … +inexact"],
    ["git diff --name-only | xargs git checkout", "changes :/ +inexact"],
    ['git checkout -- "src/$(pick)"', "changes src/ +inexact"],
    ["git branch | xargs git branch -D", "commits … +inexact"],
    ["rm -rf src", "path /repo/src +recursive"],
    ["rm *.log", "path /repo/*.log +glob"],
    ["find src -name '*.orig' -delete", "path /repo/src *.orig +recursive"],
    ["find . -type d -empty -delete", "path /repo +inexact +recursive"],
    ["echo > a", "path /repo/a +written"],
    ["mv a.txt b.txt", "path /repo/b.txt +written"],
    ["truncate -s 0 a", "path /repo/a +written"],
    [`python -c "open('a', 'w')"`, "path /repo/a +written"],
    [{ tool: "Write", input: { file_path: "/repo/a", content: "" } }, "path /repo/a +written"],
  ])("%j", (call, expected) => expect(thrown(call)).toBe(expected));

  it.each([
    "git reset --soft HEAD~1",
    "git reset --keep HEAD~1",
    "git restore --staged a.ts",
    "git checkout topic",
    "git checkout -b topic",
    "git checkout $(git rev-parse --abbrev-ref @{-1})",
    "git clean -nfd",
    "git rm -rf --cached dist",
    "git rm a.ts",
    "git branch -d a",
    "git mv a.txt b.txt",
    "git worktree add ../new && cd ../new && git checkout main -- . && git clean -fd",
    "git -C api -c color.ui=never switch main && git -C api branch a",
    "git stash && git stash pop",
    "git merge --abort",
    "printf 'create refs/heads/a v1\\nverify refs/heads/b\\n' | git update-ref --stdin",
    'echo "update refs/notes/$(pick) HEAD" | git update-ref --stdin',
    "rsync -a --delete notes host:backup",
    "git reset --hard --help",
    "echo >> a; sed -i s/a/b/ a; touch a; chmod +x a; ls > /dev/null",
    "cp -n a.txt b.txt; ln -s a.txt c.txt",
    { tool: "Edit", input: { file_path: "/repo/a", old_string: "a", new_string: "b" } },
  ])("nothing: %j", (call) => expect(thrown(call)).toBe(""));
});

it.each([
  ["rsync -a --delete /tmp/a/ notes", "/repo/notes/*"],
  ["rsync -a --delete /tmp/notes host:docs .", "/repo/notes/*; /repo/docs/*"],
  ["rsync -aR --del /tmp/./a/b/ out", "/repo/out/a/b/*"],
  ["rsync -a --delete --exclude x /tmp/notes .", "some of /repo/notes/*"],
  ["rsync -a --delete-excluded --exclude x /tmp/notes .", "/repo/notes/*"],
  ["rsync -a --delete /tmp/a/* .", "some of /repo/…/*"],
  ["rsync -an --delete /tmp/notes .", ""],
  ["rsync -a --delete --max-delete 0 /tmp/a/ notes", ""],
])("a mirror deletes in each folder that it copies: %s", (call, expected) => {
  const deleted = effectsIn(call)
    .filter(({ kind }) => kind === "delete")
    .flatMap(discardsOf)
    .map((each) => (each.of === "path" ? `${each.inexact ? "some of " : ""}${each.path}` : each.of));
  expect(deleted.join("; ")).toBe(expected);
});

describe("what earlier commands of the call change", () => {
  it.each([
    ["git stash && git checkout HEAD~1 -- a.ts", "changes a.ts HEAD~1 +kept +staged"],
    ["git stash -- a.ts && git checkout -- b.ts", "changes b.ts"],
    ["git stash && git clean -fd", "untracked :/ +folders"],
    ["git stash -u && git clean -fd", "untracked :/ +folders +kept"],
    ["git stash -u && git clean -fdx", "untracked :/ too +folders"],
    ["git stash && git stash pop && git checkout .", "changes :/"],
    ["git stash -u && git stash drop", "changes :/ 0 +staged; untracked :/ +folders"],
    ["git stash -p && git checkout .", "changes :/"],
    ["git stash && git stash drop 1", "stash 0"],
    ["git stash drop; git stash drop", "stash 0; stash 1"],
    ["git stash pop && git checkout .", "changes :/; stash 0"],
    ["git stash apply && git stash drop", ""],
    ["git stash apply 2 && git stash drop 'stash@{2}'", ""],
    ["git stash apply 1 && git stash drop", "stash 0"],
    ["git stash apply; git stash drop", "stash 0"],
    ["git stash apply || git stash drop", "stash 0"],
    ["git stash apply && git stash drop && git stash drop", "stash 1"],
    ["git stash apply && git checkout . && git stash drop", "changes :/; stash 0"],
    ["git stash apply && git stash drop && git checkout .", "changes :/; stash 0"],
    ["cp a.ts /tmp/a && git checkout -- a.ts", "path /tmp/a +written; changes a.ts +kept"],
    ["cp a.ts /tmp/a && git restore a.ts b.ts", "path /tmp/a +written; changes a.ts,b.ts"],
    ["cp a.ts /tmp/a && git restore a.ts && rm /tmp/a", "path /tmp/a +written; changes a.ts; path /tmp/a"],
    ["git add -A && git reset --hard", "changes :/ +staged; untracked :/ +folders"],
    ["git commit -am x && git reset --hard", "changes :/ +kept +staged"],
    [
      "git commit -am x && git reset --hard HEAD~1",
      "changes :/ +staged; changes :/ +staged; commits HEAD HEAD",
    ],
    ["git reset HEAD~1 && git checkout .", "changes :/ +staged; commits HEAD HEAD~1"],
    [
      "git checkout main && git reset --hard @{u}",
      "changes :/ main@{u} +staged +switches; commits main main@{u}",
    ],
    ["git branch keep && git reset --hard v1", "changes :/ v1 +staged +switches; commits HEAD v1 +kept"],
    ["git merge topic && git branch -D topic", "commits topic +kept"],
    ["mv a a.bak && echo > a", "path /repo/a.bak +written; path /repo/a +kept +written"],
    ["cp a a.bak && echo > a", "path /repo/a.bak +written; path /repo/a +kept +written"],
    ["mv a a.bak; make; mv a.bak a", "path /repo/a.bak +written; path /repo/a +kept +written"],
    ["cp a b; echo > a; rm b", "path /repo/b +written; path /repo/a +written; path /repo/b"],
    ["cp a b; rm b; echo > a", "path /repo/b +written; path /repo/b; path /repo/a +written"],
    [
      "cp a b; echo > a; cp b a; rm b",
      "path /repo/b +written; path /repo/a +kept +written; path /repo/a +kept +written; path /repo/b",
    ],
    ["mv a b; echo > b", "path /repo/a +recursive; path /repo/b +written; path /repo/b +written"],
    ["mv a b; mv c b", "path /repo/a +recursive; path /repo/b +written; path /repo/b +written"],
    ["cp -n a b; echo > a", "path /repo/a +written"],
    ["cp a /dev/null; echo > a", "path /repo/a +written"],
    ["[ -f b ] || cp a b; echo > a", "path /repo/a +written"],
    ["grep -v x a > b && mv b a", "path /repo/b +written; path /repo/a +kept +written"],
    ["cat a > b; cat c > b; mv b a", "path /repo/b +written; path /repo/b +written; path /repo/a +written"],
    ["cat a > b; echo x >> b; mv b a", "path /repo/b +written; path /repo/a +kept +written"],
    ["grep -v x c > b && mv b a", "path /repo/b +written; path /repo/a +written"],
    ["git -C /tmp/x stash && git reset --hard", "changes :/ +staged"],
    [
      "mv src /tmp/old.d && rm -r /tmp/old.d",
      "path /repo/src +recursive; path /tmp/old.d +written; path /tmp/old.d +recursive",
    ],
  ])("%s", (call, expected) => expect(thrown(call)).toBe(expected));
});

describe("a write behind a test for its file", () => {
  it.each([
    "[ -f a ] || cp b a",
    "test -e ./a || { echo > a; }",
    "[ ! -s a ] && echo new && cp b a",
    "cd api && [ -f a ] && echo there || cp b a",
    'f=a; [[ -f "$f" ]] || cp b "$f"',
    "if [[ ! -f a && -f b ]]; then cp b a; fi",
    "if ! test -f a; then cp b a; fi",
    "if [ -f a ]; then echo there; else cp b a; fi",
  ])("replaces nothing: %s", (call) => expect(thrown(call)).toBe(""));

  it.each([
    "[ -f a ] && cp b a",
    "[ ! -f a ] || cp b a",
    "[ -f b ] || cp b a",
    "[ -x a ] || cp b a",
    "[ -f a ] || echo none; cp b a",
    "[ -f a ] || echo none && cp b a",
    "make && [ -f a ] || cp b a",
    "make || [ ! -f a ] && cp b a",
    "[ ! -f a -o -f b ] && cp b a",
    "[[ ! -f a || -f b ]] && cp b a",
    "cd api; [ ! -f a ] && cd .. && cp b a",
    "if [ -f a ]; then cp b a; fi",
    "if [ ! -f a ]; then :; else cp b a; fi",
  ])("may replace it: %s", (call) => expect(thrown(call)).toBe("path /repo/a +written"));
});
