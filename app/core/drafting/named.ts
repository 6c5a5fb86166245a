/** Which commands or paths a sentence, or `--about`, names beyond doubt. */
import type { Call, Place } from "../effects/call.ts";
import { runsOf } from "../effects/command-text.ts";
import type { Effect, RunEffect } from "../effects/effect.ts";
import { effectsOf } from "../effects/effects-of.ts";
import { grammarOf } from "../effects/programs/catalog.ts";
import { FAMILIES, INCIDENTAL, INTERPRETERS } from "../effects/programs/habits.ts";
import { codeSpans } from "../incidents/wording.ts";
import type { Config } from "../records/config.ts";
import type { InlineTest } from "../records/inline-test.ts";
import { isStopped } from "../replay/cases.ts";
import { outcomeOf } from "../replay/outcome.ts";
import { judgeAt } from "../replay/trace.ts";
import type { Trace } from "../traces/trace.ts";
import { actsOf } from "./acts.ts";
import { portablePath } from "./globs.ts";
import { withoutLauncher } from "./launcher.ts";
import type { Name, PlainBan } from "./plain-ban.ts";
import { usesFor } from "./purpose.ts";
import { setOfRules } from "./rule-set.ts";
import { mayHaveShorthand } from "./shorthand.ts";
import { actSubject, commandSubject, contentSubject, pathSubject, type RuleSubject } from "./subjects.ts";

/** The call at fault, in its session. */
export interface Fault {
  trace: Trace;
  position: number;
  call: Call;
  place: Place;
  config: Config;
}

/** Folders that a tool fills again once they are deleted. */
const REBUILT = /(^|\/)(node_modules|dist|build|target|generated|__generated__|\.venv)(\/\**)?$/;

function isUsed({ match }: RuleSubject, { trace, position, config }: Fault): boolean {
  return outcomeOf(judgeAt(setOfRules(config, [{ match }]), trace, position)) === "stop";
}

function stops({ match }: RuleSubject, test: InlineTest, { config }: Fault): boolean {
  return isStopped(setOfRules(config, [{ match }]), test);
}

function effectsAt({ call, place, config }: Fault): readonly Effect[] {
  return effectsOf(call, place, config);
}

function isAtRoot(name: string, fault: Fault): boolean {
  return effectsAt(fault).some(
    (effect) =>
      "path" in effect && portablePath(effect.path, fault.place).split("/")[0] === name.split("/")[0],
  );
}

/** Returns a subject for each of the ban's names, if every one is clear and the call used one. */
export function subjectsOfBan(ban: PlainBan, fault: Fault): RuleSubject[] | undefined {
  const { action } = ban;
  if (action === "run" && mayHaveShorthand(ban.names.map(({ text }) => text))) return undefined;
  const atRoot = ban.names.some(({ text }) => isAtRoot(text, fault));
  const subjects = ban.names.map((name) => {
    if (action === "run") return bannedCommand(name, ban, fault);
    // A plain word, such as "tests", describes files and may not be all of their path.
    if (!name.marked && !/[./*_]/.test(name.text)) return undefined;
    const isGenerated = ban.directly || (ban.onlyEdits && REBUILT.test(name.text));
    if (action !== "modify" || !isGenerated) return pathSubject(name.text, action, atRoot);
    // What is generated may be deleted, or taken back from Git.
    const subject = pathSubject(name.text, "write", atRoot);
    return subject && { ...subject, except: [{ run: ["git checkout", "git restore"] }] };
  });
  if (!subjects.every((subject) => subject !== undefined)) return undefined;
  return subjects.some((subject) => isUsed(subject, fault)) ? subjects : undefined;
}

function bannedCommand({ text, marked }: Name, ban: PlainBan, fault: Fault): RuleSubject | undefined {
  const [run] = runsOf(text, fault.config);
  if (!run) return undefined;
  const isBare = !text.includes(" ");
  const asides = ban.asides.join("; ");
  const launched = withoutLauncher(text, asides);
  const uses = ban.form === "means" ? usesFor(asides, launched) : [launched];
  const subjects = (uses ?? []).flatMap((use) => commandSubject(use, fault.config) ?? []);
  const subject = subjects.find((each) => isUsed(each, fault)) ?? subjects[0];
  if (!subject) return undefined;
  const isKnown = grammarOf(run.program, fault.config) !== undefined && run.operands.length === 0;
  if (!marked && !isKnown && !isUsed(subject, fault)) return undefined;
  // Beside another tool, such a program is meant for one of its many uses.
  const hasManyUses = INCIDENTAL.has(run.program) || INTERPRETERS.has(run.program);
  if (isBare && hasManyUses && (ban.asides.length > 0 || ban.directly)) return undefined;
  return stopsRemedy(subject, run, text, ban, fault) ? undefined : subject;
}

/** Tells whether the ban might stop what the sentence recommends, as one on `pytest` stops `uv run pytest`. */
function stopsRemedy(
  subject: RuleSubject,
  run: RunEffect,
  text: string,
  ban: PlainBan,
  fault: Fault,
): boolean {
  const remedies = ban.asides.flatMap(codeSpans);
  const prose = ban.asides.flatMap((aside) => aside.replace(/`[^`]*`/g, "").split(/[\s,]+/));
  if (prose.includes(run.program) || (ban.directly && remedies.length === 0)) return true;
  const launchers = [
    ...remedies,
    ...prose.flatMap((word, at) => (prose[at + 1] === "run" ? `${word} run` : [])),
  ];
  return launchers.some(
    (remedy) =>
      stops(subject, remedy, fault) ||
      (!remedy.startsWith(`${run.program} `) &&
        !areRivals(remedy, text) &&
        stops(subject, `${remedy} ${text}`, fault)),
  );
}

/** `pnpm` takes the place of `npm`, and is not recommended as a way to start it. */
function areRivals(...programs: string[]): boolean {
  return FAMILIES.some((family) =>
    programs.every((program) => family.some((command) => command.startsWith(`${program} `))),
  );
}

/** Finds the command, path, written text, host or tool of the call that `about` names. */
export function subjectAbout(about: string, fault: Fault): RuleSubject | undefined {
  const { call, place, config } = fault;
  const effects = effectsAt(fault);
  const paths = effects.filter((effect) => "path" in effect);
  const [word = ""] = about.split(" ");
  const commands = effects.flatMap((effect) => {
    if (effect.kind !== "run") return [];
    // The name may leave out the command that its flag or word belongs to.
    const lead = [effect.program, ...effect.subcommand];
    if (lead.includes(word)) return [[...lead.slice(0, lead.indexOf(word)), about].join(" ")];
    return word.startsWith("-") || effect.operands[0] === word ? [[...lead, about].join(" ")] : [];
  });
  const others = actsOf(call, place, config).filter(
    ({ name, matcher }) =>
      /^(host|tool)$/.test(name) && JSON.stringify(matcher).includes(about.replace(/^mcp__(.+?)__/, "$1/")),
  );
  const actions = (["write", "delete", "read"] as const).filter((kind) =>
    paths.some((each) => each.kind === kind),
  );
  return [
    commandSubject(withoutLauncher(about, ""), config),
    ...actions.map((kind) => pathSubject(about, kind === "write" ? "modify" : kind, isAtRoot(about, fault))),
    ...commands.map((command) => commandSubject(command, config)),
    ...others.map(actSubject),
    ...paths.map((effect) => contentSubject(about, effect, portablePath(effect.path, place))),
  ].find((subject) => subject && isUsed(subject, fault));
}
