/** Real GraphQL, executed over a subset of GitHub's schema. A field is a value, or a function of its arguments. */
import { readFileSync } from "node:fs";
import { buildSchema, executeSync, GraphQLError, parse, validate, type GraphQLSchema } from "graphql";
import type { Caller, User } from "./accounts.ts";
import type { CheckSuite } from "./checks.ts";
import { commitsBetween, isAncestor, log } from "./git/history.ts";
import { typeOfMode, type Signature, type TreeEntry } from "./git/objects.ts";
import { entryAt } from "./git/trees.ts";
import type { GitHub } from "./github.ts";
import type { Pull, TimelineItem } from "./pull.ts";
import { found, Refusal } from "./refusal.ts";
import { NO_COMMIT, type Repo } from "./repo.ts";
import { moveRef } from "./routes/git.ts";
import { authorize, knownCommit } from "./routes/route.ts";
import { pullJson } from "./shapes.ts";
import type { CommitStatus } from "./statuses.ts";

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- the schema has checked them
type Args = Record<string, any>;

const ERROR_TYPES: Record<number, string> = { 403: "FORBIDDEN", 404: "NOT_FOUND" };

let schema: GraphQLSchema | undefined;
const documents = new Map<string, ReturnType<typeof parse>>();

export function executeGraphql(github: GitHub, caller: Caller, { query, variables }: Args) {
  schema ??= buildSchema(
    Object.values(
      JSON.parse(readFileSync(new URL("contract/graphql.generated.json", import.meta.url), "utf8")).types,
    ).join("\n"),
  );
  const document = documents.get(query) ?? parse(query, { noLocation: true });
  const invalid = documents.has(query) ? [] : validate(schema, document);
  if (invalid.length === 0) documents.set(query, document);
  const { data, errors = [] } =
    invalid.length > 0
      ? { data: undefined, errors: invalid }
      : executeSync({
          schema,
          document,
          variableValues: variables,
          rootValue: root(github, caller),
          contextValue: caller,
        });
  const described = errors.map(({ message, path, originalError }) => {
    if (originalError instanceof Refusal) {
      return { type: ERROR_TYPES[originalError.status] ?? "UNPROCESSABLE", message, path };
    }
    github.violations.push(`POST /graphql: ${message}`);
    return { message, path };
  });
  return described.length > 0 ? { data, errors: described } : { data };
}

function root(github: GitHub, caller: Caller) {
  return {
    repository: ({ owner, name }: Args) =>
      repositoryNode(found(github.repos.get(`${owner}/${name}`.toLowerCase())), caller),
    organization: ({ login }: Args) => ({
      ...actorNode(found(login.toLowerCase() === github.org.login && github.org)),
      team: ({ slug }: Args) => {
        const team = github.accounts.teams.get(slug.toLowerCase());
        if (!team || team.hidden || (caller.app && !caller.app.permissions.members)) return null;
        const members = [...team.members].map((member) => github.user(member));
        return { slug, members: (args: Args) => connection(github, members, args, actorNode) };
      },
    }),
    revertPullRequest: ({ input: { pullRequestId, ...options } }: Args) => {
      const pulls = [...github.repos.values()].flatMap((repo) => repo.pulls);
      const pull = found(pulls.find(({ id }) => `PR_${id}` === pullRequestId));
      authorize(caller, "contents", "write", pull.repo);
      authorize(caller, "pull_requests", "write", pull.repo);
      return { revertPullRequest: pullNode(pull.revert(caller.user.login, options)) };
    },
    updateRefs: ({ input: { repositoryId, refUpdates } }: Args) => {
      const repo = found([...github.repos.values()].find(({ id }) => `R_${id}` === repositoryId));
      if (github.refusesUpdateRefs) throw new Refusal(403, "Resource not accessible by integration");
      authorize(caller, "contents", "write", repo);
      for (const { name, beforeOid, afterOid, force } of refUpdates) {
        const before = repo.refs.get(name);
        if (beforeOid && beforeOid !== (before ?? NO_COMMIT)) throw new Refusal(422, "The ref has moved");
        if (!force && before && afterOid !== NO_COMMIT && !isAncestor(repo.objects, before, afterOid))
          throw new Refusal(422, "Update is not a fast forward");
      }
      for (const { name, afterOid } of refUpdates)
        moveRef({ repo, caller }, name, afterOid === NO_COMMIT ? undefined : afterOid);
      return {};
    },
  };
}

function connection<T>(github: GitHub, items: T[], { first, last, after }: Args, node: (item: T) => unknown) {
  const asked = first ?? last;
  if (!(asked >= 1 && asked <= 100)) throw new GraphQLError("`first` or `last` must be between 1 and 100.");
  const start = last ? Math.max(0, items.length - last) : Number(after ?? 0);
  const end = Math.min(items.length, start + (last ?? Math.min(first, github.limits.pageSize)));
  return {
    totalCount: items.length,
    nodes: () => items.slice(start, end).map(node),
    pageInfo: { hasNextPage: end < items.length, endCursor: end > start ? String(end) : null },
  };
}

