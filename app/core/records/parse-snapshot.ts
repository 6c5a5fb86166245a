import gt from "semver/functions/gt.js";
import valid from "semver/functions/valid.js";
import type * as z from "zod";
import { groupBy } from "../base/collections.ts";
import { byLocation, type Diagnostic, error, startOf } from "../base/diagnostics.ts";
import { asNumber, asObject, asString } from "../base/json.ts";
import { LIMITS } from "../base/limits.ts";
import { FORMAT, VERSION } from "../base/version.ts";
import { count } from "../base/words.ts";
import { type Config, configSchema, DEFAULT_CONFIG } from "./config.ts";
import { checkConsistency } from "./consistency.ts";
import { constraintSchema } from "./constraint.ts";
import { policyHash, skillHash } from "./content-hash.ts";
import { examSchema } from "./exam.ts";
import { exceptionSchema } from "./exception.ts";
import { type Files, ROOT, type TreeFile } from "./files.ts";
import { incidentSchema } from "./incident.ts";
import { classifyPath, CONFIG_PATH, controlPath, isSkillRecord, type PathKind } from "./layout.ts";
import { type Parsed, parseRecord } from "./parse-record.ts";
import { policySchema } from "./policy.ts";
import { salvageConfig } from "./salvage-config.ts";
import { skillSchema } from "./skill.ts";
import type { Control, ControlName, Filed, Snapshot, UnreadableControl } from "./snapshot.ts";

type Entry<Kind = PathKind> = Kind & { path: string; file: TreeFile };
type ControlEntry = Entry<Extract<PathKind, { kind: "control" }>>;

/** The code of the diagnostic for records that need a newer thymus. */
export const TOO_NEW = "too-new";

const LAYOUT =
  "Records are config.yaml, constraints/<id>.yaml, exams/<constraint>.yaml, incidents/<id>.yaml, policies/<id>.yaml, skills/<id>/, exceptions/<id>.yaml, traces/ and corpus/.";

/** Parses a tree's records. Bad input never throws: it becomes a diagnostic, and the valid records are still read. */
export function parseSnapshot(files: Files): Snapshot {
  const snapshot = parsePart(files);
  return {
    ...snapshot,
    diagnostics: [...snapshot.diagnostics, ...checkConsistency(snapshot)].sort(byLocation),
  };
}

/** Parses some of a tree's records. What they name may be left out, so they are not checked against each other. */
export function parsePart(files: Files): Snapshot {
  const diagnostics: Diagnostic[] = [];
  const paths = [...files.keys()].filter((path) => path === ROOT || path.startsWith(`${ROOT}/`)).sort();
  const entries = readableEntries(files, paths, diagnostics);
  const ofKind = <K extends PathKind["kind"]>(kind: K): Entry<PathKind & { kind: K }>[] =>
    entries.filter((entry): entry is Entry<PathKind & { kind: K }> => entry.kind === kind);

  return {
    files,
    present: paths.length > 0,
    config: paths.length > 0 ? parseConfig(ofKind("config"), diagnostics) : DEFAULT_CONFIG,
    constraints: parseById(ofKind("constraint"), constraintSchema, "constraint_id", diagnostics),
    exams: parseById(ofKind("exam"), examSchema, "constraint_id", diagnostics),
    incidents: parseById(ofKind("incident"), incidentSchema, "incident_id", diagnostics),
    exceptions: parseById(ofKind("exception"), exceptionSchema, "exception_id", diagnostics),
    ...parseControls(ofKind("control"), diagnostics),
    corpus: ofKind("corpus").map(({ path }) => path),
    diagnostics,
  };
}

/** Returns the first problem with a tree's config, if it has any. */
export function configProblemOf({ diagnostics }: Snapshot): Diagnostic | undefined {
  return diagnostics.find(({ file }) => classifyPath(file).kind === "config");
}

function governs(path: string): boolean {
  return ["config", "control", "exception"].includes(classifyPath(path).kind);
}

function readableEntries(files: Files, paths: string[], diagnostics: Diagnostic[]): Entry[] {
  const isTooMany = paths.length > LIMITS.files;
  if (isTooMany) {
    const message = `${ROOT}/ has ${count(paths.length, "file")}; the limit is ${count(LIMITS.files, "file")}.`;
    diagnostics.push(error(startOf(CONFIG_PATH), "too-many-files", message, "Keep a smaller corpus."));
  }
  // The refusal is quick, and a large corpus does not crowd out the controls, which would then read as deleted.
  const read = isTooMany ? paths.filter(governs).slice(0, LIMITS.files) : paths;
  return read.flatMap((path) => {
    const entry = { ...classifyPath(path), path, file: files.get(path) as TreeFile };
    const { mode } = entry.file;
    if (mode === "symlink" || mode === "submodule") {
      const message = `This is a ${mode === "symlink" ? "symbolic link" : mode}, which could lead anywhere.`;
      diagnostics.push(error(startOf(path), "not-a-file", message, "Commit the files themselves."));
      // It still names a control, which must count as unreadable rather than as deleted.
      return entry.kind === "control" ? [entry] : [];
    }
    if (entry.kind === "stray") {
      diagnostics.push(error(startOf(path), "stray-file", "thymus would never read this file.", LAYOUT));
    }
    return [entry];
  });
}

