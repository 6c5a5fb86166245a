import { entryOf } from "../../core/base/collections.ts";
import { digestOf } from "../../core/base/digest.ts";
import { codeOf, messageOf, ThymusError } from "../../core/base/errors.ts";
import type { Instant } from "../../core/base/time.ts";
import { VERSION } from "../../core/base/version.ts";
import { compilePolicy, withPauses } from "../../core/policy/compile.ts";
import { centralVocabularyOf } from "../../core/policy/central-vocabulary.ts";
import { endingOf } from "../../core/policy/ending.ts";
import { packPolicies } from "../../core/policy/policy-set.ts";
import type { Config } from "../../core/records/config.ts";
import { controlName, isTried, triedKey } from "../../core/records/control-key.ts";
import { describePause, runningPauses } from "../../core/records/pause.ts";
import { policiesOf, skillsOf, type PolicyControl } from "../../core/records/snapshot.ts";
import { centralSideOf, removeCentralCopy } from "../../machine/central-copy.ts";
import { loadEnrolment, type Clone, type Enrolment } from "../../machine/clone.ts";
import { loadCompiledCopy, loadManifest, saveCompiledCopy } from "../../machine/compiled-copy.ts";
import { followClone } from "../../machine/follow-clone.ts";
import { loadFreshness, markRefreshTried, recordFailure, recordFetch } from "../../machine/freshness.ts";
import { isFault, loadInForce } from "../../machine/in-force.ts";
import { holding } from "../../machine/lock.ts";
import { fetchMirror, readMirror, type Merged, type MirrorSource } from "../../machine/mirror.ts";
import { STATE_FORMAT } from "../../machine/private-files.ts";
import { pruneState } from "../../machine/prune.ts";
import { loadLastGood, loadTries, saveLastGood, type Try } from "../../machine/sources.ts";
import { recordEnforced } from "../../machine/withdrawals.ts";
import type { Synced } from "../../report/policy-in-force.ts";
import { awaitingCentral, mergedControls, parsePolicyText } from "../../core/central/compile-merged.ts";
import { deliverSkills, mergedSkills } from "./deliver-skills.ts";
import { recallFromHistory } from "./recall-history.ts";
import { fetchCentral, loadCentral, whyUnread } from "../snapshots/follow-central.ts";

/** `sync` is a person's. `background` fetches from a remote but never adopts a local branch. `rebuild` fetches nothing. */
export type RefreshMode = "sync" | "background" | "rebuild";

export interface Refreshed extends Synced {
  /** The fetch failed, and the last copy stays in force. */
  error?: ThymusError;
  /** This machine cannot tell what is in force: the records are too new, or some were never read. */
  incomplete?: ThymusError;
}

type Pins = Omit<Enrolment, "format">;

const LONGEST_FETCH_MS = 15 * 60_000;
const LONGEST_COMPILE_MS = 2 * 60_000;

export async function refreshPolicy(
  clone: Clone,
  mode: RefreshMode,
  now: Instant,
  pins: Pins = loadEnrolment(clone),
): Promise<Refreshed> {
  try {
    await followClone(clone);
    const remote = { ...pins, background: mode === "background" };
    const fetches = mode === "sync" || (mode === "background" && pins.url !== undefined);
    const error = fetches
      ? await holding(clone, "fetch.lock", LONGEST_FETCH_MS, () => fetchMerged(clone, remote, now))
      : undefined;
    // A lock of its own, so that a rebuild never waits on the network.
    const recompile = (): Promise<Refreshed> =>
      holding(clone, "compile.lock", LONGEST_COMPILE_MS, async () => {
        const merged = await readMirror(clone);
        if (!merged && (error || loadFreshness(clone).empty !== true)) {
          throw error ?? new ThymusError("The copy of the merged policy is lost.", 'Run "thymus sync".');
        }
        const refreshed = { ...(await compile(clone, pins, merged, now)), error };
        pruneState(clone, now);
        return refreshed;
      });
    // The project's own changes take effect first: a slow central repository must not delay a rollback.
    const own = await recompile();
    const source = own.central?.source;
    if (!fetches || source === undefined) return own;
    const failure = await holding(clone, "fetch.lock", LONGEST_FETCH_MS, () =>
      fetchCentral(clone, source, remote, now),
    );
    const layered = { ...(await recompile()), before: own.before };
    if (failure === undefined || layered.notices.some((notice) => notice.includes(failure))) return layered;
    return { ...layered, notices: [`${failure} Its last copy stays in force.`, ...layered.notices] };
  } catch (cause) {
    if (!["ENOSPC", "EDQUOT", "EFBIG", "EROFS", "EACCES"].includes(codeOf(cause) ?? "")) throw cause;
    const hint =
      "Free some space there, or fix its permissions, and try again. The last copy stays in force.";
    throw new ThymusError(`${clone.state} cannot be written: ${messageOf(cause)}`, hint, { cause });
  }
}

/** Returns the failure rather than throw it: what was fetched before is still worth compiling. */
async function fetchMerged(
  clone: Clone,
  pins: Pins & MirrorSource,
  now: Instant,
): Promise<ThymusError | undefined> {
  markRefreshTried(clone, now);
  try {
    const fresh = (await readMirror(clone)) === undefined;
    const { commit, head } = await fetchMirror(clone, pins, fresh);
    // A branch that has gone was probably renamed. Only one that never was means "no policy yet".
    if (!commit && (!fresh || loadCompiledCopy(clone)?.commit)) {
      throw new ThymusError(
        `There is no branch ${pins.branch} to fetch any more.`,
        'Push it, or run "thymus install" to pin a new default branch.',
      );
    }
    // With no remote, HEAD is only the branch that is checked out.
    const found = commit ? { head: pins.url && head } : { empty: true as const };
    recordFetch(clone, now, found, pins.fetchEvery);
    return undefined;
  } catch (thrown) {
    if (!(thrown instanceof ThymusError)) throw thrown;
    recordFailure(clone, now, thrown.message, pins.fetchEvery);
    return thrown;
  }
}

