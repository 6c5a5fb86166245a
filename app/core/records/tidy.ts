/**
 * Brings what people type to the one form that a schema expects: one value for a list, any letter case in a
 * fixed word, quoted numbers, unquoted versions, keys left empty. What is ambiguous is reported instead.
 */
import type * as z from "zod";
import { type Diagnostic, error } from "../base/diagnostics.ts";
import { isObject, type JsonObject } from "../base/json.ts";
import { closest } from "../base/suggest.ts";
import { excerpt, series } from "../base/words.ts";
import type { Field, YamlSource } from "./yaml-source.ts";

export type Shape = z.core.JSONSchema.JSONSchema;

export interface Tidied {
  value: unknown;
  diagnostics: Diagnostic[];
  /** Maps that had a key dropped, so that what follows from its absence is not reported as well. */
  damaged: { field: Field; meant?: string }[];
}

export const NUMERAL = /^\s*-?\d+(\.\d+)?\s*$/;

export const BOOLEANS = new Map(
  Object.entries({ true: true, yes: true, on: true, false: false, no: false, off: false }),
);

export function tidy(source: YamlSource, root: Shape): Tidied {
  const diagnostics: Diagnostic[] = [];
  const damaged: Tidied["damaged"] = [];

  function visit(value: unknown, shape: Shape, field: Field): unknown {
    if (shape.anyOf) return visit(value, branchFor(value, shape.anyOf), field);
    if (shape.type === "array") {
      const items: unknown[] = Array.isArray(value) ? value : [value];
      return items.map((item, index) => visit(item, shape.items as Shape, [...field, index]));
    }
    if (shape.type === "object") return isObject(value) ? visitMap(value, shape, field) : value;
    if (typeof value === "object" && value !== null) return value;
    if (shape.type !== "string") return typeof value === "string" ? fromText(value, shape) : value;
    const text = typeof value === "string" ? value : typedText(value, field);
    return text === undefined ? value : asWord(text, shape);
  }

  function typedText(value: unknown, field: Field): string | undefined {
    const typed = source.typed(field);
    if (value === null) return typed === "~" ? typed : undefined;
    return typed ?? JSON.stringify(value);
  }

  function visitMap(map: JsonObject, shape: Shape, field: Field): JsonObject {
    const entries: [string, unknown][] = [];
    for (const [key, value] of Object.entries(map)) {
      const known = shape.properties && Object.hasOwn(shape.properties, key);
      const inner = (known ? shape.properties?.[key] : shape.additionalProperties) as
        Shape | false | undefined;
      const place = [...field, key];
      if (inner === false) reportUnknown(key, Object.keys(shape.properties ?? {}), field);
      else if (!inner || (!inner.type && !inner.anyOf)) entries.push([key, value]);
      else if (value !== null) entries.push([key, visit(value, inner, place)]);
      else if (source.typed(place) === "~" && listsText(inner)) reportTilde(key, field);
      else if (inner.type === "object" && shape.required?.includes(key)) entries.push([key, {}]);
    }
    return Object.fromEntries(entries);
  }

  function reportUnknown(key: string, keys: string[], field: Field): void {
    const meant = closest(key, keys);
    const otherwise = key.includes(" ")
      ? 'YAML reads text that contains ": " as a key. Put the whole value in quotes.'
      : `The keys here are ${series(keys)}.`;
    const hint = meant ? `Did you mean "${meant}"?` : otherwise;
    const message = `Unknown key "${excerpt(key, 60)}".`;
    diagnostics.push(error(source.locate([...field, key], "key"), "unknown-key", message, hint));
    damaged.push({ field, meant });
  }

  function reportTilde(key: string, field: Field): void {
    const hint = 'Write "~" in quotes for the home folder, or remove the key.';
    diagnostics.push(
      error(source.locate([...field, key]), "ambiguous", 'YAML reads a bare ~ as "nothing".', hint),
    );
    damaged.push({ field, meant: key });
  }

  return { value: visit(source.value, root, []), diagnostics, damaged };
}

function branchFor(value: unknown, branches: Shape[]): Shape {
  const ofType = (...types: string[]): Shape | undefined =>
    branches.find(({ type }) => types.includes(String(type)));
  const fallback = ofType("array") ?? branches[0] ?? {};
  if (Array.isArray(value)) return fallback;
  if (isObject(value)) return mapBranchFor(value, branches) ?? fallback;
  const asText = ofType("string") ?? fallback;
  if (typeof value === "boolean") return ofType("boolean") ?? asText;
  const numeric = typeof value === "number" || (typeof value === "string" && isNumeral(value));
  return numeric ? (ofType("integer", "number") ?? asText) : asText;
}

/** Of several kinds of map, the one that knows most of the keys, or something like them. */
function mapBranchFor(map: JsonObject, branches: Shape[]): Shape | undefined {
  const maps = branches.filter(({ type }) => type === "object");
  if (maps.length < 2) return maps[0];
  const likeness = ({ properties = {} }: Shape): number =>
    Object.keys(map).filter((key) => key in properties || closest(key, Object.keys(properties))).length;
  return maps.toSorted((a, b) => likeness(b) - likeness(a))[0];
}

function listsText(shape: Shape): boolean {
  if (shape.anyOf) return shape.anyOf.some(listsText);
  return shape.type === "array" && (shape.items as Shape).type === "string";
}

function isNumeral(text: string): boolean {
  return NUMERAL.test(text);
}

function fromText(text: string, shape: Shape): unknown {
  if (shape.type === "boolean") return BOOLEANS.get(text.trim().toLowerCase()) ?? text;
  return (shape.type === "number" || shape.type === "integer") && isNumeral(text) ? Number(text) : text;
}

function asWord(text: string, shape: Shape): string {
  const words = shape.enum ?? (shape.const === undefined ? undefined : [shape.const]);
  if (!words) return text;
  const folded = text.trim().toLowerCase();
  return words.includes(folded) ? folded : text;
}
