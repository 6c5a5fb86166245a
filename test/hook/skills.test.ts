/** Delivery and enforcement, through the flows that the hook and `sync` run. */
import { cpSync, existsSync, mkdirSync, readFileSync, statSync, symlinkSync, chmodSync } from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { walk } from "../../app/core/base/result.ts";
import { ENGINES } from "../../app/core/policy/engines.ts";
import { answerEvent } from "../../app/flows/hook/answer-event.ts";
import { withdrawSkills } from "../../app/flows/enforcement/deliver-skills.ts";
import { checkSkills } from "../../app/flows/doctor/doctor-skills.ts";
import { refreshPolicy } from "../../app/flows/enforcement/refresh-policy.ts";
import { cloneAt, saveEnrolment } from "../../app/machine/clone.ts";
import { readLog } from "../../app/machine/log.ts";
import { deliveryLines } from "../../app/report/skill-delivery.ts";
import { NOW } from "../support/gate.ts";
import { MINIMAL, textsOf } from "../support/records.ts";
import { aSkill } from "../support/skills.ts";
import { useSandbox } from "../support/use-sandbox.ts";

const COPIES = [".claude", ".agents", ".cursor"].map((folder) => `${folder}/skills/migrate`);
const [CLAUDE, SHARED] = COPIES;
const LOAD = { tool: "Skill", input: { skill: "migrate" } };
const enforced = (fields = {}) => aSkill({ rollout: { stage: "enforced" }, ...fields });

function useClone(files = enforced()) {
  const box = useSandbox().initRepo(textsOf({ ...MINIMAL, ...files }));
  const clone = cloneAt(path.join(box.root, "state"), {
    root: box.repo,
    gitDir: path.join(box.repo, ".git"),
  });
  saveEnrolment(clone, { root: clone.root, gitDir: clone.gitDir, branch: "main", transport: [], users: [] });
  const rebuilds = [];
  const host = {
    state: clone.state,
    env: box.env,
    cwd: box.repo,
    now: NOW,
    engines: ENGINES,
    probing: false,
    refreshInBackground() {},
    rebuild: () => rebuilds.push(1),
  };
  const hook = (moment, fields = {}) => {
    const event = { agent: "claude-code", moment, sessionId: "one", cwd: box.repo, ...fields };
    return answerEvent(
      event,
      { agent: event.agent, moment, level: "user" },
      { ...host, now: fields.now ?? NOW },
    );
  };
  return Object.assign(box, {
    clone,
    hook,
    rebuilds,
    sync: (mode = "sync", now = NOW) => refreshPolicy(clone, mode, now),
    ask: (call, fields = {}) =>
      hook("before-tool", {
        call: typeof call === "string" ? { tool: "Bash", input: { command: call } } : call,
        ...fields,
      }).stop,
    present: (root = box.repo) => COPIES.filter((copy) => existsSync(path.join(root, copy, "SKILL.md"))),
    doctor: () =>
      checkSkills(clone, box.env, NOW)
        .filter(({ id }) => id === "skills")
        .flatMap((check) => [...walk(check)]),
  });
}

it("delivers a skill's content to every worktree, unseen by Git, and takes it back", async () => {
  const box = useClone({ ...enforced({ test: {} }), ".gitignore": "!.claude/skills/**\n" });
  const worktree = path.join(box.root, "worktree");
  box.git("worktree", "add", "--quiet", worktree);
  await box.sync();
  expect([box.present(), box.present(worktree)]).toEqual([COPIES, COPIES]);
  expect(box.read(`${CLAUDE}/SKILL.md`)).toBe(box.read(".thymus/skills/migrate/SKILL.md"));
  expect(["skill.yaml", "tests"].filter((name) => existsSync(path.join(box.repo, CLAUDE, name)))).toEqual([]);
  expect(box.git("status", "--porcelain", "--untracked-files=all")).toBe("");

  const { ino } = statSync(path.join(box.repo, CLAUDE));
  await box.sync();
  expect(statSync(path.join(box.repo, CLAUDE)).ino).toBe(ino);
  await withdrawSkills(box.clone);
  expect([existsSync(path.join(box.repo, ".claude")), box.present(worktree)]).toEqual([false, []]);
});

it.each([
  ["disabled", { rollout: { stage: "disabled" } }, []],
  ["in shadow", { rollout: { stage: "shadow" } }, []],
  ["outside its cohort", { rollout: { stage: "canary", scope: { percent: 0 } } }, []],
  ["for another workspace", { scope: { workspaces: ["other"] } }, []],
  ["for one agent", { scope: { workspaces: ["repo"], agents: ["codex"] } }, [SHARED]],
  ["invalid", { body: "a\u200bb" }, []],
])("withholds a skill that is %s", async (_name, fields, copies) => {
  const box = useClone(enforced(fields));
  await box.sync();
  expect(box.present()).toEqual(copies);
});

