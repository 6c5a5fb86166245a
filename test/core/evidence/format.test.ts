import fc from "fast-check";
import { expect, it } from "vitest";
import { parseCounts, parseEvidence, renderCounts } from "../../../app/core/evidence/format.ts";
import { shareableLabel, shareableName } from "../../../app/core/evidence/names.ts";
import { fileOf } from "../../../app/core/records/files.ts";
import { aRow, evidenceFiles } from "../../support/evidence.ts";
import { aCanary, POLICY } from "../../support/gate.ts";
import { filesOf, snapshotOf } from "../../support/records.ts";

const control = snapshotOf({ [POLICY]: aCanary() }).controls.get("policies/no-force-push");
const outcomes = [
  { tasks: 2, success: false, firstPass: false, failureMode: "timeout", tokens: 9, costUsd: 0.5 },
];
const skills = [
  { ref: "skills/migrate", version: "1.0.0", hash: control.hash, context: "python", uses: 2, outcomes },
];
const row = aRow(control, {
  wrong: 1,
  uncontested: 2,
  approved: 1,
  agentVersion: "2.1.0",
  tools: ["0a1b2c3d"],
  outcomes,
  skills,
});
const text = renderCounts([row]);
const BAD = "counts/2026-07/ffffffffffffffff.json";

it("reads what it writes, and writes each control once", () => {
  const rows = [row, { ...row, day: "2026-07-29" }, { ...row, controls: [], cohorts: [] }];
  expect(parseCounts(renderCounts(rows))).toEqual(rows);
  expect(JSON.parse(renderCounts(rows))).toMatchObject({
    format: 1,
    controls: row.controls,
    sets: [[0], []],
  });
});

it("writes the same bytes for rows that it has read back", () => {
  expect(renderCounts(parseCounts(text))).toBe(text);
});

it("keeps every stop under the keys that 0.1 reads", () => {
  const { right, wrong, disputed, unlabelled } = JSON.parse(text).rows[0].stops;
  expect([right, wrong, disputed, unlabelled]).toEqual([0, 1, 0, 3]);
});

it("ignores keys from a later release", () => {
  expect(parseCounts(text.replace('"calls"', '"seconds":3,"calls"'))).toEqual([row]);
});

it.each([
  [BAD, text.slice(0, 200), "it is not a JSON object"],
  [BAD, text.replace('"format":1', '"format":2'), "it is not of format 1"],
  [BAD, text.replace('"calls":1000', '"calls":-1000'), "rows.0.calls is missing or invalid"],
  [BAD, text.replace('"calls":1000', '"calls":1e300'), "rows.0.calls is missing or invalid"],
  [BAD, text.replace("example-model", "<script>"), "rows.0.model is missing or invalid"],
  [BAD, text.replace('"set":0', '"set":4'), "a row names no set"],
  [BAD, text.replace("[0]", "[7]"), "a set names no control"],
  [BAD.replace("07", "08"), text, "it has a row of another month"],
  ["counts/2026-07/0123456789abcdef copy.json", text, "its name is not counts/<month>/<writer>.json"],
])("reports and skips a malformed file (%#)", (path, content, why) => {
  const { rows, diagnostics } = parseEvidence(filesOf({ ...evidenceFiles([row]), [path]: content }));
  expect(rows).toEqual([{ ...row, writer: "0123456789abcdef" }]);
  expect(diagnostics).toMatchObject([
    { severity: "warning", file: path, message: expect.stringContaining(why) },
  ]);
});

it("does not read a link or an oversized file", () => {
  const read = () => expect.unreachable();
  for (const file of [{ mode: "symlink" }, { size: 2 ** 30 }]) {
    expect(parseEvidence(new Map([[BAD, { ...fileOf(text), ...file, read }]])).diagnostics).toHaveLength(1);
  }
});

it("takes a damaged file whole or not at all", () => {
  fc.assert(
    fc.property(fc.nat(text.length), fc.nat(5), fc.string(), (at, cut, put) => {
      const { rows, diagnostics } = parseEvidence(
        filesOf({ [BAD]: text.slice(0, at) + put + text.slice(at + cut) }),
      );
      expect(rows.length + diagnostics.length).toBe(1);
    }),
  );
});

it.each([
  ["claude-opus-4-5[1m]", "claude-opus-4-5[1m]"],
  ["/home/dev/models/qwen.gguf", "qwen.gguf"],
  ["arn:aws:bedrock:us-east-1:123456789012:inference-profile/us.model-v1:0", "us.model-v1:0"],
  ["$(reboot)", undefined],
])("shares the name %s as %s", (name, shared) => {
  expect(shareableName(name)).toBe(shared);
});

it("shares no label that could be a command, a path or a sentence", () => {
  expect(shareableLabel("Blank output")).toBe("blank-output");
  for (const label of ["rm -rf build", "src/app.ts", "the user asked for something else", ""]) {
    expect(shareableLabel(label)).toBeUndefined();
  }
});

it("shares no token as a name", () => {
  const token = ["ghp", "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"].join("_");
  expect(shareableName(token)).toBeUndefined();
});
