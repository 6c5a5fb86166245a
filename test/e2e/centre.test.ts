/** A central repository and its projects as people use them: the built commands, the hook and plain Git. */
import { readdirSync, renameSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { askHook } from "../support/hook.ts";
import { aPolicy, MINIMAL, textsOf } from "../support/records.ts";
import { aSkill, skillOf } from "../support/skills.ts";
import { useSandbox } from "../support/use-sandbox.ts";

const CENTRE = "example-org/policies";
const CONFIG = ".thymus/config.yaml";
const POLICY = ".thymus/policies/no-force-push.yaml";
const FORCE = "git push --force origin main";
const roles = { maintainers: ["maintainer"], security: ["security-owner"] };
const config = (fields = {}) => ({ [CONFIG]: { format: 1, min_version: "0.2.0", roles, ...fields } });

/** Bare repositories in one folder stand for a host. */
function useHost() {
  const box = useSandbox().initRepo();
  function create(name: string, files: object = {}) {
    const remote = path.join(box.root, "example-org", `${name}.git`);
    const cwd = path.join(box.root, name);
    box.git("init", "--quiet", "--bare", remote);
    box.git("clone", "--quiet", remote, cwd);
    const write = (changed: object) =>
      box.write(
        Object.fromEntries(
          Object.entries(textsOf(changed)).map(([file, text]) => [path.join(cwd, file), text]),
        ),
      );
    const git = (...args: string[]) => box.git("-C", cwd, ...args);
    const merge = (changed: object = {}) => {
      write(changed);
      git("add", "--all");
      git("commit", "--quiet", "--allow-empty", "-m", "Change");
      git("push", "--quiet", "origin", "HEAD:main");
    };
    merge(files);
    return {
      cwd,
      remote,
      git,
      write,
      merge,
      read: (file: string) => box.read(path.join(cwd, file)),
      policies: () => readdirSync(path.join(cwd, ".thymus/policies")).map((file) => path.parse(file).name),
      thymus: (...args: string[]) => box.thymus(args, { cwd }),
      json: async (...args: string[]) => (await box.json(args, { cwd })).json,
      ask: (command: string) => askHook(box, command, { cwd }),
    };
  }
  return { box, create };
}

const INSTALL = ["install", "--agent", "claude-code"];

test("the centre's status says who follows, and the true reason for what it cannot read", async () => {
  const { box, create } = useHost();
  const skill = { reach: "global", rollout: { stage: "enforced" } };
  const centre = create("policies", {
    ...MINIMAL,
    ...config({ evidence_from: ["api", "web", "gone"].map((name) => `example-org/${name}`) }),
    [POLICY]: aPolicy({ reach: "global" }),
    ".thymus/policies/forgotten.yaml": aPolicy({ policy_id: "forgotten" }),
    ...aSkill(skill),
  });
  const api = create("api", config({ extends: CENTRE, approved_skills: { migrate: [skillOf(skill).hash] } }));
  const web = create("web", config({ extends: CENTRE }));
  await api.thymus(...INSTALL);
  await api.ask("ls");
  expect(await api.thymus("sync", "--share")).toMatchObject({ exit: 0 });

  const unenrolled = (await centre.thymus("status")).stdout;
  expect(unenrolled).toContain("example-org/api are not counted. This clone is not enrolled");
  expect(unenrolled).not.toContain("thymus/evidence");

  await centre.thymus(...INSTALL);
  expect((await centre.json("status")).projects).toMatchObject([
    { standing: "follows", skills: [{ state: "approved" }], machines: { reporting: 1, current: 1 } },
    { standing: "follows", skills: [{ state: "not_approved" }], machines: null },
    { standing: "unread", reason: expect.stringContaining("could not be fetched") },
  ]);

  web.merge(config());
  centre.merge({ [POLICY]: aPolicy({ reach: "global", rollout: { stage: "shadow" } }) });
  const { stdout } = await centre.thymus("status");
  expect(stdout).toContain("! Find out why example-org/web does not follow");
  expect(stdout).toContain("example-org/api: follows, 0 of 1 reporting machine current");
  expect(stdout).toContain('Without "reach: global", policies/forgotten reaches no project.');

  renameSync(api.remote, `${api.remote}.away`);
  await centre.thymus("status", "--html", path.join(box.root, "site"));
  const page = box.read(path.join(box.root, "site/index.html"));
  expect(page).toMatch(/example-org\/api\s*<p>It could not be fetched, so this is as of the last fetch/);
  expect(page).toContain("Skills approved: migrate 1.0.0.");
  expect(page).toContain("does not follow");
});

test("a skill that a centre imports reaches a project that approves it", async () => {
  const { box, create } = useHost();
  const centre = create("policies", config({ evidence_from: ["example-org/api"] }));
  box.write({
    "notes/SKILL.md": "---\nname: notes\ndescription: Drafts release notes.\n---\nRead the log.\n",
  });
  const { content_hash: hash, path: file } = await centre.json(
    "skill",
    "import",
    path.join(box.repo, "notes"),
  );
  centre.merge({ [file]: `${centre.read(file).replace("disabled", "enforced")}reach: global\n` });
  const api = create("api", config({ extends: CENTRE, approved_skills: { notes: [hash] } }));
  await api.thymus(...INSTALL);
  expect(api.read(".claude/skills/notes/SKILL.md")).toContain("Read the log.");
});

test("a central policy's false block is captured by its event, and its fix proposed, from the project", async () => {
  const { box, create } = useHost();
  const centre = create("policies", { ...MINIMAL, ...config(), [POLICY]: aPolicy({ reach: "global" }) });
  const api = create("api", config({ extends: CENTRE }));
  await api.thymus(...INSTALL);
  const { event } = await api.ask("git push --force origin scratch");
  const tip = centre.git("ls-remote", "origin");

  const captured = await api.json("capture", event!);
  expect(captured).toMatchObject({ outcome: "new", central: { source: CENTRE } });
  const { checkout } = captured.central;
  expect(box.read(path.join(checkout, `.thymus/incidents/${captured.incident_id}.yaml`))).toContain(
    "false_block",
  );
  expect(await api.json("capture", event!)).toMatchObject({ outcome: "known" });

  const { branch } = await api.json("propose", captured.incident_id, "--no-pr");
  expect(box.git("-C", checkout, "diff", "--name-only", "main", branch)).toContain(
    ".thymus/policies/no-force-push",
  );
  expect(api.git("status", "--porcelain")).toBe("");
  expect(centre.git("ls-remote", "origin")).toBe(tip);
});

async function useStarterCentre() {
  const { create } = useHost();
  const centre = create("policies");
  await centre.thymus("init", "--no-github", "--maintainer", "maintainer", "--security", "security-owner");
  const shared = centre.policies().filter((id) => id !== "remote-script");
  const files = shared.map((id) => `.thymus/policies/${id}.yaml`);
  centre.merge(
    Object.fromEntries(
      files.map((file) => [file, centre.read(file).replace("reach: project", "reach: global")]),
    ),
  );
  return { centre, api: create("api") };
}

const INIT = ["init", "--no-github", "--solo", "--maintainer", "maintainer"];

test("init --extends writes only the starters that the centre does not share, so a stop is told once", async () => {
  const { api } = await useStarterCentre();
  const { stdout } = await api.thymus(...INIT, "--extends", CENTRE);
  expect(stdout).toContain('since they lack "reach: global" there: remote-script.');
  expect(api.policies()).toEqual(["remote-script"]);
  expect(await api.thymus("validate")).toMatchObject({ exit: 0 });
  api.merge();
  await api.thymus(...INSTALL);
  const { matches } = await api.json("explain", FORCE);
  expect(matches.filter(({ decision }) => decision === "deny")).toMatchObject([{ central: CENTRE }]);
});

test("init --extends in a project that has the starters removes the copies, and keeps one that was edited", async () => {
  const { api } = await useStarterCentre();
  await api.thymus(...INIT);
  const edited = ".thymus/policies/hook-bypass.yaml";
  api.write({ [edited]: api.read(edited).replace(/decision: \w+/, "decision: warn") });
  expect((await api.json("init", "--no-github", "--extends", CENTRE)).central).toMatchObject({
    twins: ["hook-bypass"],
  });
  expect(api.policies()).toEqual(["hook-bypass", "remote-script"]);
  expect(api.read(CONFIG)).toContain(`extends: ${CENTRE}`);
  expect(await api.thymus("validate")).toMatchObject({ exit: 0 });
  expect(await api.thymus("init", "--extends", "example-org/other")).toMatchObject({ exit: 2 });
});

test("init --extends loses no uncommitted comment in a starter", async () => {
  const { api } = await useStarterCentre();
  await api.thymus(...INIT);
  const starter = ".thymus/policies/hook-bypass.yaml";
  const text = `${api.read(starter)}# Ask the platform team before changing this.\n`;
  api.write({ [starter]: text });
  await api.thymus("init", "--no-github", "--extends", CENTRE);
  expect(api.read(starter)).toBe(text);
});

test("init --extends refuses what is no source, and says so when the centre cannot be read", async () => {
  const api = useHost().create("api");
  for (const source of ["../policies", "example-org/api"])
    expect(await api.thymus(...INIT, "--extends", source)).toMatchObject({ exit: 2 });
  expect(api.git("status", "--porcelain")).toBe("");
  expect((await api.thymus(...INIT, "--extends", CENTRE)).stdout).toContain("So no starter was written.");
});
