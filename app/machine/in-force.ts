/** What is in force in a clone now, and why the rest is not. The hook and every command ask here. */
import { renderDuration } from "../core/base/duration.ts";
import { DAY_MS, hasLapsed, type Instant } from "../core/base/time.ts";
import { describeEnding } from "../core/policy/ending.ts";
import { isTried, kindOfKey, refOf } from "../core/records/control-key.ts";
import { type Clone, findEnrolment } from "./clone.ts";
import { type CompiledCopy, loadManifest, type Manifest } from "./compiled-copy.ts";
import { lastTried, loadFreshness } from "./freshness.ts";

/** A reason why a clone enforces less, or other, than a person would expect. */
export interface Gap {
  /** `ended`, `paused` and `withdrawn` are someone's decision. The others are faults, and last until they are fixed. */
  kind: "unreadable" | "branch" | "stale" | "ended" | "paused" | "withdrawn";
  /** Stays the same while the gap does, though its text may tell a later age. */
  id: string;
  text: string;
}

export interface InForce {
  /** Every control of the copy. One whose last day has passed has `ended`. */
  controls: (Manifest["controls"][number] & { ended?: string })[];
  /** How many merged policies judge calls today. A policy and its next version count once. */
  policies: number;
  gaps: Gap[];
}

/** A laptop is often offline for a while, so only a copy older than this is worth a word. */
const OLD_MS = DAY_MS;
/** A fetch that has neither worked nor failed by then has died. */
const OVERDUE_MS = 2 * 60_000;

export const isFault = ({ kind }: Gap): boolean => !["ended", "paused", "withdrawn"].includes(kind);

/** Lists a copy's controls as they stand today, with its gaps. */
export function loadInForce(clone: Clone, copy: CompiledCopy, now: Instant): InForce {
  const controls = (loadManifest(clone, copy.id)?.controls ?? []).map((control) => {
    const ending = copy.endings.find(({ key, day }) => key === control.key && hasLapsed(day, now));
    return ending ? { ...control, ended: ending.day } : control;
  });
  const judging = controls.filter(
    ({ key, stage, ended }: InForce["controls"][number]) =>
      kindOfKey(key) === "policy" && !isTried(key) && stage !== "disabled" && !ended,
  );
  const paused = copy.pauses.filter(({ until }) => now < until).map(({ whole }) => whole);
  const policies = new Set(judging.map(({ key }) => refOf(key)).filter((ref) => !paused.includes(ref))).size;
  return { controls, policies, gaps: loadGaps(clone, copy, now) };
}

/** Lists a copy's gaps, faults first. It reads no file unless the copy is old, so every hook event can ask. */
export function loadGaps(clone: Clone, copy: CompiledCopy, now: Instant): Gap[] {
  const gap = (kind: Gap["kind"], text: string, id = text): Gap => ({ kind, id, text });
  const { notices, branches, endings, withdrawn } = copy;
  const gaps = notices.map((notice) => gap("unreadable", notice));
  if (branches) {
    const text = `The remote's default branch is now ${branches.remote}, but policy still comes from ${branches.pinned}. Run "thymus install" to follow it.`;
    gaps.push(gap("branch", text));
  }
  const old = loadAge(clone, copy, now);
  if (old?.failure) gaps.push(gap("stale", `${old.text} ${old.failure}`, "stale"));
  for (const ending of endings)
    if (hasLapsed(ending.day, now)) gaps.push(gap("ended", describeEnding(ending)));
  for (const { until, text } of copy.pauses) if (now < until) gaps.push(gap("paused", text));
  for (const { ref, how, time } of withdrawn) {
    gaps.push(gap("withdrawn", `${ref} is no longer enforced: ${how}.`, `${ref} ${time}`));
  }
  return gaps;
}

/** Says how old a copy of a remote's policy is, once that matters, and why no newer one has come. */
export function loadAge(
  clone: Clone,
  copy: CompiledCopy,
  now: Instant,
): { text: string; failure?: string } | undefined {
  if (now - (copy.fetched ?? 0) < OLD_MS) return undefined;
  const { fetched = 0, error } = loadFreshness(clone);
  if (now - fetched < OLD_MS || findEnrolment(clone)?.url === undefined) return undefined;
  const age = fetched === 0 ? "at an unknown time" : `${renderDuration(now - fetched)} ago`;
  const tried = lastTried(clone);
  const died = tried - fetched > OLD_MS && now - tried > OVERDUE_MS;
  return {
    text: `The policy in force was fetched ${age}.`,
    failure: error ?? (died ? 'The latest fetch did not finish. Run "thymus sync".' : undefined),
  };
}
