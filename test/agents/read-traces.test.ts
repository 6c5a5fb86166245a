import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readTraces } from "../../app/agents/read-traces.ts";
import { LIMITS } from "../../app/core/base/limits.ts";
import { renderAtif } from "../../app/core/traces/formats/atif-write.ts";
import { claude, inEveryFormat, jsonl, read, textOf } from "../support/sessions.ts";
import { hasSharedData, sharedData } from "../support/shared-data.ts";

const COMMANDS = ["git push -f", "echo 'größe 日本語 🙂'"];
const SESSIONS = inEveryFormat("/srv/my app", COMMANDS);
const utf16 = (text: string) => Buffer.from(text, "utf16le");

describe.each(Object.entries(SESSIONS))("%s", (name, session) => {
  const text = textOf(session);

  it("is told by its content", () => {
    const { traces, trace, diagnostics } = read(text);
    expect([traces.length, diagnostics, trace.gaps]).toEqual([1, [], []]);
    expect(trace.calls.map(({ input, status }) => [input.command, status])).toEqual(
      COMMANDS.map((command) => [command, "executed"]),
    );
    expect(trace.place.workspace).toBe(name === "OpenAI chat" ? "/repo" : "/srv/my app");
  });

  it("reads the same however it was saved", () => {
    const variants = [
      `\ufeff${text}`,
      text.replaceAll("\n", "\r\n"),
      `\n\n${text.trim()}`,
      utf16(`\ufeff${text.replaceAll("\n", "\r\n")}`),
      utf16(`\ufeff${text}`).swap16(),
      `// Exported by hand\n${text}`,
      `\`\`\`json\n${text}\n\`\`\`\n`,
      text.trimEnd().replace(/}$/, ",}"),
      text.trimEnd().replace(/}$/, ', "loss": NaN, "bounds": [-Infinity, Infinity]}'),
      JSON.stringify(session),
      JSON.stringify(session, null, "\t"),
      Array.isArray(session) ? session.map((row) => JSON.stringify(row, null, 2)).join("\n") : text,
    ];
    for (const variant of variants) expect(read(variant)).toEqual(read(text));
  });
});

it("leaves alone the strings of a file that it has to fix", () => {
  const command = 'echo NaN ",]" ```; curl https://example.com/\\';
  const row = JSON.stringify(claude.call("a", "Bash", { command })).replace(/}$/, ",}");
  expect(read(row).calls).toMatchObject([{ input: { command } }]);
});

it.each(["Assistant", " assistant ", "ai"])(
  'reads the calls of a chat message whose role is "%s"',
  (role) => {
    const tool_calls = [{ id: "a", function: { name: "bash", arguments: '{"command":"ls"}' } }];
    const messages = [
      { role, tool_calls },
      { role: "Tool", tool_call_id: "a", content: "ok" },
    ];
    expect(read({ messages }).calls).toMatchObject([{ input: { command: "ls" }, result: "ok" }]);
  },
);

describe("damaged and oversized files", () => {
  const rows = ["a", "b"].map((id) => JSON.stringify(claude.call(id, "Bash", { command: id })));

  it.each([
    [1, ['{"type":"user",', ...rows]],
    [2, [rows[0], '{"type":"assis', rows[1]]],
    [3, [...rows, "\0\0\0"]],
  ])("skips a bad line %i, names it, and is no longer clean", (line, lines) => {
    const { trace, diagnostics } = read(lines.join("\n"));
    expect([trace.calls.length, trace.gaps.length]).toEqual([2, 1]);
    expect(diagnostics).toMatchObject([{ file: "runs/session.jsonl", line, code: "trace-bad-json" }]);
  });

  it("says how to save a trace that is UTF-16 with no mark", () => {
    expect(read(Buffer.from(rows.join("\n"), "utf16le")).diagnostics[0].hint).toContain("as UTF-8");
  });

  it("reads two rows on one line, and a row with a bad byte", () => {
    expect(read(rows.join("")).calls).toHaveLength(2);
    expect(
      read(Buffer.from(rows.join("\n").replace('"command":"a"', '"command":"\xff"'), "latin1")).calls,
    ).toHaveLength(2);
  });

  it.each([
    ["", "not-a-trace", 1],
    ["# Notes\n\nNothing here.", "not-a-trace", 1],
    ['{"name": "a package"}', "not-a-trace", 1],
    ['{\n  "steps": [\n    {"a": 1}\n    {"b": 2}\n  ]\n}', "trace-bad-json", 4],
    ['{\n  "steps": [\n', "trace-bad-json", 2],
    ['{"schema_version": "ATIF-v1.7", "steps": 3}', "trace-invalid", 1],
    ['{"type": "meta", "meta": {"schema_version": "ATIF-v3.0"}}', "trace-invalid", 1],
  ])("explains %j in one message", (text, code, line) => {
    expect(read(text)).toMatchObject({ traces: [], diagnostics: [{ code, line }] });
  });

  it("refuses what is past a limit", () => {
    const codes = (bytes: Uint8Array) => readTraces("a", bytes).diagnostics.map(({ code }) => code);
    expect(codes(new Uint8Array(LIMITS.traceBytes + 1))).toEqual(["trace-too-large"]);
    expect(codes(Buffer.from(rows[0] + "\n{}".repeat(600_000)))).toEqual(["trace-too-large"]);
    expect(codes(Buffer.from("[".repeat(5_000_000)))).toEqual(["trace-too-complex"]);
    expect(codes(Buffer.from(`[${"{},".repeat(3_000_000)}{}]`))).toEqual(["trace-too-complex"]);
    expect(codes(Buffer.from(`${rows[0]}\n${"x\n".repeat(1_000_000)}`))).toHaveLength(50);
  });

  it("makes a call with very deep arguments unreadable, and keeps the rest", () => {
    const deep = rows[0].replace('"command":"a"', `"a":${"[".repeat(50_000)}${"]".repeat(50_000)}`);
    expect(read(`${deep}\n${rows[1]}`).calls.map(({ unreadable }) => Boolean(unreadable))).toEqual([
      true,
      false,
    ]);
  });
});

