import { atifV1 } from "../core/traces/atif-v1.ts";
import { readAs } from "../core/traces/read.ts";
import type { Reading, ReadOptions } from "../core/traces/source.ts";

const FORMATS = [atifV1];

const EXPECTED = "thymus reads ATIF.";

/** Reads a trace in any known format, told by its content. Bad input gives diagnostics, never an exception. */
export function readTraces(file: string, bytes: Uint8Array, options?: ReadOptions): Reading {
  return readAs(FORMATS, EXPECTED, file, bytes, options);
}
