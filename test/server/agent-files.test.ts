import { expect, it } from "vitest";
import { PASSED, useGovernedRepo, WAITING } from "./governed-repo.ts";

it("holds a server for a security owner and annotates it, and voids the approvals when it changes", async () => {
  const { repo, checkOf, verdictOn } = await useGovernedRepo();
  const server = (url) => ({ ".mcp.json": JSON.stringify({ mcpServers: { notes: { url } } }) });
  const pull = repo.propose(server("https://mcp.example.org"));
  pull.review("maintainer");
  expect(await checkOf(pull)).toMatchObject({ conclusion: WAITING, annotations: [{ path: ".mcp.json" }] });
  pull.review("security-owner");
  expect(await verdictOn(pull)).toBe(PASSED);
  pull.push(server("https://mcp.example.net"));
  expect(await verdictOn(pull)).toBe(WAITING);
});

it.each([100_000, 50])(
  "finds a skill below the root behind 300 other files, when GitHub lists %i entries",
  async (most) => {
    const { github, repo, verdictOn } = await useGovernedRepo();
    github.limits.treeEntries = most;
    const noise = Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`.a/${n % 10}/${n}`, "x"]));
    const [hiding, plain] = [
      repo.propose({ ...noise, "web/.claude/skills/a/SKILL.md": "A." }),
      repo.propose(noise),
    ];
    expect([await verdictOn(hiding), await verdictOn(plain)]).toEqual([WAITING, PASSED]);
  },
);
