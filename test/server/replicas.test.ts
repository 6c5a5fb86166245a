import { fork } from "node:child_process";
import { once } from "node:events";
import { describe, expect, it, onTestFinished } from "vitest";
import { seededRandom, shuffled } from "../../app/core/base/random.ts";
import { WEBHOOK_PATH } from "../../app/server/manifest.ts";
import type { Pull } from "../support/github/pull.ts";
import type { Delivery } from "../support/github/webhooks.ts";
import { useGitHub } from "../support/github/use-github.ts";
import { appEnvironment, runApp, until } from "../support/running-app.ts";
import { CHECKOUT } from "../support/sandbox.ts";
import { useSandbox } from "../support/use-sandbox.ts";
import { freePort } from "./free-port.ts";
import { createGovernedRepo, incident, PASSED, REFUSED, useApp, WAITING } from "./governed-repo.ts";
import { hasRedis, useRedis } from "./redis-server.ts";

const STORIES: { approved: boolean; turn: (pull: Pull) => unknown; ends: string }[] = [
  { approved: false, turn: (pull) => pull.review("maintainer"), ends: PASSED },
  { approved: true, turn: (pull) => pull.dismiss(pull.reviews[0]), ends: WAITING },
  { approved: true, turn: (pull) => pull.push(incident("inc-more")), ends: WAITING },
  { approved: true, turn: (pull) => pull.push(incident("inc-bad", { severity: "dire" })), ends: REFUSED },
  { approved: false, turn: (pull) => pull.forcePush({ "src/app.js": "1" }), ends: PASSED },
];

async function useReplica(env: Record<string, string>) {
  const child = fork("test/server/replica.ts", {
    cwd: CHECKOUT,
    execArgv: ["--import", "tsx"],
    env: { ...useSandbox().env, ...env },
    stdio: ["ignore", "ignore", "pipe", "ipc"],
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  let log = "";
  child.stderr.on("data", (text) => (log += text));
  const exited = once(child, "exit");
  const [url] = await Promise.race([
    once(child, "message"),
    exited.then(() => Promise.reject(new Error(log))),
  ]);
  return {
    webhookUrl: url + WEBHOOK_PATH,
    checksPosted: () => log.split("Check posted").length - 1,
    idle: async () => (await (await fetch(`${url}/healthz`)).json()).jobs === 0,
    kill: () => child.kill("SIGKILL") && exited,
  };
}

it("refuses to start when Redis cannot be reached", async () => {
  const redisUrl = `redis://127.0.0.1:${await freePort()}`;
  await expect(runApp(await useGitHub(), { redisUrl })).rejects.toThrow(
    /Could not reach Redis.*ECONNREFUSED/,
  );
});

describe.skipIf(!hasRedis)("with redis-server", () => {
  it("two replicas settle 1,000 deliveries over 50 pull requests while one is killed", async () => {
    const [github, redis] = [await useGitHub(), await useRedis()];
    const repo = createGovernedRepo(github);
    const env = { ...appEnvironment(github), REDIS_URL: redis.url };
    const [survivor, victim] = await Promise.all([useReplica(env), useReplica(env)]);
    await until(survivor.idle);

    const statuses: number[] = [];
    /** Repeats the events in any order, fifty at a time. */
    async function burst(events: Delivery[], count: number, replicas: (typeof survivor)[]) {
      const repeated = Array.from({ length: count }, (_, n) => events[n % events.length]);
      const deliveries = shuffled(repeated, seededRandom(statuses.length));
      while (deliveries.length > 0) {
        const sent = deliveries
          .splice(0, 50)
          .map((delivery, n) => github.webhooks.deliver(delivery, replicas[n % replicas.length].webhookUrl));
        statuses.push(...(await Promise.all(sent)));
      }
    }
    function eventsOf(act: () => void) {
      github.webhooks.hold();
      act();
      return github.webhooks.drop().filter(({ name }) => name !== "push");
    }

    const stories = Array.from({ length: 50 }, (_, n) => STORIES[n % STORIES.length]);
    const opening = eventsOf(() => {
      for (const [n, { approved }] of stories.entries()) {
        const pull = repo.propose(incident(`inc-${n}`));
        if (approved) pull.review("maintainer");
      }
    });
    await burst(opening, 400, [survivor, victim]);
    await until(survivor.idle);
    expect(Math.min(survivor.checksPosted(), victim.checksPosted())).toBeGreaterThan(0);

    // Every verdict now changes, and all eight workers are held inside evaluations. So the victim dies
    // owning four pull requests, and with no sweep to come, only Redis can hand those to the survivor.
    const turning = eventsOf(() => stories.forEach(({ turn }, n) => turn(repo.pulls[n])));
    let held = 0;
    let release: () => void;
    const released = new Promise<void>((resolve) => (release = resolve));
    for (let n = 0; n < 8; n++) github.before("git/ref/", () => (held++, released));
    await burst(turning, 300, [survivor, victim]);
    await until(() => held === 8);
    await victim.kill();
    release();
    await burst(turning, 300, [survivor]);

    await until(survivor.idle);
    expect(statuses).toEqual(Array(1_000).fill(200));
    expect(repo.pulls.map((pull) => pull.check()?.conclusion)).toEqual(stories.map(({ ends }) => ends));
  });

  it("reports ill health and refuses deliveries when Redis is gone, and still stops", async () => {
    const [github, redis] = [await useGitHub(), await useRedis()];
    const repo = createGovernedRepo(github);
    const app = await useApp(github, { redisUrl: redis.url });
    await redis.stop();
    await until(async () => (await fetch(`${app.url}/healthz`)).status === 503);
    repo.propose(incident());
    await github.webhooks.settled();
    expect(github.webhooks.answers.map(({ status }) => status)).toEqual([500, 500]);
  });
});
