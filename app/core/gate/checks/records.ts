import gt from "semver/functions/gt.js";
import { errorsOf, startOf, type Diagnostic } from "../../base/diagnostics.ts";
import { blocks, result, type Result } from "../../base/result.ts";
import { count } from "../../base/words.ts";
import type { ControlChange, FileChange } from "../../changes/changes.ts";
import { stateIn, stateOf, versionsOf } from "../../records/control-state.ts";
import { isRegular } from "../../changes/merge.ts";
import { TOO_NEW } from "../../records/parse-snapshot.ts";
import { readCorpus } from "../../replay/corpus.ts";
import { validateSnapshot } from "../../replay/validate.ts";
import { invisibleIn, readableText } from "../../skills/content.ts";
import { lockout } from "../approvals/lockout.ts";
import { centralFindings } from "../central.ts";
import { codeownersOf } from "../codeowners.ts";
import { check, held, preexisting, noted, refused, unproven, type Problem } from "../findings.ts";
import type { Proposal } from "../gate-input.ts";
import { pauseFindings } from "../pauses.ts";
import { addedSecrets, rewrittenEvidence } from "../redaction.ts";
import { isGovernedLink } from "../skill-review.ts";
import { unreadableConfig } from "../upgrade-first.ts";

/** The kinds of file that can make records readable again when they are too new for the gate. */
const UPGRADE: FileChange["kind"][] = ["config", "automation", "note"];

export function checkRecords(proposal: Proposal): Result {
  const { base, changes, rollback } = proposal;
  const tooNew = base.diagnostics.find(({ code }) => code === TOO_NEW);
  if (tooNew && !changes.files.every(({ kind }) => UPGRADE.includes(kind))) {
    const hint = `Upgrade the thymus that runs the gate. For the Actions, merge what "thymus init --upgrade" writes to .github/ by itself. If config asks for too much, correct it in a change of its own.`;
    return result("records", "error", tooNew.message, { hint, diagnostics: [tooNew] });
  }
  const findings = [
    ...unmergeable(proposal),
    ...links(proposal),
    ...invalidRecords(proposal),
    ...invisibleText(proposal),
    ...addedSecrets(proposal),
    ...rewrittenEvidence(proposal),
    ...unknownControls(proposal),
    ...(rollback.proven ? [] : changes.controls.flatMap((change) => controlVersions(change, proposal))),
    ...(rollback.proven ? [] : constraintVersions(proposal)),
    ...skippedOwners(proposal),
    ...lockout(proposal),
    ...unreadableConfig(proposal),
    ...centralFindings(proposal),
    ...pauseFindings(proposal),
  ];
  const valid = held("valid", `${count(changes.files.length, "changed file")}, with no new problem.`);
  return check("records", findings.some(({ status }) => blocks(status)) ? findings : [...findings, valid], {
    idle: valid.reason,
  });
}

function unmergeable({ conflicts = [], ambiguous = [], head }: Proposal): Result[] {
  return conflicts.map((path) =>
    ambiguous.includes(path)
      ? unproven({
          code: "merge-bases",
          at: startOf(path),
          reason: `This branch and its base have several merge bases, which differ on ${path}. Merging may ${head.files.has(path) ? "change" : "delete"} it, whatever the diff shows.`,
          hint: 'Merge the base branch into this one ("Update branch"). The diff then shows what would really change.',
        })
      : refused({
          code: "conflict",
          at: startOf(path),
          reason: `${path} has also changed on the base branch, and the two changes conflict.`,
          hint: "Rebase on the base branch, or merge it in.",
        }),
  );
}

function linkPaths({ changes, head }: Proposal): string[] {
  return changes.files
    .filter(({ path, how }) => how !== "removed" && !isRegular(head.files.get(path)))
    .filter(({ path }) => !isGovernedLink(path, head.files.get(path)))
    .map(({ path }) => path);
}

function links(proposal: Proposal): Result[] {
  return linkPaths(proposal).map((path) =>
    refused({
      code: "not-a-file",
      at: startOf(path),
      reason: `${path} is a symbolic link or a submodule, so what it holds could change without review.`,
      hint: "Commit the files themselves.",
    }),
  );
}

function invalidRecords(proposal: Proposal): Result[] {
  const { base, head, changes } = proposal;
  const changed = new Set(changes.files.map(({ path }) => path));
  const linked = new Set(linkPaths(proposal));
  const found = [...validateSnapshot(head), ...unreadableCorpus(proposal)].filter(
    ({ file, severity }) => !linked.has(file) && (severity === "error" || changed.has(file)),
  );
  if (found.length === 0) return [];
  // Lines move, so a problem is known by its file and words. Each of the base's excuses one of the head's.
  const keyOf = ({ file, code, message }: Diagnostic): string => JSON.stringify([file, code, message]);
  const known = validateSnapshot(base).map(keyOf);
  return found.map((diagnostic) => {
    const problem = problemOf(diagnostic);
    if (diagnostic.severity === "warning") return noted(problem);
    const index = known.indexOf(keyOf(diagnostic));
    if (index < 0) return refused(problem);
    known.splice(index, 1);
    return preexisting(problem);
  });
}

