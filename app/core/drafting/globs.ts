/** A call's own text, written so that it holds in a rule on anyone's machine. */
import { posix } from "node:path";
import type { Place } from "../effects/call.ts";
import { REDACTED } from "../redaction/secrets.ts";

/** Escapes text for a glob. A redaction placeholder becomes `*`, since a live call has other text there. */
export function escapeGlob(text: string): string {
  return text.replace(/[\\*?[\]{}]/g, "\\$&").replaceAll(REDACTED, "*");
}

function below(path: string, folder: string): string | undefined {
  if (path === folder) return ".";
  return path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : undefined;
}

/** Returns the path from the workspace, else from home, else from the root. */
export function portablePath(path: string, place: Place): string {
  const inHome = below(path, place.home);
  return below(path, place.workspace) ?? (inHome === undefined ? path : posix.join("~", inHome));
}

/** Spells a rule's `server/tool` as a test names it. Any other tool keeps its name. */
export function toolInTest(name: string): string {
  return name.replace(/^([^/]+)\//, "mcp__$1__");
}
