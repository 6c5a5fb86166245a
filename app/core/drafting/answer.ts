import type { Fix } from "../records/incident.ts";

/** `propose` does not always draft. */
export interface Declined {
  answer: "no_control_needed" | "person_must_decide";
  reason: string;
  hint: string;
  /** A policy to fill in and give to `--from`. */
  skeleton?: string;
}

/** A change to controls, and the entries that record it in its incident. */
export interface ControlDraft {
  /** The text of each control, by path. */
  edits: ReadonlyMap<string, string>;
  fixes: Fix[];
  subject: string;
  /** Sentences for the reviewer. */
  notes: string[];
}

export function personMustDecide(reason: string, hint: string): Declined {
  return { answer: "person_must_decide", reason, hint };
}

export function noControlNeeded(reason: string, hint: string): Declined {
  return { answer: "no_control_needed", reason, hint };
}

export function isDeclined(value: object): value is Declined {
  return "reason" in value && "answer" in value;
}
