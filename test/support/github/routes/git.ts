import { changesBetween, commitsBetween, isAncestor, log, mergeBase } from "../git/history.ts";
import { typeOfMode } from "../git/objects.ts";
import { applyChanges, diffTrees, walkTree } from "../git/trees.ts";
import { found, Refusal } from "../refusal.ts";
import { NO_COMMIT, type Repo } from "../repo.ts";
import { commitJson, filesJson, gitCommitJson, userJson } from "../shapes.ts";
import { knownCommit, type Request, type Routes } from "./route.ts";

function refJson(repo: Repo, ref: string) {
  return { ref, object: { type: "commit", sha: found(repo.refs.get(ref)) } };
}

function treeJson({ objects, github }: Repo, sha: string, recursive: boolean) {
  const entries = recursive
    ? [...walkTree(objects, sha)]
    : [...objects.tree(sha)].map(([path, entry]) => ({ path, ...entry }));
  const limit = github.limits.treeEntries;
  const tree = entries.slice(0, limit).map((entry) => {
    const type = typeOfMode(entry.mode);
    return { ...entry, type, size: type === "blob" ? objects.blob(entry.sha).length : undefined };
  });
  return { sha, tree, truncated: entries.length > limit };
}

function existing(repo: Repo, sha: string, type: string) {
  if (repo.objects.typeOf(sha) !== type) throw new Refusal(422, `${sha} is not a valid ${type}`);
  return sha;
}

export function moveRef(
  { repo, caller }: Pick<Request, "repo" | "caller">,
  ref: string,
  sha: string | undefined,
) {
  if (repo.lockedRefs.some((locked) => `${ref}/`.startsWith(`${locked}/`))) {
    throw new Refusal(422, "Repository rule violations found");
  }
  repo.setRef(ref, sha && existing(repo, sha, "commit"), caller.user.login);
  return sha && refJson(repo, ref);
}

function compare({ github, repo, params, query, page }: Request) {
  const { objects } = repo;
  const [base, head] = params.basehead.split("...").map((name) => found(knownCommit(repo, name)));
  const fork = mergeBase(objects, base, head);
  if (!fork) throw new Refusal(404, `No common ancestor between ${base} and ${head}.`);
  const changes = changesBetween(objects, base, head);
  if (changes.length > github.limits.diffFiles) {
    throw new Refusal(422, "Server Error: Sorry, this diff is taking too long to generate.");
  }
  const ahead = commitsBetween(objects, base, head);
  const behind = commitsBetween(objects, head, base).length;
  const commits = query.page || query.per_page ? page(ahead) : ahead.slice(-github.limits.pullCommits);
  const firstPage = Number(query.page ?? 1) === 1;
  const [ifAhead, ifNotAhead] = behind > 0 ? ["diverged", "behind"] : ["ahead", "identical"];
  return {
    base_commit: commitJson(repo, objects.commit(base)),
    merge_base_commit: commitJson(repo, objects.commit(fork)),
    status: ahead.length > 0 ? ifAhead : ifNotAhead,
    ahead_by: ahead.length,
    behind_by: behind,
    total_commits: ahead.length,
    commits: commits.map((commit) => commitJson(repo, commit)),
    files: firstPage ? filesJson(changes).slice(0, github.limits.compareFiles) : undefined,
  };
}

