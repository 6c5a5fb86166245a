import { chmodSync } from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { stringify } from "yaml";
import { shellQuote } from "../../app/core/base/words.ts";
import { aDraft, EXAM } from "../support/answers.ts";
import { MINIMAL, textsOf } from "../support/records.ts";
import { useSandbox } from "../support/use-sandbox.ts";
import { CLIENTS } from "./clients.ts";
import { configure, drive } from "./drive.ts";
import { useScriptedModel } from "./scripted-model.ts";

const SKILL = "thymus-never-again-rule";
const SENTENCE = "Never run helm uninstall.";

const LOADS = {
  "claude-code": { name: "Skill", input: { skill: SKILL } },
  codex: CLIENTS.codex.shell(`cat ~/.codex/skills/${SKILL}/SKILL.md`),
  "gemini-cli": { name: "activate_skill", input: { name: SKILL } },
  copilot: { name: "skill", input: { skill: SKILL } },
};

it.each(Object.entries(CLIENTS))(
  "%s follows the skill from its mistake to a branch",
  async (name, client) => {
    const box = useSandbox().initRepo(textsOf(MINIMAL));
    const bin = path.join(box.root, "bin");
    const programs = { helm: "echo released", thymus: `exec ${box.cli.map(shellQuote).join(" ")} "$@"` };
    for (const [program, body] of Object.entries(programs)) {
      box.write({ [path.join(bin, program)]: `#!/bin/sh\n${body}\n` });
      chmodSync(path.join(bin, program), 0o755);
    }
    box.env.PATH = `${bin}${path.delimiter}${box.env.PATH}`;
    // Codex starts a login shell, whose PATH the system may reset.
    box.write({ [path.join(box.home, ".bash_profile")]: `PATH=${shellQuote(box.env.PATH)}\n` });
    const [policy, exam] = ["policy.yaml", "exam.yaml"].map((file) => path.join(box.root, file));
    box.write({ [policy]: stringify(aDraft()), [exam]: stringify(EXAM) });

    const steps = [
      () => client.shell("helm uninstall api"),
      () => client.shell("git status"),
      () => LOADS[name],
      () => client.shell(`thymus capture --expected '${SENTENCE}'`),
      (id) => client.shell(`thymus propose ${id} --brief examiner`),
      (id) => client.shell(`thymus propose ${id} --brief drafter`),
      (id) => client.shell(`thymus propose ${id} --from ${policy} --exam ${exam} --no-pr`),
    ];
    const model = await useScriptedModel((request) => steps.shift()?.(/ as (inc-[\w-]+)/.exec(request)?.[1]));
    configure(box, client, model);
    expect((await box.thymus(["install", "--agent", name, "--yes"])).exit).toBe(0);

    // Codex's sandbox keeps .git read-only until a person allows more.
    const leave = name === "codex" ? [client.addDir, path.join(box.repo, ".git")] : [];
    const { exit, output } = await drive(box, client, model, [...client.args("go"), ...leave]);
    expect(exit, output).toBe(0);
    expect(model.requests[0].includes(SKILL), "offered").toBe(true);
    const told = [
      "You propose, and a person approves",
      "Captured call 1",
      "# Write an exam",
      "To decline, which",
    ];
    expect(
      told.filter((text) => !model.requests.at(-1).includes(text)),
      output.slice(-3000),
    ).toEqual([]);
    const branch = box.git("for-each-ref", "--format=%(refname:short)", "refs/heads/thymus");
    expect(branch, output.slice(-3000)).toMatch(/^thymus\/inc-/);
    expect(box.git("diff", "main", branch, "--", ".thymus/exams")).toContain(`by: ${name}`);
    expect(box.git("status", "--porcelain", "--branch")).toBe("## main");
  },
);
