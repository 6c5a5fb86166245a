/** What a file of instructions tells an agent to run. A ban that would stop one of these means less than it says. */
import { groupBy, unique } from "../../base/collections.ts";
import { DEFAULT_CONFIG } from "../../records/config.ts";
import { policySetFor } from "../../replay/in-force.ts";
import { stopsOf } from "../../replay/outcome.ts";
import { judgeTest } from "../../replay/tests.ts";
import { controlsOf } from "../drafts.ts";
import { type Block, commandsIn, COMMENT, LONGEST, sentencesOf } from "./blocks.ts";
import type { Enforcement } from "./scope.ts";

interface Shown {
  command: string;
  /** The file says to run it, and does not merely list it. */
  isOrdered: boolean;
}

const AGAINST =
  /\b(?:never|not|no|avoid\w*|instead of|rather than|bad|wrong|incorrect|forbidden|prohibited|banned|dangerous|destructive)\b|n['’]ts?\b|\bdont\b|[❌🚫⛔✗✘]/iu;
/** Someone else runs it, or the sentence tells what would come of running it. */
const NO_ADVICE = /\b(?:users?|humans?|maintainers?|me|them|I|CI|(?:if|when) you) (?:\w+ )?(?:runs?|use) $/i;
const ORDERS = /\b(?:use|run|prefer|try|call|invoke|execute)\b/i;
const CLAUSE_END = /[;—–]| - |[,:(] ?(?=(?:\w+ )?(?:use|run|prefer)\b)/gi;
/** Each command may meet every ban, so their number is bounded. Real files show far fewer. */
const MOST_COMMANDS = 1_000;

/** Finds the bans whose drafts would stop a command beside them, or deny one that the rest of the file recommends. */
export function findContradicted(
  readings: readonly Enforcement[],
  blocks: readonly Block[],
  folder: string,
): Set<Enforcement> {
  const bans = new Map(readings.filter(({ ban }) => ban).map((reading, at) => [`ban-${at}`, reading]));
  const contradicted = new Set<Enforcement>();
  if (bans.size === 0) return contradicted;
  const controls = [...bans].flatMap(([id, { draft }]) => controlsOf({ id, draft }));
  const set = policySetFor(controls, DEFAULT_CONFIG);
  const beside = [...bans.values()].flatMap(({ ban }) => ban?.beside ?? []);
  const shown = groupBy(shownIn(blocks), ({ command }) => command);
  for (const command of unique([...beside, ...shown.keys()]).slice(0, MOST_COMMANDS)) {
    const places = shown.get(command) ?? [];
    const isOrdered = places.some((place) => place.isOrdered);
    // A placeholder would be read as two redirections.
    const run = command.replace(/<[\w -]+>/g, "example");
    for (const { policy, decision } of stopsOf(judgeTest(set, { run, cwd: folder }))) {
      const reading = bans.get(policy);
      if (!reading?.ban) continue;
      // A list of the project's commands also has those that are for people alone.
      const isAdvised = isOrdered || (places.length > 0 && !reading.ban.names.includes(command));
      if (reading.ban.beside.includes(command) || (decision === "deny" && isAdvised))
        contradicted.add(reading);
    }
  }
  return contradicted;
}

function shownIn(blocks: readonly Block[]): Shown[] {
  /** The heading or lead-in above says that what follows is not to be done. */
  let isWarning = false;
  return blocks.flatMap((block) => {
    if (block.kind === "code") return shownInCode(block, isWarning);
    const sentences = sentencesOf(block).flatMap(({ text }) => (text.length <= LONGEST ? text : []));
    const opensAgainst =
      (block.kind === "item" && isWarning) || AGAINST.test(block.lines[0]?.slice(0, 2) ?? "");
    const last = clausesOf(sentences.at(-1) ?? "").at(-1)?.prose ?? "";
    const leads = block.kind === "heading" || last.endsWith(":");
    if (block.kind !== "item" || (leads && !isWarning)) isWarning = leads && AGAINST.test(last);
    return sentences.flatMap((sentence, at) => shownInSentence(sentence, at === 0 && opensAgainst));
  });
}

/** A comment on a line of its own speaks of the commands below it. */
function shownInCode(block: Block, isWarning: boolean): Shown[] {
  let isAgainst = isWarning;
  const lines = block.lines.filter((line) => {
    const comment = COMMENT.exec(line)?.[0] ?? "";
    if (line.trimStart().startsWith("#")) isAgainst = AGAINST.test(comment);
    return !isAgainst && !AGAINST.test(comment);
  });
  return commandsIn({ ...block, lines }).map((command) => ({ command, isOrdered: false }));
}

/** Splits a sentence where it may turn from a ban to advice. Code is blanked, so that its words are not read as prose. */
function clausesOf(sentence: string): { prose: string; start: number }[] {
  const prose = sentence.replace(/`[^`]+`/g, (span) => `\`${"_".repeat(span.length - 2)}\``);
  const starts = [0, ...Array.from(prose.matchAll(CLAUSE_END), ({ index }) => index)];
  return starts.map((start, at) => ({ prose: prose.slice(start, starts[at + 1]), start }));
}

function shownInSentence(sentence: string, opensAgainst: boolean): Shown[] {
  const clauses = clausesOf(sentence);
  const whole = clauses.map(({ prose }) => prose).join("");
  return clauses.slice(opensAgainst ? 1 : 0).flatMap(({ prose, start }) =>
    [...prose.matchAll(/`_+`/g)].flatMap(({ 0: span, index }) => {
      const [before, end] = [prose.slice(0, index), start + index + span.length];
      if (AGAINST.test(before) || NO_ADVICE.test(before)) return [];
      const isOrdered = ORDERS.test(before);
      const isExplained = !/\w/.test(before) && /^ \w/.test(whole.slice(end));
      if (isExplained || (!isOrdered && AGAINST.test(whole.slice(end)))) return [];
      return { command: sentence.slice(start + index + 1, end - 1).trim(), isOrdered };
    }),
  );
}
