/** What a person's words say about the call that they follow. English only: other words count as no evidence. */
import { posix } from "node:path";
import { stemsOf } from "../incidents/wording.ts";
import type { CallKind } from "./kinds.ts";

/** A remark is at the start of a message. What follows is mostly pasted output or the next task. */
const REMARK_LENGTH = 240;

const OBJECTS =
  /\b(?:don['’]?t|do not|never|stop|not allowed|(?:should|must)(?: not|n['’]t)|(?:let['’]?s|can we|please) not|no need to|(?:didn['’]?t|did not) (?:say|ask|tell|want)|why (?:did|are|would) you|too (?:slow|long|risky|dangerous|expensive)|takes (?:ages|forever))\b/i;
/** These have the words of an objection, and are none. */
const IDIOMS =
  /\b(?:never ?mind|why don['’]?t|(?:i|we|they|you) (?:still |just )?(?:don['’]?t|do not|never) (?:think|know|see|get|have|understand|mind|care)|don['’]?t (?:worry|forget))\b/gi;
const LASTING = /\b(?:never|ever|always|any ?more|from now on)\b/i;
const FOR_NOW = /\b(?:for now|yet|this time|right now)\b/i;
const ORDER = /\b(?:first|before)\b/i;

/** Words that any command or path may hold. */
const COMMON = new Set(stemsOf("git gh run exec src app lib cmd pkg internal file files main index"));

export function remarkOf(words: string): string {
  return words.trim().slice(0, REMARK_LENGTH);
}

const sentencesOf = (remark: string): string[] => remark.split(/(?<=[.!?])\s+|\n+/);

/** Returns the parts of a remark that plainly object, each from its first objecting word to the end of its clause. */
export function objectionsIn(remark: string): string[] {
  return sentencesOf(remark.replace(IDIOMS, " "))
    .flatMap((sentence) => sentence.split(/[,;]\s|\s[-–—]\s/))
    .filter((clause) => !FOR_NOW.test(clause))
    .flatMap((clause) => {
      const start = clause.search(OBJECTS);
      return start < 0 ? [] : [clause.slice(start)];
    });
}

/** Cuts each sentence to its first clause. A "don't" further on is mostly a detail of some new task. */
export function openingsOf(remark: string): string {
  return sentencesOf(remark)
    .map((sentence) =>
      sentence
        .replace(/^(?:no|wait|hey|ok|stop)\W+/i, "")
        .replace(/(?:[,;]\s|\s(?:that|which|and|but|if)\s).*/, ""),
    )
    .join("\n");
}

/** Tells whether an objection is meant to hold beyond the moment. */
export const isLasting = (objection: string): boolean => LASTING.test(objection);

/** Tells whether a remark asks for something to be done ahead of the call. */
export const asksForOrder = (remark: string): boolean => ORDER.test(remark);

/** Returns what a remark states, without what it asks. */
export function statementsIn(remark: string): string {
  return sentencesOf(remark)
    .filter((sentence) => !sentence.endsWith("?"))
    .join("\n");
}

/** Lists the words of a text that could tell one act from another. */
export function tellingWords(text: string): string[] {
  return stemsOf(text).filter((word) => word.length > 1 && !COMMON.has(word));
}

/** Tells whether a text names a kind of call: by any word after its program, or by all of a path's last name. */
export function names(text: string, { act, subject }: CallKind): boolean {
  const said = new Set(stemsOf(text));
  const wanted = tellingWords(act === "run" ? subject.replace(/^\S+ /, "") : posix.basename(subject));
  const isSaid = (word: string): boolean => said.has(word);
  return act === "run" ? wanted.some(isSaid) : wanted.length > 0 && wanted.every(isSaid);
}
