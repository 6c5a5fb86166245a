import { ThymusError } from "../../core/base/errors.ts";
import { ROOT } from "../../core/records/files.ts";
import { loadLocalEvidence } from "../../flows/evidence/local-evidence.ts";
import { monitor, previewMonitor } from "../../flows/monitor/monitor.ts";
import { projectsInClone } from "../../flows/projects/project-reader.ts";
import { loadProposalBase } from "../../flows/proposals/propose-change.ts";
import { withCentral } from "../../flows/snapshots/follow-central.ts";
import { openRepository } from "../../git/local-repository.ts";
import { findRemote } from "../../git/remote.ts";
import { findRoot } from "../../git/working-tree.ts";
import { type Connection, connectToRemote } from "../../github/connect.ts";
import { type MonitorReport, resultOfMonitor } from "../../report/monitor.ts";
import { renderTerminal } from "../../report/terminal.ts";
import { type Context, defineCommand, exitFor } from "../command.ts";

const WITHOUT_GITHUB = 'Without GitHub, "thymus monitor --dry-run" says what is called for.';

export const command = defineCommand<{ dryRun?: boolean }>({
  configure(command) {
    command.option("--dry-run", "say what it would do, and change nothing; needs no token");
  },
  examples: ["thymus monitor", "thymus monitor --dry-run"],
  async run(context, { dryRun = false }) {
    const root = await findRoot(context.cwd);
    const connection = await tryConnecting(root, context.env);
    if (connection instanceof ThymusError && !dryRun) {
      throw new ThymusError(connection.message, `${connection.hint} ${WITHOUT_GITHUB}`);
    }
    context.progress("Reading the evidence…");
    const report =
      connection instanceof ThymusError
        ? await preview(root, context)
        : await monitor(connection, { now: context.now, dryRun });
    if (!report)
      throw new ThymusError(`The default branch has no ${ROOT}/.`, 'Merge what "thymus init" wrote.');
    const result = resultOfMonitor(report);
    return { exit: exitFor(result.status), json: report, text: renderTerminal(result, context) };
  },
});

async function tryConnecting(root: string, env: NodeJS.ProcessEnv): Promise<Connection | ThymusError> {
  const remote = await findRemote(root);
  try {
    return remote
      ? await connectToRemote(root, remote.url, env)
      : new ThymusError("There is no remote.", "Add one.");
  } catch (thrown) {
    if (thrown instanceof ThymusError) return thrown;
    throw thrown;
  }
}

async function preview(root: string, { env, now }: Context): Promise<MonitorReport | undefined> {
  const { commit: tip } = await loadProposalBase({ root, env, now, publish: true });
  const evidence = await loadLocalEvidence(root, env, { fetch: true, unpushed: false });
  const report = await previewMonitor({
    repository: openRepository(root),
    tip,
    now,
    loadEvidence: () => Promise.resolve(evidence),
    projects: projectsInClone(root, env, true),
    loadCentral: (snapshot) => withCentral(snapshot, root, env, now).central,
  });
  if (evidence.stale) report?.warnings.push(`The evidence is as it was last fetched. ${evidence.stale}`);
  return report;
}
