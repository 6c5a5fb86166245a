/** The folders that a path glob can start from. */
import { AGENT_HOME_VARIABLES, AGENT_HOMES, type Place } from "../../effects/call.ts";
import { followLinks } from "../../effects/paths.ts";

export type Root =
  | "/"
  | "workspace"
  | "checkout"
  | "home"
  | "temporary"
  | "thymus"
  | "start"
  | "added"
  | keyof typeof AGENT_HOMES;

export const ROOT_PREFIXES: ReadonlyMap<string, Root> = new Map<string, Root>([
  ["~", "home"],
  ["$HOME", "home"],
  ["$WORKSPACE", "checkout"],
  ["$TMPDIR", "temporary"],
  ["$THYMUS_HOME", "thymus"],
  ["$START_DIR", "start"],
  ["$ADDED_DIRS", "added"],
  ...AGENT_HOME_VARIABLES.map((name) => [`$${name}`, name] as const),
]);

export function segmentsOf(path: string): string[] {
  return path.split("/").filter((segment) => segment !== "");
}

/** On macOS these are links to their namesakes in `/private`. A trace does not say so, and elsewhere it does no harm. */
const IN_PRIVATE = /^\/private(?=\/(tmp|var|etc)(\/|$))/;

/** Returns the one spelling in which a path, or a glob on paths, is compared. */
export function folded(path: string, { ignoreCase }: Pick<Place, "ignoreCase">): string {
  // The first name of a glob may be a root such as `$HOME`.
  const root = (ignoreCase && path.startsWith("$") && /^\$[A-Z_]+(?=\/|$)/.exec(path)?.[0]) || "";
  const cased = ignoreCase ? root + path.slice(root.length).toLowerCase() : path;
  return cased.replace(IN_PRIVATE, "");
}

const cache = new WeakMap<Place, Partial<Record<Root, string[][]>>>();

/** Lists the folders that a root stands for, each under its given name and its real one. */
export function rootsOf(root: Root, place: Place): string[][] {
  let known = cache.get(place);
  if (!known) cache.set(place, (known = {}));
  return (known[root] ??= foldersOf(root, place)
    .flatMap((folder) => (place.links ? [folder, followLinks(folder, place.links, false)] : [folder]))
    .map((folder) => segmentsOf(folded(folder, place))));
}

const everyRoot = new WeakMap<Place, { root: Root; base: string[] }[]>();

/** Lists the folders of all the roots but `/`. */
export function everyRootOf(place: Place): { root: Root; base: string[] }[] {
  let all = everyRoot.get(place);
  if (!all) {
    everyRoot.set(place, (all = []));
    for (const root of new Set<Root>(ROOT_PREFIXES.values()).add("workspace"))
      for (const base of rootsOf(root, place)) all.push({ root, base });
  }
  return all;
}

function foldersOf(root: Root, place: Place): string[] {
  switch (root) {
    case "/":
      return ["/"];
    case "workspace":
      return [place.workspace, ...(place.worktrees ?? [])];
    case "checkout":
      return place.main === undefined ? [place.workspace] : [place.workspace, place.main];
    case "home":
      return [place.home];
    case "temporary":
      return variable("TMPDIR", place);
    case "thymus": {
      const state = variable("XDG_STATE_HOME", place)[0] ?? `${place.home}/.local/state`;
      return [variable("THYMUS_HOME", place)[0] ?? `${state}/thymus`, ...(place.ownPaths ?? [])];
    }
    case "start":
      return [place.began ?? place.cwd];
    case "added":
      return place.added ?? [];
    default:
      // A session that is started without the variable uses the usual folder, so both are the agent's.
      return [...variable(root, place), place.home + AGENT_HOMES[root]];
  }
}

/** A folder from the environment. An empty or relative value, or `/` itself, names none. */
function variable(name: string, place: Place): string[] {
  const value = place.env?.[name];
  return value !== undefined && /^\/+[^/]/.test(value) ? [value] : [];
}
