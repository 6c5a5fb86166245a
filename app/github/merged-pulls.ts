import type { MergedPull } from "../core/gate/passage.ts";
import { ACTIONS_APP_ID, checkName } from "./checks.ts";
import type { Api } from "./client.ts";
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
      if (pulls) found.set(sha, pulls.flatMap(mergedPullOf));
    }
  }
  return found;
}

function mergedPullOf(pull: PullNode): MergedPull[] {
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
      check: head ? checkAt(head, time) : "unknown",
      approving: [...lastWords].flatMap(([login, state]) => (state === "APPROVED" ? login : [])),
    },
  ];
}

/** Anyone who can push can post a status, or name a workflow's job as the gate is named. Neither is the gate. */
function checkAt({ status, checkSuites }: HeadNode, merged: number): MergedPull["check"] {
  const suites = checkSuites?.nodes ?? [];
  const posted = status?.context?.creator?.type === "Bot" ? [status.context] : [];
  const runs = suites.flatMap(({ app, checkRuns }) =>
    app?.databaseId === ACTIONS_APP_ID ? [] : (checkRuns?.nodes ?? []),
  );
  const timeOf = ({ at }: Verdict): number => Date.parse(at ?? "");
  const last = [...posted, ...runs]
    .filter((each) => timeOf(each) <= merged)
    .sort((a, b) => timeOf(a) - timeOf(b))
    .at(-1);
  if (last) return { passes: last.state === "SUCCESS", title: last.title ?? "" };
  // GitHub shows only a context's latest status, so a later one may hide that of the merge.
  return posted.length > 0 || suites.length < (checkSuites?.totalCount ?? 0) ? "unknown" : undefined;
}
