import { writeFileSync } from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { DAY_MS } from "../../app/core/base/time.ts";
import { parseCounts, renderCounts } from "../../app/core/evidence/format.ts";
import { matchesOf } from "../../app/core/evidence/matches.ts";
import { totalsOf } from "../../app/core/evidence/totals.ts";
import { cloneAt } from "../../app/machine/clone.ts";
import { saveCompiledCopy } from "../../app/machine/compiled-copy.ts";
import { loadOwnRows } from "../../app/machine/ledger.ts";
import { appendLine, loggedDays } from "../../app/machine/log.ts";
import { pruneState } from "../../app/machine/prune.ts";
import { useSandbox } from "../support/use-sandbox.ts";

const START = Date.parse("2026-07-01T12:00:00Z");
const aControl = (key, digit, stage) => ({
  key,
  version: "1.0.0",
  hash: `sha256:${digit.repeat(64)}`,
  stage,
});
const LIVE = aControl("policies/live", "1", "enforced");
const CANARY = aControl("policies/live.next", "2", "canary");
const SKILL = aControl("skills/migrate", "3", "canary");
const TRIED = aControl("try/private-name", "4", "enforced");
const OFF = aControl("policies/off", "5", "disabled");

const match = ({ key, hash }, fields = {}) => ({
  control: key,
  hash,
  rule: "r",
  decision: "deny",
  enforced: true,
  ...fields,
});

function useLedger(root = useSandbox().root) {
  const clone = cloneAt(root, { root, gitDir: root });
  saveCompiledCopy(clone, { id: "set", packed: "" }, [LIVE, CANARY, SKILL, TRIED, OFF], START + 100 * DAY_MS);
  const log = (kind, { day = 0, ...fields } = {}) =>
    appendLine(clone, {
      kind,
      time: START + day * DAY_MS,
      session: "s1",
      agent: "codex",
      set: "set",
      decision: "pass",
      ...fields,
    });
  return {
    root,
    clone,
    log,
    stop: (id, matches, fields = {}) => log("call", { id, decision: "deny", matches, ...fields }),
    rows: () => loadOwnRows(clone),
    totals: (control) => totalsOf(loadOwnRows(clone), control && { hash: control.hash }),
  };
}

it("counts a stop once, under its latest label, and an override as a dispute", () => {
  const { log, stop, totals } = useLedger();
  for (const id of ["a", "b", "c", "d"]) {
    stop(id, [
      match(LIVE, { rule: "mild", decision: "warn" }),
      match(LIVE),
      match(CANARY, { enforced: false }),
    ]);
  }
  log("label", { event: "a", label: "wrong" });
  log("label", { event: "a", label: "right", day: 2 });
  log("label", { event: "b", label: "wrong" });
  log("override", { event: "c" });
  stop("retry", [match(LIVE)], { overridden: "c" });

  const stops = { right: 1, wrong: 1, disputed: 1, unlabelled: 1 };
  expect(totals()).toMatchObject({ calls: 5, sessions: 1, stops, overrides: 1 });
  expect(totals(LIVE)).toMatchObject({ calls: 5, stops, warnings: 0, overrides: 1 });
  expect(totals(CANARY)).toMatchObject({ stops: { ...stops, disputed: 0, unlabelled: 2 }, overrides: 0 });
});

it("tells what a person made of each match from what they did", () => {
  const { log, stop, totals } = useLedger();
  const ask = (id) => stop(id, [match(LIVE, { decision: "ask" })], { decision: "ask" });
  log("session", { attended: true });
  for (const id of ["shown", "overridden"]) stop(id, [match(LIVE), match(CANARY, { enforced: false })]);
  for (const id of ["approved", "refused", "unanswered", "lifted"]) ask(id);
  for (const outcome of ["approved", "refused", "unanswered"]) log("answer", { event: outcome, outcome });
  for (const event of ["overridden", "lifted"]) log("override", { event });
  expect(matchesOf(totals(LIVE).stops)).toEqual({
    right: 1,
    contested: 1,
    uncontested: 1,
    unseen: 1,
    approved: 2,
  });
  expect(matchesOf(totals(CANARY).stops)).toMatchObject({ unseen: 2 });
});

