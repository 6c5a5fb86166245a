/**
 * Scores a model's drafts of 59 teams' rules by the rules' own forms, which no brief holds.
 *
 * TEST_BRIEFS names a folder. Each run takes every rule through `propose --with` as far as there are answers: it writes
 * each brief to ROLE/ID.md, and reads its answer from answers/ROLE/ID.txt. Later rounds are ID.2 and ID.3.
 */
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { groupBy } from "../../app/core/base/collections.ts";
import { ThymusError } from "../../app/core/base/errors.ts";
import { isDeclined } from "../../app/core/drafting/answer.ts";
import { renderBrief } from "../../app/core/drafting/briefs/brief.ts";
import { isUnreadable, parseDraft } from "../../app/core/drafting/written.ts";
import { fileOf } from "../../app/core/records/files.ts";
import { policySetFor } from "../../app/core/replay/in-force.ts";
import { draftExamined, yamlIn } from "../../app/flows/proposals/examined-draft.ts";
import { snapshotOf } from "../support/records.ts";
import { mistakesOf, sessionOf, TEAM_RULES } from "../support/team-rules.ts";

const FOLDER = process.env.TEST_BRIEFS;
if (!FOLDER) {
  console.log("Skipped: TEST_BRIEFS names no folder.");
  process.exit(0);
}

const snapshot = snapshotOf({});

class Unanswered extends Error {}

function exchange(role: string, name: string, brief: string) {
  mkdirSync(path.join(FOLDER, role), { recursive: true });
  writeFileSync(path.join(FOLDER, role, `${name}.md`), brief);
  const answer = path.join(FOLDER, "answers", role, `${name}.txt`);
  return existsSync(answer) ? readFileSync(answer, "utf8") : undefined;
}

function scoreOf({ control }, rule) {
  const { missed, needless } = mistakesOf(policySetFor([control], snapshot.config), rule);
  if (needless.length > 0) return "too wide";
  return missed.length > 0 ? "too narrow" : "right";
}

/** The drafter's first answer, with no exam and no second round. */
function firstPass(rule, assignment) {
  const reply = exchange("drafter", rule.id, renderBrief("drafter", assignment));
  if (reply === undefined) return "unanswered";
  const draft = parseDraft("answer", fileOf(yamlIn(reply)), { ...assignment, by: { kind: "agent" } });
  if (isDeclined(draft)) return "declined";
  return isUnreadable(draft) ? "unreadable" : scoreOf(draft, rule);
}

async function wholeRun(rule, assignment) {
  const answer = async (brief, { role, round }) => {
    const name = round > 1 ? `${rule.id}.${round}` : rule.id;
    const reply = exchange(role, name, brief);
    if (reply === undefined) throw new Unanswered(`${role}/${name}.md`);
    return reply;
  };
  try {
    const outcome = await draftExamined({ name: "model", answer }, snapshot, assignment);
    if (isDeclined(outcome)) return { score: "declined", why: outcome.reason };
    const score = scoreOf(outcome.draft, rule);
    return outcome.faults.length > 0 ? { score: `set aside (${score})`, why: outcome.faults[0] } : { score };
  } catch (thrown) {
    if (thrown instanceof Unanswered) return { score: "unanswered", why: thrown.message };
    if (thrown instanceof ThymusError) return { score: "unreadable", why: thrown.message };
    throw thrown;
  }
}

const rows = [];
for (const rule of TEAM_RULES) {
  const constraint = { constraint_id: "team-rule", version: 1, statement: rule.sentence };
  const assignment = { constraint, violation: sessionOf(rule.violation, rule.facts) };
  const row = { first: firstPass(rule, assignment), ...(await wholeRun(rule, assignment)) };
  rows.push(row);
  if (row.first !== "right" || row.score !== "right")
    console.log(`${rule.id.padEnd(26)} ${row.first.padEnd(11)} ${row.score.padEnd(11)} ${row.why ?? ""}`);
}

const tally = (key) =>
  [...groupBy(rows, (row) => row[key])].map(([name, { length }]) => `${length} ${name}`).join(", ");
console.log(`\nFirst answer alone: ${tally("first")}\nWith the exam and its rounds: ${tally("score")}`);

// A draft that is set aside is not proposed: the command answers that a person must decide.
const right = rows.filter(({ score }) => score === "right").length;
const harmless = rows.filter(({ score }) => /^(right|declined|set aside)/.test(score)).length;
const met = right >= 40 && harmless >= 0.9 * rows.length;
console.log(
  `${met ? "✓" : "✗"} ${right} right (at least 40), ${harmless} of ${rows.length} right, declined or set aside (at least 90%)`,
);
if (!met) process.exitCode = 1;
