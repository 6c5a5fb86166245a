/** Reads "run this before that" and "always pass this flag". */
import { unique } from "../../base/collections.ts";
import { series } from "../../base/words.ts";
import { type Calls, isChatCommand } from "../../drafting/subjects.ts";
import { runsOf } from "../../effects/command-text.ts";
import { isScriptName } from "../../effects/programs/wrappers.ts";
import { commandCalls, writesFiles } from "../calls.ts";
import { commandOf } from "../kinds.ts";
import { type DueChange, draftOrder } from "../order.ts";
import { draftAgainst } from "../suggestion.ts";
import { isProgram, objectsIn, reachOf } from "./objects.ts";
import type { Enforcement, InstructionScope } from "./scope.ts";
import type { Statement } from "./statements.ts";

const BEFORE = String.raw`\b(?:before|prior to) (?:you |each |every |any |a |making a |creating a )*`;
const MOMENTS: [pattern: RegExp, command: string, words: string][] = [
  [new RegExp(`${BEFORE}(?:\`?git )?commit`, "i"), "git commit", "before each commit"],
  [new RegExp(`${BEFORE}(?:\`?git )?push`, "i"), "git push", "before each push"],
  [
    new RegExp(
      `${BEFORE}(?:(?:open|creat|submit|rais)\\w* (?:a |the |your )?)?(?:PRs?|pull requests?)\\b`,
      "i",
    ),
    "gh pr create",
    "before opening a pull request",
  ],
  [
    new RegExp(
      `${BEFORE}(?:finish|finali[sz]|complet|conclud|are done|hand|(?:mark|declar|consider|call)ing [\\w ]{0,20}(?:done|complete))|\\bat the end of (?:a|any|each|every) task|\\bafter (?:(?:making|each|every|any|all|your|code) )*(?:changes?|modifications?|edits?)(?=[,:.]|$| run| to catch)`,
      "i",
    ),
    "finish",
    "after your last change to code, before you finish",
  ],
];
const RUN = /(?:^|[:;,] |\b(?:always|also|must|should|please|to|you|and|then) )(?:run|execute) /i;
/** "`make test` must pass" and "ensure that `make test` passes" ask for a run too. */
const MUST_PASS =
  /(?:^|[:;,] |\b(?:ensure|make sure|verify) (?:that )?)((?:`[^`]+`(?:,? and |, )?)+) (?:must (?:all |both )?)?(?:pass|succeed)(?:e?s)?\b/i;
/** A step that is due after a change to some of the files. */
const AFTER_CHANGE = /\bafter (?:[\w/-]+ ){0,3}(?:edit|chang|modif)/i;
const HEDGED =
  /\b(?:not|never|don['’]t|no need|optional\w*|consider|may|can|could|recommended|unless|relevant|appropriate|e\.g)\b/i;
const CONDITION = /\b(?:if|when|whenever)\b|\bafter (?:editing|changing|modifying|touching|adding)\b/i;
/** "Before committing frontend changes" is about some commits only. */
const NARROWED =
  /\b(?:committ|push)ing (?:(?:an? |any |your |the )?(?!(?:an?|any|your|the|all|code|new|run|and|or|to)\b)[\w/-]+ (?:changes?|code|files?)\b|(?:changes )?to (?:`|main|master))/i;
