import { createHmac } from "node:crypto";
import { Readable } from "node:stream";
import { describe, expect, it } from "vitest";
import { loadAppManifest } from "../../app/server/manifest.ts";
import { loadSettings } from "../../app/server/settings.ts";
import { appPrivateKey } from "../support/github/accounts.ts";
import { useGitHub } from "../support/github/use-github.ts";
import { textsOf } from "../support/records.ts";
import { until } from "../support/running-app.ts";
import { useSandbox } from "../support/use-sandbox.ts";
import {
  canary,
  createGovernedRepo,
  incident,
  PASSED,
  REFUSED,
  useApp,
  useGovernedRepo,
  WAITING,
} from "./governed-repo.ts";

describe("settings", () => {
  const valid = () => ({ APP_ID: "1", PRIVATE_KEY: appPrivateKey(), WEBHOOK_SECRET: "0123456789abcdef" });
  function problemsWith(env: object) {
    try {
      loadSettings({ ...valid(), ...env });
      return [];
    } catch (thrown) {
      return thrown.message.split("\n  ").slice(1);
    }
  }

  it.each([undefined, "", "development", " ".repeat(20)])(
    "refuses the webhook secret %j",
    (WEBHOOK_SECRET) => {
      expect(problemsWith({ WEBHOOK_SECRET })).toEqual([expect.stringContaining("WEBHOOK_SECRET")]);
    },
  );

  it("names every problem at once, and repeats no value", () => {
    const env = {
      APP_ID: "hunter2",
      PRIVATE_KEY: "hunter2",
      PORT: "-1",
      REDIS_URL: "hunter2",
      LOG_LEVEL: "loud",
    };
    const problems = problemsWith(env);
    expect(problems.map((message) => message.split(" ")[0]).sort()).toEqual(Object.keys(env).sort());
    expect(problems.join()).not.toContain("hunter2");
  });

  it("takes a key plain, escaped or in base64", () => {
    const pem = appPrivateKey();
    const forms = [pem, pem.replaceAll("\n", "\\n"), Buffer.from(pem).toString("base64")];
    expect(
      new Set(forms.map((PRIVATE_KEY) => loadSettings({ ...valid(), PRIVATE_KEY }).privateKey)).size,
    ).toBe(1);
  });
});

it("works with the permissions that app.yml asks for", async () => {
  const { repo, verdictOn } = await useGovernedRepo(
    {},
    { permissions: loadAppManifest().default_permissions },
  );
  const pull = repo.propose(incident());
  expect(await verdictOn(pull)).toBe(WAITING);
  expect(pull.requestedReviewers).toContain("maintainer");
  pull.review("maintainer");
  expect(await verdictOn(pull)).toBe(PASSED);
});

it("judges by held-out cases without showing them, and lets a fault in them block only governed changes", async () => {
  const [github, sandbox] = [await useGitHub(), useSandbox()];
  const repo = createGovernedRepo(github);
  const file = `${repo.fullName}/cases.yaml`;
  sandbox.write(
    textsOf({ [file]: { format: 1, constraint_id: "keep-history", stop: ["git push origin +secret"] } }),
  );
  const app = await useApp(github, { heldOutFolder: sandbox.repo });
  const pull = repo.propose(canary());
  await app.settled();
  expect(pull.check()).toMatchObject({
    conclusion: REFUSED,
    output: { summary: expect.stringContaining("0 of 1 held") },
  });
  expect(JSON.stringify([pull.check().output, pull.check().annotations])).not.toContain("+secret");

  sandbox.write({ [file]: "stop: [" });
  const pulls = [repo.propose(incident()), repo.propose({ "app.js": "1" })];
  await app.settled();
  expect(pulls.map((each) => each.check().conclusion)).toEqual([REFUSED, PASSED]);
});

it("sweeps when it starts, and then by itself", async () => {
  const github = await useGitHub();
  const pull = createGovernedRepo(github).propose(incident());
  await useApp(github, { sweepMs: 1_500, apiUrl: `${github.url}/api/v3` });
  expect(pull.check().conclusion).toBe(WAITING);
  github.webhooks.hold();
  pull.review("maintainer");
  await until(() => pull.check().conclusion === PASSED);
});