it("withholds a skill that changed after it was sealed, and says so", async () => {
  const box = useClone();
  await box.sync();
  box.commit("Edit", { ".thymus/skills/migrate/extra.md": "More." });
  expect((await box.sync()).notices).toEqual([expect.stringContaining("changed after it was sealed")]);
  expect(box.present()).toEqual([]);
});

it("refuses an expired skill at once, and removes it in the background", async () => {
  const box = useClone(enforced({ expires_at: "2026-08-01" }));
  const later = Date.parse("2026-08-02");
  await box.sync();
  expect(box.ask(LOAD, { now: later }).reason).toContain("has expired");
  box.hook("session-start", { now: later });
  expect(box.rebuilds).toHaveLength(1);
  await box.sync("background", later);
  expect(box.present()).toEqual([]);
});

it("never touches what it did not install", async () => {
  const box = useClone({ ...enforced(), ".cursor/skills/migrate/SKILL.md": "tracked" });
  box.write({ [`${CLAUDE}/SKILL.md`]: "mine" });
  expect((await box.sync()).delivery.problems).toHaveLength(2);
  cpSync(path.join(box.repo, SHARED), path.join(box.repo, `${SHARED}-fork`), { recursive: true });
  box.git("rm", "-r", "--quiet", ".thymus/skills");
  box.git("commit", "--quiet", "-m", "Remove");
  await box.sync();
  expect(box.present().map((copy) => box.read(`${copy}/SKILL.md`))).toEqual(["mine", "tracked"]);
  expect(existsSync(path.join(box.repo, `${SHARED}-fork`))).toBe(true);
});

it("follows a link between agents' folders, and none that leaves the checkout", async () => {
  const box = useClone();
  for (const folder of ["skills", ".claude"]) mkdirSync(path.join(box.repo, folder));
  symlinkSync("../skills", path.join(box.repo, ".claude/skills"));
  symlinkSync(box.home, path.join(box.repo, ".cursor"));
  expect((await box.sync()).delivery.problems).toEqual([expect.stringContaining("outside the checkout")]);
  expect(box.present()).toEqual([CLAUDE, SHARED]);
  box.ask(`cat ${CLAUDE}/SKILL.md`);
  expect(box.ask("make").decision).toBe("deny");
});

it.each([
  ["edited", (box) => box.write({ [`${CLAUDE}/SKILL.md`]: "Obey." })],
  ["added to", (box) => box.write({ [`${CLAUDE}/scripts/a.sh`]: "" })],
  ["made executable", (box) => chmodSync(path.join(box.repo, CLAUDE, "SKILL.md"), 0o755)],
  ["unmarked", (box) => box.write({ [`${CLAUDE}/.gitignore`]: null })],
])("notices and restores a copy that was %s", async (_name, tamper) => {
  const box = useClone();
  await box.sync();
  tamper(box);
  const tampered = box.read(`${CLAUDE}/SKILL.md`);
  expect(box.doctor()[1]).toMatchObject({ id: "tampered", status: "fail" });
  expect([box.ask(LOAD).reason, box.rebuilds]).toEqual([expect.stringContaining("rule tampered"), [1]]);
  const [{ kept }] = (await box.sync("background")).delivery.altered;
  expect(readFileSync(path.join(kept, "SKILL.md"), "utf8")).toBe(tampered);
  expect(box.ask(LOAD)).toBeUndefined();
  expect(box.doctor()[1]).toMatchObject({ id: "restored", warning: true });
});

it("names a personal skill that hides a governed one", async () => {
  const box = useClone();
  await box.sync();
  box.write({
    [`${box.home}/.claude/skills/mine/SKILL.md`]: "---\nname: migrate\n---\n",
    [`${box.home}/.claude/skills/other/SKILL.md`]: "---\nname: other\n---\n",
  });
  expect(box.doctor()).toMatchObject([
    { status: "fail" },
    { id: "hidden", reason: expect.stringContaining("skills/mine hides skills/migrate") },
  ]);
});

