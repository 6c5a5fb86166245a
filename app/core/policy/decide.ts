/** The one decision function, for the hook, replay and the gate. */
import { messageOf } from "../base/errors.ts";
import type { Call, Place } from "../effects/call.ts";
import type { Effect } from "../effects/effect.ts";
import { effectsOf } from "../effects/effects-of.ts";
import { placeAfter } from "../effects/folders.ts";
import { type Facts, type Need, QUESTIONS } from "../facts/facts.ts";
import { Inquiry } from "../facts/inquiry.ts";
import { describeLoss, joinLosses, type Loss } from "../facts/loss.ts";
import type { CallRule, CompiledPolicy, CompiledRule, FinishRule } from "./compiled.ts";
import { followWithin, MAX_REFUSALS, type Miss, type SessionHistory, watchStateOf } from "./history.ts";
import { layersOf } from "./central-vocabulary.ts";
import { type Scene, select } from "./match.ts";
import { committedBy } from "./match-commits.ts";
import { atRiskBy } from "./match-facts.ts";
import { failsSchema } from "./match-schema.ts";
import { findOverLimit, isOverLimit, overLimitMatch } from "./over-limit.ts";
import type { PolicySet } from "./policy-set.ts";
import { type Applied, applying, type Audience, isExcepted } from "./rollout.ts";
import { ON_FINISH, triggersOfCall } from "./policy-index.ts";
import { and, MAYBE, NO, not, type Truth, YES } from "./truth.ts";
import { isStop, type Match, type Verdict, verdictOf } from "./verdict.ts";

/** All that a verdict depends on, besides the policies and the call. */
export interface Circumstances {
  place: Place;
  /** From `startHistory`, or `UNKNOWN_HISTORY`. */
  history: SessionHistory;
  /** Left out in replay and tests, where every policy that is not disabled is enforced. */
  audience?: Audience;
  /** The call's effects at this place, where the caller has already worked them out. */
  effects?: readonly Effect[];
  /** What is known beyond the call's text. The verdict says which others it lacks. */
  facts?: Facts;
}

/** That a rule fires, or may. */
interface Finding {
  truth: Truth;
  effect?: Effect;
  asked?: Effect[];
  detail?: string;
  atRisk?: Loss;
}

const UNRESOLVED_HISTORY = "the session's history does not show whether the required step succeeded";
const MISSES: Record<Miss, string> = {
  hidden:
    "the required step does not count, as its exit status was hidden: run it plainly, in the foreground, with no |, || or ; after it",
  overtaken: "the required step does not count, as something changed while it ran: run it again",
};

export function decide(set: PolicySet, call: Call | "finish", circumstances: Circumstances): Verdict {
  if (call === "finish") return decideFinish(set, circumstances);
  const { place, facts } = circumstances;
  const inquiry = new Inquiry(facts);
  const effects = circumstances.effects ?? effectsOf(call, place, set.vocabulary);
  const scene: Scene = { call, effects, place: placeAfter(place, effects), engines: set.engines, inquiry };
  const layers = set.centralVocabulary && layersOf(set);
  const central = layers
    ? matchesIn(
        layers.central,
        { ...scene, effects: effectsOf(call, place, set.centralVocabulary) },
        circumstances,
      )
    : [];
  const matches = [...central, ...matchesIn(layers?.own ?? set, scene, circumstances)];
  return verdictOf(matches, effects, { facts: inquiry.used, lacks: inquiry.lacks() });
}

function matchesIn(set: PolicySet, whole: Scene, { history, audience }: Circumstances): Match[] {
  const { call, effects, place, engines, inquiry } = whole;
  const tooLarge = findOverLimit(effects);
  if (tooLarge) return [tooLarge];

  const matches: Match[] = [];
  for (const applied of applying(set.lookUp(triggersOfCall(call, effects, place)), audience)) {
    const scene = { call, effects, place, engines, inquiry, rules: applied.control.rules };
    for (const rule of applied.control.rules) {
      if (rule.event !== "call" || isExcepted(rule, audience)) continue;
      try {
        const match = matchOf(applied, rule, withRisk(rule, scene, judgeCall(rule, scene, history)));
        if (match) matches.push(match);
      } catch (thrown) {
        if (!isOverLimit(thrown)) throw thrown;
        // A limit never decides more strictly than the rule.
        const { decision } = rule;
        matches.push({ ...overLimitMatch(messageOf(thrown), call.tool), decision, mode: applied.mode });
      }
    }
  }
  return matches;
}

function decideFinish(set: PolicySet, { history, audience }: Circumstances): Verdict {
  const matches: Match[] = [];
  for (const applied of applying(set.lookUp([ON_FINISH]), audience)) {
    for (const rule of applied.control.rules) {
      if (rule.event !== "finish" || isExcepted(rule, audience)) continue;
      const match = matchOf(applied, rule, judgeFinish(rule, history));
      if (!match) continue;
      const isCapped = history.refusals >= MAX_REFUSALS && isStop(match.decision);
      matches.push(isCapped ? { ...match, decision: "warn", capped: true } : match);
    }
  }
  return verdictOf(matches, []);
}

