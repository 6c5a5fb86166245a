/** A clone's local log: a file for each UTC day, a line for each judgement. */
import { rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import type { Caller } from "../agents/hook-event.ts";
import { messageOf, ThymusError } from "../core/base/errors.ts";
import { isObject, parseJson } from "../core/base/json.ts";
import { DAY_MS, dayOf, type Day, type Instant } from "../core/base/time.ts";
import type { Call, Place } from "../core/effects/call.ts";
import type { Facts } from "../core/facts/facts.ts";
import type { Clone } from "./clone.ts";
import { inFolderOf, listFolder, readText, STATE_FORMAT, writeAtomically } from "./private-files.ts";
import { newId } from "./state.ts";

export const KEEP_DAYS = 30;

interface InSession {
  time: Instant;
  session: string;
  agent: Caller;
  model?: string;
  /** The id of the compiled copy. Its manifest lists the controls that judged. */
  set: string;
  /** The keys of the canaries whose cohort held the session. */
  cohorts?: string[];
}

export interface SessionLine extends InSession {
  kind: "session";
  /** The keys of the policies that do not judge it: out of scope, expired, or displaced by a next version. */
  idle?: string[];
  /** Whether a person is there. Absent where the client does not tell. */
  attended?: boolean;
  transcript?: string;
}

/** A call or a finish that no rule matched. It is only counted: of its content, only the tool's name is kept. */
export interface PassedLine extends InSession {
  kind: "call" | "finish";
  decision: "pass";
  call_id?: string;
  tool?: string;
}

export interface LoggedMatch {
  /** The control's key, such as `policies/no-force-push`. */
  control: string;
  hash: string;
  rule: string;
  decision: "deny" | "ask" | "warn";
  /** False in shadow, and outside a canary's cohort. */
  enforced: boolean;
  /** Its stop cannot be overridden. */
  locked?: true;
}

/** A call or a finish that a rule matched, or that was past a limit. Its content is redacted. */
export interface FlaggedLine extends Omit<PassedLine, "decision"> {
  /** What `override`, `label` and `capture` take. */
  id: string;
  /** What the enforced rules decided: `pass` when only shadows matched. */
  decision: "deny" | "ask" | "warn" | "pass";
  /** What the agent was told, if it was stopped: an `ask` is sent as `deny` where no prompt can be trusted. */
  sent?: "deny" | "ask";
  /** As the agent named it. */
  permission_mode?: string;
  matches: LoggedMatch[];
  /** Absent for a finish. */
  call?: Call;
  place: Place;
  /** The facts that the verdict used. */
  facts?: Facts;
  transcript?: string;
  /** Names the same act when it is tried again. */
  fingerprint: string;
  /** The stop whose override let this through. */
  overridden?: string;
  /** The ask whose approval let this through. */
  approved?: string;
  /** A finish that was let through because it had been stopped too often. */
  capped?: true;
}

/** A session loaded a governed skill. */
export interface SkillLine extends InSession {
  kind: "skill";
  /** The control's key, such as `skills/migrate`. */
  control: string;
  hash: string;
}

/** A person's message, to a client that does not tell whether anyone is there. A headless run gets only one. */
export interface MessageLine {
  kind: "message";
  time: Instant;
  session: string;
}

export interface OverrideLine {
  kind: "override";
  time: Instant;
  event: string;
  expires: Instant;
}

/** How an ask ended. Its latest answer stands, and one that has none is unanswered. */
export interface AnswerLine {
  kind: "answer";
  time: Instant;
  event: string;
  outcome: "approved" | "refused" | "unanswered";
  /** It was approved by `thymus allow`, and not at a prompt. */
  typed?: true;
}

/** An event's latest label stands. */
export interface LabelLine {
  kind: "label";
  time: Instant;
  event: string;
  label: "right" | "wrong";
}

/** How a session's task ended. A later line for the session adds to it, or corrects it. */
export interface OutcomeLine {
  kind: "outcome";
  time: Instant;
  session: string;
  agent: string;
  agent_version?: string;
  model?: string;
  success?: boolean;
  first_pass?: boolean;
  failure_mode?: string;
  tokens?: number;
  cost_usd?: number;
  context?: string;
}

/** The hook could not judge. */
export interface FaultLine {
  kind: "fault";
  time: Instant;
  session: string;
  agent: Caller;
  message: string;
}

export type LogLine =
  | SessionLine
  | PassedLine
  | FlaggedLine
  | MessageLine
  | OverrideLine
  | AnswerLine
  | LabelLine
  | OutcomeLine
  | FaultLine
  | SkillLine;

const LINE_START = `{"format":${STATE_FORMAT},"kind":`;

const logFile = (clone: Clone, day: Day): string => path.join(clone.folder, "log", `${day}.jsonl`);

export function newEventId(): string {
  return newId("evt");
}

/** Appends a line to the log in one write, so lines from parallel hooks neither mix nor overwrite each other. */
export function appendLine(clone: Clone, { kind, ...rest }: LogLine): void {
  const file = logFile(clone, dayOf(rest.time));
  const text = `${JSON.stringify({ format: STATE_FORMAT, kind, ...rest })}\n`;
  inFolderOf(file, () => writeFileSync(file, text, { flag: "a", mode: 0o600 }));
}

/** Returns why the log's folder cannot be written, if it cannot. */
export function writeFault(clone: Clone): string | undefined {
  const file = path.join(clone.folder, "log", "check");
  try {
    writeAtomically(file, "check");
    rmSync(file, { force: true });
    return undefined;
  } catch (thrown) {
    return messageOf(thrown);
  }
}

/** Lists the days that have a log, oldest first. */
export function loggedDays(clone: Clone): Day[] {
  return listFolder(path.join(clone.folder, "log")).flatMap(
    (name) => /^(.{10})\.jsonl$/.exec(name)?.[1] ?? [],
  );
}

/** Reads one day's log. Only lines that contain `mentioning` are parsed, which makes a search cheap. */
export function readDay(clone: Clone, day: Day, mentioning = ""): LogLine[] {
  return (readText(logFile(clone, day)) ?? "").split("\n").flatMap((text) => {
    if (!text.includes(mentioning)) return [];
    // A full disk can cut a line short, and the next line then begins in the middle of it.
    const line = parseJson(text) ?? parseJson(text.slice(text.lastIndexOf(LINE_START)));
    return isObject(line) && line.format === STATE_FORMAT ? [line as unknown as LogLine] : [];
  });
}

/** Reads the whole log, oldest line first. */
export function readLog(clone: Clone, mentioning = ""): LogLine[] {
  return loggedDays(clone).flatMap((day) => readDay(clone, day, mentioning));
}

export function isFlagged(line: LogLine): line is FlaggedLine {
  return "id" in line;
}

/** Tells whether the call went ahead on a person's word, which they gave for an earlier event. */
export function wasLetThrough({ overridden, approved }: FlaggedLine): boolean {
  return (overridden ?? approved) !== undefined;
}

/** Finds the asks whose latest answer is this one. */
export function asksEnded(lines: readonly LogLine[], wanted: AnswerLine["outcome"]): string[] {
  const outcomes = new Map(
    lines.flatMap((line) => (line.kind === "answer" ? [[line.event, line.outcome] as const] : [])),
  );
  return [...outcomes].flatMap(([event, outcome]) => (outcome === wanted ? [event] : []));
}

function findEvent(clone: Clone, id: string): FlaggedLine | undefined {
  return readLog(clone, id)
    .filter(isFlagged)
    .find((line) => line.id === id);
}

export function requireEvent(clone: Clone, id: string): FlaggedLine {
  const event = findEvent(clone, id);
  if (event) return event;
  throw new ThymusError(
    `This clone's log has no event "${id}".`,
    `A denial ends with its event's id, and "thymus label" lists recent ones. Events are kept for ${KEEP_DAYS} days.`,
  );
}

/** Reads a session's log lines, apart from outcomes and messages. There are none when the hook never saw the session. */
export function sessionLines(
  clone: Clone,
  session: string,
): (SessionLine | PassedLine | FlaggedLine | FaultLine | SkillLine)[] {
  return readLog(clone, JSON.stringify(session))
    .filter((line) => line.kind !== "outcome" && line.kind !== "message")
    .filter((line) => "session" in line)
    .filter((line) => line.session === session);
}

export function pruneLog(clone: Clone, now: Instant): void {
  const oldest = dayOf(now - KEEP_DAYS * DAY_MS);
  for (const day of loggedDays(clone)) if (day < oldest) rmSync(logFile(clone, day), { force: true });
}
