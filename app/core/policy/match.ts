/** One matcher against one effect. */
import { valuesIn } from "../base/json.ts";
import type { Effect, PathEffect, UnknownEffect } from "../effects/effect.ts";
import { folderOfEffect } from "../effects/folders.ts";
import type { Sight } from "../facts/facts.ts";
import type { Inquiry } from "../facts/inquiry.ts";
import { toolOfUnnamedServer } from "../effects/tools.ts";
import type { CompiledMatcher, CompiledRule, EffectConditions } from "./compiled.ts";
import { allOf } from "./conditions.ts";
import { matchesAny } from "./glob/glob.ts";
import { matchFacts } from "./match-facts.ts";
import { isRevealed } from "./match-reveals.ts";
import { isInScratch } from "./match-scratch.ts";
import { matchSql } from "./match-sql.ts";
import { isAboutProgram, matchCause, matchRun } from "./match-run.ts";
import { covers, startsWithin, targetOf, touches, wipes } from "./glob/path-glob.ts";
import type { Engines } from "./policy-set.ts";
import { and, MAYBE, NO, not, or, type Truth, truthOf, YES } from "./truth.ts";

/** A call as matchers see it. */
export interface Scene extends Sight {
  engines: Engines;
  inquiry: Inquiry;
  /** The rules of the policy that is being matched. */
  rules?: readonly CompiledRule[];
}

/**
 * Tells whether one of `match` holds for the effect and none of `except` excuses it. A matcher counts only if the call's
 * text makes it at least `least`. Facts are consulted last, so that one is lacking only if the result turns on it.
 */
export function select(
  { match, except }: { match: readonly CompiledMatcher[]; except?: readonly CompiledMatcher[] },
  effect: Effect,
  scene: Scene,
  least: Truth = MAYBE,
): Truth {
  let truth: Truth = NO;
  let waiting: [CompiledMatcher, Truth][] | undefined;
  for (const matcher of match) {
    const shown = isShown(matcher, effect, scene);
    if (shown < least) continue;
    if (matcher.needsFacts) (waiting ??= []).push([matcher, shown]);
    else truth = or(truth, shown);
    if (truth === YES) break;
  }
  if (truth === NO && !waiting) return NO;
  // Of the call's text, only what is certain excuses. An unknown fact leaves the excuse in doubt.
  const excuses = except?.filter((matcher) => holds(matcher, effect, scene, covers) === YES) ?? [];
  if (excuses.some(({ needsFacts }) => !needsFacts)) return NO;

  const { open } = scene.inquiry;
  const { length } = open;
  for (const [matcher, shown] of waiting ?? [])
    if (truth < shown) truth = or(truth, and(shown, matchFacts(matcher, effect, scene)));
  for (const matcher of excuses)
    if (truth !== NO) truth = and(truth, not(matchFacts(matcher, effect, scene)));
  if (truth !== MAYBE) open.length = length;
  return truth;
}

function isShown(matcher: CompiledMatcher, effect: Effect, scene: Scene): Truth {
  if (effect.kind === "unknown") return matchUnknown(matcher, effect, scene);
  return matcher.subjects.includes(effect.kind) ? holds(matcher, effect, scene, touches) : NO;
}

function matchUnknown(matcher: CompiledMatcher, effect: UnknownEffect, scene: Scene): Truth {
  if (matcher.tools && matchTool(matcher.tools, scene) === NO) return NO;
  // The tool itself is always known, even when nothing else of the call is.
  if (effect.of === "call") return matcher.subjects.includes("tool") ? NO : MAYBE;
  if (!matcher.subjects.includes(effect.of)) return NO;
  if (effect.of === "run" || !isAboutProgram(matcher)) return MAYBE;
  return and(MAYBE, matchCause(matcher, effect.by));
}

function holds(matcher: CompiledMatcher, effect: Effect, scene: Scene, relation: typeof touches): Truth {
  let truth: Truth = YES;
  if (isAboutProgram(matcher)) {
    if (effect.kind === "tool") return NO;
    truth = effect.kind === "run" ? matchRun(matcher, effect) : matchCause(matcher, effect.by);
    if (truth === NO) return NO;
  }
  const target =
    "path" in effect && matcher.subjects.includes(effect.kind) ? targetOf(effect, scene.place) : undefined;
  return and(truth, matchEffect(matcher, { effect, scene, target, relation }));
}

interface Candidate {
  effect: Effect;
  scene: Scene;
  /** The effect's path, if the matcher is about effects of its kind. */
  target: ReturnType<typeof targetOf> | undefined;
  relation: typeof touches;
}

