/** The keys `text`, `becomes`, `piped_to` and `background`, in the ways that agents spell things. */
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { shellQuote } from "../../../app/core/base/words.ts";
import { TEST_PLACE } from "../../../app/core/effects/call.ts";
import { effectsOf } from "../../../app/core/effects/effects-of.ts";
import { factsFrom } from "../../../app/core/facts/stated.ts";
import { judgeTest } from "../../../app/core/replay/tests.ts";
import { judge, setWithRules, shell, write } from "../../support/policies.ts";

const stating = (before?: string) => ({ facts: factsFrom({ before }, TEST_PLACE) });
const exactly = (text: string) => `\\A${text.replace(/[^\w\s]/g, "\\$&").replaceAll("\n", "\\n")}\\z`;
const lines = fc.array(fc.stringMatching(/^[a-z][a-z $`"'\\*#!-]{0,8}[a-z]$/), {
  minLength: 2,
  maxLength: 4,
});

describe("text", () => {
  const set = setWithRules({ match: { text: "\\AFix\\n\\nBy: me\\z" }, on_unknown: "ask_on_facts" });
  const whole = "Fix\n\nBy: me";

  it.each([
    "git commit -m Fix --message='By: me'",
    "git commit -amFix --trailer By=me",
    "rtk git -C api commit -m $'Fix\\n\\nBy: me'",
    "printf 'Fix\\n\\nBy: me\\n' | git commit --file=-",
    "git commit -F <(printf 'Fix\\n\\nBy: me')",
    "echo Fix > m; echo >> m; echo 'By: me' >> m; git commit -F m; rm m",
    "git tag -a v1 -m Fix -m 'By: me'",
    "git merge topic -m Fix -m 'By: me'",
    "gh pr create --body 'By: me' --title Fix",
    "gh pr create -t Fix -F - <<< 'By: me'",
    "gh issue create -t Fix -b 'By: me'",
    "gh release create v1 --title Fix --notes 'By: me'",
    "gh pr merge 1 --subject Fix --body 'By: me'",
    `gh pr review 1 -c -b '${whole}'`,
    `gh issue close 1 -c '${whole}'`,
    "gh api repos/a/b/pulls -f body='By: me' -f title=Fix -f head=topic",
    `gh api repos/a/b/issues/1/comments --input - <<< '${JSON.stringify({ body: whole })}'`,
    { tool: "mcp__github__create_pull_request", input: { body: "By: me", title: "Fix", head: "topic" } },
    { tool: "mcp__github__push_files", input: { message: whole, files: [{ path: "a", content: "b" }] } },
    { tool: "mcp__gitlab__create_merge_request", input: { title: "Fix", description: "By: me" } },
    { tool: "mcp__git__git_commit", input: { message: whole } },
  ])("reads %j", (call) => expect(judge(set, call).decision).toBe("deny"));

  it.each([
    "git commit -F m",
    "git commit -F - < m",
    "cat m | git commit -F -",
    'git commit -m "$(cat m)"',
    'git commit -m "$(< m)"',
    'M=$(cat m); git commit -m "$M"',
    "gh pr comment 1 --body-file m",
    "gh api repos/a/b/issues/1/comments -F body=@m",
  ])("takes the file of %j for a fact", (call) => {
    const decisions = [`${whole}\r\n`, "Other", undefined].map(
      (text) => judge(set, call, stating(text)).decision,
    );
    expect(decisions).toEqual(["deny", "pass", "ask"]);
  });

  it.each([
    "git commit",
    "git commit --amend --no-edit",
    "git commit --fixup HEAD",
    'git commit -m "$(describe)"',
    'git commit -m "$(head -1 m)"',
    "describe > m && git commit -F m",
    "gh pr create --fill",
    "git commit -m REDACTED",
  ])("does not know the message of %j", (call) =>
    expect(judge(set, call, stating(whole)).decision).toBe("ask"),
  );

  it.each([
    "git tag v1",
    "git stash -m Fix -m 'By: me'",
    "gh pr edit 1 --add-label bug",
    "gh pr review 1 --approve",
    "gh api repos/a/b/pulls",
    `echo '${whole}'`,
    write("a", whole),
    { tool: "mcp__chat__send", input: { message: whole } },
  ])("finds none in %j", (call) => expect(judge(set, call).decision).toBe("pass"));

  it("finds what the known part of a message holds", () => {
    const signed = setWithRules({ match: { text: "^Signed-off-by: " } });
    for (const call of ['git commit -s -m "$(describe)"', "git commit -F m --signoff"])
      expect(judge(signed, call).decision).toBe("deny");
  });

  it("is the same however it is given", () => {
    fc.assert(
      fc.property(lines, (paragraphs) => {
        const text = paragraphs.join("\n\n");
        const rule = setWithRules({ match: { text: exactly(text) } });
        const spellings = [
          `git commit ${paragraphs.map((each) => `-m ${shellQuote(each)}`).join(" ")}`,
          `git commit -F - <<'EOF'\n${text}\nEOF`,
          `git commit -m "$(cat <<'EOF'\n${text}\nEOF\n)"`,
          `cat > /tmp/m <<'EOF'\n${text}\nEOF\ngh pr comment --body "$(cat /tmp/m)"`,
          [{ write: "/tmp/m", content: text }, "git commit -F /tmp/m"],
        ];
        expect(spellings.filter((test) => judgeTest(rule, test).decision !== "deny")).toEqual([]);
      }),
      { numRuns: 40 },
    );
  });
});

describe("becomes", () => {
  it("is the same for every tool that makes the change", () => {
    fc.assert(
      fc.property(lines, (added) => {
        const [first, ...rest] = added;
        const tail = `${rest.join("\n")}\n`;
        const text = `${first}\nKEEP\n${tail}`;
        const set = setWithRules({ match: { becomes: exactly(text) } });
        const edits = [
          { old_string: "OLD", new_string: first },
          { old_string: "KEEP\n", new_string: `KEEP\n${tail}` },
        ];
        const hunk = ["-OLD", `+${first}`, " KEEP", ...rest.map((line) => `+${line}`)].join("\n");
        const calls = [
          write("a", text),
          { tool: "MultiEdit", input: { file_path: "a", edits } },
          {
            tool: "apply_patch",
            input: { patch: `*** Begin Patch\n*** Update File: a\n@@\n${hunk}\n*** End Patch` },
          },
          shell(`printf '%s\\nKEEP\\n' ${shellQuote(first)} > a; cat >> a <<'EOF'\n${tail}EOF`),
        ];
        expect(
          calls.filter((call) => judge(set, call, stating("OLD\r\nKEEP\r\n")).decision !== "deny"),
        ).toEqual([]);
        expect(judge(set, calls[1], stating("OLD\nKEEP\nMORE\n")).decision).toBe("pass");
      }),
      { numRuns: 40 },
    );
  });

  const set = setWithRules({ match: { write: "a", becomes: "x" }, on_unknown: "ask_on_facts" });

  it.each([
    "sed -i s/y/x/ a",
    "generate > a",
    "echo x > a; sed -i s/x/y/ *",
    { tool: "Edit", input: { file_path: "a", old_string: "absent", new_string: "x" } },
  ])("is unknown after %j", (call) => expect(judge(set, call, stating("y")).decision).toBe("ask"));

  it("follows a file that a transcript shows whole, until a formatter runs", () => {
    const steps = [{ write: "a", content: "x y" }, "echo z >> a"];
    expect(judgeTest(set, steps).decision).toBe("deny");
    expect(judgeTest(set, steps.toSpliced(1, 0, "prettier --write .")).decision).toBe("ask");
  });
});

it("a program is piped into exactly the later stages of its pipelines", () => {
  const stage = fc.constantFrom("a", "b", "c", "d");
  fc.assert(
    fc.property(fc.array(fc.array(stage, { minLength: 1, maxLength: 5 }), { minLength: 1 }), (pipelines) => {
      const command = `{ ${pipelines.map((stages) => stages.join(" | ")).join(" && ")}; } | last`;
      const runs = effectsOf(shell(command), TEST_PLACE).filter(({ kind }) => kind === "run");
      const expected = pipelines.flatMap((stages) =>
        stages.map((_, at) => new Set([...stages.slice(at + 1), "last"])),
      );
      expect(runs.slice(0, -1).map(({ pipedTo }) => new Set(pipedTo))).toEqual(expected);
    }),
  );
});

it("a program is in the background if its list ends in & and no wait follows", () => {
  const job = fc.record({
    list: fc.constantFrom("a", "a | a", "a && a", "{ a; a; }", "(a || a)"),
    end: fc.constantFrom(" &", ";", "\n", " & wait;", "; wait;"),
  });
  fc.assert(
    fc.property(fc.array(job), (jobs) => {
      const command = jobs.map(({ list, end }) => list + end).join(" ");
      const runs = effectsOf(shell(command), TEST_PLACE).filter(({ program }) => program === "a");
      const waited = jobs.findLastIndex(({ end }) => end.includes("wait"));
      const expected = jobs.flatMap(({ list, end }, at) =>
        list.match(/a/g).map(() => end === " &" && at > waited),
      );
      expect(runs.map(({ background }) => background === true)).toEqual(expected);
    }),
  );
});

it.each([
  { match: { write: "a", commits: "a" } },
  { match: { run: "git add", commits: "a" } },
  { match: { write: "a", text: "a" } },
  { match: { delete: "a", becomes: "a" } },
  { match: { run: "make", piped_to: "tail -5" } },
  { match: { write: "a" }, requires: { match: { run: "cat" }, same_path: true } },
  { event: "finish", match: { write: "a" }, requires: { match: { read: "a" }, same_path: true } },
])("validate refuses %j", (rule) => expect(() => setWithRules(rule)).toThrow(/never-matches|bad-/));
