/**
 * A waiver tells the launcher that nothing in a session waits on the end of a call, so that it need not start Node.
 * It is a few lines that a shell can read, in the sessions' folder. Without one that fits in every way, the hook runs.
 */
import { existsSync, unlinkSync } from "node:fs";
import path from "node:path";
import type { Wiring } from "../agents/hook-event.ts";
import { unlessMissing } from "../core/base/errors.ts";
import type { Instant } from "../core/base/time.ts";
import { shellQuote } from "../core/base/words.ts";
import { changedAt, readText, writeAtomically } from "./private-files.ts";

export interface Waiver {
  /** The settings entry that it is for, at its after-tool moment. */
  wiring: Wiring;
  /** How the payload must begin, which names the session and its folder. */
  opening: string;
  /** The compiled copy. A newer one ends the waiver. */
  copy: string;
  /** The file whose time says when the session was last at work. The launcher sets it in the hook's place. */
  mark: string;
}

const BEFORE_ID = '{"session_id":"';

/** A shell cannot hash, so a waiver is named after its session, and only a session with a plain id can have one. */
function fileOf(folder: string, session: string): string | undefined {
  return /^[\w-]{1,128}$/.test(session) ? path.join(folder, `${session}.waiver`) : undefined;
}

/** Finds the start of a payload up to the end of its folder, if that begins with the session and nests nothing. */
export function openingOf(payload: string, session: string, cwd: string): string | undefined {
  if (!payload.startsWith(`${BEFORE_ID}${session}"`)) return undefined;
  const field = `,"cwd":${JSON.stringify(cwd)},`;
  const opening = payload.slice(0, payload.indexOf(field) + field.length);
  return opening.endsWith(field) && !opening.includes("{", 1) ? opening : undefined;
}

/** The first line is empty, since the launcher writes a newline over it to show that it has fired. */
function render({ wiring: { agent, level }, opening, copy, mark }: Waiver): string {
  return ["", `${agent} after-tool${level === "user" ? "" : ` ${level}`}`, opening, copy, mark, ""].join(
    "\n",
  );
}

/** Tells whether a session can have this waiver, and does not have it in force. */
export function lacksWaiver(folder: string, session: string, waiver: Waiver): boolean {
  const file = fileOf(folder, session);
  return (
    file !== undefined && (readText(file) !== render(waiver) || changedAt(file) <= changedAt(waiver.copy))
  );
}

/** Writes a session's waiver. The caller holds the session's lock. */
export function saveWaiver(folder: string, session: string, waiver: Waiver): void {
  const file = fileOf(folder, session);
  if (file) writeAtomically(file, render(waiver), 0o600, false);
}

export function revokeWaiver(folder: string, session: string): void {
  const file = fileOf(folder, session);
  if (file && existsSync(file)) unlessMissing(() => unlinkSync(file));
}

/** Finds when a session's waiver was last written or used. */
export function lastWaived(folder: string, session: string): Instant {
  const file = fileOf(folder, session);
  return file ? changedAt(file) : 0;
}

/**
 * Renders the launcher's function `is_waived`, which takes the hook's arguments and looks at `$thymus_payload`. It
 * starts no process, and each pattern is anchored at the start, so that a long payload costs little.
 */
export function renderWaiverCheck(folder: string): string[] {
  return [
    "is_waived() {",
    `  case $thymus_payload in '${BEFORE_ID}'*) ;; *) return 1 ;; esac`,
    `  thymus_session=\${thymus_payload#'${BEFORE_ID}'}`,
    '  thymus_session=${thymus_session%%\\"*}',
    "  case $thymus_session in *[!A-Za-z0-9_-]*) return 1 ;; esac",
    `  thymus_waiver=${shellQuote(folder)}/$thymus_session.waiver`,
    '  [ -f "$thymus_waiver" ] && {',
    "    read -r thymus_wiring && read -r thymus_wiring && read -r thymus_opening &&",
    "      read -r thymus_copy && read -r thymus_mark",
    '  } <"$thymus_waiver" || return 1',
    '  case $thymus_payload in "$thymus_opening"*) ;; *) return 1 ;; esac',
    '  [ "$thymus_wiring" = "$*" ] && [ -f "$thymus_copy" ] && [ "$thymus_waiver" -nt "$thymus_copy" ] &&',
    '    [ -f "$thymus_mark" ] && echo 1<>"$thymus_mark" && echo 1<>"$thymus_waiver"',
    "}",
  ];
}
