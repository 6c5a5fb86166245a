/** A sandbox with a remote, a merged policy and thymus installed. */
import { readdirSync } from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { shellQuote } from "../../app/core/base/words.ts";
import { readWorkingTree } from "../../app/git/working-tree.ts";
import { findClone } from "../../app/machine/clone.ts";
import { readLog } from "../../app/machine/log.ts";
import { aPolicy, MINIMAL, textsOf } from "../support/records.ts";
import { CHECKOUT } from "../support/sandbox.ts";
import { useSandbox } from "../support/use-sandbox.ts";

export const POLICY = ".thymus/policies/no-force-push.yaml";
export const FORCE = "git push --force origin main";

export function useProject(files: object = { [POLICY]: aPolicy() }) {
  const sandbox = useSandbox().initRepo(textsOf({ ...MINIMAL, ...files }));
  const remote = path.join(sandbox.root, "remote.git");
  const state = path.join(sandbox.home, ".local/state/thymus");
  sandbox.git("clone", "--quiet", "--bare", ".", remote);
  sandbox.git("remote", "add", "origin", remote);
  const clone = () => findClone(sandbox.env, sandbox.repo)!;
  return Object.assign(sandbox, {
    remote,
    state,
    clone,
    log: () => readLog(clone()),
    /** A file of the installed hook's build. */
    runtime: (name: string) =>
      path.join(state, "hook", readdirSync(path.join(state, "hook")).sort()[0], name),
    merge(changed: object) {
      sandbox.commit("Change", textsOf(changed));
      sandbox.git("push", "--quiet", "origin", "HEAD:main");
    },
    /** Needs `script` from util-linux. */
    inTerminal: (...args: string[]) =>
      sandbox.run(["script", "-qec", [...sandbox.cli, ...args].map(shellQuote).join(" "), "/dev/null"]),
  });
}

export async function useMachine(files?: object, agents = ["claude-code"]) {
  const project = useProject(files);
  expect(await project.thymus(["install", "--agent", ...agents])).toMatchObject({ exit: 0, stderr: "" });
  return project;
}

export const aRule = (fields: object) => ({ id: "rule", decision: "deny", message: "Do not.", ...fields });

/** A policy file's entry for `useProject` and `merge`. */
export function policyFile(id: string, fields: object) {
  return { [`.thymus/policies/${id}.yaml`]: aPolicy({ policy_id: id, tests: {}, ...fields }) };
}

export function starterFiles() {
  const files = [...readWorkingTree(path.join(CHECKOUT, "app/starter"), ["policies", "constraints"])];
  return Object.fromEntries(files.map(([name, file]) => [`.thymus/${name}`, file.read()]));
}
