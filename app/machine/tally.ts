/** From log lines to counts. Only what is copied here can ever leave the machine. */
import type { Caller } from "../agents/hook-event.ts";
import { unique } from "../core/base/collections.ts";
import { sha256 } from "../core/base/digest.ts";
import { dayOf } from "../core/base/time.ts";
import { type Judge, noStops, type SkillOutcome, type Row, type Stops } from "../core/evidence/evidence.ts";
import { isSharedRef, shareableLabel, shareableName } from "../core/evidence/names.ts";
import { kindOfKey, refOf } from "../core/records/control-key.ts";
import type { Manifest } from "./compiled-copy.ts";
import {
  asksEnded,
  type FlaggedLine,
  isFlagged,
  type LoggedMatch,
  type LogLine,
  type OutcomeLine,
  type PassedLine,
  type SessionLine,
  type SkillLine,
  wasLetThrough,
} from "./log.ts";
import { fileKey } from "./state.ts";

export interface TallySources {
  controlsOf(set: string): Manifest["controls"];
  agentVersionIn(transcript: string): string | undefined;
  /** Whether the transcript shows that nobody was there. */
  isHeadless(agent: Caller, transcript: string): boolean;
  /** The keys of sessions that were counted on a day that has left the log. */
  counted: ReadonlySet<string>;
}

export interface Tally {
  rows: Row[];
  /** The row that each session counts in, by the session's key. */
  homes: Map<string, Row>;
}

/** What later lines say of earlier ones. */
interface Hindsight {
  labels: Map<string, "right" | "wrong">;
  overridden: Set<string>;
  approved: Set<string>;
  /** How many messages a person sent in each session. */
  messages: Map<string, number>;
  outcomes: Map<string, OutcomeLine>;
  versions: Map<string, string | undefined>;
  /** The keys of the skills that each session loaded or was stopped by. A skill's cohort is those sessions. */
  skills: Map<string, string[]>;
}

type Judged = PassedLine | FlaggedLine | SkillLine;
type Heading = Pick<Row, "day" | "agent" | "agentVersion" | "model" | "controls" | "cohorts" | "attended">;

const STRICTEST_FIRST = ["deny", "ask", "warn"];

/** Counts log lines, given oldest first, into rows of evidence. */
export function tallyLog(lines: readonly LogLine[], sources: TallySources): Tally {
  const hindsight = hindsightOf(lines, sources);
  const rows = new Map<string, Row>();
  const homes = new Map<string, Row>();
  const standings = new Map<string, { idle?: string[]; attended?: true }>();
  const skillsUsed = new Set<string>();
  const rowFor = (key: unknown[], heading: () => Heading): Row => {
    const id = JSON.stringify(key);
    if (!rows.has(id)) rows.set(id, emptyRow(heading()));
    return rows.get(id) as Row;
  };

  for (const line of lines) {
    if (line.kind === "session") {
      standings.set(line.session, {
        idle: line.idle,
        attended: isAttended(line, hindsight, sources) || undefined,
      });
    }
    if (line.kind !== "call" && line.kind !== "finish" && line.kind !== "skill") continue;
    const version = hindsight.versions.get(line.session);
    const { idle, attended } = standings.get(line.session) ?? {};
    const cohorts = [...(line.cohorts ?? []), ...(hindsight.skills.get(line.session) ?? [])];
    const row = rowFor(
      [dayOf(line.time), line.agent, version, line.model, line.set, cohorts, idle, attended],
      () => ({
        ...headingNames(line, version),
        ...judgesOf(sources.controlsOf(line.set), cohorts, idle),
        attended,
      }),
    );
    const session = fileKey(line.session);
    const outcome = hindsight.outcomes.get(line.session);
    if (line.session !== "" && !homes.has(session) && !sources.counted.has(session)) {
      homes.set(session, row);
      row.sessions += 1;
      addOutcome(row.outcomes, outcome);
    }
    if (line.kind !== "skill") addCall(row, line, hindsight);
    else if (!skillsUsed.has(`${session} ${line.hash}`) && !sources.counted.has(session)) {
      skillsUsed.add(`${session} ${line.hash}`);
      addSkillUse(row, line, outcome);
    }
  }

  // Imported from a trace that the hook never saw: no control judged it.
  for (const line of hindsight.outcomes.values()) {
    const session = fileKey(line.session);
    if (homes.has(session) || sources.counted.has(session)) continue;
    const names = headingNames(line, line.agent_version);
    const row = rowFor([names], () => ({ ...names, controls: [], cohorts: [] }));
    homes.set(session, row);
    addOutcome(row.outcomes, line);
  }
  return { rows: [...rows.values()], homes };
}

