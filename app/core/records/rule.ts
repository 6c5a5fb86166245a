import * as z from "zod";
import { LIMITS } from "../base/limits.ts";
import { id, text } from "./fields.ts";

const pattern = z.string().min(1).max(LIMITS.patternLength);
const globs = z.array(pattern).min(1);
const flags = z
  .array(z.string().regex(/^[-+]./, "Write a flag with its dashes, as in --force or -f."))
  .min(1);
const paths = z.union([globs, z.strictObject({ outside: z.literal("workspace") })]);

export const matcherSchema = z
  .strictObject({
    run: globs.optional().describe("A program and its subcommand, such as git push."),
    args: globs.optional().describe("Globs, one of which matches an operand."),
    only_args: z.array(pattern).optional().describe("Globs, one of which matches each operand."),
    options: z.record(z.string(), globs).optional().describe("Globs on option values, by option."),
    env: z.record(z.string(), globs).optional().describe("Globs on variables that the call sets."),
    flags: flags.optional().describe("Any of these."),
    all_flags: flags.optional().describe("All of these."),
    without_flags: flags.optional().describe("None of these."),
    code_from: z.literal("fetch").optional().describe("Downloaded text becomes the program."),
    sql: z
      .array(z.enum(["drop", "truncate", "delete_all", "update_all", "write"]))
      .min(1)
      .optional()
      .describe("What the SQL given to a client or an MCP tool does. Any of these."),
    read: paths.optional(),
    write: paths.optional(),
    delete: paths.optional(),
    modify: paths.optional().describe("A write or a delete."),
    wipes: globs.optional().describe("One of these folders, or all that is in it, is deleted or moved away."),
    within: globs.optional().describe("The path that the call names is at or below one of these."),
    fetch: globs.optional().describe("Globs on hosts."),
    tool: globs.optional().describe("Globs on tool names."),
    content: pattern.optional().describe("A linear-time regular expression on written text."),
    recursive: z.boolean().optional().describe("The effect covers all that is below its path."),
    cwd: paths.optional().describe("Globs on the folder in which the program runs."),
    scratch: z.boolean().optional().describe("It happens below a temporary folder, and in no worktree."),
    reveals: z
      .boolean()
      .optional()
      .describe("What is read or printed reaches the model, or leaves its place."),
    adds: pattern.optional().describe("A regular expression that has more matches in the file afterwards."),
    removes: pattern
      .optional()
      .describe("A regular expression that has fewer matches in the file afterwards."),
    becomes: pattern.optional().describe("A regular expression on the whole file as it would be afterwards."),
    commits: globs.optional().describe("Globs on the files that a commit would add or change."),
    text: pattern
      .optional()
      .describe("A regular expression on the message of a commit, tag, pull request or comment."),
    piped_to: globs.optional().describe("Globs on the programs that its output is piped into."),
    background: z.boolean().optional().describe("The program is not waited for."),
    branch: globs.optional().describe("Globs on the current branch. $DEFAULT is the default branch."),
    pushes: globs.optional().describe("Globs on the remote branches that a push would update, or $DEFAULT."),
    exists: z.boolean().optional().describe("The path exists before the call."),
    tracked: z.boolean().optional().describe("The path is in the merged default branch."),
    loses: z
      .enum(["others", "any", "unsaved", "nothing"])
      .optional()
      .describe(
        "The effect would destroy work that Git cannot bring back: others', anyone's, or what thymus cannot save. With nothing, it would destroy none.",
      ),
  })
  .refine((matcher) => Object.keys(matcher).length > 0, 'This matcher is empty. Add a key such as "run".');

const matchers = z.array(matcherSchema).min(1).describe("A matcher, or a list of alternatives.");

export const ruleSchema = z.strictObject({
  id,
  event: z.enum(["call", "finish"]).default("call"),
  match: matchers.optional().describe("What the call does. For a finish, what the session has done."),
  except: matchers.optional(),
  schema: z
    .record(z.string(), z.unknown())
    .optional()
    .describe("The rule fires when this JSON Schema fails."),
  requires: z
    .strictObject({
      match: matchers,
      succeeded: z.boolean().optional(),
      result: pattern.optional().describe("A linear-time regular expression on the earlier call's output."),
      since: matchers.optional(),
      same_path: z.boolean().optional().describe("It must have happened to the file that the call touches."),
    })
    .optional()
    .describe("The rule fires unless this happened earlier in the session."),
  on_unknown: z
    .enum(["pass", "ask", "ask_on_facts"])
    .default("pass")
    .describe("With ask_on_facts, it asks only if the call itself plainly matches."),
  decision: z.enum(["deny", "ask", "warn"]),
  remember: z
    .enum(["call", "folder", "session"])
    .optional()
    .describe("How far a person's approval reaches in their session. The default is call."),
  locked: z.boolean().optional().describe("Its stops cannot be overridden."),
  message: text.describe("What the agent should do instead."),
});

export type Matcher = z.output<typeof matcherSchema>;
export type Rule = z.output<typeof ruleSchema>;
export type RuleInput = z.input<typeof ruleSchema>;

/** Leaves out how a person may lift a rule's stops, which has no bearing on what it stops. */
export function withoutLeeway({ remember, locked, ...rule }: Rule): Rule {
  return rule;
}

/** Says how a person may lift a rule's stops. */
export function leewayOf({ remember = "call", locked = false }: Rule): Leeway {
  return { remember, locked };
}

export type Leeway = Required<Pick<Rule, "remember" | "locked">>;
