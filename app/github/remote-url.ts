import { isShortSource } from "../core/records/source.ts";
import { resolveAliases } from "../git/remote-aliases.ts";
import type { Api, RepositoryName } from "./client.ts";

export function parseRemoteUrl(url: string): (RepositoryName & { host: string }) | undefined {
  const asUrl = url.includes("://") ? url : url.replace(/^([^/:]+):\/?/, "ssh://$1/");
  if (!URL.canParse(asUrl)) return undefined;
  const { hostname, pathname } = new URL(asUrl);
  const [, owner, repo] = /\/([\w.-]+)\/([\w.-]+?)(?:\.git)?\/?$/.exec(pathname) ?? [];
  return hostname && owner && repo ? { host: hostname.toLowerCase(), owner, repo } : undefined;
}

/** Returns the repository that config names, if it is on the GitHub that this client talks to. */
export function repositoryNamed(source: string, { octokit }: Api): RepositoryName | undefined {
  const bare = (host: string): string => host.replace(/^(api|ssh|www)\./, "");
  const own = bare(new URL(octokit.graphql.endpoint.DEFAULTS.baseUrl).hostname);
  const remote = parseRemoteUrl(isShortSource(source) ? `https://${own}/${source}` : source);
  return remote && bare(remote.host) === own ? { owner: remote.owner, repo: remote.repo } : undefined;
}

/** Finds the page of the repository that a remote names, with none of the URL's credentials. A folder has no page. */
export async function loadPageUrl(
  dir: string,
  url: string,
  env: NodeJS.ProcessEnv,
): Promise<string | undefined> {
  const isWeb = (address: string): boolean => /^https?:\/\//i.test(address);
  // `insteadOf` may also lead away from GitHub, to a mirror.
  const real =
    isWeb(url) || parseRemoteUrl(url)?.host === "github.com" ? url : await resolveAliases(dir, url, env);
  const remote = parseRemoteUrl(real);
  if (!remote) return undefined;
  const origin = isWeb(real) ? new URL(real).origin : `https://${remote.host.replace(/^ssh\./, "")}`;
  return `${origin}/${remote.owner}/${remote.repo}`;
}

/** Returns the address of the repository's page. */
export function webUrlOf({ octokit, name }: Api): string {
  const { protocol, host } = new URL(octokit.graphql.endpoint.DEFAULTS.baseUrl);
  return `${protocol}//${host.replace(/^api\./, "")}/${name.owner}/${name.repo}`;
}
