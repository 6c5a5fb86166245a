import { Option } from "commander";
import { ThymusError } from "../../core/base/errors.ts";
import { count } from "../../core/base/words.ts";
import {
  isStoppedBy,
  labelStops,
  overriddenStops,
  unlabelledStops,
} from "../../flows/enforcement/review-stops.ts";
import { requireClone } from "../../machine/clone.ts";
import { requireEvent } from "../../machine/log.ts";
import { defineCommand } from "../command.ts";
import { renderStop, stopJson } from "../stops.ts";

export const command = defineCommand<{ right?: boolean; wrong?: boolean; policy?: string }, [string[]]>({
  configure: (command) =>
    command
      .argument("[events...]", "ids from denials (none: list the stops that have no label)")
      .addOption(new Option("--right", "the call deserved to be stopped").conflicts("wrong"))
      .option("--wrong", "it was a false block")
      .option("--policy <id[/rule]>", "every unlabelled stop by this policy or rule"),
  examples: [
    "thymus label",
    "thymus label evt-4k2m9x0q --wrong",
    "thymus label --policy destructive-git --right",
  ],
  run({ cwd, env, now }, { policy, ...flags }, ids) {
    const clone = requireClone(env, cwd);
    const label = (["right", "wrong"] as const).find((flag) => flags[flag]);
    if (ids.length > 0 && !label)
      throw new ThymusError("Was the stop right or wrong?", "Add --right or --wrong.");
    if (label && ids.length === 0 && policy === undefined) {
      throw new ThymusError("Which stops?", 'Give event ids, or --policy. "thymus label" lists them.');
    }
    const chosen = ids.length > 0 ? ids.map((id) => requireEvent(clone, id)) : unlabelledStops(clone);
    const stops = chosen.filter((stop) => policy === undefined || isStoppedBy(stop, policy));
    if (label) labelStops(clone, stops, label, now);
    const summary = label
      ? `Labelled ${count(stops.length, "stop")} ${label}.`
      : `${count(stops.length, "stop")} with no label.${stops.length > 0 ? " Only one that is overridden or labelled wrong counts as a false block." : ""}`;
    const whose =
      stops.length === 0 && policy !== undefined
        ? ["Only this machine's stops can be labelled here. A colleague's are labelled on their own machine."]
        : [];
    const overridden = overriddenStops(clone);
    const listed = stops.map((stop) => renderStop(stop, { overridden: overridden.has(stop.id) }));
    return {
      exit: 0,
      json: { label: label ?? null, stops: stops.map((stop) => stopJson(stop, overridden.has(stop.id))) },
      text: [...listed, summary, ...whose].join("\n"),
    };
  },
});
