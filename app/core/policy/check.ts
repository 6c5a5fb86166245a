/** What the record's schema cannot see: bad patterns, and rules that can never match. */
import { type Diagnostic, error, type Location, warning } from "../base/diagnostics.ts";
import { messageOf } from "../base/errors.ts";
import { type JsonObject, sameJson, valuesIn } from "../base/json.ts";
import { LIMITS } from "../base/limits.ts";
import type { Vocabulary } from "../effects/effects-of.ts";
import type { Matcher, Rule } from "../records/rule.ts";
import type { PolicyControl } from "../records/snapshot.ts";
import { checkMatcher, NEVER_MATCHES } from "./check-matcher.ts";
import { checkRegex, type Locate } from "./check-patterns.ts";
import { checkRollout } from "./check-rollout.ts";
import type { Subject } from "./compiled.ts";
import { compileMatcher, factKeysIn } from "./matcher-keys.ts";
import { compileSchema, FORMATS } from "./schema-engine.ts";

export function checkPolicy(control: PolicyControl, vocabulary?: Vocabulary): Diagnostic[] {
  const { rules } = control.record;
  return [
    ...checkRollout(control),
    ...rules.flatMap((rule, index) =>
      checkRule(rule, (...field) => control.locate("rules", index, ...field), vocabulary),
    ),
  ];
}

function checkRule(rule: Rule, at: Locate, vocabulary: Vocabulary | undefined): Diagnostic[] {
  const checkAll = (matchers: Matcher[] | undefined, ...field: string[]): Diagnostic[] =>
    (matchers ?? []).flatMap((matcher, index) =>
      checkMatcher(matcher, (...inner) => at(...field, index, ...inner), vocabulary),
    );
  const inParts = [
    ...checkAll(rule.match, "match"),
    ...checkAll(rule.except, "except"),
    ...checkAll(rule.requires?.match, "requires", "match"),
    ...checkAll(rule.requires?.since, "requires", "since"),
    ...checkPast(rule, at),
    ...checkRegex(rule.requires?.result, () => at("requires", "result")),
    ...(rule.schema ? checkSchema(rule.schema, () => at("schema")) : []),
  ];
  // The whole is only judged when its parts compile.
  return inParts.some(({ severity }) => severity === "error")
    ? inParts
    : [...inParts, ...checkShape(rule, at)];
}

/** The history is kept once a call has run, when the facts from before it are gone. */
function checkPast({ event, match, except, requires }: Rule, at: Locate): Diagnostic[] {
  const aboutPast: [string[], Matcher[] | undefined][] = [
    [["match"], event === "finish" ? match : undefined],
    [["except"], event === "finish" ? except : undefined],
    [["requires", "match"], requires?.match],
    [["requires", "since"], requires?.since],
  ];
  return aboutPast.flatMap(([field, matchers = []]) =>
    matchers.flatMap((matcher, index) =>
      factKeysIn(matcher).map((key) =>
        error(
          at(...field, index, key),
          NEVER_MATCHES,
          `${key} is only known before a call runs, and this matcher is about earlier calls.`,
          "Use it in the match or except of a rule about a call.",
        ),
      ),
    ),
  );
}

function checkShape(rule: Rule, at: Locate): Diagnostic[] {
  const found: Diagnostic[] = [];
  const never = (where: Location, message: string, hint: string): void =>
    void found.push(error(where, NEVER_MATCHES, message, hint));
  const subjects = (rule.match ?? []).flatMap((matcher) => compileMatcher(matcher).subjects);

  if (rule.event === "call" && !rule.match) {
    never(at(), "This rule has no match.", "Add one, as in match: { run: git push }, or event: finish.");
  }
  if (rule.event === "finish" && !rule.requires) {
    const message = "Nothing that the agent does can satisfy this finish rule.";
    found.push(warning(at("event"), "unsatisfiable", message, "Say what must happen first, with requires."));
  }
  if (
    rule.schema &&
    (rule.event === "finish" || !subjects.some((kind) => kind === "tool" || kind === "write"))
  ) {
    const message = "A schema checks a tool's arguments or a written file, and this rule matches neither.";
    never(at("schema"), message, "Match a call with tool or write.");
  }
  const required = (rule.requires?.match ?? []).flatMap((matcher) => compileMatcher(matcher).subjects);
  if (
    rule.requires?.same_path &&
    (rule.event === "finish" || ![...subjects, ...required].every(isAboutPath))
  ) {
    const message = "same_path compares the file that a call touches with one that an earlier call touched.";
    const hint = "Use it in a rule about a call, and give read, write, delete or modify in both matches.";
    never(at("requires", "same_path"), message, hint);
  }
  rule.except?.forEach((matcher, index) => {
    if (rule.match?.every((each) => sameJson(each, matcher))) {
      never(
        at("except", index),
        "This exception excuses all that the rule matches.",
        "Narrow the exception.",
      );
    } else if (rule.match?.every((each) => sameJson(compileMatcher(each), compileMatcher(matcher)))) {
      const message =
        "thymus reads this exception as it reads match, so it excuses all that the rule matches.";
      const hint =
        "A program is known by its file name and usual words, whatever its folder or alias. Narrow the exception with another key.";
      found.push(warning(at("except", index), NEVER_MATCHES, message, hint));
    } else if (!canExcuse(matcher, subjects)) {
      const message = "This exception is about another kind of effect than match, so it excuses nothing.";
      const hint = "An exception excuses only the effect that it matches. Use the key that match uses.";
      found.push(warning(at("except", index), NEVER_MATCHES, message, hint));
    }
  });
  return found;
}

const isAboutPath = (kind: Subject): boolean => kind === "read" || kind === "write" || kind === "delete";

/** Programs and tools qualify the effects that they cause, so they can excuse those too. */
function canExcuse(matcher: Matcher, matched: readonly Subject[]): boolean {
  return compileMatcher(matcher).subjects.some((subject) =>
    matched.some((kind) => subject === kind || subject === "tool" || (subject === "run" && kind !== "tool")),
  );
}

function checkSchema(schema: JsonObject, at: Locate): Diagnostic[] {
  if (valuesIn(schema, LIMITS.schemaNodes).length > LIMITS.schemaNodes) {
    const message = `This JSON Schema has more than ${LIMITS.schemaNodes} values.`;
    return [error(at(), "bad-schema", message, "Keep only the parts that the rule is about.")];
  }
  try {
    const validator = compileSchema(schema, { verify: true });
    // A reference that loops without reading the value only shows when the schema is used.
    for (const sample of [null, {}, []]) validator(sample);
    return [];
  } catch (thrown) {
    const hint =
      "Write JSON Schema 2020-12 or draft-07, with local references (#/$defs/name) and RE2 patterns. " +
      `The formats are ${FORMATS.join(", ")}.`;
    return [error(at(), "bad-schema", `This JSON Schema cannot be used: ${messageOf(thrown)}.`, hint)];
  }
}
