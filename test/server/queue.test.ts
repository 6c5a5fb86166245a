import { Redis } from "ioredis";
import { pino } from "pino";
import { describe, expect, it, onTestFinished } from "vitest";
import type { Job } from "../../app/server/jobs.ts";
import { createMemoryQueue, type RunJob } from "../../app/server/queue.ts";
import { openRedisQueue } from "../../app/server/redis-queue.ts";
import { until } from "../support/running-app.ts";
import { hasRedis, useRedis } from "./redis-server.ts";

const jobFor = (number: number): Job => ({
  kind: "pull-request",
  installation: 1,
  owner: "o",
  repo: "r",
  number,
});

/** Two handles on one queue, as two replicas have. */
const QUEUES = {
  memory: async (run: RunJob) => Array(2).fill(createMemoryQueue(run, { checks: 4, monitor: 1 })),
  async redis(run: RunJob) {
    const { url } = await useRedis();
    const options = {
      url,
      appId: 1,
      places: { checks: 2, monitor: 1 },
      leaseMs: 60_000,
      log: pino({ level: "silent" }),
      onAbsence() {},
    };
    const queues = [await openRedisQueue(run, options), await openRedisQueue(run, options)];
    onTestFinished(async () => void (await Promise.all(queues.map((queue) => queue.close()))));
    const observer = new Redis(url);
    onTestFinished(() => observer.disconnect());
    // Each replica has a worker for each of two lanes.
    const areWaiting = async () => /^blocked_clients:4\b/m.test(await observer.info("clients"));
    return Object.assign(queues, { areWaiting });
  },
};

for (const [name, open] of Object.entries(QUEUES)) {
  describe.skipIf(name === "redis" && !hasRedis)(`the ${name} queue`, () => {
    async function useQueues() {
      const started: number[] = [];
      let release: () => void;
      const released = new Promise<void>((resolve) => (release = resolve));
      const queues = await open(async (job) => {
        started.push(job.number);
        await released;
      });
      return { queues, started, release };
    }

    it("runs one job for a pull request at a time, and once more for all that came meanwhile", async () => {
      const { queues, started, release } = await useQueues();
      await queues[0].add(jobFor(1));
      await until(() => started.length > 0);
      for (let n = 0; n < 10; n++) await queues[n % 2].add(jobFor(1));
      await queues[1].add(jobFor(2));
      await until(() => started.includes(2));
      expect(started).toEqual([1, 2]);
      release();
      await until(async () => (await queues[0].size()) === 0);
      expect(started).toEqual([1, 2, 1]);
    });

    it("holds a job that is put off, without holding up its twin, and runs only the last of them", async () => {
      const { queues, started, release } = await useQueues();
      release();
      await queues[0].add(jobFor(1), 3_600_000);
      await queues[1].add(jobFor(1));
      await until(async () => started.length > 0 && (await queues[0].size()) === 1);
      await queues[1].add(jobFor(1), 1);
      await until(async () => (await queues[0].size()) === 0);
      expect(started).toEqual([1, 1]);
    });

    it("starts a check while any number of repositories wait for the monitor", async () => {
      const { queues, started, release } = await useQueues();
      for (let n = 0; n < 8; n++) await queues[0].add({ ...jobFor(0), kind: "monitor", repo: `r${n}` });
      await queues[0].add(jobFor(1));
      await until(() => started.includes(1));
      expect(started.length).toBeLessThanOrEqual(3);
      release();
    });

    it("starts no job once it is closing", async () => {
      const { queues, started, release } = await useQueues();
      await queues[0].add(jobFor(1));
      await until(() => started.length > 0);
      // A request for a job that is already on its way may still be answered, and that job is then finished first.
      await until(async () => (await queues.areWaiting?.()) ?? true);
      const closed = Promise.all(queues.map((queue) => queue.close()));
      // The queue that runs the job is still open for what follows from it.
      await Promise.any(queues.map((queue) => queue.add(jobFor(2))));
      release();
      await closed;
      expect(started).toEqual([1]);
    });

    it("lets a running job finish before it closes", async () => {
      const { queues, started, release } = await useQueues();
      await queues[0].add(jobFor(1));
      await until(() => started.length > 0);
      const order: string[] = [];
      setTimeout(() => (order.push("finished"), release()), 200);
      await Promise.all(queues.map((queue) => queue.close()));
      expect([...order, "closed"]).toEqual(["finished", "closed"]);
    });
  });
}

it.skipIf(!hasRedis)("says that a job's lease ran out, and does not blame Redis", async () => {
  const { url } = await useRedis();
  const messages: string[] = [];
  const log = pino({}, { write: (line) => messages.push(JSON.parse(line).msg) });
  const leaseMs = 100;
  const freeze = async () => void Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2 * leaseMs);
  const places = { checks: 1, monitor: 1 };
  const queue = await openRedisQueue(freeze, { url, appId: 1, places, leaseMs, log, onAbsence() {} });
  onTestFinished(() => queue.close());
  await queue.add(jobFor(1));
  await until(async () => (await queue.size()) === 0);
  expect(messages).toContainEqual(expect.stringMatching(/lease ran out, so it runs again/));
  expect(messages).toContainEqual(expect.stringMatching(/lease ran out 4 times/));
  expect(messages.filter((message) => !message.includes("lease"))).toEqual([]);
});

it.skipIf(!hasRedis)("gives each period's sweep to one replica", async () => {
  const queues = await QUEUES.redis(async () => {});
  expect([await queues[0].claim("sweep", 60_000), await queues[1].claim("sweep", 60_000)]).toEqual([
    true,
    false,
  ]);
});
