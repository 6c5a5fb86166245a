import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import path from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { attemptsAt, holding, isHeld, unlock } from "../../app/machine/lock.ts";
import { updateSession } from "../../app/machine/session.ts";
import { fileKey } from "../../app/machine/state.ts";
import { useSandbox } from "../support/use-sandbox.ts";

vi.mock("node:fs", { spy: true });
afterEach(() => void vi.restoreAllMocks());

const DEAD = spawnSync("true").pid;
const LIVE = process.ppid;
const take = (file: string) => attemptsAt(file, 60_000, 60_000).next().done;

function giveTo(holder: number, file: string) {
  fs.rmSync(file, { force: true });
  fs.symlinkSync(String(holder), file);
  return file;
}
const lockOf = (holder: number) => giveTo(holder, path.join(useSandbox().home, "lock"));

test("a lock holds while its holder lives, and no longer", () => {
  const file = lockOf(DEAD);
  expect([take(file), take(file)]).toEqual([true, false]);
  unlock(file);
  expect(take(file)).toBe(true);
});

test("a lock that is not renewed lapses, and its old holder cannot release the next one", () => {
  const file = lockOf(LIVE);
  fs.lutimesSync(file, 0, 0);
  expect(take(file)).toBe(true);
  unlock(giveTo(LIVE, file));
  expect(fs.readlinkSync(file)).toBe(String(LIVE));
});

test("only one waiter at a time removes a dead lock, and one that died doing so is no obstacle", () => {
  const file = lockOf(DEAD);
  giveTo(LIVE, `${file}.removal`);
  expect(take(file)).toBe(false);
  giveTo(DEAD, `${file}.removal`);
  expect(take(file)).toBe(true);
  expect(fs.readdirSync(path.dirname(file)).filter((name) => name.startsWith("lock"))).toEqual(["lock"]);
});

test("a waiter that found a lock dead leaves it to another that took it first", async () => {
  const file = lockOf(DEAD);
  const { symlinkSync } = await vi.importActual<typeof fs>("node:fs");
  vi.mocked(fs.symlinkSync)
    .mockImplementationOnce(symlinkSync)
    .mockImplementationOnce((...args) => (giveTo(LIVE, file), symlinkSync(...args)));
  expect(take(file)).toBe(false);
  expect(fs.readlinkSync(file)).toBe(String(LIVE));
});

test("of two waiters that find a lock dead, one gets it, at whichever step the other overtakes", async () => {
  const actual = await vi.importActual<typeof fs>("node:fs");
  const race = (overtakenAt: number) => {
    const file = lockOf(DEAD);
    let steps = 0;
    let other: boolean | undefined;
    for (const name of ["symlinkSync", "lstatSync", "readlinkSync", "rmSync"] as const) {
      vi.mocked(fs[name]).mockImplementation(((...args: never[]) => {
        if (steps++ === overtakenAt) other = take(file);
        return Reflect.apply(actual[name], fs, args);
      }) as never);
    }
    const own = take(file);
    vi.resetAllMocks();
    return other === undefined ? undefined : [own, other].filter(Boolean).length;
  };
  const holders: number[] = [];
  for (let found = race(0); found !== undefined; found = race(holders.length)) holders.push(found);
  expect(new Set(holders)).toEqual(new Set([1]));
});

test("a wait ends with an error that names the holder, and the work is not done", async () => {
  const file = lockOf(LIVE);
  const work = vi.fn();
  await expect(holding({ folder: path.dirname(file) }, "lock", 1, work)).rejects.toThrow(`Process ${LIVE}`);
  expect(work).not.toHaveBeenCalled();
  expect(isHeld(file)).toBe(false);
});

test("a session is not written by a hook that has lost its lock", () => {
  const state = useSandbox().home;
  const folder = path.join(state, "sessions");
  const loseLock = () => (giveTo(LIVE, path.join(folder, fs.readdirSync(folder)[0])), {});
  expect(() => updateSession(state, "id", loseLock)).toThrow("lapsed");
  expect(fs.readdirSync(folder)).toEqual([expect.stringMatching(/\.lock$/)]);
});

test("a session is not written by a hook that never got its lock", () => {
  const state = useSandbox().home;
  const folder = path.join(state, "sessions");
  fs.mkdirSync(folder);
  const lock = giveTo(LIVE, path.join(folder, `${fileKey("id")}.json.lock`));
  // Dated ahead, so that it cannot lapse during the wait.
  fs.lutimesSync(lock, new Date("2100-01-01"), new Date("2100-01-01"));
  vi.spyOn(process, "uptime").mockReturnValueOnce(0).mockReturnValue(60);
  expect(() => updateSession(state, "id", () => ({}))).toThrow("still holds");
  expect(fs.readdirSync(folder)).toEqual([path.basename(lock)]);
});