/** Reads the one file of a record. With both `x.yaml` and `x.yml` there, neither is trusted. */
function parseSole<S extends z.ZodType>(
  [first, twin]: readonly Entry<object>[],
  schema: S,
  diagnostics: Diagnostic[],
): Parsed<z.output<S>> {
  if (!first) return { diagnostics: [] };
  const parsed = parseRecord(schema, first.path, first.file);
  diagnostics.push(...parsed.diagnostics);
  if (!twin) return parsed;
  const message = `${first.path} is the same record.`;
  diagnostics.push(error(startOf(twin.path), "duplicate-record", message, "Keep one of the two files."));
  return { raw: parsed.filed?.record ?? parsed.raw, diagnostics: [] };
}

function parseConfig(entries: Entry[], diagnostics: Diagnostic[]): Config {
  const found: Diagnostic[] = [];
  const { filed, raw } = parseSole(entries, configSchema, found);
  const at = startOf(entries[0]?.path ?? CONFIG_PATH);
  const format = asNumber(asObject(raw)?.format) ?? FORMAT;
  const minimum = valid(asString(asObject(filed?.record ?? raw)?.min_version));
  // What a newer thymus wrote may well look invalid to this one, so only the cause is reported.
  if (format > FORMAT || (minimum && gt(minimum, VERSION))) {
    const needs = format > FORMAT ? `are in format ${format}` : `need thymus ${minimum}`;
    const message = `These records ${needs}. This is thymus ${VERSION}, which reads format ${FORMAT}.`;
    diagnostics.push(error(filed?.locate("min_version") ?? at, TOO_NEW, message, "Upgrade thymus."));
  } else if (entries.length === 0) {
    const hint = `Run "thymus init", or create the file with the line "format: ${FORMAT}".`;
    diagnostics.push(error(at, "missing-config", "The file is missing.", hint));
  } else diagnostics.push(...found);
  return filed?.record ?? salvageConfig(raw);
}

function parseById<Key extends string, S extends z.ZodType<Record<Key, string>>>(
  entries: Entry<{ id: string }>[],
  schema: S,
  key: Key,
  diagnostics: Diagnostic[],
): Map<string, Filed<z.output<S>>> {
  const records = new Map<string, Filed<z.output<S>>>();
  for (const [id, group] of groupBy(entries, (entry) => entry.id)) {
    const { filed } = parseSole(group, schema, diagnostics);
    if (filed && checkIdMatches(filed, key, id, diagnostics)) records.set(id, filed);
  }
  return records;
}

function checkIdMatches<Key extends string>(
  filed: Filed<Record<Key, string>>,
  key: Key,
  id: string,
  diagnostics: Diagnostic[],
): boolean {
  if (filed.record[key] === id) return true;
  const message = `"${key}" is "${filed.record[key]}", but its path says "${id}".`;
  diagnostics.push(error(filed.locate(key), "id-mismatch", message, "Rename the file or change the id."));
  return false;
}

function parseControls(
  entries: ControlEntry[],
  diagnostics: Diagnostic[],
): Pick<Snapshot, "controls" | "unreadable"> {
  const controls = new Map<string, Control>();
  const unreadable: UnreadableControl[] = [];
  const groups = groupBy(entries, ({ control }) => control.key);
  for (const key of [...groups.keys()].sort()) {
    const group = groups.get(key) as [ControlEntry, ...ControlEntry[]];
    const { control: name, path } = group[0];
    const linked = group.some(({ file }) => file.mode === "symlink" || file.mode === "submodule");
    const parse = name.kind === "policy" ? parsePolicy : parseSkill;
    const control = linked ? { ...name, path, raw: undefined } : parse(name, group, diagnostics);
    if ("record" in control) controls.set(key, control);
    else unreadable.push(control);
  }
  return { controls, unreadable };
}

function parsePolicy(
  name: ControlName,
  group: ControlEntry[],
  diagnostics: Diagnostic[],
): Control | UnreadableControl {
  const { filed, raw } = parseSole(group, policySchema, diagnostics);
  return filed && checkIdMatches(filed, "policy_id", name.id, diagnostics)
    ? { ...name, ...filed, kind: "policy", hash: policyHash(filed.record) }
    : { ...name, path: group[0]?.path ?? controlPath(name), raw: filed?.record ?? raw };
}

function parseSkill(
  name: ControlName,
  group: ControlEntry[],
  diagnostics: Diagnostic[],
): Control | UnreadableControl {
  const records = group.filter(({ inner = "" }) => isSkillRecord(inner));
  const path = records[0]?.path ?? controlPath(name);
  if (records.length === 0) {
    const hint = 'Run "thymus skill import" on the folder to write one.';
    diagnostics.push(error(startOf(path), "missing-record", "The skill has no skill.yaml.", hint));
  }
  const oversized = group.filter(({ file }) => file.size > LIMITS.skillFileBytes);
  for (const entry of oversized) {
    const message = `A skill's file may have at most ${count(LIMITS.skillFileBytes, "byte")}.`;
    diagnostics.push(
      error(startOf(entry.path), "too-large", message, "Keep large assets outside the skill."),
    );
  }
  const { filed, raw } = parseSole(records, skillSchema, diagnostics);
  if (!filed || oversized.length > 0 || !checkIdMatches(filed, "skill_id", name.id, diagnostics)) {
    return { ...name, path, raw: filed?.record ?? raw };
  }
  const files = new Map(group.map(({ inner = "", file }) => [inner, file]));
  return { ...name, ...filed, kind: "skill", files, hash: skillHash(filed.record, files) };
}
