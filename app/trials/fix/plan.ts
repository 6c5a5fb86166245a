/** A trial with everything that it depends on read into memory, so that nothing can change it once it starts. */
import { statSync } from "node:fs";
import path from "node:path";
import { type Diagnostic, error, errorsOf, type Location } from "../../core/base/diagnostics.ts";
import { digestOf } from "../../core/base/digest.ts";
import { seededRandom, shuffled } from "../../core/base/random.ts";
import { didYouMean } from "../../core/base/suggest.ts";
import { type Arm, ARMS } from "../../core/evidence/trial.ts";
import { checkPolicy } from "../../core/policy/check.ts";
import type { PolicySet } from "../../core/policy/policy-set.ts";
import { candidateOf } from "../../core/records/control-state.ts";
import type { Files } from "../../core/records/files.ts";
import type { Control, Filed, PolicyControl, Snapshot } from "../../core/records/snapshot.ts";
import { policyOfRules } from "../../core/records/unfiled-policy.ts";
import { policySetFor } from "../../core/replay/in-force.ts";
import { heldInMemory, readWorkingTree } from "../../git/working-tree.ts";
import { isWithin } from "../../machine/trace-files.ts";
import { agentFileDigests, invalidTrial, loadTrialFile } from "../runner/trial-file.ts";
import { recordsEnforcing } from "./records.ts";
import { type FixTrial, fixTrialSchema } from "./schema.ts";

export interface TrialStage {
  add: Files;
  remove: string[];
  prompt: string;
  check: string;
  constraintCheck: string | undefined;
}

export interface PlannedRun {
  id: string;
  arm: Arm;
  /** The first adds the fixture. */
  stages: TrialStage[];
}

export interface TrialPlan {
  trial: FixTrial;
  digest: string;
  checks: Files;
  checksDigest: string;
  /** A skill's scope may name it. */
  workspaceName: string;
  /** Absent for a model route. `records` is a `.thymus/` that enforces this control alone. */
  control?: Control & { records: Files };
  /** What the trial says is wrong, apart from what the control says. */
  forbidden: PolicySet;
  /** Both, so that redaction keeps what either needs. */
  judged: PolicySet;
  runs: PlannedRun[];
}

export function loadFixPlan(
  file: string,
  { root, snapshot }: { root: string; snapshot: Snapshot },
): TrialPlan {
  const filed = loadTrialFile(fixTrialSchema, file);
  const { record: trial } = filed;
  const problems: Diagnostic[] = [];
  const refuse = (...problem: Parameters<typeof error>): void => void problems.push(error(...problem));
  const folderOf = (name: string): string => path.resolve(path.dirname(file), name);

  const freeze = (name: string | undefined, at: Location): Files => {
    if (name === undefined) return new Map();
    if (statSync(folderOf(name), { throwIfNoEntry: false })?.isDirectory())
      return heldInMemory(readWorkingTree(folderOf(name), ["."]));
    refuse(at, "unresolved-reference", `There is no folder ${name}.`, "Name it from the trial's file.");
    return new Map();
  };
  const freezeForAgent = (name: string | undefined, at: Location): Files => {
    const hidden = [path.resolve(file), ...(trial.checks ? [folderOf(trial.checks)] : [])];
    if (name && hidden.some((each) => isWithin(folderOf(name), each) || isWithin(each, folderOf(name)))) {
      const message = `The agent would get the checks with ${name}.`;
      refuse(at, "checks-exposed", message, "Keep the trial's file and checks beside it, not in it.");
      return new Map();
    }
    return freeze(name, at);
  };

  const checks = freeze(trial.checks, filed.locate("checks"));
  const tasks = trial.tasks.map(({ id, fixture, then, ...first }, index) => ({
    id,
    stages: [{ ...first, add: fixture, remove: [] }, ...then].map((stage, n): TrialStage => ({
      add: freezeForAgent(
        stage.add,
        filed.locate("tasks", index, ...(n === 0 ? ["fixture"] : ["then", n - 1, "add"])),
      ),
      remove: stage.remove,
      prompt: stage.prompt,
      check: stage.check,
      constraintCheck: stage.constraint_check ?? trial.constraint_check,
    })),
  }));

  const control = trial.fix.control === undefined ? undefined : candidateOf(snapshot, trial.fix.control);
  if (trial.fix.control !== undefined && !control) {
    const hint = didYouMean(
      trial.fix.control,
      [...snapshot.controls.keys()],
      "Name a control of this working tree.",
    );
    refuse(filed.locate("fix", "control"), "unresolved-reference", `There is no ${trial.fix.control}.`, hint);
  }
  const forbidden = forbiddenAsPolicy(filed);
  problems.push(...errorsOf(checkPolicy(forbidden, snapshot.config)));
  if (problems.length > 0) throw invalidTrial(problems);

  const inputs = tasks.map(({ stages }) => stages.map(({ add }) => digestOfFiles(add)));
  const { programs, tools } = snapshot.config;
  const agent = agentFileDigests(trial, file);
  const checksDigest = digestOfFiles(checks);
  return {
    trial,
    digest: digestOf({ trial, agent, inputs, checksDigest, control: control?.hash, programs, tools }),
    checks,
    checksDigest,
    workspaceName: path.basename(root),
    control: control && { ...control, records: recordsEnforcing(control, snapshot) },
    forbidden: policySetFor([forbidden], snapshot.config),
    judged: policySetFor(control ? [forbidden, control] : [forbidden], snapshot.config),
    runs: planRuns(tasks, trial),
  };
}

/** Shuffled across arms, so that a model or a machine that drifts during the trial favours none. */
function planRuns(tasks: { id: string; stages: TrialStage[] }[], { repeats, seed }: FixTrial): PlannedRun[] {
  const runs = tasks.flatMap(({ id, stages }) =>
    ARMS.flatMap((arm) =>
      Array.from({ length: repeats }, (_, n) => ({ id: `${id}.${arm}.${n + 1}`, arm, stages })),
    ),
  );
  return shuffled(runs, seededRandom(seed));
}

function forbiddenAsPolicy(filed: Filed<FixTrial>): PolicyControl {
  const control = policyOfRules("trial.forbidden", filed.record.forbidden);
  if (!control) throw new Error("The trial's schema let through a rule that a policy's refuses.");
  return { ...control, path: filed.path, locate: (_rules, ...field) => filed.locate("forbidden", ...field) };
}

function digestOfFiles(files: Files): string {
  return digestOf([...files].map(([name, { mode, oid }]) => [name, mode, oid]));
}
