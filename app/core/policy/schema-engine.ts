/** JSON Schema 2020-12 and draft-07, with nothing fetched and a bound on the work. */
import { Ajv } from "ajv";
import { Ajv2020, type ErrorObject, type ValidateFunction } from "ajv/dist/2020.js";
import { fullFormats } from "ajv-formats/dist/formats.js";
import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { RE2JS } from "re2js";
import { canonicalJson, isObject, type JsonObject } from "../base/json.ts";
import { LIMITS } from "../base/limits.ts";
import { overLimit } from "./over-limit.ts";
import { compileRegex, find } from "./regex-engine.ts";

/** A step is one subschema applied to one value. A few `$ref`s can ask for billions. */
const MAX_STEPS = 1_000_000;
const CHARACTERS_PER_STEP = 16;
const MAX_FORMATTED_LENGTH = 2_048;

export const FORMATS = [
  "date",
  "time",
  "date-time",
  "duration",
  "email",
  "hostname",
  "ipv4",
  "ipv6",
  "uri",
  "uuid",
] as const;

const HOLD_SCHEMAS = new Set([
  ...["allOf", "anyOf", "oneOf", "not", "if", "then", "else", "items", "prefixItems", "contains"],
  ...["additionalProperties", "propertyNames", "unevaluatedItems", "unevaluatedProperties", "contentSchema"],
  "additionalItems",
]);
const NAME_SCHEMAS = new Set([
  ...["$defs", "definitions", "properties", "patternProperties", "dependentSchemas", "dependencies"],
]);

type Validator = (value: unknown) => string | undefined;

const validators = new WeakMap<JsonObject, Validator>();

export function validate(schema: JsonObject, value: unknown): string | undefined {
  let validator = validators.get(schema);
  if (!validator) validators.set(schema, (validator = compileSchema(schema, { verify: false })));
  return validator(value);
}

/** Reads JSON that may have comments and trailing commas. Throws a `SyntaxError` when the text is not that. */
export function parseJsonc(text: string): unknown {
  const errors: ParseError[] = [];
  let value: unknown;
  try {
    value = parse(text, errors, { allowTrailingComma: true });
  } catch (thrown) {
    throw thrown instanceof RangeError ? overLimit("the file is nested too deeply") : thrown;
  }
  const [first] = errors;
  if (first) throw new SyntaxError(`${printParseErrorCode(first.error)} at position ${first.offset}`);
  return value;
}

/** Compiles a schema, or throws if it is invalid. `verify` adds the meta-schema, too slow to load for the hook. */
export function compileSchema(
  { $schema, ...schema }: JsonObject,
  { verify }: { verify: boolean },
): Validator {
  const draft = draftOf($schema);
  let steps = 0;
  const spend = (cost: number): void => {
    if ((steps += cost) > MAX_STEPS) throw overLimit("checking the schema takes too many steps");
  };
  const metered = meter(schema) as JsonObject;
  if (verify) verifyAgainstMetaSchema(draft, schema);
  const check: ValidateFunction = createAjv(draft, spend).compile(metered);
  return (value) => {
    steps = 0;
    try {
      return check(value) ? undefined : describeViolation(check.errors?.at(-1));
    } catch (thrown) {
      throw thrown instanceof RangeError ? overLimit("the schema or the value is nested too deeply") : thrown;
    }
  };
}

type Draft = typeof Ajv | typeof Ajv2020;

