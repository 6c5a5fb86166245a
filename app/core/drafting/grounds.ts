/** What an incident must keep for the rules that do not exist yet: its fix, and later versions of those in force. */
import { posix } from "node:path";
import { unique } from "../base/collections.ts";
import { effectsOf } from "../effects/effects-of.ts";
import { lastCheckBefore, speaksOfChecks } from "../incidents/checks.ts";
import { codeSpans, mentions, speaksOfOrder, stemsOf } from "../incidents/wording.ts";
import type { Config } from "../records/config.ts";
import type { RuleInput } from "../records/rule.ts";
import type { Snapshot } from "../records/snapshot.ts";
import type { Focus } from "../redaction/redact.ts";
import { controlsInForce, policySetOf } from "../replay/in-force.ts";
import { callAt, historyBefore, judgeAt, type Position, withSetting } from "../replay/trace.ts";
import { skillsLoadedBy } from "../skills/activation.ts";
import { placeOf, type Trace } from "../traces/trace.ts";
import type { Occurrence } from "./repeat.ts";
import { setOfRules } from "./rule-set.ts";
import { changedFiles, requirementOf } from "./rule.ts";

type Requirement = NonNullable<RuleInput["requires"]>;

const MOVES_BRANCH = ["commit", "push", "merge", "rebase", "reset", "cherry-pick", "revert"].map(
  (each) => `git ${each}`,
);

/** Returns the session with the call's facts written into it, and what its redaction must leave. */
export function planEvidence(
  snapshot: Snapshot,
  occurrence: Occurrence,
  statement: string,
): { trace: Trace; focus: Focus } {
  const { position } = occurrence;
  const { config } = snapshot;
  const trace = withSetting(setOfRules(config, factRules(statement)), occurrence.trace, position);
  const stated = statedRequirements({ trace, position }, statement, config);
  const requirements = [
    ...[...requirementsOn(snapshot, trace, position), ...stated].flatMap(withWeaker),
    ...(position === "finish" ? [{ match: [{ modify: ["**"] }] }] : []),
  ];
  const watching = setOfRules(
    config,
    requirements.map((requires) => ({ event: "finish", requires })),
  );
  const grounds = (each: Trace): string => {
    const at = position === "finish" ? position : each.calls.length;
    const shown =
      at === "finish" ? kindsOfChange(each, statement, config) : wordsWritten(each, statement, config);
    return JSON.stringify([shown, historyBefore(watching, each, at).happened]);
  };
  return { trace, focus: { position, grounds, pinned: activeSkillLoads(snapshot, trace, position) } };
}

/** What a rule about order may require: each command that the statement quotes, and the check that the session used. */
function statedRequirements(
  { trace, position }: Occurrence,
  statement: string,
  config: Config,
): Requirement[] {
  if (position !== "finish" && !speaksOfOrder(statement)) return [];
  const used = speaksOfChecks(statement) ? lastCheckBefore(trace, position, config)?.run : undefined;
  return [...codeSpans(statement), ...(used === undefined ? [] : [used])].flatMap(
    (text) => requirementOf(text, config) ?? [],
  );
}

/** Lists the statement's words that the last call puts in a file or takes out, since a rule about text turns on them. */
function wordsWritten(trace: Trace, statement: string, config: Config): string[][] {
  const call = trace.calls.at(-1);
  const writes = (call ? effectsOf(call, placeOf(trace, call), config) : []).filter(
    (effect) => "path" in effect,
  );
  const added = writes.map(({ content }) => content?.text ?? "").join("\n");
  const removed = writes.flatMap(({ edits = [] }) => edits.map(({ old }) => old)).join("\n");
  const words = (statement.match(/[\p{L}\p{N}_]{3,}/gu) ?? []).filter((word) => stemsOf(word).length > 0);
  const terms = unique([...codeSpans(statement), ...words]);
  return [added, removed].map((text) => terms.filter((term) => text.includes(term)));
}

/** A rule on the finish may be for one kind of file, or for a file or folder that the statement names. */
function kindsOfChange(trace: Trace, statement: string, vocabulary: Config): string[] {
  const kinds = changedFiles({ trace, vocabulary }).flatMap((path) => [
    posix.extname(path),
    ...path.split("/").filter((name) => mentions(statement, name)),
  ]);
  return unique(kinds).sort();
}

/** Rules that ask for each fact that a rule about such a call could turn on. */
function factRules(statement: string): Partial<RuleInput>[] {
  const ofBranch = /\b(branch|main|master|trunk)/i.test(statement)
    ? [{ run: ["git"] }, { modify: ["**"] }]
    : [{ run: MOVES_BRANCH }];
  return [
    ...ofBranch.map((matcher) => ({ ...matcher, branch: ["$DEFAULT"] })),
    { pushes: ["$DEFAULT"] },
    { modify: ["**"], exists: true },
    { loses: "others" as const },
  ].map((matcher) => ({ match: [matcher] }));
}

/** The requirements of the rules in force that the call would break if nothing came before it. */
function requirementsOn(snapshot: Snapshot, trace: Trace, position: Position): Requirement[] {
  const call = callAt(trace, position);
  const alone =
    typeof call === "object" ? judgeAt(policySetOf(snapshot), { ...trace, calls: [call] }, 1) : undefined;
  return [snapshot, ...(snapshot.central ? [snapshot.central] : [])]
    .flatMap(controlsInForce)
    .flatMap(({ key, record }) =>
      record.rules.flatMap(({ id, event, requires }) => {
        const applies = alone
          ? alone.matches.some((match) => match.key === key && match.rule === id)
          : event === "finish";
        return applies && requires ? [requires] : [];
      }),
    );
}

/** Without the check that failed or went stale, a rule that asks for less would seem to have stopped the call. */
function withWeaker(requires: Requirement): Requirement[] {
  return [requires, { ...requires, since: undefined }, { match: requires.match }];
}

/** A skill is active from the call that loads it until the person's next message. */
function activeSkillLoads(
  { controls, central, config }: Snapshot,
  trace: Trace,
  position: Position,
): number[] {
  const skills = [...controls.values(), ...(central?.controls.values() ?? [])].filter(
    ({ kind }) => kind === "skill",
  );
  const before = position === "finish" ? trace.calls.length : position - 1;
  const prompt = trace.messages.findLast(({ role, afterCalls }) => role === "user" && afterCalls <= before);
  const loads = new Map<string, number>();
  for (const [index, call] of trace.calls.slice(0, before).entries()) {
    if (skills.length === 0 || index < (prompt?.afterCalls ?? 0) || call.status === "refused") continue;
    for (const { id } of skillsLoadedBy(call, effectsOf(call, placeOf(trace, call), config), config))
      if (skills.some((skill) => skill.id === id)) loads.set(id, index + 1);
  }
  return [...loads.values()];
}
