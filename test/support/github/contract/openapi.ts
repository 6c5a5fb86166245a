/** Holds requests and replies to GitHub's own description of its REST API. */
import { readFileSync } from "node:fs";
import { Ajv, type ValidateFunction } from "ajv";

export interface Schema {
  $ref?: string;
  type?: string | string[];
  required?: string[];
  properties?: Record<string, Schema>;
  items?: Schema;
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
}

export interface Operation {
  status: number;
  query: Schema;
  body?: Schema;
  reply?: Schema;
}

const { operations, definitions } = JSON.parse(
  readFileSync(new URL("openapi.generated.json", import.meta.url), "utf8"),
) as { operations: Record<string, Operation>; definitions: Record<string, Schema> };

const OPTIONS = { strict: false, validateSchema: false, inlineRefs: false, code: { optimize: false } };
const ajv = new Ajv({ ...OPTIONS, schemas: definitions });
const queryAjv = new Ajv({ ...OPTIONS, coerceTypes: true, schemas: definitions });
const validators = new Map<string, ValidateFunction>();

function check(route: string, part: "query" | "body" | "reply", value: unknown) {
  const schema = operationOf(route)[part];
  if (!schema) return value === undefined ? [] : [`${route} has no ${part}.`];
  const key = `${route} ${part}`;
  if (!validators.has(key)) validators.set(key, (part === "query" ? queryAjv : ajv).compile(schema));
  const validate = validators.get(key)!;
  if (validate(value)) return [];
  const errors = validate.errors!.map(
    (each) => `${each.instancePath} ${each.message} ${JSON.stringify(each.params)}`,
  );
  return [`${key}:${errors.join(";")}`];
}

function operationOf(route: string) {
  if (!operations[route]) throw new Error(`${route} is not in the contract. Run contract/generate.ts.`);
  return operations[route];
}

export function successStatus(route: string) {
  return operationOf(route).status;
}

export function checkRequest(route: string, query: object, body: unknown) {
  const sent = body ?? (operationOf(route).body && {});
  return [...check(route, "query", { ...query }), ...check(route, "body", sent)];
}

export function checkReply(route: string, reply: unknown) {
  return check(route, "reply", reply);
}

/** Adds only what carries no meaning here: required links and node ids, and required fields that may be null. */
export function completeReply(route: string, reply: unknown) {
  return complete(operationOf(route).reply, reply);
}

function complete(reference: Schema | undefined, value: unknown): unknown {
  if (!reference || typeof value !== "object" || value === null) return value;
  const schema = resolve(reference);
  if (Array.isArray(value)) return value.map((item) => complete(schema.items, item));
  if (schema.allOf) return schema.allOf.reduce<unknown>((filled, part) => complete(part, filled), value);
  const alternatives = schema.anyOf ?? schema.oneOf;
  if (alternatives && !schema.properties) {
    // Of a user's shapes the public one is meant; elsewhere the first.
    return complete(alternatives.find(({ $ref }) => $ref === "public-user") ?? alternatives[0], value);
  }
  const filled: Record<string, unknown> = { ...value };
  for (const name of schema.required ?? []) {
    if (filled[name] === undefined) filled[name] = filler(name, schema.properties?.[name]);
  }
  for (const [name, field] of Object.entries(filled)) {
    if (typeof field === "object") filled[name] = complete(schema.properties?.[name], field);
  }
  return filled;
}

function filler(name: string, reference: Schema = {}): unknown {
  const schema = resolve(reference);
  if (schema.type?.includes("null") || schema.anyOf?.some(({ type }) => type === "null")) return null;
  if (name === "node_id") return "node";
  if (/(^|_)(url|href)$/.test(name)) return "https://github.invalid/";
  if (name !== "_links") return undefined;
  return Object.fromEntries((schema.required ?? []).map((link) => [link, {}]));
}

function resolve(schema: Schema): Schema {
  return schema.$ref ? resolve(definitions[schema.$ref]) : schema;
}
