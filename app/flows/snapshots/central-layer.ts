/** From a central repository's files to one project's layer. The hook and the gate both come through here. */
import { errorsOf } from "../../core/base/diagnostics.ts";
import { type Heir, inherit } from "../../core/policy/inherit.ts";
import { type Files, ROOT } from "../../core/records/files.ts";
import { classifyPath } from "../../core/records/layout.ts";
import { parseSnapshot } from "../../core/records/parse-snapshot.ts";
import { type Central, skillsOf } from "../../core/records/snapshot.ts";
import type { LastGood } from "../../machine/sources.ts";
import { mergedControls } from "../enforcement/compile-merged.ts";

export interface CentralFiles {
  source: string;
  commit: string;
  files: Files;
  /** For a policy that cannot be read at this commit. */
  lastGood?: LastGood;
}

export function centralOf({ source, commit, files, lastGood }: CentralFiles, heir: Heir): Central {
  const { config, policies, notices } = mergedControls(files, lastGood ?? { controls: {} });
  const snapshot = parseSnapshot(files);
  const unreadExceptions = errorsOf(snapshot.diagnostics)
    .filter(({ file }) => classifyPath(file).kind === "exception")
    .map(({ file, message }) => `${file} excuses nobody (${message})`);
  const records = {
    source,
    commit,
    config,
    controls: [...policies, ...skillsOf(snapshot)],
    exceptions: [...snapshot.exceptions.values()].map(({ record }) => record),
    notices: snapshot.present
      ? [...notices, ...unreadExceptions]
      : [`It has no ${ROOT}/, so it adds no policy.`],
  };
  return inherit(records, heir);
}