/** Unlike REST, GraphQL gives a bot's login without its suffix. */
function actorNode(user: User | undefined) {
  if (!user || user.deleted) return null;
  return { __typename: user.type, login: user.login.replace(/\[bot\]$/, ""), databaseId: user.id };
}

function repositoryNode(repo: Repo, caller: Caller) {
  const reading = <T>(needs: "contents" | "pull_requests", resolve: (args: Args) => T) => {
    return (args: Args) => {
      authorize(caller, needs, "read", repo);
      return resolve(args);
    };
  };
  return {
    id: `R_${repo.id}`,
    nameWithOwner: repo.fullName,
    defaultBranchRef: () => refNode(repo, repo.defaultBranch),
    ref: reading("contents", ({ qualifiedName }) => refNode(repo, qualifiedName)),
    object: reading("contents", ({ oid, expression }) =>
      repo.github.lagging.has(expression?.split(":")[0])
        ? null
        : objectNode(repo, oid ?? repo.resolveObject(expression)),
    ),
    pullRequest: reading("pull_requests", ({ number }) => pullNode(found(repo.pull(number)))),
    pullRequests: reading("pull_requests", (args) => {
      const pulls = repo.pulls
        .filter((pull) => args.states?.includes(stateOf(pull)) ?? true)
        .filter((pull) => pull.base === (args.baseRefName ?? pull.base))
        .filter((pull) => pull.branch === (args.headRefName ?? pull.branch));
      return connection(repo.github, pulls, args, pullNode);
    }),
  };
}