function isAttended(line: SessionLine, { messages }: Hindsight, sources: TallySources): boolean {
  const { attended, agent, session, transcript } = line;
  if (attended === undefined) return (messages.get(session) ?? 0) > 1;
  return attended && !(transcript !== undefined && sources.isHeadless(agent, transcript));
}

function hindsightOf(lines: readonly LogLine[], sources: TallySources): Hindsight {
  const known: Hindsight = {
    // A no at the prompt says that the question was right, until a label says otherwise.
    labels: new Map(asksEnded(lines, "refused").map((event) => [event, "right"])),
    overridden: new Set(),
    approved: new Set(asksEnded(lines, "approved")),
    messages: new Map(),
    outcomes: new Map(),
    versions: new Map(),
    skills: new Map(),
  };
  for (const line of lines) {
    if (line.kind === "skill" || isFlagged(line)) {
      const keys = line.kind === "skill" ? [line.control] : line.matches.map(({ control }) => control);
      known.skills.set(
        line.session,
        unique([...(known.skills.get(line.session) ?? []), ...keys.filter(isSkill)]).sort(),
      );
    }
    if (line.kind === "label") known.labels.set(line.event, line.label);
    else if (line.kind === "override") known.overridden.add(line.event);
    else if (line.kind === "message")
      known.messages.set(line.session, (known.messages.get(line.session) ?? 0) + 1);
    else if (line.kind === "outcome") {
      const earlier = known.outcomes.get(line.session);
      known.outcomes.set(line.session, { ...earlier, ...line, time: earlier?.time ?? line.time });
      if (line.agent_version) known.versions.set(line.session, line.agent_version);
    } else if (line.kind === "session" && line.transcript && !known.versions.has(line.session)) {
      known.versions.set(line.session, sources.agentVersionIn(line.transcript));
    }
  }
  return known;
}

function emptyRow(heading: Heading): Row {
  const lists = { rules: [], outcomes: [], skills: [] };
  return { ...heading, sessions: 0, calls: 0, tools: [], stops: noStops(), overrides: 0, ...lists };
}

function headingNames(line: Judged | OutcomeLine, version?: string): Omit<Heading, "controls" | "cohorts"> {
  return {
    day: dayOf(line.time),
    agent: shareableName(line.agent) ?? "unknown",
    agentVersion: shareableName(version),
    model: shareableName(line.model),
  };
}

const isSkill = (key: string): boolean => kindOfKey(key) === "skill";

function judgesOf(
  compiled: Manifest["controls"],
  cohorts: string[],
  idle: string[] = [],
): Pick<Row, "controls" | "cohorts"> {
  const judging = compiled.filter(
    ({ key, stage }) => stage !== "disabled" && !idle.includes(key) && isSharedRef(refOf(key)),
  );
  return {
    controls: judging.map(({ key, version, hash, stage }): Judge => ({
      ref: refOf(key),
      version,
      hash,
      stage,
    })),
    cohorts: judging
      .filter(({ key, stage }) => stage === "canary" && cohorts.includes(key))
      .map(({ hash }) => hash),
  };
}

