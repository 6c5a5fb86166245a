import { stringify } from "yaml";
import { errorsOf } from "../../base/diagnostics.ts";
import { asObject, sameJson } from "../../base/json.ts";
import { result, type Result } from "../../base/result.ts";
import { addDays, dayOf, hasLapsed } from "../../base/time.ts";
import { count } from "../../base/words.ts";
import { predecessorOf, type ControlChange } from "../../changes/changes.ts";
import { nextKeyOf } from "../../records/control-key.ts";
import { isEnabled, testsOf, versionsOf } from "../../records/control-state.ts";
import { describeRollout } from "../../changes/describe.ts";
import { onlySoftens } from "../../changes/softening.ts";
import { canaryWaiverOf } from "../../changes/waiver.ts";
import { analyseCanary } from "../../evidence/canary.ts";
import { NO_EVIDENCE } from "../../evidence/evidence.ts";
import { checkPolicy } from "../../policy/check.ts";
import { isStop } from "../../policy/verdict.ts";
import { stage as stageSchema } from "../../records/fields.ts";
import { controlPath } from "../../records/layout.ts";
import { admitsOlder } from "../../records/min-version.ts";
import type { Control } from "../../records/snapshot.ts";
import { policySetFor } from "../../replay/in-force.ts";
import { judgeTest } from "../../replay/tests.ts";
import { freshCanary, REVIEWS_SINCE } from "../../rollout/fresh-canary.ts";
import type { GateCode } from "../codes.ts";
import { check, held, noted, passedWithNote, refused, unproven } from "../findings.ts";
import type { Proposal } from "../gate-input.ts";
import { upgradeFirst } from "../upgrade-first.ts";
import { asPolicy, isRepaired } from "../proof/revisions.ts";

export function checkCanary(proposal: Proposal): Result {
  const findings = proposal.changes.controls.flatMap((change) =>
    versionsOf(change.after)
      .filter((control) => hasMoved(change, control))
      .flatMap((control) => [
        judgeStage(change, control, proposal),
        ...judgeReadable(control, proposal),
        ...judgeEnd(control, proposal),
        ...judgeBreadth(control, proposal),
      ]),
  );
  const skippedFiles = (proposal.evidence?.diagnostics ?? []).map(({ code, message, hint }) =>
    result(code, "skipped", message, { hint, warning: true }),
  );
  return check("canary", [...findings, ...skippedFiles], {
    idle: "No control changes its behaviour or rollout.",
  });
}

/** Tells whether the check will ask for evidence. */
export function promotes(change: ControlChange): boolean {
  return versionsOf(change.after).some((control) => isPromoted(change, control));
}

function isPromoted({ before }: ControlChange, control: Control): boolean {
  const tried = versionsOf(before).find(({ hash }) => hash === control.hash);
  if (!tried || control.record.rollout.stage !== "enforced") return false;
  return tried.next || tried.record.rollout.stage !== "enforced";
}

function hasMoved({ before }: ControlChange, control: Control): boolean {
  const was = control.next ? before.next : before.live;
  return was?.hash !== control.hash || !sameJson(was.record.rollout, control.record.rollout);
}

