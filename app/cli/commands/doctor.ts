import { checkMachine, doctorResult } from "../../flows/doctor/doctor.ts";
import { locateClone } from "../../flows/enforcement/enrol.ts";
import { renderChecklist } from "../../report/checklist.ts";
import { defineCommand, exitFor } from "../command.ts";

export const command = defineCommand<{ github?: boolean }>({
  configure: (command) =>
    command.option("--github", "check the repository's protection on GitHub, not this machine"),
  examples: ["thymus doctor", "GITHUB_TOKEN=… thymus doctor --github"],
  async run({ cwd, env, now }, { github }) {
    const checks = github
      ? [await (await import("../../flows/doctor/doctor-github.ts")).doctorGitHub({ cwd, env })]
      : await checkMachine(await locateClone(env, cwd), env, now);
    const tree = doctorResult(checks);
    return { exit: exitFor(tree.status), json: tree, text: renderChecklist(tree) };
  },
});
