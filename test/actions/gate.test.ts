import { describe, expect, test } from "vitest";
import { githubSetupEdits } from "../../app/flows/setup/github-setup.ts";
import { daysOf, evidenceFiles } from "../support/evidence.ts";
import { aCanary, POLICY } from "../support/gate.ts";
import { ACTIONS_APP_ID } from "../support/github/accounts.ts";
import { useGitHub } from "../support/github/use-github.ts";
import { anIncident, MINIMAL, snapshotOf, textsOf } from "../support/records.ts";
import { useSandbox } from "../support/use-sandbox.ts";
import { runStep } from "./runner.ts";

const CHECK = "thymus (main)";
const INCIDENT = textsOf({ ".thymus/incidents/inc-1.yaml": anIncident() });

/** The permissions that the workflow grants. */
const permissions = { contents: "read", pull_requests: "read", statuses: "write" } as const;

async function setUp(files: object = MINIMAL, options = {}) {
  const github = await useGitHub(options);
  const repo = github.createRepo("service", {
    files: textsOf({ "README.md": "# service\n", ...files }),
    writers: ["maintainer", "security-owner"],
  });
  repo.requireCheck(CHECK, { appId: ACTIONS_APP_ID });
  const box = useSandbox();
  const env = {
    GITHUB_REPOSITORY: repo.fullName,
    GITHUB_API_URL: `${github.url}/api/v3`,
    THYMUS_GITHUB_PACING: "off",
  };
  /** Runs the Action for the latest event of this name. */
  const on = (name: string, { fork = false, inputs = {} } = {}) => {
    const event = github.webhooks.all.findLast((delivery) => delivery.name === name)!.payload;
    return runStep(box, "gate", {
      event,
      env,
      with: inputs,
      token: github.actionsToken(repo, { fork, permissions }),
    });
  };
  return { github, repo, box, env, on };
}