it.each([
  ["a client that says so", { attended: true }, 0, true],
  ["a headless run", { attended: false }, 0, undefined],
  ["a transcript of codex exec", { attended: true, head: '{"payload":{"source":"exec"}}' }, 0, undefined],
  ["a client that does not say, given one message", { agent: "gemini-cli" }, 1, undefined],
  ["the same, given a second", { agent: "gemini-cli" }, 2, true],
  ["a log of 0.1", {}, 0, undefined],
])("knows whether a person saw a stop, for %s", (_, { head = "{}", ...fields }, messages, attended) => {
  const { root, log, stop, rows, totals } = useLedger();
  const transcript = path.join(root, "transcript.jsonl");
  writeFileSync(transcript, head);
  log("session", { ...fields, transcript });
  stop("a", [match(LIVE)]);
  for (let sent = 0; sent < messages; sent++) log("message");
  expect(rows()).toMatchObject([{ attended }]);
  expect(matchesOf(totals(LIVE).stops)).toMatchObject(attended ? { uncontested: 1 } : { unseen: 1 });
});

it("credits a call only to the merged controls that judged it", () => {
  const { log, stop, rows, totals } = useLedger();
  log("session", { idle: [LIVE.key], cohorts: [CANARY.key] });
  log("call", { cohorts: [CANARY.key] });
  log("session", { session: "s2" });
  stop("a", [match(TRIED), match({ key: "thymus/limits", hash: "" })], { session: "s2" });

  expect([LIVE, CANARY, OFF].map((control) => totals(control).calls)).toEqual([1, 2, 0]);
  expect(rows().map(({ cohorts, rules }) => [cohorts, rules])).toEqual([
    [[CANARY.hash], []],
    [[], []],
  ]);
  expect(renderCounts(rows())).not.toContain("private-name");
});

it("merges a session's outcomes, and gives them to the skills that it used", () => {
  const { log, stop, rows } = useLedger();
  stop("a", [match(SKILL, { rule: "approval", decision: "ask" })]);
  for (const day of [0, 0, 1]) log("skill", { control: SKILL.key, hash: SKILL.hash, day });
  log("call", { session: "s2" });
  log("outcome", { success: true, tokens: 10, context: "python" });
  log("outcome", { success: false, failure_mode: "cat /etc/hosts failed", day: 3 });

  const outcomes = [{ tasks: 1, success: false, firstPass: false, failureMode: "other", tokens: 10 }];
  expect(rows()[0]).toMatchObject({ sessions: 1, cohorts: [SKILL.hash], rules: [], outcomes });
  expect(rows()[1]).toMatchObject({ sessions: 1, cohorts: [], outcomes: [] });
  expect(rows().flatMap(({ skills }) => skills)).toMatchObject([
    { ref: SKILL.key, context: "python", uses: 1, outcomes },
  ]);
});

it("reads the agent's version from the head of its transcript", () => {
  const { root, log, rows } = useLedger();
  const transcript = path.join(root, "transcript.jsonl");
  writeFileSync(transcript, '{"type":"session_meta","payload":{"cli_version":"0.98.0"}}\n');
  log("session", { transcript });
  log("call");
  expect(rows()[0].agentVersion).toBe("0.98.0");
});

it("keeps the same counts however the log is pruned", () => {
  const { root } = useSandbox();
  let run = 0;
  const act = fc.record({
    kind: fc.constantFrom("call", "stop", "labelled"),
    session: fc.nat(3),
    gap: fc.nat(20),
  });
  fc.assert(
    fc.property(fc.array(act, { minLength: 1, maxLength: 8 }), (acts) => {
      const [kept, pruned] = [0, 1].map(() => useLedger(path.join(root, String(run++))));
      let day = 0;
      for (const [index, { kind, session, gap }] of acts.entries()) {
        day += gap % 12;
        pruneState(pruned.clone, START + day * DAY_MS);
        for (const { log, stop } of [kept, pruned]) {
          const fields = { day, session: `s${session}` };
          if (kind === "call") log("call", fields);
          else stop(`e${index}`, [match(LIVE)], fields);
          if (kind === "labelled") log("label", { event: `e${index}`, label: "right", day: day + gap });
        }
      }
      pruneState(pruned.clone, START + 200 * DAY_MS);
      expect(loggedDays(pruned.clone)).toEqual([]);
      expect(pruned.rows()).toEqual(parseCounts(renderCounts(kept.rows())));
    }),
    { numRuns: 40 },
  );
});

it("counts a trace that is imported again after its day was sealed only once", () => {
  const { clone, log, totals } = useLedger();
  log("outcome", { session: "imported", success: true });
  pruneState(clone, START + 40 * DAY_MS);
  log("outcome", { session: "imported", success: true, day: 40 });
  expect(totals()).toMatchObject({ sessions: 0, outcomes: [{ tasks: 1, success: true }] });
});
