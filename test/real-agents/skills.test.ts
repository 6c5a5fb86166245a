import { existsSync } from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { MINIMAL, textsOf } from "../support/records.ts";
import { aSkill } from "../support/skills.ts";
import { useSandbox } from "../support/use-sandbox.ts";
import { CLIENTS } from "./clients.ts";
import { configure, drive } from "./drive.ts";
import { useScriptedModel } from "./scripted-model.ts";

const id = "quokka-packaging";
const body = "Start with the quokka manifest.";

const LOADS = {
  "claude-code": { name: "Skill", input: { skill: id } },
  codex: CLIENTS.codex.shell(`cat .agents/skills/${id}/SKILL.md`),
  "gemini-cli": { name: "activate_skill", input: { name: id } },
  copilot: { name: "skill", input: { skill: id } },
};

it.each(Object.entries(CLIENTS))(
  "%s is offered a merged skill, is held to it, and loses it",
  async (name, client) => {
    const box = useSandbox().initRepo(textsOf(MINIMAL));
    box.commit(
      "Add the skill",
      textsOf(aSkill({ id, body, rollout: { stage: "canary", scope: { until: "2099-01-01" } } })),
    );
    const model = await useScriptedModel([
      client.shell("touch before"),
      LOADS[name],
      client.shell("touch during"),
    ]);
    configure(box, client, model);
    expect((await box.thymus(["install", "--agent", name, "--yes"])).exit).toBe(0);

    const { exit, output } = await drive(box, client, model);
    expect(exit, output).toBe(0);
    expect(model.requests[0].includes(id), "offered").toBe(true);
    expect(
      [model.requests[0], model.requests.at(-1)].map((request) => request.includes(body)),
      output,
    ).toEqual([false, true]);
    expect(model.requests.at(-1).includes("This skill may not use shell"), output).toBe(true);
    expect(box.git("status", "--porcelain")).toBe("?? before");
    const { json } = await box.json(["skill", "audit"]);
    expect(json.skills).toMatchObject([{ runs: 1, used: { tools: { shell: 1 } }, beyond: ["shell"] }]);

    box.git("revert", "--no-edit", "HEAD");
    expect((await box.thymus(["sync"])).exit).toBe(0);
    Object.assign(model, { script: [client.shell("touch after")], requests: [] });
    await drive(box, client, model);
    expect(
      model.requests.some((request) => request.includes(id)),
      "still offered",
    ).toBe(false);
    expect(existsSync(path.join(box.repo, "after"))).toBe(true);
  },
);
