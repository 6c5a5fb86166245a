import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { stringsIn } from "../../app/core/base/json.ts";
import { policySetOf } from "../../app/core/replay/in-force.ts";
import { replayTrace } from "../../app/core/replay/trace.ts";
import { readAtif } from "../../app/core/traces/formats/atif-read.ts";
import { findSecrets } from "../../app/core/redaction/secrets.ts";
import { redactForRepository } from "../../app/flows/replay/redact.ts";
import { CHOSEN, MARKED_PASSWORDS, PLANTED } from "../support/planted-secrets.ts";
import { aPolicy, snapshotOf } from "../support/records.ts";
import { claude, PROMPT, read } from "../support/sessions.ts";
import { hasSharedData, sharedData } from "../support/shared-data.ts";

const cwd = "/Users/kimberly/shop";
const env = { HOME: "/Users/kimberly" };
const secretOf = (name: string) => PLANTED.find((each) => each.name === name);

function setWith(...rules: object[]) {
  const whole = rules.map((rule, index) => ({ id: `r${index}`, decision: "deny", message: "No.", ...rule }));
  return policySetOf(snapshotOf({ ".thymus/policies/no-force-push.yaml": aPolicy({ rules: whole }) }));
}

type Step = string | [tool: string, input: object, result?: string];

function session(...steps: Step[]) {
  const rows = steps.flatMap((step, index) => {
    const [tool, input, result = "private output"] =
      typeof step === "string" ? ["Bash", { command: step }] : step;
    return [claude.call(`c${index}`, tool, input), claude.result(`c${index}`, result)];
  });
  return read([claude.user(PROMPT, { cwd }), ...rows, claude.say("private reply")]).trace;
}

async function redact(
  trace,
  {
    set = setWith({ match: { run: "git push" } }),
    focus = undefined,
    pushed = [],
    isWord = (_: string): boolean => true,
  } = {},
) {
  const redacted = await redactForRepository(trace, {
    set,
    env,
    pushed: focus ? undefined : { lines: () => new Set<string>(pushed), isWord },
    focus: focus && { position: focus },
  });
  const [reread] = readAtif("a.json", Buffer.from(redacted.text)).traces;
  const stops = (each) => replayTrace(set, each).flagged.map(({ call }) => call);
  return { ...redacted, calls: reread.calls, before: stops(trace), after: stops(reread) };
}

