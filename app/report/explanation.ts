import { unique } from "../core/base/collections.ts";
import type { Location } from "../core/base/diagnostics.ts";
import type { JsonObject } from "../core/base/json.ts";
import { count, excerpt, shellQuote } from "../core/base/words.ts";
import type { Effect, PathEffect, RunEffect } from "../core/effects/effect.ts";
import type { Facts } from "../core/facts/facts.ts";
import { describeLoss, type Loss } from "../core/facts/loss.ts";
import type { Match, Verdict } from "../core/policy/verdict.ts";
import type { Stage } from "../core/records/fields.ts";
import { redactFacts } from "../core/redaction/log-redaction.ts";
import { redactText } from "../core/redaction/secrets.ts";
import { plainText } from "./diagnostics.ts";

export interface Explanation {
  verdict: Verdict;
  /** How many policies judged the call. */
  policies: number;
  /** The verdict's matches, with where each rule is written. */
  matches: { match: Match; source?: Location & { stage: Stage } }[];
}

const MAX_EFFECTS = 100;

export function renderExplanation({ verdict, policies, matches }: Explanation): string {
  const { effects } = verdict;
  const more = effects.length - MAX_EFFECTS;
  // Two effects can put the same work at risk.
  const facts = unique(listFacts(verdict.facts).map(describeFact));
  const lines = [
    "Effects",
    ...effects
      .slice(0, MAX_EFFECTS)
      .map((effect) => `  ${effect.kind.padEnd(7)}  ${shown(describeEffect(effect))}`),
    ...(more > 0 ? [`  … and ${more} more; --json has them all.`] : []),
    ...(facts.length > 0 ? ["", "Facts", ...facts.slice(0, MAX_EFFECTS)] : []),
    ...(matches.length === 0
      ? ["", `pass: no rule matches in ${count(policies, "policy", "policies")}.`]
      : matches.flatMap(describeMatch)),
  ];
  return lines.join("\n");
}

/** The subject of `loses` is a key for records, and the effects above say the same better. */
function listFacts(facts: Facts): { fact: string; of: string | null; value: unknown }[] {
  return Object.entries(redactFacts(facts) ?? {}).flatMap(([fact, answers]) =>
    Object.entries(answers).map(([subject, value]: [string, unknown]) => ({
      fact,
      of: fact === "loses" || subject === "" ? null : subject,
      value,
    })),
  );
}

function describeFact({ fact, of, value }: ReturnType<typeof listFacts>[number]): string {
  let answer = value === null ? "unknown" : JSON.stringify(value);
  if (fact === "loses" && value !== null) answer = describeLoss(value as Loss);
  return `  ${shown(`${fact}${of === null ? "" : ` (${of})`}: ${answer}`)}`;
}

function describeMatch({ match, source }: Explanation["matches"][number]): string[] {
  const from = match.source === undefined ? "" : `${match.source}, `;
  const where = source ? ` (${from}${source.file}:${source.line})` : "";
  const stage = source && source.stage !== "enforced" ? [`This policy is at stage ${source.stage}.`] : [];
  const details = [`Matched: ${match.fragment}`, match.detail ?? [], match.message, stage].flat();
  return [
    "",
    shown(`${match.decision}: ${match.policy}, rule ${match.rule}${where}`),
    ...details.map((line) => `  ${shown(line)}`),
  ];
}

/** Effects hold the values of this machine's variables. */
function shown(text: string): string {
  return plainText(excerpt(redactText(text), 300));
}

function describeEffect(effect: Effect): string {
  if (effect.kind === "run") return describeRun(effect);
  if (effect.kind === "tool") return effect.name;
  if (effect.kind === "unknown") return `${effect.of} in \`${effect.fragment}\`: ${effect.reason}`;
  const notes = [
    effect.by && `by ${commandOf(effect.by)}`,
    ...(effect.kind === "fetch" ? [] : notesOn(effect)),
  ];
  return withNotes(effect.kind === "fetch" ? effect.host : effect.path, notes);
}

function notesOn({ glob, recursive, names, via, confinedTo }: PathEffect): (string | undefined)[] {
  return [
    glob && "a glob",
    recursive && "recursive",
    names && `names: ${words(names)}`,
    via && `through ${via}`,
    confinedTo &&
      (confinedTo.length > 0 ? `copied to ${words(confinedTo.map(({ path }) => path))}` : "not revealed"),
  ];
}

function describeRun(run: RunEffect): string {
  const options = Object.entries(run.options).flatMap(([name, values]) =>
    values.map((value) => `${name}=${shellQuote(value)}`),
  );
  const env = Object.entries(run.env).map(([name, value]) => `${name}=${shellQuote(value)}`);
  return withNotes(commandOf(run), [
    run.flags.length > 0 && `flags: ${run.flags.join(" ")}`,
    options.length > 0 && `options: ${options.join(" ")}`,
    run.operands.length > 0 && `args: ${words(run.operands)}`,
    env.length > 0 && `env: ${env.join(" ")}`,
    run.sql !== undefined && `sql: ${shellQuote(excerpt(redactText(run.sql)))}`,
    run.codeFrom && `code_from: ${run.codeFrom}`,
    run.partial && "partly unknown",
  ]);
}

const commandOf = (run: RunEffect): string => [run.program, ...run.subcommand].join(" ");
const words = (values: readonly string[]): string => values.map(shellQuote).join(" ");

function withNotes(subject: string, notes: (string | false | undefined)[]): string {
  const given = notes.filter(Boolean);
  return given.length > 0 ? `${subject} (${given.join("; ")})` : subject;
}

export function explanationJson({ verdict, matches }: Explanation): JsonObject {
  return {
    decision: verdict.decision,
    matches: matches.map(({ match, source }) => ({
      policy: match.policy,
      rule: match.rule,
      decision: match.decision,
      fragment: redactText(match.fragment),
      message: match.message,
      detail: match.detail ?? null,
      unresolved: match.unresolved === true,
      stage: source?.stage ?? null,
      central: match.source ?? null,
      file: source?.file ?? null,
      line: source?.line ?? null,
    })),
    facts: listFacts(verdict.facts),
    effects: verdict.effects.map((effect) => ({
      kind: effect.kind,
      fragment: redactText(effect.fragment),
      ...fieldsOf(effect),
    })),
  };
}

function fieldsOf(effect: Effect): JsonObject {
  if (effect.kind === "tool") return { name: effect.name };
  if (effect.kind === "run") {
    const { program, subcommand, flags, options, operands, env } = effect;
    return {
      program,
      subcommand,
      flags,
      options: Object.fromEntries(
        Object.entries(options).map(([name, values]) => [name, values.map((value) => redactText(value))]),
      ),
      operands: operands.map((operand) => redactText(operand)),
      env: Object.fromEntries(Object.entries(env).map(([name, value]) => [name, redactText(value)])),
      code_from: effect.codeFrom ?? null,
      partial: effect.partial === true,
    };
  }
  const by = effect.by ? commandOf(effect.by) : null;
  if (effect.kind === "unknown") return { of: effect.of, reason: effect.reason, by };
  if (effect.kind === "fetch") return { host: effect.host, by };
  const { path, glob = false, recursive = false, names = null } = effect;
  return { path, glob, recursive, names, by };
}
