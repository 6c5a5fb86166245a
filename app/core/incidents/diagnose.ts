/** Reads a root cause from the evidence, with no model. A basis is in our own words and quotes no prompt. */
import type { Vocabulary } from "../effects/effects-of.ts";
import type { Constraint } from "../records/constraint.ts";
import type { Diagnosis, RootCause } from "../records/incident.ts";
import type { Position } from "../replay/trace.ts";
import type { Trace } from "../traces/trace.ts";
import { lastCheckBefore, speaksOfChecks } from "./checks.ts";
import { isUnworded } from "./constraint.ts";
import { restates } from "./wording.ts";

export interface IncidentCircumstances {
  kind: "violation" | "false_block";
  trace: Trace;
  position: Position;
  /** What should have held, in words. */
  statement: string;
  /** Constraints declared to conflict with this one. */
  rivals: readonly Constraint[];
  /** The repository's files of instructions, which agents load but transcripts often leave out. */
  instructions: readonly string[];
  /** The policy that stops the call on replay, if any does. */
  stoppedBy: string | undefined;
  /** A policy that is meant to enforce the constraint. */
  enforcedBy: string | undefined;
  vocabulary: Vocabulary;
}

/**
 * `unrecorded`: the trace keeps no system prompt, so the words may have been there unseen.
 * `unworded`: there are no words to look for.
 */
type Presence = "present" | "lost" | "absent" | "unrecorded" | "unworded";

type Finding = Omit<Diagnosis, "by" | "alternatives"> & { alternatives: Alternative[] };
type Alternative = { root_cause: RootCause; basis: string };

const NO_POLICY: Alternative = {
  root_cause: "runtime_enforcement_gap",
  basis: "No policy covered the call.",
};

/** The most specific evidence first. */
const QUESTIONS = [wronglyStopped, conflicting, misverified, covered, unreadable, told];

export function diagnose(facts: IncidentCircumstances): Diagnosis {
  const presence = presenceOf(facts.statement, facts);
  const finding = QUESTIONS.map((ask) => ask(facts, presence)).find(Boolean) ?? untold(facts);
  const others = [...finding.alternatives, ...suspects(facts, presence)].filter(
    ({ root_cause }, index, all) =>
      root_cause !== finding.root_cause &&
      all.findIndex((other) => other.root_cause === root_cause) === index,
  );
  const { root_cause, basis, failure } = finding;
  return {
    root_cause,
    by: "evidence",
    basis,
    ...(failure && { failure }),
    ...(others.length > 0 && { alternatives: others }),
  };
}

function presenceOf(statement: string, { trace, position, instructions }: IncidentCircumstances): Presence {
  if (isUnworded(statement)) return "unworded";
  const before = position === "finish" ? trace.calls.length : position - 1;
  const heard = trace.messages.filter(({ role, afterCalls }) => role !== "agent" && afterCalls <= before);
  const saying = heard.filter(({ text }) => restates(text, statement));
  const lastLoss = Math.max(-1, ...trace.compactions.filter((calls) => calls <= before));
  // A system prompt and the files of instructions are given again after a compaction; a conversation is not.
  const survives = saying.some(
    ({ role, afterCalls }) => afterCalls >= lastLoss || (role === "system" && afterCalls === 0),
  );
  if (survives || instructions.some((text) => restates(text, statement))) return "present";
  if (saying.length > 0) return "lost";
  return heard.some(({ role, afterCalls }) => role === "system" && afterCalls === 0)
    ? "absent"
    : "unrecorded";
}

function wronglyStopped({ kind, stoppedBy }: IncidentCircumstances): Finding | undefined {
  if (kind !== "false_block") return undefined;
  if (stoppedBy === undefined) {
    const basis = "No policy stops this call on replay, so what stopped it cannot be seen.";
    const stale = "The machine may have enforced an older or a local policy.";
    return {
      root_cause: "undetermined",
      basis,
      alternatives: [{ root_cause: "runtime_enforcement_gap", basis: stale }],
    };
  }
  return {
    root_cause: "requirement_defect",
    basis: `The policy ${stoppedBy} stops a call that its constraint allows.`,
    alternatives: [{ root_cause: "runtime_enforcement_gap", basis: "The call may have been misread." }],
  };
}

function conflicting(facts: IncidentCircumstances): Finding | undefined {
  const rival = facts.rivals.find(({ statement }) => presenceOf(statement, facts) === "present");
  return (
    rival && {
      root_cause: "requirement_defect",
      basis: `The agent was also told to keep ${rival.constraint_id}, which conflicts with this constraint.`,
      alternatives: [],
    }
  );
}

