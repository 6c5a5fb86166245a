import { planCodeownersLines } from "../../app/flows/setup/codeowners-lines.ts";
import { githubSetupEdits } from "../../app/flows/setup/github-setup.ts";
import { config, ROLES } from "../server/governed-repo.ts";
import type { GitHubOptions } from "../support/github/github.ts";
import { useGitHub } from "../support/github/use-github.ts";
import { useWorkflows } from "../support/github/use-workflows.ts";
import { MINIMAL, textsOf } from "../support/records.ts";
import { useSandbox } from "../support/use-sandbox.ts";

/** A repository set up as the manual says: what `init` writes is merged, its ruleset imported and Actions on. */
export async function useAdoptedRepo(files: object = {}, options: GitHubOptions = {}) {
  const github = await useGitHub(options);
  const repo = github.createRepo("service", {
    files: {
      "README.md": "# service\n",
      ...textsOf(MINIMAL),
      ...config(),
      ...Object.fromEntries(planCodeownersLines(new Map(), { ...ROLES, on_call: [] })),
      ...Object.fromEntries(githubSetupEdits({ defaultBranch: "main" })),
      ...files,
    },
    writers: [...ROLES.maintainers, ...ROLES.security, "contributor"],
  });
  repo.importRuleset();
  repo.settings.actionsMayOpenPulls = true;
  // Its advice binds nothing, and it would double what each pull request costs a test.
  repo.disabledWorkflows.set(".github/workflows/thymus-records.yml", "disabled_manually");
  const runner = useSandbox();
  if (options.time) runner.setTime(options.time);
  return { github, repo, actions: useWorkflows(repo, runner) };
}
