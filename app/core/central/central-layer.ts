/** From a central repository's files to one project's layer. The hook and the gate both come through here. */
import { errorsOf } from "../base/diagnostics.ts";
import { type Project, inherit } from "./inherit.ts";
import { type Files, ROOT } from "../records/files.ts";
import { classifyPath } from "../records/layout.ts";
import { type Central, skillsOf } from "../records/snapshot.ts";
import { type LastGood, mergedControls } from "./compile-merged.ts";

export interface CentralFiles {
  source: string;
  commit: string;
  files: Files;
  /** For a policy that cannot be read at this commit. */
  lastGood?: LastGood;
}

export function centralOf({ source, commit, files, lastGood }: CentralFiles, follower: Project): Central {
  const { snapshot, config, policies, notices } = mergedControls(files, lastGood ?? { controls: {} });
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
  return inherit(records, follower);
}
