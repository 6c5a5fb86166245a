/** Traces on disk, with what this machine knows about where their sessions ran. */
import { closeSync, openSync, readdirSync, readFileSync, readSync, realpathSync, statSync } from "node:fs";
import path from "node:path";
import { readTraces } from "../agents/read-traces.ts";
import { AGENTS } from "../agents/agents.ts";
import { error, startOf, type Diagnostic } from "../core/base/diagnostics.ts";
import { codeOf, messageOf, unlessRefused } from "../core/base/errors.ts";
import { LIMITS } from "../core/base/limits.ts";
import { decodeLossy } from "../core/base/text.ts";
import type { Place } from "../core/effects/call.ts";
import { ROOT } from "../core/records/files.ts";
import { tooLarge } from "../core/traces/rows.ts";
import type { TraceReadResult } from "../core/traces/source.ts";
import { AGENT_HOME_VARIABLES } from "../core/effects/call.ts";
import { checkoutsAround, realPathOf, worktreesOf } from "./checkout.ts";
import { sessionFolderOf } from "./session-project.ts";
import { homeOf, stateFolder } from "./state.ts";

const SKIPPED_FOLDERS = new Set([".git", "node_modules"]);
const TRACE_NAME = /\.(jsonl?|ndjson|traj)$/i;
/** What agents and Harbor keep beside their traces. */
const SIDECAR = /^(.*\.meta|result|config|logs)\.json$/;

/** Reads a file in any known format. A file that cannot be read gives a diagnostic, never an exception. */
export function loadTraces(file: string, env: NodeJS.ProcessEnv): TraceReadResult {
  const refused = (diagnostic: Diagnostic): TraceReadResult => ({
    traces: [],
    diagnostics: [diagnostic],
    included: [],
  });
  let bytes: Uint8Array;
  try {
    const stats = statSync(file);
    if (stats.size > LIMITS.traceBytes) return refused(tooLarge(file));
    // Reading a pipe or a device might never end.
    if (!stats.isFile()) throw new Error("it is not a regular file");
    bytes = readFileSync(file);
  } catch (thrown) {
    const why = codeOf(thrown) === "ENOENT" ? "it does not exist" : (codeOf(thrown) ?? messageOf(thrown));
    return refused(
      error(startOf(file), "trace-unreadable", `This file cannot be read: ${why}.`, "Check the path."),
    );
  }
  return readTraces(file, bytes, {
    knownPlace: (cwd) => knownPlace(path.resolve(file), cwd, env),
    open: (reference) => readBelow(path.dirname(file), reference),
  });
}

/** Lists, sorted, the files at any depth of a folder that look like traces by their name or first character. */
export function listTraceFiles(folder: string): string[] {
  return listFiles(folder).filter((file) => {
    const name = path.basename(file);
    return TRACE_NAME.test(name) ? !SIDECAR.test(name) : /^\s*(\[\s*)?\{\s*"/.test(readHead(file, 256));
  });
}

/** Links to folders are not followed. A folder that is missing or closed has no files. */
export function listFiles(folder: string): string[] {
  const entries = unlessRefused(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => {
      const file = path.join(folder, entry.name);
      if (entry.isDirectory()) return SKIPPED_FOLDERS.has(entry.name) ? [] : listFiles(file);
      return entry.isFile() || unlessRefused(() => statSync(file).isFile()) ? [file] : [];
    });
}

/** Reads the text at the start of a file, or "" when it cannot. */
export function readHead(file: string, length: number): string {
  const descriptor = unlessRefused(() => openSync(file, "r"));
  if (descriptor === undefined) return "";
  try {
    const buffer = Buffer.allocUnsafe(length);
    return decodeLossy(buffer.subarray(0, readSync(descriptor, buffer)));
  } finally {
    closeSync(descriptor);
  }
}

/** Tells whether a path of this system is a folder or in it. Unlike for `isAtOrBelow`, neither need be normalised. */
export function isWithin(folder: string, file: string): boolean {
  return path.join(file, path.sep).startsWith(path.join(folder, path.sep));
}

/** A link must not lead out of the folder any more than a path may. */
function readBelow(folder: string, reference: string): Uint8Array | undefined {
  return unlessRefused(() => {
    const file = realpathSync(path.join(folder, reference));
    const stats = statSync(file);
    const fits = isWithin(realpathSync(folder), file) && stats.isFile() && stats.size <= LIMITS.traceBytes;
    return fits ? readFileSync(file) : undefined;
  });
}

/** What the hook would have known. It applies only to a session of this machine, never to a trace from elsewhere. */
function knownPlace(file: string, recorded: string | undefined, env: NodeJS.ProcessEnv): Partial<Place> {
  const home = homeOf(env);
  const cwd = recorded ?? sessionFolderOf(file);
  const checkout = cwd === undefined ? undefined : unlessRefused(() => checkoutsAround(cwd).at(-1));
  const isGoverned =
    checkout !== undefined && unlessRefused(() => statSync(path.join(checkout.root, ROOT))) !== undefined;
  const isAgents = Object.values(AGENTS).some((agent) => isWithin(agent.folder(home, env), file));
  if (!isGoverned && !isAgents) return {};
  const place: Partial<Place> = { home: realPathOf(home), ownPaths: [stateFolder(env)] };
  const moved = AGENT_HOME_VARIABLES.flatMap((name) => (env[name] ? [[name, env[name]] as const] : []));
  if (moved.length > 0) place.env = Object.fromEntries(moved);
  if (cwd !== undefined) place.cwd = cwd;
  if (cwd === undefined || !checkout || !isWithin(checkout.root, cwd)) return place;
  const worktrees = worktreesOf(checkout.gitDir).filter((root) => root !== checkout.root);
  return { ...place, workspace: checkout.root, ...(worktrees.length > 0 && { worktrees }) };
}
