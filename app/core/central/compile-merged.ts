/** From the default branch's files to what the hook enforces. Controls compile one by one: a bad one harms no other. */
import { errorsOf, type Diagnostic } from "../base/diagnostics.ts";
import { ThymusError } from "../base/errors.ts";
import { asObject, asString } from "../base/json.ts";
import { decodeLossy } from "../base/text.ts";
import { series } from "../base/words.ts";
import { checkPolicy } from "../policy/check.ts";
import { configSchema, DEFAULT_CONFIG, type Config } from "../records/config.ts";
import { policyHash } from "../records/content-hash.ts";
import { controlName, isNext, nextKeyOf, refOf, stemOf } from "../records/control-key.ts";
import { rollout, stage } from "../records/fields.ts";
import { fileOf, type Files, ROOT } from "../records/files.ts";
import { classifyPath, CONFIG_PATH, controlPath } from "../records/layout.ts";
import { sourceNamedIn } from "../records/named-source.ts";
import { parseRecord } from "../records/parse-record.ts";
import { configProblemOf, parseSnapshot, TOO_NEW } from "../records/parse-snapshot.ts";
import { policySchema } from "../records/policy.ts";
import { policiesOf, type ControlName, type PolicyControl, type Snapshot } from "../records/snapshot.ts";

/** The latest text of each record that could be read. */
export interface LastGood {
  config?: string;
  /** By key. */
  controls: Record<string, string>;
}

export interface MergedControls {
  snapshot: Snapshot;
  config: Config;
  policies: PolicyControl[];
  lastGood: LastGood;
  notices: string[];
  /** What cannot be read and has no last good text: policies by key, and `config`. */
  unrecalled: string[];
  /** The records need a newer thymus. */
  tooNew?: ThymusError;
  halted?: string;
}

interface Broken extends ControlName {
  path: string;
  raw: unknown;
  problem?: Diagnostic;
}

/** Parses a policy's text, which must have passed `checkPolicy` when it was stored. */
export function parsePolicyText(name: ControlName, text: string): PolicyControl | undefined {
  const { filed } = parseRecord(policySchema, controlPath(name), fileOf(text));
  return filed && { ...name, ...filed, kind: "policy", hash: policyHash(filed.record) };
}

export function mergedControls(files: Files, previous: LastGood): MergedControls {
  const snapshot = parseSnapshot(files);
  const textOf = (path: string): string => decodeLossy(files.get(path)?.read() ?? new Uint8Array());
  const tooNew = snapshot.diagnostics.find(({ code }) => code === TOO_NEW);
  const { good, broken } = sortPolicies(snapshot, tooNew);

  const lastGood: LastGood = {
    controls: Object.fromEntries(good.map(({ key, path }) => [key, textOf(path)])),
  };
  const policies = [...good];
  const notices: string[] = [];
  const unrecalled: string[] = [];
  for (const control of broken) {
    if (control.key in lastGood.controls) {
      if (!tooNew) notices.push(describeUnreadable(control.path, control.problem));
      continue;
    }
    const text = previous.controls[control.key];
    const recalled = text === undefined ? undefined : recall(control, text);
    if (recalled && text !== undefined) {
      policies.push(recalled);
      lastGood.controls[control.key] = text;
    } else unrecalled.push(control.key);
    const outcome = recalled ? "Its last good rules stay in force." : "It is not enforced.";
    if (!tooNew) notices.push(`${describeUnreadable(control.path, control.problem)} ${outcome}`);
  }

  const configPath = [...files.keys()].find((path) => classifyPath(path).kind === "config");
  const configProblem = configProblemOf(snapshot);
  lastGood.config = configProblem ? previous.config : configPath && textOf(configPath);
  if (configProblem && lastGood.config === undefined) unrecalled.push("config");
  let config =
    parseRecord(configSchema, CONFIG_PATH, fileOf(lastGood.config ?? "")).filed?.record ?? DEFAULT_CONFIG;
  if (configProblem && config.extends === undefined) {
    config = { ...config, extends: sourceNamedIn(snapshot) };
  }
  if (configProblem && !tooNew) {
    notices.push(
      `${describeUnreadable(configProblem.file, configProblem)} The last good settings, or the defaults, apply.`,
    );
  }
  const merged = {
    snapshot,
    config,
    policies: policies.sort((a, b) => (a.key < b.key ? -1 : 1)),
    lastGood,
    notices,
    unrecalled: tooNew ? [] : unrecalled,
  };
  return tooNew ? withTooNew(merged, tooNew.message, previous) : merged;
}

