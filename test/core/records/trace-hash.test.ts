import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { format } from "prettier";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { sha256 } from "../../../app/core/base/digest.ts";
import { canonicalJson } from "../../../app/core/base/json.ts";
import { fileOf } from "../../../app/core/records/files.ts";
import { canonicalTrace, hasTraceHash, traceHash } from "../../../app/core/records/trace-hash.ts";
import { aSession, captured, gate, INCIDENT, refusals, TRACE } from "../../support/gate.ts";
import { CHECKOUT } from "../../support/sandbox.ts";

const LAYOUTS = {
  prettier: (text) => format(text, { parser: "json" }),
  "one line": (text) => JSON.stringify(JSON.parse(text)),
  "tabs, CRLF and a mark": (text) =>
    `\uFEFF${JSON.stringify(JSON.parse(text), null, "\t").replaceAll("\n", "\r\n")}`,
  "escaped letters": (text) => text.replaceAll("é", "\\u00e9").replaceAll("/", "\\/"),
};

test.each(Object.entries(LAYOUTS))(
  "a formatter's change passes and loosens nothing: %s",
  async (_name, layOut) => {
    const corpus = ".thymus/corpus/day.json";
    const base = { ...captured("git push -f origin café"), [corpus]: aSession("ls café") };
    const result = gate(base, { [TRACE]: await layOut(base[TRACE]), [corpus]: await layOut(base[corpus]) });
    expect([refusals(result), result.status, result.loosens]).toEqual([[], "pass", []]);
  },
);

test("a hash that 0.1 stored verifies in any layout", async () => {
  const root = path.join(CHECKOUT, "test/compat/fixtures/format-1/history/2-fix/.thymus");
  const [name] = readdirSync(path.join(root, "incidents"));
  const { evidence } = parse(readFileSync(path.join(root, "incidents", name), "utf8"));
  const text = readFileSync(path.join(root, evidence.trace), "utf8");
  for (const layOut of [(same) => same, ...Object.values(LAYOUTS)]) {
    expect(hasTraceHash(fileOf(await layOut(text)), evidence.sha256)).toBe(true);
  }
});

test("two traces have one hash exactly when they say the same, in whatever order of keys", () => {
  const trace = fc.record({
    steps: fc.array(fc.jsonValue({ maxDepth: 2 })),
    agent: fc.jsonValue({ maxDepth: 2 }),
  });
  fc.assert(
    fc.property(trace, trace, (a, b) => {
      const hash = sha256(canonicalTrace(JSON.stringify(a)));
      expect(traceHash(fileOf(JSON.stringify(JSON.parse(canonicalJson(a)), null, 4)))).toBe(hash);
      expect(hasTraceHash(fileOf(JSON.stringify(b)), hash)).toBe(canonicalJson(a) === canonicalJson(b));
    }),
  );
});

test("other words are still a mismatch, and the hint gives the hash that fixes it", () => {
  const base = captured("git push -f origin secret-plan");
  const redacted = { [TRACE]: base[TRACE].replace("secret-plan", "REDACTED") };
  const result = gate(base, redacted);
  expect(refusals(result)).toEqual(["records/hash-mismatch"]);
  const [hash] = /[0-9a-f]{64}/.exec(result.children[0].children[0].hint);
  const incident = { ...base[INCIDENT], evidence: { ...base[INCIDENT].evidence, sha256: hash } };
  expect(gate(base, { ...redacted, [INCIDENT]: incident }).status).toBe("pass");
});

test("what is nested too deeply to lay out is hashed as it is", () => {
  const text = `{"steps":${"[".repeat(100_000)}${"]".repeat(100_000)}}`;
  expect(traceHash(fileOf(text))).toBe(sha256(text));
});
