import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { ran, refused, sessionIn } from "../support/corrected.ts";
import { MINIMAL, textsOf } from "../support/records.ts";
import type { Sandbox } from "../support/sandbox.ts";
import { jsonl } from "../support/sessions.ts";
import { hasTmux, inTerminal, useTerminal } from "../support/terminal.ts";
import { useSandbox } from "../support/use-sandbox.ts";

const INSTRUCTIONS = [
  "Never edit `vendor/`.",
  "Keep functions small.",
  "Run `make lint` and `make test` before committing.",
  "Run `make docs` before finishing.",
  "Never commit to main.",
  "Never use `console.log`.",
  "Never use `any`.",
];

function project(records: Record<string, string> = {}) {
  const box = useSandbox().initRepo({
    ...records,
    "AGENTS.md": INSTRUCTIONS.map((line) => `- ${line}\n`).join(""),
  });
  const sessions = [
    [...refused("npm run e2e | tail", "too slow for my laptop"), ...ran("echo x > vendor/a.js")],
    refused("cd web && npm run e2e", "don't \u001b[2Jrun that"),
    [...refused("npm run e2e"), ...ran("make lint | tail"), ...ran("make test"), ...ran("git commit -m x")],
  ];
  for (const [n, rows] of sessions.entries()) {
    box.write({
      [path.join(box.home, `.claude/projects/repo/s${n}.jsonl`)]: jsonl(sessionIn(box.repo, `s${n}`, rows)),
    });
  }
  return box;
}

const listed = async (box: Sandbox) => (await box.json(["suggest"])).json.suggestions;

describe("suggest", () => {
  it("works before init, best first, and writes nothing", async () => {
    const box = project();
    const files = () => readdirSync(box.root, { recursive: true }).sort();
    const before = files();
    const suggestions = await listed(box);
    expect(suggestions.slice(0, 2)).toMatchObject([
      { source: "corrections", sentence: "Avoid running `npm run e2e`.", sessions: 3, enforceable: true },
      { source: "instructions", where: "AGENTS.md:1", sessions: 1, covered_by: [] },
    ]);
    expect(suggestions.find(({ where }) => where === "AGENTS.md:3").sessions).toBe(0);
    expect(suggestions.at(-1)).toMatchObject({ where: "AGENTS.md:2", enforceable: false });

    const { stdout, exit } = await box.thymus(["suggest"]);
    expect(exit).toBe(0);
    expect(stdout).toMatch(
      /too slow for my laptop[^]*broken in 1 of 3 sessions[^]*1 line needs judgement[^]*thymus init/,
    );
    expect(stdout).not.toContain("\u001b");
    expect(files()).toEqual(before);
  });

  it("tells a newcomer where it looked and what to do next", async () => {
    const box = useSandbox().initRepo({ "README.md": "A shop." });
    expect(await box.thymus(["suggest"])).toMatchObject({
      exit: 0,
      stdout: expect.stringMatching(/sessions[^]*AGENTS\.md[^]*deny lists[^]*suggest PATH[^]*thymus init/),
    });
    box.write({ "AGENTS.md": "Keep functions small." });
    expect((await box.thymus(["suggest"])).stdout).toMatch(/none by itself: 1 line needs[^]*--with AGENT/);
  });

  it("counts what was refused at times but mostly let run, and lists it with --all", async () => {
    const box = useSandbox().initRepo({ "README.md": "A shop." });
    for (let n = 0; n < 7; n++) {
      box.write({
        [`runs/${n}.jsonl`]: jsonl(sessionIn(box.repo, `s${n}`, (n < 3 ? refused : ran)("make deploy"))),
      });
    }
    expect((await box.thymus(["suggest", "runs"])).stdout).toMatch(
      /1 kind of call was[^]*no rule to suggest/,
    );
    expect((await box.thymus(["suggest", "runs", "--all"])).stdout).toMatch(/make deploy[^]*propose sug-/);
  });

  it("names and skips an unreadable transcript, and exits 2 only if nothing else was read", async () => {
    const box = project();
    box.write({ "broken.jsonl": "not a transcript" });
    const some = await box.thymus(["suggest", "broken.jsonl", path.join(box.home, ".claude/projects")]);
    expect(some).toMatchObject({
      exit: 0,
      stdout: expect.stringMatching(/Skipped broken\.jsonl[^]*Read 3 sessions/),
    });
    expect((await box.thymus(["suggest", "broken.jsonl"])).exit).toBe(2);
  });

  it.skipIf(!hasTmux)("shows its progress in a terminal, and offers no draft before init", async () => {
    const box = project();
    const log = path.join(box.root, "screen.log");
    const terminal = useTerminal(box, ["sh", "-c", 'read go; exec "$@"', "sh", ...box.cli, "suggest"]);
    terminal.record(log);
    terminal.press("Enter");
    await terminal.seen(/thymus init[^]*exit=0/);
    expect(readFileSync(log, "utf8")).toContain("Reading 2 of 3");
  });

  it("reads nested files and a linked one once, but no sample and nothing outside the checkout", async () => {
    const box = useSandbox().initRepo({
      "AGENTS.md": "Never run yarn.",
      "web/CLAUDE.md": "Never run npm.",
      ".cursor/rules/git.mdc": "Never amend.",
      "test/fixtures/AGENTS.md": "Never run cargo.",
    });
    box.write({ [path.join(box.home, "private.md")]: "Never run pip." });
    symlinkSync("AGENTS.md", path.join(box.repo, "CLAUDE.md"));
    symlinkSync(path.join(box.home, "private.md"), path.join(box.repo, "GEMINI.md"));
    expect((await listed(box)).map(({ where }) => where).sort()).toEqual([
      ".cursor/rules/git.mdc:1",
      "AGENTS.md:1",
      "web/CLAUDE.md:1",
    ]);
  });
});

