import fc from "fast-check";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { fileOf } from "../../../app/core/records/files.ts";
import { appendTo, editRecord, renderRecord } from "../../../app/core/records/render.ts";
import { aPolicy, snapshotOf } from "../../support/records.ts";

it("starts a record with the schema line for editors", () => {
  expect(renderRecord("policy", aPolicy())).toMatch(
    /^# yaml-language-server: \$schema=\.\.\/schemas\/policy\.schema\.json\npolicy_id:/,
  );
});

it("writes any command so that it reads back the same", () => {
  const piece = fc.oneof(
    fc.string(),
    fc.constantFrom("\n", ": ", " #", "~", "*", "no", "1.0", "\t", "\r", "é"),
  );
  const command = fc.array(piece).map((pieces) => pieces.join(""));
  fc.assert(
    fc.property(fc.array(command), (stop) => {
      const text = renderRecord("policy", aPolicy({ tests: { stop } }));
      const snapshot = snapshotOf({ ".thymus/policies/no-force-push.yaml": text });
      expect(snapshot.controls.get("policies/no-force-push").record.tests.stop).toEqual(stop);
    }),
  );
});

it("keeps comments, line endings and text that looks like a number", () => {
  const file = fileOf("# Why\r\ntask_id: 007\r\nstatus: investigating # for now\r\n");
  expect(editRecord(file, (document) => document.set("status", "resolved"))).toBe(
    '# Why\r\ntask_id: "007"\r\nstatus: resolved # for now\r\n',
  );
});

it.each([
  ["a: 1", ["new"]],
  ["tests:", ["new"]],
  ["tests: { pass: }", ["new"]],
  ["tests: { pass: old }", ["old", "new"]],
  ["tests:\n  pass:\n    - old", ["old", "new"]],
])("appends to the list in %j", (text, pass) => {
  const edited = editRecord(fileOf(text), (document) => appendTo(document, ["tests", "pass"], "new"));
  expect(parse(edited).tests.pass).toEqual(pass);
});
