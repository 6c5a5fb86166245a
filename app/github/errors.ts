import { messageOf, ThymusError } from "../core/base/errors.ts";

/** As a workflow's `permissions:` block spells it. */
export type Permission =
  | `${"checks" | "contents" | "issues" | "pull-requests" | "statuses"}: ${"read" | "write"}`
  | `${"actions" | "administration" | "members" | "metadata"}: read`;

export const ALLOW_PULL_REQUESTS =
  'Turn on "Allow GitHub Actions to create and approve pull requests" under Settings, Actions, General. An organisation must allow it first.';

/** GitHub refused a request, or gave no answer that could be used. Trying again may help. */
export class GitHubError extends ThymusError {
  readonly status: number | undefined;

  constructor(message: string, hint: string, cause?: unknown) {
    super(message, hint, { cause });
    this.status = (cause as Failure | undefined)?.status;
  }
}

export class RateLimitError extends GitHubError {
  readonly waitMs: number;

  constructor(doing: string, waitMs: number, cause: unknown) {
    const hint = `Try again in ${Math.ceil(waitMs / 1_000)} seconds.`;
    super(`Could not ${doing}: GitHub's rate limit is used up.`, hint, cause);
    this.waitMs = waitMs;
  }
}

/** Tells whether GitHub refused or failed, other than by a rate limit, after which no further request may be made. */
export function isGitHubFailure(thrown: unknown): thrown is GitHubError {
  return thrown instanceof GitHubError && !(thrown instanceof RateLimitError);
}

/** What Octokit throws, for REST and for GraphQL. */
interface Failure {
  status?: number;
  request?: unknown;
  headers?: ResponseHeaders;
  errors?: { type?: string }[];
  response?: { headers?: ResponseHeaders; data?: { errors?: unknown } };
}

type ResponseHeaders = Record<string, string | undefined>;

/** Makes a request, and explains its failure. `doing` completes "Could not …". */
export async function ask<T>(doing: string, needs: Permission, request: () => Promise<T>): Promise<T> {
  try {
    return await request();
  } catch (thrown) {
    throw explain(thrown, doing, needs);
  }
}

/** Awaits an answer, or returns undefined when GitHub refuses with one of `statuses`. A rate limit always throws. */
export async function unless<T>(statuses: readonly number[], answer: Promise<T>): Promise<T | undefined> {
  try {
    return await answer;
  } catch (thrown) {
    if (isGitHubFailure(thrown) && statuses.includes(thrown.status ?? 0)) return undefined;
    throw thrown;
  }
}

function explain(thrown: unknown, doing: string, needs: Permission): unknown {
  const failure = thrown as Failure;
  if (!(thrown instanceof Error) || !(failure.request ?? failure.response)) return thrown;

  const waitMs = rateLimitWait(failure, thrown.message);
  if (waitMs !== undefined) return new RateLimitError(doing, waitMs, thrown);

  const said = messageOf(thrown).replace(/ - https:\/\/\S+$/, "");
  const reason = failure.response
    ? `GitHub answered ${failure.status === undefined ? "" : `${failure.status}, `}"${said.slice(0, 300)}"`
    : `GitHub could not be reached (${said})`;
  return new GitHubError(`Could not ${doing}: ${reason}.`, hintFor(failure, said, needs), thrown);
}

function hintFor(failure: Failure, said: string, needs: Permission): string {
  if (!failure.response) return "Check the network and the API's address.";
  if (failure.status === 401) return "The token or the App's key is wrong or has expired.";
  if (failure.status === 403 && said.includes("Actions is not permitted")) return ALLOW_PULL_REQUESTS;
  if (failure.status === 403 || hasGraphqlError(failure, "FORBIDDEN")) {
    return `Give the App or the token the permission "${needs}".`;
  }
  // GitHub also answers 404 for what a token may not see.
  if (failure.status === 404) return `Check that it exists, and that the App or the token has "${needs}".`;
  if (failure.status === 422) return "Correct what GitHub's answer names.";
  return "This is usually brief: try again.";
}

const MINUTE_MS = 60_000;

function rateLimitWait(failure: Failure, message: string): number | undefined {
  const headers = failure.response?.headers ?? failure.headers ?? {};
  const exhausted = headers["x-ratelimit-remaining"] === "0";
  const retryAfter = Number(headers["retry-after"]);
  const limited =
    failure.status === 429 ||
    (failure.status === 403 && (exhausted || retryAfter >= 0 || /rate limit/i.test(message))) ||
    hasGraphqlError(failure, "RATE_LIMITED");
  if (!limited) return undefined;

  if (retryAfter >= 0) return retryAfter * 1_000;
  const reset = Number(headers["x-ratelimit-reset"]);
  return exhausted && reset > 0 ? Math.max(reset * 1_000 - Date.now(), 0) + 1_000 : MINUTE_MS;
}

function hasGraphqlError(failure: Failure, type: string): boolean {
  const errors = failure.errors ?? failure.response?.data?.errors;
  return Array.isArray(errors) && errors.some((error: { type?: string }) => error.type === type);
}
