/** The keys `adds` and `removes`: how a change alters the number of matches in a file. */
import type { Effect } from "../effects/effect.ts";
import { answerIn, tagOfPattern } from "../facts/facts.ts";
import { isOnePath, isSpeltOut, textAfter } from "../facts/file-text.ts";
import type { Scene } from "./match.ts";
import { MAYBE, NO, type Truth, truthOf } from "./truth.ts";

/** Tells whether the pattern has more matches after the change (`sign` is 1), or fewer (-1). */
export function matchChange(
  sign: 1 | -1,
  pattern: string,
  effect: Effect,
  { engines, inquiry, effects }: Scene,
): Truth {
  if (effect.kind !== "write" && effect.kind !== "delete") return effect.kind === "unknown" ? MAYBE : NO;
  const { kind, path, edits, content, replaces } = effect;
  if (kind === "delete" && sign > 0) return NO;
  if (!isSpeltOut(effect)) return MAYBE;
  const count = (text: string): number => engines.count(pattern, text);
  // What the call itself shows: the text that it puts in, less the text that it takes out.
  const shown = (): number =>
    (edits ?? [{ old: "", new: content?.text ?? "" }]).reduce(
      (sum, edit) => sum + count(edit.new) - count(edit.old),
      0,
    );
  const isWhole = kind === "delete" || replaces === true;
  if (isWhole && sign > 0 && shown() === 0) return NO;
  if (!isOnePath(effect)) return MAYBE;

  const measure = (before: string): number => {
    const after = textAfter(before, effect);
    return after === undefined ? shown() : count(after) - count(before);
  };
  const position = effects.indexOf(effect);
  const subject = `${path} ${position} ${tagOfPattern(pattern)}`;
  const need = { fact: "change", subject, path, measure } as const;
  const answer = inquiry.get(need);
  if (answer !== undefined)
    return truthOf(sign * (typeof answer === "number" ? answer : measure(answer.before)) > 0);
  // Where nobody can read the file, as in a replay, an edit is judged by its own text.
  return isWhole || answerIn(inquiry.used, need) !== null ? MAYBE : truthOf(sign * shown() > 0);
}
