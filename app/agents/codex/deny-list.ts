/** The `prefix_rule` calls of Codex's rules files. */
import { shellQuote } from "../../core/base/words.ts";
import {
  type NativeRule,
  type NativeTarget,
  untranslatable,
} from "../../core/suggestions/deny-lists/native-rule.ts";
import { lineAt } from "../permission-entries.ts";
import { callsOf, type Literal } from "./starlark.ts";

const DECISIONS = new Map<unknown, NativeRule["decision"]>([
  ["forbidden", "deny"],
  ["prompt", "ask"],
  ["allow", "allow"],
]);
const MOST_PREFIXES = 100;

export function parseCodexRules(source: string): NativeRule[] {
  return callsOf("prefix_rule", source).map(({ offset, args }) => {
    const argument = (name: string, position: string, otherwise?: Literal): Literal | undefined =>
      args.has(name) || args.has(position) ? (args.get(name) ?? args.get(position)) : otherwise;
    const [pattern, reason] = [argument("pattern", "0"), args.get("justification")];
    const decision = DECISIONS.get(argument("decision", "1", "allow"));
    const isLiteral = Array.isArray(pattern) && pattern.length > 0 && decision !== undefined;
    const line = lineAt(source, offset);
    return {
      text: Array.isArray(pattern)
        ? pattern.map((word) => [word].flat().join("|")).join(" ")
        : `prefix_rule at line ${line}`,
      line,
      decision: decision ?? "deny",
      targets: isLiteral
        ? targetsOf(pattern)
        : [untranslatable("It is computed, and thymus reads only literal rules.")],
      reason: typeof reason === "string" ? reason : undefined,
      examples: { stop: commandsOf(args.get("match")), pass: commandsOf(args.get("not_match")) },
    };
  });
}

function targetsOf(pattern: readonly Literal[]): NativeTarget[] {
  const choices = pattern.map((word) => [word].flat().map(String));
  if (choices.reduce((product, { length }) => product * length, 1) > MOST_PREFIXES)
    return [untranslatable(`It stands for more than ${MOST_PREFIXES} commands.`)];
  const prefixes = choices.reduce<string[][]>(
    (all, words) => all.flatMap((start) => words.map((word) => [...start, word])),
    [[]],
  );
  return prefixes.map((words): NativeTarget => {
    if (/\s/.test(words[0] ?? ""))
      return untranslatable("Codex takes its first item for one word, so it matches nothing.");
    if (words.some((word) => /[\s*]|^$/.test(word)))
      return untranslatable("One of its words is text that a policy cannot match.");
    return { kind: "command", pattern: `${words.join(" ")} *` };
  });
}

function commandsOf(examples: Literal | undefined): string[] {
  if (!Array.isArray(examples)) return [];
  return examples.map((each) =>
    typeof each === "string" ? each : each.map((word) => shellQuote(String(word))).join(" "),
  );
}
