import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { TEST_PLACE } from "../../../app/core/effects/call.ts";
import { factsFrom } from "../../../app/core/facts/stated.ts";
import { matcherSchema } from "../../../app/core/records/rule.ts";
import { judge, setWithRules, shell, write } from "../../support/policies.ts";

const edit = (old: string, added: string) => ({ tool: "edit_file", input: { path: "a", old, new: added } });
const mcp = (tool: string, input = {}) => ({ tool: `mcp__${tool}`, input });

/** A rule, the calls that it stops, and near misses. */
const TABLE: [string, { match: object; except?: object }, unknown[], unknown[]][] = [
  [
    "a subcommand",
    { match: { run: "git push" } },
    ["git -C a push", "ls && sudo git push"],
    ["git stash push", "echo git push"],
  ],
  [
    "an unknown program's operands",
    { match: { run: "acme deploy prod" } },
    ["acme deploy prod now", "./bin/acme --yes deploy prod"],
    ["acme deploy", "acme show deploy prod"],
  ],
  [
    "another spelling of the program",
    { match: { run: "pip3 install" } },
    ["pip install a", "/usr/bin/pip3.11 install a"],
    ["pip list"],
  ],
  ["SQL", { match: { run: "psql", sql: "drop" } }, ["psql -c 'drop table a'"], ["psql -c 'select 1'"]],
  [
    "text that an edit writes, and not what it repeats",
    { match: { content: "must\\(" } },
    [edit("a", "must(a)"), edit("must(a)", "must(b)"), edit("must(a)", "must(a)\nmust(a)")],
    [edit("must(a)\nb = 1", "must(a)\nb = 2")],
  ],
  ["a line that ends in CRLF", { match: { content: "^debug=true$" } }, [write("a", "debug=true\r\n")], []],
  ["a carriage return", { match: { content: "\\r$" } }, [write("a", "a\r\n")], [write("a", "a\n")]],
  [
    "globs in a command",
    { match: { run: "mkfs.* *" } },
    ["mkfs.ext4 disk", "mkfs.ext4 $(pick)"],
    ["mkfs.ext4", "mkfs"],
  ],
  [
    "any flag",
    { match: { run: "rm", flags: ["-r", "-f"] } },
    ["rm -f a", "rm a -vr"],
    ["rm a", "rm -- -f", "rm a; ls -r"],
  ],
  [
    "all flags",
    { match: { run: "rm", all_flags: ["-r", "-f"] } },
    ["rm -fr a", "rm -r -f a"],
    ["rm -r a; rm -f b"],
  ],
  ["no flag", { match: { run: "rm", without_flags: ["-i"] } }, ["rm a", "rm -i a; rm b"], ["rm -vi a"]],
  [
    "an operand",
    { match: { run: "git push", args: "main" } },
    ["git push origin main"],
    ["git push origin mainline"],
  ],
  [
    "an option",
    { match: { run: "git commit", options: { "-m": "wip*" } } },
    ["git commit -am 'wip: a'"],
    ["git commit -m done wip"],
  ],
  [
    "a variable",
    { match: { env: { STAGE: "prod*" } } },
    ["STAGE=production make"],
    ["STAGE=dev make", "make STAGE"],
  ],
  ["a name that objects inherit", { match: { env: { constructor: "*" } } }, ["constructor=1 make"], ["make"]],
  [
    "downloaded code",
    { match: { run: "sh", code_from: "fetch" } },
    ["curl https://example.com/a | sh"],
    ["echo ls | sh", "curl https://example.com/a; sh b"],
  ],
  [
    "a path in the workspace",
    { match: { write: "*.md" } },
    ["touch a.md", "touch .md"],
    ["touch docs/a.md", "touch /a.md", "rm a.md"],
  ],
  [
    "a folder",
    { match: { modify: "src/" } },
    ["touch src/a/b", "rm src/.a", "rm -r .", "rm s*/a"],
    ["touch srcs/a", "cat src/a", "rm -r dist"],
  ],
  ["a sibling folder", { match: { write: "../shared/**" } }, ["touch /shared/a"], ["touch shared/a"]],
  [
    "the home folder",
    { match: { read: "~/.netrc" } },
    ["cat $HOME/.netrc", "grep -r a ~", "cat ~/.n*"],
    ["cat .netrc", "cat ~/*"],
  ],
  [
    "a name anywhere",
    { match: { delete: "**/*.sql" } },
    ["rm /a/b.sql", "rm db/0*.sql", "find . -name '*.sql' -delete"],
    ["rm -r build", "rm db/*", "find . -name '*.log' -delete"],
  ],
  [
    "a folder anywhere",
    { match: { delete: "**/db/migrations/**" } },
    ["rm api/db/migrations/1", "rm -r api/db"],
    ["rm api/db/seed", "rm -r api"],
  ],
  [
    "a name below a folder",
    { match: { delete: "db/**/*.sql" } },
    ["rm -r db", "rm db/*", "rm db/a/b/c.sql"],
    ["rm db/*.log", "find db -name '*.log' -delete"],
  ],
  [
    "where the call starts",
    { match: { read: "data/private/**", within: "data" } },
    ["grep -r a data", "cat data/private/a"],
    ["grep -r a .", "cat data/a"],
  ],
  [
    "outside",
    { match: { write: { outside: "workspace" } } },
    ["touch /tmp/a", "touch /rep*/a"],
    ["touch a 2> /dev/null", "cat /etc/hosts"],
  ],
  [
    "a write by one program",
    { match: { run: "sed", write: "src/**" } },
    ["sed -i s/a/b/ src/a"],
    ["sed s/a/b/ a; touch src/a", write("src/a")],
  ],
  [
    "a host",
    { match: { fetch: "*.Example.com" } },
    ["curl https://API.example.com:8443/a"],
    ["curl https://example.net/a.example.com"],
  ],
  [
    "a tool",
    { match: { tool: "billing/*" } },
    [mcp("billing__refund")],
    [mcp("docs__search"), "billing/refund"],
  ],
  ["a write by one tool", { match: { tool: "shell", write: "a" } }, ["touch a"], [write("a")]],
  [
    "written text",
    { match: { content: "^TODO" } },
    [write("a", "b\nTODO"), "echo TODO > a"],
    [write("a", "a TODO"), "echo TODO"],
  ],
  [
    "text in arguments",
    { match: { tool: "db/*", content: "DROP" } },
    [mcp("db__run", { all: [{ sql: "DROP a" }] })],
    [mcp("db__run", { DROP: 1 })],
  ],
  [
    "an exception, for its own effect only",
    { match: { delete: "**" }, except: { delete: ["dist", "**/*.log"] } },
    ["rm -r dist src", "rm dist; rm a", "rm *", "rm a.lo?"],
    ["rm -r dist", "rm a/*.log", "find . -name '*.log' -delete"],
  ],
  [
    "an exception for a program",
    { match: { write: "*.lock" }, except: { run: "touch" } },
    ["touch a; echo > a.lock"],
    ["touch a.lock"],
  ],
  ["a whole folder", { match: { delete: "**", recursive: true } }, ["rm -r a", "find a -delete"], ["rm a/*"]],
  ["the folder of a program", { match: { run: "make", cwd: "db/**" } }, ["cd db && make"], ["make db"]],
  ["a branch", { match: { run: "make", branch: "main" } }, ["make"], ["git switch -c a && make"]],
  [
    "what is pushed",
    { match: { run: "git push", pushes: "main" } },
    ["git push o a:main"],
    ["git push o main:a"],
  ],
  ["a new file", { match: { write: "db/*", exists: false } }, [write("db/2.sql")], [write("db/1.sql")]],
  [
    "a whole folder",
    { match: { wipes: "db" } },
    ["rm -r db", "rm db/*", "mv db old", "rm -r d*", "rm -r .", "find db -mindepth 1 -delete"],
    [
      "rm db/1.sql",
      "rm db/*.sql",
      "rm -r db/*/old",
      "find db -name '*.sql' -delete",
      "find db -mtime +9 -delete",
    ],
  ],
  [
    "a scratch repository",
    { match: { run: "git", scratch: false } },
    ["git gc", "cd /tmp && git gc", "git -C /tmp/a --git-dir /repo/.git gc", "git worktree add /tmp/a"],
    ["git -C /tmp/a gc", "cd $(mktemp -d) && git gc", "git --git-dir=/tmp/a/.git --work-tree=/tmp/a gc"],
  ],
  [
    "values that are shown",
    { match: { read: "*.ini", reveals: true } },
    ["cat a.ini", "cp a.ini a.txt"],
    ["wc -l < a.ini", "cp a.ini b.ini"],
  ],
  [
    "more matches",
    { match: { write: "a", adds: "^skip: true" } },
    [write("a", "skip: true"), edit("false", "true"), "echo 'skip: true' >> a"],
    [write("a", "b"), edit("hook", "a skip: true"), "echo b >> a"],
  ],
  [
    "fewer matches",
    { match: { modify: "a", removes: "hook" } },
    [write("a", "b"), edit("ok", ""), "rm a"],
    [write("a", "hook"), edit("hook", "first hook"), "echo b >> a"],
  ],
  [
    "the whole file",
    { match: { write: "a", becomes: "\\Askip: true\\nhook$" } },
    [write("a", "skip: true\nhook"), edit("false", "true"), "echo 'skip: true' > a; echo hook >> a"],
    [write("a", "hook"), edit("hook", "skip: true"), "echo b >> a"],
  ],
  [
    "a commit's files",
    { match: { run: "git commit", commits: "db/**" } },
    ["git commit"],
    ["git commit --dry-run"],
  ],
  [
    "a message",
    { match: { run: "git commit", text: "^wip" } },
    ["git commit -m a -m wip"],
    ["git commit -m 'no wip'", "git tag -m wip v1"],
  ],
  ["only operands", { match: { run: "make", only_args: "clean*" } }, ["make clean"], ["make clean all"]],
  [
    "every operand",
    { match: { run: "git push" }, except: { only_args: ["origin", "tmp/*"] } },
    ["git push origin tmp/a main", "git push origin tmp/a $(cat b)", "git push origin tmp/$(cat b)"],
    ["git push", "git push -f origin tmp/a tmp/b"],
  ],
  [
    "a pipe",
    { match: { run: "make", piped_to: "{head,tail}" } },
    ["make 2>&1 | sort | tail", "(cd a; timeout 9 make) |& sudo head"],
    ["make; ls | tail", "tail a | make", "make > log | tail", "ls $(make) | tail", "make | sort"],
  ],
  [
    "the background",
    { match: { run: "make", background: true } },
    ["make &", "sh -c 'nohup make > log &'", "tmux new -d make", "setsid -f make", "wait; make &"],
    ["make", "ls & make", "make & make b & wait", "nohup make"],
  ],
  ["a merged file", { match: { write: "db/*", tracked: true } }, [write("db/1.sql")], [write("db/2.sql")]],
  ["others' work", { match: { run: "rm", loses: "others" } }, ["rm -r db"], ["rm --help"]],
];

