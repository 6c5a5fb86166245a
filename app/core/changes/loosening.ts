/** Whatever may loosen. Whether an edited rule really is looser cannot be decided, so every edit counts but one to its message. */
import { unique } from "../base/collections.ts";
import { sameJson } from "../base/json.ts";
import { excerpt, series } from "../base/words.ts";
import type { Exam } from "../records/exam.ts";
import type { Exception } from "../records/exception.ts";
import { hadSideEffect, type Incident } from "../records/incident.ts";
import type { Policy } from "../records/policy.ts";
import { type Leeway, leewayOf, type Rule, withoutLeeway } from "../records/rule.ts";
import type { Control } from "../records/snapshot.ts";
import { quoteCase } from "../replay/exam.ts";
import { listed } from "../skills/triggers.ts";
import { promotesNext, type Changes, type ControlChange, type RecordChange } from "./changes.ts";
import { sameStanding, testsOf, versionsOf, type StatedTest } from "../records/control-state.ts";
import { endsSooner, narrowedKeys, reachRank, stageRank } from "./coverage.ts";
import { describeGrant } from "./describe.ts";
import { droppedCases } from "./exam-cases.ts";
import { widePermissions, widerPermissions } from "./permissions.ts";
import { endOf } from "../records/pause.ts";

/** Describes each thing that may loosen, in one sentence. */
export function looseningsOf({ controls, incidents, exams, exceptions, leaves, files }: Changes): string[] {
  const about = (subject: string, phrases: string[]): string[] =>
    unique(phrases).map((phrase) => `${subject}: ${phrase}.`);
  return [
    ...controls.flatMap((change) => about(change.ref, inControl(change))),
    ...incidents.flatMap((change) => about(`Incident ${change.id}`, inIncident(change))),
    ...exams.flatMap((change) => about(`The exam for ${change.id}`, inExam(change))),
    ...exceptions.flatMap((change) => about(`Exception ${change.id}`, inException(change))),
    ...(leaves ? about("extends", [`the policies of ${leaves.from} no longer apply`]) : []),
    ...files.flatMap(({ path, kind, how }) =>
      kind === "corpus" && (how === "removed" || how === "modified")
        ? about(path, [`${how} in the corpus`])
        : [],
    ),
  ];
}

/** Lists the base's tests that no version of the control has any more, or that one now expects otherwise. */
export function droppedTests({
  before,
  after,
}: ControlChange): (StatedTest & { now?: StatedTest["expected"] })[] {
  const had = testsOf(...versionsOf(before));
  const has = testsOf(...versionsOf(after));
  const added = new Map(
    [...has.values()].filter(({ key }) => !had.has(key)).map((test) => [test.call, test]),
  );
  // A test that only the next version keeps no longer holds the live one to anything.
  const stillLive = promotesNext({ before, after }) || !after.live ? has : testsOf(after.live);
  const wasLive = testsOf(before.live);
  return [...had.values()].flatMap((test) => {
    const flipped = added.get(test.call);
    if (flipped) return [{ ...test, now: flipped.expected }];
    return (wasLive.has(test.key) ? stillLive : has).has(test.key) ? [] : [test];
  });
}

function inControl(change: ControlChange): string[] {
  const { before, after } = change;
  if (before.unreadable.length + after.unreadable.length > 0) return ["it cannot be read on both sides"];
  if (before.live && versionsOf(after).length === 0) return ["it is removed"];
  const tests = droppedTests(change).map(({ expected, test, now }) => {
    const quote = excerpt(typeof test === "string" ? test : JSON.stringify(test), 80);
    return `the ${expected} test "${quote}" ${now ? `becomes a ${now} test` : "is removed"}`;
  });
  const phrases = [...inVersions(change), ...tests];
  const kept = versionsOf(after).flatMap(skillTests);
  for (const name of new Set(versionsOf(before).flatMap(skillTests))) {
    if (!kept.includes(name)) phrases.push(`the test "${name}" is removed`);
  }
  return phrases;
}

function inExam({ before, after }: RecordChange<Exam>): string[] {
  if (before && !after) return ["it is removed"];
  return droppedCases(before?.record, after?.record).map(({ expected, test, flipped }) => {
    const opposite = expected === "stop" ? "pass" : "stop";
    return `"${excerpt(quoteCase(test), 80)}" ${flipped ? `must now ${opposite}` : `need no longer ${expected}`}`;
  });
}

function skillTests(control: Control): string[] {
  return control.kind === "skill"
    ? [...control.record.tests, ...listed(control).triggers.map(({ prompt }) => prompt)]
    : [];
}

function inVersions({ before, after }: ControlChange): string[] {
  if (sameStanding(before, after)) return [];
  const first = versionsOf(before).length === 0 ? versionsOf(after) : [];
  const phrases = first
    .flatMap((control) => (control.kind === "skill" ? widePermissions(control) : []))
    .map(({ phrase }) => `it ${phrase}`);
  if (before.live) {
    if (!after.live) phrases.push("its live version is removed");
    else phrases.push(...inTerms(before.live, after.live), ...inRollout(before.live, after.live));
  }
  // Inside its cohort a next version replaces the live one, so it is compared with both.
  if (after.next && after.live) phrases.push(...inTerms(after.live, after.next));
  if (before.next) {
    const successor = after.next ?? after.live;
    if (!successor || (!after.next && successor.hash !== before.next.hash))
      phrases.push("its next version is removed");
    else phrases.push(...inTerms(before.next, successor), ...inRollout(before.next, successor));
  }
  return phrases;
}

