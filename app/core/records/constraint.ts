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

/** Takes the version off `keep-history@1`. A person may give the id alone. */
export function constraintIdOf(ref: string): string {
  return ref.replace(/@\d+$/, "");
}
