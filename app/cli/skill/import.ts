import { existsSync } from "node:fs";
import path from "node:path";
import { groupBy, unique } from "../../core/base/collections.ts";
import { excerpt, series } from "../../core/base/words.ts";
import type { SkillControl, Snapshot } from "../../core/records/snapshot.ts";
import { policySetOf } from "../../core/replay/in-force.ts";
import { reviewSkill } from "../../core/skills/review/review.ts";
import { grantsOf } from "../../core/skills/grants.ts";
import { unmetWants, type Want } from "../../core/skills/least-privilege.ts";
import { describeOrigin } from "../../core/skills/origin.ts";
import { limitsOf } from "../../core/skills/permissions.ts";
import { importSkill } from "../../flows/skills/import-skill.ts";
import { loadWorkingSnapshot } from "../../flows/snapshots/working-snapshot.ts";
import { isGitUrl } from "../../git/upstream.ts";
import { type Context, defineCommand } from "../command.ts";
import { type AuthoringOptions, describeAdded, reportSkill, requestOf, withAuthoring } from "./authoring.ts";

interface Options extends AuthoringOptions {
  folder?: string;
  ref?: string;
  name?: string;
  source?: string;
}

/** Reads an argument as a Git URL, or else as a path. */
export function placeFrom({ cwd }: Context, argument: string): string {
  const file = path.resolve(cwd, argument);
  return isGitUrl(argument) && !existsSync(file) ? argument : file;
}

export const importCommand = defineCommand<Options, [from: string]>({
  configure: (command) =>
    withAuthoring(command, "what its text needs")
      .argument(
        "<from>",
        "a Git URL, or a folder with a SKILL.md; one of this project's agent folders is moved",
      )
      .option("--folder <path>", "the skill's folder in that repository")
      .option("--ref <ref>", "a branch, tag or commit (default: the default branch)")
      .option("--name <id>", "its name here (default: its own)")
      .option("--source <text>", "where a folder came from (default: its clone's URL and commit)"),
  examples: [
    "thymus skill import https://github.com/acme/skills --folder skills/code-review --ref v1.2.0",
    "thymus skill import .claude/skills/release-notes",
  ],
  async run(context, { folder, ref, name, source, ...options }, from) {
    const working = loadWorkingSnapshot(context.cwd);
    const address = { place: placeFrom(context, from), folder, ref };
    const imported = await importSkill(working, address, { ...requestOf(context, options), name, source });
    const { skill, wants, moved } = imported;
    const outcome = reportSkill(imported, (added) => [
      describeAdded(added),
      `  It ${describeOrigin(added)}.`,
      ...describeContent(added, wants, working.snapshot),
      ...(moved.length > 0
        ? [`It has left ${series(moved)}. Commit that too. Agents are without it until it is enabled.`]
        : []),
      "Read it: these checks are no proof against prompt injection.",
      `To enable it, give tests/basic.yaml a prompt, merge it, and run "thymus promote ${added.ref}". After any other edit, run "thymus skill seal ${added.id}".`,
    ]);
    const { origin = null, permissions = null } = skill?.record ?? {};
    return { ...outcome, json: { ...outcome.json, origin, permissions, needs: wants, moved } };
  },
});

function describeContent(skill: SkillControl, wants: readonly Want[], snapshot: Snapshot): string[] {
  const vocabulary = snapshot.config;
  const unmet = unmetWants(wants, limitsOf(skill, vocabulary).permissions);
  const grants = grantsOf(skill, vocabulary);
  const reviewed = reviewSkill(skill, policySetOf(snapshot)).filter(({ code }) => code !== "grant");
  const concerns = groupBy(reviewed, ({ phrase }) => phrase);
  const passages = groupBy(wants, (want) => JSON.stringify([unmet.includes(want), want.file, want.line]));
  return [
    ...[...passages.values()].flatMap((group) =>
      group.slice(0, 1).map((want) => {
        const verb = unmet.includes(want) ? "is denied" : "needs";
        const quotes = unique(group.map(({ quote }) => quote)).join(", ");
        return `  It ${verb} ${series(group.map(({ what }) => what))} for ${want.file}:${want.line}: ${excerpt(quotes, 70)}`;
      }),
    ),
    ...[...concerns].map(([phrase, [first]]) => `  It ${phrase} (${first?.at.file}:${first?.at.line}).`),
    ...(grants.length > 0 ? [`  It waives the prompt for ${series(grants.map(({ entry }) => entry))}.`] : []),
    ...grants.flatMap(({ entry, lacks }) =>
      lacks ? `  The gate refuses ${entry} until the permissions have ${lacks}.` : [],
    ),
  ];
}
