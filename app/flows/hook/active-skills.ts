/** The hook's part in skills. One is active from when a session loads it until that turn ends. */
import path from "node:path";
import type { Answer } from "../../agents/hook-event.ts";
import type { Call, Place } from "../../core/effects/call.ts";
import type { Effect } from "../../core/effects/effect.ts";
import { effectsOf } from "../../core/effects/effects-of.ts";
import type { Audience } from "../../core/policy/rollout.ts";
import type { Match } from "../../core/policy/verdict.ts";
import { isInherited } from "../../core/records/control-key.ts";
import { type Loading, skillsLoadedBy, skillsNamedIn } from "../../core/skills/activation.ts";
import { decideSkills } from "../../core/skills/decide.ts";
import { type Limits, skillMatch } from "../../core/skills/permissions.ts";
import { type CompiledSkill, isFor, skillsFor } from "../../core/skills/reach.ts";
import { realPathOf } from "../../machine/checkout.ts";
import { type Delivery, isIntact, loadDelivery, type SkillCopy } from "../../machine/skill-copies.ts";
import { changeSession, lineBase, type HookRun } from "./hook-run.ts";

interface Loaded {
  skill: CompiledSkill;
  /** Why this session may not have it. */
  fault?: keyof typeof FAULTS;
}

const FAULTS = {
  scope: "This skill has expired, or is not approved for this session. Work without it.",
  replaced: "This version's rollout has ended, and thymus has put the approved one back. Load it again.",
  tampered:
    "Its files were changed on this machine, and thymus has restored them. Tell the user, then load it again.",
};

/** Returns the matches that skills add to a call's verdict, and the skills that the call would load. */
export function judgeBySkills(
  run: HookRun,
  call: Call,
  place: Place,
  effects: readonly Effect[],
): { matches: Match[]; loaded: Loaded[] } {
  const { vocabulary, centralVocabulary } = run.set;
  const layers = centralVocabulary
    ? [
        { vocabulary, effects, governs: ({ ref }: Limits) => !isInherited(ref) },
        {
          vocabulary: centralVocabulary,
          effects: effectsOf(call, place, centralVocabulary),
          governs: ({ ref }: Limits) => isInherited(ref),
        },
      ]
    : [{ vocabulary, effects, governs: () => true }];
  // A skill that either layer sees loading is loaded.
  const loadings = layers.flatMap((layer) => skillsLoadedBy(call, layer.effects, layer.vocabulary));
  const loaded = load(run, [...new Map(loadings.map((each) => [each.folder ?? each.id, each])).values()]);
  const refusals = loaded.flatMap(({ skill, fault }) =>
    fault ? skillMatch(skill, fault, FAULTS[fault], { fragment: call.tool }) : [],
  );
  const active = run.session.skills ?? [];
  const breaches = layers.flatMap((layer) => decideSkills(active.filter(layer.governs), layer.effects));
  return { matches: [...refusals, ...breaches], loaded };
}

/** Keeps loaded skills' limits in the session, so that they outlast a rollback for as long as the text is followed. */
export function activate(run: HookRun, loaded: readonly Loaded[]): void {
  for (const { skill, fault } of loaded) {
    const { rollout, scope, ...limits } = skill;
    if (run.session.skills?.some(({ hash }) => hash === skill.hash)) continue;
    changeSession(run, ({ skills = [] }) => ({
      skills: [...skills.filter(({ id }) => id !== skill.id), limits],
    }));
    if (!fault) run.lines.push({ kind: "skill", ...lineBase(run), control: skill.key, hash: skill.hash });
  }
}

export function endTurn(run: HookRun): void {
  if (run.session.skills) changeSession(run, { skills: undefined });
}

/**
 * Begins a turn, activating the skills that its prompt names, since they are already in the conversation. Where one
 * should not have loaded, the model and the person are told so, and it is held to its limits all the same.
 */
export function beginTurn(run: HookRun): Answer {
  endTurn(run);
  const { prompt = "", agent } = run.event;
  const named = skillsNamedIn(prompt, agent).map((id) => ({ id }));
  const loaded = load(run, named);
  activate(run, loaded);
  const warnings = loaded.flatMap(({ skill, fault }) =>
    fault ? `thymus: the skill ${skill.id} must not be followed as it was just loaded. ${FAULTS[fault]}` : [],
  );
  const text = warnings.join("\n") || undefined;
  return { context: text, notice: text };
}

/** Rebuilds stale copies of skills now: the next refresh may be minutes away, and a new session takes what is there. */
export function restoreSkills(run: HookRun): void {
  const { clone, host, event } = run;
  const delivery = loadDelivery(clone);
  if (!delivery || delivery.skills.length === 0 || host.probing) return;
  const isDue = (copy: SkillCopy): boolean => dueAt(copy, delivery, run).some(({ key }) => key === copy.key);
  const isStale = delivery.copies
    .filter(({ root, agents }) => root === clone.root && agents.includes(event.agent))
    .some((copy) => !isDue(copy) || !isIntact(copy));
  if (isStale || !delivery.roots.includes(clone.root)) host.rebuild(clone);
}

function load(run: HookRun, loadings: readonly Loading[]): Loaded[] {
  const delivery = loadings.length > 0 ? loadDelivery(run.clone) : undefined;
  if (!delivery) return [];
  const loaded = loadings.flatMap((loading): Loaded[] => {
    const copy = copyFor(loading, delivery, run);
    const skill = delivery.skills.find(({ key }) => key === copy?.key);
    if (!copy || !skill) return [];
    if (isFor(skill, audienceAt(copy, delivery, run))) {
      return [{ skill, fault: isIntact(copy) ? undefined : "tampered" }];
    }
    const versions = dueAt(copy, delivery, run).filter(({ ref }) => ref === skill.ref);
    const isReplaced = versions.length > 0 && versions.every(({ key }) => key !== skill.key);
    return [{ skill, fault: isReplaced ? "replaced" : "scope" }];
  });
  if (loaded.some(({ fault }) => fault && fault !== "scope") && !run.host.probing)
    run.host.rebuild(run.clone);
  return loaded;
}

function audienceAt({ root }: SkillCopy, { machine }: Delivery, { audience }: HookRun): Audience {
  return { ...audience, session: machine, workspace: root };
}

/** The skills that belong beside a copy now. */
function dueAt(copy: SkillCopy, delivery: Delivery, run: HookRun): CompiledSkill[] {
  const audience = audienceAt(copy, delivery, run);
  return copy.agents.flatMap((agent) => skillsFor(delivery.skills, { ...audience, agent }));
}

/** An agent may find a skill in a folder that was filled for another. */
function copyFor(
  { id, folder }: Loading,
  { copies }: Delivery,
  { clone, event }: HookRun,
): SkillCopy | undefined {
  if (folder !== undefined) return copies.find((copy) => copy.folder === realPathOf(folder));
  const named = copies.filter((copy) => copy.root === clone.root && path.basename(copy.folder) === id);
  return named.find(({ agents }) => agents.includes(event.agent)) ?? named[0];
}
