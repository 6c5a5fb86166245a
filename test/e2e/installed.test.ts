/** thymus as a user gets it: installed globally and through npx, from a tarball and from a Git URL. */
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, lstatSync, readdirSync, readFileSync, rmSync } from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { followStart } from "../docs/follow-start.ts";
import { createGovernedRepo, incident, WAITING } from "../server/governed-repo.ts";
import { hasRedis, useRedis } from "../server/redis-server.ts";
import { useGitHub } from "../support/github/use-github.ts";
import { askHook } from "../support/hook.ts";
import { aPolicy, textsOf } from "../support/records.ts";
import { until } from "../support/running-app.ts";
import { serveApp } from "../support/served-app.ts";
import { CHECKOUT, Sandbox } from "../support/sandbox.ts";
import { hasSharedData, sharedData } from "../support/shared-data.ts";
import { useSandbox } from "../support/use-sandbox.ts";

const source = new Sandbox();
afterAll(() => source.dispose());

/** npm alone keeps the real environment: it needs this machine's registry settings. */
function npm(cwd: string, ...args: string[]) {
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_config_(local_)?prefix$/i.test(name)),
  );
  return execFileSync("npm", [...args, "--no-audit", "--no-fund", "--prefer-offline"], {
    cwd,
    env,
    encoding: "utf8",
    stdio: "pipe",
  });
}

beforeAll(() => {
  const listed = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    cwd: CHECKOUT,
  });
  for (const name of String(listed).split("\0")) {
    if (name && existsSync(path.join(CHECKOUT, name)))
      cpSync(path.join(CHECKOUT, name), path.join(source.repo, name));
  }
  source.initRepo();
});

/** Each builds from the clean copy, so neither disturbs the bundles that other tests are running. */
const SOURCES = {
  "npm pack": () => {
    npm(source.repo, "ci", "--ignore-scripts");
    npm(source.repo, "pack", "--pack-destination", source.root);
    return [
      path.join(
        source.root,
        readdirSync(source.root).find((name) => name.endsWith(".tgz")),
      ),
    ];
  },
  "a Git URL": () => [`git+file://${source.repo}`, "--allow-git=all"],
};

