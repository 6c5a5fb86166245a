/** Why trust in an owner has not enrolled a clone. */
import { unique } from "../../core/base/collections.ts";
import { result, type Result } from "../../core/base/result.ts";
import { series } from "../../core/base/words.ts";
import { type Clone, isEnrolled } from "../../machine/clone.ts";
import { loadManagedOwners } from "../../machine/hook-switches.ts";
import { loadAttempt, loadOwners, ownersFor } from "../../machine/trust.ts";
import { findOwner } from "../enforcement/enrol-trusted.ts";

/** Returns undefined where no owner is trusted, or the clone has an enrolment. */
export async function checkTrusted(clone: Clone, env: NodeJS.ProcessEnv): Promise<Result | undefined> {
  const managed = loadManagedOwners(env);
  const owners = unique([...managed, ...loadOwners(clone.state)]);
  if (owners.length === 0 || isEnrolled(clone)) return undefined;
  const fail = (why: string): Result =>
    result("enrolment", "fail", `This clone is not enrolled. ${why}`, { hint: 'Run "thymus install".' });
  const found = await findOwner(clone, owners);
  if (!found) return fail(`Its remote is not under ${series(owners, "or")}, by HTTPS or SSH.`);
  if (!(await findOwner(clone, [...managed, ...ownersFor(clone)])))
    return fail('"thymus uninstall" took it out.');
  const attempt = loadAttempt(clone);
  if (attempt)
    return fail(attempt.failure ?? "When a session last asked, its default branch had no records.");
  const who = managed.includes(found.owner) ? "An administrator trusts" : "You trust";
  return result(
    "enrolment",
    "inconclusive",
    `${who} ${found.owner}, and no session has enrolled this clone yet.`,
    {
      hint: 'Start an agent here, or run "thymus install".',
    },
  );
}
