import { ThymusError } from "../../core/base/errors.ts";
import { skillKeyIn } from "../../core/records/control-key.ts";
import { planEdit } from "../../core/rollout/edit.ts";
import { refsOf, requireControl, resolveRef } from "../../core/rollout/plan.ts";
import { describeSource } from "../../core/skills/origin.ts";
import { draftUpdate } from "../../flows/skills/update-skill.ts";
import { plainText } from "../../report/diagnostics.ts";
import { defineCommand } from "../command.ts";
import { callingAgent } from "../person.ts";
import { proposePlan, startPreparing } from "../rollout.ts";
import { placeFrom } from "./import.ts";

interface Options {
  pr: boolean;
  folder?: string;
  ref?: string;
}

export const update = defineCommand<Options, [id: string, url?: string]>({
  configure: (command) =>
    command
      .argument("<id>", "the skill")
      .argument("[url]", "the Git repository to follow from now on (default: its source)")
      .option("--folder <path>", "its folder there, if that has moved")
      .option("--ref <ref>", "the branch, tag or commit to follow from now on")
      .option("--no-pr", "commit on a new branch, and push nothing"),
  examples: ["thymus skill update code-review", "thymus skill update code-review --ref v2.0.0 --no-pr"],
  async run(context, { pr, ...address }, id, url) {
    const preparing = await startPreparing(context, pr);
    const { snapshot } = preparing.base;
    const ref = resolveRef(skillKeyIn(id), refsOf(snapshot));
    const { newest: skill } = requireControl(snapshot, ref);
    if (skill.kind !== "skill") throw new ThymusError(`${ref} is no skill.`, 'Change it with "thymus edit".');
    context.progress("Fetching…");
    const place = url === undefined ? undefined : placeFrom(context, url);
    const { origin, draft, replaces } = await draftUpdate(snapshot, skill, {
      ...address,
      place,
      agent: callingAgent(context.env),
    });
    context.progress("");
    const source = describeSource(origin);
    const plan = draft && planEdit(snapshot, { ref, draft, cohort: {}, now: context.now });
    if (!plan) {
      const json = { control: ref, origin, updated: false };
      return { exit: 0, json, text: plainText(`${skill.key} is up to date with ${source}.`) };
    }
    const note = replaces ? ["No commit was on record, so this replaces any change that was made here."] : [];
    const body = [`From ${source}.`, ...note, plan.body].join("\n");
    const outcome = await proposePlan(context, preparing, ref, { ...plan, name: `update-${skill.id}`, body });
    return { ...outcome, json: { ...outcome.json, origin, updated: true } };
  },
});
