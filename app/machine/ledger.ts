/** This clone's counts. A day is counted afresh while it is in the log, where labels still reach it, and then sealed. */
import { rmSync, statSync } from "node:fs";
import path from "node:path";
import { dialectOf } from "../agents/dialects.ts";
import type { Caller } from "../agents/hook-event.ts";
import { unlessRefused } from "../core/base/errors.ts";
import { DAY_MS, type Day, dayOf, type Instant } from "../core/base/time.ts";
import type { Row } from "../core/evidence/evidence.ts";
import { parseCounts, renderCounts } from "../core/evidence/format.ts";
import type { Clone } from "./clone.ts";
import { loadManifest } from "./compiled-copy.ts";
import { KEEP_DAYS, loggedDays, type LogLine, readDay } from "./log.ts";
import { listFolder, loadStored, saveStored, type Stored } from "./private-files.ts";
import { loadSharing } from "./sharing.ts";
import { fileKey } from "./state.ts";
import { type Tally, tallyLog } from "./tally.ts";
import { readHead } from "./trace-files.ts";

/** How long a machine can stay away and still catch up. */
const KEEP_SEALED_DAYS = 400;

/** The other lines only describe these. */
const COUNTED_KINDS = new Set<LogLine["kind"]>(["call", "finish", "skill", "outcome"]);

interface SealedDay extends Stored {
  /** As on the evidence branch. */
  counts: string;
  /** The keys of the sessions that it counts, which may go on into later days. */
  sessions: string[];
}

const folderOf = (clone: Clone): string => path.join(clone.folder, "counts");
const sealedFile = (clone: Clone, day: Day): string => path.join(folderOf(clone), `${day}.json`);

function sealedDays(clone: Clone): Day[] {
  return listFolder(folderOf(clone)).flatMap((name) => /^(.{10})\.json$/.exec(name)?.[1] ?? []);
}

function tallyClone(clone: Clone, since?: Instant): { sealed: Map<Day, SealedDay>; open: Tally } {
  // The log first: a day that is pruned meanwhile has been sealed by then.
  const logged = loggedDays(clone).map((day) => ({ day, lines: readDay(clone, day) }));
  const sealed = new Map<Day, SealedDay>();
  for (const day of sealedDays(clone)) {
    const stored = loadStored<SealedDay>(sealedFile(clone, day));
    if (stored) sealed.set(day, stored);
  }
  const lines = logged.filter(({ day }) => !sealed.has(day)).flatMap((each) => each.lines);
  const parted = since ?? loadSharing(clone)?.parted ?? -Infinity;
  const isLeft = (line: LogLine): line is LogLine & { session: string } =>
    line.time <= parted && COUNTED_KINDS.has(line.kind);
  const left = lines.filter(isLeft).map(({ session }) => fileKey(session));
  const open = tallyLog(
    lines.filter((line) => !isLeft(line)),
    {
      controlsOf: (set) => loadManifest(clone, set)?.controls ?? [],
      agentVersionIn,
      isHeadless,
      counted: new Set([...left, ...[...sealed.values()].flatMap(({ sessions }) => sessions)]),
    },
  );
  return { sealed, open };
}

function headOf(transcript: string): string {
  return unlessRefused(() => statSync(transcript))?.isFile() ? readHead(transcript, 65_536) : "";
}

/** No agent tells its hooks its version, but most begin their transcripts with it. */
function agentVersionIn(transcript: string): string | undefined {
  return /"(?:version|cli_version|copilotVersion)":\s*"(\d+\.\d[\w.+-]*)"/.exec(headOf(transcript))?.[1];
}

function isHeadless(agent: Caller, transcript: string): boolean {
  return agent !== "vscode" && (dialectOf({ agent }).headlessMark?.test(headOf(transcript)) ?? false);
}

/** Loads the clone's counts. With `since`, only those that it would keep if it parted from a twin at that time. */
export function loadOwnRows(clone: Clone, since?: Instant): Row[] {
  const { sealed, open } = tallyClone(clone, since);
  const kept = [...sealed]
    .filter(([day]) => since === undefined || day > dayOf(since))
    .map(([, { counts }]) => parseCounts(counts));
  return [...kept.filter((rows) => typeof rows !== "string").flat(), ...open.rows];
}

/** Keeps the counts of the days that are about to leave the log. Run it before the log is pruned. */
export function sealOldDays(clone: Clone, now: Instant): void {
  const before = (days: number) => (day: Day) => day < dayOf(now - days * DAY_MS);
  const due = loggedDays(clone).filter(before(KEEP_DAYS));
  if (due.length === 0) return;
  for (const day of sealedDays(clone).filter(before(KEEP_SEALED_DAYS)))
    rmSync(sealedFile(clone, day), { force: true });
  const { sealed, open } = tallyClone(clone);
  for (const day of due.filter((each) => !sealed.has(each))) {
    saveStored<SealedDay>(sealedFile(clone, day), {
      counts: renderCounts(open.rows.filter((row) => row.day === day)),
      sessions: [...open.homes].filter(([, row]) => row.day === day).map(([session]) => session),
    });
  }
}

/** Drops the sealed days up to the one that holds `time`, since another machine answers for them. */
export function dropSealedUntil(clone: Clone, time: Instant): void {
  for (const day of sealedDays(clone))
    if (day <= dayOf(time)) rmSync(sealedFile(clone, day), { force: true });
}
