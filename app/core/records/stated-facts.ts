import * as z from "zod";
import { text } from "./fields.ts";

const byPath = z.union([z.boolean(), z.array(text)]);

export const statedFactsSchema = z
  .strictObject({
    branch: text.optional().describe("The branch that is checked out."),
    default_branch: text.optional().describe("What $DEFAULT stands for. In a test it is main unless stated."),
    pushes: z.array(text).optional().describe("The remote branches that a push with no refspec updates."),
    commits: z.array(text).optional().describe("The files that a commit would add or change."),
    exists: byPath.optional().describe("Whether every path exists, or a list of the only ones that do."),
    tracked: byPath.optional().describe("The same, for being in the merged default branch."),
    before: z
      .string()
      .optional()
      .describe("The text, before the call, of a file that it changes or takes a message from."),
    loses: z
      .union([z.enum(["nothing", "own", "others", "unsaved"]), z.array(text).min(1)])
      .optional()
      .describe("Whose work a discard would destroy, or a list of files that are others' work."),
  })
  .describe("What the call's text does not show.");

export type StatedFacts = z.output<typeof statedFactsSchema>;