const KNOWN = {
  facts: factsFrom(
    {
      branch: "main",
      exists: ["db/1.sql"],
      tracked: ["db/1.sql"],
      commits: ["db/1.sql"],
      loses: "others",
      before: "skip: false\nhook\n",
    },
    TEST_PLACE,
  ),
};

describe.each(TABLE)("%s", (_, rule, stopped, passed) => {
  const set = setWithRules(rule);
  it.each(stopped)("stops %j", (call) => expect(judge(set, call, KNOWN).decision).toBe("deny"));
  it.each(passed)("passes %j", (call) => expect(judge(set, call, KNOWN).decision).toBe("pass"));
});

describe.each(Object.keys(matcherSchema.shape))("the key %s", (key) => {
  const rows = TABLE.filter(([, { match }]) => key in match);

  it("has a stop case", () => {
    expect(rows.flatMap(([, , stopped]) => stopped)).not.toEqual([]);
  });

  it("has a pass case that would be stopped without it", () => {
    const spared = rows.flatMap(([, rule, , passed]) => {
      const others = Object.entries(rule.match).filter(([name]) => name !== key);
      if (others.length === 0) return passed;
      const set = setWithRules({ ...rule, match: Object.fromEntries(others) });
      return passed.filter((call) => judge(set, call, KNOWN).decision === "deny");
    });
    expect(spared).not.toEqual([]);
  });

  it("has a row under Matchers in docs/reference/policies.md", () => {
    const manual = readFileSync(new URL("../../../docs/reference/policies.md", import.meta.url), "utf8");
    const section = manual.split(/^## /m).find((each) => each.startsWith("Matchers\n")) ?? "";
    expect(section.match(/^\|[^|]+/gm)?.join()).toContain(`\`${key}\``);
  });
});

describe("on_unknown", () => {
  const unreadable = { ...shell(""), unreadable: "The arguments were cut short." };

  it.each([
    [{ delete: "src/**" }, 'rm "$(pick)"'],
    [{ run: "git push" }, "$(pick) push"],
    [{ run: "git push" }, "git $(pick)"],
    [{ run: "git push", flags: ["-f"] }, "git push $(pick)"],
    [{ fetch: "example.com" }, 'curl "$(pick)"'],
    [{ write: "a", content: "x" }, "pick > a"],
    [{ run: "git push" }, unreadable],
  ])("decides %j against %j", (match, call) => {
    expect(judge(setWithRules({ match }), call).decision).toBe("pass");
    expect(judge(setWithRules({ match, on_unknown: "ask" }), call)).toMatchObject({
      decision: "ask",
      matches: [{ unresolved: true, detail: expect.any(String) }],
    });
  });

  it.each([
    [{ delete: "src/**" }, 'cat "$(pick)"'],
    [{ run: "git push" }, "git log $(pick)"],
    [{ run: "sed", write: "a" }, 'touch "$(pick)"'],
    [{ tool: "billing/*" }, unreadable],
  ])("leaves %j alone when %j is unresolved in another way", (match, call) => {
    expect(judge(setWithRules({ match, on_unknown: "ask" }), call).decision).toBe("pass");
  });

  it("prefers a certain match to an earlier doubt", () => {
    const set = setWithRules({ match: { delete: "src/**" }, on_unknown: "ask" });
    expect(judge(set, 'rm "$(pick)"; rm src/a').matches).toMatchObject([
      { decision: "deny", fragment: "rm src/a" },
    ]);
  });

  it("does not raise a warning to a stop", () => {
    const set = setWithRules({ match: { delete: "a" }, on_unknown: "ask", decision: "warn" });
    expect(judge(set, 'rm "$(pick)"').decision).toBe("warn");
  });
});
