/** Commands, globs and text as matchers, just as they are given. What a banned name means is for `drafting/subjects.ts`. */
import { shellQuote } from "../base/words.ts";
import { toolInTest } from "../drafting/globs.ts";
import { type Calls, patternOfCode } from "../drafting/subjects.ts";
import { effectsOfCommand, runsOf } from "../effects/command-text.ts";
import type { RunEffect } from "../effects/effect.ts";
import { spellingsOfFlag } from "../effects/programs/habits.ts";
import type { Matcher } from "../records/rule.ts";
import type { CallKind } from "./kinds.ts";

export type PathAct = "modify" | "write" | "delete" | "read" | "commits";

export const writesFiles = (command: string): boolean =>
  effectsOfCommand(command).some(({ kind }) => kind === "write");

/** Matches a command that has these leading words and all that follows them, as in `git push --force`. */
export function commandCalls(command: string): Calls {
  const [leading = ""] = command.split(" -", 1);
  const run = leading.replace(/^\S*\//, "");
  const [effect] = leading === command ? [] : runsOf(command);
  return {
    match: [{ run: [run], ...(effect && conditionsOf(effect, run)) }],
    examples: [command, `cd app && ${command}`],
    nearMisses: [...(effect ? [leading] : []), `echo ${shellQuote(command)}`],
  };
}

function conditionsOf({ flags, options, operands }: RunEffect, run: string): Matcher {
  const last = operands.findLast((operand) => !run.split(" ").includes(operand));
  return {
    ...(flags.length > 1 ? { all_flags: flags } : { flags: spellingsOfFlag(run, flags[0] ?? "") ?? flags }),
    ...(Object.keys(options).length > 0 && { options }),
    ...(last !== undefined && { args: [last] }),
  };
}

function exampleOf(glob: string, name: string): string {
  return glob
    .replace(/^\.\/|\*\*\//g, "")
    .replace(/\{([^,{}]*)[^{}]*\}/g, "$1")
    .replace("**", name)
    .replaceAll("*", "example");
}

/** Matches a change that brings this code into one of these files. Documents may still speak of it. */
export function contentCalls(code: string, files: string[]): Calls {
  const content = patternOfCode(code.replace(/\(\)$/, "("));
  const write = exampleOf(files[0] ?? "**", "example.src");
  return {
    match: [{ write: files, content }],
    except: [{ write: ["**/*.md"], content }],
    examples: [{ write, content: code }],
    nearMisses: [
      { write, content: "other" },
      { write: "README.md", content: code },
    ],
  };
}

/** Matches an act on what a glob names. A folder may be given with a last `/`. */
export function pathCalls(act: PathAct, given: string): Calls {
  const glob = given.endsWith("/") ? `${given}**` : given;
  const file = exampleOf(glob, "example.md");
  const quoted = shellQuote(file);
  const match = [{ [act]: [glob] }];
  switch (act) {
    case "read":
      return { match, examples: [{ read: file }, `cat ${quoted}`], nearMisses: [{ read: "other.txt" }] };
    case "delete":
      return { match, examples: [{ delete: file }, `rm ${quoted}`], nearMisses: [{ write: file }] };
    case "commits": {
      const commit = (staged: string) => ({ run: "git commit -m Update", facts: { commits: [staged] } });
      return { match, examples: [commit(file)], nearMisses: [commit("other.txt")] };
    }
    default:
      return {
        match,
        examples: [{ write: file }, `echo text > ${quoted}`],
        nearMisses: [{ read: file }, { write: "other.txt" }],
      };
  }
}

/** Matches the calls of one kind. */
export function callsOfKind({ act, subject }: CallKind): Calls[] {
  switch (act) {
    case "run":
      return [commandCalls(subject)];
    case "add":
      return [pathCalls("write", subject), pathCalls("commits", subject)];
    case "change":
      return [pathCalls("modify", subject)];
    case "fetch":
      return [
        {
          match: [{ fetch: [subject] }],
          examples: [{ fetch: `https://${subject}/` }],
          nearMisses: [{ fetch: "https://example.org/" }],
        },
      ];
    case "tool":
      return [
        {
          match: [{ tool: [subject] }],
          examples: [{ tool: toolInTest(subject) }],
          nearMisses: [{ tool: "mcp__other__search" }],
        },
      ];
    default:
      return [pathCalls(act, subject)];
  }
}
