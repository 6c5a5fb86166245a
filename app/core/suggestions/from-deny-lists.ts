/** Turns the deny and ask rules of agents' own settings into drafts, and says where a draft would act otherwise. */
import { groupBy, unique } from "../base/collections.ts";
import { startOf } from "../base/diagnostics.ts";
import { canonicalJson } from "../base/json.ts";
import { excerpt, plainLine, series } from "../base/words.ts";
import { toolInTest } from "../drafting/globs.ts";
import type { Calls } from "../drafting/subjects.ts";
import { checkMatcher } from "../policy/check-matcher.ts";
import { DEFAULT_CONFIG } from "../records/config.ts";
import type { InlineTest } from "../records/inline-test.ts";
import { redactText } from "../redaction/secrets.ts";
import { policySetFor } from "../replay/in-force.ts";
import { judgeTest } from "../replay/tests.ts";
import { translateCommand } from "./deny-lists/commands.ts";
import {
  matchesPattern,
  type NativeRule,
  type NativeTarget,
  type Translation,
  type Untranslatable,
  untranslatable,
} from "./deny-lists/native-rule.ts";
import { examplePath, translatePaths } from "./deny-lists/paths.ts";
import { controlsOf } from "./drafts.ts";
import { anyOfCalls, draftAgainst, type Suggestion, suggestionId } from "./suggestion.ts";

export interface DenyList {
  /** As it is shown. */
  path: string;
  rules: NativeRule[];
  /** The file is one person's, and not the project's. */
  personal: boolean;
}

type Target = Exclude<NativeTarget, Untranslatable>;

/** A call that a list lets through or asks about, where one of its stricter rules might be taken to stop it. */
interface Leeway {
  rule: NativeRule;
  target: Target;
  calls: Calls;
}

const STRICTNESS = ["allow", "ask", "deny"];

/** Makes a suggestion of each rule. One that several files have is listed once, in the project's widest form. */
export function suggestFromDenyLists(lists: readonly DenyList[]): Suggestion[] {
  const found = new Map<string, Suggestion>();
  for (const list of lists) {
    const leeway = list.rules.filter(({ decision }) => decision !== "deny").flatMap(leewayOf);
    for (const rule of list.rules.filter(({ decision }) => decision !== "allow")) {
      const suggestion = suggestionOf(rule, list, leeway);
      const earlier = found.get(suggestion.id);
      const isWider = earlier && !list.personal && hasExceptions(earlier) && !hasExceptions(suggestion);
      if (!earlier || isWider) found.set(suggestion.id, suggestion);
    }
  }
  return [...found.values()];
}

const hasExceptions = ({ draft }: Suggestion): boolean => draft?.rules.some(({ except }) => except) ?? false;

function leewayOf(rule: NativeRule): Leeway[] {
  return rule.targets.flatMap((target) => {
    const outcome = translate(target);
    return target.kind !== "untranslatable" && outcome.kind === "calls"
      ? [{ rule, target, calls: outcome.calls }]
      : [];
  });
}

function translate(target: NativeTarget): Translation | Untranslatable {
  const exactly = (calls: Calls): Translation => ({ kind: "calls", calls, differs: [] });
  switch (target.kind) {
    case "untranslatable":
      return target;
    case "command":
      return translateCommand(target.pattern);
    case "host": {
      const url = `https://${examplePath(target.glob)}/`;
      const match = [{ tool: ["web_fetch"], fetch: [target.glob] }];
      return exactly({ match, examples: [{ fetch: url }], nearMisses: [`curl ${url}`] });
    }
    case "tool": {
      const examples = target.globs.map((glob) => ({
        tool: toolInTest(examplePath(glob)),
      }));
      return exactly({
        match: [{ tool: target.globs }],
        examples,
        nearMisses: ["ls", { read: "other.txt" }],
      });
    }
    default:
      return translatePaths(target.kind, target.globs);
  }
}

