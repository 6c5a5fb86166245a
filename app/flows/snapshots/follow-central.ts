/** An enrolled clone's central repository. Only the merged config ever says what is fetched. */
import { ThymusError } from "../../core/base/errors.ts";
import { DAY_MS, dayOf, type Instant } from "../../core/base/time.ts";
import { unreached } from "../../core/central/inherit.ts";
import type { Config } from "../../core/records/config.ts";
import { sourceNamedIn } from "../../core/records/named-source.ts";
import type { Central, Snapshot } from "../../core/records/snapshot.ts";
import { isShortSource } from "../../core/records/source.ts";
import { centralSideOf, loadCentralCopy, saveCentralCopy } from "../../machine/central-copy.ts";
import { type Clone, type Enrolment, findClone, findEnrolment } from "../../machine/clone.ts";
import { loadCompiledCopy } from "../../machine/compiled-copy.ts";
import { isPaused, loadFreshness, recordFailure, recordFetch } from "../../machine/freshness.ts";
import { fetchMirror, readMirror, type MirrorSource } from "../../machine/mirror.ts";
import { centralOf } from "../../core/central/central-layer.ts";
import { mergedControls } from "../../core/central/compile-merged.ts";

type Remote = Pick<Enrolment, "url" | "transport">;

/** Finds where to fetch a source. The clone's credentials go only to its own host; others get global Git settings. */
export function locateSource(source: string, { url, transport }: Remote): MirrorSource {
  if (!isShortSource(source)) return { url: source, transport: [] };
  const [, host, suffix = ""] = /^(.*[/:])[^/:]+\/[^/:]+?(\.git)?\/*$/.exec(url ?? "") ?? [];
  // With one name in its path, a URL's host or port would be taken for the owner.
  if (host === undefined || /:\/\/[^/]*$/.test(host)) {
    throw new ThymusError(
      `This clone has no remote that ends in owner/name, so ${source} names no host.`,
      'Give "extends" the whole URL.',
    );
  }
  return { url: host + source.replace(/\.git$/, "") + suffix, transport };
}

/** Fetches the central layer, and returns any failure: the last good copy serves. The caller holds the fetch lock. */
export async function fetchCentral(
  clone: Clone,
  source: string,
  { background, ...remote }: MirrorSource,
  now: Instant,
): Promise<string | undefined> {
  const side = centralSideOf(clone);
  if (background && isPaused(side, now)) return loadFreshness(side).error;
  try {
    const fresh = (await readMirror(side)) === undefined;
    const { commit } = await fetchMirror(side, { ...locateSource(source, remote), background }, fresh);
    const merged = commit && (await readMirror(side));
    if (!merged) throw new ThymusError(`${source} has no default branch.`, "Push one.");
    const before = loadCentralCopy(clone);
    const previous = before?.source === source ? before.lastGood : { controls: {} };
    saveCentralCopy(clone, { source, ...merged, lastGood: mergedControls(merged.files, previous).lastGood });
    recordFetch(side, now);
    return undefined;
  } catch (thrown) {
    if (!(thrown instanceof ThymusError)) throw thrown;
    recordFailure(side, now, thrown.message);
    return thrown.message;
  }
}

/** Loads the layer as last fetched. After `extends` is repointed, the old source serves until the new one answers. */
export function loadCentral(
  clone: Clone,
  { extends: source, approved_skills: approvedSkills }: Config,
  { project }: Pick<Enrolment, "project">,
  now: Instant,
): Central | undefined {
  if (source === undefined) return undefined;
  const copy = loadCentralCopy(clone);
  const { fetched = 0, error } = loadFreshness(centralSideOf(clone));
  const absent = unreached(source, error ?? 'Once "extends" is merged, run "thymus sync".');
  if (!copy) return absent;
  const central = centralOf(copy, { project, approvedSkills, now });
  if (copy.source !== source) {
    return withNotices(central, ...absent.notices, `Those of ${copy.source} stay in force meanwhile.`);
  }
  // A laptop is often offline for a while, so only a day of failures is worth a word.
  if (error === undefined || now - fetched < DAY_MS) return central;
  return withNotices(central, `The policies of ${source} were last fetched on ${dayOf(fetched)}. ${error}`);
}

/** Explains that a central layer has never been read, if so. No verdict can be trusted without it. */
export function whyUnread(central: Central | undefined): ThymusError | undefined {
  if (!central || central.commit !== undefined) return undefined;
  return new ThymusError(central.notices.join(" "), 'Check the name in "extends", and your access to it.');
}

function withNotices(central: Central, ...notices: string[]): Central {
  return { ...central, notices: [...notices, ...central.notices] };
}

/** Adds the layer that this machine holds for the clone around `root`. It never fetches. */
export function withCentral(
  snapshot: Snapshot,
  root: string,
  env: NodeJS.ProcessEnv,
  now: Instant,
): Snapshot {
  const clone = findClone(env, root);
  const enrolment = clone && findEnrolment(clone);
  const named = sourceNamedIn(snapshot);
  if (!clone || !enrolment) {
    const why = 'This clone is not enrolled: run "thymus install".';
    return named === undefined ? snapshot : { ...snapshot, central: unreached(named, why) };
  }
  // Deleting the line from a working tree changes nothing that the hook does, so it changes nothing here.
  const config = { ...snapshot.config, extends: named ?? loadCompiledCopy(clone)?.central?.source };
  return { ...snapshot, central: loadCentral(clone, config, enrolment, now) };
}