describe("the gate Action", () => {
  test("posts one named verdict, and its own exit code never waits for approval", async () => {
    const { repo, on } = await setUp();
    const pull = repo.propose(INCIDENT);
    const waiting = await on("pull_request");
    expect(waiting).toMatchObject({
      exit: 0,
      outputs: { status: "inconclusive", digest: waiting.result.digest },
    });
    expect(waiting.summary).toContain("Waiting for approval");
    expect(() => pull.merge("maintainer")).toThrow(CHECK);

    pull.review("maintainer");
    expect(await on("pull_request_review")).toMatchObject({ exit: 0, outputs: { status: "pass" } });
    expect(repo.statuses.all.map(({ context, state }) => [context, state])).toEqual([
      [CHECK, "pending"],
      [CHECK, "success"],
    ]);

    const group = pull.enqueue();
    await on("merge_group");
    expect(group.merge()).toBe(repo.resolve("main"));
  });

  test("follows the evidence for a waiting promotion, for it and against it, on its schedule", async () => {
    const files = { ...MINIMAL, [POLICY]: aCanary() };
    const { github, repo, box, env, on } = await setUp(files, { time: "2026-07-27T09:00:00Z" });
    const pull = repo.propose(textsOf({ [POLICY]: aCanary({ rollout: { stage: "enforced" } }) }));
    pull.review("maintainer");
    expect((await on("pull_request_review")).summary).toContain("There is no evidence yet");

    const scheduledAfter = async (fields) => {
      const control = snapshotOf(files).controls.get("policies/no-force-push");
      repo.push("thymus/evidence", evidenceFiles(daysOf(control, fields)));
      const token = github.actionsToken(repo, { permissions });
      await runStep(box, "gate", { event: { schedule: "53 */6 * * *" }, env, token });
      return pull.status()?.state;
    };
    expect(await scheduledAfter({})).toBe("success");
    expect(await scheduledAfter({ wrong: 30 })).toBe("failure");
  });

  test("puts a refusal's problems on their lines", async () => {
    const { repo, on } = await setUp();
    const pull = repo.propose(textsOf({ ".thymus/incidents/inc-1.yaml": anIncident({ severity: "dire" }) }));
    expect(await on("pull_request")).toMatchObject({
      exit: 0,
      outputs: { status: "fail" },
      commands: [expect.stringMatching(/^::error .*file=.thymus\/incidents\/inc-1.yaml,line=12/)],
    });
    expect(pull.status()?.state).toBe("failure");
  });

  test("passes the pull request that adds thymus, with its own copy", async () => {
    const { repo, on } = await setUp({});
    const pull = repo.propose({
      ...textsOf(MINIMAL),
      ...Object.fromEntries(githubSetupEdits({ defaultBranch: "main" })),
    });
    expect((await on("pull_request")).result).toMatchObject({ kind: "adoption", status: "pass" });
    expect(pull.status()?.state).toBe("success");
  });

  test("never passes a fork on a token that cannot post, and says what will", async () => {
    const { repo, on } = await setUp();
    const pull = repo.propose(INCIDENT, { fork: true });
    pull.review("maintainer");
    const ran = await on("pull_request_review", { fork: true });
    expect(ran).toMatchObject({ exit: 1, outputs: { status: "inconclusive" } });
    expect(ran.commands[0]).toMatch(/^::error .*from a fork.*\/thymus check/);
    expect(pull.status()).toBeUndefined();

    pull.comment("maintainer", "/thymus check");
    await on("issue_comment");
    expect(pull.status()?.state).toBe("success");
  });

  test("names the permission that a read-only token lacks", async () => {
    const { repo, on } = await setUp();
    repo.propose(INCIDENT);
    const ran = await on("pull_request", { fork: true });
    expect(ran).toMatchObject({ exit: 2, outputs: { status: "error" } });
    expect(ran.commands[0]).toContain("statuses: write");
  });

  test("blocks on a team that its token cannot see, until it is given one that can", async () => {
    const config = {
      format: 1,
      roles: { maintainers: ["example-org/platform"], security: ["security-owner"] },
    };
    const { github, repo, on } = await setUp({ ...MINIMAL, ".thymus/config.yaml": config });
    github.addTeam("platform", ["maintainer"]);
    const pull = repo.propose(INCIDENT);
    pull.review("maintainer");
    const blind = await on("pull_request_review");
    expect(pull.status()?.state).not.toBe("success");
    expect(blind.stdout).toMatch(
      /cannot (be )?see.*example-org\/platform|example-org\/platform.*cannot (be )?see/,
    );

    await on("pull_request_review", { inputs: { "teams-token": github.tokenFor("security-owner") } });
    expect(pull.status()?.state).toBe("success");
  });

  test("judges every open pull request again when the base moves", async () => {
    const { repo, on } = await setUp();
    const [governed, unrelated] = [repo.propose(INCIDENT), repo.propose({ "notes.txt": "notes\n" })];
    governed.review("maintainer");
    expect((await on("push")).outputs.status).toBe("pass");

    const roles = { maintainers: ["security-owner"], security: ["security-owner"] };
    repo.push("main", textsOf({ ".thymus/config.yaml": { format: 1, roles } }));
    expect(await on("push")).toMatchObject({ exit: 0, outputs: { status: "inconclusive" } });
    expect([governed, unrelated].map((pull) => pull.status()?.state)).toEqual(["pending", "success"]);
  });

  test("fails the step, and takes back a pass, when GitHub will not answer", async () => {
    const { github, repo, on } = await setUp();
    const pull = repo.propose(INCIDENT);
    pull.review("maintainer");
    await on("pull_request_review");
    github.faults.add({ route: "/reviews", status: 403 });
    expect(await on("pull_request_review")).toMatchObject({ exit: 2, outputs: { status: "error" } });
    expect(pull.status()?.state).toBe("failure");
  });

  test("judges by held-out cases without showing them, and blocks when they are missing", async () => {
    const { repo, box, on } = await setUp();
    const pull = repo.propose(textsOf({ ".thymus/policies/no-force-push.yaml": aCanary() }));
    const inputs = { "held-out": "cases" };
    expect(await on("pull_request", { inputs })).toMatchObject({ exit: 2, outputs: { status: "error" } });
    expect(pull.status()?.state).toBe("failure");

    const stop = ["git push --force", "git push origin +main"];
    box.write(textsOf({ "cases/history.yaml": { format: 1, constraint_id: "keep-history", stop } }));
    const ran = await on("pull_request", { inputs });
    expect(ran).toMatchObject({ exit: 0, outputs: { status: "fail" } });
    expect(ran.summary).toContain("1 of 2 held-out cases");
    expect(ran.stdout + ran.summary + JSON.stringify(ran.result)).not.toContain("+main");
  });
});