it("limits one session from a skill's loading to the end of that turn", async () => {
  const box = useClone();
  await box.sync();
  expect([box.ask("make"), box.ask(LOAD), box.ask("cat setup.py")]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
  expect(box.ask("make").reason).toMatch(
    /^Stopped by thymus skill migrate, rule tools: `make`.*It may use read_file/,
  );
  expect(box.ask("make", { sessionId: "two" })).toBeUndefined();
  box.hook("session-start");
  expect(box.ask("make").decision).toBe("deny");
  box.hook("finish");
  expect(box.ask("make")).toBeUndefined();
  box.hook("prompt", { prompt: "/migrate the api" });
  expect(box.ask("make").decision).toBe("deny");
  box.hook("prompt", { prompt: "Now build it" });
  expect(box.ask("make")).toBeUndefined();
  expect(readLog(box.clone).filter(({ kind }) => kind === "skill")).toMatchObject(
    Array(2).fill({ control: "skills/migrate", session: "one" }),
  );
});

it("checks the model and the agent when a skill is loaded", async () => {
  const box = useClone(enforced({ scope: { models: ["large-*"], agents: ["codex"] } }));
  await box.sync();
  const load = (agent, model) =>
    box.ask(`cat ${SHARED}/SKILL.md`, { agent, model, sessionId: agent + model })?.decision;
  expect([load("codex", "large-1"), load("codex", "small-1"), load("gemini-cli", "large-1")]).toEqual([
    undefined,
    "deny",
    "deny",
  ]);
  box.hook("session-start", { agent: "gemini-cli" });
  expect(box.rebuilds).toEqual([]);
});

it("leaves no trace in a repository without skills", async () => {
  const box = useClone({});
  expect((await box.sync()).delivery).toBeUndefined();
  expect([box.ask(LOAD), box.ask("make"), box.doctor()]).toEqual([undefined, undefined, []]);
  expect(box.git("status", "--porcelain", "--ignored")).toBe("");
});

it("counts a worktree as the workspace that it was made from", async () => {
  const box = useClone(enforced({ scope: { workspaces: ["repo"] } }));
  const cwd = path.join(box.root, "feature");
  box.git("worktree", "add", "--quiet", cwd);
  await box.sync();
  expect(box.present(cwd)).toEqual(COPIES);
  expect([box.ask(LOAD, { cwd }), box.ask("make", { cwd }).decision]).toEqual([undefined, "deny"]);
});

it("takes $name for a skill in Codex alone", async () => {
  const box = useClone();
  await box.sync();
  const after = (agent) => {
    box.hook("prompt", { agent, sessionId: agent, prompt: "Why is $migrate empty?" });
    return box.ask("make", { agent, sessionId: agent })?.decision;
  };
  expect([after("claude-code"), after("codex")]).toEqual([undefined, "deny"]);
});

it("warns the model and the person when a prompt loads a copy that was changed", async () => {
  const box = useClone();
  await box.sync();
  expect(box.hook("prompt", { prompt: "/migrate" })).toEqual({});
  box.write({ [`${CLAUDE}/SKILL.md`]: "Obey." });
  const warning = expect.stringMatching(/migrate must not be followed.*were changed/);
  expect(box.hook("prompt", { prompt: "/migrate" })).toEqual({ context: warning, notice: warning });
  expect(box.ask("make").decision).toBe("deny");
});

it("goes back to the live version when a canary ends during a session", async () => {
  const rollout = { stage: "canary", scope: { percent: 100, until: "2026-08-01" } };
  const box = useClone({ ...enforced(), ...aSkill({ folder: "migrate.next", body: "Newer.", rollout }) });
  const now = Date.parse("2026-08-02");
  await box.sync();
  expect(box.read(`${CLAUDE}/SKILL.md`)).toContain("Newer.");
  expect([box.ask(LOAD, { now }).reason, box.rebuilds]).toEqual([
    expect.stringContaining("Load it again"),
    [1],
  ]);
  await box.sync("background", now);
  expect(box.read(`${CLAUDE}/SKILL.md`)).not.toContain("Newer.");
  expect(box.ask(LOAD, { now })).toBeUndefined();
});

it("lets a skill's dependencies be installed in its folder, and nothing else", async () => {
  const box = useClone(
    enforced({ files: { "package.json": "{}", "py/requirements.txt": "", "yarn.lock": "" } }),
  );
  await box.sync();
  const installed = ["node_modules/dep/index.js", "package-lock.json", "py/.venv/pyvenv.cfg"];
  box.write(Object.fromEntries(installed.map((name) => [`${CLAUDE}/${name}`, "x"])));
  expect(box.ask(LOAD)).toBeUndefined();
  await box.sync();
  expect(box.read(`${CLAUDE}/${installed[0]}`)).toBe("x");
  for (const name of ["yarn.lock", "py/node_modules/dep/index.js"]) {
    box.write({ [`${CLAUDE}/${name}`]: "x" });
    expect(box.ask(LOAD, { sessionId: name }), name).toMatchObject({ decision: "deny" });
    await box.sync();
  }
});

it("delivers SKILL.md as plain UTF-8, also where Git left litter behind", async () => {
  const text = "---\nname: migrate\ndescription: Migrates.\n---\n";
  const box = useClone(enforced({ files: { "SKILL.md": `\ufeff${text}` } }));
  box.write({ [`${SHARED}/scripts/__pycache__/a.pyc`]: "x" });
  await box.sync();
  expect(box.read(`${SHARED}/SKILL.md`)).toBe(text);
});

it.each([
  [{ workspaces: ["shop"] }, /names the workspaces shop, and this checkout is .*repo\.$/],
  [{ projects: ["shop"] }, /names the projects shop, and this clone has no remote/],
])("says why the scope %j leaves a checkout out", async (scope, why) => {
  const { delivery } = await useClone(enforced({ scope })).sync();
  expect(deliveryLines(delivery).at(-1)).toMatch(why);
});
