/**
 * A workflow's way to post the check. GitHub files a check run from a workflow's token under an arbitrary run, and
 * stops counting it when that workflow runs again. A commit status belongs to no run.
 */
import { sha256 } from "../core/base/digest.ts";
import { loadDefaultBranchName } from "./api-repository.ts";
import { type Check, checkName, type Checks, fingerprintOf, type PostedCheck } from "./checks.ts";
import { PAGE_SIZE, type Api } from "./client.ts";
import { ask } from "./errors.ts";

const MAX_DESCRIPTION = 140;

interface Status {
  state: string;
  target_url: string | null;
  creator: { type: string } | null;
}

/** Opens the repository's commit statuses. Those that it posts link to `reportUrl`. */
export function openStatuses(api: Api, reportUrl: string): Checks {
  const { octokit, name } = api;
  let defaultBranch: Promise<string> | undefined;
  const contextFor = async (base: string): Promise<string> =>
    statusContext(base, await (defaultBranch ??= loadDefaultBranchName(api)));

  return {
    async latest({ sha, base }) {
      const context = (await contextFor(base)).toLowerCase();
      return postedAs((await listStatuses(api, sha)).find((each) => each.context.toLowerCase() === context));
    },

    async post(check) {
      const context = await contextFor(check.base);
      await ask("post the commit status", "statuses: write", () =>
        octokit.rest.repos.createCommitStatus({
          ...name,
          sha: check.sha,
          context,
          state: stateOf(check),
          description: describe(check),
          target_url: reportUrl + markOf(check),
        }),
      );
    },

    queryFor: async (base) => ({
      fields: `status { context(name: ${JSON.stringify(await contextFor(base))}) {
        state target_url: targetUrl creator { type: __typename }
      } }`,
      read: ({ status }: { status: { context: Status | null } | null }) => postedAs(status?.context),
    }),
  };
}

type ListedStatuses = Awaited<
  ReturnType<Api["octokit"]["rest"]["repos"]["listCommitStatusesForRef"]>
>["data"];

/** Lists a commit's statuses, newest first. */
export function listStatuses({ octokit, name }: Api, ref: string): Promise<ListedStatuses> {
  return ask("list commit statuses", "statuses: read", () =>
    octokit.paginate(octokit.rest.repos.listCommitStatusesForRef, { ...name, ref, per_page: PAGE_SIZE }),
  );
}

/**
 * Names the status for a base. GitHub ignores a context's case, so a pass against `Main` would serve for `main`.
 * Of branches that differ only in case, the default branch or else the one in lower case keeps the plain name.
 */
export function statusContext(base: string, defaultBranch: string): string {
  const lower = base.toLowerCase();
  const plain = lower === defaultBranch.toLowerCase() ? defaultBranch : lower;
  return checkName(base === plain ? base : `${base}, ${sha256(base).slice(0, 8)}`);
}

function postedAs(status: Status | null | undefined): PostedCheck | undefined {
  if (!status) return undefined;
  const state = status.state.toLowerCase();
  // Anyone who can push can post a status, and a pinned check does not take theirs.
  const ours = status.creator?.type === "Bot";
  return {
    passes: state === "success",
    says: (check) => ours && state === stateOf(check) && status.target_url?.endsWith(markOf(check)) === true,
  };
}

function stateOf({ conclusion, waiting }: Check): "success" | "pending" | "failure" {
  if (conclusion === "success") return "success";
  return waiting ? "pending" : "failure";
}

/** A status has no field for the fingerprint, so it ends the link. */
function markOf(check: Check): string {
  return `#${fingerprintOf(check).slice(-16)}`;
}

/** GitHub refuses a description that is too long, or has a character of four bytes. */
function describe({ title }: Check): string {
  const text = title.replace(/[\u{10000}-\u{10ffff}]/gu, "\ufffd");
  return text.length > MAX_DESCRIPTION ? `${text.slice(0, MAX_DESCRIPTION - 1)}…` : text;
}
