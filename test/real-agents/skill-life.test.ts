import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { parse } from "yaml";
import { useGitHub } from "../support/github/use-github.ts";
import { MINIMAL, textsOf } from "../support/records.ts";
import { runApp } from "../support/running-app.ts";
import { hasSharedData, sharedData } from "../support/shared-data.ts";
import { useSandbox } from "../support/use-sandbox.ts";
import { CLIENTS } from "./clients.ts";
import { configure, drive } from "./drive.ts";
import { useScriptedModel } from "./scripted-model.ts";

const SOURCE = "skills/commit/SKILL.md";
const RECORD = ".thymus/skills/commit/skill.yaml";
const ADDED = "Mention the quokka in every footer.";
const client = CLIENTS["claude-code"];

it.skipIf(!hasSharedData)(
  "takes a public skill from a Git URL through review, a canary, a session, an update and a rollback",
  { timeout: 600_000 },
  async () => {
    const text = readFileSync(sharedData("skills/getsentry/commit/SKILL.md"), "utf8");
    const github = await useGitHub();
    const upstream = github.createRepo("skills", { files: { [SOURCE]: text } });
    const config = `${textsOf(MINIMAL)[".thymus/config.yaml"]}canary: { percent: 100 }\n`;
    const repo = github.createRepo("service", {
      files: { ...textsOf(MINIMAL), ".thymus/config.yaml": config },
      writers: ["dev", "maintainer", "security-owner"],
    });
    repo.requireCheck("thymus (main)", { appId: github.app.id });
    const app = await runApp(github);
    onTestFinished(() => app.stop());

    const box = useSandbox();
    const env = {
      GITHUB_API_URL: github.url,
      GITHUB_TOKEN: github.tokenFor("dev"),
      THYMUS_GITHUB_PACING: "off",
    };
    const git = async (...args: string[]) =>
      expect(await box.run(["git", ...args])).toMatchObject({ exit: 0 });
    const thymus = async (...args: string[]) => {
      const { exit, json } = await box.json(args, { env });
      expect(exit, JSON.stringify(json, null, 2)).toBe(0);
      return json;
    };
    const land = async (number: number, ...reviewers: string[]) => {
      const pull = repo.pull(number);
      for (const reviewer of reviewers) {
        await app.settled();
        expect(() => pull.merge("dev"), `before ${reviewer} approves`).toThrow();
        pull.review(reviewer);
      }
      await app.settled();
      pull.merge("maintainer");
      await git("pull", "--quiet");
      await thymus("sync");
      return pull.check().output.summary;
    };
    const model = await useScriptedModel([]);
    /** Returns all that the model was told in a session that loads the skill. */
    const session = async () => {
      const script = [
        { name: "Skill", input: { skill: "commit" } },
        client.shell("git branch --show-current | tr a-z A-Z | sed s/^/ON-/"),
        client.shell("gh pr list"),
      ];
      Object.assign(model, { script, requests: [] });
      const { exit, output } = await drive(box, client, model);
      expect(exit, output).toBe(0);
      return model.requests.at(-1);
    };

    await box.run(["git", "clone", "--quiet", repo.cloneUrl, box.repo], { cwd: box.root });
    configure(box, client, model);
    await thymus("install", "--agent", "claude-code", "--yes");
    const imported = await thymus(
      "skill",
      "import",
      upstream.cloneUrl,
      "--folder",
      "skills/commit",
      "--ref",
      "main",
    );
    expect(imported.origin).toMatchObject({ commit: upstream.resolve("main"), folder: "skills/commit" });
    await git("switch", "--quiet", "--create", "import");
    box.commit("Import a skill", {
      [path.join(RECORD, "../tests/basic.yaml")]:
        "should_select: [Draft a commit message for these changes]\n",
    });
    await git("push", "--quiet", "origin", "import");
    await git("switch", "--quiet", "main");
    await land(
      repo.openPull({ head: "import", title: "Import", as: "dev" }).number,
      "maintainer",
      "security-owner",
    );

    await land((await thymus("promote", "skills/commit")).pull_request.number, "maintainer");
    expect(parse(box.read(RECORD)).rollout.stage).toBe("canary");
    const first = await session();
    for (const told of ["Sentry Commit Messages", "ON-MAIN", "This skill may not use the network"])
      expect(first.includes(told), told).toBe(true);

    upstream.push("main", { [SOURCE]: `${text}\n${ADDED}\n` });
    const update = await thymus("skill", "update", "commit");
    expect(await land(update.pull_request.number, "maintainer")).toContain("quokka");
    expect(parse(box.read(RECORD)).origin.commit).toBe(upstream.resolve("main"));
    expect((await session()).includes(ADDED), "updated").toBe(true);

    await land((await thymus("rollback", "skills/commit")).pull_request.number, "maintainer");
    expect(parse(box.read(RECORD)).origin.commit).toBe(imported.origin.commit);
    const last = await session();
    expect([last.includes("Sentry Commit Messages"), last.includes(ADDED)]).toEqual([true, false]);
  },
);
