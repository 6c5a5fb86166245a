import { appendFileSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { planWiring } from "../../app/agents/settings.ts";
import { checkSkills } from "../../app/flows/doctor/doctor-skills.ts";
import { refreshPolicy } from "../../app/flows/enforcement/refresh-policy.ts";
import { chatSkillFile, ensureChatSkill } from "../../app/machine/chat-skill.ts";
import { cloneAt, saveEnrolment } from "../../app/machine/clone.ts";
import { loadUndelivered } from "../../app/machine/undelivered.ts";
import { NOW } from "../support/gate.ts";
import { MINIMAL, textsOf } from "../support/records.ts";
import { aSkill } from "../support/skills.ts";
import { useSandbox } from "../support/use-sandbox.ts";

it("lists the skills, hooks and servers that thymus did not deliver, and none of its own", async () => {
  const text = JSON.stringify({ hooks: { Stop: [{ hooks: [{ command: "./notify" }] }] } });
  const box = useSandbox().initRepo({
    ...textsOf({ ...MINIMAL, ...aSkill({ rollout: { stage: "enforced" } }) }),
    ".agents/skills/notes/SKILL.md": "Notes.",
    ".claude/settings.json": planWiring({ agent: "claude-code", level: "project", path: "", text }, "/state"),
    ".codex/config.toml": '[mcp_servers.docs]\ncommand = "docs"\n',
    ".cursor/mcp.json": "{",
  });
  const clone = cloneAt(path.join(box.root, "state"), {
    root: box.repo,
    gitDir: path.join(box.repo, ".git"),
  });
  saveEnrolment(clone, { root: clone.root, gitDir: clone.gitDir, branch: "main", transport: [], users: [] });
  await refreshPolicy(clone, "sync", NOW);
  symlinkSync("../../.agents/skills/notes", path.join(box.repo, ".claude/skills/notes"));
  const personal = path.join(box.env.HOME, ".claude/skills/mine");
  mkdirSync(personal, { recursive: true });
  writeFileSync(path.join(personal, "SKILL.md"), "Mine.");
  const chatSkill = chatSkillFile("claude-code", box.env);
  ensureChatSkill(chatSkill);
  const projects = { [box.repo]: { mcpServers: { here: {} } }, "/other": { mcpServers: { elsewhere: {} } } };
  writeFileSync(path.join(box.env.HOME, ".claude.json"), JSON.stringify({ projects }));

  expect(loadUndelivered(clone, box.env).map(({ level, kind, name }) => `${level} ${kind} ${name}`)).toEqual([
    "project skill notes",
    "project hook Stop: ./notify",
    "project server docs",
    "user skill mine",
    "user server here",
  ]);
  expect(checkSkills(clone, box.env, NOW).at(-1).children[0]).toMatchObject({
    warning: true,
    hint: 'To govern it, run "thymus skill import .agents/skills/notes".',
  });

  appendFileSync(chatSkill, "Changed.\n");
  expect(loadUndelivered(clone, box.env).map(({ name }) => name)).toContain("thymus-never-again-rule");
});