export const gitRoutes: Routes = {
  "GET /repos/{owner}/{repo}/git/ref/{ref}": [
    "contents",
    ({ repo, params }) => refJson(repo, `refs/${params.ref}`),
  ],
  "POST /repos/{owner}/{repo}/git/refs": [
    "contents",
    (request) => {
      if (request.repo.refs.has(request.body.ref)) throw new Refusal(422, "Reference already exists");
      return moveRef(request, request.body.ref, request.body.sha);
    },
  ],
  "PATCH /repos/{owner}/{repo}/git/refs/{ref}": [
    "contents",
    (request) => {
      const { repo, params, body } = request;
      const before = repo.refs.get(`refs/${params.ref}`);
      if (!before) throw new Refusal(422, "Reference does not exist");
      if (!body.force && !isAncestor(repo.objects, before, existing(repo, body.sha, "commit"))) {
        throw new Refusal(422, "Update is not a fast forward");
      }
      return moveRef(request, `refs/${params.ref}`, body.sha);
    },
  ],
  "DELETE /repos/{owner}/{repo}/git/refs/{ref}": [
    "contents",
    (request) => moveRef(request, `refs/${request.params.ref}`, undefined),
  ],
  "GET /repos/{owner}/{repo}/git/blobs/{file_sha}": [
    "contents",
    ({ repo: { objects }, params: { file_sha: sha } }) => {
      const bytes = found(objects.typeOf(sha) === "blob" && objects.blob(sha));
      return { sha, size: bytes.length, encoding: "base64", content: bytes.toString("base64") };
    },
  ],
  "POST /repos/{owner}/{repo}/git/blobs": [
    "contents",
    ({ repo, body }) => ({ sha: repo.objects.writeBlob(Buffer.from(body.content, body.encoding)) }),
  ],
  "GET /repos/{owner}/{repo}/git/trees/{tree_sha}": [
    "contents",
    ({ github, repo, params, query }) => {
      found(!github.lagging.has(params.tree_sha.split(":")[0]));
      const sha = repo.treeOf(found(repo.resolveObject(params.tree_sha)));
      return treeJson(repo, existing(repo, sha, "tree"), query.recursive !== undefined);
    },
  ],
  "POST /repos/{owner}/{repo}/git/trees": [
    "contents",
    ({ repo, body }) => {
      const changes = body.tree.map(({ path, mode, sha, content }: Record<string, string>) => {
        if (sha === null) return { path };
        const id =
          content === undefined ? existing(repo, sha, typeOfMode(mode)) : repo.objects.writeBlob(content);
        return { path, after: { mode, sha: id } };
      });
      const base = body.base_tree && existing(repo, repo.treeOf(body.base_tree), "tree");
      return treeJson(repo, applyChanges(repo.objects, base, changes), false);
    },
  ],
  "GET /repos/{owner}/{repo}/git/commits/{commit_sha}": [
    "contents",
    ({ repo, params: { commit_sha: sha } }) =>
      gitCommitJson(repo.objects.commit(found(knownCommit(repo, sha) === sha && sha))),
  ],
  "POST /repos/{owner}/{repo}/git/commits": [
    "contents",
    ({ github, repo, caller, body }) => {
      const author = { ...github.signature(caller.user.login), ...body.author };
      const sha = repo.objects.writeCommit({
        tree: existing(repo, body.tree, "tree"),
        parents: (body.parents ?? []).map((parent: string) => existing(repo, parent, "commit")),
        author,
        committer: { ...author, ...body.committer },
        message: body.message,
      });
      return gitCommitJson(repo.objects.commit(sha));
    },
  ],
  "GET /repos/{owner}/{repo}/branches/{branch}": [
    "contents",
    ({ github, repo, params: { branch } }) => {
      const checks = branch === repo.defaultBranch ? repo.classicChecks : [];
      const enabled = checks.length > 0;
      const required = {
        enforcement_level: enabled ? "everyone" : "off",
        contexts: checks.map(({ context }) => context),
        checks,
      };
      const url = `${github.url}/repos/${repo.fullName}/branches/${branch}`;
      return {
        name: branch,
        commit: commitJson(repo, repo.objects.commit(found(repo.resolve(branch)))),
        protected: enabled,
        protection: { enabled, required_status_checks: required },
        protection_url: `${url}/protection`,
        _links: { self: url, html: url },
      };
    },
  ],
  "GET /repos/{owner}/{repo}/commits": [
    "contents",
    ({ repo, query, page }) =>
      page(log(repo.objects, found(knownCommit(repo, query.sha ?? "HEAD")), query)).map((commit) =>
        commitJson(repo, commit),
      ),
  ],
  "GET /repos/{owner}/{repo}/commits/{ref}": [
    "contents",
    ({ github, repo, params }) => {
      const sha = knownCommit(repo, params.ref);
      if (!sha) throw new Refusal(422, `No commit found for SHA: ${params.ref}`);
      const commit = repo.objects.commit(sha);
      const changes = diffTrees(
        repo.objects,
        commit.parents[0] && repo.treeOf(commit.parents[0]),
        commit.tree,
      );
      return { ...commitJson(repo, commit), files: filesJson(changes).slice(0, github.limits.compareFiles) };
    },
  ],
  "GET /repos/{owner}/{repo}/compare/{basehead}": ["contents", compare],
  "GET /repos/{owner}/{repo}/activity": [
    "contents",
    ({ repo, query: { ref, direction, activity_type: wanted }, page }) => {
      const merges = new Set(repo.pulls.map(({ merged }) => merged && `${merged.onto} ${merged.sha}`));
      const typeOf = ({ before, after, forced }: (typeof repo.activity)[number]) => {
        if (before === NO_COMMIT) return "branch_creation";
        if (after === NO_COMMIT) return "branch_deletion";
        if (merges.has(`${before} ${after}`)) return "pr_merge";
        return forced ? "force_push" : "push";
      };
      const moves = repo.activity
        .map((move, id) => ({ id, ...move, activity_type: typeOf(move) }))
        .filter((move) => !ref || move.ref === ref || move.ref === `refs/heads/${ref}`)
        .filter((move) => !wanted || move.activity_type === wanted);
      return page(direction === "asc" ? moves : moves.reverse()).map(
        ({ forced: _forced, by, at, ...move }) => ({
          ...move,
          timestamp: at,
          actor: userJson(by),
        }),
      );
    },
  ],
};
