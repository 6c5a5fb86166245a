/** Branches that thymus writes through the API, and the pull requests that they have had. */
import { changedPaths, type Files } from "../core/records/files.ts";
import { BLOCKING_BRANCH, blockedByBranch } from "../git/blocking-branch.ts";
import { GIT_MODES } from "../git/modes.ts";
import { loadBranchTip } from "./api-repository.ts";
import { type Api, PAGE_SIZE } from "./client.ts";
import { ask, isGitHubFailure } from "./errors.ts";
import { queryRepository } from "./graphql.ts";

export interface BranchCommit {
  branch: string;
  /** Where the caller saw the branch. Undefined: it was not there. */
  expected: string | undefined;
  parent: string;
  /** The parent's files, or those of them that matter, and the same after the commit. */
  before: Files;
  after: Files;
  message: string;
}

export interface PastPullRequest {
  number: number;
  url: string;
  head: string;
  /** `withdrawn`: thymus closed it. `declined`: a person did. */
  state: "open" | "merged" | "withdrawn" | "declined";
  /** thymus closed it once, and a person opened it again. */
  revived: boolean;
}

export interface OwnBranches {
  /** Whether the commit is just as thymus wrote it. */
  isOwn(commit: string): Promise<boolean>;
  /** Makes the branch one commit on `parent`. Undefined, with nothing moved, if somebody else has moved it. */
  write(commit: BranchCommit): Promise<string | undefined>;
  latestPullRequest(branch: string): Promise<PastPullRequest | undefined>;
  /** Closes the pull request, and deletes its branch if that is still at `sha`. */
  withdraw(pull: { number: number; branch: string; sha: string }, why: string): Promise<void>;
}

const WITHDRAWN = "<!-- thymus: withdrawn -->";

const NO_COMMIT = "0".repeat(40);
const REPOSITORY_ID =
  "query ($owner: String!, $repo: String!) { repository(owner: $owner, name: $repo) { id } }";
const UPDATE_REFS = "mutation ($input: UpdateRefsInput!) { updateRefs(input: $input) { clientMutationId } }";

/** Names the commit's own tree. An amended or rebased commit keeps the line, but has another tree. */
const trailerFor = (tree: string): string => `Thymus-Tree: ${tree}`;

export function openOwnBranches(api: Api): OwnBranches {
  const { octokit, name } = api;
  const { git, pulls } = octokit.rest;
  const loadCommit = async (sha: string): Promise<{ message: string; tree: { sha: string } }> =>
    (await ask(`read the commit ${sha}`, "contents: read", () => git.getCommit({ ...name, commit_sha: sha })))
      .data;

  async function createCommit({ branch, parent, before, after, message }: BranchCommit): Promise<string> {
    const write = async (request: () => Promise<{ data: { sha: string } }>): Promise<string> =>
      (await ask(`commit to ${branch}`, "contents: write", request)).data.sha;
    const entries = [];
    for (const path of changedPaths(before, after)) {
      const file = after.get(path);
      const content = file && Buffer.from(file.read()).toString("base64");
      const sha =
        content === undefined
          ? null
          : await write(() => git.createBlob({ ...name, content, encoding: "base64" }));
      entries.push({ path, mode: GIT_MODES[file?.mode ?? "file"], type: "blob" as const, sha });
    }
    const request = { ...name, base_tree: (await loadCommit(parent)).tree.sha, tree: entries };
    const tree = await write(() => git.createTree(request));
    return write(() =>
      git.createCommit({ ...name, tree, parents: [parent], message: `${message}\n\n${trailerFor(tree)}\n` }),
    );
  }

  /**
   * Only GraphQL can move or delete a ref on condition of where it stands, but GitHub does not say which tokens may use
   * that. So if it refuses though the branch has not moved, REST is asked, whose refusal also tells the cause.
   */
  async function moveBranch(branch: string, beforeOid: string, afterOid: string): Promise<void> {
    const query = { doing: "read the repository", needs: "metadata: read", text: REPOSITORY_ID } as const;
    const { id } = await queryRepository<{ id: string }>(api, query);
    const refUpdates = [{ name: `refs/heads/${branch}`, beforeOid, afterOid, force: true }];
    const update = ask(`move ${branch}`, "contents: write", () =>
      octokit.graphql(UPDATE_REFS, { input: { repositoryId: id, refUpdates } }),
    );
    try {
      await update;
    } catch (thrown) {
      const isRefusal = isGitHubFailure(thrown) && (thrown.status ?? 0) < 500;
      if (!isRefusal || (await loadBranchTip(api, branch)) !== beforeOid) throw thrown;
      const ref = { ...name, ref: `heads/${branch}` };
      await (afterOid === NO_COMMIT
        ? git.deleteRef(ref)
        : git.updateRef({ ...ref, sha: afterOid, force: true }));
    }
  }

  return {
    async isOwn(commit) {
      const { message, tree } = await loadCommit(commit);
      return message.trimEnd().endsWith(trailerFor(tree.sha));
    },

    async write(commit) {
      const { branch, expected } = commit;
      const sha = await createCommit(commit);
      try {
        await ask(`push ${branch}`, "contents: write", async () =>
          expected === undefined
            ? git.createRef({ ...name, ref: `refs/heads/${branch}`, sha })
            : moveBranch(branch, expected, sha),
        );
        return sha;
      } catch (thrown) {
        if (!isGitHubFailure(thrown)) throw thrown;
        // The branch tells what a refusal does not: that another was quicker, or that only the answer was lost.
        const tip = await loadBranchTip(api, branch);
        if (tip !== expected) return tip === sha ? sha : undefined;
        throw thrown.status === 422 && (await loadBranchTip(api, BLOCKING_BRANCH))
          ? blockedByBranch()
          : thrown;
      }
    },

    async latestPullRequest(branch) {
      const { data } = await ask(`look for pull requests from ${branch}`, "pull-requests: read", () =>
        pulls.list({ ...name, state: "all", head: `${name.owner}:${branch}`, per_page: PAGE_SIZE }),
      );
      const pull = data.find(({ state }) => state === "open") ?? data[0];
      if (!pull) return undefined;
      const marked = pull.body?.includes(WITHDRAWN) === true;
      const unmerged = marked ? "withdrawn" : "declined";
      const closed = pull.merged_at ? "merged" : unmerged;
      const state = pull.state === "open" ? "open" : closed;
      return {
        number: pull.number,
        url: pull.html_url,
        head: pull.head.sha,
        state,
        revived: marked && state === "open",
      };
    },

    async withdraw({ number, branch, sha }, why) {
      await ask(`close pull request #${number}`, "pull-requests: write", () =>
        pulls.update({ ...name, pull_number: number, state: "closed", body: `${why}\n\n${WITHDRAWN}` }),
      );
      try {
        await ask(`delete ${branch}`, "contents: write", () => moveBranch(branch, sha, NO_COMMIT));
      } catch (thrown) {
        // The branch has moved or gone, or a rule keeps it. GraphQL's refusal has no status.
        if (!isGitHubFailure(thrown) || ![undefined, 404, 422].includes(thrown.status)) throw thrown;
      }
    },
  };
}
