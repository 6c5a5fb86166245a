import { execFile, execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { closeSync, openSync, unlinkSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { codeOf, messageOf, ThymusError, unlessRefused } from "../core/base/errors.ts";

/**
 * A folder of a checkout, or a Git folder named outright. Under `safe.bareRepository=explicit` Git opens a bare
 * repository in no other way, and it then never takes a repository above a damaged one for it.
 */
export type GitPlace = string | { gitDir: string };

const argumentsFor = (place: GitPlace): string[] =>
  typeof place === "string" ? ["-C", place] : ["-C", place.gitDir, "--git-dir=."];

export interface GitOptions {
  input?: string | Uint8Array;
  /** Added to this process's environment. */
  env?: NodeJS.ProcessEnv;
  timeoutMs?: number;
}

export interface GitRun {
  /** Null when Git was ended by a signal or the time-out. */
  exit: number | null;
  stdout: Buffer;
  stderr: string;
}

// Inside a Git hook these point at another repository than the one that we were asked about.
const INHERITED = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"];

function environment(extra: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  const env = { ...process.env };
  for (const name of INHERITED) delete env[name];
  // A replace ref would let one commit pose as another.
  return { ...env, GIT_NO_REPLACE_OBJECTS: "1", GIT_LITERAL_PATHSPECS: "1", ...extra };
}

/** Runs Git without a shell. Any exit code is the caller's to judge. */
export function runGit(dir: GitPlace, args: readonly string[], options: GitOptions = {}): Promise<GitRun> {
  return new Promise((resolve, reject) => {
    // At the time-out this also closes the pipes, which a killed Git's transport helper may hold open for long after.
    const settings = { env: environment(options.env), timeout: options.timeoutMs, maxBuffer: Infinity };
    const child = execFile(
      "git",
      [...argumentsFor(dir), ...args],
      { ...settings, encoding: "buffer" },
      (error, stdout, stderr) => {
        if (codeOf(error)) reject(cannotRun(error));
        else resolve({ exit: child.exitCode, stdout, stderr: stderr.toString().trim() });
      },
    );
    // Git may exit before it has read its input; its exit code then says why.
    child.stdin?.on("error", () => undefined).end(options.input);
  });
}

/** Runs Git and returns its output without the final newline. Throws when Git fails. */
export async function git(dir: GitPlace, args: readonly string[], options?: GitOptions): Promise<string> {
  const { exit, stdout, stderr } = await runGit(dir, args, options);
  if (exit === 0) return stdout.toString().replace(/\n$/, "");
  const said = withoutCredentials(stderr) || (exit === null ? "it did not finish" : `exit code ${exit}`);
  throw new ThymusError(
    `git ${args[0]} failed: ${said}`,
    "Fix what Git reports, then run the command again.",
  );
}

/** Runs Git as `git` does, but returns undefined when it fails, for questions to which "no" is an answer. */
export async function tryGit(
  dir: GitPlace,
  args: readonly string[],
  options?: GitOptions,
): Promise<string | undefined> {
  const { exit, stdout } = await runGit(dir, args, options);
  return exit === 0 ? stdout.toString().replace(/\n$/, "") : undefined;
}

/** Runs Git synchronously, for `TreeFile.read`, which the synchronous core calls. */
export function gitSync(dir: GitPlace, args: readonly string[], input: string): Buffer {
  // Node ends a synchronous child's input with shutdown(2). Codex's sandbox refuses that, and Git would wait for ever.
  const stdin = input === "" ? "ignore" : (namelessFileOf(input) ?? "pipe");
  try {
    return execFileSync("git", [...argumentsFor(dir), ...args], {
      env: environment(),
      input: stdin === "pipe" ? input : undefined,
      maxBuffer: Infinity,
      stdio: [stdin, "pipe", "pipe"],
    });
  } catch (cause) {
    throw cannotRun(cause);
  } finally {
    if (typeof stdin === "number") closeSync(stdin);
  }
}

/** Opens a file that holds the text, and goes when it is closed. Returns undefined where none can be written. */
function namelessFileOf(text: string): number | undefined {
  const file = path.join(tmpdir(), `thymus-input-${randomUUID()}`);
  const descriptor = unlessRefused(() => openSync(file, "wx+", 0o600));
  if (descriptor === undefined) return undefined;
  unlessRefused(() => unlinkSync(file));
  // A write at a position leaves the offset at the start, for the reader.
  if (unlessRefused(() => writeSync(descriptor, text, 0)) === Buffer.byteLength(text)) return descriptor;
  closeSync(descriptor);
  return undefined;
}

/** Takes the password out of each URL in a text. Over HTTP a name alone goes too, since it may be a token. */
export function withoutCredentials(text: string): string {
  return text.replace(/(https?:\/\/|\/\/(?=[^/@\s]*:))[^/\s]+@/gi, "$1");
}

/** Returns the line in which a failed Git gives its cause. Warnings come before it, and advice after. */
export function causeOf({ exit, stderr }: GitRun): string {
  if (exit === null) return "timed out";
  const lines = withoutCredentials(stderr).split("\n");
  return lines.find((line) => !/^(warning|hint):|^\s*$/i.test(line))?.trim() ?? `exit code ${exit}`;
}

function cannotRun(cause: unknown): ThymusError {
  const hint =
    codeOf(cause) === "ENOENT" ? "Install Git and put it on PATH." : 'Check the repository with "git fsck".';
  return new ThymusError(`Git could not be run: ${messageOf(cause)}`, hint, { cause });
}
