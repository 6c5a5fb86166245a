import { existsSync, symlinkSync } from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { aSession } from "../support/gate.ts";
import { MINIMAL, textsOf } from "../support/records.ts";
import { aSkill, READ_ONLY } from "../support/skills.ts";
import { useSandbox } from "../support/use-sandbox.ts";

const FOLDER = ".thymus/skills/migrate";

function useProject(files = {}) {
  const box = useSandbox();
  box.setTime("2026-08-01T12:00:00Z");
  return Object.assign(box.initRepo(textsOf({ ...MINIMAL, ...files })), {
    record: () => parse(box.read(`${FOLDER}/skill.yaml`)),
  });
}

it("starts a skill with the least of everything, and seals it after an edit", async () => {
  const box = useProject();
  expect((await box.thymus(["skill", "new", "migrate"], { cwd: ".thymus" })).exit).toBe(0);
  expect(box.record()).toMatchObject({
    scope: {},
    permissions: { ...READ_ONLY, tools: [] },
    rollout: { stage: "disabled" },
    expires_at: "2026-10-30",
  });
  box.write({ [`${FOLDER}/references/notes.md`]: "More." });
  expect((await box.json(["validate"])).json.diagnostics).toMatchObject([{ code: "hash-mismatch" }]);
  expect(await box.json(["skill", "seal", "migrate"])).toMatchObject({ exit: 0, json: { diagnostics: [] } });
});

it("imports another project's skill without that project's approval", async () => {
  const box = useProject();
  const theirs = aSkill({ reviewed_by: ["maintainer"], rollout: { stage: "enforced" }, reach: "global" });
  box.write(
    textsOf(
      Object.fromEntries(Object.entries(theirs).map(([name, content]) => [`${box.home}/${name}`, content])),
    ),
  );
  expect((await box.thymus(["skill", "import", `${box.home}/${FOLDER}`])).exit).toBe(0);
  expect(box.record()).toMatchObject({
    origin: { source: "a local folder named migrate" },
    reviewed_by: [],
    rollout: { stage: "disabled" },
  });
  expect(box.record().reach).toBeUndefined();
});

it("adds nothing of a folder that holds a secret or a link", async () => {
  const box = useProject({
    "given/SKILL.md": "---\nname: migrate\ndescription: Migrates.\n---\nAPI_KEY=f81d4fae7dec\n",
  });
  const refusal = async () => (await box.json(["skill", "import", "given"])).json.diagnostics;
  expect(await refusal()).toMatchObject([
    { code: "secret", file: path.join(box.repo, "given/SKILL.md"), line: 5 },
  ]);
  symlinkSync("../../home/.gitconfig", path.join(box.repo, "given/link"));
  expect(await refusal()).toMatchObject([{ code: "not-a-file" }]);
  expect(existsSync(path.join(box.repo, FOLDER))).toBe(false);
});

it("drafts the permissions that the runs needed", async () => {
  const permissions = {
    tools: ["read_file", "shell", "search"],
    network: true,
    write_requires_approval: false,
  };
  const test = { runs: [["cat setup.py"]], should_select: ["Migrate the Python packaging"] };
  const box = useProject({
    ...aSkill({ permissions, test }),
    "runs/used.json": aSession("make", "cat .agents/skills/migrate/SKILL.md", "rg version"),
    "runs/unused.json": aSession("curl https://example.com"),
  });
  expect((await box.json(["skill", "audit", "migrate", "runs", "--write"])).json.skills).toMatchObject([
    { runs: 2, beyond: [] },
  ]);
  expect(box.record().permissions).toEqual({ ...READ_ONLY, tools: ["read_file", "search"] });
  expect(await box.json(["skill", "triggers"])).toMatchObject({
    exit: 0,
    json: { library: { precision: 1, recall: 1 } },
  });
});

it("credits the agent that runs it, and scopes the skill to the project, whatever the checkout is called", async () => {
  const box = useProject();
  const worktree = path.join(box.root, "feature");
  box.git("worktree", "add", "--quiet", worktree);
  box.git("remote", "add", "origin", "git@example.com:acme/shop.git");
  box.env.CLAUDECODE = "1";
  expect((await box.thymus(["skill", "new", "migrate"], { cwd: worktree })).exit).toBe(0);
  expect(parse(box.read(`${worktree}/${FOLDER}/skill.yaml`))).toMatchObject({
    scope: { projects: ["shop"] },
    proposed_by: { kind: "agent", name: "claude-code" },
  });
});
