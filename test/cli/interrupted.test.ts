/**
 * Each command is killed, or meets a full disk, at seeded writes, and is then repeated. TEST_KILLS is the number of
 * faults for each command, or "all" for both faults at every write. TEST_SEED chooses others.
 */
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, it, onTestFinished } from "vitest";
import { readWorkingTree } from "../../app/git/working-tree.ts";
import { FORCE, POLICY, policyFile, aRule, useProject } from "../hook/machine.ts";
import { claudeTranscript } from "../support/drafting.ts";
import { askHook } from "../support/hook.ts";
import { aPolicy, textsOf } from "../support/records.ts";
import { CHECKOUT } from "../support/sandbox.ts";
import { aSkill } from "../support/skills.ts";

const KILLS = process.env.TEST_KILLS ?? "4";
const FAULTS = path.join(CHECKOUT, "test/support/write-faults.cjs");
const SETTINGS = "../home/.claude/settings.json";
const MINE = '// Mine.\n{"model":"opus","hooks":{"Stop":[{"hooks":[{"command":"say done"}]}]}}';
const SKILL = ".thymus/skills/migrate";
const skill = (body = "Move the metadata.") =>
  aSkill({ rollout: { stage: "enforced" }, body, files: { "notes/a.md": "A\n", "notes/b.md": "B\n" } });

type Machine = ReturnType<typeof useProject>;

async function succeed(machine: Machine, ...args: string[]) {
  const ran = await machine.json(args);
  expect(ran.exit, ran.stdout + ran.stderr).toBe(0);
  return ran.json;
}
const install = (machine: Machine) => succeed(machine, "install", "--agent", "claude-code");

/** Each prepares a machine, and gives the command and the words of the user's that must be somewhere at all times. */
const COMMANDS: Record<string, (machine: Machine) => Promise<[string[], string[]]> | [string[], string[]]> = {
  init(machine) {
    machine.commit("Not yet adopted", { ".thymus": null, CODEOWNERS: "* @all\n", ".gitignore": "secret*\n" });
    machine.write({ CODEOWNERS: "* @all\n/docs/ @writers\n", ".prettierignore": "built-by-me\n" });
    return [
      ["init", "--solo", "--maintainer", "mia"],
      ["/docs/ @writers", "built-by-me"],
    ];
  },
  install: () => [["install", "--agent", "claude-code", "codex"], ["say done"]],
  async sync(machine) {
    await install(machine);
    machine.write({ ".claude/skills/migrate/notes/a.md": "my own note\n" });
    machine.merge({
      ...skill("Move it all."),
      ...policyFile("no-curl", { rules: [aRule({ match: { run: "curl" } })] }),
    });
    return [["sync"], ["my own note"]];
  },
  async uninstall(machine) {
    await install(machine);
    machine.write({ ".claude/skills/migrate/notes/a.md": "my own note\n" });
    return [["uninstall"], ["my own note", "say done"]];
  },
  async propose(machine) {
    await install(machine);
    machine.write({ "../session.jsonl": claudeTranscript(machine.repo, ["pip install requests"]) });
    const why = ["--constraint", "use-uv", "--expected", "Add packages with uv, never with pip."];
    const { incident_id } = await succeed(machine, "capture", "../session.jsonl", "--call", "1", ...why);
    machine.git("add", ".thymus/incidents");
    return [
      ["propose", incident_id, "--no-pr", "--about", "pip install"],
      ["Add packages with uv, never with pip."],
    ];
  },
  async edit(machine) {
    await install(machine);
    machine.write({
      [`${SKILL}/notes/a.md`]: "my first note\n",
      [`${SKILL}/notes/c.md`]: "my second note\n",
    });
    return [
      ["edit", "skills/migrate", "--no-pr"],
      ["my first note", "my second note"],
    ];
  },
  async "skill import"(machine) {
    await install(machine);
    const files = textsOf(aSkill({ id: "review", files: { "notes/a.md": "my own note\n", "z.md": "Z\n" } }));
    for (const [name, text] of Object.entries(files)) {
      if (!name.endsWith("skill.yaml")) machine.write({ [name.replace(".thymus", "..")]: text });
    }
    return [["skill", "import", "../skills/review"], ["my own note"]];
  },
};

