/** The hook's own files, copied into the state folder so that they outlive an npx cache or a deleted checkout. */
import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import path from "node:path";
import gt from "semver/functions/gt.js";
import valid from "semver/functions/valid.js";
import { LAUNCHER } from "../agents/hook-command.ts";
import { sha256 } from "../core/base/digest.ts";
import { unlessMissing } from "../core/base/errors.ts";
import { DAY_MS, type Instant } from "../core/base/time.ts";
import { VERSION } from "../core/base/version.ts";
import { shellQuote } from "../core/base/words.ts";
import { packagePath } from "./package-root.ts";
import { listFolder, readText, removeOlderThan, writeAtomically } from "./private-files.ts";
import { sessionsFolder } from "./session.ts";
import { renderWaiverCheck } from "./waiver.ts";

interface Runtime {
  /** Each build has its own, so that a running hook never mixes the files of two. */
  folder: string;
  bundles: Map<string, Buffer>;
}

function shippedRuntime(state: string): Runtime {
  const source = packagePath("dist/hook");
  const names = readdirSync(source).filter((name) => name.endsWith(".cjs"));
  const bundles = new Map(names.sort().map((name) => [name, readFileSync(path.join(source, name))]));
  const build = `${VERSION}-${sha256(Buffer.concat([...bundles.values()])).slice(0, 12)}`;
  const folder = path.join(state, path.dirname(LAUNCHER), build);
  return { folder, bundles };
}

/** V8's defaults suit a process that lives long. The optimising compiler stays on, for a large call. */
const QUICK_START = [
  // A random hash seed guards a server against input made to be slow. Here that only meets the deadline, and is stopped.
  "--no-rehash-snapshot",
  "--v8-pool-size=1",
  // Node follows links in JavaScript, one name at a time. The hook asks the system instead.
  "--preserve-symlinks-main",
  // Most code and most patterns run too few times to repay machine code, or the notes that V8 keeps to make it.
  "--no-sparkplug",
  "--regexp-tier-up-ticks=500",
  "--no-regexp-peephole-optimization",
  ...(process.version.startsWith("v20.") ? ["--interrupt-budget-for-feedback-allocation=20000"] : []),
  // An ordinary call then ends before the first garbage collection.
  "--min-semi-space-size=4",
].join(" ");

/** The shell of the agent's command reads this. It must not become Node, since it has a failure to deal with. */
function launcherFor({ folder }: Runtime, state: string): string {
  const node = shellQuote(process.execPath);
  const script = shellQuote(path.join(folder, "start.cjs"));
  const start = `${script} "$@"`;
  return [
    "#!/bin/sh",
    "{ # Written by thymus install. Cut short, it is a syntax error, and so stops the call.",
    "# Node runs an empty file with success.",
    `[ -s ${script} ] || exit 1`,
    "# Node reads these certificates at every start, and the hook opens no connection.",
    "unset NODE_EXTRA_CA_CERTS",
    "start_node() {",
    "  # That Node may have moved.",
    `  [ -x ${node} ] || { node ${start}; exit; }`,
    `  ${node} ${QUICK_START} ${start}`,
    "  thymus_status=$?",
    "  # It was upgraded in place, and refuses a flag.",
    `  [ $thymus_status != 9 ] || { ${node} ${start}; exit; }`,
    "  exit $thymus_status",
    "}",
    '[ "$2" = after-tool ] && [ -x /bin/cat ] || start_node "$@"',
    ...renderWaiverCheck(sessionsFolder(state)),
    "# In any other locale, cat first reads a dozen files.",
    "thymus_payload=$(LC_ALL=C /bin/cat)",
    'is_waived "$@" 2>/dev/null || printf %s "$thymus_payload" | start_node "$@"',
    "}",
    "",
  ].join("\n");
}

function differing({ folder, bundles }: Runtime): [string, Buffer][] {
  return [...bundles].filter(
    ([name, bytes]) => !unlessMissing(() => readFileSync(path.join(folder, name)))?.equals(bytes),
  );
}

/** Tells whether the installed hook is this release's, and whole. */
export function isRuntimeCurrent(state: string): boolean {
  const runtime = shippedRuntime(state);
  const launcher = readText(path.join(state, LAUNCHER));
  return launcher?.includes(path.basename(runtime.folder)) === true && differing(runtime).length === 0;
}

/** Finds the installed hook's release, if that is later than this one and its files are there. */
export function findNewerRuntime(state: string): string | undefined {
  const launcher = path.join(state, LAUNCHER);
  const [, build = "", named] = /\/(([^/]+)-[\da-f]{12})\/start\.cjs/.exec(readText(launcher) ?? "") ?? [];
  const version = valid(named);
  if (!version || !gt(version, VERSION)) return undefined;
  return readText(path.join(path.dirname(launcher), build, "start.cjs")) ? version : undefined;
}

export function ensureRuntime(state: string, now: Instant): void {
  const runtime = shippedRuntime(state);
  const launcher = path.join(state, LAUNCHER);
  for (const [name, bytes] of differing(runtime)) writeAtomically(path.join(runtime.folder, name), bytes);
  const script = launcherFor(runtime, state);
  if (readText(launcher) === script && statSync(launcher).mode & 0o100) return;
  writeAtomically(launcher, script, 0o700);
  const current = [runtime.folder, launcher].map((file) => path.basename(file));
  removeOlderThan(path.dirname(launcher), now - DAY_MS, (name) => !current.includes(name));
}

/** Removes the code caches, which V8 does not check for damage. The hook writes a new one on its next call. */
export function discardCodeCaches(state: string): void {
  const { folder } = shippedRuntime(state);
  for (const name of listFolder(folder)) if (name.endsWith(".cache")) rmSync(path.join(folder, name));
}
