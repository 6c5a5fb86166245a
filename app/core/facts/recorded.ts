/** Facts as logs and traces keep them. */
import { asNumber, asObject, asString, isObject } from "../base/json.ts";
import type { FactName, Facts, FactValue } from "./facts.ts";
import { abridgeLoss, type Loss, type Work } from "./loss.ts";

/** A call can name thousands of paths, and a line of the log should stay a line. */
const MAX_SUBJECTS = 200;

/** Shortens facts for a record. Returns undefined when there are none. */
export function abridgeFacts(facts: Facts): Facts | undefined {
  return mapFacts(
    facts,
    (name, value) => (name === "loses" && value ? abridgeLoss(value as Loss) : value),
    MAX_SUBJECTS,
  );
}

/** Puts facts together, without changing either. The later answers stand. */
export function joinFacts(earlier: Facts = {}, later: Facts = {}): Facts {
  const names = Object.keys({ ...earlier, ...later }) as FactName[];
  return Object.fromEntries(names.map((name) => [name, { ...earlier[name], ...later[name] }]));
}

const isString = (value: unknown): value is string => typeof value === "string";
const asFlag = (value: unknown): boolean | undefined => (typeof value === "boolean" ? value : undefined);
const asNames = (value: unknown): string[] | undefined =>
  Array.isArray(value) && value.every(isString) ? value : undefined;

const PARSERS: { [Name in FactName]: (value: unknown) => FactValue<Name> | undefined } = {
  branch: asString,
  default_branch: asString,
  pushes: asNames,
  commits: asNames,
  exists: asFlag,
  tracked: asFlag,
  change: asNumber,
  loses(value) {
    const { work, more } = asObject(value) ?? {};
    const left = asNumber(more);
    if (!Array.isArray(work) || !work.every(isWork)) return undefined;
    return { work: work as Work[], ...(left !== undefined && { more: left }) };
  },
};

function isWork(value: unknown): boolean {
  const { kind, name, owner, unsaved = "" } = asObject(value) ?? {};
  return (
    [kind, name, unsaved].every(isString) && (owner === "own" || owner === "others" || owner === "unknown")
  );
}

/** Reads recorded facts. An answer of the wrong shape is unknown, and a fact of a later release is left out. */
export function parseFacts(recorded: unknown): Facts | undefined {
  return mapFacts(asObject(recorded) ?? {}, (name, value) => PARSERS[name](value) ?? null, Infinity);
}

function mapFacts(
  facts: object,
  map: (name: FactName, value: unknown) => unknown,
  most: number,
): Facts | undefined {
  const entries = Object.entries(facts).flatMap(([name, answers]: [string, unknown]): [string, object][] => {
    if (!Object.hasOwn(PARSERS, name) || !isObject(answers)) return [];
    const kept = Object.entries(answers).slice(0, most);
    return [
      [name, Object.fromEntries(kept.map(([subject, value]) => [subject, map(name as FactName, value)]))],
    ];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