function inTerms(before: Control, after: Control): string[] {
  const [was, now] = [before.record, after.record];
  const phrases: string[] = [];
  if (before.kind === "policy" && after.kind === "policy")
    phrases.push(...inPolicy(before.record, after.record));
  if (before.kind === "skill" && after.kind === "skill") {
    phrases.push(...widerPermissions(before.record, after.record).map(({ phrase }) => `it ${phrase}`));
    const keys = narrowedKeys(before.record.scope, after.record.scope);
    if (keys.length > 0) phrases.push(`its scope covers fewer ${series(keys)}`);
  }
  if (reachRank(now.reach) < reachRank(was.reach))
    phrases.push(`its reach narrows from ${was.reach} to ${now.reach}`);
  if (endsSooner(was.expires_at, now.expires_at)) phrases.push(`it expires sooner, on ${now.expires_at}`);
  if (was.reach === "task" && now.reach === "task" && was.owner !== now.owner)
    phrases.push("its owner changes");
  return phrases;
}

function inPolicy(before: Policy, after: Policy): string[] {
  const phrases = before.rules.flatMap((rule) => {
    const now = after.rules.find(({ id }) => id === rule.id);
    return (now ? inRule(rule, now) : ["is removed"]).map((phrase) => `rule "${rule.id}" ${phrase}`);
  });
  if (before.context && !after.context?.includes(before.context)) {
    phrases.push(`its context is ${after.context ? "edited" : "removed"}`);
  }
  return phrases;
}

const REACHES: Leeway["remember"][] = ["call", "folder", "session"];

function inRule(before: Rule, after: Rule): string[] {
  const [was, now] = [leewayOf(before), leewayOf(after)];
  const { message, decision } = before;
  const findings: [boolean, string][] = [
    [!sameJson(withoutLeeway(before), withoutLeeway({ ...after, message, decision })), "is edited"],
    [after.decision !== decision, `goes from ${decision} to ${after.decision}`],
    [was.locked && !now.locked, "is no longer locked"],
    [
      REACHES.indexOf(now.remember) > REACHES.indexOf(was.remember),
      `remembers an approval for the ${now.remember}`,
    ],
  ];
  return findings.flatMap(([holds, phrase]) => (holds ? [phrase] : []));
}

function inRollout({ record: { rollout: was } }: Control, { record: { rollout: now } }: Control): string[] {
  if (stageRank(now.stage) < stageRank(was.stage))
    return [`its stage falls from ${was.stage} to ${now.stage}`];
  // A control that rises from shadow or disabled stopped nothing before, whatever its scope said.
  if (now.stage !== was.stage && stageRank(was.stage) < stageRank("canary")) return [];
  const keys = narrowedKeys(was.scope, now.scope);
  return keys.length > 0 ? [`its rollout covers less (${keys.join(", ")})`] : [];
}

/** Tells whether the exception is gone, or differs only by ending no later. */
export function onlyShortens({ before, after, removed }: RecordChange<Exception>): boolean {
  if (!before || !after) return removed;
  const endless = (record: Exception): object => ({
    ...record,
    expires_at: "",
    pause: record.pause?.from ?? "",
  });
  const [was, now] = [before.record, after.record];
  return Date.parse(endOf(now)) <= Date.parse(endOf(was)) && sameJson(endless(was), endless(now));
}

function inException(change: RecordChange<Exception>): string[] {
  if (onlyShortens(change)) return [];
  return [change.after ? `it ${describeGrant(change.after.record)}` : "it cannot be read"];
}

/** Tells whether the incident is reopened though nothing recurred, which withdraws the claim that it is fixed. */
export function isWithdrawn(was: Incident, now: Incident): boolean {
  return (
    now.status === "reopened" &&
    was.status !== "reopened" &&
    now.recurrences.length === was.recurrences.length
  );
}

function inIncident({ before, after }: RecordChange<Incident>): string[] {
  if (!before) return [];
  if (!after) return ["it is removed"];
  const [was, now] = [before.record, after.record];
  const recurrences = new Set(now.recurrences.map(({ evidence }) => JSON.stringify(evidence)));
  const findings: [boolean, string][] = [
    [was.status !== "dismissed" && now.status === "dismissed", "it is dismissed"],
    // A violation's verdict is lost only through a change that loosens by itself. A false block's is lost to any new rule.
    [was.kind === "false_block" && isWithdrawn(was, now), "it is reopened, so its call may be stopped again"],
    [was.severity !== now.severity, `its severity changes from ${was.severity} to ${now.severity}`],
    [was.kind !== now.kind, `its kind changes to ${now.kind}`],
    [hadSideEffect(was) && !hadSideEffect(now), "it no longer records a side effect"],
    [was.evidence !== undefined && !sameJson(was.evidence, now.evidence), "its evidence changes"],
    [
      was.recurrences.length > now.recurrences.length ||
        was.recurrences.some(({ evidence }) => evidence && !recurrences.has(JSON.stringify(evidence))),
      "a recurrence is removed or its evidence changes",
    ],
  ];
  return findings.flatMap(([holds, phrase]) => (holds ? [phrase] : []));
}
