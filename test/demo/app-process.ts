import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { WEBHOOK_PATH } from "../../app/server/manifest.ts";
import type { GitHub } from "../support/github/github.ts";
import { appEnvironment } from "../support/running-app.ts";
import type { Sandbox } from "../support/sandbox.ts";
import { Surprise } from "./narrator.ts";

const PATIENCE_MS = 120_000;

/** `thymus serve` in a process of its own, receiving the stand-in's signed webhooks. */
export async function serveApp(github: GitHub, box: Sandbox) {
  const [program, ...args] = [...box.cli, "serve"];
  const env = { ...box.env, ...appEnvironment(github) };
  const child = spawn(program, args, { cwd: box.root, env, stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(child, "close");
  const log: string[] = [];
  const url = await new Promise<string>((resolve, reject) => {
    createInterface({ input: child.stderr }).on("line", (line) => {
      log.push(line);
      if (line.includes('"Listening"')) resolve(JSON.parse(line).url);
    });
    exited.then(() => reject(new Surprise(`The App did not start:\n${log.join("\n")}`)), reject);
  });
  github.webhooks.sendTo(url + WEBHOOK_PATH);

  return {
    /** Waits until the App has done all that the events so far call for. */
    async settled() {
      const deadline = Date.now() + PATIENCE_MS;
      for (let seen = -1; seen !== github.webhooks.all.length;) {
        seen = github.webhooks.all.length;
        await github.webhooks.settled();
        while ((await (await fetch(`${url}/healthz`)).json()).jobs !== 0) {
          if (Date.now() > deadline) throw new Surprise(`The App did not finish:\n${log.join("\n")}`);
          await sleep(20);
        }
      }
    },
    async stop() {
      child.kill();
      await exited;
    },
  };
}
