import { unique } from "../core/base/collections.ts";
import type { PeopleWanted } from "../core/gate/people-wanted.ts";
import { parseApprovalComment, type PullRequestFacts, type Review } from "../core/gate/pull-request.ts";
import { accountOf } from "./accounts.ts";
import { PAGE_SIZE, type Api } from "./client.ts";
import type { Comparisons } from "./comparisons.ts";
import { type ContributorSources, loadContributors } from "./contributors.ts";
import { ask, unless } from "./errors.ts";
import type { PullRequest } from "./pull-requests.ts";
import { findReviewedCommit } from "./reviewed-commit.ts";
import { listComments } from "./threads.ts";
import { loadTimeline, type TimelineEvent } from "./timeline.ts";

/** What the gate will want to know, so that nothing else is fetched. */
export interface FactsWanted extends PeopleWanted {
  /** The commit that the base branch is at. */
  baseSha: string;
  /** The digest of the governed change at an earlier head. */
  digestAt: (commit: string) => Promise<string | undefined>;
}

const STATES: Record<string, Review["state"]> = {
  APPROVED: "approved",
  CHANGES_REQUESTED: "changes_requested",
  DISMISSED: "dismissed",
  COMMENTED: "commented",
};

const WRITING = ["write", "admin"];

export async function loadPullRequestFacts(
  api: Api,
  comparisons: Comparisons,
  pull: PullRequest,
  wanted: FactsWanted,
): Promise<PullRequestFacts> {
  let loading: Promise<TimelineEvent[]> | undefined;
  const sources = { ...wanted, comparisons, timeline: () => (loading ??= loadTimeline(api, pull.number)) };
  const contributors = [...(await loadContributors(sources, pull.head.sha)), ...pull.requesters];
  const { reviews, timeline, writers } = await loadReviews(api, pull, sources);
  const approvalComments = wanted.comments ? await loadApprovalComments(api, pull.number) : [];

  const teams: PullRequestFacts["teams"] = {};
  for (const team of wanted.teams) teams[team] = await loadTeam(api, team);

  const voices = [
    ...reviews.filter(({ state }) => state === "approved" || state === "changes_requested"),
    ...approvalComments,
  ];
  const logins = voices.flatMap(({ account }) =>
    account && !account.bot ? account.login.toLowerCase() : [],
  );
  const access = await loadAccess(api, pull, wanted, { voices: unique(logins), writers });

  const { number, author } = pull;
  // Coding agents assign their pull request to whoever gave them the task. Unassigning them does not undo that.
  const [first] = timeline.flatMap((event) => (event.kind === "assignment" && event.person) || []);
  const onBehalfOf = [...(first ? [first] : []), ...pull.assignees.filter(({ bot }) => !bot)];
  const requested = pull.requesters.length > 0;
  return { number, author, requested, onBehalfOf, contributors, reviews, approvalComments, teams, ...access };
}

/** Looks up those who spoke, and of each seat's people as many as it takes to find one who could approve. */
async function loadAccess(
  api: Api,
  { author }: PullRequest,
  { seats = [], administrators: everyone }: PeopleWanted,
  { voices, writers }: { voices: string[]; writers: string[] },
): Promise<Pick<PullRequestFacts, "canWrite" | "administrators">> {
  const known = new Map<string, string | undefined>(everyone ? [] : writers.map((login) => [login, "write"]));
  const writes = (login: string): boolean => WRITING.includes(known.get(login) ?? "");
  const lookUp = async (login: string): Promise<void> => {
    if (!known.has(login)) known.set(login, await loadPermission(api, login));
  };
  for (const login of voices) await lookUp(login);
  for (const names of seats) {
    const others = names.filter((login) => login !== author?.login.toLowerCase());
    for (const login of others) if (everyone || !others.some(writes)) await lookUp(login);
  }
  const logins = [...known.keys()];
  return {
    canWrite: Object.fromEntries(logins.map((login) => [login, writes(login)])),
    administrators: everyone ? logins.filter((login) => known.get(login) === "admin") : [],
  };
}

