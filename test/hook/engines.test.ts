import { expect, test } from "vitest";
import { aRule } from "../support/gate.ts";
import { askHook } from "../support/hook.ts";
import { aPolicy } from "../support/records.ts";
import { useMachine } from "./machine.ts";

test("the built hook reads SQL, and JSON with comments", async () => {
  const rules = [
    aRule("drops", { sql: "drop" }),
    aRule("strict", { write: "tsconfig.json" }, { schema: { required: ["strict"] } }),
  ];
  const machine = await useMachine({
    ".thymus/policies/data.yaml": aPolicy({ policy_id: "data", rules, tests: {} }),
  });
  const reasonFor = async (call) => (await askHook(machine, call)).reason ?? "";

  expect(await reasonFor("psql -c 'drop table a'")).toContain("rule drops");
  expect(await reasonFor(`psql -c "select 'drop table a'"`)).toBe("");
  expect(await reasonFor(`echo '{ /* lax */ }' > tsconfig.json`)).toContain("required property 'strict'");
  expect(await reasonFor(`echo '{ /* on */ "strict": true, }' > tsconfig.json`)).toBe("");
});
