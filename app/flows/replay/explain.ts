import { unique } from "../../core/base/collections.ts";
import { hasLapsed } from "../../core/base/time.ts";
import { series } from "../../core/base/words.ts";
import type { Call, Place } from "../../core/effects/call.ts";
import type { Gatherer } from "../../core/facts/facts.ts";
import { checkPolicy } from "../../core/policy/check.ts";
import { describeEnding, endingOf } from "../../core/policy/ending.ts";
import { decideGathering } from "../../core/policy/gather.ts";
import { startHistory } from "../../core/policy/history.ts";
import type { Match } from "../../core/policy/verdict.ts";
import { isInherited, isTried, kindOfKey } from "../../core/records/control-key.ts";
import { describePause, runningPauses } from "../../core/records/pause.ts";
import { policiesOf, type Snapshot } from "../../core/records/snapshot.ts";
import { policySetOf } from "../../core/replay/in-force.ts";
import { newBudget } from "../../machine/budget.ts";
import { checkoutsAround, realPathOf } from "../../machine/checkout.ts";
import { cloneAt, findClone } from "../../machine/clone.ts";
import { loadCompiledCopy } from "../../machine/compiled-copy.ts";
import { gathererIn } from "../../machine/gather-facts.ts";
import { guardedGit } from "../../machine/guarded-git.ts";
import { isFault, loadInForce } from "../../machine/in-force.ts";
import { placeIn, probeCall } from "../../machine/place.ts";
import { homeOf, stateFolder } from "../../machine/state.ts";
import { plainText } from "../../report/diagnostics.ts";
import type { Explanation } from "../../report/explanation.ts";
import { type Here, loadLayeredSnapshot } from "../snapshots/layered-snapshot.ts";
import { requireValid, type WorkingSnapshot } from "../snapshots/working-snapshot.ts";

/**
 * Judges a call as the first of a session here today, by the working tree's policies or else by `starters`. It is not
 * run or logged.
 */
export function explainCall(call: Call, here: Here, starters?: WorkingSnapshot): Explanation {
  const { cwd, env } = here;
  const { root, snapshot } = starters ?? loadLayeredSnapshot(here, { whole: true });
  if (!starters)
    requireValid([
      ...snapshot.diagnostics,
      ...policiesOf(snapshot).flatMap((control) => checkPolicy(control, snapshot.config)),
    ]);
  const set = policySetOf(asOfToday(snapshot, here));
  for (const difference of differencesFromHook(snapshot, root, here))
    here.notify(plainText(`note: ${difference}`));
  const site = siteAt(realPathOf(root), cwd, env);
  const { place, effects } = probeCall(call, site.place, set);
  const verdict = decideGathering(set, call, { place, effects, history: startHistory(set) }, site.gatherer);
  return {
    verdict,
    policies: set.all().length,
    matches: verdict.matches.map((match) => ({ match, ...(!starters && locateRule(match, snapshot)) })),
  };
}

/** Leaves out the policies whose last day has passed, and says so. It tells of pauses too. */
function asOfToday(snapshot: Snapshot, here: Here): Snapshot {
  const lasting = (controls: Snapshot["controls"]): Snapshot["controls"] =>
    new Map(
      [...controls].filter(([, control]) => {
        const ending = control.kind === "policy" ? endingOf(control) : undefined;
        if (!ending || !hasLapsed(ending.day, here.now)) return true;
        here.notify(plainText(`note: ${describeEnding(ending)}`));
        return false;
      }),
    );
  for (const pause of runningPauses(snapshot, here.now))
    here.notify(plainText(`note: ${describePause(pause)} This verdict is the one without the pause.`));
  const { controls, central } = snapshot;
  return {
    ...snapshot,
    controls: lasting(controls),
    central: central && { ...central, controls: lasting(central.controls) },
  };
}

/** The hook judges by what is merged, so its verdict can differ from the working tree's. */
function differencesFromHook(snapshot: Snapshot, root: string, { env, now }: Here): string[] {
  const clone = findClone(env, root);
  const copy = clone && loadCompiledCopy(clone);
  if (!clone || !copy) return [];
  const { controls, gaps } = loadInForce(clone, copy, now);
  const held = controls.filter(
    ({ key }) => kindOfKey(key) === "policy" && !isInherited(key) && !isTried(key),
  );
  const written = policiesOf(snapshot).map(({ key, hash, record }) => ({
    key,
    hash,
    stage: record.rollout.stage,
  }));
  const lacking = (some: typeof written, others: typeof written): string[] =>
    some
      .filter(
        ({ key, hash, stage }) =>
          !others.some((each) => each.key === key && each.hash === hash && each.stage === stage),
      )
      .map(({ key }) => key);
  const differing = unique([...lacking(written, held), ...lacking(held, written)]);
  const told = new Set(snapshot.central?.notices);
  const faults = gaps.filter((gap) => isFault(gap) && !told.has(gap.text)).map(({ text }) => text);
  if (differing.length === 0) return faults;
  return [
    ...faults,
    `The hook enforces what is merged, which differs from the working tree in ${series(differing)}.`,
  ];
}

/** The folder that holds `.thymus/` is the workspace, whether or not it is the root of a checkout. */
function siteAt(root: string, cwd: string, env: NodeJS.ProcessEnv): { place: Place; gatherer: Gatherer } {
  const checkout = checkoutsAround(root).find((each) => each.root === root);
  if (checkout) {
    const clone = cloneAt(stateFolder(env), checkout);
    const budget = newBudget();
    return {
      place: placeIn(clone, cwd, env, true),
      gatherer: gathererIn(clone, guardedGit(clone, budget, env), budget),
    };
  }
  const known = { home: realPathOf(homeOf(env)), workspace: root, cwd: realPathOf(cwd) };
  return { place: { ...known, env: env as Record<string, string>, envComplete: true }, gatherer: {} };
}

function locateRule(match: Match, snapshot: Snapshot): Pick<Explanation["matches"][number], "source"> {
  const control = snapshot.controls.get(match.key) ?? snapshot.central?.controls.get(match.key);
  if (control?.kind !== "policy") return {};
  const index = control.record.rules.findIndex(({ id }) => id === match.rule);
  return { source: { ...control.locate("rules", index, "id"), stage: control.record.rollout.stage } };
}