type ListedReviews = Awaited<ReturnType<Api["octokit"]["rest"]["pulls"]["listReviews"]>>["data"];

export function listReviews({ octokit, name }: Api, number: number): Promise<ListedReviews> {
  return ask(`list the reviews of #${number}`, "pull-requests: read", () =>
    octokit.paginate(octokit.rest.pulls.listReviews, { ...name, pull_number: number, per_page: PAGE_SIZE }),
  );
}

async function loadReviews(
  api: Api,
  pull: PullRequest,
  sources: ContributorSources,
): Promise<{ reviews: Review[]; timeline: TimelineEvent[]; writers: string[] }> {
  const { comparisons, digestAt } = sources;
  const listed = await listReviews(api, pull.number);
  // GitHub lists a review where it was begun, which for a pending one is not when it was submitted.
  const submitted = listed
    .filter(({ state }) => state in STATES)
    .sort((a, b) => Date.parse(a.submitted_at ?? "") - Date.parse(b.submitted_at ?? "") || 0);

  // Only each person's last word can count, so only those are traced to a commit.
  const decisive = submitted.filter(({ state }) => state !== "COMMENTED");
  const lastWords = new Map(decisive.map((review) => [review.user?.id, review]));
  const approvals = [...lastWords.values()].filter(({ state }) => state === "APPROVED");
  const timeline = approvals.length > 0 ? await sources.timeline() : [];
  const digests = new Map<number, string | undefined>();
  for (const approval of approvals) {
    const commit = await findReviewedCommit({ api, comparisons, digestAt, pull, timeline }, approval);
    if (commit !== undefined) digests.set(approval.id, await digestAt(commit));
  }

  const reviews = submitted.map(({ id, user, state, commit_id: commit }): Review => ({
    account: accountOf(user),
    state: STATES[state] ?? "commented",
    digest: digests.get(id),
    outdated: commit !== pull.head.sha,
  }));
  // The timeline vouches for most reviewers' access, which spares a request for each.
  const vouched = timeline.flatMap((event) => (event.kind === "review" && event.byWriter ? event.id : []));
  const writers = submitted
    .filter(({ id }) => vouched.includes(String(id)))
    .flatMap(({ user }) => user?.login.toLowerCase() ?? []);
  return { reviews, timeline, writers };
}

async function loadApprovalComments(api: Api, number: number): Promise<PullRequestFacts["approvalComments"]> {
  const comments = await listComments(api, number, "pull-requests: read");
  return comments.flatMap((comment) => {
    const account = accountOf(comment.user);
    const digest = parseApprovalComment(comment.body ?? "");
    // Anyone with write access can edit another's comment, and an App can comment in its user's name.
    const ownWords = comment.updated_at === comment.created_at && !comment.performed_via_github_app;
    return account && digest !== undefined && ownWords ? { account, digest } : [];
  });
}

/** Lists the logins of a team. GitHub gives active members only, those of child teams included. */
export async function loadTeam({ octokit }: Api, team: string): Promise<string[] | "hidden"> {
  const [org = "", slug = ""] = team.split("/");
  const request = ask(`list the members of ${team}`, "members: read", () =>
    octokit.paginate(octokit.rest.teams.listMembersInOrg, { org, team_slug: slug, per_page: PAGE_SIZE }),
  );
  return (await unless([403, 404], request))?.map(({ login }) => login.toLowerCase()) ?? "hidden";
}

export async function loadCanWrite(api: Api, username: string): Promise<boolean> {
  return WRITING.includes((await loadPermission(api, username)) ?? "");
}

async function loadPermission({ octokit, name }: Api, username: string): Promise<string | undefined> {
  const request = ask(`read the access of ${username}`, "metadata: read", () =>
    octokit.rest.repos.getCollaboratorPermissionLevel({ ...name, username }),
  );
  return (await unless([404], request))?.data.permission;
}
