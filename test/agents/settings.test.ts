import fc from "fast-check";
import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import { hookCommand } from "../../app/agents/hook-command.ts";
import { AGENT_NAMES } from "../../app/agents/hook-event.ts";
import { AGENTS } from "../../app/agents/agents.ts";
import { parseSettings, planUnwiring, planWiring } from "../../app/agents/settings.ts";

const fileOf = (text, agent = "claude-code", level = "user") => ({
  agent,
  level,
  path: "settings.json",
  text,
});

const MINE = `{
\t// My model.
\t"model": "opus",   "env": {"A":"1"},
\t"hooks": {
\t\t"PreToolUse": [
\t\t\t{
\t\t\t\t"matcher": "Bash",
\t\t\t\t"hooks": [] /* none yet */
\t\t\t}
\t\t]
\t}
}
`;

test("other hooks, comments and layout survive wiring, and unwiring gives the same text back", () => {
  const wired = planWiring(fileOf(MINE), "/state");
  for (const kept of ["// My model.", '"model": "opus",   "env": {"A":"1"},', "/* none yet */"])
    expect(wired).toContain(kept);
  expect(wired).not.toMatch(/^ /m);
  expect(parseSettings(fileOf(wired)).hooks.PreToolUse).toHaveLength(2);
  expect(planUnwiring(fileOf(wired))).toBe(MINE);
});

test("Windows line ends and a byte-order mark are kept", () => {
  const wired = planWiring(fileOf('\uFEFF{\r\n  "a": 1\r\n}\r\n'), "/state");
  expect(wired).toMatch(/^\uFEFF\{\r\n/);
  expect(wired).not.toMatch(/[^\r]\n/);
  expect(parseSettings(fileOf(wired))).toMatchObject({ a: 1, hooks: { Stop: [expect.anything()] } });
});

test("a hook that someone put beside thymus's own outlives it", () => {
  const settings = JSON.parse(planWiring(fileOf(undefined), "/state"));
  settings.hooks.Stop[0].hooks.push({ type: "command", command: "say done" });
  expect(JSON.parse(planUnwiring(fileOf(JSON.stringify(settings))))).toEqual({
    hooks: { Stop: [{ hooks: [{ type: "command", command: "say done" }] }] },
  });
});

test("for any settings, wiring is idempotent, follows a moved state folder and can be undone", () => {
  const entry = fc.record({
    matcher: fc.string(),
    hooks: fc.array(fc.record({ command: fc.string() }), { maxLength: 2 }),
  });
  const events = fc.constantFrom("PreToolUse", "preToolUse", "BeforeTool", "Stop", "Other");
  const hooks = fc.dictionary(events, fc.array(entry, { minLength: 1, maxLength: 2 }), { minKeys: 1 });
  const settings = fc.record(
    { version: fc.constant(1), hooks, other: fc.string() },
    { requiredKeys: ["version"] },
  );
  fc.assert(
    fc.property(
      settings,
      fc.constantFrom(...AGENT_NAMES),
      fc.constantFrom(0, 2, 4, "\t"),
      (value, agent, indent) => {
        const text = JSON.stringify(value, null, indent);
        const wired = planWiring(fileOf(text, agent), "/old");
        expect(planWiring(fileOf(wired, agent), "/old")).toBe(wired);
        const moved = planWiring(fileOf(wired, agent), "/new");
        expect(moved.split(". /new/hook/thymus-hook").length - 1).toBe(
          Object.keys(AGENTS[agent].events).length,
        );
        expect(JSON.parse(planUnwiring(fileOf(moved)))).toEqual(JSON.parse(text));
      },
    ),
    { numRuns: 60 },
  );
});

test.each([
  ['{\n"a": }', /settings.json:2 is not valid JSON/],
  ["[]", /does not hold a JSON object/],
  ['{"hooks": []}', /"hooks" is not an object/],
  ['{"hooks": {"Stop": {}}}', /"hooks.Stop" is not a list/],
])("settings that cannot be edited safely are refused: %j", (text, message) => {
  expect(() => planWiring(fileOf(text), "/state")).toThrow(message);
});

test.each(AGENT_NAMES)("%s fails closed before a tool and nowhere else", (agent) => {
  for (const moment of Object.values(AGENTS[agent].events)) {
    for (const level of ["user", "project"]) {
      expect(hookCommand({ agent, moment, level }, "/state").includes("exit 2")).toBe(
        moment === "before-tool",
      );
    }
  }
  expect(planWiring(fileOf(undefined, agent, "project"), "/this/machine")).not.toContain("/this/machine");
});

test("Codex's entries are pinned, since each change costs every user their trust in the hooks", () => {
  const { hooks } = JSON.parse(planWiring(fileOf(undefined, "codex"), "/state"));
  expect(hooks.Stop).toEqual([
    {
      hooks: [
        { type: "command", command: "(set -- codex finish; . /state/hook/thymus-hook) || true", timeout: 30 },
      ],
    },
  ]);
  expect(hooks.PreToolUse[0].hooks[0].onFailure).toBe("block");
  expect(hooks.PreToolUse[0].hooks[0].command).toBe(
    "thymus_failed() { git config thymus.enrolled >/dev/null 2>&1; [ $? = 1 ] && exit 0; echo 'thymus: the hook could not run, so this call is stopped. Ask the user to run thymus install in a terminal to repair it, or thymus uninstall.' >&2; exit 2; }; trap '[ $? = 0 ] || thymus_failed' EXIT; [ -s /state/hook/thymus-hook ] && { set -- codex before-tool; . /state/hook/thymus-hook; false; }",
  );
});

test.each([
  ['{"hooks":{},\n"hooks":{}}', ':2 repeats the key "hooks"'],
  ['{"hooks":{"Stop":[],"Stop":[]}}', ':1 repeats the key "hooks.Stop"'],
])("a repeated key is refused: %s", (text, said) => {
  expect(() => planWiring(fileOf(text), "/state")).toThrow(said);
  expect(() => planUnwiring(fileOf(text))).toThrow(said);
});

test("a file on one line is unwired, also where each of thymus's entries ends a list", () => {
  const others = [{ hooks: [{ command: "say done" }] }];
  const mine = {
    hooks: Object.fromEntries(Object.keys(AGENTS["claude-code"].events).map((event) => [event, others])),
  };
  const wired = JSON.stringify(parse(planWiring(fileOf(JSON.stringify(mine)), "/state")));
  expect(planUnwiring(fileOf(wired))).toBe(JSON.stringify(mine));
});

test("unwiring keeps the other hooks and their comments, however the file has been laid out since", () => {
  const mine = { model: "opus", hooks: { Stop: [{ hooks: [{ command: "say done" }] }] } };
  const wired = JSON.stringify(parse(planWiring(fileOf(JSON.stringify(mine)), "/state")), null, 1).split(
    /\n */,
  );
  const gaps = fc.array(fc.constantFrom("", " ", "\r\n", " // note\n", "/* note */"), { minLength: 1 });
  fc.assert(
    fc.property(gaps, (chosen) => {
      const text = wired.map((line, index) => line + chosen[index % chosen.length]).join("");
      const unwired = planUnwiring(fileOf(text));
      expect(parseSettings(fileOf(unwired))).toEqual(mine);
      const untilMineEnds = wired.slice(0, wired.indexOf("},") + 1);
      const notes = untilMineEnds.filter((_, index) => chosen[index % chosen.length].includes("note"));
      expect(unwired.split("note").length).toBeGreaterThan(notes.length);
    }),
    { examples: [[[""]]] },
  );
});
