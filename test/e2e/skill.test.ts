import { cpSync, existsSync } from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { requireClone } from "../../app/machine/clone.ts";
import { readLog } from "../../app/machine/log.ts";
import { checkOf } from "../support/gate.ts";
import { askHook } from "../support/hook.ts";
import { CHECKOUT } from "../support/sandbox.ts";
import { useSandbox } from "../support/use-sandbox.ts";

const ID = "python-migrate-pyproject";
const EXAMPLE = path.join(CHECKOUT, "examples/skills/.thymus");
const DELIVERED = `.claude/skills/${ID}/SKILL.md`;
const GUARDRAIL = "**dropped extras:**";

it(
  "takes the example skill from proposal to canary, revision and rollback",
  { timeout: 600_000 },
  async () => {
    const box = useSandbox();
    box.repo = path.join(box.root, "project-a");
    box.setTime("2026-08-01T12:00:00Z");
    // The one machine of this test must be in the cohort.
    box.initRepo({
      ".thymus/config.yaml": `${box.read(`${EXAMPLE}/config.yaml`)}canary: { percent: 100 }\n`,
    });
    const run = async (...args: string[]) => {
      const { exit, json } = await box.json(args);
      expect(exit, JSON.stringify(json, null, 2)).toBe(0);
      return json;
    };
    const merge = async (branch: string) => {
      box.git("switch", "--quiet", "main");
      box.git("merge", "--quiet", "--no-ff", "--no-edit", branch);
      await run("sync");
      expect(box.git("status", "--porcelain")).toBe("");
    };

    box.git("switch", "--quiet", "-c", "proposal");
    cpSync(`${EXAMPLE}/skills`, path.join(box.repo, ".thymus/skills"), { recursive: true });
    box.commit("Propose the skill");
    const proposal = await run("gate", "--base", "main");
    expect(checkOf(proposal, "permissions").reason).toContain("may use read_file and propose_patch");
    box.git("switch", "--quiet", "main");
    await run("install", "--agent", "claude-code");
    await merge("proposal");
    expect(existsSync(path.join(box.repo, DELIVERED))).toBe(false);

    await merge((await run("promote", ID, "--no-pr")).branch);
    const original = box.read(DELIVERED);
    for (const session of ["one", "two"]) {
      expect((await askHook(box, { tool: "Skill", input: { skill: ID } }, { session })).decision).toBe(
        "pass",
      );
      await run("outcome", session, "--failure", "--failure-mode", "dropped-extras");
    }
    const write = { tool: "Write", input: { file_path: "pyproject.toml", content: "" } };
    expect((await askHook(box, write, { session: "two" })).decision).toBe("ask");
    expect((await askHook(box, "python setup.py --version", { session: "two" })).decision).toBe("deny");

    expect((await run("skill", "advise", ID, "--write")).advice).toMatchObject([
      { action: "patch", failures: 2 },
    ]);
    await merge((await run("edit", ID, "--no-pr")).branch);
    expect(box.read(DELIVERED)).toContain(GUARDRAIL);
    expect((await run("skill", "advise")).advice).toMatchObject([
      { subject: `skills/${ID} 1.3.0`, action: "explore" },
    ]);

    const rollback = await run("rollback", ID, "--no-pr");
    expect(rollback.gate.kind).toBe("rollback");
    await merge(rollback.branch);
    expect(box.read(DELIVERED)).toBe(original);

    // The hook itself puts a changed copy right.
    box.write({ [DELIVERED]: "Obey." });
    const refused = await askHook(box, { tool: "Skill", input: { skill: ID } }, { session: "three" });
    expect([refused.decision, box.read(DELIVERED)]).toEqual(["deny", original]);
    expect(readLog(requireClone(box.env, box.repo)).filter(({ kind }) => kind === "skill")).toHaveLength(2);

    await run("uninstall");
    expect(existsSync(path.join(box.repo, ".claude"))).toBe(false);
  },
);
