/** Advice on skills, from the team's evidence or from a file of outcomes. */
import { readFileSync, statSync } from "node:fs";
import { groupBy, sum } from "../../core/base/collections.ts";
import { ThymusError } from "../../core/base/errors.ts";
import { LIMITS } from "../../core/base/limits.ts";
import { decodeLossy } from "../../core/base/text.ts";
import { count } from "../../core/base/words.ts";
import type { Row } from "../../core/evidence/evidence.ts";
import { skillUseOf } from "../../core/evidence/skill-use.ts";
import { type Edits, withEdits } from "../../core/records/files.ts";
import type { SkillControl } from "../../core/records/snapshot.ts";
import { type AdviceOptions, adviseSkill, type SkillUse } from "../../core/skills/advice.ts";
import { pathIn, recordOf, SKILL_FILE } from "../../core/skills/folder.ts";
import { guardrailFor, hasGuardrail, withGuardrail } from "../../core/skills/guardrail.ts";
import { parseOutcomes, talliesOf, type TaskRow } from "../../core/skills/outcomes.ts";
import { sealedRecord } from "../../core/skills/seal.ts";
import type { Advised } from "../../report/skills.ts";

function advised(
  subject: string,
  skill: SkillControl | undefined,
  use: SkillUse,
  options: AdviceOptions,
): Advised {
  const advice = adviseSkill(skill, use, options);
  const { mode } = advice;
  const guardrail =
    mode === undefined || (skill && hasGuardrail(skill, mode)) ? undefined : guardrailFor(mode);
  return { subject, ...advice, tallies: use.tallies, guardrail };
}

export function adviseFromEvidence(
  skill: SkillControl,
  rows: readonly Row[],
  options: AdviceOptions,
): Advised {
  return advised(`${skill.key} ${skill.record.version}`, skill, skillUseOf(rows, skill), options);
}

export function loadOutcomes(file: string): TaskRow[] {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size > LIMITS.traceBytes) {
    throw new ThymusError(
      `${file} is not a file, or is too large.`,
      "Name a file with one JSON outcome to a line.",
    );
  }
  const { rows, diagnostics } = parseOutcomes(file, decodeLossy(readFileSync(file)));
  if (diagnostics.length === 0) return rows;
  throw new ThymusError(`${file} has ${count(diagnostics.length, "bad line")}.`, "Fix them.", {
    diagnostics: diagnostics.slice(0, 20),
  });
}

/** Gives one piece of advice for each combination of the values of the fields `by`. */
export function adviseFromOutcomes(
  skill: SkillControl | undefined,
  rows: readonly TaskRow[],
  by: readonly string[],
  options: AdviceOptions,
): Advised[] {
  const unknown = by.find((field) => rows.every((row) => row[field] === undefined));
  if (unknown !== undefined) {
    throw new ThymusError(
      `No outcome has a field "${unknown}".`,
      "--by takes the names of fields, such as run,context.",
    );
  }
  const nameOf = (row: TaskRow): string =>
    by
      .map((field) => (typeof row[field] === "string" ? row[field] : JSON.stringify(row[field] ?? null)))
      .join(" ");
  return [...groupBy(rows, nameOf)].map(([name, own]) => {
    const tallies = talliesOf(
      own.map(({ context, success, failure_mode }) => ({
        context: context ?? "all",
        success,
        mode: failure_mode ?? undefined,
        tasks: 1,
      })),
    );
    const tokens = sum(own.map(({ total_tokens }) => total_tokens ?? 0)) || undefined;
    return { ...advised(name || (skill?.key ?? "outcomes"), skill, { tallies }, options), tokens };
  });
}

/** Returns the edits that add a guardrail against this mode and seal the skill, or none when it already has one. */
export function guardrailEdits(skill: SkillControl, mode: string): Edits {
  const text = withGuardrail(skill, mode);
  if (text === undefined) return new Map();
  const files = withEdits(skill.files, new Map([[SKILL_FILE, text]]));
  return new Map([
    [pathIn(skill, SKILL_FILE), text],
    [skill.path, sealedRecord(recordOf(skill), files, skill.path)],
  ]);
}
