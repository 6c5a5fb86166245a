/** What a person asks of thymus from GitHub's pages: by the issue form, a comment or a button. */
import { didYouMean } from "../base/suggest.ts";
import type { Day } from "../base/time.ts";
import { excerpt, series } from "../base/words.ts";
import { type Account, parseApprovalComment } from "../gate/pull-request.ts";
import type { Stage } from "../records/fields.ts";

/** Plain JSON, so that it can wait in a queue. */
export interface WebRequest {
  /** The same for every delivery of one form, comment or click. */
  id: string;
  sender: Account;
  /** The issue or pull request on which it was made, and is answered. */
  thread: { number: number; isPullRequest: boolean };
  wish: Wish;
}

export type Wish = RolloutWish | PauseWish | RecordWish | HelpWish;

export interface RolloutWish {
  verb: "rollback" | "promote";
  /** As typed. Left out, it is the control that the thread is about. */
  control?: string | undefined;
  to?: Stage | undefined;
  /** For a button: the commit whose check it was on. */
  head?: string | undefined;
}

export interface PauseWish {
  verb: "pause";
  /** `CONTROL` or `CONTROL/RULE`, as typed. */
  target: string;
  /** Such as `4h`. */
  length?: string | undefined;
  reason: string;
}

export interface RecordWish {
  verb: "record";
  /** As it stood at the moment of asking. */
  issue: { body: string; reporter: Account | undefined; filed: Day };
}

export interface HelpWish {
  verb: "help";
  /** What was wrong with the comment. */
  mistake?: string;
}

const VERBS = ["pause", "rollback", "promote", "record", "help"];

/** The gate reads these itself. */
const GATE_VERBS = ["approve", "check"];

const STAGES: Record<RolloutWish["verb"], Stage[]> = {
  rollback: ["canary", "shadow", "disabled"],
  promote: ["shadow", "canary", "enforced"],
};

/** Reads the command that opens a comment, so that quoting one asks nothing. Later lines are the person's own notes. */
export function parseCommand(
  body: string,
): RolloutWish | PauseWish | HelpWish | { verb: "record" } | undefined {
  const [line = ""] = body.trim().split(/[\r\n]/, 1);
  // Copied from the help. It may be meant as a quotation, so it is answered and not obeyed.
  if (/^`\/thymus\b[^`]*`$/i.test(body.trim())) return { verb: "help", mistake: "Leave out the backticks." };
  const [name = "", typed = "help", ...words] = line.slice(0, 1_000).trim().split(/\s+/);
  const verb = typed.toLowerCase();
  if (!/^\/thymus[:,]?$/i.test(name)) return undefined;
  if (verb === "approve" && parseApprovalComment(body) === undefined) {
    const mistake =
      "That approves nothing. Approve with a review, or with the exact line that the check gives, where it gives one.";
    return { verb: "help", mistake };
  }
  if (GATE_VERBS.includes(verb)) return undefined;
  if (verb === "help" || verb === "record") return { verb };
  if (verb === "rollback" || verb === "promote") return parseRollout(verb, words);
  if (verb === "pause") return parsePause(words, body.trim().slice(line.length));
  const meant = didYouMean(verb, [...VERBS, ...GATE_VERBS], "");
  return { verb: "help", mistake: `There is no command "${excerpt(typed, 40)}". ${meant}`.trim() };
}

/** The reason is what follows `--reason`, or else the comment's later lines. */
function parsePause(typed: string[], notes: string): PauseWish | HelpWish {
  const words = typed.flatMap((word) =>
    word.replace(/^[—–](?=(for|reason)\b)/, "--").split(/(?<=^--(?:for|reason))=/),
  );
  const take = (option: string, most: number): string | undefined => {
    const at = words.indexOf(option);
    return at < 0
      ? undefined
      : words
          .splice(at, most + 1)
          .slice(1)
          .join(" ");
  };
  const length = take("--for", 1);
  const reason = (take("--reason", words.length) || notes)
    .trim()
    .slice(0, 1_000)
    .replace(/^["'“](.*)["'”]$/s, "$1")
    .trim();
  const [target, extra] = words;
  if (target !== undefined && !target.startsWith("-") && extra === undefined && reason !== "")
    return { verb: "pause", target: unquoted(target), length, reason };
  const mistake =
    "pause takes one policy or rule, and a reason: /thymus pause no-force-push/forced --for 4h --reason It stops every push.";
  return { verb: "help", mistake };
}

function unquoted(word: string): string {
  return word.replace(/^([`"'])(.+)\1$/, "$2");
}

function parseRollout(verb: RolloutWish["verb"], typed: string[]): RolloutWish | HelpWish {
  // A phone turns two hyphens into a dash.
  const words = typed.flatMap((word) => word.replace(/^[—–]to\b/, "--to").split(/(?<=^--to)=/));
  const at = words.indexOf("--to");
  const stage = at < 0 ? undefined : (words.splice(at, 2)[1] ?? "");
  const to = STAGES[verb].find((each) => each === stage?.toLowerCase());
  if (stage !== undefined && to === undefined) {
    return { verb: "help", mistake: `After --to, ${verb} takes ${series(STAGES[verb], "or")}.` };
  }
  const [control, extra] = words;
  if (extra !== undefined || control?.startsWith("-")) {
    const mistake = `${verb} takes one control, and "${excerpt(extra ?? control ?? "", 40)}" is not understood. Put a reason on the next line.`;
    return { verb: "help", mistake };
  }
  return { verb, control: control && unquoted(control), to };
}
