/** Rules on paths as matchers. */
import type { InlineTest } from "../../records/inline-test.ts";
import type { Translation } from "./native-rule.ts";

/** The tools by which an agent changes a file itself. */
export const EDITING_TOOLS = ["edit_file", "write_file", "apply_patch"];

export function examplePath(glob: string): string {
  return glob
    .replace(/^\.\/|\*\*\//g, "")
    .replace(/\\(.)|\[[!^][^\]]*\]|\[(.)[^\]]*\]|\*+|\?/g, (found, escaped?: string, first?: string) =>
      found.startsWith("*") ? "some" : (escaped ?? first ?? "_"),
    );
}

/** Agents stop only a call that names the path, so `within` leaves out a search or a clean-up that starts above it. */
export function translatePaths(act: "read" | "modify" | "edit", globs: string[]): Translation {
  const callOn = (path: string): InlineTest => (act === "read" ? { read: path } : { write: path });
  return {
    kind: "calls",
    calls: {
      match: [act === "edit" ? { tool: EDITING_TOOLS, write: globs } : { [act]: globs, within: globs }],
      examples: globs.slice(0, 1).map((glob) => callOn(examplePath(glob))),
      nearMisses: [callOn("other.txt"), ...(act === "read" ? ["grep -r word ."] : [])],
    },
    differs: [],
  };
}
