import type { Command } from "commander";
import { errorsOf } from "../../core/base/diagnostics.ts";
import { count, series } from "../../core/base/words.ts";
import { ROOT } from "../../core/records/files.ts";
import type { SkillControl } from "../../core/records/snapshot.ts";
import { type Added, newSkill, type SkillRequest, sealSkill } from "../../flows/skills/author-skill.ts";
import { loadWorkingSnapshot } from "../../flows/snapshots/working-snapshot.ts";
import { plainText, renderDiagnostics } from "../../report/diagnostics.ts";
import { type Context, defineCommand, type Outcome } from "../command.ts";
import { callingAgent } from "../person.ts";

export interface AuthoringOptions {
  tools?: string;
  incident?: string[];
  agent?: string;
}

/** Adds the options of a new skill. `tools` says which it has by default. */
export function withAuthoring(command: Command, tools: string): Command {
  return command
    .option("--tools <names>", `the tools that it may use, such as read_file,search (default: ${tools})`)
    .option("--incident <ids...>", "the incidents that it answers")
    .option(
      "--agent <name>",
      "the agent that proposes it (default: the one that runs this); it can then only be merged disabled",
    );
}

export function requestOf({ now, env }: Context, { tools, incident, agent }: AuthoringOptions): SkillRequest {
  return {
    now,
    tools: tools?.split(/[\s,]+/).filter(Boolean),
    incidents: incident,
    agent: agent ?? callingAgent(env),
  };
}

export function reportSkill(
  { skill, diagnostics }: Added,
  describe: (skill: SkillControl) => string[],
): Outcome & { json: object } {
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

export function describeAdded({ key, record }: SkillControl): string {
  const { permissions, scope, expires_at } = record;
  const project = scope.projects ? `the project ${series(scope.projects)}` : "every clone of this repository";
  const uses = series([...permissions.tools, ...(permissions.network ? ["the network"] : [])]) || "no tool";
  return `Added ${ROOT}/${key}/. It is disabled, is for ${project}, and expires on ${expires_at}.\n  It may use ${uses}${permissions.write_requires_approval ? ", and a person approves each write" : ""}.`;
}

export const create = defineCommand<AuthoringOptions & { description?: string }, [id: string]>({
  configure: (command) =>
    withAuthoring(command, "none")
      .argument("<id>", "its name, such as migrate-pyproject")
      .option("--description <text>", "what it does and when to use it; agents choose by this"),
  examples: [
    'thymus skill new release-notes --description "Drafts release notes from merged changes." --tools read_file',
  ],
  async run(context, options, id) {
    const description = options.description ?? "Say what this skill does, and when an agent should use it.";
    const added = await newSkill(
      loadWorkingSnapshot(context.cwd),
      id,
      description,
      requestOf(context, options),
    );
    return reportSkill(added, (skill) => [
      describeAdded(skill),
      `Write SKILL.md and tests/basic.yaml, then run "thymus skill seal ${id}" and "thymus test".`,
    ]);
  },
});

export const seal = defineCommand<object, [id: string]>({
  configure: (command) => command.argument("<id>", "the skill, with .next for its next version"),
  examples: ["thymus skill seal release-notes"],
  async run({ cwd }, _options, id) {
    const sealed = await sealSkill(loadWorkingSnapshot(cwd), id);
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
