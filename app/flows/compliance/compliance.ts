/** Gathers an auditor's report: this repository, the central one that it followed, and the projects that it lists. */
import path from "node:path";
import { ThymusError } from "../../core/base/errors.ts";
import type { Instant } from "../../core/base/time.ts";
import { namesRepository } from "../../core/central/followers.ts";
import { type RepositoryReading, evaluateCompliance, type Layered } from "../../core/compliance/evaluate.ts";
import type { Period } from "../../core/compliance/period.ts";
import type { ComplianceReport } from "../../core/compliance/report.ts";
import { EVIDENCE_BRANCH } from "../../core/evidence/evidence.ts";
import { OVERRIDES } from "../../core/evidence/named-overrides.ts";
import { ENFORCED_PATHS } from "../../core/records/layout.ts";
import { isShortSource } from "../../core/records/source.ts";
import { fetchEvidence, findEvidenceBranch } from "../../git/evidence-branch.ts";
import { projectOf } from "../../git/remote.ts";
import type { Api } from "../../github/client.ts";
import { repositoryNamed } from "../../github/remote-url.ts";
import { withHistoryCopy } from "../../machine/history-copy.ts";
import { reachGitHub } from "../history/arrivals.ts";
import {
  type BranchQuery,
  type DefaultBranch,
  gatherFiles,
  loadDefaultBranch,
} from "../history/default-branch.ts";
import { locateProject } from "../projects/project-reader.ts";
import { loadAccount } from "./load-account.ts";

export interface ComplianceRequest extends BranchQuery {
  period: Period;
  now: Instant;
  progress(line: string): void;
}

const EVERY_COMMIT = 2 ** 31 - 1;

export async function loadCompliance(request: ComplianceRequest): Promise<ComplianceReport> {
  const merged = await loadDefaultBranch(request);
  const api = await reachGitHub(request, merged.remote?.url);
  const own = await loadOwn(request, merged, api);
  const unread: ComplianceReport["unread"] = [];
  const loadOr = async (source: string, loss: string): Promise<RepositoryReading | undefined> => {
    const account = await loadOther(request, merged.root, api, source);
    if (typeof account !== "string") return account;
    unread.push({ repository: source, reason: `${loss} ${account}` });
    return undefined;
  };

  const { config } = own.chronicle.merged;
  const central =
    config.extends === undefined ? undefined : await loadOr(config.extends, "What it adds is left out.");
  const listed = [...merged.snapshot.config.evidence_from, ...config.evidence_from];
  const projects: Layered[] = [];
  for (const name of new Map(listed.map((each) => [each.toLowerCase(), each])).values()) {
    const account = namesRepository(name, own.project)
      ? undefined
      : await loadOr(name, "This project is left out.");
    if (!account) continue;
    const source = account.chronicle.merged.config.extends;
    const follows = source !== undefined && namesRepository(source, own.project);
    projects.push({ own: account, central: follows ? own : undefined });
    // Only this repository's own merged config may say what is fetched.
    if (source !== undefined && !follows)
      unread.push({
        repository: name,
        reason: `It followed ${source}, whose controls only a report made there lists.`,
      });
  }
  return evaluateCompliance({ own, central, projects, unread, period: request.period });
}

async function loadOwn(
  request: ComplianceRequest,
  merged: DefaultBranch,
  api: Api | string,
): Promise<RepositoryReading> {
  const { root, remote, branch, commit, isShallow } = merged;
  const { offline, period, now } = request;
  if (isShallow)
    throw new ThymusError(
      "This clone is shallow, and a report needs the whole history.",
      'Run "git fetch --unshallow".',
    );
  const notices = [...merged.notices];
  const evidenceBranch = await findEvidenceBranch(root);
  try {
    if (!offline) await fetchEvidence(evidenceBranch);
  } catch (thrown) {
    if (!(thrown instanceof ThymusError)) throw thrown;
    notices.push(`${EVIDENCE_BRANCH} could not be fetched, so its overrides are as of the last fetch.`);
  }
  const evidence = await merged.repository.resolve(evidenceBranch.ref);
  const missing = [
    ...(await gatherFiles(merged, offline, commit, ENFORCED_PATHS, EVERY_COMMIT)),
    ...(evidence ? await gatherFiles(merged, offline, evidence, [OVERRIDES], EVERY_COMMIT) : []),
  ];
  if (missing.length > 0)
    throw new ThymusError(
      "This partial clone lacks older records.",
      "Run this once with the network, and without --offline.",
    );
  const project = remote ? projectOf(remote.url) : path.basename(root);
  request.progress(`Reading ${project}…`);
  return loadAccount({ project, place: root, branch, commit, evidence, api, notices }, period.at, now);
}

/** Reads another repository from a passing copy, or says why it cannot. */
async function loadOther(
  request: ComplianceRequest,
  root: string,
  ownApi: Api | string,
  named: string,
): Promise<RepositoryReading | string> {
  if (request.offline) return "Reading it needs the network.";
  const located = locateProject(root, request.env, named);
  if ("unread" in located) return located.unread;
  const project = isShortSource(named) ? named : projectOf(named);
  const api = typeof ownApi === "string" ? ownApi : neighbourOf(ownApi, named);
  request.progress(`Reading ${project}…`);
  try {
    return await withHistoryCopy(
      root,
      { url: named, ...located.source },
      [...ENFORCED_PATHS, OVERRIDES],
      (copy) => loadAccount({ ...copy, project, api, notices: [] }, request.period.at, request.now),
    );
  } catch (thrown) {
    if (!(thrown instanceof ThymusError)) throw thrown;
    return `${thrown.message} ${thrown.hint}`;
  }
}

function neighbourOf(api: Api, named: string): Api | string {
  const name = repositoryNamed(named, api);
  return name ? { ...api, name } : "It is on another host.";
}
