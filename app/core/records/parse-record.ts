import * as z from "zod";
import { byLocation, type Diagnostic, startOf } from "../base/diagnostics.ts";
import type { TreeFile } from "./files.ts";
import { describeIssues } from "./issues.ts";
import type { Filed } from "./snapshot.ts";
import { type Shape, tidy } from "./tidy.ts";
import { readYaml } from "./yaml-source.ts";

export interface Parsed<T> {
  /** Absent when there are diagnostics. */
  filed?: Filed<T>;
  /** The tidied YAML of an invalid record, where it parses at all. */
  raw?: unknown;
  diagnostics: Diagnostic[];
}

const shapes = new WeakMap<z.ZodType, Shape>();

/** Base, head and history share most of their files, so each is parsed once. */
const parsedFiles = new WeakMap<TreeFile, { schema: z.ZodType; path: string; parsed: Parsed<unknown> }>();

/** Reads one YAML file by any zod schema, and reports every problem in it. */
export function parseRecord<S extends z.ZodType>(
  schema: S,
  path: string,
  file: TreeFile,
): Parsed<z.output<S>> {
  let known = parsedFiles.get(file);
  if (known?.schema !== schema || known.path !== path) {
    known = { schema, path, parsed: parseAnew(schema, path, file) };
    parsedFiles.set(file, known);
  }
  return known.parsed as Parsed<z.output<S>>;
}

function parseAnew(schema: z.ZodType, path: string, file: TreeFile): Parsed<unknown> {
  const source = readYaml(path, file);
  if (Array.isArray(source)) return { diagnostics: source };
  const tidied = tidy(source, shapeOf(schema));
  const { data, error } = schema.safeParse(tidied.value);
  const diagnostics = [...tidied.diagnostics, ...describeIssues(error?.issues ?? [], source, tidied)];
  if (error || diagnostics.length > 0)
    return { raw: tidied.value, diagnostics: diagnostics.sort(byLocation) };
  return { filed: { path, record: data, locate: locator(path, file) }, diagnostics };
}

/** Positions are rarely needed, so the file is read again for them and its syntax tree is not kept till then. */
function locator(path: string, file: TreeFile): Filed<unknown>["locate"] {
  let source: ReturnType<typeof readYaml> | undefined;
  return (...field) => {
    source ??= readYaml(path, file);
    return Array.isArray(source) ? startOf(path) : source.locate(field);
  };
}

function shapeOf(schema: z.ZodType): Shape {
  const shape = shapes.get(schema) ?? z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  shapes.set(schema, shape);
  return shape;
}
