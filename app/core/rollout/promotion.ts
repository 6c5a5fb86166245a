import { type Document, isNode, isSeq } from "yaml";
import { ThymusError } from "../base/errors.ts";
import { canonicalJson } from "../base/json.ts";
import type { Instant } from "../base/time.ts";
import { series } from "../base/words.ts";
import { callKey, testsOf } from "../records/control-state.ts";
import { stageRank } from "../changes/coverage.ts";
import { describeRollout } from "../changes/describe.ts";
import type { Rollout, Stage } from "../records/fields.ts";
import { type Edits, type Files, ROOT, type TreeFile } from "../records/files.ts";
import { filesOfControl } from "../records/layout.ts";
import { appendTo } from "../records/render.ts";
import type { Control, PolicyControl, Snapshot } from "../records/snapshot.ts";
import {
  placedAt,
  removalOf,
  requireControl,
  rewritten,
  type RolloutPlan,
  setRollout,
  titleOf,
} from "./plan.ts";
import { audienceOf, planCanary } from "./fresh-canary.ts";
import { planResolving } from "./incident-status.ts";

/** Moves a control's newest version up a stage, or up to `to`. */
export function planPromotion(snapshot: Snapshot, ref: string, now: Instant, to?: Stage): RolloutPlan {
  const { live, newest } = requireControl(snapshot, ref);
  const was = newest.record.rollout;
  const stage = to ?? stageAfter(newest);
  if (stageRank(stage) <= stageRank(was.stage)) {
    throw new ThymusError(
      `${titleOf(newest)} is already ${describeRollout(was, newest.kind)}.`,
      `To change its scope, use "thymus edit ${ref}". To lower its stage, use "thymus rollback ${ref} --to STAGE".`,
    );
  }

  const replaced = newest.next && stage === "enforced" ? live : undefined;
  const rollout = rolloutAt(stage, newest, replaced, snapshot, now);
  const record = rewritten(snapshot.files, newest, (document) => {
    setRollout(document, was, rollout);
    if (replaced) carryOver(document, replaced, newest, snapshot.files);
  });
  const edits: Edits = new Map(
    replaced
      ? [
          ...removalOf(filesOfControl(snapshot.files, ref, "both")),
          ...skillTestFiles(replaced),
          ...placedAt(ref, newest, record),
        ]
      : [[newest.path, record]],
  );
  const resolving = stage === "enforced" ? planResolving(snapshot, edits, newest) : { ids: [], edits: [] };
  const sentences = [
    `It goes from ${describeRollout(was, newest.kind)} to ${describeRollout(rollout, newest.kind)}.`,
    ...(replaced ? [`It takes the place of ${replaced.record.version}, and keeps its tests.`] : []),
    ...(resolving.ids.length > 0 ? [`This resolves ${series(resolving.ids)}.`] : []),
  ];
  return {
    name: `promote-${newest.id}`,
    subject: `Promote ${ref} ${newest.record.version} to ${stage}`,
    body: sentences.join("\n"),
    edits: new Map([...edits, ...resolving.edits]),
  };
}

/** A skill in shadow would reach no agent, and so gather no evidence. */
function stageAfter({ kind, record }: Control): Stage {
  const { stage } = record.rollout;
  if (stage === "disabled") return kind === "skill" ? "canary" : "shadow";
  return stage === "shadow" ? "canary" : "enforced";
}

function rolloutAt(
  stage: Stage,
  { record: { rollout } }: Control,
  replaced: Control | undefined,
  { config }: Snapshot,
  now: Instant,
): Rollout {
  if (stage === "canary") return planCanary(rollout, config, now);
  // Whoever had the live version must get its successor, however few tried it.
  if (replaced?.record.rollout.stage === "enforced") return { stage, scope: replaced.record.rollout.scope };
  return { stage, scope: audienceOf(rollout.scope) };
}

/** Adds what the live version has gathered and the next one lacks: incidents and tests. */
function carryOver(document: Document, live: Control, next: Control, files: Files): void {
  const append = (field: string[], had: readonly unknown[], has: readonly unknown[]): void => {
    const missing = had.filter((item) => !has.map(canonicalJson).includes(canonicalJson(item)));
    if (missing.length > 0) appendTo(document, field, ...missing);
  };
  append(["origin", "incident_ids"], live.record.origin.incident_ids, next.record.origin.incident_ids);
  if (live.kind === "skill" && next.kind === "skill") append(["tests"], live.record.tests, next.record.tests);
  if (live.kind === "policy" && next.kind === "policy") {
    append(["tests", "right_stops"], live.record.tests.right_stops, next.record.tests.right_stops);
    inheritTests(document, live, next, files);
  }
}

/** A call that both versions test keeps the next one's expectation. */
function inheritTests(document: Document, live: PolicyControl, next: PolicyControl, files: Files): void {
  const tested = new Set([...testsOf(next).values()].map(({ call }) => call));
  rewritten(files, live, (source) => {
    for (const expected of ["stop", "warn", "pass"] as const) {
      const list: unknown = source.getIn(["tests", expected], true);
      for (const [index, test] of live.record.tests[expected].entries()) {
        if (tested.has(callKey(test))) continue;
        const [node, original] = [document.createNode(test), isSeq(list) ? list.items[index] : list];
        if (isNode(original)) {
          node.comment = original.comment;
          node.commentBefore =
            original.commentBefore ?? (index === 0 && isSeq(list) ? list.commentBefore : null);
        }
        appendTo(document, ["tests", expected], node);
      }
    }
  });
}

function skillTestFiles(live: Control): [string, TreeFile][] {
  const files = live.kind === "skill" ? [...live.files] : [];
  return files.flatMap(([inner, file]) =>
    inner.startsWith("tests/") ? [[`${ROOT}/${live.key}/${inner}`, file]] : [],
  );
}
