import * as z from "zod";
import { asArray, asString, canonicalJson, isObject, type JsonObject } from "../base/json.ts";
import { KINDS } from "./kinds.ts";
import { BOOLEANS, NUMERAL } from "./tidy.ts";

/** A shape longer than this is written once, under `$defs`, and referred to wherever it is used. */
const INLINE_CHARACTERS = 400;

/** Writes JSON Schema files by name, for editors and other tools. zod stays the authority: refinements are lost. */
export function renderJsonSchemas(): Map<string, string> {
  return new Map(Object.entries(KINDS).map(([kind, { schema }]) => renderJsonSchema(kind, schema)));
}

export function renderJsonSchema(kind: string, schema: z.ZodType): [name: string, text: string] {
  const json = { title: `thymus ${kind}`, ...forEditors(z.toJSONSchema(schema, { io: "input" })) };
  return [`${kind}.schema.json`, `${JSON.stringify(json, null, 2)}\n`];
}

/** A pattern for any of these words, in any case. JSON Schema has no flag for that. */
function anyCase(words: unknown[]): string {
  const letters = words.join("|").replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
  return `^\\s*(${letters})\\s*$`;
}

/** Admits the other ways to type a single value that `tidy.ts` accepts. */
function asTyped(shape: JsonObject): JsonObject {
  const { description, default: fallback, ...value } = shape;
  const orText = (pattern: string): JsonObject => ({ ...shape, type: [value.type, "string"], pattern });
  const words = value.enum ?? value.const;
  if (value.type !== "string" && words !== undefined) return shape;
  if (value.type === "boolean") return orText(anyCase([...BOOLEANS.keys()]));
  if (value.type === "number" || value.type === "integer") return orText(NUMERAL.source);
  if (value.type !== "string" || value.format) return shape;
  if (words !== undefined)
    return {
      description,
      default: fallback,
      anyOf: [value, { type: "string", pattern: anyCase([words].flat()) }],
    };
  // A pattern does not apply to what YAML reads as a number, so samples tell which of those would fit it.
  const fits = (text: string): boolean => new RegExp(asString(value.pattern) ?? "", "u").test(text);
  if (fits("9") && fits("true")) return { ...shape, type: ["string", "number", "boolean"] };
  return fits("-9") ? { ...shape, type: ["string", "number"], exclusiveMaximum: 0 } : shape;
}

/** A key that is left empty counts as left out. */
function withEmptyKeys(shape: JsonObject): JsonObject {
  if (!isObject(shape.properties)) return shape;
  const properties = Object.entries(shape.properties).map(([key, inner]) => {
    if (!isObject(inner) || asArray(shape.required).includes(key)) return [key, inner];
    if (inner.anyOf) return [key, { ...inner, anyOf: [...asArray(inner.anyOf), { type: "null" }] }];
    return [
      key,
      inner.type && inner.const === undefined ? { ...inner, type: [inner.type, "null"].flat() } : inner,
    ];
  });
  return { ...shape, properties: Object.fromEntries(properties) };
}

function forEditors(root: JsonObject): JsonObject {
  const names = new Map<string, string>();
  const $defs: JsonObject = {};

  /** A record may give one value where a list is expected, so an editor must not flag that. */
  function visit(node: unknown, key: string): unknown {
    if (Array.isArray(node)) return node.map((each) => visit(each, key));
    if (!isObject(node) || key === "propertyNames") return node;
    const inner = Object.entries(node).map(([name, value]) => [
      name,
      visit(value, name === "items" || name === "anyOf" ? key : name),
    ]);
    const shape = Object.fromEntries(inner) as JsonObject;
    if (node.type === "object") return withEmptyKeys(shape);
    if (node.type !== "array") return asTyped(shape);
    const { description, default: fallback, ...list } = shape;
    const items = shared(list.items, key);
    return { description, default: fallback, anyOf: [{ ...list, items }, items] };
  }

  function shared(shape: unknown, key: string): unknown {
    const text = canonicalJson(shape);
    if (text.length <= INLINE_CHARACTERS) return shape;
    const name = names.get(text) ?? (key in $defs ? `${key}_${names.size}` : key);
    names.set(text, name);
    $defs[name] = shape;
    return { $ref: `#/$defs/${name}` };
  }

  return { ...(visit(root, "") as JsonObject), ...(names.size > 0 && { $defs }) };
}
