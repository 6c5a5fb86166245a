import { groupBy, unique } from "../base/collections.ts";
import { inAscii, type JsonObject } from "../base/json.ts";
import type { Vocabulary } from "../effects/effects-of.ts";
import { type CompiledPolicy, watchesOf } from "./compiled.ts";
import { triggersOfPolicy } from "./policy-index.ts";
import type { readSql } from "./sql-engine.ts";

/** The heavy libraries. Each is called only when a rule needs it, so the hook can load it then. */
export interface Engines {
  /** Whether a linear-time regular expression matches anywhere in the text. */
  search(pattern: string, text: string): boolean;
  /** How many times it matches. */
  count(pattern: string, text: string): number;
  /** What is wrong with the value, or undefined when it fits the JSON Schema. */
  validate(schema: JsonObject, value: unknown): string | undefined;
  /** The value of each document. Throws a `SyntaxError` when the text is not YAML. */
  parseYaml(text: string): unknown[];
  /** The same for JSON with comments, which has one value. */
  parseJsonc(text: string): unknown;
  /** What SQL would do. */
  readSql: typeof readSql;
}

export interface PolicySetOptions {
  engines: Engines;
  vocabulary?: Vocabulary;
  /** What inherited policies read a call by, where that is not `vocabulary`. */
  centralVocabulary?: Vocabulary;
}

export interface PolicySet extends PolicySetOptions {
  /** The keys of what a history has to track. Empty when no rule looks back. */
  watches: readonly string[];
  /** The policies filed under any of these triggers, each with its live or next version, in their given order. */
  lookUp(triggers: readonly string[]): CompiledPolicy[];
  all(): CompiledPolicy[];
}

/** A family is a live policy and its next version: which of them applies can only be told from both. */
interface Catalogue {
  families: number;
  index: Record<string, number[]>;
  watches: string[];
}

export function createPolicySet(policies: readonly CompiledPolicy[], options: PolicySetOptions): PolicySet {
  const families = familiesOf(policies);
  const catalogue = catalogueOf(families);
  // A map finds a newly built string sooner than an object does, which repays making it over many calls.
  const index = new Map(Object.entries(catalogue.index));
  return open(
    catalogue,
    (trigger) => index.get(trigger),
    (position) => families[position] ?? [],
    options,
  );
}

/** Writes the policies as text: a line for the index, then a line for each family. It ends without a newline. */
export function packPolicies(policies: readonly CompiledPolicy[]): string {
  const families = familiesOf(policies);
  return [catalogueOf(families), ...families].map((line) => inAscii(JSON.stringify(line))).join("\n");
}

/** Parses the index now, and a policy only when a call can touch it. Damaged text throws, now or then. */
export function unpackPolicySet(packed: string, options: PolicySetOptions): PolicySet {
  const [head = "", ...lines] = packed.split("\n");
  const catalogue = JSON.parse(head) as Catalogue;
  if (lines.length !== catalogue.families) throw new SyntaxError("The compiled policies are cut short.");
  const parsed: CompiledPolicy[][] = [];
  const familyAt = (position: number): CompiledPolicy[] =>
    (parsed[position] ??= JSON.parse(lines[position] ?? "") as CompiledPolicy[]);
  return open(catalogue, (trigger) => catalogue.index[trigger], familyAt, options);
}

function familiesOf(policies: readonly CompiledPolicy[]): CompiledPolicy[][] {
  return [...groupBy(policies, ({ ref }) => ref).values()];
}

function catalogueOf(families: readonly CompiledPolicy[][]): Catalogue {
  const index: Catalogue["index"] = {};
  families.forEach((family, position) => {
    for (const trigger of unique(family.flatMap(triggersOfPolicy))) (index[trigger] ??= []).push(position);
  });
  const watches = families.flat().flatMap(({ rules }) => rules.flatMap(watchesOf));
  return { families: families.length, index, watches: unique(watches.map(({ key }) => key)) };
}

function open(
  { families, watches }: Catalogue,
  filedUnder: (trigger: string) => number[] | undefined,
  familyAt: (position: number) => CompiledPolicy[],
  { engines, vocabulary, centralVocabulary }: PolicySetOptions,
): PolicySet {
  return {
    engines,
    vocabulary,
    centralVocabulary,
    watches,
    lookUp(triggers) {
      const positions = new Set<number>();
      for (const trigger of triggers) {
        const filed = filedUnder(trigger);
        if (filed) for (const position of filed) positions.add(position);
      }
      const policies: CompiledPolicy[] = [];
      for (const position of [...positions].sort((a, b) => a - b)) policies.push(...familyAt(position));
      return policies;
    },
    all: () => Array.from({ length: families }, (_, position) => familyAt(position)).flat(),
  };
}