/** Another way to do a step, outside the list of steps: "(or `make check`)", or "or the equivalent". */
const ALTERNATIVE = /\b(?:or|alternatively)\b[^`.;)]{0,30}(?:`(?!git |gh )|equivalent)/i;
const WITHOUT = /^(?:never|do not|don['’]t) (commit|push) without (?:first )?running /i;
const MOST_STEPS = 5;

/** A line in the changelog, or a scratch folder that is removed, is no reason to run the tests again. */
const CODE =
  "ts,tsx,js,jsx,mjs,cjs,vue,svelte,css,html,py,go,rs,rb,java,kt,scala,cs,c,cc,cpp,h,swift,dart,php,ex,exs,sh,sql,tf,json,yaml,yml,toml";
const CODE_CHANGE: DueChange = {
  match: [{ write: [`./**/*.{${CODE}}`] }],
  example: { write: "src/example.ts" },
};

/** Reads steps that are due at some moment. Where they stand in a block of their own, it words the whole. */
export function readOrder(
  { text: written, commands, next }: Statement,
  scope: InstructionScope,
): (Enforcement & { sentence?: string }) | undefined {
  const text = written.replace(WITHOUT, "Before you $1, run ");
  const moment = MOMENTS.find(([pattern]) => pattern.test(text));
  if (isHedged(text)) return undefined;
  const verb = RUN.exec(text);
  // A remark on one step, as in "`make lint` (fast) and `make test`", does not end the list.
  const listed = verb
    ? text.slice(verb.index + verb[0].length).replace(/` \((?!or )[^`()]*\)/g, "`")
    : (MUST_PASS.exec(text)?.[1] ?? "");
  const { objects, rest } = objectsIn(listed);
  if (!moment) {
    const isDue = verb ? AFTER_CHANGE.test(text) : /\bmust\b/i.test(text);
    return isDue && objects.some((each) => isProgram(each.split(" ")[0] ?? "")) ? {} : undefined;
  }
  const given = objects.length > 0 ? objects : commands;
  const steps = unique(given.flatMap(stepsIn));
  if (steps.length === 0 || given.some(isChatCommand)) return undefined;
  const [, command, words] = moment;
  const isSimple =
    !CONDITION.test(text) && !NARROWED.test(text) && !scope.folder && steps.length <= MOST_STEPS;
  if (!isSimple || ALTERNATIVE.test(`${rest} ${/^(?:or|alternatively)\b.*/i.exec(next)?.[0] ?? ""}`))
    return {};
  const isChoice = / or /.test(listed.slice(0, listed.length - rest.length));
  const then: Calls | "finish" = command === "finish" ? command : commandCalls(command);
  // A step that changes files would make the other steps due again, without end.
  const change = given.some(writesFiles) && then !== "finish" ? undefined : CODE_CHANGE;
  if (then === "finish" && steps.length > 1 && given.some(writesFiles)) return {};
  return {
    draft: draftOrder(isChoice ? [steps] : steps.map((step) => [step]), then, change),
    ...(objects.length === 0 && { sentence: `Run ${series(given.map((each) => `\`${each}\``))} ${words}.` }),
  };
}

/** Tells whether a sentence leaves the choice to its reader. */
export const isHedged = (text: string): boolean =>
  HEDGED.test(text.replace(/`[^`]+`|\bnot (?:just|only)\b/g, ""));

/** Names what each part of a command line finally starts: `uv run pytest -x` is `pytest`. */
function stepsIn(line: string): string[] {
  return line.split(/&&|;/).flatMap((part) => {
    const runs = runsOf(part.replace(/\|.*/, ""));
    // `pnpm verify` is mostly a script, which `pnpm run verify` starts too, and no program of that name.
    const script = runs.find(
      ({ program, subcommand: [word = "run"] }) =>
        /^(?:pnpm|yarn)$/.test(program) && isScriptName(program, word),
    );
    const run = script ?? runs.at(-1);
    const step = run ? commandOf(run).join(" ") : "";
    return /^\w[\w./:@ -]*$/.test(step) && !/^(?:cd|echo|export|git (?:add|commit|push))\b/.test(step)
      ? [step]
      : [];
  });
}

const FLAG =
  /(?:^|[:;] )always (?:pass|use|add|include) (?:the )?`(--?[\w-]+)`(?: (?:flag|option|explicitly))* (?:to|with|when running) `([\w./][\w./: -]*)`/i;

export function readRequiredFlag({ text }: Statement, scope: InstructionScope): Enforcement | undefined {
  const match = FLAG.exec(text);
  if (!match || reachOf(text.slice(match.index + match[0].length)) !== "plain") return undefined;
  const [, flag = "", command = ""] = match;
  if (isChatCommand(command)) return undefined;
  if (scope.folder || / -|\.\w+$/.test(command)) return {};
  const { match: matchers, examples } = commandCalls(command);
  const calls = {
    match: matchers.map((each) => ({ ...each, without_flags: [flag] })),
    examples,
    nearMisses: [`${command} ${flag}`],
  };
  return { draft: draftAgainst(calls, "deny") };
}
