import { readdirSync, readFileSync } from "node:fs";
import { Ajv2020 } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { fileOf } from "../../../app/core/records/files.ts";
import { renderJsonSchemas } from "../../../app/core/records/json-schema.ts";
import { parseRecord } from "../../../app/core/records/parse-record.ts";
import { policySchema } from "../../../app/core/records/policy.ts";
import { renderTrialSchemas } from "../../../app/trials/json-schema.ts";
import { EXAMPLES } from "./examples.ts";

const folder = new URL("../../../schemas/", import.meta.url);
const published = (name: string) => readFileSync(new URL(name, folder), "utf8");

it("publishes exactly what zod generates (else run `npm run generate`)", () => {
  const onDisk = new Map(readdirSync(folder).map((name) => [name, published(name)]));
  expect(onDisk).toEqual(new Map([...renderJsonSchemas(), ...renderTrialSchemas()]));
});

it.each([
  ["trial", "trial.yaml"],
  ["criteria-trial", "criteria.yaml"],
])("the %s schema accepts its example, and no unknown key", (kind, file) => {
  const ajv = addFormats(new Ajv2020({ strict: true, allowUnionTypes: true }));
  const validate = ajv.compile(JSON.parse(published(`${kind}.schema.json`)));
  const example = parse(readFileSync(new URL(`../examples/trial/${file}`, folder), "utf8"));
  expect([validate(example), validate({ ...example, unheard_of: 1 })]).toEqual([true, false]);
});

describe.each(Object.entries(EXAMPLES))("the %s schema", (kind, [, text]) => {
  const ajv = addFormats(new Ajv2020({ strict: true, allowUnionTypes: true }));
  const validate = ajv.compile(JSON.parse(published(`${kind}.schema.json`)));

  it("accepts the example", () => {
    expect(validate(parse(text)), ajv.errorsText(validate.errors)).toBe(true);
  });

  it("refuses an unknown key", () => {
    expect(validate({ ...parse(text), unheard_of: 1 })).toBe(false);
  });
});

describe("an editor and validate agree", () => {
  const validate = addFormats(new Ajv2020({ allowUnionTypes: true })).compile(
    JSON.parse(published("policy.schema.json")),
  );

  it.each([
    [true, { match: "{ run: kill, flags: [-9] }" }],
    [true, { match: "{ args: 777, env: { HUSKY: 0, CI: true } }" }],
    [true, { match: "{ delete: a, recursive: yes, within: }" }],
    [true, { rollout: "{ stage: Canary, scope: { percent: '10' } }" }],
    [true, { rollout: "{ stage: shadow, scope: }", more: "description:\ntests:" }],
    [false, { match: "{ run: kill, flags: [9] }" }],
    [false, { match: "{ delete: a, recursive: maybe }" }],
    [false, { rollout: "{ stage: canary, scope: { percent: ten } }" }],
    [false, { rollout: "{ stage: }" }],
  ])("on %s for %j", (isValid, { match = "{ run: a }", rollout = "{ stage: shadow }", more = "" }) => {
    const text = `policy_id: a\nversion: 1.0.0\nconstraint_id: a@1\nrollout: ${rollout}\n${more}
rules: [{ id: a, match: ${match}, decision: deny, message: No. }]\n`;
    const { diagnostics } = parseRecord(policySchema, "a.yaml", fileOf(text));
    expect([validate(parse(text)), diagnostics.length === 0]).toEqual([isValid, isValid]);
  });
});
