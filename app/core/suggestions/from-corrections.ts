/** Finds the corrections that a person keeps making, among the many that are changes of mind. */
import { groupBy, unique } from "../base/collections.ts";
import { series } from "../base/words.ts";
import { callsOfKind, commandCalls } from "./calls.ts";
import { type CallKind, doingOf, isAboutContent, nameOfKind, SESSIONS_FOR_HINT } from "./kinds.ts";
import { draftOrder } from "./order.ts";
import { isLasting, names, objectionsIn, statementsIn, tellingWords } from "./remarks.ts";
import type { NotedCorrection, SessionNotes } from "./session-notes.ts";
import { anyOfCalls, draftAgainst, type Quote, type Suggestion, suggestionId } from "./suggestion.ts";

/** One correction, taken to be about one of its call's kinds. */
interface Reading {
  correction: NotedCorrection;
  kind: CallKind;
  /** The step that was asked for first, if that is what the correction is taken to mean. */
  first?: { word: string; command: string };
}

interface Theme {
  key: string;
  readings: Reading[];
  /** In how many sessions the person's words bear it out. */
  said: number;
  /** In how many other sessions such a call ran. */
  uncorrected: number;
  occasional?: true;
}

/** Once is a change of mind. */
const REPEATED = 2;

const sessionsOf = (readings: readonly Reading[]): number =>
  new Set(readings.map(({ correction }) => correction.session)).size;

/** Of the sessions with such a call, those in which it was corrected. */
const shareOf = ({ readings, uncorrected }: Theme): number =>
  sessionsOf(readings) / (sessionsOf(readings) + uncorrected);

/** Makes a suggestion of each recurring correction. A correction counts towards one only: the best attested. */
export function suggestFromCorrections(notes: readonly SessionNotes[]): Suggestion[] {
  const all = notes.flatMap(({ corrections }) => corrections).sort((a, b) => b.time - a.time);
  let open = [...new Map(all.map((each) => [each.identity, each])).values()].flatMap(readingsOf);
  const suggestions: Suggestion[] = [];
  for (;;) {
    const [best] = [...groupBy(open, keyOf)]
      .flatMap(([key, readings]) => themeOf(key, readings, notes) ?? [])
      .sort(
        (a, b) => Number(!b.occasional) - Number(!a.occasional) || b.said - a.said || shareOf(b) - shareOf(a),
      );
    if (!best) return suggestions;
    suggestions.push(suggestionOf(best));
    const taken = new Set(best.readings.map(({ correction }) => correction));
    open = open.filter((reading) => !taken.has(reading.correction) && keyOf(reading) !== best.key);
  }
}

function readingsOf(correction: NotedCorrection): Reading[] {
  const { kinds, first } = correction;
  const steps = first.filter(({ command }) => !kinds.some(({ subject }) => subject === command));
  if (steps.length === 0) return kinds.map((kind) => ({ correction, kind }));
  return kinds
    .filter(({ act }) => act === "run")
    .flatMap((kind) => steps.map((step) => ({ correction, kind, first: step })));
}

const keyOf = ({ kind, first }: Reading): string => (first ? `${kind.key} after ${first.word}` : kind.key);

/** Accepts a group of corrections if the person's words bear it out, or if they stop such calls as often as not. */
function themeOf(key: string, group: Reading[], notes: readonly SessionNotes[]): Theme | undefined {
  const readings = group.filter((each) => each.correction.how !== "interrupted" || mayHaveCaused(each));
  const [{ kind, first } = {}] = readings;
  if (!kind) return undefined;
  const sessions = sessionsOf(readings);
  if (sessions < REPEATED && !readings.some(bansForGood)) return undefined;
  const corrected = new Set(readings.map(({ correction }) => correction.session));
  const meant = kindsMeant(readings).map(nameOfKind);
  const others = notes.filter(
    ({ session, ran }) => !corrected.has(session) && meant.some((name) => ran.has(name)),
  );
  const uncorrected = unique(others.map(({ session }) => session)).length;
  const said = first ? sessions : sessionsOf(borneOut(readings));
  const isHabit = isAboutContent(kind) ? uncorrected === 0 && sessions > REPEATED : uncorrected <= sessions;
  const theme = { key, readings, said, uncorrected };
  if (said >= REPEATED || isHabit || readings.some(bansForGood)) return theme;
  // The hook has told the person that a rule could do this, so they must be able to find it.
  const refusals = readings.filter(({ correction }) => correction.how === "refused");
  const isHinted = !isAboutContent(kind) && sessionsOf(refusals) >= SESSIONS_FOR_HINT;
  return isHinted ? { ...theme, occasional: true } : undefined;
}

