import { expect, test } from "vitest";
import { redactCall } from "../../../app/core/redaction/log-redaction.ts";
import { REDACTED } from "../../../app/core/redaction/secrets.ts";

test("a password is no less secret for being a number", () => {
  const input = { password: 90417355, port: 5432, max_tokens: 4096 };
  expect(redactCall({ tool: "mcp__db__connect", input }).input).toEqual({ ...input, password: REDACTED });
});