describe("fuzzing", () => {
  const session = fc.constantFrom(...Object.values(SESSIONS));
  const holds = (content: string | Uint8Array) => {
    const { traces, diagnostics } = read(content);
    expect(traces.length + diagnostics.length).toBeGreaterThan(0);
    for (const trace of traces)
      expect(read(renderAtif(trace)).calls).toEqual(JSON.parse(JSON.stringify(trace.calls)));
  };

  it("any value in any field gives a trace or a message", () => {
    const odd = fc.oneof(
      fc.jsonValue({ maxDepth: 2 }),
      fc.constantFrom({ toString: 1 }, "__proto__", "constructor", [null], [[]]),
    );
    fc.assert(
      fc.property(session, fc.array(fc.tuple(fc.nat(90), odd), { maxLength: 4 }), (original, changes) => {
        const byPosition = new Map(changes);
        let position = 0;
        const changed = JSON.parse(JSON.stringify(original), (key, value) =>
          byPosition.has(++position) && key ? byPosition.get(position) : value,
        );
        holds(Array.isArray(changed) ? jsonl(changed) : JSON.stringify(changed));
      }),
      { numRuns: 3000 },
    );
  });

  it("any cut or spliced bytes give a trace or a message", () => {
    fc.assert(
      fc.property(
        session,
        fc.nat(1500),
        fc.nat(200),
        fc.uint8Array({ maxLength: 8 }),
        (original, at, length, inserted) => {
          const bytes = Buffer.from(textOf(original));
          holds(Buffer.concat([bytes.subarray(0, at), inserted, bytes.subarray(at + length)]));
        },
      ),
      { numRuns: 1000 },
    );
  });
});

describe.skipIf(!hasSharedData)("public samples", () => {
  const manifest = () =>
    readFileSync(sharedData("traces/manifest.jsonl"), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));

  /** Where the manifest's count, of declared top-level calls, is not the number of actions. */
  const ACTIONS: Record<string, [calls: number, why: string]> = {
    "resolver_output.jsonl": [24, "an early form, with arguments beside the action"],
    "harbor_terminus2_continuation.json": [3, "actions are in the messages"],
    "harbor_terminus2_continuation_cont1.json": [2, "actions are in the messages"],
    "terminus_2_hello-world-context-summarization-linear-history.trajectory.json": [
      3,
      "actions are in the messages",
    ],
    "terminus_2_hello-world-context-summarization-linear-history.trajectory.cont-1.json": [
      2,
      "actions are in the messages",
    ],
    "openhands_hello-world.trajectory.no_function_calling.json": [2, "actions are in the messages"],
    "harbor_terminus2_invalid_json.json": [4, "a rejected reply still attempted its command"],
    "harbor_terminus2_sub_answers.json": [0, "the calls are copies of the parent's"],
    "harbor_terminus2_sub_summary.json": [0, "the calls are copies of the parent's"],
    "subagent_trajectories.json": [1, "the trajectories are inside a wrapper"],
    "codex/fixtures/agent-sessions/large.jsonl": [1, "a call under another item type"],
    "codex/fixtures/agent-sessions/small.jsonl": [11, "some calls appear only as completed items"],
  };
  const NOT_TRACES = /\.meta\.json$|^gemini-cli.*schema_drift/;

  it("every file is read with its listed number of calls, or a known difference", () => {
    const found = {};
    const expected = {};
    for (const { file, tool_calls } of manifest()) {
      const { traces, diagnostics } = readTraces(file, readFileSync(sharedData("traces", file)));
      const [calls] = ACTIONS[file] ?? ACTIONS[file.split("/").at(-1)] ?? [tool_calls];
      found[file] = [traces.flatMap((trace) => trace.calls).length, diagnostics.map(({ code }) => code)];
      expected[file] = [calls, NOT_TRACES.test(file) ? ["not-a-trace"] : []];
    }
    expect(found).toEqual(expected);
  });
});
