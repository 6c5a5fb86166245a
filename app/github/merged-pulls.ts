import type { MergedPull } from "../core/gate/passage.ts";
import { loadBranchRules } from "./branch-rules.ts";
import { ACTIONS_APP, ACTIONS_APP_ID, checkName } from "./checks.ts";
import type { Api } from "./client.ts";
import { unless } from "./errors.ts";
import { queryRepository } from "./graphql.ts";

/** Small enough to finish inside GraphQL's ten seconds. */
const BATCH = 25;

interface Nodes<T> {
  nodes: T[];
}

type Actor = { type: string; login: string } | null;

interface Verdict {
  state: string | null;
  title: string | null;
  at: string | null;
}

interface HeadNode {
  oid: string;
  status: { context: (Verdict & { creator: Actor }) | null } | null;
  checkSuites:
    | (Nodes<{ app: { databaseId: number } | null; checkRuns: Nodes<Verdict> | null }> & {
        totalCount: number;
      })
    | null;
}

interface PullNode {
  number: number;
  baseRefName: string;
  headRefOid: string;
  mergedAt: string | null;
  mergedBy: Actor;
  reviews: Nodes<{ state: string; submittedAt: string | null; author: Actor }> | null;
  commits: Nodes<{ commit: HeadNode }>;
}

const FRAGMENTS = `
  fragment Who on Actor { type: __typename login }
  fragment Pulls on Commit {
    associatedPullRequests(first: 2) { nodes {
      number baseRefName headRefOid mergedAt mergedBy { ...Who }
      reviews(last: 100, states: [APPROVED, CHANGES_REQUESTED, DISMISSED]) {
        nodes { state submittedAt author { ...Who } }
      }
      commits(last: 1) { nodes { commit {
        oid
        status { context(name: $check) { state title: description at: createdAt creator { ...Who } } }
        checkSuites(first: 30) { totalCount nodes {
          app { databaseId }
          checkRuns(last: 20, filterBy: { checkName: $check, checkType: ALL }) {
            nodes { state: conclusion title at: completedAt }
          }
        } }
      } } }
    } }
  }`;

/** Finds the merged pull requests that hold each commit, 25 commits to a request. One that GitHub lacks is left out. */
export async function loadMergedPulls(
  api: Api,
  branch: string,
  commits: readonly string[],
): Promise<Map<string, MergedPull[]>> {
  const found = new Map<string, MergedPull[]>();
  const required = await loadRequiredApps(api, branch);
  for (let start = 0; start < commits.length; start += BATCH) {
    const batch = commits.slice(start, start + BATCH);
    const fields = batch.map((sha, n) => `c${n}: object(oid: ${JSON.stringify(sha)}) { ...Pulls }`);
    const answer = await queryRepository<
      Record<string, { associatedPullRequests: Nodes<PullNode> | null } | null>
    >(api, {
      doing: "read the merged pull requests and their checks",
      needs: "checks: read",
      text: `query Merges($owner: String!, $repo: String!, $check: String!) {
        repository(owner: $owner, name: $repo) { ${fields.join("\n")} }
      } ${FRAGMENTS}`,
      variables: { check: checkName(branch) },
    });
    for (const [n, sha] of batch.entries()) {
      const pulls = answer[`c${n}`]?.associatedPullRequests?.nodes;
      const merged = pulls?.flatMap((pull) => mergedPullOf(pull, required));
      if (merged) found.set(sha, merged);
    }
  }
  return found;
}

/** Lists the Apps from which the branch takes the gate's check today. GitHub does not show what it required before. */
async function loadRequiredApps(api: Api, branch: string): Promise<number[]> {
  const rules = await unless([403, 404], loadBranchRules(api, branch));
  return (rules?.checks ?? []).flatMap(({ name, appId }) =>
    name === checkName(branch) ? (appId ?? []) : [],
  );
}

function mergedPullOf(pull: PullNode, required: readonly number[]): MergedPull[] {
  if (pull.mergedAt === null) return [];
  const time = Date.parse(pull.mergedAt);
  const lastWords = new Map(
    (pull.reviews?.nodes ?? [])
      .map((review) => ({ ...review, time: Date.parse(review.submittedAt ?? "") }))
      .filter((review) => review.time <= time)
      .sort((a, b) => a.time - b.time)
      .flatMap(({ author, state }) =>
        author?.type === "User" ? [[author.login.toLowerCase(), state] as const] : [],
      ),
  );
  const head = pull.commits.nodes.find(({ commit }) => commit.oid === pull.headRefOid)?.commit;
  return [
    {
      number: pull.number,
      base: pull.baseRefName,
      time,
      mergedBy: pull.mergedBy?.login.toLowerCase(),
      check: head ? checkAt(head, time, required) : "unknown",
      approving: [...lastWords].flatMap(([login, state]) => (state === "APPROVED" ? login : [])),
    },
  ];
}

/**
 * Finds the gate's last word before a merge. Any App can use its name, so the one that the branch requires decides.
 * Where that one said nothing, no source's pass outweighs another's refusal.
 */
function checkAt(head: HeadNode, merged: number, required: readonly number[]): MergedPull["check"] {
  const { status, checkSuites } = head;
  const timeOf = ({ at }: Verdict): number => Date.parse(at ?? "");
  const inTime = verdictsOn(head)
    .filter((each) => timeOf(each) <= merged)
    .sort((a, b) => timeOf(a) - timeOf(b));
  const lastWords = inTime.filter((each) => each === inTime.findLast(({ source }) => source === each.source));
  const official = lastWords.filter(({ app }) => app !== undefined && required.includes(app));
  const counted = official.length > 0 ? official : lastWords;
  const last = counted.findLast(({ state }) => state !== "SUCCESS") ?? counted.at(-1);
  if (last) {
    const isUnofficial = required.length > 0 && official.length === 0;
    return {
      passes: last.state === "SUCCESS",
      title: last.title ?? "",
      ...(isUnofficial && { from: last.source }),
    };
  }
  // GitHub shows only a context's latest status, so a later one may hide that of the merge.
  const isHidden = status?.context?.creator?.type === "Bot";
  return isHidden || (checkSuites && checkSuites.nodes.length < checkSuites.totalCount)
    ? "unknown"
    : undefined;
}

/** Anyone who can push can post a status, or name a workflow's job as the gate is named. Neither is the gate. */
function verdictsOn({ status, checkSuites }: HeadNode): (Verdict & { source: string; app?: number })[] {
  const runs = (checkSuites?.nodes ?? []).flatMap(({ app, checkRuns }) => {
    const id = app?.databaseId;
    const source = id === undefined ? "a deleted App" : `App ${id}`;
    return id === ACTIONS_APP_ID ? [] : (checkRuns?.nodes ?? []).map((run) => ({ ...run, source, app: id }));
  });
  const posted = status?.context;
  if (posted?.creator?.type !== "Bot") return runs;
  const { login } = posted.creator;
  const from =
    login === ACTIONS_APP.slug ? { source: ACTIONS_APP.name, app: ACTIONS_APP_ID } : { source: login };
  return [{ ...posted, ...from }, ...runs];
}
