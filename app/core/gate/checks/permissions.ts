import { startOf } from "../../base/diagnostics.ts";
import type { Result } from "../../base/result.ts";
import { addDays, dayOf } from "../../base/time.ts";
import { count, excerpt, series, shellQuote } from "../../base/words.ts";
import { newBehaviour, predecessorOf, type ControlChange } from "../../changes/changes.ts";
import { isEnabled, versionsOf } from "../../records/control-state.ts";
import { isRegular } from "../../changes/merge.ts";
import { widePermissions, widerPermissions, widerScope } from "../../changes/permissions.ts";
import type { SkillControl } from "../../records/snapshot.ts";
import { excessesOf, readRuns } from "../../replay/skill-tests.ts";
import { pathIn, SKILL_FILE } from "../../skills/folder.ts";
import { skillTextOf, tokensIn } from "../../skills/front-matter.ts";
import { grantsOf } from "../../skills/grants.ts";
import { unmetWants, wantsOf } from "../../skills/least-privilege.ts";
import { describeOrigin } from "../../skills/origin.ts";
import { limitsOf } from "../../skills/permissions.ts";
import { CONCERNS } from "../../skills/review/concern.ts";
import { listed } from "../../skills/triggers.ts";
import { approvedSkillFindings } from "../central-skills.ts";
import { check, held, preexisting, noted, passedWithNote, refused } from "../findings.ts";
import type { Proposal } from "../gate-input.ts";
import { agentUnitsOf, type Raised } from "../skill-review.ts";

const MAX_CONCERNS = 500;
const MAX_DAYS_OF_WIDE_SKILL = 366;

export function checkPermissions(proposal: Proposal): Result {
  const findings = proposal.changes.controls.flatMap((change) =>
    versionsOf(change.after).flatMap((skill) => {
      if (skill.kind !== "skill") return [];
      const isNew = newBehaviour(change).includes(skill);
      return [
        nameWider(change, skill),
        ...judgeRuns(change, skill, proposal),
        ...judgeCohort(change, skill),
        ...judgeEnabling(change, skill, proposal),
        ...(isNew || (isEnabled(skill) && !versionsOf(change.before).some(isEnabled))
          ? nameDenied(skill, proposal)
          : []),
        ...(isNew ? judgeContent(change, skill, proposal) : []),
      ];
    }),
  );
  const { concerns } = proposal;
  const all = [
    ...concerns.slice(0, MAX_CONCERNS).map(nameConcern),
    ...judgeUngoverned(proposal),
    ...approvedSkillFindings(proposal),
    ...findings,
  ];
  const passed = concerns.length > 0 ? `${count(concerns.length, "finding")} for the reviewer.` : undefined;
  return check("permissions", all, { passed, idle: "No skill, hook or server is added." });
}

function nameConcern({ code, at, subject, phrase, quote }: Raised): Result {
  return passedWithNote({
    code,
    at,
    quote,
    reason: `${subject} ${phrase}.`,
    hint: CONCERNS[code],
  });
}

/** A skill in an agent's own folder has no limits, tests, expiry or way back. Removing one is always allowed. */
function judgeUngoverned({ base, head, changes }: Proposal): Result[] {
  const brought = { ...changes, files: changes.files.filter(({ how }) => how !== "removed") };
  return agentUnitsOf(brought)
    .filter(({ unit }) => /\/skills(\/[^/]+)?$/i.test(unit))
    .flatMap(({ unit }) => {
      const text = `${unit}/${SKILL_FILE}`;
      const file = head.files.has(text)
        ? text
        : brought.files.find(({ path }) => `${path}/`.startsWith(`${unit}/`))?.path;
      // A loose file, such as a README, is no skill.
      if (file === undefined || isRegular(head.files.get(unit))) return [];
      const problem = {
        code: "ungoverned",
        at: startOf(file),
        hint: `To govern it, run "thymus skill import ${shellQuote(unit)}".`,
      } as const;
      return base.config.skills.ungoverned === "refuse"
        ? refused({ ...problem, reason: `${unit} is outside .thymus/skills, which config refuses.` })
        : passedWithNote({
            ...problem,
            reason: `${unit} loads for everyone, with no limit on its tools. Read all of its text: these checks are no proof against prompt injection.`,
          });
    });
}

/** A skill with wide permissions is not enabled untested, or for good. What the base has enabled may stay as it is. */
function* judgeEnabling(
  { before }: ControlChange,
  skill: SkillControl,
  { base, now }: Proposal,
): Generator<Result> {
  const wide = widePermissions(skill, base.config).map(({ phrase }) => phrase);
  const { expires_at: expiry } = skill.record;
  if (!isEnabled(skill) || wide.length === 0) return;
  const same = versionsOf(before).find((old) => old.hash === skill.hash && isEnabled(old));
  if (!same && listed(skill).triggers.length + readRuns(skill, base.config).runs.length === 0) {
    yield refused({
      code: "untested",
      at: skill.locate("tests"),
      reason: `${skill.key} ${series(wide)}, so it needs a test before it is enabled.`,
      hint: 'Write "should_select" or "runs" in its tests/basic.yaml, and "tests: [basic]" in skill.yaml.',
    });
  }
  const latest = addDays(dayOf(now), MAX_DAYS_OF_WIDE_SKILL);
  if (expiry > latest && expiry > (same?.record.expires_at ?? "")) {
    yield refused({
      code: "far-expiry",
      at: skill.locate("expires_at"),
      reason: `${skill.key} ${series(wide)}, so it must expire within a year.`,
      hint: `Write "expires_at: ${latest}", or an earlier day.`,
    });
  }
}

