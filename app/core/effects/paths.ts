import { posix } from "node:path";
import { unique } from "../base/collections.ts";
import type { Effect } from "./effect.ts";
import { ELLIPSIS, UNKNOWN } from "./marks.ts";

const DRIVE = /^[A-Za-z]:[\\/]/;

/** Resolves a path by its text: `..` removes the name before it. A relative path in an unknown folder is unknown. */
export function resolvePath(cwd: string, path: string): string {
  const written = DRIVE.test(path) ? path.replaceAll("\\", "/") : path;
  const absolute = written.startsWith("/") || DRIVE.test(written);
  if (written.includes(UNKNOWN) || (!absolute && cwd.includes(UNKNOWN))) return UNKNOWN;
  const normal = posix.normalize(absolute ? written : `${cwd}/${written}`);
  return normal.length > 1 && normal.endsWith("/") ? normal.slice(0, -1) : normal;
}

/** Expands a leading `~`, where no shell does. */
export function withHome(path: string, home: string): string {
  return path.replace(/^~(?=\/|$)/, () => home);
}

/** Compares paths as `resolvePath` gives them, by their text alone. */
export function isAtOrBelow(path: string, folder: string): boolean {
  return folder === "/" || path === folder || path.startsWith(`${folder}/`);
}

/** Resolves a path's links. With `keepLast`, one that is itself a link stays: removing a link spares its target. */
export function followLinks(path: string, links: Record<string, string>, keepLast: boolean): string {
  let longest = "";
  for (const link of Object.keys(links)) {
    const applies = path === link ? !keepLast : path.startsWith(`${link}/`);
    if (applies && link.length > longest.length) longest = link;
  }
  return longest === "" ? path : resolvePath("/", `${links[longest]}${path.slice(longest.length)}`);
}

/**
 * Lists what to look up on disk to fill `Place.links` and `Place.disk`, before reading the call a second time. Of a
 * glob, only the folders before its first wildcard can be looked up.
 */
export function pathsToProbe(effects: readonly Effect[]): string[] {
  return unique(
    effects.flatMap((effect) => {
      if (effect.kind === "tool") return effect.consulted ?? [];
      if (!("path" in effect)) return effect.cwd?.startsWith("/") ? [effect.cwd] : [];
      const path = effect.via ?? effect.path;
      const open = effect.glob ? path.search(/[*?[\\]/) : path.indexOf(ELLIPSIS);
      return open === -1 ? [path] : [path.slice(0, path.lastIndexOf("/", open)) || "/"];
    }),
  );
}