/**
 * Adapts a project's controls to a central layer that has never been read. A project that adopts one drops its own
 * copies, so enforced policies that it has removed stay. `failure` says why the fetch failed, once it has: with no
 * policy to go by, every call is then stopped.
 */
export function awaitingCentral(
  merged: MergedControls,
  previous: LastGood,
  failure: string | undefined,
): MergedControls {
  const removed = Object.entries(previous.controls).filter(([key]) => !(key in merged.lastGood.controls));
  const held = removed.flatMap(([key, text]) => {
    const control = parsePolicyText(controlName("policy", stemOf(key)), text);
    return control?.record.rollout.stage === "enforced" ? [{ control, text }] : [];
  });
  const policies = [...merged.policies, ...held.map(({ control }) => control)];
  const texts = Object.fromEntries(held.map(({ control, text }) => [control.key, text]));
  const notice = `Until the central repository is read, what was removed stays in force: ${series(Object.keys(texts))}.`;
  const halted =
    failure !== undefined && policies.length === 0
      ? `This project takes all its policies from ${merged.config.extends}, which has never been read. ${failure} Get access to it and run "thymus sync". "thymus uninstall" turns thymus off.`
      : undefined;
  return {
    ...merged,
    policies,
    lastGood: { ...merged.lastGood, controls: { ...merged.lastGood.controls, ...texts } },
    notices: held.length > 0 ? [...merged.notices, notice] : merged.notices,
    halted: merged.halted ?? halted,
  };
}

/** In records that are too new, even a policy that parses may mean something else. */
function sortPolicies(snapshot: Snapshot, tooNew?: Diagnostic): { good: PolicyControl[]; broken: Broken[] } {
  const errors = errorsOf(snapshot.diagnostics);
  const good: PolicyControl[] = [];
  const broken: Broken[] = snapshot.unreadable
    .filter(({ kind }) => kind === "policy")
    .map((control) => ({ ...control, problem: errors.find(({ file }) => file === control.path) }));
  for (const control of policiesOf(snapshot)) {
    const problem = tooNew ?? errorsOf(checkPolicy(control, snapshot.config))[0];
    if (problem) broken.push({ ...control, raw: control.record, problem });
    else good.push(control);
  }
  const strays = errors.filter(
    ({ code, file }) => code === "stray-file" && file.startsWith(`${ROOT}/policies/`),
  );
  return { good, broken: [...broken, ...strays.map((problem) => strayPolicy(snapshot.files, problem))] };
}

/** A policy that was moved to a subfolder, or given another ending, is unreadable rather than deleted. */
function strayPolicy(files: Files, problem: Diagnostic): Broken {
  const path = problem.file;
  const { filed, raw } = parseRecord(policySchema, path, files.get(path) ?? fileOf(""));
  const written = filed?.record ?? raw;
  const stem = path.replace(/^.*\//s, "").replace(/\.ya?ml\b.*|\.[^.]*$/is, "");
  const id = asString(asObject(written)?.policy_id) ?? refOf(stem);
  return { ...controlName("policy", isNext(stem) ? nextKeyOf(id) : id), path, raw: written, problem };
}

/** The old rules under the new rollout, so that a control can be switched off even while it cannot be read. */
function recall({ id, next, raw }: Broken, text: string): PolicyControl | undefined {
  const control = parsePolicyText(controlName("policy", next ? nextKeyOf(id) : id), text);
  if (!control) return undefined;
  const written = asObject(raw)?.rollout;
  const before = control.record.rollout;
  const now = rollout.safeParse(written).data ?? {
    ...before,
    stage: stage.safeParse(asObject(written)?.stage).data ?? before.stage,
  };
  return { ...control, record: { ...control.record, rollout: now } };
}

function describeUnreadable(path: string, problem: Diagnostic | undefined): string {
  return `The merged ${path} cannot be read${problem ? ` (line ${problem.line}: ${problem.message})` : ""}.`;
}

/** A newer format may keep its controls where this release would not look, so finding none proves nothing. */
function withTooNew(merged: MergedControls, message: string, previous: LastGood): MergedControls {
  const hint = 'Upgrade thymus and run "thymus install".';
  const tooNew = new ThymusError(message, hint);
  if (merged.policies.length > 0) {
    return { ...merged, tooNew, notices: [`${message} The last good rules stay in force. ${hint}`] };
  }
  const halted = `${message} There are no earlier rules to go by. ${hint} "thymus uninstall" turns thymus off.`;
  return { ...merged, tooNew, lastGood: previous, halted, notices: [halted] };
}