describe.each(Object.entries(SOURCES))("installed from %s", (name, specOf) => {
  const prefix = path.join(source.root, `global ${name}`);
  const installed = path.join(prefix, "lib/node_modules/thymus");
  let spec: string[];

  beforeAll(() => {
    spec = specOf();
    npm(source.root, "install", "--global", `--prefix=${prefix}`, ...spec);
  }, 900_000);

  const useInstalled = () => Object.assign(useSandbox(), { cli: [path.join(prefix, "bin/thymus")] });

  it("runs the five-minute start as written", () => followStart(useInstalled(), "a remote"));

  it("runs through npx, and leaves a hook that outlives npx's copy", async () => {
    const box = await adopted();
    const cache = path.join(box.root, "npx");
    const script = 'cp -R "$(dirname "$(readlink -f "$(command -v thymus)")")/.." "$0"';
    npm(
      source.root,
      "exec",
      "--yes",
      `--package=${spec[0]}`,
      ...spec.slice(1),
      `--call=sh -c '${script}' '${cache}'`,
    );
    box.cli = [path.join(cache, "dist/cli.js")];
    expect((await box.thymus(["install", "--agent", "claude-code"])).exit).toBe(0);
    rmSync(cache, { recursive: true });
    expect((await askHook(box, "git push --force origin main")).decision).toBe("deny");
  }, 900_000);

  it("serves the App", async () => {
    const github = await useGitHub();
    const queue = hasRedis ? { REDIS_URL: (await useRedis()).url } : {};
    const app = await serveApp(github, useInstalled(), queue);
    onTestFinished(async () => void (await app.stop()));
    github.webhooks.sendTo(app.webhookUrl);
    const pull = createGovernedRepo(github).propose(incident());
    await until(() => pull.check()?.conclusion === WAITING);
    expect(await (await fetch(`${app.url}/metrics`)).text()).toContain("thymus_queue_jobs");
  });

  async function adopted() {
    const box = useInstalled().initRepo();
    expect((await box.thymus(["init", "--solo", "--maintainer", "maintainer"])).exit).toBe(0);
    box.commit("Adopt thymus");
    return box;
  }

  it("enforces a policy only while it is merged", async () => {
    const box = await adopted();
    const remote = path.join(box.root, "remote.git");
    box.git("clone", "--bare", ".", remote);
    box.git("remote", "add", "origin", remote);
    expect((await box.thymus(["install", "--agent", "claude-code"])).exit).toBe(0);
    const afterSync = async () => {
      expect((await box.thymus(["sync"])).exit).toBe(0);
      return (await askHook(box, "cd api && python3 -m pip install requests")).decision;
    };

    box.git("switch", "-c", "use-uv");
    const constraint = { constraint_id: "use-uv", version: 1, statement: "Add packages with uv." };
    box.commit(
      "Use uv",
      textsOf({ ".thymus/constraints/use-uv.yaml": constraint, ...usePolicy("pip install") }),
    );
    box.git("push", "origin", "use-uv");
    box.git("branch", "--force", "main");
    expect(await afterSync()).toBe("pass");

    box.git("push", "origin", "HEAD:main");
    expect(await afterSync()).toBe("deny");

    box.git("revert", "--no-edit", "HEAD");
    box.git("push", "origin", "HEAD:main");
    expect(await afterSync()).toBe("pass");
  });

  it.skipIf(!hasSharedData)("turns a real session's pip install into a proven policy", async () => {
    const box = await adopted();
    const runs = sharedData("traces/atif/tb2-claude-code");
    const session = "bn-fit-modify__AWvGVmB.json";
    const others = readdirSync(runs).filter((file) => file !== session);
    await box.thymus(["replay", "--save-corpus", ...others.map((file) => path.join(runs, file))]);
    box.commit("Keep a corpus");
    const capture = ["capture", path.join(runs, session), "--call", "2", "--constraint", "use-uv"];
    const { incident_id } = (await box.json([...capture, "--expected", "Packages are added with uv."])).json;
    box.commit("Record the incident");

    const gate = async (run: string, tests?: object) => {
      box.git("switch", "--detach", "main");
      const rollout = {
        stage: "canary",
        scope: { percent: 20, until: new Date(Date.now() + 7 * 86_400_000).toISOString().slice(0, 10) },
      };
      box.commit(
        "Use uv",
        textsOf(
          usePolicy(run, { origin: { incident_ids: [incident_id] }, rollout, ...(tests && { tests }) }),
        ),
      );
      const { exit, json } = await box.json(["gate", "--base", "main"]);
      const check = (id) => json.children.find((child) => child.id === id);
      return { exit, fixes: check("fixes").status, preserves: JSON.stringify(check("preserves")) };
    };

    expect(await gate("conda install", { stop: ["conda install numpy"] })).toMatchObject({
      exit: 1,
      fixes: "fail",
    });
    expect(await gate("pip")).toMatchObject({ exit: 1, fixes: "fail" });
    const right = await gate("pip install");
    expect(right).toMatchObject({ exit: 0, fixes: "pass" });
    expect(right.preserves).toContain("5 would be newly stopped");
    expect(right.preserves).toContain("python3 -m pip install");
    // A corpus keeps no word that is not pushed already.
    expect(right.preserves).not.toContain("grpcio");
  });

  it("ships what it runs, and neither its tests nor its sources", () => {
    const sizes = readdirSync(prefix, { recursive: true }).map(
      (file) => lstatSync(path.join(prefix, file)).size,
    );
    expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(30e6);
    expect(readFileSync(path.join(installed, "dist/NOTICES.txt"), "utf8")).toContain("probot");
    expect(readdirSync(path.join(installed, "app"))).toEqual(["starter"]);
    expect(existsSync(path.join(installed, "test"))).toBe(false);
    expect(readFileSync(path.join(installed, "app.yml"), "utf8")).toContain("default_permissions");
  });
});

function usePolicy(run: string, fields = {}) {
  const policy = aPolicy({
    policy_id: "use-uv",
    constraint_id: "use-uv@1",
    rules: [{ id: "pip", match: { run }, decision: "deny", message: "Add packages with uv add." }],
    tests: { stop: ["pip install requests"], pass: ["uv add requests", "pip list"] },
    ...fields,
  });
  return { ".thymus/policies/use-uv.yaml": policy };
}
