import { expect, it } from "vitest";
import { inEveryFormat, jsonl, read, textOf } from "../support/sessions.ts";

const sessions = inEveryFormat("/app", ["git push -f"]);
const MISSED = expect.stringContaining("A row of an unknown type holds a call");
const gapsIn = (text: string) => read(text).traces.flatMap(({ gaps }) => gaps);

it.each([
  ["Claude Code", "assistant", "Assistant"],
  ["Claude Code", "tool_use", "tool-use"],
  ["Codex", "response_item", "responseItem"],
  ["Codex", "function_call", "functionCall"],
  ["Copilot", "tool.execution_start", "tool.executionStart"],
])("in a log of %s, a call under a mistyped %s is unknown, not clean", (client, right, wrong) => {
  const text = textOf(sessions[client]);
  expect(gapsIn(text.replaceAll(`"type":"${right}"`, `"type":"${wrong}"`))).toContainEqual(MISSED);
  expect(gapsIn(text + jsonl([{ type: "a.new_kind", message: {}, payload: {}, data: {} }]))).toEqual([]);
});
