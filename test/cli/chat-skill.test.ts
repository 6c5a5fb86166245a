import { existsSync, readdirSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { digestOf } from "../../app/core/base/digest.ts";
import { withBarePath } from "../support/answers.ts";
import { MINIMAL, textsOf } from "../support/records.ts";
import { useSandbox } from "../support/use-sandbox.ts";

function aMachine() {
  const box = useSandbox().initRepo(textsOf(MINIMAL));
  withBarePath(box);
  const skillOf = (folder: string) => path.join(box.home, folder, "skills/thymus-never-again-rule/SKILL.md");
  return { box, claude: skillOf(".claude"), codex: skillOf(".codex") };
}

const INSTALL = ["install", "--agent", "claude-code", "codex"];

describe("the skill that proposes rules from the chat", () => {
  it("is shown before it is written, and leaves with each agent's wiring", async () => {
    const { box, claude, codex } = aMachine();
    const own = path.join(box.home, ".codex/skills/mine/SKILL.md");
    box.write({ [own]: "Mine." });
    expect((await box.thymus([...INSTALL, "--dry-run"])).stdout).toContain(claude);
    expect([claude, codex].map(existsSync)).toEqual([false, false]);

    await box.thymus(INSTALL);
    expect([claude, codex].map(existsSync)).toEqual([true, true]);
    expect((await box.thymus([...INSTALL, "--dry-run"])).stdout).toBe("No settings would change.\n");

    await box.thymus(["uninstall", "--agent", "codex"]);
    expect(readdirSync(path.join(box.home, ".codex/skills"))).toEqual(["mine"]);
    expect(existsSync(claude)).toBe(true);
    await box.thymus(["uninstall"]);
    expect(existsSync(path.join(box.home, ".claude/skills"))).toBe(false);
  });

  it("replaces another release's copy, and keeps one that a person changed", async () => {
    const { box, claude, codex } = aMachine();
    await box.thymus(INSTALL);
    const today = box.read(claude);
    const older = `Older.\n${today.slice(today.lastIndexOf("\n<!--")).replace(/\w+ -->/, `${digestOf("Older.\n").slice(-16)} -->`)}`;
    const changed = today.replace("at most twice", "at most once");
    box.write({ [claude]: older, [codex]: changed });

    await box.thymus(INSTALL);
    expect([box.read(claude), box.read(codex)]).toEqual([today, changed]);
    expect((await box.json(["uninstall"])).json.kept).toEqual([path.dirname(codex)]);
    expect(box.read(codex)).toBe(changed);
  });

  it("is not needed for an install to succeed", async () => {
    const { box, codex } = aMachine();
    box.write({ [path.join(box.home, ".claude/skills")]: "Not a folder." });
    const { exit, stdout } = await box.thymus(INSTALL);
    expect(exit).toBe(0);
    expect(stdout).toMatch(/Wired Claude Code[^]*warning: \S+SKILL\.md cannot be changed/);
    expect(existsSync(codex)).toBe(true);
    expect((await box.thymus(["uninstall"])).exit).toBe(0);
  });

  it("is not written for the repository's settings", async () => {
    const { box } = aMachine();
    expect((await box.thymus([...INSTALL, "--project"])).exit).toBe(0);
    expect(existsSync(path.join(box.home, ".claude"))).toBe(false);
  });
});
