/** The second thread of a long replay. It is a bundle of its own. */
import { parentPort, workerData } from "node:worker_threads";
import { ENGINES } from "../../core/policy/engines.ts";
import { unpackPolicySet } from "../../core/policy/policy-set.ts";
import { type ReplayJob, takeShare } from "./replay-threads.ts";

const job = workerData as ReplayJob;
const set = unpackPolicySet(job.packed, { engines: ENGINES, ...job.vocabularies });
parentPort?.postMessage(takeShare(set, job, { env: job.env }));
