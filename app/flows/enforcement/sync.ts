import type { Instant } from "../../core/base/time.ts";
import { enrolledClones, type Clone } from "../../machine/clone.ts";
import { ensureRuntime, findNewerRuntime, isRuntimeCurrent } from "../../machine/runtime.ts";
import { refreshPolicy, type Refreshed } from "./refresh-policy.ts";
import { withUnpushed } from "./unpushed-policy.ts";

/**
 * Installs this release's hook, unless a later one is there: it serves the whole machine, and compiles its own copies.
 * A compiled copy suits only the build that made it, so a new build remakes them all.
 */
export async function ensureCurrentHook(state: string, now: Instant): Promise<void> {
  if (findNewerRuntime(state)) return;
  const current = isRuntimeCurrent(state);
  ensureRuntime(state, now);
  if (current) return;
  // One clone's trouble is not another's: its own hook will report it.
  for (const clone of enrolledClones(state))
    await refreshPolicy(clone, "rebuild", now).catch(() => undefined);
}

export async function syncClone(clone: Clone, now: Instant): Promise<Refreshed> {
  await ensureCurrentHook(clone.state, now);
  return withUnpushed(clone, await refreshPolicy(clone, "sync", now));
}
