/** `overrides/<month>/<id>.json` on the evidence branch: who let a stop through, and why. It never holds the call. */
import * as z from "zod";
import { parseJson } from "../base/json.ts";
import { decodeLossy } from "../base/text.ts";
import { dayOf, type Instant } from "../base/time.ts";
import { FORMAT } from "../base/version.ts";
import { digest } from "../records/fields.ts";
import type { TreeFile } from "../records/files.ts";
import { monthOf } from "./format.ts";
import { withoutInheritedName } from "./inherited-names.ts";

export const OVERRIDES = "overrides";
const MAX_BYTES = 64 * 1024;

export interface NamedOverride {
  /** The stop. */
  event: string;
  time: Instant;
  person: string;
  how: "override" | "allow";
  /** The message `thymus allow` need not give one. */
  reason?: string;
  rules: { ref: string; hash: string; rule: string }[];
}

const storedSchema = z.object({
  format: z.literal(FORMAT),
  event: z.string(),
  time: z.iso.datetime().transform(Date.parse),
  person: z.string().min(1),
  how: z.enum(["override", "allow"]),
  reason: z.string().optional(),
  rules: z.array(z.object({ ref: z.string(), hash: digest, rule: z.string() })).min(1),
});

/** Returns an override's path and text. Each has a file of its own, so pushing it again changes nothing. */
export function renderNamedOverride({
  event,
  time,
  person,
  how,
  reason,
  rules,
}: NamedOverride): [string, string] {
  const stored = { event, time: new Date(time).toISOString(), person, how, reason };
  return [
    `${OVERRIDES}/${monthOf(dayOf(time))}/${event}-${time}.json`,
    `${JSON.stringify({ format: FORMAT, ...stored, rules: rules.map(withoutInheritedName) })}\n`,
  ];
}

/** Parses one file. Returns undefined when it is malformed. */
export function parseNamedOverride(file: TreeFile): NamedOverride | undefined {
  if (file.size > MAX_BYTES) return undefined;
  return storedSchema.safeParse(parseJson(decodeLossy(file.read()))).data;
}
