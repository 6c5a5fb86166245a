import { onTestFinished } from "vitest";
import { GitHub, type GitHubOptions } from "./github.ts";

/** A stand-in that closes when the calling test ends, and fails it if GitHub's API was misused. */
export async function useGitHub(options?: GitHubOptions) {
  const github = await GitHub.start(options);
  onTestFinished(() => github.close());
  return github;
}
