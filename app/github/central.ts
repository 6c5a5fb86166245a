import type { Files } from "../core/records/files.ts";
import { ENFORCED_PATHS } from "../core/records/layout.ts";
import { type ApiRepository, loadAbout, loadBranchTip, openApiRepository } from "./api-repository.ts";
import type { Api } from "./client.ts";
import { unless } from "./errors.ts";
import type { ObjectCache } from "./object-cache.ts";
import { repositoryNamed } from "./remote-url.ts";

/** `foreign`: it is on another host, which is never asked. `hidden`: it does not exist, or this token cannot see it. */
export type CentralAnswer = { commit: string; files: Files; isPrivate: boolean } | "foreign" | "hidden";

/** Another repository on the same GitHub. */
export interface Neighbour extends ApiRepository {
  /** The commit that its default branch is at. Undefined when it does not exist, or this token cannot see it. */
  defaultTip(): Promise<string | undefined>;
}

/** Opens a repository that config names, with this client. Returns undefined when it is on another host. */
export function openNeighbour(own: Api, cache: ObjectCache, source: string): Neighbour | undefined {
  const name = repositoryNamed(source, own);
  if (!name) return undefined;
  const api = { ...own, name };
  return { ...openApiRepository(api, cache), defaultTip: async () => (await findTip(api))?.commit };
}

/** Reads the default branch of the repository that `extends` names, with this client. */
export async function loadCentralFiles(own: Api, cache: ObjectCache, source: string): Promise<CentralAnswer> {
  const name = repositoryNamed(source, own);
  if (!name) return "foreign";
  const api = { ...own, name };
  const tip = await findTip(api);
  if (!tip) return "hidden";
  return { ...tip, files: await openApiRepository(api, cache).readFiles(tip.commit, ENFORCED_PATHS) };
}

async function findTip(api: Api): Promise<{ commit: string; isPrivate: boolean } | undefined> {
  const about = await unless([403, 404], loadAbout(api));
  const commit = about && (await unless([403], loadBranchTip(api, about.defaultBranch)));
  return about && commit ? { commit, isPrivate: about.isPrivate } : undefined;
}
