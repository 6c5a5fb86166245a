/** Facts as a test or a caller of the library states them. */
import { posix } from "node:path";
import type { Place } from "../effects/call.ts";
import { withHome } from "../effects/paths.ts";
import type { StatedFacts } from "../records/stated-facts.ts";
import { EVERY_SUBJECT, type Facts } from "./facts.ts";
import type { Loss } from "./loss.ts";

/** Turns stated facts into answers. Paths start from the workspace, or from `/` or `~`. */
export function factsFrom(stated: StatedFacts, place: Place): Facts {
  const { branch, default_branch, pushes, commits, exists, tracked, before, loses } = stated;
  const locate = (path: string): string => posix.resolve(place.workspace, withHome(path, place.home));
  const nameOf = (path: string): string => posix.relative(place.workspace, locate(path));
  return {
    ...(branch !== undefined && { branch: always(branch) }),
    ...(default_branch !== undefined && { default_branch: always(default_branch) }),
    ...(pushes !== undefined && { pushes: always(pushes) }),
    ...(commits !== undefined && { commits: always(commits) }),
    ...(exists !== undefined && { exists: byPath(exists, locate) }),
    ...(tracked !== undefined && { tracked: byPath(tracked, nameOf) }),
    ...(before !== undefined && { change: always({ before }) }),
    ...(loses !== undefined && { loses: always(lossOf(loses)) }),
  };
}

function always<Value>(value: Value): Record<string, Value> {
  return { [EVERY_SUBJECT]: value };
}

/** A list names the paths for which the fact holds, and with them the folders that they are in. */
function byPath(stated: boolean | string[], subjectOf: (path: string) => string): Record<string, boolean> {
  if (typeof stated === "boolean") return always(stated);
  const withFolders = stated
    .map((path) => subjectOf(path).split("/"))
    .flatMap((names) => names.map((_, at) => names.slice(0, at + 1).join("/")));
  return { ...always(false), ...Object.fromEntries(withFolders.map((subject) => [subject, true])) };
}

function lossOf(loses: NonNullable<StatedFacts["loses"]>): Loss {
  if (loses === "nothing") return { work: [] };
  if (Array.isArray(loses)) return { work: loses.map((name) => ({ kind: "file", name, owner: "others" })) };
  const work = { kind: "file", name: "uncommitted changes" } as const;
  return {
    work: [loses === "unsaved" ? { ...work, owner: "own", unsaved: "as stated" } : { ...work, owner: loses }],
  };
}
