/** Words zod's issues for the person who typed the file. */
import type * as z from "zod";
import { unique } from "../base/collections.ts";
import { type Diagnostic, error } from "../base/diagnostics.ts";
import { isObject } from "../base/json.ts";
import { didYouMean } from "../base/suggest.ts";
import { excerpt, series } from "../base/words.ts";
import type { Tidied } from "./tidy.ts";
import type { Field, YamlSource } from "./yaml-source.ts";

type Issue = z.core.$ZodIssue;

const TYPES: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a map of keys and values",
  record: "a map of keys and values",
};

export function describeIssues(issues: readonly Issue[], source: YamlSource, tidied: Tidied): Diagnostic[] {
  return [...flatten(issues, [])].flatMap(({ issue, field }) => {
    const value = field.reduce((inner, step) => (inner as Record<string, unknown>)?.[step], tidied.value);
    const explained = tidied.damaged.some((damage) =>
      value === undefined
        ? damage.meant !== undefined && sameField(field, [...damage.field, damage.meant])
        : issue.code === "custom" && sameField(field, damage.field),
    );
    return explained ? [] : [error(source.locate(field), ...wordsFor(issue, field, value))];
  });
}

function sameField(a: Field, b: Field): boolean {
  return a.length === b.length && a.every((step, index) => step === b[index]);
}

/** Of a union's branches, only the one that the value's type and keys suggest has anything useful to say. */
function* flatten(issues: readonly Issue[], parent: Field): Generator<{ issue: Issue; field: Field }> {
  for (const issue of issues) {
    const field = [...parent, ...(issue.path as Field)];
    const branch =
      issue.code === "invalid_union"
        ? issue.errors.filter((errors) => !errors.some(isOfOtherShape)).sort((a, b) => a.length - b.length)[0]
        : undefined;
    if (branch) yield* flatten(branch, field);
    else yield { issue, field };
  }
}

/** `tidy` has dropped the keys that the meant branch does not know. */
function isOfOtherShape({ code, path }: Issue): boolean {
  return (code === "invalid_type" || code === "unrecognized_keys") && path.length === 0;
}

function wordsFor(issue: Issue, field: Field, value: unknown): [code: string, message: string, hint: string] {
  const key = field.findLast((step) => typeof step === "string");
  const subject = key === undefined ? "The record" : `${key === field.at(-1) ? "" : "An item of "}"${key}"`;
  if (value === undefined && issue.code !== "custom") {
    return ["missing-key", `"${key}" is missing.`, `Add "${key}", with ${expectation(issue)}.`];
  }
  const found = `${subject} is ${describeValue(value)}`;
  switch (issue.code) {
    case "invalid_type":
    case "invalid_union":
      return ["wrong-type", `${found}, not ${expectation(issue)}.`, typeHint(issue, value)];
    case "invalid_value": {
      const words = issue.values.map(String);
      const hint = didYouMean(String(value), words, `Use ${series(words, "or")}.`);
      return ["invalid-value", `${found}, not ${expectation(issue)}.`, hint];
    }
    case "too_small":
      return typeof value === "number"
        ? ["out-of-range", `${found}.`, `Use ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}.`]
        : ["empty", `${subject} is empty.`, "Give it a value, or remove it."];
    case "too_big":
      return typeof value === "number"
        ? ["out-of-range", `${found}.`, `Use ${issue.inclusive ? "at most" : "less than"} ${issue.maximum}.`]
        : ["too-long", `${subject} is too long.`, `Keep it to ${issue.maximum} characters.`];
    default: {
      // A schema's own message is a hint alone for a single value, and otherwise the problem and then its hint.
      const [problem = "", ...hint] = issue.message.split(/(?<=\.) (?=[A-Z])/);
      return issue.code === "custom" && hint.length > 0
        ? ["invalid", problem, hint.join(" ")]
        : ["invalid-value", `${found}, which is not valid.`, issue.message];
    }
  }
}

function expectation(issue: Issue): string {
  if (issue.code === "invalid_type") return TYPES[issue.expected] ?? issue.expected;
  if (issue.code === "invalid_value") return series(issue.values.map(String), "or");
  if (issue.code !== "invalid_union") return "a value";
  const branches = issue.errors.flatMap((errors) => errors.slice(0, 1).map(expectation));
  return series(unique(branches), "or");
}

function typeHint(issue: Issue, value: unknown): string {
  const expected = expectation(issue);
  return expected === "text" && typeof value === "object" && value !== null
    ? 'Put the value in quotes if it contains ": " or starts with a bracket.'
    : `Write ${expected}.`;
}

function describeValue(value: unknown): string {
  if (value === undefined) return "missing";
  if (value === null) return "empty";
  if (Array.isArray(value)) return "a list";
  return isObject(value) ? "a map" : excerpt(JSON.stringify(value), 80);
}
