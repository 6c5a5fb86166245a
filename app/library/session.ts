import { randomUUID } from "node:crypto";
import path from "node:path";
import * as z from "zod";
import { isObject } from "../core/base/json.ts";
import { VERSION } from "../core/base/version.ts";
import type { Call, Place } from "../core/effects/call.ts";
import type { Effect } from "../core/effects/effect.ts";
import type { Facts } from "../core/facts/facts.ts";
import { factsFrom } from "../core/facts/stated.ts";
import { decide } from "../core/policy/decide.ts";
import { ENGINES } from "../core/policy/engines.ts";
import { decideGathering } from "../core/policy/gather.ts";
import { recordCall, recordFinish, recordStart, startHistory } from "../core/policy/history.ts";
import type { Audience } from "../core/policy/rollout.ts";
import type { Verdict } from "../core/policy/verdict.ts";
import { contextFor, describeVerdict } from "../core/policy/wording.ts";
import { statedFactsSchema } from "../core/records/stated-facts.ts";
import { policySetIn } from "../flows/hook/hook-run.ts";
import { newBudget } from "../machine/budget.ts";
import { mainCheckoutOf } from "../machine/checkout.ts";
import type { Clone } from "../machine/clone.ts";
import type { CompiledCopy } from "../machine/compiled-copy.ts";
import { gathererIn } from "../machine/gather-facts.ts";
import { guardedGit } from "../machine/guarded-git.ts";
import { placeIn, probeCall } from "../machine/place.ts";
import type * as Api from "./api.d.ts";

export function startSession(clone: Clone, copy: CompiledCopy, options: Api.SessionOptions): Api.Session {
  const { id = randomUUID(), agent, model } = options;
  const { project, users, centralUsers } = copy;
  const set = policySetIn(copy, ENGINES, Date.now());
  const mainWorkspace = mainCheckoutOf(clone);
  let history = startHistory(set);

  // The clock is read for each call, so that a canary or an exception lapses in a session that is still running.
  const audience = (): Audience => ({
    now: Date.now(),
    session: id,
    workspace: clone.root,
    mainWorkspace,
    project,
    users,
    centralUsers,
    agent,
    model,
    runtimeVersion: VERSION,
  });
  // The program's shell may keep variables of its own, so one that this process lacks is unknown, not empty.
  const placeAt = (cwd = "."): Place => placeIn(clone, path.resolve(clone.root, cwd), process.env, false);
  const situate = (given: Api.ToolCall): { call: Call; place: Place; effects: Effect[] } => {
    const call = requireCall(given);
    return { call, ...probeCall(call, placeAt(given.cwd), set) };
  };

  return {
    get context() {
      return contextFor(set, audience());
    },
    judge(given, stated = {}) {
      const { call, place, effects } = situate(given);
      const circumstances = { place, effects, history, audience: audience(), facts: factsOf(stated, place) };
      const budget = newBudget();
      const gatherer = gathererIn(clone, guardedGit(clone, budget), budget);
      const verdict = decideGathering(set, call, circumstances, gatherer);
      if (verdict.decision !== "deny") history = recordStart(set, history, call, place, effects);
      return publicVerdict(verdict);
    },
    record(given, { succeeded, result } = {}) {
      const { call, place, effects } = situate(given);
      history = recordCall(set, history, { ...call, succeeded, result }, place, effects);
    },
    finish() {
      const verdict = decide(set, "finish", { place: placeAt(), history, audience: audience() });
      history = recordFinish(history, verdict);
      return publicVerdict(verdict);
    },
  };
}

/** Arguments that are still JSON text would match no rule, and so pass. */
function requireCall({ tool, input }: Api.ToolCall): Call {
  if (typeof tool === "string" && isObject(input)) return { tool, input };
  throw new TypeError('A call is { tool: "name", input: { … } }. Parse arguments that are JSON text first.');
}

/** A misspelt fact would be ignored, and the verdict would rest on another than the caller meant. */
function factsOf(stated: Api.Facts, place: Place): Facts {
  const { data, error } = statedFactsSchema.safeParse(stated);
  if (data) return factsFrom(data, place);
  throw new TypeError(`These facts cannot be used.\n${z.prettifyError(error)}`);
}

function publicVerdict(verdict: Verdict): Api.Verdict {
  const matches = verdict.matches
    .filter(({ mode }) => mode === "enforced")
    .map(({ policy, rule, decision, source, unresolved, atRisk }) => ({
      policy,
      rule,
      decision,
      ...(source && { central: source }),
      ...(unresolved && { unresolved }),
      ...(atRisk && { atRisk: atRisk.work.map(({ name }) => name) }),
    }));
  return { decision: verdict.decision, reason: describeVerdict(verdict), matches };
}