/** The first effect for which the rule fires, or else the first for which it may. */
function judgeCall(rule: CallRule, scene: Scene, history: SessionHistory): Finding | undefined {
  const findings: (Finding & { effect: Effect })[] = [];
  let stateAt: ReturnType<typeof followWithin> | undefined;
  let position = -1;
  for (const effect of scene.effects) {
    position++;
    const asked = scene.inquiry.open.length;
    let truth = select(rule, effect, scene, leastFor(rule));
    if (truth === NO || (truth === MAYBE && !rule.askOnUnknown)) continue;
    let detail =
      truth === MAYBE
        ? whyUnresolved(effect, scene.inquiry.open[asked])
        : whatIsCommitted(rule, effect, scene);
    if (rule.schema) {
      const failure = failsSchema(rule.schema, effect, scene);
      truth = and(truth, failure.truth);
      detail ??= failure.detail;
    }
    if (rule.requires && truth !== NO) {
      stateAt ??= followWithin(scene, history, rule.requires);
      const state = stateAt(position);
      truth = and(truth, not(state.truth));
      detail ??= whyUnmet(truth, state.miss);
    }
    if (truth === YES && rule.decision !== "ask") return { truth, effect, detail };
    if (truth === YES || (truth === MAYBE && rule.askOnUnknown)) findings.push({ truth, effect, detail });
  }
  const first = findings.find(({ truth }) => truth === YES) ?? findings[0];
  return first && { ...first, asked: findings.map(({ effect }) => effect) };
}

/** A rule that would not ask about what the call's text leaves open has no use for facts about it. */
function leastFor({ askOnUnknown }: CallRule): Truth {
  return askOnUnknown === true ? MAYBE : YES;
}

/** Adds the work that a rule about `loses` found. An approval covers the whole call, so every effect is looked at. */
function withRisk(rule: CallRule, scene: Scene, finding: Finding | undefined): Finding | undefined {
  if (!finding || !rule.match.some(({ loses }) => loses)) return finding;
  const least = rule.askOnUnknown ? MAYBE : YES;
  const atRisk = joinLosses(
    scene.effects
      .filter((effect) => select(rule, effect, scene, leastFor(rule)) >= least)
      .flatMap((effect) => atRiskBy(rule.match, effect, scene)),
  );
  return atRisk.work.length > 0 ? { ...finding, atRisk, detail: describeLoss(atRisk) } : finding;
}

/** The command does not show which file a rule about `commits` objects to. */
function whatIsCommitted({ match }: CallRule, effect: Effect, scene: Scene): string | undefined {
  const { open } = scene.inquiry;
  const { length } = open;
  const names = match.flatMap(({ commits }) => (commits && committedBy(commits, effect, scene)) ?? []);
  open.length = length;
  return names.length > 0 ? `it would commit ${names.join(", ")}` : undefined;
}

function judgeFinish({ after, requires }: FinishRule, history: SessionHistory): Finding {
  const applies = after ? watchStateOf(history, after) : YES;
  const truth = and(applies, requires ? not(watchStateOf(history, requires)) : YES);
  return { truth, detail: whyUnmet(truth, requires && history.missed?.[requires.key]) };
}

function whyUnmet(fires: Truth, miss: Miss | undefined): string | undefined {
  if (miss) return MISSES[miss];
  return fires === MAYBE ? UNRESOLVED_HISTORY : undefined;
}

function whyUnresolved(effect: Effect, open: Need | undefined): string {
  if (effect.kind === "unknown") return effect.reason;
  return open ? `it is not known ${QUESTIONS[open.fact]}` : "part of it is only known at run time";
}

function matchOf(
  { control, mode }: Applied<CompiledPolicy>,
  rule: CompiledRule,
  finding: Finding | undefined,
): Match | undefined {
  if (!finding || finding.truth === NO || (finding.truth === MAYBE && !rule.askOnUnknown)) return undefined;
  const match: Match = {
    control: control.ref,
    policy: control.id,
    key: control.key,
    next: control.next,
    version: control.version,
    hash: control.hash,
    rule: rule.id,
    decision: rule.decision,
    message: rule.message,
    fragment: finding.effect?.fragment ?? "",
    mode,
  };
  if (control.source !== undefined) match.source = control.source;
  if (finding.effect) match.effect = finding.effect;
  if (finding.asked) match.asked = finding.asked;
  if (rule.remember) match.remember = rule.remember;
  if (rule.locked) match.locked = rule.locked;
  if (finding.atRisk) match.atRisk = finding.atRisk;
  if (finding.detail !== undefined) match.detail = finding.detail;
  // A doubt never counts for more than certainty would, so a warning stays one.
  const doubted = rule.decision === "warn" ? "warn" : "ask";
  return finding.truth === YES ? match : { ...match, decision: doubted, unresolved: true };
}