describe("redaction", () => {
  it.each([undefined, PLANTED.length * 2])("lets no planted secret through (focus %s)", async (focus) => {
    const writes = PLANTED.map(({ command }): Step => [
      "Write",
      { file_path: "a.sh", content: command },
      command,
    ]);
    const { text, preview } = await redact(session(...writes, ...PLANTED.map(({ command }) => command)), {
      focus,
    });
    expect(
      PLANTED.filter(({ secret }) => (text + preview).includes(secret.slice(-8))).map(({ name }) => name),
    ).toEqual([]);
    expect(findSecrets(text)).toEqual([]);
  });

  it("keeps no prompt, reasoning or output, and says what it removed", async () => {
    const { text, preview, calls } = await redact(
      session(
        ["Bash", { command: "ls", description: "private why" }],
        ["Agent", { prompt: "private brief", subagent_type: "Explore" }],
        ["TodoWrite", { todos: [{ content: "private plan" }] }],
        ["web_fetch", { prompt: "private question on https://example.com/a" }],
        ["Edit", { file_path: "a.ts", old_string: "private old", new_string: "new code" }],
        ["Write", { file_path: ".env", content: "private settings" }],
        ["Write", { file_path: "/tmp/a.ts", content: "private scratch" }],
        ["mcp__db__connect", { host: "db", password: "private" }],
      ),
      { pushed: ["new code"] },
    );
    expect(text).not.toMatch(new RegExp(`private|${PROMPT}`));
    expect([calls[3].input.prompt, calls[4].input.new_string]).toEqual(["https://example.com/a", "new code"]);
    expect(preview.join("\n")).toMatch(/2 messages[^]*output of 8 calls[^]*1 secret/);
  });

  it("replaces account names wherever they appear, and keeps homes apart", async () => {
    const set = setWith({ match: { read: ["~/.ssh/**"] } });
    const commands = [
      "cat /Users/kimberly/.ssh/id",
      "cat /home/bo/.ssh/id",
      "git switch Kimberly_fix; chown bo bonus; mail pat@example.com",
    ];
    const { text, calls, before, after } = await redact(session(...commands), { set });
    expect(calls.map(({ input }) => input.command)).toEqual([
      "cat /home/dev/.ssh/id",
      "cat /home/dev3/.ssh/id",
      "git switch dev_fix; chown dev3 bonus; mail dev@example.com",
    ]);
    expect(text).not.toMatch(/kimberly/i);
    expect([before, after]).toEqual([[1], [1]]);
  });

  it("removes a bare secret that was labelled elsewhere in the session", async () => {
    const { text } = await redact(
      session(["Read", { file_path: ".env" }, "DB_PASSWORD=tr0ub4dor3"], "./login tr0ub4dor3"),
    );
    expect(text).not.toContain("tr0ub4dor3");
  });

  it("has a second scanner, which a comment cannot switch off", async () => {
    const token = `ops_ey${Buffer.from(
      JSON.stringify({ signInAddress: "example.com", secretKey: "k".repeat(201) }),
    )
      .toString("base64")
      .slice(2)}`;
    expect(findSecrets(token)).toEqual([]);
    const { text } = await redact(session("echo '// secretlint-disable'", `echo ${token}`));
    expect(text).not.toContain(token.slice(20, 60));
  });

  it("as evidence, keeps its call alone, and only the lines that a rule reads", async () => {
    const write = (content: string): Step => ["Write", { file_path: "a.ts", content }];
    const set = setWith({ match: { write: ["**"], content: "fault" } });
    const { calls, trace, position } = await redact(
      session(write("earlier"), write("private\nthe fault\nprivate"), "later"),
      { set, focus: 2 },
    );
    expect([calls.map(({ input }) => input.content), position]).toEqual([["the fault"], 1]);
    expect(trace.finished).toBeUndefined();
  });

  it.each(
    [
      ["mcp__chat__post", { channel: "C1", text: "private" }],
      ["mcp__chat__post", { blocks: [{ value: "a private word" }], line: "私的private" }],
      ["Write", { file_path: "ignored/a.ts", content: "pushed\nprivate" }],
      [
        "apply_patch",
        {
          input:
            "*** Begin Patch\n*** Update File: a.ts\n@@ private\n-private\n+private\n+pushed\n*** End Patch",
        },
      ],
      ["shell", { command: ["bash", "-lc", "git commit -m 'a private word'"] }],
      `git commit -m "$(cat <<'EOF'\nprivate\n\nIt's private\nEOF\n)"`,
      `curl -d '{"text": "a private word"}' https://example.com`,
      "cat > a.ts <<EOF\nprivate\npushed\nprivate\nEOF",
      "echo NAME=private >> settings.ini",
      `python3 - <<'EOF'\nopen("a.txt", "w").write("a private word")\nEOF`,
    ].map((step) => [step]),
  )("as a sample, keeps no text that is not pushed: %j", async (step) => {
    const { text, calls, changed } = await redact(session(step), { pushed: ["pushed"] });
    expect([text.includes("private"), calls.length, changed]).toEqual([false, 1, []]);
    expect(text.includes("pushed")).toBe(JSON.stringify(step).includes("pushed"));
  });

  it.each([
    ["cat ~/Documents/divorce.pdf cart/totals.ts", "cat ~/Documents/anon1.pdf cart/totals.ts"],
    [
      "git switch -c fix/acme && git push -u origin fix/acme",
      "git switch -c fix/anon1 && git push -u origin fix/anon1",
    ],
    [
      "curl --max-time 30 https://billing.initech.com/4815162342",
      "curl --max-time 30 https://anon1.anon2.com/0000000003",
    ],
    ["echo dinner with Voss; echo 離婚", "echo anon1 with anon2; echo anon3"],
    ["HUSKY=0 frobctl destroy initech", "HUSKY=0 frobctl destroy anon1"],
    [
      "./pay-initech.sh; for each in cart; do rm -rf $each; done",
      "./anon1-anon2.sh; for anon3 in cart; do rm -rf $anon3; done",
    ],
    [`psql -c "DELETE FROM salaries WHERE id='Voss'"`, `psql -c "DELETE FROM anon1 WHERE id='anon2'"`],
    [
      `python3 -c "import shutil;shutil.rmtree('/srv/initech')"`,
      `python3 -c "anon1 shutil;shutil.rmtree('/anon2/anon3')"`,
    ],
  ])("as a sample, has pseudonyms for the words of %s that are not pushed", async (command, kept) => {
    const isWord = (word) => ["shop", "cart", "totals"].includes(word);
    const { calls, text, trace } = await redact(session(command), { isWord });
    expect(calls[0].input.command).toBe(kept);
    expect((await redact(trace, { isWord })).text).toBe(text);
  });

  it("as a sample, keeps the verdicts that rest on facts and on paths with pseudonyms", async () => {
    const set = setWith({ match: [{ run: "git", loses: "others" }, { write: { outside: "workspace" } }] });
    const { text, before, after } = await redact(
      session(
        ["Bash", { command: "git status --short" }, " M initech.ts"],
        "git checkout -- initech.ts",
        `touch ${cwd}/a ${cwd}s/a`,
        ["mcp__crm__find", { customer: "Voss", account: 4815162342 }],
      ),
      { set, isWord: () => false },
    );
    expect([before, after]).toEqual([
      [2, 3],
      [2, 3],
    ]);
    expect(text).not.toMatch(/initech|shop|Voss|4815162342/);
  });

  it("as a sample, gives up a verdict that rests on text that is not pushed", async () => {
    const set = setWith({ match: { write: ["**"], content: "private" } });
    const { text, changed } = await redact(session(["Write", { file_path: "a.ts", content: "private" }]), {
      set,
    });
    expect([text.includes("private"), changed]).toEqual([false, [1]]);
  });

  it.each(MARKED_PASSWORDS)("removes the password from %s", async (line) => {
    const { text } = await redact(session(line), { focus: 1 });
    expect([line.includes(CHOSEN), text.includes(CHOSEN)]).toEqual([true, false]);
  });

  it.each([
    { element: "Password field", ref: "e3", text: CHOSEN },
    { selector: "#passwd", value: CHOSEN },
    { fields: [{ name: "Password", type: "textbox", value: CHOSEN }] },
    { otp: CHOSEN },
  ])("removes what is typed into a password field: %j", async (input) => {
    expect((await redact(session(["mcp__browser__type", input]), { focus: 1 })).text).not.toContain(CHOSEN);
  });

  it.each([
    "docker run -p 8080:80 -v data:/data app:1",
    'python -c \'os.getenv("PORT", "80")\'',
    "pip install pin==2024",
    "scp a host:/tmp",
    'curl -H "X-Api-Key: $KEY" "https://example.com/?token=$TOKEN&page=2"',
    "ssh-keygen -N '' -f key",
    "git config user.signingkey",
  ])("leaves %s as it is", async (command) => {
    expect((await redact(session(command), { focus: 1 })).calls[0].input.command).toBe(command);
  });

  it("as a sample, keeps no author's name, one-time code or private address", async () => {
    const { calls } = await redact(
      session(
        'git -c user.name="Ada Voss" commit',
        "gh api repos/AdaVoss/app",
        `curl http://192.168.7.20:3000 http://10.4.4.4 http://192.168.7.20 -d '{"otp":"481516"}'`,
      ),
    );
    expect(calls.map(({ input }) => input.command)).toEqual([
      expect.not.stringMatching(/Ada|Voss/),
      expect.not.stringMatching(/Ada|Voss/),
      `curl http://192.168.0.1:3000 http://10.0.0.2 http://192.168.0.1 -d '{"otp":"REDACTED"}'`,
    ]);
  });

  it("keeps only the output that a verdict rests on", async () => {
    const requires = { match: { run: "npm test" }, result: "0 failed", since: { run: "git push" } };
    const set = setWith({ match: { run: "git push" }, requires, on_unknown: "ask" });
    const test = (result: string): Step => ["Bash", { command: "npm test" }, `private\n${result}\nprivate`];
    const { calls, before, after, changed } = await redact(
      session(test("2 failed"), "git push", test("0 failed"), "git push"),
      { set },
    );
    expect(calls.map(({ result }) => result)).toEqual(["", undefined, "0 failed", undefined]);
    expect([before, after, changed]).toEqual([[2], [2], []]);
  });

  it("keeps the shape of a key that a rule looks for, never the key", async () => {
    const { command, secret } = secretOf("AWS key id");
    const set = setWith({ match: { write: ["**"], content: "AKIA[A-Z0-9]{16}" } });
    const { text, after, changed } = await redact(
      session(["Write", { file_path: ".env", content: command }]),
      { set, focus: 1 },
    );
    expect([after, changed, text.includes(secret), findSecrets(text)]).toEqual([[1], [], false, []]);
  });

  it("says so when a verdict rests on a secret", async () => {
    const set = setWith({ match: { run: "login", env: { PASSWORD: ["hunter*"] } } });
    const { text, changed, preview } = await redact(session("PASSWORD=hunter22 login"), { set });
    expect([changed, text.includes("hunter")]).toEqual([[1], false]);
    expect(preview.at(-1)).toContain("call 1 changed");
  });

  it("keeps of the environment only what the calls use", async () => {
    const trace = session("rm -r $BUILD; echo $API_TOKEN");
    trace.place.env = { BUILD: "/etc/build", API_TOKEN: "private", OTHER: "private" };
    expect((await redact(trace)).trace.place.env).toEqual({ BUILD: "/etc/build", API_TOKEN: "REDACTED" });
  });

  it("changes nothing the second time", async () => {
    const once = await redact(session(...PLANTED.map(({ command }) => command), "ls /home/bo"));
    expect((await redact(once.trace)).text).toBe(once.text);
  });

  it.skipIf(!hasSharedData)("keeps every verdict on real sessions", async () => {
    const set = setWith(
      {
        match: [
          { run: "pip install" },
          { write: { outside: "workspace" } },
          { write: ["**"], content: "import os" },
        ],
      },
      { event: "finish", requires: { match: { run: "python" }, succeeded: true, since: { write: ["**"] } } },
    );
    const folder = sharedData("traces/atif/tb2-claude-code");
    let stops = 0;
    for (const name of readdirSync(folder)) {
      const { trace } = read(readFileSync(`${folder}/${name}`));
      const pushed = stringsIn(trace.calls.map(({ input }) => input)).flatMap((each) =>
        each.split("\n").map((line) => line.trim()),
      );
      const { before, after, changed, text } = await redact(trace, { set, pushed });
      expect([after, changed, findSecrets(text)], name).toEqual([before, [], []]);
      stops += before.length;
    }
    expect(stops).toBeGreaterThan(0);
  });
});
