import type { Instant } from "../core/base/time.ts";
import type { Push } from "../core/gate/passage.ts";
import { type Api, PAGE_SIZE } from "./client.ts";
import { ask } from "./errors.ts";

/** Loads a branch's pushes of one kind, newest first, back to `since`. Merges of pull requests are of another kind. */
export function loadPushes(
  { octokit, name }: Api,
  branch: string,
  kind: "push" | "force_push",
  since: Instant,
): Promise<Push[]> {
  const wanted = { ...name, ref: `refs/heads/${branch}`, activity_type: kind, per_page: PAGE_SIZE };
  return ask("list the branch's pushes", "contents: read", () =>
    octokit.paginate(octokit.rest.repos.listActivities, wanted, ({ data }, done) => {
      const pushes = data.map(({ before, after, timestamp, actor }) => ({
        before,
        after,
        time: Date.parse(timestamp),
        by: actor?.login.toLowerCase(),
      }));
      if (pushes.some(({ time }) => time < since)) done();
      return pushes.filter(({ time }) => time >= since);
    }),
  );
}
