/** A machine on which thymus has never run, with a clone of a host that exists only in its global Git settings. */
import { chmodSync } from "node:fs";
import path from "node:path";
import { shellQuote } from "../../app/core/base/words.ts";
import { findClone } from "../../app/machine/clone.ts";
import { claudePayload, type HookOptions, runHook } from "../support/hook.ts";
import { aPolicy, MINIMAL, textsOf } from "../support/records.ts";
import { useSandbox } from "../support/use-sandbox.ts";
import { POLICY } from "./machine.ts";

export const HOST = "git.example.test";
export const OWNER = `${HOST}/acme`;
export const GOVERNED = textsOf({ ...MINIMAL, [POLICY]: aPolicy() });

export function useFleetMachine(files: Record<string, string> = GOVERNED) {
  const box = useSandbox().initRepo(files);
  const hosted = path.join(box.root, "hosted");
  box.git("config", "--global", `url.${hosted}/.insteadOf`, `https://${HOST}/`);
  const publish = (name: string) => box.git("clone", "--quiet", "--bare", ".", `${hosted}/${name}.git`);
  publish("acme/service");
  box.git("remote", "add", "origin", `https://${OWNER}/service.git`);
  const bin = path.join(box.root, "bin/thymus");
  return Object.assign(box, {
    hosted,
    publish,
    bin,
    state: path.join(box.home, ".local/state/thymus"),
    clone: (folder = ".") => findClone(box.env, path.resolve(box.repo, folder)),
    /** Puts the command on PATH, as an administrator's package would. */
    provide() {
      box.write({ [bin]: `#!/bin/sh\nexec ${box.cli.map(shellQuote).join(" ")} "$@"\n` });
      chmodSync(bin, 0o755);
      box.env.PATH = `${path.dirname(bin)}${path.delimiter}${box.env.PATH}`;
    },
    /** Runs the command as an administrator: with another home, and in no clone. */
    administer: (...args: string[]) =>
      box.thymus(args, { cwd: box.root, env: { HOME: path.join(box.root, "administrator") } }),
    /** Starts a session, and returns what the person is told. */
    async start(options: HookOptions = {}): Promise<string | undefined> {
      const payload = claudePayload(box, "SessionStart", { source: "startup" }, options);
      const ran = await runHook(box, payload, options);
      if (ran.exit !== 0) throw new Error(ran.stderr);
      return ran.reply?.systemMessage;
    },
  });
}
