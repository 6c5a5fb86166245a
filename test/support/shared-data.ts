import { existsSync } from "node:fs";
import path from "node:path";
import { CHECKOUT } from "./sandbox.ts";

/** Third-party samples are read in place and never committed. Without them their tests skip. */
const DATA = process.env.TEST_DATA ?? path.resolve(CHECKOUT, "../shared/data");

export const hasSharedData = existsSync(DATA);

export function sharedData(...parts: string[]) {
  return path.join(DATA, ...parts);
}