function suggestionOf(rule: NativeRule, { path, personal }: DenyList, leeway: readonly Leeway[]): Suggestion {
  const decision = rule.decision === "ask" ? "ask" : "deny";
  const isSecret = redactText(rule.text) !== rule.text;
  const outcomes = rule.targets.map((target) => ({
    target,
    outcome: isSecret
      ? untranslatable("It holds what looks like a secret.")
      : translateAmong(target, rule, leeway),
  }));
  const kept = outcomes.flatMap(({ target, outcome }) =>
    outcome.kind === "calls" && target.kind !== "untranslatable" ? [{ target, ...outcome }] : [],
  );
  const whys = unique(outcomes.flatMap(({ outcome }) => (outcome.kind === "calls" ? [] : [outcome.why])));
  const base = { source: "deny_list" as const, where: `${path}:${rule.line}`, sessions: 0, coveredBy: [] };
  if (kept.length === 0) {
    const sentence = `${decision}: ${excerpt(plainLine(redactText(rule.text)), 200)}`;
    return {
      ...base,
      id: suggestionId("deny_list", sentence),
      sentence,
      enforceable: false,
      differs: whys.join(" "),
    };
  }
  // One target's exception must not excuse another's calls.
  const drafts = [...groupBy(kept, ({ calls }) => canonicalJson(calls.except ?? [])).values()].map((group) =>
    draftAgainst(
      { ...anyOfCalls(group.map(({ calls }) => calls)), except: group[0]?.calls.except },
      decision,
    ),
  );
  const rules = drafts.flatMap((draft) => draft.rules);
  const differs = unique([
    ...(whys.length > 0 ? ["Part of it is left out.", ...whys] : []),
    ...kept.flatMap((each) => each.differs),
    ...(rule.differs ?? []),
    ...(personal ? ["This setting is yours alone, and a policy binds the whole project."] : []),
  ]);
  const sentence = sentenceOf(
    kept.map(({ target }) => target),
    decision,
  );
  const reason = rule.reason && excerpt(plainLine(redactText(rule.reason)), 200);
  return {
    ...base,
    id: suggestionId("deny_list", sentence),
    sentence: reason ? `${sentence} ${reason}` : sentence,
    enforceable: true,
    draft: {
      rules,
      stop: [...drafts.flatMap(({ stop }) => stop), ...(rule.examples?.stop ?? [])],
      pass: [...drafts.flatMap(({ pass }) => pass), ...(rule.examples?.pass ?? [])],
    },
    ...(differs.length > 0 && { differs: differs.join(" ") }),
  };
}

/** Translates a target, tries the result, and makes an exception of each call that its own list treats more mildly. */
function translateAmong(
  target: NativeTarget,
  rule: NativeRule,
  leeway: readonly Leeway[],
): Translation | Untranslatable {
  const outcome = translate(target);
  if (outcome.kind !== "calls" || target.kind === "untranslatable") return outcome;
  const { calls, differs } = outcome;
  const isSound = calls.match.every((matcher) => checkMatcher(matcher, () => startOf("")).length === 0);
  const stops = isSound ? stopperOf(calls) : () => false;
  if (!calls.examples.some(stops)) return untranslatable("No matcher of a policy says the same.");

  const milder = leeway.filter(
    (each) =>
      each.target.kind === target.kind &&
      STRICTNESS.indexOf(each.rule.decision) < STRICTNESS.indexOf(rule.decision),
  );
  const outranks = (each: Leeway): boolean => (each.rule.priority ?? 0) > (rule.priority ?? 0);
  const above = milder.find((each) => outranks(each) && covers(each.target, target));
  if (above) return untranslatable(`The rule at line ${above.rule.line} overrules it.`);
  const spared = milder.filter(
    (each) => (outranks(each) || escapes(each, target)) && each.calls.examples.slice(0, 1).some(stops),
  );
  if (spared.length === 0) return outcome;
  const except = [...(calls.except ?? []), ...spared.flatMap((each) => each.calls.match)];
  const narrowed = {
    ...calls,
    except,
    nearMisses: [...calls.nearMisses, ...spared.flatMap((each) => each.calls.examples)],
  };
  if (!calls.examples.some(stopperOf(narrowed)))
    return untranslatable("A policy cannot tell it from what the same file allows.");
  const names = series(unique(spared.map((each) => `\`${nameOf(each.target)}\``)));
  return { kind: "calls", calls: narrowed, differs: [...differs, `It spares ${names}, as the file does.`] };
}

function stopperOf(calls: Calls): (test: InlineTest) => boolean {
  const set = policySetFor(controlsOf({ id: "native", draft: draftAgainst(calls, "deny") }), DEFAULT_CONFIG);
  return (test) => judgeTest(set, test).decision !== "pass";
}

const patternOf = (target: Target): string => (target.kind === "command" ? target.pattern : nameOf(target));
const covers = (wide: Target, narrow: Target): boolean => matchesPattern(patternOf(wide), patternOf(narrow));

/** Tells whether a command is outside a pattern as the agent reads it, by its text. */
function escapes({ calls }: Leeway, target: Target): boolean {
  const [example] = calls.examples;
  return target.kind === "command" && typeof example === "string" && !matchesPattern(target.pattern, example);
}

function nameOf(target: Target): string {
  if (target.kind === "command") return target.pattern.replace(/ \*$/, "");
  return target.kind === "host" ? target.glob : target.name;
}

const VERBS: Record<Target["kind"], string> = {
  command: "run",
  read: "read",
  modify: "change",
  edit: "edit",
  host: "fetch pages from",
  tool: "use the tool",
};

function sentenceOf(targets: readonly Target[], decision: "deny" | "ask"): string {
  const verbs = series(unique(targets.map(({ kind }) => VERBS[kind])), "or");
  const names = series(unique(targets.map((target) => `\`${plainLine(nameOf(target))}\``)), "or");
  return `${decision === "deny" ? "Do not" : "Ask before you"} ${verbs} ${names}.`;
}
