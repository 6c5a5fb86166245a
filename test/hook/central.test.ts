/** A machine that follows a central repository. */
import { existsSync, renameSync, symlinkSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { skillFiles } from "../support/gate.ts";
import { askHook, claudePayload, runHook } from "../support/hook.ts";
import { aPolicy, MINIMAL, textsOf } from "../support/records.ts";
import { aSkill } from "../support/skills.ts";
import { useSandbox } from "../support/use-sandbox.ts";
import { aRule, FORCE, POLICY, policyFile, useProject } from "./machine.ts";

const URL = "https://git.example.com/example-org/policies.git";
const CONFIG = ".thymus/config.yaml";
const extending = (fields = {}) => ({ [CONFIG]: { format: 1, extends: URL, ...fields } });

/** The user's own Git settings lead the URL to a folder, so nothing leaves this machine. */
function useOrganisation(own: object, shared: object = {}) {
  const central = useSandbox().initRepo(
    textsOf({ ...MINIMAL, [POLICY]: aPolicy({ reach: "global" }), ...shared }),
  );
  const project = useProject(own);
  project.git("config", "--global", `url.${central.root}/absent/.insteadOf`, "https://git.example.com/");
  project.git("config", "--global", `url.${central.repo}.insteadOf`, URL);
  const install = () => project.thymus(["install", "--agent", "claude-code"]);
  const decision = async (command = FORCE) => (await askHook(project, command)).decision;
  return { central, project, install, decision };
}

test("a source never reached is an error, and one that goes away keeps its last good copy", async () => {
  const { central, project, install, decision } = useOrganisation(extending());
  const away = `${central.repo}.away`;
  const loud = expect.stringContaining("NONE of its policies applies");
  expect(await project.thymus(["explain", FORCE])).toMatchObject({ exit: 2, stderr: loud });
  expect(await project.thymus(["replay", "."])).toMatchObject({ exit: 2, stderr: loud });

  renameSync(central.repo, away);
  expect(await install()).toMatchObject({ exit: 2, stderr: loud });
  expect(project.clone()).toBeUndefined();

  project.merge({ [CONFIG]: { format: 1 } });
  await install();
  project.merge(extending());
  expect(await project.thymus(["sync"])).toMatchObject({ exit: 2, stdout: loud });
  expect(await install()).toMatchObject({ exit: 2, stdout: loud });
  expect((await runHook(project, claudePayload(project, "SessionStart"))).reply.systemMessage).toEqual(loud);
  expect(await project.thymus(["doctor"])).toMatchObject({
    exit: 1,
    stdout: expect.stringContaining("never been read"),
  });

  expect(await decision("ls")).toBe("deny");

  renameSync(away, central.repo);
  const commit = central.git("rev-parse", "HEAD");
  expect(await project.json(["sync"])).toMatchObject({ exit: 0, json: { central: { source: URL, commit } } });
  expect((await project.json(["explain", FORCE])).json.matches).toMatchObject([
    { central: URL, file: POLICY },
  ]);

  central.commit("Break it", { [POLICY]: "rules: [" });
  expect(await project.thymus(["sync"])).toMatchObject({
    exit: 1,
    stdout: expect.stringContaining("last good rules"),
  });
  renameSync(central.repo, away);
  expect(await project.thymus(["sync"])).toMatchObject({
    exit: 1,
    stdout: expect.stringContaining("last copy stays"),
  });
  expect(await decision()).toBe("deny");

  project.merge(extending({ extends: "https://git.example.com/example-org/missing.git" }));
  expect(await project.thymus(["sync"])).toMatchObject({
    exit: 1,
    stdout: expect.stringContaining("meanwhile"),
  });
  expect(await decision()).toBe("deny");

  project.merge({ [CONFIG]: { format: 1 } });
  expect(await project.thymus(["sync"])).toMatchObject({ exit: 0 });
  expect(await decision()).toBe("pass");
});

test("a project's own policies outlast their removal until the central ones are read", async () => {
  const { central, project, install, decision } = useOrganisation(
    policyFile("no-curl", { rules: [aRule({ match: { run: "curl" } })] }),
  );
  await install();
  renameSync(central.repo, `${central.repo}.away`);
  project.merge({ ...extending(), ".thymus/policies/no-curl.yaml": null });
  for (const command of ["sync", "install"]) {
    expect((await project.thymus([command])).stdout).toContain("stays in force: policies/no-curl");
  }
  expect([await decision("curl example.com"), await decision("ls")]).toEqual(["deny", "pass"]);

  renameSync(`${central.repo}.away`, central.repo);
  await project.thymus(["sync"]);
  expect([await decision("curl example.com"), await decision()]).toEqual(["pass", "deny"]);
});

test("a first install that is refused leaves no skill behind", async () => {
  const { central, project, install } = useOrganisation({
    ...extending(),
    ...aSkill({ rollout: { stage: "enforced" } }),
  });
  renameSync(central.repo, `${central.repo}.away`);
  expect((await install()).exit).toBe(2);
  expect(existsSync(path.join(project.repo, ".claude/skills/migrate"))).toBe(false);
});

test("only the merged config says what is followed", async () => {
  const { project, install, decision } = useOrganisation({});
  project.commit("Not pushed", textsOf(extending()));
  await install();
  expect(await decision()).toBe("pass");
  expect((await project.thymus(["explain", FORCE])).stderr).toContain('Once "extends" is merged');

  project.merge({});
  await project.thymus(["sync"]);
  project.write(textsOf({ [CONFIG]: { format: 1 } }));
  expect(await project.thymus(["explain", FORCE])).toMatchObject({ exit: 1, stderr: "" });
});

test("neither a try nor the project's words hide a call, and an exception lapses with no sync", async () => {
  const own = extending({ programs: { cat: { operands: ["data"] } } });
  const { central, project, install, decision } = useOrganisation(
    own,
    policyFile("no-env", { reach: "global", rules: [aRule({ match: { read: ".env" } })] }),
  );
  const exception = {
    exception_id: "import",
    project: `${path.basename(project.root)}/remote`,
    control: "policies/no-force-push",
    owner: "maintainer",
    reason: "An import.",
    expires_at: "2026-08-01",
  };
  central.commit("Excuse it", textsOf({ ".thymus/exceptions/import.yaml": exception }));
  project.setTime("2026-08-01T23:58:00Z");
  await install();
  project.write({
    ".env": "",
    ...textsOf({
      "no-env.yaml": aPolicy({
        policy_id: "no-env",
        rules: [aRule({ match: { run: "ls" } })],
        tests: { stop: ["ls"] },
      }),
    }),
  });
  symlinkSync(".env", path.join(project.repo, "settings"));
  expect(await project.thymus(["try", "no-env.yaml", "--for", "1h"])).toMatchObject({ exit: 0 });
  expect([await decision("cat settings"), await decision()]).toEqual(["deny", "pass"]);

  project.setTime("2026-08-02T00:01:00Z");
  expect(await decision()).toBe("deny");
});

test("a central skill is delivered only while the project has approved its hash, and status shows both layers", async () => {
  const skill = (body: string) =>
    skillFiles(
      { reach: "global", scope: {}, expires_at: "2999-01-01", rollout: { stage: "enforced" } },
      { body },
    );
  const hash = skill("One.")[".thymus/skills/migrate/skill.yaml"].content_hash;
  const { central, project, install } = useOrganisation(extending(), skill("One."));
  const delivered = () => existsSync(path.join(project.repo, ".claude/skills/migrate/SKILL.md"));
  await install();
  expect(delivered()).toBe(false);
  const status = JSON.stringify((await project.json(["status"])).json);
  expect(status).toContain(hash);
  expect(status).toContain("central/policies/no-force-push");

  project.merge(extending({ approved_skills: { migrate: hash } }));
  expect(await project.thymus(["sync"])).toMatchObject({ exit: 0 });
  expect(delivered()).toBe(true);

  central.commit("Change the skill", textsOf(skill("Two.")));
  expect(await project.thymus(["sync"])).toMatchObject({
    exit: 1,
    stdout: expect.stringContaining("withheld"),
  });
  expect(delivered()).toBe(false);
});

test("a mistake in the merged config does not free a new machine from the central policies", async () => {
  const { install, decision } = useOrganisation(extending({ rolls: {} }));
  await install();
  expect(await decision()).toBe("deny");
});

test("the project's words do not widen a central skill's permissions", async () => {
  const skill = aSkill({ reach: "global", expires_at: "2999-01-01", rollout: { stage: "enforced" } });
  const { project, install, decision } = useOrganisation(
    extending({
      approved_skills: { migrate: skill[".thymus/skills/migrate/skill.yaml"].content_hash },
      tools: { read_file: ["deploy"] },
    }),
    skill,
  );
  const call = (tool_name: string, tool_input: object) =>
    runHook(project, claudePayload(project, "PreToolUse", { tool_name, tool_input }));
  await install();
  expect(await decision("make")).toBe("pass");
  expect(await call("Skill", { skill: "migrate" })).toMatchObject({ decision: "pass" });
  expect(await call("Read", { file_path: "a.txt" })).toMatchObject({ decision: "pass" });
  expect(await call("deploy", { path: "a.txt" })).toMatchObject({
    decision: "deny",
    reason: expect.stringContaining("may not use deploy"),
  });
});

test("only the central identities put a user in a central cohort", async () => {
  const identities = { "dev@example.com": "pilot" };
  const rollout = { stage: "enforced", scope: { users: ["pilot"] } };
  const skill = aSkill({ reach: "global", expires_at: "2999-01-01", rollout });
  const approved_skills = { migrate: skill[".thymus/skills/migrate/skill.yaml"].content_hash };
  const { central, project, install, decision } = useOrganisation(
    {
      ...extending({ identities, approved_skills }),
      ...policyFile("own", { rules: [aRule({ match: { run: "ls" } })], rollout }),
    },
    { [POLICY]: aPolicy({ reach: "global", rollout }), ...skill },
  );
  const delivered = () => existsSync(path.join(project.repo, ".claude/skills/migrate/SKILL.md"));
  await install();
  expect([await decision("ls"), await decision(), delivered()]).toEqual(["deny", "pass", false]);

  central.commit("Name the pilot", textsOf({ [CONFIG]: { format: 1, identities } }));
  await project.thymus(["sync"]);
  expect([await decision(), delivered()]).toEqual(["deny", true]);
});