/** Under a key of its own, so that it never replaces a merged policy, and enforced whatever its file says. */
function triedControl({ id, text }: Try): PolicyControl | undefined {
  const control = parsePolicyText(controlName("policy", id), text);
  const key = triedKey(id);
  return (
    control && { ...control, ref: key, key, record: { ...control.record, rollout: { stage: "enforced" } } }
  );
}

function userAliases({ users }: Pins, { identities }: Config): string[] {
  return [...users, ...users.flatMap((name) => entryOf(identities, name) ?? [])];
}

/** Either layer may ask for names. The central one's `identities` come first, so a project cannot rename anyone. */
function nameForOverrides({ users }: Pins, layers: readonly Config[]): string | undefined {
  if (!layers.some(({ evidence }) => evidence.name_overrides)) return undefined;
  const logins = layers.flatMap(({ identities }) => users.flatMap((name) => entryOf(identities, name) ?? []));
  return logins[0] ?? users[0] ?? "unknown";
}

async function compile(
  clone: Clone,
  pins: Pins,
  merged: Merged | undefined,
  now: Instant,
): Promise<Refreshed> {
  const known = loadLastGood(clone);
  // Reading a clone's history or index can run programs that its settings name, so that waits for a person's `install`.
  const isVouchedFor = pins.byTrust === undefined;
  const recalled = merged && isVouchedFor ? await recallFromHistory(clone.root, merged, known) : undefined;
  const own = mergedControls(merged?.files ?? new Map(), recalled?.lastGood ?? known);
  const central = loadCentral(clone, own.config, pins, now);
  const unread = whyUnread(central);
  const { snapshot, config, policies, lastGood, notices, tooNew, halted } = unread
    ? awaitingCentral(own, known, loadFreshness(centralSideOf(clone)).error)
    : own;
  const tries = loadTries(clone, now).flatMap((each) => {
    const control = triedControl(each);
    return control ? [{ control, expires: each.expires }] : [];
  });
  if (!central) removeCentralCopy(clone);
  notices.unshift(...(central?.notices ?? []));
  const origin =
    config.extends === undefined ? undefined : { source: config.extends, commit: central?.commit };
  const all = [...(central ? policiesOf(central) : []), ...policies, ...tries.map(({ control }) => control)];
  const { skills, notices: withheld } =
    tooNew || !isVouchedFor
      ? { skills: [], notices: [] }
      : mergedSkills(snapshot, central ? skillsOf(central) : []);
  notices.push(...withheld);
  const controls = [...all, ...skills].map(({ key, hash, record, inherited }) => ({
    key,
    version: record.version,
    hash,
    // A policy that the project is excused from judges nothing here, and must earn no evidence.
    stage: inherited?.exceptions.some(({ rules, pause }) => !rules && !pause)
      ? "disabled"
      : record.rollout.stage,
  }));
  const vocabulary = { programs: config.programs, tools: config.tools };
  const centralVocabulary = centralVocabularyOf(vocabulary, central);
  const rollouts = [...all, ...skills].map(({ record, inherited }) => [
    record.rollout,
    record.expires_at,
    inherited,
  ]);
  const pauses = runningPauses({ ...snapshot, central }, now);
  const previous = loadCompiledCopy(clone);
  const before = (previous && loadManifest(clone, previous.id)?.controls) ?? [];
  const { fetched, head = pins.branch } = loadFreshness(clone);
  const copy = {
    version: VERSION,
    id: digestOf([controls, rollouts, vocabulary, centralVocabulary, ...pauses]).slice(-12),
    commit: merged?.commit,
    fetched,
    branches: head === pins.branch ? undefined : { pinned: pins.branch, remote: head },
    project: config.project ?? pins.project,
    users: userAliases(pins, config),
    centralUsers: central && userAliases(pins, central.config),
    namedAs: nameForOverrides(pins, central ? [central.config, config] : [config]),
    vocabulary,
    central: origin && { ...origin, vocabulary: centralVocabulary },
    tries: tries.map(({ control, expires }) => ({ key: control.key, expires })),
    packed: packPolicies(all.map((control) => withPauses(compilePolicy(control), pauses))),
    pauses: pauses.map((each) => ({
      whole: each.rules ? undefined : each.control,
      until: Date.parse(each.pause.until),
      text: describePause(each),
    })),
    notices,
    endings: [...all, ...skills].flatMap((control) =>
      isTried(control.key) ? [] : (endingOf(control) ?? []),
    ),
    withdrawn: recordEnforced(clone, controls, now),
    halted,
  };
  saveLastGood(clone, lastGood);
  saveCompiledCopy(clone, copy, controls, now);
  const recipient = {
    now,
    project: copy.project,
    users: copy.users,
    centralUsers: copy.centralUsers,
    vocabulary,
    centralVocabulary,
  };
  const delivery = isVouchedFor ? await deliverSkills(clone, skills, recipient) : undefined;
  const { gaps, ...inForce } = loadInForce(clone, { format: STATE_FORMAT, ...copy }, now);
  return {
    ...inForce,
    branch: pins.branch,
    commit: merged?.commit,
    central: origin,
    delivery,
    before,
    notices: gaps.filter(isFault).map(({ text }) => text),
    ended: gaps.filter(({ kind }) => kind === "ended" || kind === "paused").map(({ text }) => text),
    incomplete: tooNew ?? recalled?.unknown ?? unread,
  };
}