describe("propose SUGGESTION", () => {
  it("takes each draft through the gate, without the person's words, and a merged one is covered", async () => {
    const box = project(textsOf(MINIMAL));
    const drafted = (await listed(box)).filter(({ rules }) => rules);
    expect(drafted).toHaveLength(6);
    const branches = [];
    for (const { id } of drafted) {
      const { json, exit } = await box.json(["propose", id, "--no-pr"]);
      expect(exit, JSON.stringify(json)).toBe(0);
      branches.push(json.branch);
    }
    expect(box.git("show", branches[0])).toContain("npm run e2e");
    expect(box.git("show", branches[0])).not.toContain("laptop");
    box.git("merge", "--ff-only", branches[0]);
    const covered = (await listed(box)).filter(({ covered_by }) => covered_by.length > 0);
    expect(covered).toMatchObject([{ id: drafted[0].id }]);
  });

  it("leaves a line with no draft to a drafter, and refuses an unknown id", async () => {
    const box = project(textsOf(MINIMAL));
    const { id } = (await listed(box)).find(({ where }) => where === "AGENTS.md:7");
    expect((await box.json(["propose", id, "--no-pr"])).json.answer).toBe("person_must_decide");
    expect((await box.thymus(["propose", id, "--brief", "drafter"])).stdout).toContain("Never use `any`.");
    expect(await box.thymus(["propose", "sug-000000"])).toMatchObject({
      exit: 2,
      stderr: expect.stringContaining("no suggestion"),
    });
  });

  it.skipIf(!hasTmux)("is offered at once in a terminal", async () => {
    const box = project(textsOf(MINIMAL));
    const screen = await inTerminal(
      box,
      ["suggest"],
      [
        ["Draft a policy", "Down", "Enter"],
        ["Commit this on a new branch", "Enter"],
      ],
    );
    expect(screen).toMatch(/run: npm run e2e[^]*Passed/);
    expect(box.git("branch")).toContain("rule-avoid-running-npm-run-e2e");
  });
});
