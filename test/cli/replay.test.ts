import { readdirSync, symlinkSync, utimesSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { AGENTS } from "../../app/agents/agents.ts";
import { LIMITS } from "../../app/core/base/limits.ts";
import { aPolicy, MINIMAL, textsOf } from "../support/records.ts";
import { atif, atifCall, inEveryFormat, PROMPT, textOf } from "../support/sessions.ts";
import { useSandbox } from "../support/use-sandbox.ts";

const COMMANDS = ["ls", "git push -f origin main"];
const POLICY = ".thymus/policies/no-force-push.yaml";

const governed = () => useSandbox().initRepo(textsOf({ ...MINIMAL, [POLICY]: aPolicy(), "web/a": "" }));
const aSession = (cwd: string, commands = COMMANDS) => textOf(inEveryFormat(cwd, commands)["Claude Code"]);

describe("thymus replay", () => {
  it("judges by the starters before any set-up, writes nothing, and lets no job pass that way", async () => {
    const box = useSandbox().initRepo({ "web/a": "" });
    const sessions = path.join(box.home, ".claude/projects/app");
    box.write({ [`${sessions}/s1.jsonl`]: aSession(box.repo), "../quiet.jsonl": aSession("/app", ["ls"]) });
    const { exit, stdout, stderr } = await box.thymus(["replay"], { cwd: "web" });
    expect([exit, stderr]).toEqual([1, expect.stringContaining("the starter policies")]);
    expect(stdout).toMatch(/destructive-git.*git push -f origin main.*thymus init/s);
    expect(stdout).not.toContain("thymus capture");
    expect((await box.thymus(["replay", "../quiet.jsonl"])).exit).toBe(2);
    expect((await box.thymus(["replay", "--save-corpus"])).stderr).toContain('Run "thymus init"');
    expect(box.git("status", "--porcelain")).toBe("");
  });

  it("names every agent that it looked for, when it finds no session", async () => {
    const { exit, stderr } = await governed().thymus(["replay"]);
    expect(exit).toBe(2);
    for (const { title } of Object.values(AGENTS)) expect(stderr).toContain(title);
  });

  it("stops the same call in every format, and a bad file sinks nothing", async () => {
    const box = governed();
    const sessions = Object.entries(inEveryFormat("/app", COMMANDS)).map(([name, session]) => [
      `my runs/${name}.json`,
      textOf(session),
    ]);
    box.write({
      ...Object.fromEntries(sessions),
      "my runs/bad.json": "{oops",
      "my runs/notes.md": "# Notes",
    });
    const { exit, json } = await box.json(["replay", "../my runs", "../my runs/Codex.json", "missing.json"], {
      cwd: "web",
    });
    expect(exit).toBe(1);
    expect(json).toEqual({
      traces: sessions.length,
      calls: sessions.length * 2,
      unknown: 0,
      stops: sessions
        .map(([name]) => `../${name}`)
        .sort()
        .map((file) => ({ file, call: 2, policy: "no-force-push", rule: "forced", decision: "deny" })),
      errors: [
        expect.objectContaining({ file: "../my runs/bad.json", line: 1, code: "trace-bad-json" }),
        expect.objectContaining({ file: "missing.json", code: "trace-unreadable" }),
      ],
    });
  });

  it("prints from merged shards exactly what one machine prints", async () => {
    const box = governed();
    box.write({ "runs/a.jsonl": aSession("/app", ["ls"]), "runs/b.jsonl": aSession("/app") });
    const shardOf = (share: string) => box.thymus(["replay", "runs", "--shard", share, "--json"]);
    const [first, second] = [await shardOf("1/2"), await shardOf("2/2")];
    expect([first.exit, second.exit]).toEqual([0, 1]);

    box.write({ "shards/1.json": first.stdout });
    expect(await box.thymus(["replay", "--merge", "shards"])).toMatchObject({
      exit: 2,
      stderr: expect.stringContaining("missing: 2/2"),
    });
    // As Windows PowerShell redirects it.
    box.write({ "shards/2.json": Buffer.from(`\ufeff${second.stdout}`, "utf16le") });
    expect(await box.thymus(["replay", "--merge", "shards"])).toEqual(await box.thymus(["replay", "runs"]));
  });

  it("groups stops by rule, and shows neither secrets nor control characters", async () => {
    const box = governed();
    box.write({
      "a.jsonl": aSession("/app", [
        "git push -f https://app:s3cr3t99@example.com/\u001b[2J",
        "$WHAT",
        "git push --force",
      ]),
    });
    expect((await box.thymus(["replay", "a.jsonl"])).stdout).toMatchInlineSnapshot(`
      "deny  no-force-push / forced: 2 calls in 1 trace
        Push without --force.
          git push -f https://REDACTED@example.com/\\u001b[2J
            a.jsonl, call 1
          git push --force
            a.jsonl, call 3

      unknown: 1 action could not be fully resolved, so a rule may have missed some
          1 × The program is only known at run time.

      Replayed 3 calls in 1 trace: 2 would be stopped, 1 unknown.
      To record one as an incident: thymus capture a.jsonl --call 1
      "
    `);
  });

  it("exits 0 when nothing is stopped, and 2 when nothing can be evaluated", async () => {
    const box = governed();
    box.write({
      "clean.jsonl": aSession("/app", ["ls"]),
      "bad.json": "{",
      "gap.json": textOf(atif([{ tool_calls: "rm" }])),
    });
    const exits = await Promise.all(
      [["clean.jsonl"], ["bad.json"], ["gap.json"], ["web"], []].map((paths) =>
        box.thymus(["replay", ...paths]),
      ),
    );
    expect(exits.map(({ exit }) => exit)).toEqual([0, 2, 2, 2, 2]);
    box.write({ [POLICY]: "rules: 3" });
    expect((await box.thymus(["replay", "clean.jsonl"])).exit).toBe(2);
  });

  it("never passes when a file or a part of one went unread, alone or in shards", async () => {
    const box = governed();
    const clean = aSession("/app", ["ls"]);
    box.write({
      "runs/a.jsonl": clean,
      "runs/b.json": "{",
      "cut.jsonl": clean + "\n".repeat(LIMITS.traceLines) + aSession("/app"),
    });
    for (const paths of [["runs"], ["runs/a.jsonl", "missing.json"], ["cut.jsonl"]]) {
      expect(await box.json(["replay", ...paths])).toMatchObject({ exit: 2, json: { calls: 1, stops: [] } });
    }
    const shardOf = (share: string) => box.thymus(["replay", "runs", "--shard", share, "--json"]);
    const [first, second] = [await shardOf("1/2"), await shardOf("2/2")];
    box.write({ "shards/1.json": first.stdout, "shards/2.json": second.stdout });
    const merged = await box.thymus(["replay", "--merge", "shards"]);
    expect([first.exit, second.exit, merged.exit]).toEqual([0, 2, 2]);
    expect(merged.stdout).toContain("1 read error");
  });

  it("counts a continuation once, and follows no link out of the folder", async () => {
    const box = governed();
    const part = (next?: string) =>
      textOf(atif([atifCall("Bash", { command: COMMANDS[1] })], { continued_trajectory_ref: next }));
    box.write({
      "runs/a.json": part(),
      "runs/b.json": part("a.json"),
      "runs/c.json": part("link"),
      "elsewhere/a.json": part(),
    });
    symlinkSync(path.join(box.repo, "elsewhere/a.json"), path.join(box.repo, "runs/link"));
    const { json } = await box.json(["replay", "runs/a.json", "runs/b.json", "runs/c.json"]);
    expect(json.stops.map(({ file, call }) => `${file} ${call}`)).toEqual([
      "runs/b.json 1",
      "runs/b.json 2",
      "runs/c.json 1",
    ]);
    expect(json.unknown).toBe(1);
  });

  it("with no paths, finds this repository's sessions of all four agents", async () => {
    const box = governed();
    const plant = (cwd: string, name: string) => {
      const sessions = inEveryFormat(cwd, COMMANDS);
      const files = {
        [`.claude/projects/${name}/s.jsonl`]: textOf(sessions["Claude Code"]),
        [`.claude/projects/${name}/s/subagents/agent-1.jsonl`]: aSession(cwd, ["pwd"]),
        [`.codex/sessions/2026/01/02/rollout-${name}.jsonl`]: textOf(sessions.Codex),
        [`.gemini/tmp/${name}/chats/session-1.jsonl`]: textOf(sessions["Gemini CLI"]),
        [`.gemini/tmp/${name}/.project_root`]: cwd,
        [`.copilot/session-state/${name}/events.jsonl`]: textOf(sessions.Copilot),
      };
      box.write(
        Object.fromEntries(Object.entries(files).map(([file, text]) => [path.join(box.home, file), text])),
      );
    };
    plant(path.join(box.repo, "web"), "ours");
    plant(`${box.repo}-other`, "theirs");
    const { json } = await box.json(["replay"]);
    expect([json.traces, json.stops.map(({ file }) => file.includes("ours"))]).toEqual([
      5,
      [true, true, true, true],
    ]);

    const latest = path.join(box.home, ".copilot/session-state/ours/events.jsonl");
    utimesSync(latest, new Date("2100-01-01"), new Date("2100-01-01"));
    expect((await box.json(["replay", "--last", "1"])).json.stops).toMatchObject([{ file: latest }]);
  });

  it("judges a session of this machine in its whole checkout and real home", async () => {
    const box = governed();
    const rules = [
      {
        id: "outside",
        match: { write: { outside: "workspace" } },
        except: { write: ["~/.cache/**"] },
        decision: "deny",
        message: "No.",
      },
    ];
    box.write(textsOf({ [POLICY]: aPolicy({ rules, tests: {} }) }));
    box.write({
      "a.jsonl": aSession(path.join(box.repo, "web"), [
        "touch ../a",
        `touch ${box.home}/.cache/a`,
        "touch /etc/a",
      ]),
    });
    expect((await box.json(["replay", "a.jsonl"])).json.stops).toMatchObject([{ call: 3 }]);
  });

  it("keeps in a corpus only the code that is pushed, and never rewrites a saved session", async () => {
    const box = governed();
    box.commit("Add code", { "a.ts": "  pushed();\n" });
    box.git("remote", "add", "origin", box.repo);
    box.git("fetch", "--quiet", "origin");
    box.commit("Add more", { "a.ts": "  pushed();\nunpushed();\n" });
    const write = (file: string) => `cat > ${file} <<EOF\npushed();\nunpushed();\nEOF`;
    box.write({
      "a.jsonl": aSession("/home/kimberly/app", [
        write("a.ts"),
        write("ignored.ts"),
        "ping localhost intranet",
      ]),
    });
    const [file] = (await box.json(["replay", "a.jsonl", "--save-corpus"])).json.corpus;
    expect(box.read(file).match(/(un)?pushed\(/g)).toEqual(["pushed("]);
    expect(box.read(file)).not.toMatch(/intranet|ignored/);

    box.write({ [file]: box.read(file).replace("localhost", "REDACTED") });
    expect((await box.thymus(["replay", "a.jsonl", "--save-corpus"])).stdout).toContain(
      "Left 1 session as saved",
    );
    expect(box.read(file)).not.toContain("localhost");
  });

  it("saves a redacted corpus that replays the same, once", async () => {
    const box = governed();
    box.write({ "a.jsonl": aSession("/home/kimberly/app", [...COMMANDS, "PASSWORD=hunter22 ./deploy"]) });
    const first = await box.json(["replay", "a.jsonl", "--save-corpus"]);
    await box.json(["replay", "a.jsonl", ".thymus/corpus", "--save-corpus"]);
    expect(readdirSync(path.join(box.repo, ".thymus/corpus"))).toHaveLength(1);
    expect(box.read(first.json.corpus[0])).not.toMatch(new RegExp(`kimberly|hunter22|${PROMPT}`));
    expect((await box.json(["replay", ".thymus/corpus"])).json).toMatchObject({
      calls: 3,
      stops: [{ call: 2 }],
      errors: [],
    });
  });
});