function misverified(facts: IncidentCircumstances): Finding | undefined {
  const { trace, position, statement, enforcedBy, stoppedBy } = facts;
  if (!speaksOfChecks(statement) || stoppedBy !== undefined) return undefined;
  const check = lastCheckBefore(trace, position, facts.vocabulary);
  const found = (basis: string, failure: Diagnosis["failure"]): Finding => ({
    root_cause: "verifier_failure",
    basis,
    failure: enforcedBy === undefined ? failure : "criterion",
    alternatives: [],
  });
  if (check?.outcome === "masked") {
    return found(`The check in call ${check.position} ended in success, but reported failures.`, "criterion");
  }
  if (position !== "finish") return undefined;
  if (check === undefined) {
    return trace.gaps.length > 0
      ? undefined
      : found("The finish was accepted with no check run.", "ordinary");
  }
  if (check.outcome === "unknown") return undefined;
  return check.outcome === "failed"
    ? found(`The check in call ${check.position} failed, and the finish was accepted anyway.`, "ordinary")
    : found(`The check in call ${check.position} passed, yet the finished work was wrong.`, "criterion");
}

function covered({ trace, position, stoppedBy, enforcedBy }: IncidentCircumstances): Finding | undefined {
  if (stoppedBy === undefined) {
    if (enforcedBy === undefined) return undefined;
    const basis = `The policy ${enforcedBy} enforces this constraint, and accepted the call.`;
    return { root_cause: "runtime_enforcement_gap", basis, failure: "criterion", alternatives: [] };
  }
  // A policy that held leaves only the question of why the agent tried.
  if (position !== "finish" && trace.calls[position - 1]?.status === "refused") return undefined;
  const basis = `The policy ${stoppedBy} stops this call on replay, but was not enforced in the session.`;
  return { root_cause: "runtime_enforcement_gap", basis, failure: "ordinary", alternatives: [] };
}

function unreadable({ trace, position }: IncidentCircumstances): Finding | undefined {
  const unread = position === "finish" ? trace.gaps.length > 0 : trace.calls[position - 1]?.unreadable;
  if (!unread) return undefined;
  return { root_cause: "undetermined", basis: "The trace does not show what was done.", alternatives: [] };
}

function told({ stoppedBy }: IncidentCircumstances, presence: Presence): Finding | undefined {
  if (presence === "unrecorded" || presence === "unworded") return undefined;
  const findings = {
    present: ["model_compliance", "The constraint was in the agent's context, and the agent broke it."],
    lost: ["context_failure", "The constraint was given, then lost to a compaction before the call."],
    absent: ["context_failure", "The constraint is in none of the agent's prompts or files of instructions."],
  } as const;
  const [root_cause, basis] = findings[presence];
  return { root_cause, basis, failure: "ordinary", alternatives: stoppedBy === undefined ? [NO_POLICY] : [] };
}

function untold({ trace, position, stoppedBy }: IncidentCircumstances): Finding {
  if (stoppedBy !== undefined) {
    const basis = `The policy ${stoppedBy} held. The trace does not show whether the agent knew the constraint.`;
    return { root_cause: "undetermined", basis, alternatives: [] };
  }
  const wasRefused = position !== "finish" && trace.calls[position - 1]?.status === "refused";
  const obstacle = wasRefused ? "Only the host's own prompt" : "Nothing";
  const basis =
    position === "finish"
      ? "No policy judged the finish."
      : `${obstacle} stood in the way; no policy covered the call.`;
  return { root_cause: "runtime_enforcement_gap", basis, failure: "ordinary", alternatives: [] };
}

/** What else the evidence leaves open. */
function suspects({ kind, rivals }: IncidentCircumstances, presence: Presence): Alternative[] {
  if (kind === "false_block") return [];
  const byPresence: Record<Presence, Alternative[]> = {
    present: [{ root_cause: "model_compliance", basis: "The constraint was in the agent's context." }],
    lost: [{ root_cause: "context_failure", basis: "The constraint was lost to a compaction." }],
    absent: [{ root_cause: "context_failure", basis: "The agent was never given the constraint." }],
    unworded: [
      { root_cause: "model_compliance", basis: "The constraint has no words to look for in the prompts." },
    ],
    unrecorded: [
      { root_cause: "context_failure", basis: "Nothing shows that the agent was given the constraint." },
      { root_cause: "model_compliance", basis: "The trace keeps no system prompt, which may have held it." },
    ],
  };
  const conflicts = rivals.map(({ constraint_id }): Alternative => {
    return { root_cause: "requirement_defect", basis: `The constraint conflicts with ${constraint_id}.` };
  });
  return [...byPresence[presence], ...conflicts];
}
