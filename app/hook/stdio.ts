/** Plain reads and writes: Node's streams take milliseconds to load. A pipe from an agent may be non-blocking. */
import { readSync, writeSync } from "node:fs";
import { codeOf } from "../core/base/errors.ts";
import { LIMITS } from "../core/base/limits.ts";
import { pause } from "../machine/lock.ts";

const CHUNK_BYTES = 64 * 1024;

function whenReady(transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (thrown) {
      if (codeOf(thrown) !== "EAGAIN") throw thrown;
      pause(1);
    }
  }
}

/** Reads standard input to its end, so that the agent's write does not fail. Returns "" when it is past the limit. */
export function readPayload(): string {
  const chunks: Buffer[] = [];
  let size = 0;
  for (;;) {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    const length = whenReady(() => readSync(0, chunk));
    if (length === 0) break;
    size += length;
    if (size <= LIMITS.payloadBytes) chunks.push(chunk.subarray(0, length));
  }
  if (size > LIMITS.payloadBytes) return "";
  return (chunks.length > 1 ? Buffer.concat(chunks) : chunks[0])?.toString() ?? "";
}

export function writeReply(text: string): void {
  const bytes = Buffer.from(text);
  for (let written = 0; written < bytes.length;) written += whenReady(() => writeSync(1, bytes, written));
}