function judgeStage(change: ControlChange, control: Control, proposal: Proposal): Result {
  const { before, after } = change;
  const { key, record } = control;
  const enforced = record.rollout.stage === "enforced";
  const refuse = (code: GateCode, reason: string, hint: string): Result =>
    refused({ code, at: control.locate("rollout", "stage"), reason, hint });
  const tried = versionsOf(before).find(({ hash }) => hash === control.hash);
  const replacesLive = !control.next && before.live !== undefined && before.live.hash !== control.hash;

  if (control.next && enforced) {
    return refuse(
      "next-enforced",
      `${key} is a next version, which cannot be enforced beside the live one.`,
      `Enter as a canary. Later, "thymus promote ${control.ref}" moves it over the live version.`,
    );
  }
  if (replacesLive && enforced && before.live && onlySoftens(before.live, control)) {
    return held("softened", `${key} changes in place, since it stops nothing new.`);
  }
  if (enforced && wasBroken(change, control, proposal)) {
    return held("repaired", `${key} is invalid on the base branch, and is repaired in place.`);
  }
  const proven = versionsOf(before).some((each) => isEnabled(each) && each.hash === control.hash);
  const entersUnseen = !control.next && !proven && (replacesLive || isEnabled(control));
  if (entersUnseen && after.next && isEnabled(after.next)) {
    return refuse(
      "masked",
      `${key} brings new behaviour while a next version stands in for it in replay, so it cannot be proven.`,
      "Change the next version instead, or remove it in this change.",
    );
  }
  const waiver = control.next ? undefined : canaryWaiverOf(change);
  if (waiver !== undefined) return judgeWaiver(control, waiver, proposal);
  if (replacesLive && before.live?.record.rollout.stage === "enforced" && !(tried && enforced)) {
    const lifted = falseBlockLiftedBy(control, proposal);
    if (lifted) return held("false-block", `${key} changes in place, to end the false block ${lifted}.`);
    return refuse(
      "in-place",
      `${key} is enforced, and changing it in place would skip the canary or leave other sessions unprotected.`,
      `Keep it as it is, and put the new version in ${controlPath({ ...control, key: nextKeyOf(key) })} as a canary. "thymus edit ${key}" does that. ${waiverHint(control)}`,
    );
  }
  if (enforced && !tried) {
    const rollout = freshCanary(record.rollout, proposal.base.config, proposal.now);
    const written = stringify(rollout, { collectionStyle: "flow", lineWidth: 0, singleQuote: true }).trim();
    return refuse(
      "enters-enforced",
      `${key} would be enforced everywhere at once, untried.`,
      `Write "rollout: ${written}". ${waiverHint(control)}`,
    );
  }
  if (isPromoted(change, control)) return judgePromotion(control, proposal);
  const verb = predecessorOf(change, control)?.hash === control.hash ? "is now" : "enters as";
  return held("staged", `${key} ${verb} ${describeRollout(record.rollout, control.kind)}.`);
}

function waiverHint({ record }: Control): string {
  return record.rollout.waive_canary === undefined
    ? 'If it cannot wait, write "waive_canary: REASON" under rollout, for a maintainer and a security owner to approve.'
    : 'Its "waive_canary" covered an earlier change. To waive this one too, write the reason for it there.';
}

/** It passes, but its approvers must see that it is untried, or worse. */
function judgeWaiver(control: Control, waiver: string, { base, evidence = NO_EVIDENCE }: Proposal): Result {
  const { verdict, reason } = analyseCanary(control, base, evidence);
  const against =
    verdict === "roll_back" || verdict === "hold" ? ` The evidence is against it: ${reason}` : "";
  return passedWithNote({
    code: "waived",
    at: control.locate("rollout", "waive_canary"),
    reason: `${control.key} is enforced at once, with its canary waived.${against}`,
    hint: "A maintainer and a security owner must agree with the reason.",
    quote: waiver,
  });
}

/** A machine that cannot read a record does not enforce it. */
function judgeReadable(control: Control, { head }: Proposal): Result[] {
  const key = (["review_by", "waive_canary"] as const).find((each) => each in control.record.rollout);
  if (key === undefined || !admitsOlder(head.config, REVIEWS_SINCE)) return [];
  return [upgradeFirst(head.config, { key, since: REVIEWS_SINCE, at: control.locate("rollout", key) })];
}

/** Machines enforce an invalid control's last good version, so a repair that entered as a canary would switch it off. */
function wasBroken({ before }: ControlChange, { key }: Control, { base }: Proposal): boolean {
  const live = asPolicy(before.live);
  if (live)
    return live.record.rollout.stage === "enforced" && errorsOf(checkPolicy(live, base.config)).length > 0;
  return before.unreadable.some(
    (each) =>
      each.key === key &&
      stageSchema.catch("enforced").parse(asObject(asObject(each.raw)?.rollout)?.stage) === "enforced",
  );
}

/**
 * A false block's fix lands in place, so that nobody stays wrongly blocked for days. It must keep every stop test,
 * and may bring no new stop or context along, since those need a canary.
 */
