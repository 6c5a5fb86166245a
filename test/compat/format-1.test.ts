/**
 * What the first release stored, and what its manual promised of the commands: exit codes, JSON keys and their fixed
 * words. The fixtures never change. Sentences, estimates and advice may, so they are not pinned here.
 */
import { readFileSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { parse } from "yaml";
import { parseCounts, renderCounts } from "../../app/core/evidence/format.ts";
import { readTrials } from "../../app/core/evidence/trial.ts";
import { fileOf } from "../../app/core/records/files.ts";
import { KINDS } from "../../app/core/records/kinds.ts";
import { parseRecord } from "../../app/core/records/parse-record.ts";
import { readAtif } from "../../app/core/traces/formats/atif-read.ts";
import { requireClone } from "../../app/machine/clone.ts";
import { readLog } from "../../app/machine/log.ts";
import { fileKey } from "../../app/machine/state.ts";
import { askHook } from "../support/hook.ts";
import { filesOf } from "../support/records.ts";
import { CHECKOUT, Sandbox } from "../support/sandbox.ts";
import { useSandbox } from "../support/use-sandbox.ts";
import { restore, textsIn } from "./restore.ts";

const FIXTURE = path.join(import.meta.dirname, "fixtures/format-1");
const box = new Sandbox();
beforeAll(() => restore(box, FIXTURE, "2026-08-01T12:00Z"));
afterAll(() => box.dispose());

const stored = (folder: string, names: RegExp) =>
  Object.entries(textsIn(path.join(FIXTURE, folder))).filter(([name]) => names.test(name));

const TREE = "id status reason children";
const SYNCED = "branch commit controls changes skills notices";
const PROPOSED = "control subject branch commit gate pull_request unpublished";
const SEALED = "skill_id path content_hash diagnostics";
const CHECKS = `records layer reproduces fixes attribution transfer preserves permissions cost rollback canary approvals`;

/** Evidence and running canaries are filed under these. */
const HASHES = {
  "policies/house-rules": "sha256:e59f7a48c39fa1eaef81c8d53921b6c43431d2235c74e8da6633b92375343f73",
  "policies/no-force-push": "sha256:b8935e513e7f62e180e654bff9d0de3f9eae309a0121379173509a62242b9ed5",
  "policies/no-force-push.next": "sha256:26e6544f1d6cb633a99605ff930ec3134adabcbeaa6b1aedeb3ab3706ffa8ea0",
  "policies/use-uv": "sha256:8e4fb53a4ab29d171a7ac66f9106b9973a06bcb1b3a7eb1c6252d6c82d45bbba",
  "try/no-sudo": "sha256:d9cb5294b4298c276d41018593aab5a7cd6660fa62fa87b91c5c525357ea03dd",
  "skills/migrate": "sha256:ed7630d2d16363adcaf917edab62f9f38ca472610b99af70b7ec10207a76e396",
};
const controls = Object.entries(HASHES).map(([control, hash]) => ({ control, hash }));

/** Runs a command, and expects its exit code, at least these keys, and the values given. */
async function expectAnswer(args: string[], exit: number, keys: string, values = {}) {
  const answer = await box.json(args);
  expect(answer).toMatchObject({ exit, json: values });
  expect(Object.keys(answer.json)).toEqual(expect.arrayContaining(keys.split(" ")));
  return answer.json;
}

function promises(line: string, exit: number, keys: string, values = {}) {
  it(`thymus ${line}`, () => expectAnswer(line.split(" "), exit, keys, values));
}

const including = (...items: object[]) =>
  expect.arrayContaining(items.map((item) => expect.objectContaining(item)));

describe("stored files open whole", () => {
  it.each([
    ["config", /config\.yaml$/],
    ["constraint", /constraints\//],
    ["exception", /exceptions\//],
    ["incident", /incidents\//],
    ["policy", /policies\//],
    ["skill", /skill\.yaml$/],
    ["skill-test", /skills\/.*\/tests\//],
  ])("each %s", (kind, names) => {
    const records = stored("history", names);
    expect(records).not.toEqual([]);
    for (const [name, text] of records) {
      const { filed } = parseRecord(KINDS[kind].schema, name, fileOf(text));
      expect(Object.keys(filed.record)).toEqual(expect.arrayContaining(Object.keys(parse(text))));
    }
  });

  it("traces and the corpus", () => {
    const readings = stored("history", /\.json$/).map(([name, text]) => readAtif(name, Buffer.from(text)));
    expect(readings.flatMap(({ diagnostics }) => diagnostics)).toEqual([]);
    const traces = readings.flatMap((reading) => reading.traces);
    expect(traces.map(({ calls }) => calls.map(({ input }) => input.command))).toEqual([
      ["git status", "pip list", "uv run pytest", "git push origin main"],
      ["git status", "pip install requests"],
    ]);
  });

  it.each(stored("evidence", /^counts/))("%s", (_, text) => {
    expect(JSON.parse(renderCounts(parseCounts(text)))).toMatchObject(JSON.parse(text));
  });

  it.each(stored("evidence", /^trials/))("%s", (name, text) => {
    expect(readTrials(filesOf({ [name]: text }))).toMatchObject([JSON.parse(text)]);
  });

  it("the log", () => {
    const lines = stored("state", /\.jsonl$/).flatMap(([, text]) => text.trimEnd().split("\n"));
    const logged = lines.map((line) => JSON.parse(line.replaceAll("{sandbox}", box.root)));
    expect(readLog(requireClone(box.env, box.repo))).toMatchObject(logged);
  });

  it("under the names that they were given", () => {
    expect(fileKey("/home/dev/service/.git")).toBe("7407693e73f0dcd7");
  });
});

describe("the repository", () => {
  promises("validate", 0, "valid diagnostics", { valid: true });
  promises("test --metrics", 0, `${TREE} metrics`, { id: "test", status: "pass" });
  promises("replay session.jsonl", 1, "traces calls unknown stops errors", {
    traces: 1,
    calls: 4,
    stops: [
      { file: "session.jsonl", call: 2, policy: "no-force-push", rule: "forced" },
      { file: "session.jsonl", call: 4, policy: "use-uv", rule: "command" },
    ],
  });
  promises("audit --offline", 0, TREE, { id: "audit", status: "pass" });
  promises("skill seal migrate", 0, SEALED, { content_hash: HASHES["skills/migrate"] });
  promises("skill triggers", 0, "library skills misses growth");
  promises("skill audit", 0, "skills written errors");
  promises("trial calibrate", 0, "trials mechanisms");
  promises("gate --base no-such-branch", 2, "error", {
    error: { message: expect.any(String), hint: expect.any(String), diagnostics: [] },
  });

  it("thymus explain", () =>
    expectAnswer(["explain", "cd api && g push -uf origin main"], 1, "decision matches effects", {
      decision: "deny",
      matches: [{ policy: "no-force-push", rule: "forced", decision: "deny" }],
    }));

  // An approval names a digest, so it outlives an upgrade only if the digest does.
  it.each([
    ["main~4", "main~3", "proposal", "6ae7360157408472a2755cec48e3d349ce568ab3a9af3a3e23ee048d8d314c65"],
    ["main~3", "main~2", "proposal", "7de2a1067809d2a4f2ec6b65e0c9fa45c6d0d04b9f831f1f0e5551ab7dde197d"],
    ["main~1", "main", "rollback", "6306646dfdda3ed4f656c291cc843f9f121b29d17280ca44dae9d22f3583bd0b"],
  ])("thymus gate --base %s --head %s", (base, head, kind, digest) =>
    expectAnswer(["gate", "--base", base, "--head", head], 0, `${TREE} changes loosens reviewers`, {
      status: "pass",
      kind,
      digest: `sha256:${digest}`,
      children: CHECKS.split(" ").map((id) => ({ id })),
    }),
  );
});

// The stored exception excuses example-org/api until the end of September.
describe("a project that extends the repository, through the CLI and the library", () => {
  const central = "https://git.example.com/example-org/policies.git";
  it.each([
    ["web", 1, { decision: "deny", matches: [{ policy: "no-force-push", rule: "forced", central }] }],
    ["api", 0, { decision: "pass", matches: [] }],
  ])("%s", async (projectName, exit, verdict) => {
    const config = readFileSync(path.join(FIXTURE, "inputs/extending-config.yaml"), "utf8");
    const project = useSandbox();
    project.setTime("2026-08-01T12:00Z");
    project.env.GIT_DEFAULT_HASH = "sha1";
    project.initRepo({ ".thymus/config.yaml": config });
    const remote = path.join(project.root, "example-org", `${projectName}.git`);
    project.git("clone", "--bare", ".", remote);
    project.git("remote", "add", "origin", remote);
    project.git("config", "--global", `url.${box.root}/remote.git.insteadOf`, parse(config).extends);
    expect(await project.thymus(["install", "--no-agent"])).toMatchObject({ exit: 0 });

    expect(await project.json(["explain", "git push -f origin main"])).toMatchObject({ exit, json: verdict });
    const entry = pathToFileURL(path.join(CHECKOUT, "dist/library.js")).href;
    const { stdout } = await project.run([
      process.execPath,
      path.join(FIXTURE, "inputs/consumer.mjs"),
      entry,
    ]);
    expect(JSON.parse(stdout)).toMatchObject({
      commit: "55d29f223f98d4d8910d396628b5afd738a5971f",
      notices: [],
      context: "",
      forced: { ...verdict, reason: expect.any(String) },
      plain: { decision: "pass" },
      finish: { decision: "pass" },
    });
  });
});

// From here on, each step finds the machine as the one before left it.
describe("the state folder and the evidence", () => {
  promises("try", 0, "tries", {
    tries: [{ policy_id: "no-sudo", expires_at: expect.stringMatching(/^2026-08-07/) }],
  });
  promises("label", 0, "label stops", { stops: [{ event: "evt-d7n0vjuc" }, { event: "evt-5vrl3imk" }] });
  promises("sync", 0, `${SYNCED} evidence`, { controls });

  it("pushes under the same name, and counts nothing twice", () => {
    const remote = (...args: string[]) => box.git("--git-dir=../remote.git", ...args);
    const pushed = remote("diff", "--name-only", "thymus/evidence~", "thymus/evidence");
    expect(pushed).toBe("counts/2026-07/a629bad38facdcf8.json");
    expect(JSON.parse(remote("show", `thymus/evidence:${pushed}`)).rows).toMatchObject([
      { day: "2026-07-30", sessions: 1, calls: 6 },
      { day: "2026-07-31", sessions: 1, calls: 1 },
    ]);
  });

  promises("status", 0, "project branch commit as_of notices attention metrics weeks incidents machine", {
    evidence: { sessions: 33, calls: 3009 },
    controls: including({ control: "policies/house-rules", stage: "enforced" }),
  });
  promises("status inc-20260725-001", 0, "id controls attention story notices", {
    incident: { status: "mitigated", fixes: ["policies/use-uv"] },
  });
  promises("monitor --dry-run", 0, "dry_run items warnings", {
    dry_run: true,
    items: including({ action: "promote", subject: "policies/use-uv", outcome: "planned" }),
  });
  promises("skill advise", 0, "advice written");
  promises("install --agent claude-code", 0, `root remote state agents ${SYNCED}`, { controls });

  it.each([
    ...["a", "b", "c", "e", "f"].map((session) => [session, "git push --mirror", "pass"]),
    ["d", "git push --mirror", "deny"],
    ["july", "npm publish", "pass"],
    ["unshared", "npm publish", "deny"],
    ["july", "sudo ls", "deny"],
  ])(
    "session %s keeps its cohort, its history and the policy being tried: %s",
    async (session, command, decision) => {
      expect(await askHook(box, command, { session })).toMatchObject({ decision });
    },
  );

  promises("outcome unshared --failure-mode wrong-file", 0, "outcomes diagnostics");
});

describe("drafts", () => {
  const passing = { gate: { status: "pass" }, pull_request: null };
  promises("promote use-uv --no-pr", 0, PROPOSED, passing);
  promises("rollback no-force-push --no-pr", 0, PROPOSED, passing);
  promises("edit use-uv --percent 50 --no-pr", 0, PROPOSED, passing);

  it("thymus capture, and then propose", async () => {
    const { incident_id } = await expectAnswer(
      ["capture", "session.jsonl", "--call", "3", "--expected", "Never run terraform destroy."],
      0,
      "incident_id files diagnosis recurrence_reason",
      { outcome: "new", call: 3 },
    );
    // A drafted canary has `review_by`, which the machines that this repository still admits could not read.
    expect(await box.thymus(["propose", incident_id, "--no-pr"])).toMatchObject({
      exit: 2,
      stderr: expect.stringContaining('"min_version: 0.2.0"'),
    });
    const config = ".thymus/config.yaml";
    box.write({ [config]: box.read(config).replace("min_version: 0.1.0", "min_version: 0.2.0") });
    box.git("commit", "--message", "Require thymus 0.2", config);
    box.git("push", "origin", "main");
    await expectAnswer(
      ["propose", incident_id, "--no-pr"],
      0,
      "branch fixes files notes commit unpublished",
      {
        incident_id,
        answer: "fix",
        ...passing,
      },
    );
  });

  it("thymus skill import", () =>
    expectAnswer(
      [
        "skill",
        "import",
        path.join(FIXTURE, "inputs/release-notes"),
        "--source",
        "https://example.com/skills",
      ],
      0,
      SEALED,
      { skill_id: "release-notes" },
    ));
});

describe("leaving", () => {
  promises("uninstall", 0, "unenrolled still_enrolled agents");

  it("restores the settings as they were before the first release wired them", () => {
    expect(box.read("../home/.claude/settings.json")).toBe('{\n  // Mine.\n  "model": "example-model"\n}\n');
  });
});
