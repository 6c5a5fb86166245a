/** Policies compiled in memory, and calls to judge by them. */
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { errorsOf } from "../../app/core/base/diagnostics.ts";
import { type Call, type Place, TEST_PLACE } from "../../app/core/effects/call.ts";
import { checkPolicy } from "../../app/core/policy/check.ts";
import { compilePolicy } from "../../app/core/policy/compile.ts";
import { decide, type Circumstances } from "../../app/core/policy/decide.ts";
import { ENGINES } from "../../app/core/policy/engines.ts";
import { decideGathering } from "../../app/core/policy/gather.ts";
import { startHistory } from "../../app/core/policy/history.ts";
import { createPolicySet, type PolicySet } from "../../app/core/policy/policy-set.ts";
import { policiesOf, type Snapshot } from "../../app/core/records/snapshot.ts";
import { aPolicy, snapshotOf } from "./records.ts";
import { CHECKOUT } from "./sandbox.ts";

/** The YAML files of a folder that is laid out like `.thymus/`, by their path in a repository. */
export function recordsIn(folder: string) {
  const root = path.join(CHECKOUT, folder);
  const names = readdirSync(root, { recursive: true, encoding: "utf8" }).filter((name) =>
    /^(config|(policies|constraints)\/.*)\.yaml$/.test(name),
  );
  return Object.fromEntries(
    names.map((name) => [`.thymus/${name}`, readFileSync(path.join(root, name), "utf8")]),
  );
}

export const starterSnapshot = () => snapshotOf(recordsIn("app/starter"));
export const packSnapshot = () => snapshotOf(recordsIn("app/starter/packs"));
export const exampleSnapshot = () => snapshotOf(recordsIn("examples/policies/.thymus"));

export function setOf(snapshot: Snapshot) {
  const checked = policiesOf(snapshot).flatMap((control) => checkPolicy(control, snapshot.config));
  const errors = errorsOf([...snapshot.diagnostics, ...checked]);
  if (errors.length > 0) throw new Error(JSON.stringify(errors, null, 2));
  return createPolicySet(policiesOf(snapshot).map(compilePolicy), {
    engines: ENGINES,
    vocabulary: snapshot.config,
  });
}

/** One policy with these rules. Each denies unless it says otherwise. */
export function snapshotWithRules(rules: object[], fields: object = {}) {
  const whole = rules.map((rule, index) => ({ id: `r${index}`, decision: "deny", message: "No.", ...rule }));
  return snapshotOf({
    ".thymus/policies/no-force-push.yaml": aPolicy({ rules: whole, tests: {}, ...fields }),
  });
}

export const setWithRules = (...rules: object[]) => setOf(snapshotWithRules(rules));

export const shell = (command: string): Call => ({ tool: "shell", input: { command } });
export const write = (file: string, content = ""): Call => ({
  tool: "write_file",
  input: { path: file, content },
});

/** A string is a shell command, except for "finish". A fact that is not given is unknown. */
export function judge(set: PolicySet, call: Call | string, circumstances: Partial<Circumstances> = {}) {
  const subject = typeof call === "string" && call !== "finish" ? shell(call) : call;
  const all = { place: TEST_PLACE, history: startHistory(set), ...circumstances };
  return subject === "finish" ? decide(set, subject, all) : decideGathering(set, subject, all, {});
}

export const at = (fields: Partial<Place>) => ({ place: { ...TEST_PLACE, ...fields } });
