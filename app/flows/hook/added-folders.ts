/** The folders that the user has added to the agent, as its settings and its transcript tell. */
import path from "node:path";
import { dialectOf } from "../../agents/dialects.ts";
import { rowsHolding } from "../../agents/payload.ts";
import { unique } from "../../core/base/collections.ts";
import { unlessRefused } from "../../core/base/errors.ts";
import { asObject, parseJson, withoutMark } from "../../core/base/json.ts";
import type { Call, Place } from "../../core/effects/call.ts";
import { checkoutOf } from "../../core/effects/folders.ts";
import { isAtOrBelow, withHome } from "../../core/effects/paths.ts";
import { type Circumstances, decide } from "../../core/policy/decide.ts";
import { realPathOf } from "../../machine/checkout.ts";
import { readTail } from "../../machine/place.ts";
import { readText } from "../../machine/private-files.ts";
import { type HookRun, transcriptOf } from "./hook-run.ts";

/** Some agents name the folders only at the start. */
const TRANSCRIPT_BYTES = 128 * 1024 * 1024;

/** Adds the folders to a call's place. They take a whole transcript to learn, so only where they could excuse it. */
export function withAddedFolders(run: HookRun, call: Call, circumstances: Circumstances): Place {
  const { place, effects = [] } = circumstances;
  const isOutside = effects.some(
    (effect) =>
      "path" in effect && !effect.path.startsWith("/dev/") && checkoutOf(effect.path, place) === undefined,
  );
  if (!isOutside) return place;
  const { matches, lacks } = decide(run.set, call, circumstances);
  const added = matches.length + lacks.length > 0 ? loadAdded(run, place) : [];
  return added.length > 0 ? { ...place, added } : place;
}

function loadAdded(run: HookRun, { home, workspace, cwd, began = cwd }: Place): string[] {
  const { added, addedInSettings } = dialectOf(run.event);
  const inTranscript = added
    ? rowsHolding(readTail(transcriptOf(run), TRANSCRIPT_BYTES), ...added.markers).reduce<string[]>(
        (before, row) => added.after(row, before) ?? before,
        [],
      )
    : [];
  const fromBase = (base: string) => (folder: string) => path.resolve(base, withHome(folder, home));
  const inSettings = unique([began, workspace]).flatMap((project) =>
    (addedInSettings?.files(project, home, run.host.env) ?? []).flatMap((file) => {
      const settings = asObject(parseJson(withoutMark(unlessRefused(() => readText(file)) ?? "")));
      return addedInSettings?.in(settings ?? {}).map(fromBase(project)) ?? [];
    }),
  );
  // A session that begins above the clone was given that folder to work in.
  const above = isAtOrBelow(workspace, began) && began !== workspace ? [began] : [];
  const folders = [...inTranscript.map(fromBase(began)), ...inSettings, ...(run.event.roots ?? []), ...above];
  return unique(folders.map(realPathOf)).filter((folder) => folder !== workspace);
}