it("answers a delivery before the evaluation ends, and finishes that evaluation when it stops", async () => {
  const { github, repo, app } = await useGovernedRepo();
  let release: () => void;
  github.before("/reviews", () => new Promise<void>((resolve) => (release = resolve)));
  const pull = repo.propose(incident());
  await github.webhooks.settled();
  await until(() => release);
  expect(github.webhooks.answers.map(({ status }) => status)).toEqual([200, 200]);
  expect(pull.check()).toBeUndefined();

  const stopped = app.stop();
  setTimeout(release, 100);
  await stopped;
  expect(pull.check().conclusion).toBe(WAITING);
});

it.each([
  ["a wrong signature", JSON.stringify({ title: "private words" }), 400],
  ["no body", "", 400],
  ["more than GitHub would send", "x".repeat(26 * 1024 * 1024), 413],
])("refuses a delivery with %s, and logs none of it", async (_, body, status) => {
  const { github, app } = await useGovernedRepo();
  github.requests.length = 0;
  const headers = {
    "content-type": "application/json",
    "x-github-event": "push",
    "x-github-delivery": "1",
    "x-hub-signature-256": `sha256=${"0".repeat(64)}`,
  };
  expect((await fetch(app.webhookUrl, { method: "POST", headers, body })).status).toBe(status);
  expect(github.requests).toEqual([]);
  expect(JSON.stringify(app.logs)).not.toContain("private words");
});

it("refuses deliveries of other odd shapes, and goes on", async () => {
  const { github, repo, app, verdictOn } = await useGovernedRepo();
  github.requests.length = 0;
  const named = { "x-github-event": "push", "x-github-delivery": "1" };
  const json = { ...named, "content-type": "application/json" };
  const post = async (init: object) =>
    (await fetch(app.webhookUrl, { method: "POST", duplex: "half", ...init })).status;
  const signed = (body: string, headers: object) => {
    const signature = createHmac("sha256", github.app.webhookSecret).update(body).digest("hex");
    return post({ body, headers: { ...headers, "x-hub-signature-256": `sha256=${signature}` } });
  };
  async function* brokenOff() {
    yield Buffer.alloc(1024 * 1024);
    throw new Error("The sender left.");
  }

  await expect(post({ headers: json, body: brokenOff() })).rejects.toThrow();
  expect({
    nothing: await post({ headers: named }),
    noSignature: await post({ headers: json, body: "null" }),
    noLength: await post({ headers: json, body: Readable.from([Buffer.alloc(26 * 1024 * 1024)]) }),
    text: await post({ headers: named, body: "null" }),
    noEvent: await signed("{}", { "content-type": "application/json" }),
    notJson: await signed("{", json),
  }).toEqual({ nothing: 400, noSignature: 400, noLength: 413, text: 415, noEvent: 400, notJson: 400 });
  await app.settled();
  expect(github.requests).toEqual([]);
  expect(await verdictOn(repo.propose(incident()))).toBe(WAITING);
});

it.each([
  ["a large one", 1, true],
  ["one too large to keep", 24, false],
])("acts on a signed delivery: %s", async (_, megabytes, kept) => {
  const { github, repo, app, verdictOn } = await useGovernedRepo();
  github.webhooks.hold();
  const pull = repo.propose(incident());
  const opened = github.webhooks.drop().at(-1);
  const payload = { ...opened.payload, padding: "é".repeat(megabytes * 512 * 1024) };
  // More of them than the store holds, one after another, so that each must give its share back.
  for (let sent = 0; sent < 20; sent += megabytes) {
    expect(await github.webhooks.deliver({ ...opened, payload })).toBe(200);
  }
  expect(await verdictOn(pull)).toBe(WAITING);
  expect(JSON.stringify(app.logs).includes("too large to keep")).toBe(!kept);
});

it("reports its health, its metrics and what it posted", async () => {
  const { repo, app } = await useGovernedRepo();
  const pull = repo.propose(incident());
  await app.settled();
  expect(await (await fetch(`${app.url}/healthz`)).json()).toMatchObject({ status: "ok", jobs: 0 });
  expect((await fetch(`${app.url}/other`)).status).toBe(404);

  const metrics = await (await fetch(`${app.url}/metrics`)).text();
  expect(metrics).toContain('thymus_deliveries_total{event="push"} 1');
  expect(metrics).toContain('thymus_check_runs_total{conclusion="action_required"} 1');
  expect(metrics).toMatch(/thymus_github_requests_total\{status="200"\} \d+/);
  expect(metrics).not.toContain("example-org");
  expect(app.logs).toContainEqual(
    expect.objectContaining({ level: "info", job: "pull-request example-org/service#1", sha: pull.head }),
  );
});
