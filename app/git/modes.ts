import type { TreeFile } from "../core/records/files.ts";

export const GIT_MODES = {
  file: "100644",
  executable: "100755",
  symlink: "120000",
  submodule: "160000",
} as const satisfies Record<TreeFile["mode"], string>;

export function modeOf(gitMode: string): TreeFile["mode"] {
  const modes = Object.keys(GIT_MODES) as TreeFile["mode"][];
  return modes.find((mode) => GIT_MODES[mode] === gitMode) ?? "file";
}
