/** Whether this machine really enforces the merged policy, and how to fix what does not. */
import { existsSync } from "node:fs";
import path from "node:path";
import { LAUNCHER } from "../../agents/hook-command.ts";
import { unique } from "../../core/base/collections.ts";
import { result, walk, worstStatus, type Result, type Status } from "../../core/base/result.ts";
import { DAY_MS, type Instant } from "../../core/base/time.ts";
import { VERSION } from "../../core/base/version.ts";
import { count } from "../../core/base/words.ts";
import { ROOT } from "../../core/records/files.ts";
import { wasEnrolled } from "../../machine/checkout.ts";
import { findEnrolment, isEnrolled, type Clone, type Enrolment } from "../../machine/clone.ts";
import { readLog, writeFault, type LogLine } from "../../machine/log.ts";
import { withoutCredentials } from "../../git/run.ts";
import { ownerOf } from "../../machine/owners.ts";
import { findNewerRuntime, isRuntimeCurrent } from "../../machine/runtime.ts";
import { findRemoteUrl } from "../enforcement/enrol.ts";
import { isBeforeInit } from "../setup/starters.ts";
import { checkAgents } from "./doctor-agents.ts";
import { checkMergedPolicy } from "./doctor-policy.ts";
import { checkSkills } from "./doctor-skills.ts";
import { checkQueuedOverrides, checkSharing } from "./doctor-evidence.ts";
import { checkTrusted } from "./doctor-trust.ts";

const INSTALL = { hint: 'Run "thymus install".' };

function whyNoEnrolment(clone: Clone): string {
  if (isEnrolled(clone)) return "This clone's enrolment is damaged.";
  if (!wasEnrolled(clone)) return "This clone is not enrolled, so the hook does nothing here.";
  return "This clone is a copy of an enrolled one, or thymus's state folder was removed. No policy is enforced, and if the hook went too, every call is stopped.";
}

async function checkUnenrolled(clone: Clone, env: NodeJS.ProcessEnv): Promise<Result> {
  const found =
    (await checkTrusted(clone, env)) ?? result("enrolment", "fail", whyNoEnrolment(clone), INSTALL);
  if (isEnrolled(clone) || wasEnrolled(clone) || !isBeforeInit(clone.root)) return found;
  return {
    ...found,
    reason: `There is no ${ROOT}/ here. ${found.reason}`,
    hint: 'Run "thymus init" first, commit what it writes, and then run "thymus install".',
  };
}

export async function checkMachine(clone: Clone, env: NodeJS.ProcessEnv, now: Instant): Promise<Result[]> {
  const enrolment = findEnrolment(clone);
  if (!enrolment) return [await checkUnenrolled(clone, env)];
  const newer = findNewerRuntime(clone.state);
  if (newer) {
    const reason = `The installed hook is that of thymus ${newer}, which ${VERSION} cannot check.`;
    return [
      result("hook", "inconclusive", reason, { hint: 'Upgrade thymus, and run "thymus doctor" again.' }),
    ];
  }
  const log = readLog(clone);
  return [
    await checkEnrolment(clone, enrolment),
    ...(await checkMergedPolicy(clone, enrolment, now)),
    ...checkSkills(clone, env, now),
    checkRuntime(clone),
    checkLog(clone, log, now),
    ...checkSharing(clone, now),
    ...checkQueuedOverrides(clone),
    checkAgents(clone, env, log, now),
  ];
}

export function doctorResult(checks: Result[]): Result {
  const status = worstStatus(checks);
  return result("doctor", status, conclusionOf(status, checks), { children: checks });
}

/** Where nothing is broken and a person has only to act, it names the act. */
function conclusionOf(status: Status, checks: Result[]): string {
  if (status === "pass") return "No fault was found.";
  const open = checks.flatMap((check) => [...walk(check)]).filter((each) => each.status === "inconclusive");
  const steps = unique(open.flatMap(({ hint }) => hint ?? []));
  if (status !== "inconclusive" || steps.length === 0) return "Something needs fixing.";
  return `${steps.length === 1 ? "One step is" : `${steps.length} steps are`} left. ${steps.join(" ")}`;
}

async function checkEnrolment(clone: Clone, { url, branch, byTrust }: Enrolment): Promise<Result> {
  const reason = url
    ? `Pinned to ${branch} of ${withoutCredentials(url)}.`
    : `Pinned to the local branch ${branch}, which only "thymus sync" adopts.`;
  const present = await findRemoteUrl(clone.root);
  if (byTrust !== undefined && ownerOf(present ?? "", [byTrust])?.url === url) {
    const hint = 'Run "thymus install" here to have its skills delivered.';
    return result(
      "enrolment",
      "pass",
      `${reason} It was enrolled by trust in ${byTrust}, and gets no skill.`,
      { warning: true, hint },
    );
  }
  if (present === url) return result("enrolment", "pass", reason);
  const hint = 'If you changed it yourself, run "thymus install" to pin the new one.';
  return result("enrolment", "pass", `${reason} The clone's remote has changed since.`, {
    warning: true,
    hint,
  });
}

function checkRuntime({ state }: Clone): Result {
  if (isRuntimeCurrent(state)) return result("hook", "pass", `This release's hook is installed in ${state}.`);
  const reason = existsSync(path.join(state, LAUNCHER))
    ? "The installed hook is damaged, or another release's."
    : `The hook's files are missing from ${state}.`;
  return result("hook", "fail", reason, INSTALL);
}

function checkLog(clone: Clone, log: LogLine[], now: Instant): Result {
  const fault = writeFault(clone);
  if (fault) {
    const hint = `Free some space in ${clone.state}, or fix its permissions. Calls are still judged.`;
    return result("log", "fail", `The log cannot be written: ${fault}`, { hint });
  }
  const faults = log.filter((line) => line.kind === "fault").filter(({ time }) => now - time < DAY_MS);
  const latest = faults.at(-1);
  if (!latest) {
    return result(
      "log",
      "pass",
      `${count(log.filter(({ kind }) => kind === "call").length, "call")} on record.`,
    );
  }
  const reason = `The hook failed ${count(faults.length, "time")} in the last day, last with: ${latest.message}`;
  return result("log", "pass", reason, { warning: true, hint: 'If it goes on, run "thymus install".' });
}