/** The standard streams are files in name only. */
const NOT_OUTSIDE = ["**", "/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/fd/[012]"];

const matchEffect = allOf<Required<EffectConditions>, Candidate>({
  tools: (globs, { scene }) => matchTool(globs, scene),
  hosts: (globs, { effect }) => truthOf(effect.kind === "fetch" && matchesAny(globs, effect.host)),
  within: (globs, { target, scene }) => (target ? truthOf(startsWithin(globs, target, scene.place)) : NO),
  paths(paths, { target, scene: { place }, relation }) {
    if (!target) return NO;
    return truthOf(
      paths === "outside" ? !covers(NOT_OUTSIDE, target, place) : relation(paths, target, place),
    );
  },
  wipes: (globs, { effect, target, scene }) =>
    truthOf(
      effect.kind === "delete" && target !== undefined && !effect.some && wipes(globs, target, scene.place),
    ),
  reveals: (wanted, { effect, scene }) =>
    truthOf(isRevealed(effect, scene.place, (read) => isGuarded(read, scene)) === wanted),
  scratch(wanted, { effect, scene }) {
    const truth = isInScratch(effect, scene.place);
    return wanted ? truth : not(truth);
  },
  recursive: (wanted, { effect }) => truthOf("path" in effect && (effect.recursive ?? false) === wanted),
  cwd(globs, { effect, scene: { place } }) {
    const path = folderOfEffect(effect, place);
    if (path === undefined) return MAYBE;
    const folder = targetOf({ kind: "read", path, fragment: "" }, place);
    return truthOf(globs === "outside" ? !covers(NOT_OUTSIDE, folder, place) : covers(globs, folder, place));
  },
  sql: (kinds, { effect, scene }) => matchSql(kinds, effect, scene.engines),
  content(pattern, { effect, scene: { engines }, relation }) {
    const truth = matchContent(pattern, effect, engines);
    // An exception may rest on text that an edit only repeats.
    return truth === YES && relation === touches ? truthOf(!isOnlyRepeated(pattern, effect, engines)) : truth;
  },
});

/** Tells whether the policy would also stop this read from revealing its file, going by the file's name. */
function isGuarded(read: PathEffect, scene: Scene): boolean {
  return (scene.rules ?? []).some(
    (rule) =>
      rule.event === "call" &&
      rule.match.some((matcher) => matcher.reveals && isShown(matcher, read, scene) === YES) &&
      !rule.except?.some((matcher) => !matcher.needsFacts && holds(matcher, read, scene, covers) === YES),
  );
}

function matchTool(globs: readonly string[], { call, effects }: Scene): Truth {
  const tool = effects.find((effect) => effect.kind === "tool");
  if (matchesAny(globs, call.tool) || (tool !== undefined && matchesAny(globs, tool.name))) return YES;
  const name = toolOfUnnamedServer(call.tool);
  if (name === undefined) return NO;
  // A glob that names the tool holds for any server. One that names only a server would hold for every call.
  return globs.reduce<Truth>((truth, glob) => {
    const [server = "", ...rest] = glob.split("/");
    const wanted = rest.join("/");
    if (rest.length === 0 || !matchesAny([wanted], name)) return truth;
    return or(truth, /^\*+$/.test(wanted) && !/^\*+$/.test(server) ? MAYBE : YES);
  }, NO);
}

/** Tells whether every match lies in lines that an edit leaves as they were, and quotes only to find its place. */
function isOnlyRepeated(pattern: string, effect: Effect, engines: Engines): boolean {
  if (effect.kind !== "write" || !effect.edits?.some(({ old }) => engines.search(pattern, old))) return false;
  return effect.edits.every(({ old, new: text }) => {
    const before = new Set(old.split("\n"));
    const changed = text.split("\n").filter((line) => !before.has(line));
    const isAdded = changed.length > 0 && engines.search(pattern, changed.join("\n"));
    return !isAdded && engines.count(pattern, text) <= engines.count(pattern, old);
  });
}

function matchContent(pattern: string, effect: Effect, engines: Engines): Truth {
  if (effect.kind === "tool") {
    const texts = valuesIn(effect.arguments).filter((value) => typeof value === "string");
    return truthOf(texts.some((text) => engines.search(pattern, text)));
  }
  if (effect.kind !== "write") return NO;
  return effect.content ? truthOf(engines.search(pattern, effect.content.text)) : MAYBE;
}
