/** The issues and pull requests on which people make requests, and thymus answers. */
import { accountOf } from "./accounts.ts";
import { type Api, PAGE_SIZE } from "./client.ts";
import { ask, type Permission } from "./errors.ts";

/** It opens the comment, where no quoted text can stand. */
const markerFor = (key: string): string => `<!-- thymus: answers ${key} -->`;

type ListedComments = Awaited<ReturnType<Api["octokit"]["rest"]["issues"]["listComments"]>>["data"];

/** Lists the comments on an issue or a pull request. Each of the two takes a permission of its own. */
export function listComments(
  { octokit, name }: Api,
  number: number,
  needs: Permission,
): Promise<ListedComments> {
  return ask(`list the comments on #${number}`, needs, () =>
    octokit.paginate(octokit.rest.issues.listComments, {
      ...name,
      issue_number: number,
      per_page: PAGE_SIZE,
    }),
  );
}

/** Tells whether a bot has posted the answer with this key. */
export async function isAnswered(api: Api, number: number, key: string): Promise<boolean> {
  const comments = await listComments(api, number, "issues: read");
  return comments.some(({ user, body }) => accountOf(user)?.bot && body?.startsWith(markerFor(key)));
}

/** Posts an answer, unless the one with this key is there. Safe to repeat. */
export async function ensureAnswer(api: Api, number: number, key: string, text: string): Promise<void> {
  const { octokit, name } = api;
  if (await isAnswered(api, number, key)) return;
  const comment = { ...name, issue_number: number, body: `${markerFor(key)}\n${text}` };
  try {
    // Sent once: a request whose answer was lost may have gone through.
    await ask(`comment on #${number}`, "issues: write", () =>
      octokit.rest.issues.createComment({ ...comment, request: { retries: 0 } }),
    );
  } catch (thrown) {
    if (!(await isAnswered(api, number, key))) throw thrown;
  }
}

/** Loads the paths that a pull request changed, on both sides of a rename. Undefined unless it was merged. */
export async function loadMergedPaths({ octokit, name }: Api, number: number): Promise<string[] | undefined> {
  const pull = { ...name, pull_number: number };
  const { data } = await ask(`read pull request #${number}`, "pull-requests: read", () =>
    octokit.rest.pulls.get(pull),
  );
  if (!data.merged) return undefined;
  const files = await ask(`list the files of #${number}`, "pull-requests: read", () =>
    octokit.paginate(octokit.rest.pulls.listFiles, { ...pull, per_page: PAGE_SIZE }),
  );
  return files.flatMap(({ filename, previous_filename: previous }) => [filename, previous ?? filename]);
}
