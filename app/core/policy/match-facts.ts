/** The keys of a matcher that a call's text cannot settle. */
import { discardsOf } from "../effects/discards.ts";
import type { Effect } from "../effects/effect.ts";
import { checkoutOf } from "../effects/folders.ts";
import { branchOf } from "../facts/branch.ts";
import { isOnePath } from "../facts/file-text.ts";
import { gravestOf, isUnsaved, type Loss, ownerOf, subjectOfDiscards } from "../facts/loss.ts";
import { pushedBy } from "../facts/pushes.ts";
import type { CompiledMatcher, FactConditions } from "./compiled.ts";
import { allOf } from "./conditions.ts";
import { globsOverlap, matchesAny, parseGlob } from "./glob/glob.ts";
import { matchChange } from "./match-change.ts";
import { matchCommits } from "./match-commits.ts";
import { matchBecomes, matchText } from "./match-text.ts";
import type { Scene } from "./match.ts";
import { MAYBE, NO, or, type Truth, truthOf, YES } from "./truth.ts";

/** Stands for the default branch among the globs of `branch` and `pushes`. */
export const DEFAULT_BRANCH = "$DEFAULT";

interface Candidate {
  matcher: CompiledMatcher;
  effect: Effect;
  scene: Scene;
}

const matchEach = allOf<Required<FactConditions>, Candidate>({
  branch(globs, { effect, scene }) {
    const current = branchOf(effect, scene, scene.inquiry);
    return current === "" ? NO : isAmong(globs, current, scene);
  },
  pushes: matchPushes,
  exists: (wanted, { effect, scene: { inquiry } }) =>
    matchPath(wanted, effect, (path) => inquiry.get({ fact: "exists", subject: path, path })),
  tracked: (wanted, { effect, scene }) => matchPath(wanted, effect, (path) => isTracked(path, scene)),
  adds: (pattern, { effect, scene }) => matchChange(1, pattern, effect, scene),
  removes: (pattern, { effect, scene }) => matchChange(-1, pattern, effect, scene),
  becomes: (pattern, { effect, scene }) => matchBecomes(pattern, effect, scene),
  text: (pattern, { effect, scene }) => matchText(pattern, effect, scene),
  commits: (globs, { effect, scene }) => matchCommits(globs, effect, scene),
  loses: matchLoses,
});

/** Says whether all of a matcher's facts hold. A fact stays open in the inquiry only if the answer turns on it. */
export function matchFacts(matcher: CompiledMatcher, effect: Effect, scene: Scene): Truth {
  const { open } = scene.inquiry;
  const { length } = open;
  const truth = matchEach(matcher, { matcher, effect, scene });
  if (truth !== MAYBE) open.length = length;
  return truth;
}

/** Beside `args`, it is about the refspecs that those match: `git push origin +topic main` does not force `main`. */
function matchPushes(globs: string[], { matcher: { args }, effect, scene }: Candidate): Truth {
  const run = "by" in effect ? effect.by : effect;
  if (run?.kind !== "run") return effect.kind === "unknown" ? MAYBE : NO;
  const pushed = pushedBy(run, scene, scene.inquiry, (refspec) => !args || matchesAny(args, refspec));
  return pushed.reduce<Truth>((truth, branch) => or(truth, isAmong(globs, branch, scene)), NO);
}

function isAmong(globs: readonly string[], branch: string | undefined, { inquiry }: Scene): Truth {
  if (branch === undefined) return MAYBE;
  const meets = (glob: string): boolean => globsOverlap(parseGlob(glob), parseGlob(branch));
  if (globs.some(meets)) return YES;
  if (!globs.includes(DEFAULT_BRANCH)) return NO;
  const name = inquiry.get({ fact: "default_branch", subject: "" });
  return name === undefined ? MAYBE : truthOf(meets(name));
}

/** Nothing can be looked up for a path that stands for many, or whose end is not known. */
function matchPath(wanted: boolean, effect: Effect, lookUp: (path: string) => boolean | undefined): Truth {
  if (!("path" in effect)) return effect.kind === "unknown" ? MAYBE : NO;
  const found = isOnePath(effect) ? lookUp(effect.path) : undefined;
  return found === undefined ? MAYBE : truthOf(found === wanted);
}

function isTracked(path: string, { inquiry, place }: Scene): boolean | undefined {
  const root = checkoutOf(path, place);
  if (root === undefined) return false;
  const name = path.slice(root.length + 1);
  return inquiry.get({ fact: "tracked", subject: name, name });
}

function matchLoses(whose: FactConditions["loses"], { effect, scene }: Candidate): Truth {
  const work = effect.kind === "unknown" ? undefined : lossBy(effect, scene)?.work;
  if (!work) return MAYBE;
  if (whose === "any") return truthOf(work.length > 0);
  if (whose === "nothing") return truthOf(work.length === 0);
  if (whose === "unsaved") return truthOf(work.some(isUnsaved));
  const owners = new Set(work.map(ownerOf));
  if (owners.has("others")) return YES;
  return owners.has("unknown") ? MAYBE : NO;
}

function lossBy(effect: Effect, { inquiry }: Scene): Loss | undefined {
  const discards = discardsOf(effect);
  if (discards.length === 0) return { work: [] };
  // These lose nothing in any repository, also in one that cannot be looked at.
  const isHarmless = discards.every((discard) => discard.kept || (discard.of === "changes" && discard.side));
  const need = { fact: "loses", subject: subjectOfDiscards(discards), discards, effect } as const;
  return inquiry.get(need, isHarmless ? { work: [] } : undefined);
}

/** Finds the work that these matchers object to losing by one effect. */
export function atRiskBy(matchers: readonly CompiledMatcher[], effect: Effect, scene: Scene): Loss[] {
  const loss = lossBy(effect, scene);
  const minds = (whose: FactConditions["loses"]): boolean => matchers.some(({ loses }) => loses === whose);
  if (!loss) return [];
  if (minds("any")) return [loss];
  return [minds("others") ? gravestOf(loss) : { work: loss.work.filter(isUnsaved) }];
}
