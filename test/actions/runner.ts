/** Runs an Action as GitHub's runner does: from the copy that `init` writes, where there is no node_modules. */
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { parse } from "yaml";
import { ACTIONS_FOLDER } from "../../app/core/records/layout.ts";
import { githubSetupEdits } from "../../app/flows/setup/github-setup.ts";
import type { Sandbox } from "../support/sandbox.ts";

interface Step {
  with?: Record<string, string>;
  env?: Record<string, string>;
  event?: object;
  /** What `${{ github.token }}` stands for. */
  token?: string;
}

/** The workspace is the sandbox's `repo` folder. */
export async function runStep(box: Sandbox, action: string, step: Step = {}) {
  const temp = mkdtempSync(path.join(box.root, "step-"));
  const setup = [...githubSetupEdits({ defaultBranch: "main" })];
  box.write(Object.fromEntries(setup.map(([name, content]) => [`base/${name}`, content])));
  const folder = path.join(box.repo, "base", ACTIONS_FOLDER, action);
  const manifest = parse(readFileSync(path.join(folder, "action.yml"), "utf8"));

  const declared = Object.entries<{ default?: string }>(manifest.inputs);
  refuseUndeclared("input", step.with ?? {}, manifest.inputs);
  const inputs = declared.map(([name, input]) => [
    `INPUT_${name.toUpperCase()}`,
    step.with?.[name] ?? input.default?.replace("${{ github.token }}", step.token ?? "") ?? "",
  ]);
  const files = {
    GITHUB_OUTPUT: "",
    GITHUB_STEP_SUMMARY: "",
    GITHUB_EVENT_PATH: JSON.stringify(step.event ?? {}),
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(path.join(temp, name), content);

  const ran = await box.run([process.execPath, path.join(folder, manifest.runs.main)], {
    env: {
      ...Object.fromEntries([...inputs, ...Object.keys(files).map((name) => [name, path.join(temp, name)])]),
      GITHUB_WORKSPACE: box.repo,
      RUNNER_TEMP: temp,
      ...step.env,
    },
  });

  const written = readFileSync(path.join(temp, "GITHUB_OUTPUT"), "utf8").matchAll(
    /^(.+)<<(.+)\n([^]*?)\n\2$/gm,
  );
  const outputs = Object.fromEntries([...written].map(([, name, , value]) => [name, value]));
  refuseUndeclared("output", outputs, manifest.outputs);
  if (!outputs["result-file"])
    throw new Error(`${action} gave no result:\n${ran.stdout}${ran.stderr.slice(-2000)}`);
  return {
    ...ran,
    outputs,
    result: JSON.parse(readFileSync(outputs["result-file"], "utf8")),
    summary: readFileSync(path.join(temp, "GITHUB_STEP_SUMMARY"), "utf8"),
    commands: commandsIn(ran.stdout),
  };
}

function refuseUndeclared(kind: string, used: object, declared: object) {
  const name = Object.keys(used).find((each) => !(each in declared));
  if (name) throw new Error(`action.yml declares no ${kind} "${name}".`);
}

/** The lines that a runner would obey, in the current syntax or the old one. */
function commandsIn(log: string) {
  return log
    .replaceAll(/^::stop-commands::(.+)\n[^]*?^::\1::$/gm, "")
    .split("\n")
    .filter((line) => line.trimStart().startsWith("::") || line.includes("##["));
}