function addCall(row: Row, line: PassedLine | FlaggedLine, hindsight: Hindsight): void {
  row.calls += 1;
  const tool = line.tool && sha256(line.tool).slice(0, 8);
  if (tool && !row.tools.includes(tool)) row.tools = [...row.tools, tool].sort();
  // The retry that an override or an approval lets through is the same stop again, and so is a finish refused too often.
  if (!isFlagged(line) || wasLetThrough(line) || (line.capped && line.decision === "pass")) return;

  const count = (
    into: { stops: Stops; overrides: number },
    match: Pick<LoggedMatch, "enforced" | "decision">,
  ): void => {
    const kind = kindOf(line, match, row, hindsight);
    into.stops[kind] = (into.stops[kind] ?? 0) + 1;
    if (kind === "uncontested" || kind === "approved") into.stops.unlabelled += 1;
    if (match.enforced && hindsight.overridden.has(line.id)) into.overrides += 1;
  };
  const matches = countedMatches(row, line.matches);
  const strictest = matches.find(({ enforced, decision }) => enforced && decision !== "warn");
  if (strictest) count(row, strictest);
  for (const { control, hash, rule, enforced, decision } of matches) {
    const counts = entryIn(
      row.rules,
      { ref: refOf(control), hash, rule, enforced },
      { warnings: 0, stops: noStops(), overrides: 0 },
    );
    if (decision === "warn") counts.warnings += 1;
    else count(counts, { enforced, decision });
  }
}

function kindOf(
  { id }: FlaggedLine,
  { enforced, decision }: Pick<LoggedMatch, "enforced" | "decision">,
  { attended }: Row,
  { labels, overridden, approved }: Hindsight,
): keyof Stops {
  const label = labels.get(id);
  if (label) return label;
  if (!enforced) return "unlabelled";
  // Where no prompt can be shown, an override is one of the ways in which a person is told to say yes.
  if (decision === "ask") return approved.has(id) || overridden.has(id) ? "approved" : "unlabelled";
  if (overridden.has(id)) return "disputed";
  return attended ? "uncontested" : "unlabelled";
}

/** The strictest of each control's. The approval that a skill itself asks for is no stop. */
function countedMatches(row: Row, matches: readonly LoggedMatch[]): LoggedMatch[] {
  const sorted = matches
    .filter(({ control, hash }) =>
      row.controls.some((each) => each.hash === hash && each.ref === refOf(control)),
    )
    .filter(({ control, rule }) => !(isSkill(control) && rule === "approval"))
    .sort((a, b) => STRICTEST_FIRST.indexOf(a.decision) - STRICTEST_FIRST.indexOf(b.decision));
  return unique(sorted.map(({ hash }) => sorted.find((match) => match.hash === hash) as LoggedMatch));
}

function addSkillUse(row: Row, { hash }: SkillLine, outcome: OutcomeLine | undefined): void {
  const skill = row.controls.find((control) => control.hash === hash);
  if (!skill) return;
  const context = outcome?.context && shareableLabel(outcome.context);
  const key = { ref: skill.ref, version: skill.version, hash, context };
  const counts = entryIn(row.skills, key, { uses: 0, outcomes: [] });
  counts.uses += 1;
  addOutcome(counts.outcomes, outcome);
}

/** Tasks are grouped by what is known of them, so that a sum never hides a task that gave no figure. */
function addOutcome(outcomes: SkillOutcome[], line: OutcomeLine | undefined): void {
  if (!line) return;
  const { success, tokens, cost_usd: costUsd, failure_mode: mode } = line;
  const firstPass = success === false ? false : line.first_pass;
  const failureMode = success === false && mode !== undefined ? (shareableLabel(mode) ?? "other") : undefined;
  const shape = (each: Omit<SkillOutcome, "tasks">): string =>
    [each.success, each.firstPass, each.failureMode, typeof each.tokens, typeof each.costUsd].join();
  const outcome = { success, firstPass, failureMode, tokens, costUsd };
  const group = outcomes.find((each) => shape(each) === shape(outcome));
  if (!group) {
    outcomes.push({ tasks: 1, ...outcome });
    return;
  }
  group.tasks += 1;
  if (tokens !== undefined) group.tokens = (group.tokens ?? 0) + tokens;
  if (costUsd !== undefined) group.costUsd = Number(((group.costUsd ?? 0) + costUsd).toFixed(6));
}

function entryIn<T extends object, K extends keyof T>(list: T[], key: Pick<T, K>, zero: Omit<T, K>): T {
  const found = list.find((each) => (Object.keys(key) as K[]).every((field) => each[field] === key[field]));
  if (found) return found;
  const entry = { ...key, ...zero } as T;
  list.push(entry);
  return entry;
}
