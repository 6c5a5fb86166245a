/** What an instruction names after its verb: commands, paths or code, and whether it says more than that. */
import { grammarOf } from "../../effects/programs/catalog.ts";
import { VERBS } from "../../effects/programs/habits.ts";

/**
 * `plain`: it holds always. `consent`: unless a person agrees. `placed`: in some of the files, which a drafter can list.
 * `qualified`: in cases that take judgement to tell.
 */
export type Strictness = "plain" | "consent" | "placed" | "qualified";

const LEADING =
  /^(?:(?:the|a|an|any|anything|everything|raw|bare|plain|direct|generated|files?|code|commands?|contents?|in|into|to|under|inside|within|of|from|like|such as|with)\s+)*/i;
const BETWEEN =
  /^(?:\s+(?:files?|folders?|director(?:y|ies)))?(?:,?\s+(?:(?:and )?then|followed by|or|and|nor)\s+|,\s+|\s*\/\s*(?=`))/i;
const HARMLESS =
  /^(?:\s+(?:directly|manually|locally|yourself|ever|here|anywhere|at all|by hand|files?|folders?|director(?:y|ies)|commands?|flags?|options?|branch|statements?|comments?|calls?|types?|under any circumstances|in (?:this|the) (?:repo|repository|project|codebase))\b)*/i;
/** After a comma or a colon, only a reason or a remedy ends a prohibition. Anything else may go on with it. */
const ENDS =
  /^(?:[.!]*$|\s*[;(—–]|\s+-+\s|,?\s+(?:because|since|as (?:it|they|this|these)|so)\b|[,:]\s+(?:(?:just |simply )?(?:use|run)|prefer|it|they|th(?:is|at|ese)|even|always|instead|ever|not|never)\b)/i;
const CONSENT =
  /^,?\s*\(?(?:unless|without|until)\b[^,;]{0,50}?\b(?:ask\w*|request\w*|told|tells?|instruct\w*|approv\w*|permission|consent|confirm\w*)\b(?! for)/i;
const EXCEPTION = /\b(?:unless|except|if|when|without|but|only for|other than|apart from)\b/i;
/** The "if" of "the build fails if both exist" belongs to the reason, and excuses nothing. */
const CONSEQUENCE = /\b(?:fail|break|crash|hang)s? (?:if|when|without)\b/gi;
/** Brackets most often hold a reason. These say which uses are meant. */
const NARROWS =
  /^\s*\((?:(?:the|its) )?(?:full|whole|entire|all|bare|alone|unfiltered|\w+ mode|no (?:arg|flag|filter|path|file|option)\w*|in|on|for|with|against|from|during|outside)\b/i;
const PLACE = /^ in (?:tests|test files|(?:production|library|non-test|application) code|`[\w.*/-]+\/\**`)/i;
/** A name with any other ending, such as `process.env`, is code. */
const FILE =
  /\.(?:[cm]?[jt]sx?|jsonc?|ya?ml|toml|lockb?|md|txt|py|go|mod|sum|rs|rb|java|kt|cs|php|sh|sql|xml|html|s?css|ini|cfg|proto|tf|db|pem|key|log|snap|gradle)$/;
const USUAL_FOLDER = /^(?:node_modules|vendor|dist|third_party)$/;

/** Programs whose names are also everyday words, and so count only in backticks. */
const ALSO_ENGLISH = new Set(
  `make find time test script go watch command env sort cut head tail touch less more type exec install patch file date
  split join paste link open source repeat screen parallel nice arch tree comm diff strings truncate node python ruby
  swift php perl bundle hatch just service`.split(/\s+/),
);
/** Words with which a sentence goes on after a program's name. */
const NO_SUBCOMMAND = new Set(
  `or and nor but so then as because since if unless when whenever while until once before after prior during first again
  in into on onto at to for from by with without within inside outside through via over under across against back ahead
  beyond instead except only directly manually locally yourself ever always here there anywhere everywhere the a an any
  each every your command commands`.split(/\s+/),
);

export const isProgram = (word: string): boolean => grammarOf(word) !== undefined;

export const isPath = (text: string): boolean =>
  /^[\w.*~@/-]+$/.test(text) &&
  !text.includes("..") &&
  (/\/|^[.*]/.test(text) || isFile(text) || USUAL_FOLDER.test(text));

const isFile = (path: string): boolean => FILE.test(path);

/** Tells whether a word is a program wherever it stands, and not also English or a keyword. */
export const isPlainlyProgram = (word: string): boolean => isProgram(word) && !ALSO_ENGLISH.has(word);

/** Reads one object from the start of a text: in backticks, or a bare path, flag or known command. */
function objectAt(text: string): { object: string; length: number } | undefined {
  const span = /^`([^`]+)`/.exec(text);
  if (span?.[1]) return { object: span[1].trim(), length: span[0].length };
  const [first = "", ...rest] = /^[\w.*~@/ -]*[\w*/]/.exec(text)?.[0].split(" ") ?? [];
  const words = [first];
  for (const word of isProgram(first) ? rest : []) {
    const wantsWord = grammarOf(words.join(" "))?.operands.includes("subcommand") === true;
    // The tables do not list every subcommand's own, as in `npm cache clean`.
    const isAct = words.length === 2 && (VERBS.test(word) || /^(?:clean|clear|fix)$/.test(word));
    if (!(wantsWord && /^[a-z]+$/.test(word) && !NO_SUBCOMMAND.has(word)) && !isAct && !/^--?\w/.test(word))
      break;
    words.push(word);
  }
  const isBarePath = isPath(first) && (!/\w\/\w/.test(first) || /[/*]$/.test(first) || isFile(first));
  if (words.length === 1 && !isPlainlyProgram(first) && !/^--\w/.test(first) && !isBarePath) return undefined;
  const object = words.join(" ");
  return { object, length: object.length };
}

/** Reads the list of objects with which a text begins, and returns the rest of the text. */
export function objectsIn(text: string): { objects: string[]; rest: string } {
  const objects: string[] = [];
  let rest = text;
  for (let ahead = text; ;) {
    const start = ahead.replace(LEADING, "");
    const found = objectAt(start);
    if (!found) return { objects, rest };
    objects.push(found.object);
    rest = start.slice(found.length);
    ahead = rest.replace(BETWEEN, "");
    if (ahead === rest) return { objects, rest };
  }
}

/** Tells how far a prohibition reaches, by what follows its objects. */
export function reachOf(rest: string): Strictness {
  const tail = rest.replace(HARMLESS, "");
  if (CONSENT.test(tail)) return "consent";
  const end = tail.replace(PLACE, "").replace(HARMLESS, "");
  if (!ENDS.test(end) || NARROWS.test(end) || EXCEPTION.test(end.replace(CONSEQUENCE, "")))
    return "qualified";
  return end === tail ? "plain" : "placed";
}
