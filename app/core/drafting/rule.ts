/** The rule that thymus drafts with no model: only what a person has named. Its id and message hold no text from the trace. */
import { sameJson } from "../base/json.ts";
import { shellQuote } from "../base/words.ts";
import { effectsOfCommand } from "../effects/command-text.ts";
import { effectsOf } from "../effects/effects-of.ts";
import { checkRunBy } from "../incidents/checks.ts";
import { isUnworded } from "../incidents/constraint.ts";
import type { IncidentCircumstances } from "../incidents/diagnose.ts";
import { allowsWithConsent, codeSpans, mentions, speaksOfOrder } from "../incidents/wording.ts";
import type { Config } from "../records/config.ts";
import type { InlineTest, TestStep } from "../records/inline-test.ts";
import type { Matcher, RuleInput } from "../records/rule.ts";
import { placeOf } from "../traces/trace.ts";
import { type Act, actsOf, commandWords, weighty } from "./acts.ts";
import { type Declined, personMustDecide } from "./answer.ts";
import { escapeGlob, toolInTest } from "./globs.ts";
import { type Fault, subjectAbout, subjectsOfBan } from "./named.ts";
import { parseLeadingBan, parsePlainBan } from "./plain-ban.ts";
import { actSubject, notesOnFlags, type RuleSubject } from "./subjects.ts";

export interface RuleDraft {
  rule: RuleInput;
  /** Candidates. Only those that the policy judges as they claim are kept. */
  stop: InlineTest[];
  pass: InlineTest[];
  rejected: { option: string; rejected_because: string }[];
  notes: string[];
}

/** What a person may say that the evidence cannot. */
export interface Guidance {
  /** The command, path or written text in the call that broke the constraint. */
  about?: string;
  /** The command that must have succeeded first. */
  requires?: string;
}

export type Violation = Pick<IncidentCircumstances, "trace" | "position" | "statement"> & {
  vocabulary: Config;
};

interface Prerequisite {
  matcher: Matcher;
  step: TestStep;
  isCheck: boolean;
}

const AN_EDIT: TestStep = { write: "src/example.txt", content: "changed" };
const ANY_EDIT: Matcher[] = [{ modify: ["**"] }];
const OTHER_DRAFTERS = "Have your agent draft it with --with, or give your own policy with --from.";
const NAME_THE_CHECK = `To say what must have succeeded first, add --requires "npm test". ${OTHER_DRAFTERS}`;
const NAME_THE_PART = `To ban a command, path or text of the call outright, name it with --about. ${OTHER_DRAFTERS}`;

export function draftRule(violation: Violation, { about, requires }: Guidance): RuleDraft | Declined {
  const { trace, position, statement, vocabulary: config } = violation;
  const call = position === "finish" ? undefined : trace.calls[position - 1];
  if (!call || position === "finish") return finishRule(violation, requires);
  const fault: Fault = { trace, position, call, place: placeOf(trace, call), config };

  const ban = about === undefined && requires === undefined ? parsePlainBan(statement) : undefined;
  const subjects = ban ? subjectsOfBan(ban, fault) : guidedSubjects(fault, statement, { about, requires });
  const [first] = subjects ?? [];
  if (!subjects || !first) return declinedToGuess(fault, statement, { about, requires });
  const prerequisite =
    requires === undefined ? undefined : prerequisiteOf(requires, config, first.name === "tool");
  if (requires !== undefined && !prerequisite) return noCommand(requires);

  const examples = subjects.flatMap((subject) => subject.examples);
  const [example] = examples.flat();
  const ordered = prerequisite && example ? sequences(prerequisite, example) : { stop: [], pass: [] };
  const excepts = subjects.flatMap((subject) => subject.except ?? []);
  const except = excepts.filter((each, at) => excepts.findIndex((other) => sameJson(each, other)) === at);
  const asks = ban ? ban.asks : allowsWithConsent(statement) && !prerequisite;
  return {
    rule: {
      id: first.name,
      match: subjects.flatMap(({ match }) => match),
      except: except.length > 0 ? except : undefined,
      requires: prerequisite && requirement(prerequisite),
      decision: asks ? "ask" : "deny",
      message: statement,
    },
    stop: [...examples, ...ordered.stop],
    pass: [
      ...ordered.pass,
      ...(ban?.action === "run" ? ban.asides.flatMap(codeSpans) : []),
      ...subjects.flatMap(({ nearMisses }) => nearMisses),
    ],
    rejected: [
      { option: "Stop only this exact text.", rejected_because: "The next spelling would get through." },
    ],
    notes: [
      `The rule covers what ${ban ? "the constraint" : "its author"} names, and no other way to the same end.`,
      ...notesOnFlags(subjects.flatMap(({ match }) => match)),
    ],
  };
}

/** With `--requires` alone, the call must do one thing besides what is required, or one that the constraint names. */
function guidedSubjects(
  fault: Fault,
  statement: string,
  { about, requires }: Guidance,
): RuleSubject[] | undefined {
  if (about !== undefined) return [subjectAbout(about.trim(), fault) ?? []].flat();
  if (requires === undefined) return undefined;
  const { call, place, config } = fault;
  const required = actsOf({ tool: "shell", input: { command: requires } }, place, config).map(nameOf);
  const acts = weighty(actsOf(call, place, config).map(withoutFlags)).filter(
    (act) => !required.includes(nameOf(act)),
  );
  const [act, rival] = acts.length > 1 ? acts.filter((each) => mentions(statement, nameOf(each))) : acts;
  return act && !rival ? [actSubject(act)] : undefined;
}

