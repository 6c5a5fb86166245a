/**
 * What Node runs for every event. It loads each part of the hook when that is first used, through V8's code cache,
 * which saves more time than judging a call takes. Whatever is here is compiled anew each time, so it stays tiny.
 */
import { closeSync, openSync, readSync, writeSync } from "node:fs";
import { Script } from "node:vm";
import { unlessRefused } from "../core/base/errors.ts";
import { replaceFile } from "../disk/replace-file.ts";
import type * as Main from "./main.ts";

type Exports = Record<string | symbol, unknown>;

/**
 * A cache holds only the functions that have run, and the rest are compiled on every call that needs them. So it is
 * taken again after each of the first calls, and its last byte counts them.
 */
const CALLS_TO_LEARN_FROM = 12;

const parts = new Map<string, Exports>();
const learning: { cache: string; script: Script; calls: number }[] = [];

/**
 * Every file is read into this one buffer, since memory costs more to touch for the first time than to fill. It is
 * far larger than any part. Of a longer file the rest is missing, so that V8 refuses it.
 */
const scratch = Buffer.allocUnsafeSlow(4 * 1024 * 1024);

/** Returns a file's length. Its bytes are in `scratch` until the next one is read. */
function read(file: string): number {
  const descriptor = openSync(file, "r");
  let length = 0;
  for (let more = 1; more > 0; length += more)
    more = readSync(descriptor, scratch, length, scratch.length - length, null);
  closeSync(descriptor);
  return length;
}

function load(name: string): Exports {
  const filename = `${__dirname}/${name}.cjs`;
  const cache = `${__dirname}/${name}.${process.version}.cache`;
  // The bundler made it one function, in ASCII: decoding UTF-8 or joining strings would each cost a millisecond.
  const source = scratch.toString("latin1", 0, read(filename));
  // The first call writes it.
  const last = (unlessRefused(() => read(cache)) ?? 0) - 1;
  const script = new Script(source, {
    filename,
    cachedData: last > 0 ? scratch.subarray(0, last) : undefined,
  });
  const calls = script.cachedDataRejected ? 0 : (scratch[last] ?? 0);
  if (calls < CALLS_TO_LEARN_FROM) learning.push({ cache, script, calls });
  // With no prototype it is a plain table, and V8 makes no new shape for each of its many keys.
  const exports = Object.create(null) as Exports;
  (script.runInThisContext() as (...args: unknown[]) => void)(exports, requireLazily);
  parts.set(name, exports);
  return exports;
}

/** A part that is damaged ends the process, which stops the call. An error could be caught by whatever used the part. */
function partOf(name: string): Exports {
  try {
    return parts.get(name) ?? load(name);
  } catch (thrown) {
    writeSync(2, `thymus: ${__dirname}/${name}.cjs cannot be loaded. ${String(thrown)}\n`);
    return process.exit(1);
  }
}

function requireLazily(id: string): unknown {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- It stands in for `require`.
  if (!id.startsWith("./")) return require(id);
  const name = id.slice("./".length, -".cjs".length);
  return parts.get(name) ?? new Proxy({}, { get: (_, key) => partOf(name)[key] });
}

function saveCaches(): void {
  for (const { cache, script, calls } of learning) {
    const bytes = Buffer.concat([script.createCachedData(), Buffer.of(calls + 1)]);
    // The hook works without it, only more slowly.
    unlessRefused(() => replaceFile(cache, bytes, 0o600));
  }
}

const { runHook } = partOf("main") as unknown as typeof Main;
if (runHook(process.argv.slice(2), __dirname)) saveCaches();
// Every write was synchronous, so there is nothing to wait for, and an orderly teardown takes milliseconds.
process.exit(0);
