import path from "node:path";
import type { Command } from "commander";
import { errorsOf } from "../../core/base/diagnostics.ts";
import { count, series } from "../../core/base/words.ts";
import { ROOT } from "../../core/records/files.ts";
import type { SkillControl } from "../../core/records/snapshot.ts";
import { policySetOf } from "../../core/replay/in-force.ts";
import { reviewSkill } from "../../core/skills/review/review.ts";
import { grantsOf } from "../../core/skills/grants.ts";
import {
  type Added,
  importSkill,
  newSkill,
  type SkillRequest,
  sealSkill,
} from "../../flows/skills/author-skill.ts";
import { loadWorkingSnapshot } from "../../flows/snapshots/working-snapshot.ts";
import { plainText, renderDiagnostics } from "../../report/diagnostics.ts";
import { type Context, defineCommand, type Outcome } from "../command.ts";
import { callingAgent } from "../person.ts";

interface Options {
  tools?: string;
  incident?: string[];
  agent?: string;
  source?: string;
}

function withOrigin(command: Command): Command {
  return command
    .option("--tools <names>", "the tools that it may use, such as read_file,search (default: none)")
    .option("--incident <ids...>", "the incidents that it answers")
    .option(
      "--agent <name>",
      "the agent that proposes it (default: the one that runs this); it can then only be merged disabled",
    );
}

function requestOf({ now, env }: Context, { tools, incident, agent, source }: Options): SkillRequest {
  return {
    now,
    tools: tools?.split(/[\s,]+/).filter(Boolean),
    incidents: incident,
    agent: agent ?? callingAgent(env),
    source,
  };
}

function reportSkill({ skill, diagnostics }: Added, describe: (skill: SkillControl) => string[]): Outcome {
  const errors = errorsOf(diagnostics).length;
  const lines = skill ? describe(skill) : [`${count(errors, "problem")}. Nothing was added.`];
  return {
    exit: errors > 0 ? 1 : 0,
    json: {
      skill_id: skill?.id ?? null,
      path: skill?.path ?? null,
      content_hash: skill?.hash ?? null,
      diagnostics,
    },
    text: [renderDiagnostics(diagnostics), plainText(lines.join("\n"))].filter(Boolean).join("\n\n"),
  };
}

function terms({ key, record }: SkillControl): string {
  const { permissions, scope, expires_at } = record;
  return `Added ${ROOT}/${key}/. It is disabled, is for the workspace ${series(scope.workspaces ?? [])}, may use ${series(permissions.tools) || "no tool"} and expires on ${expires_at}.`;
}

export const create = defineCommand<Options & { description?: string }, [id: string]>({
  configure: (command) =>
    withOrigin(command)
      .argument("<id>", "its name, such as migrate-pyproject")
      .option("--description <text>", "what it does and when to use it; agents choose by this"),
  examples: [
    'thymus skill new release-notes --description "Drafts release notes from merged changes." --tools read_file',
  ],
  run(context, options, id) {
    const description = options.description ?? "Say what this skill does, and when an agent should use it.";
    const added = newSkill(loadWorkingSnapshot(context.cwd), id, description, requestOf(context, options));
    return reportSkill(added, (skill) => [
      terms(skill),
      `Write SKILL.md and tests/basic.yaml, then run "thymus skill seal ${id}" and "thymus test".`,
    ]);
  },
});

export const importFolder = defineCommand<Options, [dir: string]>({
  configure: (command) =>
    withOrigin(command)
      .argument("<dir>", "a folder with a SKILL.md")
      .option("--source <text>", "where it came from, such as a URL (default: the folder's path)"),
  examples: ["thymus skill import ../skills/code-review --source https://example.com/skills"],
  run(context, options, dir) {
    const working = loadWorkingSnapshot(context.cwd);
    const added = importSkill(
      working,
      path.resolve(context.cwd, dir),
      requestOf(context, options),
      context.env,
    );
    return reportSkill(added, (skill) => [
      terms(skill),
      ...reviewSkill(skill, policySetOf(working.snapshot))
        .filter(({ code }) => code !== "grant")
        .map(({ phrase, at }) => `  It ${phrase} (${at.file}:${at.line}).`),
      ...grantsOf(skill, working.snapshot.config).map(
        ({ entry, lacks }) =>
          `  It waives the prompt for ${entry}.${lacks ? ` The gate refuses that until its permissions have ${lacks}.` : ""}`,
      ),
      `Read it: these checks are no proof against prompt injection. After any edit, run "thymus skill seal ${skill.id}".`,
    ]);
  },
});

export const seal = defineCommand<object, [id: string]>({
  configure: (command) => command.argument("<id>", "the skill, with .next for its next version"),
  examples: ["thymus skill seal release-notes"],
  run({ cwd }, _options, id) {
    const sealed = sealSkill(loadWorkingSnapshot(cwd), id);
    if (!sealed.skill)
      return { ...reportSkill(sealed, () => []), text: renderDiagnostics(sealed.diagnostics) };
    return reportSkill(sealed, ({ key, hash, record }) => {
      if (!sealed.changed) return [`${key} is already sealed.`];
      const reviewers =
        record.reviewed_by.length > 0 ? `, and ${series(record.reviewed_by)} must approve anew` : "";
      return [`Sealed ${key} as ${hash}.`, `Earlier approvals are void${reviewers}.`];
    });
  },
});
