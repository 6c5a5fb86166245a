import * as z from "zod";
import { id, text } from "./fields.ts";

export const constraintSchema = z
  .strictObject({
    constraint_id: id,
    version: z.int().min(1).describe("Rises when the statement changes."),
    statement: text,
    conflicts_with: z.array(id).optional().describe("Constraints that cannot always be kept with this one."),
  })
  .describe("What agents must or must not do, in words.");

export type Constraint = z.output<typeof constraintSchema>;

/** Splits `keep-history@1`. */
export function parseConstraintRef(ref: string): { id: string; version: number } {
  const at = ref.lastIndexOf("@");
  return { id: ref.slice(0, at), version: Number(ref.slice(at + 1)) };
}
