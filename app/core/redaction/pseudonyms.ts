/** Replaces the words of a trace that are not public. A word has one pseudonym throughout, so equal paths stay equal. */
import { unique } from "../base/collections.ts";
import { canonicalJson, isObject, parseJson, stringsIn } from "../base/json.ts";
import type { Call, Place } from "../effects/call.ts";
import type { Effect } from "../effects/effect.ts";
import { effectsOf, type Vocabulary } from "../effects/effects-of.ts";
import { grammarOf } from "../effects/programs/catalog.ts";
import { placeOf, type Trace, type TraceCall } from "../traces/trace.ts";
import { defined } from "../traces/values.ts";
import { COMMON_WORDS } from "./common-words.ts";
import { leastOf } from "./least.ts";

/** The letter of an escape such as `\n` is no part of the word that follows it. */
const WORD = /(?!(?<=\\)[nrt])[\p{L}\p{M}\p{N}]+/gu;
/** Two letters, a number of up to four figures with any unit, a pseudonym, or a key that has been masked. */
const TELLS_NOTHING = /^([a-z\d]{1,2}|0*\d{1,4}(0*|[a-z]{1,2})|(anon|dev)\d+|.{0,12}X{8,})$/i;
const OPTION = /(?<=^|\s)--?[a-z][\w-]*/gi;
/** The most readings of one call that are spent on finding the words it needs. Past it, the rest are replaced. */
const MAX_READINGS = 300;

type Rename = (text: string) => string;

/** Lists the runs of letters and digits in a text. */
export const wordsOfText = (text: string): string[] => text.match(WORD) ?? [];

/** Replaces each word that is not public, common, or needed to read what a call does. `isPublic` is given lower case. */
export function withPseudonyms(
  trace: Trace,
  isPublic: (word: string) => boolean,
  vocabulary: Vocabulary | undefined,
): Trace {
  const needed = new Set<string>();
  const stays = (word: string): boolean =>
    TELLS_NOTHING.test(word) ||
    needed.has(word) ||
    COMMON_WORDS.has(word.toLowerCase()) ||
    isPublic(word.toLowerCase());
  const read = (call: Call, place: Place): Effect[] => effectsOf(call, place, vocabulary);

  for (const call of trace.calls) {
    const place = placeOf(trace, call);
    const effects = read(call, place);
    for (const word of effects.flatMap((effect) => namesIn(effect, vocabulary)).flatMap(wordsOfText))
      needed.add(word);
    const shape = shapeOf(effects);
    let readings = 0;
    const suffices = (kept: string[]): boolean => {
      if (readings++ >= MAX_READINGS) return true;
      const rename = renamer((word) => stays(word) || kept.includes(word));
      return (
        shapeOf(read({ ...call, input: renamed(call.input, rename) }, renamedPlace(place, rename))) === shape
      );
    };
    const doubtful = unique(stringsIn(call.input).flatMap(wordsOfText)).filter((word) => !stays(word));
    for (const word of leastOf(doubtful, suffices)) needed.add(word);
  }

  const rename = renamer(stays);
  const place = renamedPlace(trace.place, rename);
  return { ...trace, place, calls: trace.calls.map((call) => renamedCall(call, rename)) };
}

/** Lists the names by which rules know an effect: of a program, its options and variables, and of a kind of file. */
function namesIn(effect: Effect, vocabulary: Vocabulary | undefined): string[] {
  if ("path" in effect) return effect.path.match(/(?<=\/\.)[a-z]+|(?<=\.)[a-z\d]{1,5}$/gi) ?? [];
  if (effect.kind !== "run") return [];
  const { program, subcommand, operands, env, fragment } = effect;
  const [first = ""] = operands;
  // Of a program outside the table, the first operand may be a subcommand.
  const verb = !grammarOf(program, vocabulary) && /^[a-z][a-z:-]*$/.test(first) ? [first] : [];
  const isScript = program.includes(".") || fragment.includes(`./${program}`);
  const options = fragment.match(OPTION) ?? [];
  return [...(isScript ? [] : [program]), ...subcommand, ...verb, ...options, ...Object.keys(env)];
}

/** Describes what a call does, without the names of what it does that to. */
function shapeOf(effects: Effect[]): string {
  return JSON.stringify(
    effects.map((effect) => {
      if (effect.kind === "tool") return effect.name;
      if (effect.kind !== "run") return effect.kind;
      return [
        grammarOf(effect.program) && effect.program,
        effect.subcommand,
        effect.flags,
        effect.operands.length,
      ];
    }),
  );
}

/** A number stays a number, of as many digits. */
function renamer(stays: (word: string) => boolean): Rename {
  const numbers = new Map<string, number>();
  return (text) =>
    text.replace(WORD, (word) => {
      if (stays(word)) return word;
      const number = numbers.get(word) ?? numbers.size + 1;
      numbers.set(word, number);
      return /^\d+$/.test(word) ? String(number).padStart(word.length, "0") : `anon${number}`;
    });
}

/** Renames the values of any JSON, and leaves its keys. */
function renamed<T>(value: T, rename: Rename): T {
  if (typeof value === "string") return rename(value) as T;
  if (Number.isSafeInteger(value)) return Number(rename(String(value))) as T;
  if (Array.isArray(value)) return value.map((item: unknown) => renamed(item, rename)) as T;
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, renamed(inner, rename)])) as T;
}

/** For a table whose keys are paths or other names. The subject of a fact may be JSON. */
function withKeysRenamed<T>(
  table: Record<string, T> | undefined,
  rename: Rename,
): Record<string, T> | undefined {
  const keyOf = (key: string): string => {
    const json = /^[[{]/.test(key) ? parseJson(key) : undefined;
    return json === undefined ? rename(key) : canonicalJson(renamed(json, rename));
  };
  return table && Object.fromEntries(Object.entries(table).map(([key, value]) => [keyOf(key), value]));
}

function renamedPlace<T extends Partial<Place>>(place: T, rename: Rename): T {
  const { env, links, disk, ...rest } = renamed(place, rename);
  const tables = {
    env: withKeysRenamed(env, rename),
    links: withKeysRenamed(links, rename),
    disk: withKeysRenamed(disk, rename),
  };
  return { ...rest, ...defined(tables) } as T;
}

function renamedCall({ input, place, facts, ...call }: TraceCall, rename: Rename): TraceCall {
  const tables = Object.entries<Record<string, unknown>>(renamed(facts ?? {}, rename));
  return defined({
    ...call,
    input: renamed(input, rename),
    place: place && renamedPlace(place, rename),
    facts: facts && Object.fromEntries(tables.map(([fact, table]) => [fact, withKeysRenamed(table, rename)])),
  });
}
