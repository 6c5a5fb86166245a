/** What GitHub charges for a sweep of 250 open pull requests that touch nothing governed. */
import { planCodeownersLines } from "../../app/flows/setup/codeowners-lines.ts";
import { githubSetupEdits } from "../../app/flows/setup/github-setup.ts";
import { Workflows } from "../support/github/actions/workflows.ts";
import { GitHub } from "../support/github/github.ts";
import { MINIMAL, textsOf } from "../support/records.ts";
import { runApp } from "../support/running-app.ts";
import { Sandbox } from "../support/sandbox.ts";
import { atMost } from "./measure.ts";

const PULLS = 250;
const LIMIT = 49;

const github = await GitHub.start();
const runner = new Sandbox();
const charged = () => github.requests.splice(0).filter((request) => request.charged).length;
const report = (what: string) => atMost(what, charged(), LIMIT, " requests");

function expectAll(passes: (pull) => boolean, repo) {
  const left = repo.pulls.filter((pull) => !passes(pull)).length;
  if (left > 0) throw new Error(`${left} pull requests have no pass.`);
}

try {
  const roles = { maintainers: ["maintainer"], security: ["security-owner"], on_call: [] };
  const setup = [...githubSetupEdits({ defaultBranch: "main" }), ...planCodeownersLines(new Map(), roles)];
  const repo = github.createRepo("service", { files: { ...textsOf(MINIMAL), ...Object.fromEntries(setup) } });
  for (let n = 0; n < PULLS; n++) repo.propose({ [`src/${n}.js`]: "1" });

  const actions = new Workflows(repo, runner);
  const sweep = async () => {
    github.rateLimits.renew();
    actions.schedule("thymus-sweep.yml");
    await actions.settled();
  };
  for (let round = 1; round <= 5 && repo.pulls.some((pull) => !pull.status()); round++) {
    await sweep();
    const judged = repo.pulls.filter((pull) => pull.status()).length;
    console.log(
      `Actions, first judgement, sweep ${round}: ${charged()} requests, ${judged} of ${PULLS} judged`,
    );
  }
  expectAll((pull) => pull.status()?.state === "success", repo);
  await sweep();
  report("Actions, a repeated sweep");
  repo.push("main", { "README.md": "Moved.\n" });
  await sweep();
  report("Actions, after the base has moved");

  const first = await runApp(github);
  console.log(`App, first judgement: ${charged()} requests`);
  expectAll((pull) => pull.check()?.conclusion === "success", repo);
  await first.stop();
  // A new start has a new token and an empty cache, so no ETag helps it.
  const app = await runApp(github);
  report("App, a repeated sweep with a new token");
  repo.push("main", { "README.md": "Moved again.\n" });
  await app.settled();
  report("App, a push to the base");
  await app.stop();
} finally {
  runner.dispose();
  await github.close();
}
