import { parseDuration, renderDuration } from "../../core/base/duration.ts";
import { ThymusError } from "../../core/base/errors.ts";
import { DAY_MS } from "../../core/base/time.ts";
import { grantOverride, requireOverridable } from "../../flows/enforcement/review-stops.ts";
import { shareOverrides } from "../../flows/evidence/share-overrides.ts";
import { type Clone, requireClone } from "../../machine/clone.ts";
import { loadCompiledCopy } from "../../machine/compiled-copy.ts";
import { requireEvent } from "../../machine/log.ts";
import { describeNaming } from "../../machine/named-overrides.ts";
import { plainText } from "../../report/diagnostics.ts";
import { type Context, defineCommand } from "../command.ts";
import { isPerson } from "../person.ts";
import { renderStop } from "../stops.ts";

export const command = defineCommand<{ for: string; reason?: string }, [string]>({
  configure: (command) =>
    command
      .argument("<event>", "the id at the end of the denial")
      .option("--for <time>", "how long the agent has to try again", "10m")
      .option("--reason <text>", "why, where the project records overrides by name"),
  examples: [
    "thymus override evt-4k2m9x0q",
    'thymus override evt-4k2m9x0q --reason "Importing an old history"',
  ],
  async run(context, options, id) {
    const { cwd, env, now, interactive } = context;
    // The agent must not lift its own stop.
    if (!isPerson(context))
      throw new ThymusError("Only a person may override a stop.", "Run this in a terminal of your own.");
    const forMs = parseDuration(options.for, DAY_MS);
    const clone = requireClone(env, cwd);
    const event = requireEvent(clone, id);
    requireOverridable(event);
    context.notify(renderStop(event, { width: 2_000 }));
    const person = loadCompiledCopy(clone)?.namedAs;
    if (person !== undefined) context.notify(plainText(describeNaming("An override", person)));
    const named =
      person === undefined ? undefined : { person, reason: await reasonFor(context, options.reason) };
    if (interactive) {
      const { confirm } = await import("@clack/prompts");
      if ((await confirm({ message: "Let this through once?" })) !== true) {
        return { exit: 1, json: {}, text: "It stays stopped." };
      }
    }
    const expires = grantOverride(clone, event, now, forMs, named);
    if (named) await publish(context, clone);
    const text = [
      `The same call will pass once in the next ${renderDuration(forMs)}. Ask the agent to try again.`,
      `If the rule is at fault, "thymus capture ${id}" records a false block.`,
    ].join("\n");
    return {
      exit: 0,
      json: { event: id, expires_at: new Date(expires).toISOString(), named_as: person ?? null },
      text,
    };
  },
});

async function reasonFor({ interactive }: Context, given = ""): Promise<string> {
  if (given.trim() !== "") return given;
  if (!interactive) throw new ThymusError("An override needs a reason here.", 'Add --reason "…".');
  const [{ text }, { answered }] = await Promise.all([
    import("@clack/prompts"),
    import("../prompts/answered.ts"),
  ]);
  return answered(
    text({ message: "Why?", validate: (typed) => (typed?.trim() ? undefined : "Give a reason.") }),
  );
}

/** The override holds whether or not this succeeds, since the person may be offline. */
async function publish(context: Context, clone: Clone): Promise<void> {
  context.progress("The override holds. Pushing its record…");
  try {
    await shareOverrides(clone);
  } catch (thrown) {
    if (!(thrown instanceof ThymusError)) throw thrown;
    context.notify(plainText(`warning: ${thrown.message} The record is kept, and goes with the next fetch.`));
  }
}
