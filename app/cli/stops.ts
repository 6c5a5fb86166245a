/** A logged stop, as `override` and `label` show it. */
import { asString } from "../core/base/json.ts";
import { describeTime } from "../core/base/time.ts";
import { excerpt } from "../core/base/words.ts";
import type { FlaggedLine } from "../machine/log.ts";
import { plainText } from "../report/diagnostics.ts";

function quote({ call }: FlaggedLine): string {
  if (!call) return "(an attempt to finish)";
  return asString(call.input.command) ?? `${call.tool} ${JSON.stringify(call.input)}`;
}

export function renderStop(stop: FlaggedLine, { width = 120, overridden = false } = {}): string {
  const time = describeTime(stop.time);
  const rules = stop.matches.map(
    ({ control, rule, enforced }) => `${control}/${rule}${enforced ? "" : " (shadow)"}`,
  );
  return plainText(
    `${stop.id}  ${time}  ${stop.agent}  ${rules.join(", ")}${overridden ? "  overridden" : ""}\n  ${excerpt(quote(stop), width)}`,
  );
}

export function stopJson(stop: FlaggedLine, overridden: boolean): object {
  const { id, time, session, agent, decision, matches } = stop;
  return {
    event: id,
    time: new Date(time).toISOString(),
    session,
    agent,
    decision,
    matches,
    quote: quote(stop),
    overridden,
  };
}
