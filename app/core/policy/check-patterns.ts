/** Checks of the globs and regular expressions that records hold. */
import { type Diagnostic, error, type Location } from "../base/diagnostics.ts";
import { messageOf, ThymusError } from "../base/errors.ts";
import { series } from "../base/words.ts";
import { expandBraces } from "./glob/braces.ts";
import { ROOT_PREFIXES } from "./glob/roots.ts";
import { DEFAULT_BRANCH } from "./match-facts.ts";
import { compileRegex } from "./regex-engine.ts";

/** Finding a position costs a parse, so it waits until there is a problem to report. */
export type Locate = (...field: (string | number)[]) => Location;

export type PatternProblem = [message: string, hint: string];

export function checkRegex(pattern: string | undefined, at: Locate): Diagnostic[] {
  if (pattern === undefined) return [];
  try {
    compileRegex(pattern);
    return [];
  } catch (thrown) {
    const hint =
      "Write RE2 syntax, which has no look-around or back-references. To leave cases out, use except.";
    return [error(at(), "bad-regex", `This regular expression cannot be used: ${messageOf(thrown)}.`, hint)];
  }
}

export function checkGlobs(
  sources: readonly string[] | undefined,
  at: Locate,
  problemOf: (source: string) => PatternProblem | undefined = () => undefined,
): Diagnostic[] {
  return (sources ?? []).flatMap((source, index) => {
    let alternatives: string[];
    try {
      alternatives = expandBraces(source);
    } catch (thrown) {
      if (!(thrown instanceof ThymusError)) throw thrown;
      return [error(at(index), "bad-glob", thrown.message, thrown.hint)];
    }
    const problem = alternatives.map((each) => problemOf(each) ?? problemInSyntax(each)).find(Boolean);
    return problem ? [error(at(index), "bad-glob", `"${source}" ${problem[0]}`, problem[1])] : [];
  });
}

function problemInSyntax(source: string): PatternProblem | undefined {
  const bare = source.replace(/\\./gs, "_").replace(/\[[!^]?\]?[^\]]*\]/g, "_");
  if (bare.includes("["))
    return ["has a [ that is never closed.", "Close it, or write \\[ for the character."];
  if (/\{[^}]*,[^}]*$/.test(bare)) {
    return ["has a { that is never closed.", "Close it, or write \\{ for the character."];
  }
  if (bare.endsWith("\\")) return ["ends in a backslash.", "Write \\\\ for the character."];
  return undefined;
}

export function problemInPath(source: string): PatternProblem | undefined {
  const [first = ""] = source.split("/");
  if (/^[a-z]:\\|\\[\w.]/i.test(source)) return ["has backslashes between folders.", "Use forward slashes."];
  if (source.startsWith("!")) return ["begins with !, which is not negation here.", "Put it under except."];
  if (/^(\$[A-Z_{]|%\w+%|~)/.test(first) && !ROOT_PREFIXES.has(first)) {
    const roots = series([...ROOT_PREFIXES.keys()], "or");
    return [`starts from ${first}, which is not expanded.`, `Start from /, **/, the workspace, ${roots}.`];
  }
  if (/(^|\/)(?!\.\.?\/)[^/]+\/\.\.(\/|$)/.test(source)) {
    return ["has .. after a folder, and paths are matched once resolved.", "Write the resolved path."];
  }
  if (source.includes("(?i)") && !source.split("/").every((part) => part.lastIndexOf("(?i)") <= 0)) {
    return ["has (?i) inside a name.", "Put (?i) at the start of the name whose case is free."];
  }
  return undefined;
}

export function problemInCommand(source: string): PatternProblem | undefined {
  const words = source.trim().split(/\s+/);
  const flag = words.find((word) => /^-./.test(word));
  if (flag) return ["has a flag among its words.", `Leave it out of run, and add flags: [${flag}].`];
  if (words.some((word) => /^(\|\|?|&&|;|>>?|<)$/.test(word))) {
    return [
      "is shell text, and run names one program.",
      "Match each program alone. For a download that is run, use code_from: fetch.",
    ];
  }
  return undefined;
}

export function problemInProgram(source: string): PatternProblem | undefined {
  return /\S\s+\S/.test(source)
    ? ["is more than a program's name.", "Give the name alone, as in tail."]
    : undefined;
}

export function problemInHost(source: string): PatternProblem | undefined {
  if (!/[/@]|^[^:]*:[\d*]+$/.test(source)) return undefined;
  return ["is not a host.", "Leave out the scheme, port and path, as in example.com or *.example.com."];
}

/** Finds what is wrong with a glob on branches. */
export function problemInBranch(source: string): PatternProblem | undefined {
  if (source.startsWith("!")) return ["begins with !, which is not negation here.", "Put it under except."];
  if (source.startsWith("$") && source !== DEFAULT_BRANCH) {
    return ["is not expanded.", `For the default branch, write ${DEFAULT_BRANCH}.`];
  }
  return source.startsWith("refs/") ? ["is a ref.", "Write the branch's own name, as in main."] : undefined;
}
