/** Reads the "If you must, ask first" that may follow a ban, and that turns it into a question. */
import type { Statement } from "./statements.ts";

const ASK_FIRST = /^(?:always )?ask(?: me| the user| for (?:permission|approval))? first[.!]?$/i;
const IF_THEN_ASK =
  /(?:^|[;,] (?:but )?)if ([^,]{1,80}), (?:\w+ly |first |stop and )*(?:ask\b|(?:get|wait for) [\w' ]{0,30}(?:permission|approval|consent))(.*)/i;
/** "Ask the user to run it" leaves the act to someone else. */
const HANDS_OVER = /^ (?:[\w-]+ ){1,3}to (?!confirm|approve|agree)/i;
const NEED = /\b(?:must|needs?|needed|have to|necessary|required|unavoidable)\b/gi;
const FILLER = /^(?:you|it|its|s|that|this|one|is|are|seems|an?|the|to|do|so|run|use|think|believe|\w+ly)$/i;
const FORBIDS = /^(?:never|do not|don['’]t|avoid)\b/i;

/** Tells whether a person may allow what a statement forbids. A proviso that names nothing is about the last ban before it. */
export function hasProviso({ text, remarks }: Statement): boolean {
  const banned = wordsOf(text);
  return remarks.some((remark, at) => {
    const needed = neededIn(remark);
    if (needed?.length === 0) return !remarks.slice(0, at).some((each) => FORBIDS.test(each));
    return needed?.every((word) => banned.some((each) => each.startsWith(word)));
  });
}

/** Returns the words that say what a proviso is about, or undefined for any other sentence. */
function neededIn(sentence: string): string[] | undefined {
  if (ASK_FIRST.test(sentence)) return [];
  const [, condition = "", whom = ""] = IF_THEN_ASK.exec(sentence) ?? [];
  const needed = condition.replace(NEED, "");
  if (needed === condition || HANDS_OVER.test(whom)) return undefined;
  return wordsOf(needed).filter((word) => !FILLER.test(word));
}

const wordsOf = (text: string): string[] => text.toLowerCase().match(/\w+/g) ?? [];
