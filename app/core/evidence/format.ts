/** `counts/<month>/<writer>.json` on the evidence branch. Readers ignore keys that they do not know. */
import * as z from "zod";
import { type Diagnostic, startOf, warning } from "../base/diagnostics.ts";
import { asObject, parseJson } from "../base/json.ts";
import { LIMITS } from "../base/limits.ts";
import type { Day } from "../base/time.ts";
import { FORMAT } from "../base/version.ts";
import { excerpt } from "../base/words.ts";
import { day, digest, semver, stage } from "../records/fields.ts";
import type { Files, TreeFile } from "../records/files.ts";
import type { Evidence, Judge, SkillOutcome, Row } from "./evidence.ts";
import { screenSums } from "./impossible.ts";
import { isSharedRef, NAME } from "./names.ts";

export const COUNTS = "counts";

const whole = z.int().min(0).max(1e9);
const name = z.string().regex(NAME);
const ref = z.string().max(200).refine(isSharedRef);
/** The last two are parts of `unlabelled`, so that a reader which knows neither still counts every stop. */
const stops = z.object({
  right: whole,
  wrong: whole,
  disputed: whole,
  unlabelled: whole,
  uncontested: whole.optional(),
  approved: whole.optional(),
});

const outcome = z.object({
  tasks: whole.min(1),
  success: z.boolean().optional(),
  first_pass: z.boolean().optional(),
  failure_mode: name.optional(),
  tokens: z.int().min(0).optional(),
  cost_usd: z.number().min(0).max(1e15).optional(),
});

const version = { ref, version: semver, hash: digest };

const row = z.object({
  day,
  agent: name,
  agent_version: name.optional(),
  model: name.optional(),
  set: whole,
  cohorts: z.array(digest).default([]),
  attended: z.boolean().optional(),
  sessions: whole,
  calls: whole,
  tools: z.array(z.string().regex(/^[0-9a-f]{8}$/)).default([]),
  stops,
  overrides: whole,
  rules: z
    .array(
      z.object({
        ref,
        hash: digest,
        rule: z.string().min(1).max(100),
        enforced: z.boolean(),
        warnings: whole,
        stops,
        overrides: whole,
      }),
    )
    .default([]),
  outcomes: z.array(outcome).default([]),
  skills: z
    .array(z.object({ ...version, context: name.optional(), uses: whole, outcomes: z.array(outcome) }))
    .default([]),
});

/** Most rows share their controls, so each is written once, and a set is a list of positions in `controls`. */
const countsSchema = z.object({
  format: z.literal(FORMAT),
  controls: z.array(z.object({ ...version, stage })),
  sets: z.array(z.array(whole)),
  rows: z.array(row),
});

export const monthOf = (date: Day): string => date.slice(0, 7);

export function countsPath(month: string, writer: string): string {
  return `${COUNTS}/${month}/${writer}.json`;
}

/** Writes the counts a row to a line, so that Git's deltas stay small. */
export function renderCounts(rows: readonly Row[]): string {
  const [controls, sets] = [new Map<string, number>(), new Map<string, number>()];
  const positionIn = (table: Map<string, number>, value: unknown): number => {
    const text = JSON.stringify(value);
    if (!table.has(text)) table.set(text, table.size);
    return table.get(text) as number;
  };
  const lines = rows.map(
    ({ writer: _writer, day, agent, agentVersion, model, controls: judges, ...counts }) =>
      JSON.stringify({
        day,
        agent,
        agent_version: agentVersion,
        model,
        set: positionIn(
          sets,
          judges.map(({ ref, version, hash, stage }) => positionIn(controls, { ref, version, hash, stage })),
        ),
        ...counts,
        outcomes: counts.outcomes.map(storedOutcome),
        skills: counts.skills.map((skill) => ({ ...skill, outcomes: skill.outcomes.map(storedOutcome) })),
      }),
  );
  const list = (items: Iterable<string>): string => `[\n${[...items].join(",\n")}\n]`;
  return `{"format":${FORMAT},"controls":${list(controls.keys())},"sets":${list(sets.keys())},"rows":${list(lines)}}\n`;
}

function storedOutcome({ tasks, success, firstPass, failureMode, tokens, costUsd }: SkillOutcome): object {
  return { tasks, success, first_pass: firstPass, failure_mode: failureMode, tokens, cost_usd: costUsd };
}

function readOutcome({
  first_pass,
  failure_mode,
  cost_usd,
  ...rest
}: z.output<typeof outcome>): SkillOutcome {
  return { ...rest, firstPass: first_pass, failureMode: failure_mode, costUsd: cost_usd };
}

/** Parses a file of counts into its rows, or says what is wrong with the text. */
export function parseCounts(text: string, writer?: string): Row[] | string {
  const json = asObject(parseJson(text));
  if (!json) return "it is not a JSON object";
  if (json.format !== FORMAT) return `it is not of format ${FORMAT}`;
  const { data, error } = countsSchema.safeParse(json);
  if (!data) return `${error.issues[0]?.path.join(".")} is missing or invalid`;
  if (data.sets.flat().some((position) => position >= data.controls.length)) return "a set names no control";
  if (data.rows.some(({ set }) => set >= data.sets.length)) return "a row names no set";
  const sets = data.sets.map((set) => set.map((position) => data.controls[position] as Judge));
  // Spreading would give each row a shape of its own in V8, and make every later pass ten times slower.
  return data.rows.map((stored) => ({
    writer,
    day: stored.day,
    agent: stored.agent,
    agentVersion: stored.agent_version,
    model: stored.model,
    controls: sets[stored.set] as Judge[],
    cohorts: stored.cohorts,
    attended: stored.attended,
    sessions: stored.sessions,
    calls: stored.calls,
    tools: stored.tools,
    stops: stored.stops,
    overrides: stored.overrides,
    rules: stored.rules,
    outcomes: stored.outcomes.map(readOutcome),
    skills: stored.skills.map((skill) => ({ ...skill, outcomes: skill.outcomes.map(readOutcome) })),
  }));
}

/** Parses the files of the evidence branch. A malformed file is skipped whole, and an impossible row alone. */
export function parseEvidence(files: Files): Evidence {
  const diagnostics: Diagnostic[] = [];
  const rows = [...files].flatMap(([path, file]) => {
    const read = parseFile(path, file);
    if (typeof read !== "string") {
      const { possible, warnings } = screenSums(read, path);
      diagnostics.push(...warnings);
      return possible;
    }
    const message = `The evidence file ${excerpt(path)} is skipped: ${read}.`;
    const hint = 'Its writer\'s next "thymus sync" fixes it. Otherwise delete it, or upgrade thymus.';
    diagnostics.push(warning(startOf(path), "malformed-evidence", message, hint));
    return [];
  });
  return { rows, diagnostics };
}

function parseFile(path: string, file: TreeFile): Row[] | string {
  const [, month, writer] = /^counts\/(\d{4}-\d\d)\/([0-9a-f]{16})\.json$/.exec(path) ?? [];
  if (month === undefined) return `its name is not ${countsPath("<month>", "<writer>")}`;
  if (file.mode !== "file") return "it is not a plain file";
  if (file.size > LIMITS.evidenceBytes) return `it is over ${LIMITS.evidenceBytes} bytes`;
  const rows = parseCounts(Buffer.from(file.read()).toString(), writer);
  if (typeof rows === "string") return rows;
  return rows.every(({ day }) => monthOf(day) === month) ? rows : "it has a row of another month";
}
