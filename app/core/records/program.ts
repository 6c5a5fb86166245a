import * as z from "zod";
import { text } from "./fields.ts";

const use = z.enum(["read", "write", "delete", "fetch", "data"]);

/** What config can teach thymus about a program. */
export const programSchema = z.strictObject({
  same_as: text.optional().describe("Read it as this program."),
  wrapper: z.boolean().optional().describe("Its operands are another command."),
  options: z.record(z.string(), use).optional().describe("Options that take a value, and what the value is."),
  operands: z.array(use).min(1).optional().describe("What each operand is. The last entry covers the rest."),
});

export type ProgramConfig = z.output<typeof programSchema>;
