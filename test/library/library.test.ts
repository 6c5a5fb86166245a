/** The built bundle, imported by its package name as a consumer would. */
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { aRule, FORCE, POLICY, policyFile, useProject } from "../hook/machine.ts";
import { aPolicy, textsOf } from "../support/records.ts";
import { CHECKOUT, type Sandbox } from "../support/sandbox.ts";
import { useSandbox } from "../support/use-sandbox.ts";

/** Only the library's own files: it must need no other package, at run time or for its types. */
function addPackage(box: Sandbox) {
  for (const name of ["package.json", "dist/library.js", "dist/library.d.ts"]) {
    cpSync(path.join(CHECKOUT, name), path.join(box.root, "node_modules/thymus", name));
  }
}

async function enrolled<T extends Sandbox>(box: T) {
  addPackage(box);
  expect(await box.thymus(["install", "--no-agent"])).toMatchObject({ exit: 0 });
  return box;
}

/** Runs `body` with `loadPolicy` and `shell` in scope, and returns what it returns. */
async function program(box: Sandbox, body: string) {
  const source = `import { loadPolicy } from "thymus";
    const shell = (command, cwd) => ({ tool: "shell", input: { command }, cwd });
    console.log(JSON.stringify(await (async () => { ${body} })().catch((error) => ({ error: error.message }))));`;
  const { stdout, stderr } = await box.run([process.execPath, "--input-type=module", "-e", source]);
  return { value: JSON.parse(stdout || JSON.stringify(stderr)), stderr };
}

test("the example runs, and prints what the manual says", async () => {
  const box = useSandbox();
  cpSync(path.join(CHECKOUT, "examples/own-agent"), box.repo, { recursive: true });
  await enrolled(box.initRepo());
  expect(readdirSync(box.home).sort()).toEqual([".gitconfig", ".local"]);
  expect(await box.thymus(["test"])).toMatchObject({ exit: 0 });

  const ran = await box.run([process.execPath, "agent.mjs"]);
  expect(ran).toMatchObject({ exit: 0, stderr: "" });
  expect(ran.stdout.match(/^\w+(?=:)/gm)).toEqual(["system", "deny", "pass", "ask", "pass", "finish"]);
  expect(readFileSync(path.join(CHECKOUT, "docs/reference/library.md"), "utf8")).toContain(ran.stdout);
});

test("it judges by what is merged, keeps sessions apart, and follows links and folders", async () => {
  const tested = { match: { run: "npm test" }, succeeded: true };
  const box = await enrolled(
    useProject({
      [POLICY]: aPolicy(),
      ...policyFile("tests-first", { rules: [aRule({ event: "finish", requires: tested })] }),
      ...policyFile("no-env", { rules: [aRule({ match: { read: "config/.env" } })] }),
      ...policyFile("unseen", { rules: [aRule({ match: { run: "ls" } })], rollout: { stage: "shadow" } }),
    }),
  );
  box.write({ [POLICY]: null, "config/.env": "" });
  mkdirSync(path.join(box.repo, "api"));
  symlinkSync("../config/.env", path.join(box.repo, "api/settings"));

  const { value } = await program(
    box,
    `const policy = await loadPolicy("api");
    const [one, other] = [policy.startSession(), policy.startSession()];
    one.record(shell("npm test"), { succeeded: true });
    other.record(shell("npm test"), { succeeded: false });
    let text;
    try { one.judge({ tool: "shell", input: '{"command": "ls"}' }); } catch (error) { text = error.name; }
    return {
      exports: Object.keys(await import("thymus")),
      commit: policy.commit,
      force: one.judge(shell(${JSON.stringify(FORCE)})),
      shadow: one.judge(shell("ls")),
      link: one.judge(shell("cat settings", "api")).decision,
      finishes: [one, other, other, other, other].map((session) => session.finish().decision),
      text,
    };`,
  );
  expect(value).toEqual({
    exports: ["loadPolicy"],
    commit: box.git("rev-parse", "HEAD"),
    force: {
      decision: "deny",
      reason: expect.stringContaining("Push without --force."),
      matches: [{ policy: "no-force-push", rule: "forced", decision: "deny" }],
    },
    shadow: { decision: "pass", reason: "", matches: [] },
    link: "deny",
    finishes: ["pass", "deny", "deny", "deny", "warn"],
    text: "TypeError",
  });
});

