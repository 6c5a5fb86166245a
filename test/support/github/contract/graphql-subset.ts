import { parse, print, visit, type ASTNode, type TypeDefinitionNode } from "graphql";

const ACTOR = "login";
const OBJECT = "oid";
const CONNECTION = "nodes pageInfo totalCount";

/** The fields that the stand-in resolves. Their types and arguments come from GitHub's schema. */
const FIELDS: Record<string, string> = {
  Query: "repository organization",
  Mutation: "revertPullRequest updateRefs",
  UpdateRefsPayload: "clientMutationId",
  RevertPullRequestPayload: "revertPullRequest",
  Repository: "id nameWithOwner defaultBranchRef ref object pullRequest pullRequests",
  Ref: "name target compare",
  Comparison: "aheadBy",
  GitObject: OBJECT,
  Blob: `${OBJECT} text isTruncated isBinary byteSize`,
  Tree: `${OBJECT} entries`,
  TreeEntry: "name mode type oid size object",
  Commit: `${OBJECT} tree file parents history author committer authoredDate committedDate message messageHeadline status checkSuites associatedPullRequests`,
  Status: "context",
  StatusContext: "state targetUrl creator description createdAt",
  CheckSuiteConnection: CONNECTION,
  CheckSuite: "app checkRuns",
  App: "databaseId",
  CheckRunConnection: CONNECTION,
  CheckRun: "databaseId conclusion externalId title completedAt",
  CommitConnection: CONNECTION,
  CommitHistoryConnection: CONNECTION,
  GitActor: "name email user",
  Actor: ACTOR,
  User: `${ACTOR} databaseId`,
  Bot: `${ACTOR} databaseId`,
  Organization: `${ACTOR} databaseId team`,
  Team: "slug members",
  TeamMemberConnection: CONNECTION,
  UserConnection: CONNECTION,
  PageInfo: "hasNextPage endCursor",
  PullRequestConnection: CONNECTION,
  PullRequest:
    "id number url title body state isDraft isCrossRepository author assignees baseRef baseRefName baseRefOid " +
    "headRefName headRefOid mergedAt mergedBy commits reviews comments timelineItems",
  PullRequestCommitConnection: CONNECTION,
  PullRequestCommit: "commit",
  PullRequestReviewConnection: CONNECTION,
  PullRequestReview:
    "fullDatabaseId author authorCanPushToRepository state commit body createdAt submittedAt",
  IssueCommentConnection: CONNECTION,
  IssueComment: "fullDatabaseId author editor body createdAt lastEditedAt",
  PullRequestTimelineItemsConnection: CONNECTION,
  HeadRefForcePushedEvent: "actor createdAt beforeCommit afterCommit",
  AssignedEvent: "assignee",
  AutomaticBaseChangeSucceededEvent: "actor createdAt oldBase",
  BaseRefForcePushedEvent: "actor createdAt",
  BaseRefChangedEvent: "actor createdAt previousRefName currentRefName",
};

export function graphqlSubset(source: string) {
  const all = new Map(
    (parse(source).definitions as TypeDefinitionNode[]).map((each) => [each.name.value, each]),
  );
  const types: Record<string, string> = {};
  const served = ({ name }: { name: { value: string } }) => name.value in FIELDS;

  function add(name: string) {
    const definition = all.get(name);
    if (!definition || name in types) return;
    const wanted = FIELDS[name]?.split(" ");
    const cut: ASTNode = visit(definition, {
      Directive: () => null,
      StringValue: (_node, key) => (key === "description" ? null : undefined),
      FieldDefinition: (field) => (wanted?.includes(field.name.value) ? undefined : null),
      ObjectTypeDefinition: (type) => ({ ...type, interfaces: type.interfaces?.filter(served) }),
      UnionTypeDefinition: (union) => ({ ...union, types: union.types?.filter(served) }),
    });
    types[name] = print(cut).replaceAll(/\s+/g, " ");
    visit(cut, { NamedType: (type) => add(type.name.value) });
  }

  Object.keys(FIELDS).forEach(add);
  return { types };
}