function draftOf(named: unknown = "/draft/2020-12/"): Draft {
  if (/\/draft-0[67]\//.test(String(named))) return Ajv;
  if (String(named).includes("/draft/2020-12/")) return Ajv2020;
  throw new Error(`its $schema is ${String(named)}, and thymus reads 2020-12, draft-07 and draft-06`);
}

const verifiers = new Map<Draft, InstanceType<Draft>>();

function verifyAgainstMetaSchema(draft: Draft, schema: JsonObject): void {
  const verifier = verifiers.get(draft) ?? new draft({ logger: false });
  verifiers.set(draft, verifier);
  if (!verifier.validateSchema(schema)) throw new Error(describeViolation(verifier.errors?.[0]));
}

function createAjv(draft: Draft, spend: (cost: number) => void): InstanceType<Draft> {
  const regExp = (pattern: string): { test(text: string): boolean; toString(): string } => {
    const expression = compileRegex(RE2JS.translateRegExp(pattern));
    return {
      test: (text) => {
        spend(text.length / CHARACTERS_PER_STEP);
        return find(expression, text);
      },
      // ajv tells expressions apart by this.
      toString: () => pattern,
    };
  };
  const ajv = new draft({
    meta: false,
    validateSchema: false,
    logger: false,
    inlineRefs: false,
    ownProperties: true,
    strictTypes: false,
    strictTuples: false,
    allowMatchingProperties: true,
    $comment: () => spend(1),
    code: { regExp: Object.assign(regExp, { code: "re2js" }) },
  });
  ajv.addKeyword("$anchor");
  for (const name of FORMATS) ajv.addFormat(name, bounded(fullFormats[name], spend));
  // ajv's own compares every pair of objects.
  ajv.removeKeyword("uniqueItems").addKeyword({
    keyword: "uniqueItems",
    type: "array",
    error: { message: "must not repeat an item" },
    errors: false,
    validate: (wanted: boolean, items: unknown[]) => {
      const texts = wanted ? items.map(canonicalJson) : [];
      for (const text of texts) spend(text.length / CHARACTERS_PER_STEP);
      return new Set(texts).size === texts.length;
    },
  });
  // ajv's own divides in binary, where 19.99 is no multiple of 0.01.
  ajv.removeKeyword("multipleOf").addKeyword({
    keyword: "multipleOf",
    type: "number",
    error: { message: ({ schema }) => `must be a multiple of ${String(schema)}` },
    errors: false,
    validate: (unit: number, value: number) =>
      Math.abs(value - Math.round(value / unit) * unit) <= 2 * Number.EPSILON * Math.abs(value),
  });
  return ajv;
}

function bounded(format: unknown, spend: (cost: number) => void): (text: string) => boolean {
  const test = (isObject(format) && "validate" in format ? format.validate : format) as
    RegExp | ((text: string) => boolean);
  return (text) => {
    spend(text.length / CHARACTERS_PER_STEP);
    return text.length <= MAX_FORMATTED_LENGTH && (test instanceof RegExp ? test.test(text) : test(text));
  };
}

/** ajv reports each `$comment` before it applies the subschema, so one in every subschema counts the steps. */
function meter(schema: unknown, depth = 0): unknown {
  if (depth > LIMITS.nesting) throw new Error(`it is nested more than ${LIMITS.nesting} levels deep`);
  if (Array.isArray(schema)) return schema.map((each) => meter(each, depth + 1));
  if (!isObject(schema)) return schema;
  const entries = Object.entries(schema).map(([keyword, value]): [string, unknown] => {
    if (keyword === "$ref" || keyword === "$dynamicRef") requireLocal(value);
    if (keyword === "$async") throw new Error("$async is not part of JSON Schema");
    if (HOLD_SCHEMAS.has(keyword)) return [keyword, meter(value, depth + 1)];
    if (!NAME_SCHEMAS.has(keyword) || !isObject(value)) return [keyword, value];
    const named = Object.entries(value).map(([name, inner]) => [name, meter(inner, depth + 1)]);
    return [keyword, Object.fromEntries(named)];
  });
  return { ...Object.fromEntries(entries), $comment: "step" };
}

/** A reference into data, such as `#/examples/0`, would reach a schema that is not metered. */
function requireLocal(reference: unknown): void {
  if (typeof reference !== "string" || !reference.startsWith("#")) {
    throw new Error(`the reference ${String(reference)} leads out of the schema, and thymus fetches nothing`);
  }
  const path = decodeURIComponent(reference).split("/").slice(1);
  for (let at = 0; at < path.length; at++) {
    const keyword = path[at] ?? "";
    if (NAME_SCHEMAS.has(keyword) && at + 1 < path.length) at++;
    else if (!HOLD_SCHEMAS.has(keyword) && !/^\d+$/.test(keyword)) {
      throw new Error(`the reference ${reference} does not lead to a subschema`);
    }
  }
}

function describeViolation(error: ErrorObject | undefined): string {
  const { additionalProperty, allowedValues, allowedValue } = (error?.params ?? {}) as JsonObject;
  const named = additionalProperty ?? allowedValues ?? allowedValue;
  const problem = `${error?.instancePath || "the value"} ${error?.message ?? "does not fit"}`;
  return named === undefined ? problem : `${problem}: ${JSON.stringify(named)}`;
}
