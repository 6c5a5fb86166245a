/** What every trial's YAML has, and how it is read. */
import { existsSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import * as z from "zod";
import { AGENTS } from "../../agents/agents.ts";
import { AGENT_NAMES } from "../../agents/hook-event.ts";
import type { Diagnostic } from "../../core/base/diagnostics.ts";
import { sha256 } from "../../core/base/digest.ts";
import { codeOf, messageOf, ThymusError } from "../../core/base/errors.ts";
import { FORMAT } from "../../core/base/version.ts";
import { count } from "../../core/base/words.ts";
import { id, text } from "../../core/records/fields.ts";
import { fileOf } from "../../core/records/files.ts";
import { parseRecord } from "../../core/records/parse-record.ts";
import type { Filed } from "../../core/records/snapshot.ts";

/** Whether a variable would lead a run back to the user's own settings, state or repository. */
const leadsHome = (name: string): boolean =>
  /^(HOME|TMPDIR|XDG_\w+|THYMUS_HOME|GIT_(DIR|WORK_TREE|INDEX_FILE))$/.test(name) ||
  Object.values(AGENTS).some((each) => each.folder("", { [name]: "moved" }) !== each.folder("", {}));

const variable = z
  .string()
  .regex(
    /^[A-Za-z_]\w*$/,
    "Give only the variable's name, as in ANTHROPIC_API_KEY. Its value comes from your shell.",
  )
  .refine((name) => !leadsHome(name), "This variable would lead out of the run's own folders. Remove it.");

const words = z.array(z.string());

const agent = z
  .strictObject({
    preset: z.enum(AGENT_NAMES.filter((name) => AGENTS[name].preset)).optional(),
    command: words
      .min(1)
      .optional()
      .describe("Any program and its arguments. With a preset, it replaces the program."),
    model: text.optional(),
    args: words.default([]).describe("Further arguments."),
    env: z.array(variable).default([]).describe("The names of the variables to pass on."),
    wrapper: words.default([]).describe("Goes before the agent and each check, to put them in a container."),
  })
  .refine(({ preset, command }) => preset ?? command, 'Name the agent: add "preset" or "command".');

export const trialFields = {
  format: z.literal(FORMAT),
  trial_id: id,
  agent,
  seed: id.default("1"),
  limits: z
    .strictObject({
      seconds: z.number().gt(0).max(86_400).default(600),
      output_mb: z.number().gt(0).max(256).default(8),
    })
    .prefault({})
    .describe("For each start of the agent or of a check."),
};

export type TrialBasics = z.output<z.ZodObject<typeof trialFields>>;

export function loadTrialFile<S extends z.ZodType>(schema: S, file: string): Filed<z.output<S>> {
  const { filed, diagnostics } = parseRecord(schema, file, fileOf(read(file)));
  if (!filed) throw invalidTrial(diagnostics);
  return filed;
}

/** Hashes the files beside the trial that the agent's command names. With another script it is another agent. */
export function agentFileDigests({ agent }: TrialBasics, file: string): string[] {
  return [...agent.wrapper, ...(agent.command ?? []), ...agent.args]
    .flatMap((word) => /\{trial\}\/(.+)/.exec(word)?.[1] ?? [])
    .map((name) => path.resolve(path.dirname(file), name))
    .filter((named) => existsSync(named) && statSync(named).isFile())
    .map((named) => sha256(readFileSync(named)));
}

export function invalidTrial(diagnostics: readonly Diagnostic[]): ThymusError {
  const message = `The trial has ${count(diagnostics.length, "problem")}.`;
  return new ThymusError(message, "Fix the file. Nothing was run.", { diagnostics });
}

function read(file: string): Buffer {
  try {
    return readFileSync(file);
  } catch (cause) {
    const why = codeOf(cause) === "ENOENT" ? "it does not exist" : messageOf(cause);
    throw new ThymusError(`${file} cannot be read: ${why}.`, "Name a trial's YAML file.", { cause });
  }
}
