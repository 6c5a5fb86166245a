import { errorsOf } from "../../core/base/diagnostics.ts";
import { ThymusError } from "../../core/base/errors.ts";
import { didYouMean } from "../../core/base/suggest.ts";
import { hasLapsed, type Instant } from "../../core/base/time.ts";
import type { Vocabulary } from "../../core/effects/effects-of.ts";
import { checkPolicy } from "../../core/policy/check.ts";
import { policyHash } from "../../core/records/content-hash.ts";
import { controlName } from "../../core/records/control-key.ts";
import { fileOf } from "../../core/records/files.ts";
import { parseRecord } from "../../core/records/parse-record.ts";
import { policySchema } from "../../core/records/policy.ts";
import { requireClone, type Clone } from "../../machine/clone.ts";
import { loadCompiledCopy } from "../../machine/compiled-copy.ts";
import { loadTries, saveTries, type Try } from "../../machine/sources.ts";
import { refreshPolicy } from "./refresh-policy.ts";
import { ensureCurrentHook } from "./sync.ts";

export interface TryRequest {
  cwd: string;
  env: NodeJS.ProcessEnv;
  now: Instant;
  /** For messages. */
  path: string;
  text: string;
  forMs: number;
  /** Refuse to replace or shorten a running try, as when the caller may be the agent that it binds. */
  onlyAdd?: boolean;
}

/** Enforces a policy in this clone for a while, beside the merged ones. */
export async function tryPolicy({ cwd, env, now, path, text, forMs, onlyAdd }: TryRequest): Promise<Try> {
  const clone = requireClone(env, cwd);
  const tried = {
    id: checkedId(path, text, now, loadCompiledCopy(clone)?.vocabulary),
    text,
    expires: now + forMs,
  };
  const tries = loadTries(clone, now);
  const running = tries.find(({ id }) => id === tried.id);
  if (onlyAdd && running && (running.text !== text || running.expires > tried.expires)) {
    const hint = "Run this in a terminal to replace it, or give the policy another policy_id.";
    throw new ThymusError(`${tried.id} is already being tried.`, hint);
  }
  await applyTries(clone, [...tries.filter((each) => each !== running), tried], now);
  return tried;
}

export async function endTry(clone: Clone, id: string, now: Instant): Promise<void> {
  const tries = loadTries(clone, now);
  const left = tries.filter((each) => each.id !== id);
  if (left.length === tries.length) {
    const ids = tries.map((each) => each.id);
    throw new ThymusError(
      `${id} is not being tried.`,
      didYouMean(id, ids, '"thymus try" lists those that are.'),
    );
  }
  await applyTries(clone, left, now);
}

async function applyTries(clone: Clone, tries: Try[], now: Instant): Promise<void> {
  saveTries(clone, tries);
  await ensureCurrentHook(clone.state, now);
  await refreshPolicy(clone, "rebuild", now);
}

function checkedId(path: string, text: string, now: Instant, vocabulary?: Vocabulary): string {
  const { filed, diagnostics } = parseRecord(policySchema, path, fileOf(text));
  const errors = errorsOf(
    filed
      ? checkPolicy(
          {
            ...controlName("policy", filed.record.policy_id),
            ...filed,
            kind: "policy",
            hash: policyHash(filed.record),
          },
          vocabulary,
        )
      : diagnostics,
  );
  if (!filed || errors.length > 0) {
    throw new ThymusError(`${path} is not a valid policy.`, "Fix it and try again.", {
      diagnostics: errors,
    });
  }
  if (hasLapsed(filed.record.expires_at, now)) {
    throw new ThymusError(`${path} expired on ${filed.record.expires_at}.`, "Give it a later expires_at.");
  }
  return filed.record.policy_id;
}