/** Everything that a person could see of the machine, with what `readWorkingTree` passes over. */
function visibleOn(machine: Machine) {
  const folders = ["repo", "dotfiles", "home/.claude", "home/.codex", "home/.local/state/thymus/kept-skills"];
  const names = (folder: string) =>
    existsSync(path.join(machine.root, folder))
      ? readdirSync(path.join(machine.root, folder), { recursive: true, withFileTypes: true })
          .filter((entry) => !entry.isDirectory())
          .map((entry) => path.relative(machine.root, path.join(entry.parentPath, entry.name)))
      : [];
  const files = readWorkingTree(
    machine.root,
    folders.flatMap(names).filter((name) => !name.startsWith("repo/.git/")),
  );
  return {
    files: Object.fromEntries([...files].map(([name, { mode, oid }]) => [name, `${mode} ${oid}`])),
    status: machine.git("status", "--porcelain"),
    branches: machine.git("for-each-ref", "--format=%(refname) %(tree)", "refs/heads"),
    enrolled: machine.clone() !== undefined,
    hook: existsSync(path.join(machine.state, "hook")),
  };
}

async function isSomewhere(machine: Machine, words: string) {
  const onDisk = ["grep", "-rqF", "--exclude=*.tmp", "--exclude=session.jsonl", words, machine.root];
  const branches = machine.git("for-each-ref", "--format=%(refname)", "refs/heads").split("\n");
  const onBranch = ["git", "grep", "-qF", words, ...branches];
  return (await machine.run(onDisk)).exit === 0 || (await machine.run(onBranch)).exit === 0;
}

/** One write in each equal part of the run, so that a few faults reach its start, middle and end, and the last write. */
function faultsAmong(writes: number): string[] {
  if (KILLS === "all")
    return Array.from({ length: writes }, (_, at) => [`kill:${at + 1}`, `full:${at + 1}`]).flat();
  const seeded = fc
    .sample(fc.noBias(fc.tuple(fc.nat(999), fc.constantFrom("kill", "kill", "full"))), Number(KILLS))
    .map(
      ([place, fault], part) =>
        `${fault}:${1 + Math.floor(((part + place / 1000) * writes) / Number(KILLS))}`,
    );
  return [...seeded, `kill:${writes}`];
}

it.each(Object.keys(COMMANDS))(
  "%s loses nothing and lets nothing through when it is interrupted, and a repeat finishes it",
  async (name) => {
    const machine = useProject({ [POLICY]: aPolicy(), ...skill() });
    machine.setTime("2027-01-01");
    machine.write({ "../dotfiles/claude.json": MINE, "../home/.claude/keep": "" });
    symlinkSync(path.join(machine.root, "dotfiles/claude.json"), path.resolve(machine.repo, SETTINGS));
    mkdirSync((machine.env.TMPDIR = path.join(machine.root, "tmp")));
    const [args, words] = await COMMANDS[name](machine);

    const start = `${machine.root}-start`;
    onTestFinished(() => rmSync(start, { recursive: true, force: true }));
    execFileSync("cp", ["-a", machine.root, start]);
    const [node, cli] = machine.cli;
    const runWith = (fault: string) =>
      machine.run([node, "--require", FAULTS, cli, ...args], { env: { TEST_FAULT: fault } });
    const watched = {
      TEST_FAULT: "none",
      NODE_OPTIONS: `${machine.env.NODE_OPTIONS} --require ${JSON.stringify(FAULTS)}`,
    };
    const verdictOn = async (command: string) => {
      if (!machine.clone()) return "not enrolled";
      const wiring = [SETTINGS, ...(args.includes("codex") ? ["../home/.codex/hooks.json"] : [])];
      if ((await machine.run(["grep", "-sl", "thymus-hook", ...wiring])).stdout !== `${wiring.join("\n")}\n`)
        return "not wired";
      return (await askHook(machine, command, { env: watched })).decision;
    };

    const first = await runWith("count");
    expect(first.exit, first.stdout + first.stderr).toBe(0);
    const clean = { ...visibleOn(machine), curl: await verdictOn("curl example.com") };

    for (const fault of faultsAmong(Number(/writes: (\d+)/.exec(first.stderr)[1]))) {
      rmSync(machine.root, { recursive: true });
      execFileSync("cp", ["-a", start, machine.root]);
      const struck = await runWith(fault);
      const where = `${fault}\n${struck.stderr}`;
      expect(struck.stderr, where).toContain("struck at");
      expect.soft(struck.stderr, where).not.toContain("not expected");
      for (const each of words) expect.soft(await isSomewhere(machine, each), `${each}: ${where}`).toBe(true);
      const allowed = ["init", "install", "uninstall"].includes(name) ? ["deny", "not enrolled"] : ["deny"];
      expect.soft(allowed, where).toContain(await verdictOn(FORCE));

      // A command that needed no more room has finished, and a repeat would be a new request.
      if (struck.exit !== 0) expect.soft(await machine.thymus(args), where).toMatchObject({ exit: 0 });
      expect.soft({ ...visibleOn(machine), curl: await verdictOn("curl example.com") }, where).toEqual(clean);
      for (const each of words) expect.soft(await isSomewhere(machine, each), `${each}: ${where}`).toBe(true);
    }
  },
  process.env.TEST_KILLS ? 0 : undefined,
);
