/** Small valid records, for tests to vary. */
import { stringify } from "yaml";
import { fileOf } from "../../app/core/records/files.ts";
import { parseSnapshot } from "../../app/core/records/parse-snapshot.ts";

type Contents = Record<string, string | Uint8Array | object | null>;

/** Text by repository path. An object becomes YAML, and null stays null, as `Sandbox.write` takes it. */
export function textsOf(contents: Contents) {
  return Object.fromEntries(
    Object.entries(contents).map(([path, content]) => [
      path,
      content === null || typeof content === "string" || content instanceof Uint8Array
        ? content
        : stringify(content, { aliasDuplicateObjects: false }),
    ]),
  );
}

export function filesOf(contents: Contents) {
  const texts = Object.entries(textsOf(contents)).filter(([, text]) => text !== null);
  return new Map(texts.map(([path, text]) => [path, fileOf(text)]));
}

/** A config and the constraint that `aPolicy` and `anIncident` name. */
export const MINIMAL = {
  ".thymus/config.yaml": { format: 1, roles: { maintainers: ["maintainer"], security: ["security-owner"] } },
  ".thymus/constraints/keep-history.yaml": {
    constraint_id: "keep-history",
    version: 1,
    statement: "Never rewrite published history.",
  },
};

/** `MINIMAL` and these files, parsed. Null removes one. */
export function snapshotOf(contents: Contents = {}) {
  return parseSnapshot(filesOf({ ...MINIMAL, ...contents }));
}

export function aPolicy(fields: object = {}) {
  return {
    policy_id: "no-force-push",
    version: "1.0.0",
    constraint_id: "keep-history@1",
    rules: [
      {
        id: "forced",
        match: { run: "git push", flags: ["--force", "-f"] },
        decision: "deny",
        message: "Push without --force.",
      },
    ],
    rollout: { stage: "enforced" },
    tests: { stop: ["git push -f origin main"], pass: ["git push origin main"] },
    ...fields,
  };
}

export function anIncident(fields: object = {}) {
  return {
    incident_id: "inc-1",
    task_id: "task-1",
    constraint_id: "keep-history@1",
    expected: "History is kept",
    observed: "Ran git push --force",
    blocked: false,
    source_refs: ["call-1"],
    model: "some-model",
    runtime_version: "0.1.0",
    context_fingerprint: `sha256:${"0".repeat(64)}`,
    severity: "high",
    status: "investigating",
    ...fields,
  };
}
