import { parseDuration, renderDuration } from "../../core/base/duration.ts";
import { ThymusError } from "../../core/base/errors.ts";
import { decodeLossy } from "../../core/base/text.ts";
import { DAY_MS } from "../../core/base/time.ts";
import { endTry, tryPolicy } from "../../flows/enforcement/try-policy.ts";
import { requireClone } from "../../machine/clone.ts";
import { loadTries } from "../../machine/sources.ts";
import { readNamedYaml } from "../arguments.ts";
import { defineCommand } from "../command.ts";
import { isPerson } from "../person.ts";

export const command = defineCommand<{ for: string; end?: string }, [string | undefined]>({
  configure: (command) =>
    command
      .argument("[file]", "a policy, anywhere on disk (none: list what is being tried)")
      .option("--for <time>", "how long, such as 30m, 8h or 2d", "8h")
      .option("--end <policy>", "stop trying a policy; from a terminal only"),
  examples: ["thymus try .thymus/policies/leave-git-alone.yaml --for 2h", "thymus try --end leave-git-alone"],
  async run({ cwd, env, now, terminal }, options, file) {
    const person = isPerson({ terminal, env });
    const clone = requireClone(env, cwd);
    if (options.end !== undefined) {
      if (!person) throw new ThymusError("Only a person may end a try early.", "Run this in a terminal.");
      await endTry(clone, options.end, now);
    }
    if (file !== undefined) {
      const forMs = parseDuration(options.for, 30 * DAY_MS);
      const text = decodeLossy(readNamedYaml(cwd, file));
      await tryPolicy({ cwd, env, now, path: file, text, forMs, onlyAdd: !person });
    }
    const tries = loadTries(clone, now);
    const lines = tries.map(
      ({ id, expires }) => `${id} is enforced in this clone for ${renderDuration(expires - now)}.`,
    );
    return {
      exit: 0,
      json: {
        tries: tries.map(({ id, expires }) => ({
          policy_id: id,
          expires_at: new Date(expires).toISOString(),
        })),
      },
      text: lines.join("\n") || "No policy is being tried.",
    };
  },
});
