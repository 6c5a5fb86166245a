import { evaluateFollower, type Follower } from "../../core/central/followers.ts";
import type { Config } from "../../core/records/config.ts";
import { GitHubError } from "../../github/errors.ts";
import type { ProjectReader } from "./project-reader.ts";

const AT_ONCE = 4;

/** Loads where each project that a central repository lists stands. One that cannot be read is there, with the reason. */
export async function loadFollowers(config: Config, reader: ProjectReader): Promise<Follower[]> {
  if (config.evidence_from.length === 0) return [];
  const centre = await reader.centre();
  return eachProject(config, async (project) => {
    const read = await reader.config(project).catch((thrown: unknown) => {
      // Trouble with one project must not keep back a verdict, which may be on a rollback.
      if (thrown instanceof GitHubError) return { unread: "GitHub did not answer for it." };
      throw thrown;
    });
    return evaluateFollower(centre, project, read);
  });
}

/** Does some work for each listed project, a few at a time, and returns the results in the list's order. */
async function eachProject<T>(
  { evidence_from }: Config,
  work: (project: string) => Promise<T>,
): Promise<T[]> {
  const results: T[] = [];
  const waiting = evidence_from.entries();
  const drain = async (): Promise<void> => {
    for (const [index, project] of waiting) results[index] = await work(project);
  };
  await Promise.all(Array.from({ length: AT_ONCE }, drain));
  return results;
}