function falseBlockLiftedBy(control: Control, { proof, base, corpusImpact }: Proposal): string | undefined {
  const [live, policy] = [asPolicy(base.controls.get(control.key)), asPolicy(control)];
  if (!live || !policy || live.record.context !== policy.record.context) return undefined;
  if (!sameJson(live.record.rollout, policy.record.rollout)) return undefined;
  const liveAlone = policySetFor([live], base.config);
  const stopsNoMore =
    corpusImpact().stopped.every(({ key }) => key !== policy.key) &&
    policy.record.tests.stop.every((test) => isStop(judgeTest(liveAlone, test).decision));
  const kept = testsOf(policy);
  const keepsTests = [...testsOf(live).values()].every(
    ({ expected, key }) => expected !== "stop" || kept.has(key),
  );
  const claim = proof().claims.find(
    (each) =>
      each.policy === policy &&
      each.incident.record.kind === "false_block" &&
      each.base.status === "wrong" &&
      (each.age === "new" || isRepaired(each)),
  );
  return keepsTests && stopsNoMore ? claim?.incident.record.incident_id : undefined;
}

const REFUSALS = {
  not_enough_evidence:
    'Let it run for longer, and have its users push their counts with "thymus sync --share".',
  hold: 'Fix what it gets wrong, or let it run for longer. "thymus label" lists a machine\'s stops.',
  roll_back: 'Undo it with "thymus rollback", or narrow the rule that people contest with "thymus edit".',
};

/** No pass without evidence. The limits and the incidents are the base's. */
function judgePromotion(control: Control, { base, evidence = NO_EVIDENCE }: Proposal): Result {
  const { verdict, reason, calls } = analyseCanary(control, base, evidence);
  const name = `${control.key} ${control.record.version}`;
  if (verdict === "promote") return held("promotion", `${name} has earned promotion. ${reason}`);
  const problem = {
    code: "promotion",
    at: control.locate("rollout", "stage"),
    hint: `${REFUSALS[verdict]} ${waiverHint(control)}`,
  } as const;
  if (calls === 0) {
    const { min_sessions: sessions, min_days: days } = base.config.canary;
    return unproven({
      ...problem,
      reason: `There is no evidence yet for promoting ${name} to enforced.`,
      hint: `Let it run as a canary for at least ${count(sessions, "session")} and ${count(days, "day")}, and share the counts with "thymus sync --share". ${waiverHint(control)}`,
    });
  }
  return verdict === "roll_back"
    ? refused({ ...problem, reason: `The evidence is against promoting ${name}. ${reason}` })
    : unproven({ ...problem, reason: `${name} has not earned promotion yet. ${reason}` });
}

function judgeEnd(control: Control, { base, now }: Proposal): Result[] {
  const { stage, review_by: reviewBy, scope: { until } = {} } = control.record.rollout;
  if (stage !== "canary") return [];
  const review = `"review_by: ${addDays(dayOf(now), base.config.canary.days)}" under rollout`;
  if (hasLapsed(until, now)) {
    const reason = `The canary of ${control.key} ended on ${until}, so it will only log.`;
    const at = control.locate("rollout", "scope", "until");
    return [noted({ code: "lapsed", at, reason, hint: `Remove "until", and write ${review}.` })];
  }
  const problem = { at: control.locate("rollout", "review_by"), hint: `Write ${review}.` };
  if ((reviewBy ?? until) === undefined) {
    return [
      refused({
        ...problem,
        code: "endless",
        reason: `The canary of ${control.key} has no day for its review.`,
      }),
    ];
  }
  const reason = `The review of ${control.key} is already overdue: it was due by ${reviewBy}.`;
  return hasLapsed(reviewBy, now) ? [noted({ ...problem, code: "overdue", reason })] : [];
}

/** A canary for everyone and for long is enforcement without evidence, under another name. */
function judgeBreadth(control: Control, { base, now }: Proposal): Result[] {
  const { stage, review_by: reviewBy, scope = {} } = control.record.rollout;
  const { percent = 100, until, from: _from, ...audience } = scope;
  const due = reviewBy ?? until ?? "";
  const { days } = base.config.canary;
  const isWhole = percent === 100 && Object.keys(audience).length === 0;
  if (stage !== "canary" || !isWhole || due <= addDays(dayOf(now), days)) return [];
  return [
    noted({
      code: "whole-canary",
      at: control.locate("rollout", "scope"),
      reason: `The canary of ${control.key} covers every session, with no review before ${due}, so it acts as if enforced, with no evidence.`,
      hint: `Lower "percent", or set "review_by" within ${count(days, "day")}.`,
    }),
  ];
}
