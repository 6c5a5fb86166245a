/** Held-out cases that are kept in a repository. */
import { mkdirSync, readdirSync } from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { aPolicy, MINIMAL, textsOf } from "../support/records.ts";
import { useSandbox } from "../support/use-sandbox.ts";

const URL = "https://git.example.com/example-org/cases.git";
const CASES = { format: 1, constraint_id: "keep-history", stop: ["git push -f", "git push origin +hidden"] };

/** The user's own Git settings lead the URL to a folder, so nothing leaves this machine. */
function useCases(cases: object = CASES) {
  const keeper = useSandbox().initRepo(textsOf({ "git/push.yaml": cases }));
  const box = useSandbox().initRepo(
    textsOf({ ...MINIMAL, ".thymus/policies/no-force-push.yaml": aPolicy() }),
  );
  box.git("clone", "--bare", keeper.repo, "../cases.git");
  box.git("config", "--global", `url.${box.root}/.insteadOf`, "https://git.example.com/example-org/");
  box.env.GIT_ALLOW_PROTOCOL = "file";
  box.env.TMPDIR = path.join(box.root, "tmp");
  mkdirSync(box.env.TMPDIR);
  const leftBehind = () => readdirSync(box.env.TMPDIR).filter((name) => name.startsWith("thymus"));
  return { box, leftBehind };
}

it.each(["../cases.git", URL])(
  "judges by %s, shows only counts and leaves nothing behind",
  async (source) => {
    const { box, leftBehind } = useCases();
    const ran = await box.thymus(["test", "--held-out", source]);
    expect(ran).toMatchObject({ exit: 1, stdout: expect.stringContaining("1 of 2 cases") });
    expect(ran.stdout + ran.stderr).not.toContain("hidden");
    expect(leftBehind()).toEqual([]);
  },
);

it("the gate neither names nor quotes a fetched file that it cannot read", async () => {
  const { box, leftBehind } = useCases({ ...CASES, hidden: true });
  const { exit, stderr } = await box.thymus(["gate", "--base", "main", "--held-out", URL]);
  expect([exit, stderr]).toEqual([2, expect.stringContaining("1 file of held-out cases cannot be read")]);
  expect(stderr).not.toMatch(/hidden|push\.yaml/);
  expect(leftBehind()).toEqual([]);
});

it.each([
  [["test", "--held-out", URL.replace("cases", "missing")], "git clone failed"],
  [["test", "--held-out", "../empty.git"], "has no default branch"],
  [["test", "--held-out", "file:///no-such-folder/cases.git"], "https:// or SSH"],
  [["test", "--held-out", URL.replace("//", "//user:hidden@")], "no password"],
  [["audit", "--offline", "--held-out", URL], "leave out --offline"],
])("refuses %j", async (args, reason) => {
  const { box, leftBehind } = useCases();
  box.git("init", "--bare", "../empty.git");
  const ran = await box.thymus(args);
  expect(ran).toMatchObject({ exit: 2, stderr: expect.stringContaining(reason) });
  expect(ran.stderr).not.toContain("hidden");
  expect(leftBehind()).toEqual([]);
});