const objects = ({ correction }: Reading): boolean => objectionsIn(correction.words ?? "").length > 0;

/** A person mostly interrupts to say something, whatever is running. Only a command takes long enough to be the cause. */
function mayHaveCaused(reading: Reading): boolean {
  const { correction, kind } = reading;
  return (
    names(correction.words ?? "", kind) ||
    (kind.act === "run" && correction.kinds.length === 1) ||
    objects(reading)
  );
}

function bansForGood({ correction, kind }: Reading): boolean {
  return objectionsIn(correction.words ?? "").some((each) => isLasting(each) && names(each, kind));
}

/** Returns the corrections whose words are about the act: they object to it, name it, or repeat another session's. */
function borneOut(readings: readonly Reading[]): Reading[] {
  const naming = readings.filter(({ correction, kind }) => names(statementsIn(correction.words ?? ""), kind));
  const objecting = readings.filter(objects);
  if (readings.some(({ kind }) => isAboutContent(kind))) {
    return naming.length > 0 && objecting.length > 0 ? [...naming, ...objecting] : [];
  }
  const echoing = readings.filter((a) => readings.some((b) => echoes(a.correction, b.correction)));
  return [...objecting, ...(objecting.length > 0 ? naming : []), ...echoing];
}

function echoes(a: NotedCorrection, b: NotedCorrection): boolean {
  if (a.session === b.session) return false;
  const [ours = [], theirs = []] = [a, b].map(({ words = "" }) => tellingWords(words));
  const shared = ours.filter((word) => theirs.includes(word)).length;
  return shared >= 2 && shared * 2 >= Math.min(ours.length, theirs.length);
}

function suggestionOf(theme: Theme): Suggestion {
  const { key, readings, uncorrected, occasional } = theme;
  const quotes = quotesOf(readings);
  const isOrder = readings.some(({ first }) => first);
  return {
    id: suggestionId("corrections", key),
    source: "corrections",
    ...(isOrder ? orderOf(theme) : banOf(theme)),
    where: quotes[0]?.where ?? "",
    sessions: quotes.length,
    enforceable: true,
    coveredBy: [],
    quotes,
    ...(!isOrder && { uncorrected }),
    ...(occasional && { occasional }),
  };
}

/** Of a family of scripts, keeps those that were corrected twice or in plain words, if any was. */
function kindsMeant(readings: readonly Reading[]): CallKind[] {
  const members = [...groupBy(readings, ({ kind }) => kind.subject)].sort(([a], [b]) => (a < b ? -1 : 1));
  const firm = members.filter(([, own]) => sessionsOf(own) >= REPEATED || own.some(objects));
  return (firm.length > 0 ? firm : members).map(([, own]) => (own[0] as Reading).kind);
}

const inCode = (texts: readonly string[]): string =>
  series(
    texts.map((text) => `\`${text}\``),
    "or",
  );

/** Only what the person never let run is denied. One call may be wider than what they meant, so it is asked about. */
function banOf({ readings, uncorrected }: Theme): Pick<Suggestion, "sentence" | "draft"> {
  const kinds = kindsMeant(readings);
  const doing = series(
    kinds.map((kind, index) => (index === 0 ? doingOf(kind) : `\`${kind.subject}\``)),
    "or",
  );
  const isBanned = uncorrected === 0 && sessionsOf(readings) >= REPEATED && readings.some(objects);
  return {
    sentence: isBanned ? `Avoid ${doing}.` : `Ask before ${doing}.`,
    draft: draftAgainst(anyOfCalls(kinds.flatMap(callsOfKind)), isBanned ? "deny" : "ask"),
  };
}

function orderOf({ readings }: Theme): Pick<Suggestion, "sentence" | "draft"> {
  const steps = unique(readings.flatMap(({ first }) => first?.command ?? [])).sort();
  const then = kindsMeant(readings).map(({ subject }) => subject);
  return {
    sentence: `Run ${inCode(steps)} before ${inCode(then)}.`,
    draft: draftOrder([steps], anyOfCalls(then.map(commandCalls))),
  };
}

function quotesOf(readings: readonly Reading[]): Quote[] {
  return [...groupBy(readings, ({ correction }) => correction.session).values()].map((own) => {
    const { where, how, call, words } = ((own.find(objects) ?? own[0]) as Reading).correction;
    return { where, how, call, words };
  });
}