test("it takes up a merge after five minutes, and warns of a central repository that it cannot read", async () => {
  const box = await enrolled(useProject());
  box.merge({ [POLICY]: null, ".thymus/config.yaml": { format: 1, extends: "example-org/missing" } });
  const body = `const policy = await loadPolicy();
    return [policy.startSession().judge(shell(${JSON.stringify(FORCE)})).decision, ...policy.notices];`;
  expect((await program(box, body)).value).toEqual(["deny"]);

  box.setTime(new Date(Date.now() + 6 * 60_000).toISOString());
  const { value, stderr } = await program(box, body);
  expect(value).toEqual([
    "deny",
    expect.stringContaining("example-org/missing has not been read"),
    expect.stringContaining("what was removed stays in force"),
  ]);
  expect(stderr).toContain("ThymusWarning: The central repository example-org/missing");
});

test("it refuses a clone that nobody enrolled", async () => {
  const box = useSandbox().initRepo(textsOf({ [POLICY]: aPolicy() }));
  addPackage(box);
  expect((await program(box, "await loadPolicy();")).value.error).toContain('Run "thymus install"');
});

test("its types compile for a consumer, with no other package's, and refuse misuse", async () => {
  const box = useSandbox();
  addPackage(box);
  const compilerOptions = { strict: true, noEmit: true, module: "nodenext", lib: ["es2022"], types: [] };
  box.write({
    "tsconfig.json": JSON.stringify({ compilerOptions, files: ["consumer.mts"] }),
    "consumer.mts": `import { loadPolicy, type Session, type ToolCall, type Verdict } from "thymus";
      const session: Session = (await loadPolicy()).startSession({ id: "one", model: "example-model" });
      const call: ToolCall = { tool: "shell", input: { command: "ls" } };
      export const verdicts: Verdict[] = [session.judge(call), session.finish()];
      session.record(call, { succeeded: true });
      // @ts-expect-error
      session.judge("ls");
      // @ts-expect-error
      export const allowed = session.judge(call).decision === "allow";`,
  });
  const tsc = path.join(CHECKOUT, "node_modules/typescript/bin/tsc");
  expect(await box.run([process.execPath, tsc])).toMatchObject({ exit: 0, stdout: "" });
});

test("a scope that names the main checkout covers its worktrees, as in the hook", async () => {
  const box = useProject({});
  const rollout = { stage: "enforced", scope: { workspaces: [path.basename(box.repo)] } };
  box.merge({ [POLICY]: aPolicy({ rollout }) });
  await enrolled(box);
  box.git("worktree", "add", "--detach", "../elsewhere");
  const judge = `(await loadPolicy("../elsewhere")).startSession().judge(shell(${JSON.stringify(FORCE)}))`;
  expect((await program(box, `return ${judge};`)).value).toMatchObject({ decision: "deny" });
});

test("it looks facts up in the clone, unless the caller states them", async () => {
  const rules = [
    aRule({ id: "main", match: { run: "git commit", branch: "$DEFAULT" } }),
    aRule({ id: "discard", match: { loses: "others" }, on_unknown: "ask_on_facts" }),
  ];
  const box = await enrolled(useProject({ ...policyFile("facts", { rules }), "a.txt": "a" }));
  box.write({ "a.txt": "edited" });
  const { value } = await program(
    box,
    `const session = (await loadPolicy()).startSession();
    const [commit, reset] = [shell("git commit"), shell("git reset --hard")];
    let misspelt;
    try { session.judge(commit, { brunch: "topic" }); } catch (error) { misspelt = error.message; }
    const asked = [[commit], [commit, { branch: "topic" }], [reset, { loses: "own" }], [reset, { loses: "others" }]];
    return { decisions: asked.map((each) => session.judge(...each).decision), looked: session.judge(reset), misspelt };`,
  );
  expect(value).toMatchObject({
    decisions: ["deny", "pass", "pass", "deny"],
    looked: { decision: "ask", matches: [{ unresolved: true, atRisk: ["a.txt"] }] },
    misspelt: expect.stringContaining("brunch"),
  });
});