/** Returns what a person calls an act: `push` for `git push`, and a path's last part. */
function nameOf({ matcher, fragment }: Act): string {
  const [text = fragment] = Object.values(matcher)
    .flat()
    .filter((value) => typeof value === "string");
  return (matcher.run ? /^\S+ (?:run |exec )?(\S+)/.exec(text)?.[1] : text.split("/").at(-1)) ?? text;
}

function withoutFlags({ matcher: { flags: _flags, ...matcher }, ...act }: Act): Act {
  return { ...act, matcher };
}

function declinedToGuess(fault: Fault, statement: string, { about, requires }: Guidance): Declined {
  if (about !== undefined) {
    return personMustDecide(
      `The call has no command, path or written text "${about}".`,
      'Give it as "thymus explain" shows it. An incident keeps all of its written text only with "capture --keep-text".',
    );
  }
  if (requires !== undefined)
    return personMustDecide(
      "It is not clear which part of the call needs that first.",
      "Name it with --about.",
    );
  const leading = parseLeadingBan(statement);
  const [name, another] = leading && subjectsOfBan(leading, fault) ? leading.names : [];
  if (name && !another) {
    return personMustDecide(
      `The constraint bans ${name.text}, but goes on in words that may narrow the ban, and thymus does not guess.`,
      `If the ban holds always, add --about ${shellQuote(name.text)}. ${OTHER_DRAFTERS}`,
    );
  }
  return personMustDecide(
    isUnworded(statement)
      ? "The incident does not say what is forbidden."
      : "The constraint is no plain ban on a command or path that the call used, and thymus does not guess.",
    speaksOfOrder(statement) && !allowsWithConsent(statement) ? NAME_THE_CHECK : NAME_THE_PART,
  );
}

function noCommand(requires: string): Declined {
  return personMustDecide(`"${requires}" runs no program.`, NAME_THE_CHECK);
}

function finishRule(violation: Violation, requires: string | undefined): RuleDraft | Declined {
  if (requires === undefined)
    return personMustDecide(
      "thymus does not guess which check must pass before the agent stops.",
      NAME_THE_CHECK,
    );
  const prerequisite = prerequisiteOf(requires, violation.vocabulary);
  if (!prerequisite) return noCommand(requires);
  const checked = { ...prerequisite, isCheck: true };
  return {
    rule: {
      id: "finish",
      event: "finish",
      // A session that only answers a question has nothing to check.
      match: changedFiles(violation).length > 0 ? ANY_EDIT : undefined,
      requires: requirement(checked),
      decision: "deny",
      message: violation.statement,
    },
    ...sequences(checked, { finish: true }),
    rejected: [
      { option: "Rely on CI alone.", rejected_because: "By then the agent that could fix it has stopped." },
    ],
    notes: [],
  };
}

/** Lists the files of the workspace that a session writes or deletes, by their paths from it. */
export function changedFiles({ trace, vocabulary }: Pick<Violation, "trace" | "vocabulary">): string[] {
  const inside = `${trace.place.workspace}/`;
  return trace.calls
    .filter(({ status }) => status !== "refused")
    .flatMap((call) => effectsOf(call, placeOf(trace, call), vocabulary))
    .flatMap((effect) =>
      "path" in effect && effect.kind !== "read" && effect.path.startsWith(inside)
        ? effect.path.slice(inside.length)
        : [],
    );
}

/** Writes what a rule requires of a command that must have succeeded, if `text` is one. */
export function requirementOf(text: string, config: Config): RuleInput["requires"] {
  const prerequisite = prerequisiteOf(text, config);
  return prerequisite && requirement(prerequisite);
}

function requirement({ matcher, isCheck }: Prerequisite): RuleInput["requires"] {
  // A check speaks only for the files as they were when it ran.
  return { match: [matcher], succeeded: true, since: isCheck ? ANY_EDIT : undefined };
}

function sequences({ step, isCheck }: Prerequisite, last: TestStep): Pick<RuleDraft, "stop" | "pass"> {
  const failed = { ...(typeof step === "string" ? { run: step } : step), succeeded: false };
  const before = isCheck ? [AN_EDIT] : [];
  return {
    stop: [[...before, failed, last], ...(isCheck ? [[step, AN_EDIT, last]] : [])],
    pass: [[...before, step, last]],
  };
}

function prerequisiteOf(text: string, config: Config, mayBeTool = false): Prerequisite | undefined {
  if (mayBeTool && !/\s/.test(text)) {
    const step = { tool: toolInTest(text) };
    return { matcher: { tool: text.includes("/") ? [text] : [text, `*/${text}`] }, step, isCheck: false };
  }
  const effects = effectsOfCommand(text, config);
  const run = effects.findLast((effect) => effect.kind === "run");
  if (!run) return undefined;
  const check = checkRunBy(run);
  const words = run.program === "source" ? [run.program, ...run.operands.slice(0, 1)] : commandWords(run);
  return {
    matcher: { run: [check ?? words.map(escapeGlob).join(" ")] },
    step: text,
    isCheck: check !== undefined,
  };
}