/** Naming is the point: a wider permission is for a security owner to refuse, under `approvals`. */
function nameWider(change: ControlChange, skill: SkillControl): Result {
  const predecessor = predecessorOf(change, skill);
  const before = predecessor?.kind === "skill" ? predecessor.record : undefined;
  const wider = [
    ...widerPermissions(before, skill.record),
    ...(before ? widerScope(before, skill.record) : []),
  ];
  const [first] = wider;
  if (!first) return held("no-wider", `${skill.key} gains no permission.`);
  return passedWithNote({
    code: "wider",
    at: skill.locate(...first.field),
    reason: `${skill.key} ${before ? "now " : ""}${series(wider.map(({ phrase }) => phrase))}.`,
    hint: "Check that it needs this.",
  });
}

function judgeRuns({ before }: ControlChange, skill: SkillControl, { base }: Proposal): Result[] {
  const { config } = base;
  const { runs } = readRuns(skill, config);
  const excesses = excessesOf(skill, runs, config);
  if (excesses.length === 0) {
    const reason = `${count(runs.length, "recorded run fits", "recorded runs fit")} its permissions.`;
    return runs.length > 0 ? [held("runs-fit", reason)] : [];
  }
  const same = versionsOf(before).find(({ hash }) => hash === skill.hash);
  const known = same?.kind === "skill" ? excessesOf(same, readRuns(same, config).runs, config) : [];
  return excesses.map((excess) =>
    (known.some(({ quote }) => quote === excess.quote) ? preexisting : refused)({
      code: "run-exceeds",
      ...excess,
    }),
  );
}

/** A machine holds one version. Sessions of other models would be refused the next one, and lose the live one too. */
function judgeCohort({ before, after }: ControlChange, skill: SkillControl): Result[] {
  const models = skill.record.rollout.scope?.models;
  const live = versionsOf(after).find(({ next }) => !next);
  if (!skill.next || !models || !live || !isEnabled(live) || !isEnabled(skill)) return [];
  const liveModels = live.record.rollout.scope?.models ?? ["*"];
  if (liveModels.every((model) => models.includes(model))) return [];
  const isKnown = versionsOf(before).some(
    (old) => old.next && isEnabled(old) && old.record.rollout.scope?.models,
  );
  return [
    (isKnown ? preexisting : refused)({
      code: "cohort-by-model",
      at: skill.locate("rollout", "scope", "models"),
      reason: `On a machine that gets ${skill.key}, sessions of other models would have no version of the skill.`,
      hint: 'Choose the cohort by "percent", "users" or "workspaces".',
    }),
  ];
}

function* judgeContent(change: ControlChange, skill: SkillControl, proposal: Proposal): Generator<Result> {
  if (isEnabled(skill) && isFromAgent(change, skill, proposal)) {
    yield refused({
      code: "agent-enabled",
      at: skill.locate("rollout", "stage"),
      reason: `An agent proposed ${skill.key}, so it can only be merged disabled.`,
      hint: `Write "stage: disabled". Once it is merged, a person can run "thymus promote ${skill.ref}". If a person wrote this version, say so in "proposed_by".`,
    });
  }
  for (const { entry, at, lacks } of grantsOf(skill, proposal.base.config)) {
    if (!lacks) continue;
    yield refused({
      code: "grant-exceeds",
      at,
      reason: `${skill.key} waives the agent's prompt for ${entry}, but its permissions leave out ${lacks}.`,
      hint: 'Take it out of "allowed-tools", or add it to the permissions.',
    });
  }
  const origin = describeOrigin(skill);
  if (origin) yield held("origin", `By its record, ${skill.key} ${origin}.`);
  const text = skillTextOf(skill);
  if (!text) return;
  const [always, onUse] = [text.name + text.description, text.body].map((each) =>
    count(tokensIn(each), "token"),
  );
  yield passedWithNote({
    code: "read-it",
    at: startOf(text.path),
    reason: `${skill.key} adds about ${always} to every session and ${onUse} to each use. These checks are no proof against prompt injection.`,
    hint: "Read all of its text, in the raw view.",
  });
}

/** Says what the skill's text asks for and the hook would deny. That it edits files is a guess, and is left out. */
function nameDenied(skill: SkillControl, { base: { config } }: Proposal): Result[] {
  const unmet = unmetWants(wantsOf(skill.files, config), limitsOf(skill, config).permissions).filter(
    ({ what }) => what !== "write_file" && what !== "edit_file",
  );
  return unmet.slice(0, 1).map(({ file, line, quote }) =>
    noted({
      code: "cannot-work",
      at: { file: pathIn(skill, file), line, column: 1 },
      reason: `${skill.key} calls for ${series(unmet.map(({ what }) => what))}, which its permissions deny.`,
      quote: excerpt(quote),
      hint: "Add what it needs to the permissions and seal it, or take the step out of its text.",
    }),
  );
}

/** By the skill's own word, or by that of a fix which this change adds to an incident. */
function isFromAgent({ ref }: ControlChange, skill: SkillControl, { changes }: Proposal): boolean {
  const fixes = changes.incidents.flatMap(
    ({ before, after }) => after?.record.fixes.slice(before?.record.fixes.length ?? 0) ?? [],
  );
  const credits = [skill.record, ...fixes.filter(({ control }) => control === ref)];
  return credits.some(({ proposed_by }) => proposed_by?.kind === "agent");
}
