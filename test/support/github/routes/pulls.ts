import { changesBetween } from "../git/history.ts";
import type { Pull } from "../pull.ts";
import { found, Refusal } from "../refusal.ts";
import { commentJson, commitJson, filesJson, pullJson, reviewJson, userJson } from "../shapes.ts";
import { authorize, type Request, type Routes } from "./route.ts";

function pullOf({ repo, params }: Request) {
  return found(repo.pull(Number(params.pull_number)));
}

/** Comments on an issue need one permission, and those on a pull request another. */
function threadOf({ repo, params, caller }: Request, level: "read" | "write") {
  const number = Number(params.issue_number);
  const issue = repo.issues.find((each) => each.number === number);
  authorize(caller, issue ? "issues" : "pull_requests", level, repo);
  return issue ?? found(repo.pull(number));
}

function filesOf(pull: Pull) {
  return filesJson(changesBetween(pull.repo.objects, pull.baseTip, pull.head));
}

function fullPullJson(pull: Pull) {
  const { mergeable } = pull;
  return {
    ...pullJson(pull),
    merged: pull.merged !== undefined,
    merged_by: userJson(pull.merged?.by),
    mergeable,
    mergeable_state: mergeable ? "clean" : "dirty",
    maintainer_can_modify: false,
    commits: pull.commits.length,
    changed_files: filesOf(pull).length,
    comments: pull.comments.length,
    review_comments: 0,
    additions: 0,
    deletions: 0,
  };
}

function requestReviewers(request: Request) {
  const { github, repo, body, caller } = request;
  const pull = pullOf(request);
  const users = (body.reviewers ?? []).map((login: string) => github.accounts.find(login));
  const teams = (body.team_reviewers ?? []).map((slug: string) =>
    github.accounts.teams.get(slug.toLowerCase()),
  );
  const seesTeams = !caller.app || caller.app.permissions.members;
  if (users.includes(pull.user))
    throw new Refusal(422, "Review cannot be requested from pull request author.");
  if (
    users.some((user) => !repo.roles.has(user)) ||
    teams.some((team) => !team || team.hidden || !seesTeams)
  ) {
    throw new Refusal(422, "Reviews may only be requested from collaborators.");
  }
  for (const { login } of users) pull.requestedReviewers.add(login);
  for (const { slug } of teams) pull.requestedTeams.add(slug.toLowerCase());
  pull.emit("review_requested", caller.user);
  return pullJson(pull);
}

export const pullRoutes: Routes = {
  "GET /repos/{owner}/{repo}/pulls": [
    "pull_requests",
    ({ repo, query: { state = "open", head, base, direction }, page }) => {
      const pulls = repo.pulls
        .filter((pull) => state === "all" || pull.state === state)
        // GitHub ignores a head that lacks its owner.
        .filter((pull) => !head?.includes(":") || head === `${pull.headRepo.owner.login}:${pull.branch}`)
        .filter((pull) => pull.base === (base ?? pull.base));
      return page(direction === "asc" ? pulls : pulls.reverse()).map(pullJson);
    },
  ],
  "POST /repos/{owner}/{repo}/pulls": [
    "pull_requests",
    ({ github, repo, caller, body }) => {
      if (caller.kind === "actions" && !repo.settings.actionsMayOpenPulls) {
        throw new Refusal(403, "GitHub Actions is not permitted to create or approve pull requests.");
      }
      const [owner, head] = body.head.includes(":") ? body.head.split(":") : [repo.owner.login, body.head];
      const headRepo = found(github.repos.get(`${owner}/${repo.name}`.toLowerCase()));
      return fullPullJson(repo.openPull({ ...body, head, headRepo, as: caller.user.login }));
    },
  ],
  "GET /repos/{owner}/{repo}/pulls/{pull_number}": [
    "pull_requests",
    (request) => fullPullJson(pullOf(request)),
  ],
  "PATCH /repos/{owner}/{repo}/pulls/{pull_number}": [
    "pull_requests",
    (request) => {
      const pull = pullOf(request);
      const { title = pull.title, body = pull.body, base = pull.base, state = pull.state } = request.body;
      Object.assign(pull, { title, body });
      if (base !== pull.base) pull.retarget(base, request.caller.user.login);
      if (state === "closed" && pull.state === "open") pull.close(request.caller.user.login);
      if (state === "open" && pull.state === "closed") pull.open("reopened");
      return fullPullJson(pull);
    },
  ],
  "GET /repos/{owner}/{repo}/pulls/{pull_number}/commits": [
    "pull_requests",
    (request) =>
      request
        .page(pullOf(request).commits.slice(0, request.github.limits.pullCommits))
        .map((commit) => commitJson(request.repo, commit)),
  ],
  "GET /repos/{owner}/{repo}/pulls/{pull_number}/files": [
    "pull_requests",
    (request) => request.page(filesOf(pullOf(request)).slice(0, request.github.limits.pullFiles)),
  ],
  "GET /repos/{owner}/{repo}/pulls/{pull_number}/reviews": [
    "pull_requests",
    (request) => request.page(pullOf(request).reviews).map((review) => reviewJson(pullOf(request), review)),
  ],
  "POST /repos/{owner}/{repo}/pulls/{pull_number}/requested_reviewers": ["pull_requests", requestReviewers],
  "PUT /repos/{owner}/{repo}/pulls/{pull_number}/merge": [
    "contents",
    (request) => {
      const pull = pullOf(request);
      const { sha = pull.head, merge_method } = request.body ?? {};
      if (sha !== pull.head)
        throw new Refusal(409, "Head branch was modified. Review and try the merge again.");
      return { sha: pull.merge(request.caller.user.login, merge_method), merged: true, message: "Merged" };
    },
  ],
  "GET /repos/{owner}/{repo}/commits/{commit_sha}/pulls": [
    "pull_requests",
    ({ repo, params: { commit_sha: sha }, page }) => page(repo.pullsWith(sha)).map(pullJson),
  ],
  "GET /repos/{owner}/{repo}/issues/{issue_number}/comments": [
    "by thread",
    (request) => {
      const thread = threadOf(request, "read");
      return request.page(thread.comments).map((each) => commentJson(thread, each));
    },
  ],
  "POST /repos/{owner}/{repo}/issues/{issue_number}/comments": [
    "by thread",
    (request) => {
      const thread = threadOf(request, "write");
      return commentJson(thread, thread.comment(request.caller.user.login, request.body.body));
    },
  ],
};