/** A problem in a record keeps the code that `thymus validate` gives it. */
function problemOf(diagnostic: Diagnostic): Problem {
  const { code, message: reason, hint } = diagnostic;
  return { code: code as Problem["code"], at: diagnostic, reason, hint };
}

/** Governed skills have this checked as records. */
function invisibleText({ changes, head }: Proposal): Result[] {
  return changes.files.flatMap(({ path, kind }) => {
    const file = head.files.get(path);
    const text = kind.startsWith("agent-") && isRegular(file) ? readableText(path, file) : undefined;
    return [...invisibleIn(path, text ?? "")].map((each) => refused(problemOf(each)));
  });
}

/** Nothing else reads a corpus file before it is merged. */
function* unreadableCorpus({ head, changes }: Proposal): Generator<Diagnostic> {
  const corpus = changes.files
    .filter(({ kind, how }) => kind === "corpus" && how !== "removed")
    .map(({ path }) => path);
  for (const { diagnostics } of readCorpus({ files: head.files, corpus })) yield* errorsOf(diagnostics);
}

function* unknownControls({ base, head, changes, history }: Proposal): Generator<Result> {
  const exists = (ref: string): boolean =>
    history.formerControls.includes(ref) ||
    [stateOf(base, ref), stateOf(head, ref)].some(
      (state) => versionsOf(state).length + state.unreadable.length > 0,
    );
  for (const { before, after } of changes.incidents) {
    for (const [index, { control }] of after?.record.fixes.entries() ?? []) {
      if (!after || control === undefined || exists(control)) continue;
      if (before?.record.fixes.some((fix) => fix.control === control)) continue;
      yield refused({
        code: "unresolved-reference",
        at: after.locate("fixes", index, "control"),
        reason: `There is no ${control}, and the base branch never had one.`,
        hint: 'Add the control in this change, or correct the name. In a shallow clone, run "git fetch --unshallow".',
      });
    }
  }
}

function controlVersions({ ref, before, after }: ControlChange, { history }: Proposal): Result[] {
  return versionsOf(after).flatMap((control) => {
    const { version } = control.record;
    const problem = (reason: string, hint: string): Problem => ({
      code: "version",
      at: control.locate("version"),
      reason,
      hint,
    });
    const same = versionsOf(before).find(({ hash }) => hash === control.hash);
    if (same) {
      const reason = `${control.key} falls from version ${same.record.version} to ${version}.`;
      const hint = `Keep it at ${same.record.version}.`;
      return gt(same.record.version, version) ? [refused(problem(reason, hint))] : [];
    }
    const replaced = control.next ? [...versionsOf(before), after.live] : [before.live];
    const highest = replaced
      .flatMap((each) => each?.record.version ?? [])
      .reduce<string | undefined>((a, b) => (a !== undefined && gt(a, b) ? a : b), undefined);
    if (highest !== undefined && !gt(version, highest)) {
      const reason = `${control.key} changes its behaviour, but ${version} is not above ${highest}.`;
      return [refused(problem(reason, `Raise "version" above ${highest}.`))];
    }
    const reused = history.controls
      .get(ref)
      ?.changes.flatMap((change) => versionsOf(stateIn(change.before, ref)))
      .some((past) => past.record.version === version && past.hash !== control.hash);
    const reason = `${ref} had a version ${version} before, which behaved differently.`;
    return reused ? [noted(problem(reason, "A new number keeps the logs unambiguous."))] : [];
  });
}

function* constraintVersions({ changes }: Proposal): Generator<Result> {
  for (const { id, before, after } of changes.constraints) {
    if (!before || !after) continue;
    const reworded = before.record.statement !== after.record.statement;
    const least = before.record.version + (reworded ? 1 : 0);
    if (after.record.version >= least) continue;
    yield refused({
      code: "version",
      at: after.locate("version"),
      reason: reworded
        ? `Constraint ${id} has a new statement but no higher version.`
        : `The version of constraint ${id} falls.`,
      hint: `Write "version: ${least}".`,
    });
  }
}

function skippedOwners({ changes, head }: Proposal): Result[] {
  if (!changes.files.some(({ kind }) => kind === "codeowners")) return [];
  const { path = "", invalid } = codeownersOf(head.files);
  return invalid.map(({ line, reason }) =>
    noted({
      code: "codeowners",
      at: { file: path, line, column: 1 },
      reason: `GitHub skips line ${line} of ${path}: ${reason}.`,
      hint: "Correct the line or remove it.",
    }),
  );
}
