/** The processor time of `thymus report`, Git's included, and its requests to GitHub, as history grows tenfold. */
import { checkName } from "../../app/github/checks.ts";
import { GitHub } from "../support/github/github.ts";
import { aPolicy, MINIMAL, textsOf } from "../support/records.ts";
import { Sandbox } from "../support/sandbox.ts";
import { atMost, median } from "./measure.ts";

const FEW = Number(process.env.BENCH_CHANGES ?? 50);
const ROUNDS = 3;
/** Each policy is changed this often, so the records grow with the history. */
const VERSIONS = 5;
const PUSHED_EVERY = 10;
const PASS = {
  context: checkName("main"),
  state: "success",
  description: "Approved by @maintainer.",
} as const;

async function measure(changes: number) {
  const github = await GitHub.start({ time: new Date(Date.now() - 86_400_000).toISOString() });
  const box = new Sandbox();
  try {
    const repo = github.createRepo("policies", { files: textsOf(MINIMAL), writers: ["maintainer"] });
    for (let n = 0; n < changes; n++) {
      const id = `policy-${Math.floor(n / VERSIONS)}`;
      const policy = aPolicy({ policy_id: id, version: `1.${n % VERSIONS}.0` });
      const edits = textsOf({ [`.thymus/policies/${id}.yaml`]: policy });
      if (n % PUSHED_EVERY === 0) repo.push("main", edits);
      else {
        const pull = repo.propose(edits);
        pull.review("maintainer");
        repo.statuses.create({ user: github.user("github-actions[bot]") }, pull.head, PASS);
        pull.merge("maintainer", "squash");
      }
    }
    await box.run(["git", "clone", "--quiet", "--single-branch", repo.cloneUrl, box.repo], { cwd: box.root });
    const env = {
      GITHUB_API_URL: github.url,
      GITHUB_TOKEN: github.tokenFor("maintainer"),
      THYMUS_GITHUB_PACING: "off",
    };
    const script = `TIMEFORMAT='%U %S'; time "$@" report --json`;
    const seconds = [];
    for (let round = 0; round < ROUNDS; round++) {
      const { exit, stdout, stderr } = await box.run(["bash", "-c", script, "bash", ...box.cli], { env });
      if (exit !== 0) throw new Error(`thymus report exited ${exit}: ${stderr}`);
      const { controls, unreviewed, unread } = JSON.parse(stdout);
      const found = [controls?.length, unreviewed?.length, unread?.length];
      if (found.join() !== [Math.ceil(changes / VERSIONS), Math.ceil(changes / PUSHED_EVERY), 0].join())
        throw new Error(`The report is wrong: ${found} ${stdout.slice(-500)}`);
      const [user, system] = stderr.trim().split(" ").map(Number);
      seconds.push(user + system);
    }
    const requests = github.requests.length / ROUNDS;
    return { seconds: Number(median(seconds).toFixed(2)), requests, "for each change": requests / changes };
  } finally {
    box.dispose();
    await github.close();
  }
}

const [few, many] = [await measure(FEW), await measure(10 * FEW)];
console.log(`One change in ${PUSHED_EVERY} is a direct push. The median of ${ROUNDS}.`);
console.table({ [`${FEW} changes`]: few, [`${10 * FEW} changes`]: many });
atMost("report, for ten times the history", many.seconds / few.seconds, 11);