function refNode(repo: Repo, name: string) {
  const sha = repo.resolve(name);
  if (!sha) return null;
  return {
    name: name.replace(/^refs\/heads\//, ""),
    target: () => objectNode(repo, sha),
    compare: ({ headRef }: Args) => ({
      aheadBy: commitsBetween(repo.objects, sha, found(knownCommit(repo, headRef))).length,
    }),
  };
}

function objectNode(repo: Repo, oid: string | null | undefined): object | null {
  if (!oid || repo.github.lagging.has(oid)) return null;
  const type = repo.objects.typeOf(oid);
  if (type === "commit") return commitNode(repo, oid);
  if (type === "tree") {
    const entries = () => [...repo.objects.tree(oid)].map(([name, entry]) => entryNode(repo, name, entry));
    return { __typename: "Tree", oid, entries };
  }
  if (type !== "blob") return null;
  const bytes = repo.objects.blob(oid);
  const isBinary = bytes.subarray(0, 8000).includes(0);
  const { blobText } = repo.github.limits;
  const text = () => (isBinary ? null : bytes.toString("utf8", 0, blobText));
  return {
    __typename: "Blob",
    oid,
    text,
    isBinary,
    isTruncated: bytes.length > blobText,
    byteSize: bytes.length,
  };
}

function entryNode(repo: Repo, name: string, { mode, sha }: TreeEntry) {
  const type = typeOfMode(mode);
  const size = () => (type === "blob" ? repo.objects.blob(sha).length : 0);
  return { name, type, size, oid: sha, mode: parseInt(mode, 8), object: () => objectNode(repo, sha) };
}

function commitNode(repo: Repo, oid: string): object {
  const { github, objects } = repo;
  const { tree, parents, author, committer, message } = objects.commit(oid);
  const signer = ({ name, email }: Signature) => {
    const user = github.accounts.findByEmail(email);
    return { name, email, user: user && { login: user.login, databaseId: user.id } };
  };
  return {
    __typename: "Commit",
    oid,
    message,
    messageHeadline: message.split("\n")[0],
    authoredDate: author.date,
    committedDate: committer.date,
    author: () => signer(author),
    committer: () => signer(committer),
    tree: () => objectNode(repo, tree),
    file: ({ path }: Args) => entryNode(repo, path.split("/").at(-1), found(entryAt(objects, tree, path))),
    parents: (args: Args) => connection(github, parents, args, (sha) => commitNode(repo, sha)),
    history: (args: Args) =>
      connection(github, log(objects, oid, args), args, ({ sha }) => commitNode(repo, sha)),
    associatedPullRequests: (args: Args, caller: Caller) => {
      authorize(caller, "pull_requests", "read", repo);
      return connection(github, repo.pullsWith(oid), args, pullNode);
    },
    status: (_: Args, caller: Caller) => {
      authorize(caller, "statuses", "read", repo);
      const context = ({ name }: Args) => statusNode(repo.statuses.on(oid, name)[0]);
      return repo.statuses.on(oid).length > 0 ? { context } : null;
    },
    checkSuites: (args: Args, caller: Caller) => {
      authorize(caller, "checks", "read", repo);
      const suites = repo.checks.suites.filter(
        ({ sha, appId }) => sha === oid && appId === (args.filterBy?.appId ?? appId),
      );
      return connection(github, suites, args, (suite) => suiteNode(repo, suite));
    },
  };
}

function statusNode(status: CommitStatus | undefined) {
  if (!status) return null;
  return {
    state: status.state.toUpperCase(),
    targetUrl: status.target_url,
    description: status.description,
    createdAt: status.at,
    creator: actorNode(status.creator),
  };
}

function suiteNode({ github, checks }: Repo, suite: CheckSuite) {
  return {
    app: { databaseId: suite.appId },
    checkRuns: ({ filterBy = {}, ...args }: Args) => {
      const runs = (filterBy.checkType === "LATEST" ? checks.latest(suite.sha) : checks.all).filter(
        (run) => run.suite === suite && run.name === (filterBy.checkName ?? run.name),
      );
      return connection(github, runs, args, ({ id, conclusion, external_id, output, completed_at }) => ({
        databaseId: id,
        conclusion: conclusion?.toUpperCase(),
        externalId: external_id,
        title: output.title,
        completedAt: completed_at,
      }));
    },
  };
}

function stateOf(pull: Pull) {
  return pull.merged ? "MERGED" : pull.state.toUpperCase();
}

function pullNode(pull: Pull) {
  const { repo, number, title, body } = pull;
  const { github } = repo;
  const timeline = (args: Args, wanted: (item: TimelineItem) => boolean) =>
    connection(github, pull.timeline.filter(wanted), args, (item) => timelineNode(repo, item));
  const constantOf = ({ type }: TimelineItem) => type.replaceAll(/\B[A-Z]/g, "_$&").toUpperCase();
  return {
    ...{ id: `PR_${pull.id}`, number, title, body, url: () => pullJson(pull).html_url },
    state: stateOf(pull),
    isDraft: pull.draft,
    isCrossRepository: pull.headRepo !== repo,
    author: actorNode(pull.user),
    assignees: (args: Args) => connection(github, pull.assignees, args, actorNode),
    baseRef: () => refNode(repo, pull.base),
    baseRefName: pull.base,
    baseRefOid: pull.baseSha,
    headRefName: pull.branch,
    headRefOid: pull.head,
    mergedAt: pull.merged?.at,
    mergedBy: actorNode(pull.merged?.by),
    commits: (args: Args) => {
      const { commits } = pull;
      const listed = commits.slice(0, github.limits.pullCommits);
      const page = connection(github, listed, args, ({ sha }) => ({ commit: commitNode(repo, sha) }));
      return { ...page, totalCount: commits.length };
    },
    reviews: (args: Args) =>
      timeline(args, (item) => "review" in item && (args.states?.includes(item.review.state) ?? true)),
    comments: (args: Args) => timeline(args, (item) => "comment" in item),
    timelineItems: (args: Args) =>
      timeline(args, (item) => args.itemTypes?.includes(constantOf(item)) ?? true),
  };
}

function timelineNode(repo: Repo, item: TimelineItem) {
  const __typename = item.type;
  switch (item.type) {
    case "PullRequestReview": {
      const { id, user, state, body, commit, at } = item.review;
      return {
        ...{ __typename, fullDatabaseId: String(id), state, body, createdAt: at, submittedAt: at },
        author: actorNode(user),
        authorCanPushToRepository: repo.canWrite(user),
        commit: () => objectNode(repo, commit),
      };
    }
    case "IssueComment": {
      const { id, user, body, at, edited } = item.comment;
      const edit = { editor: actorNode(edited?.by), lastEditedAt: edited?.at };
      return {
        __typename,
        fullDatabaseId: String(id),
        author: actorNode(user),
        body,
        createdAt: at,
        ...edit,
      };
    }
    case "HeadRefForcePushedEvent": {
      const [beforeCommit, afterCommit] = [item.before, item.after].map((sha) => objectNode(repo, sha));
      return { __typename, actor: actorNode(item.by), createdAt: item.at, beforeCommit, afterCommit };
    }
    case "AssignedEvent":
      return { __typename, assignee: actorNode(item.assignee) };
    case "BaseRefForcePushedEvent":
      return { __typename, actor: actorNode(item.by), createdAt: item.at };
    case "AutomaticBaseChangeSucceededEvent":
    case "BaseRefChangedEvent": {
      const names = { oldBase: item.from, previousRefName: item.from, currentRefName: item.to };
      return { __typename, actor: actorNode(item.by), createdAt: item.at, ...names };
    }
  }
}
