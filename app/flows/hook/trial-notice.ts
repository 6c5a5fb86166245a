/** A canary is judged by the stops that people contest, so they must see each one, and know how. */
import { excerpt, plainLine, series } from "../../core/base/words.ts";
import { unique } from "../../core/base/collections.ts";
import { kindOfKey } from "../../core/records/control-key.ts";
import type { Match, Verdict } from "../../core/policy/verdict.ts";
import { loadDelivery } from "../../machine/skill-copies.ts";
import { isLocked } from "./asking.ts";
import type { HookRun } from "./hook-run.ts";

/** Tells the person of a stop that a canary made. Undefined for any other stop. */
export function trialNotice(run: HookRun, verdict: Verdict, event: string): string | undefined {
  const stops = verdict.matches.filter(
    (match) => match.mode === "enforced" && match.decision !== "warn" && isOnTrial(run, match),
  );
  const [first] = stops;
  if (!first) return undefined;
  const names = series(unique(stops.map(({ key }) => key)));
  const what = first.fragment === "" ? "the agent" : `\`${plainLine(excerpt(first.fragment, 80))}\``;
  const contest = `run "thymus label ${event} --wrong" in a terminal`;
  if (verdict.decision === "ask")
    return `thymus: ${names}, on trial, asks about ${what}. If it should not have, ${contest}.`;
  const lift = isLocked(verdict) ? "" : `, or "thymus override ${event}" to let it through`;
  return `thymus: ${names}, on trial, stopped ${what}. If that was wrong, ${contest}${lift}.`;
}

function isOnTrial({ session, clone }: HookRun, { key, rule }: Match): boolean {
  if (kindOfKey(key) !== "skill") return session.standing?.cohorts.includes(key) ?? false;
  // The approval that a skill itself asks for is no stop.
  return (
    rule !== "approval" &&
    loadDelivery(clone)?.skills.find((skill) => skill.key === key)?.rollout.stage === "canary"
  );
}
