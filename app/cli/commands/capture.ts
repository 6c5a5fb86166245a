import { Option } from "commander";
import { ThymusError } from "../../core/base/errors.ts";
import { correctedCalls, likeliestCall } from "../../core/drafting/likeliest.ts";
import { constraintIdOf } from "../../core/records/constraint.ts";
import { type Incident, rootCause, severity } from "../../core/records/incident.ts";
import type { Snapshot } from "../../core/records/snapshot.ts";
import type { Position } from "../../core/replay/trace.ts";
import type { Trace } from "../../core/traces/trace.ts";
import { type Capture, type CaptureRequest, planCapture } from "../../flows/proposals/capture.ts";
import { loadSource } from "../../flows/proposals/capture-source.ts";
import { placeCapture, type Placed } from "../../flows/proposals/central-capture.ts";
import { loadLayeredSnapshot } from "../../flows/snapshots/layered-snapshot.ts";
import { applyEdits, heldInMemory, readWorkingTree } from "../../git/working-tree.ts";
import { plainText } from "../../report/diagnostics.ts";
import { parseCount } from "../arguments.ts";
import { defineCommand } from "../command.ts";
import { askForCall, askForSentence, confirmEvidence } from "../prompts/capture.ts";

interface Options extends Pick<
  CaptureRequest,
  "constraint" | "expected" | "severity" | "rootCause" | "keepText"
> {
  call?: Position;
  session?: number;
  kind?: Incident["kind"];
  new?: boolean;
}

const REASONS = {
  no_rule: "no rule stops it yet",
  missed_spelling: "its rule misses this spelling",
  outside_cohort: "the session was outside its canary's cohort",
  stale_policy: "that machine had an older policy",
  dead_hook: "the hook did not judge the call",
};

export const command = defineCommand<Options, [target: string | undefined]>({
  configure(command) {
    command
      .argument(
        "[file-or-event]",
        "a transcript, or a hook event's id (default: this repository's latest session)",
      )
      .option("--call <n>", 'the call that went wrong, counted from 1, or "finish"', parsePosition)
      .option("--session <n>", "which session, in a file that holds several", parseCount)
      .option("--constraint <id>", "the constraint that was broken; created from --expected if it is new")
      .option("--expected <sentence>", "what agents should do or not do")
      .addOption(
        new Option("--severity <level>", "how bad it was").choices(severity.options).default("medium"),
      )
      .addOption(
        new Option("--kind <kind>", "default: false_block for an event, else violation").choices([
          "violation",
          "false_block",
        ]),
      )
      .addOption(new Option("--root-cause <cause>", "your own diagnosis").choices(rootCause.options))
      .option("--keep-text", "keep all the text that the call writes, for a rule about it")
      .option("--new", "record a new incident even if it repeats a known one");
  },
  examples: [
    "thymus capture",
    'thymus capture session.jsonl --call 2 --constraint use-uv --expected "Add packages with uv, never with pip."',
    'thymus capture session.jsonl --call finish --expected "Finish only when npm test passes."',
    "thymus capture evt-4k2p9x1a",
  ],
  async run(context, options, target) {
    const { cwd, env, now, interactive } = context;
    const { root, snapshot } = loadLayeredSnapshot(context);
    const source = loadSource({ cwd, root, env }, target, options.session);
    const kind = options.kind ?? (source.event ? "false_block" : "violation");
    const position =
      source.event?.position ??
      options.call ??
      (interactive ? await askForCall(source.trace) : guessCall(source.trace, options, snapshot));
    const unsaid =
      kind === "violation" &&
      options.expected === undefined &&
      !snapshot.constraints.has(constraintIdOf(options.constraint ?? ""));
    const expected = unsaid && interactive ? await askForSentence() : options.expected;
    const separate = options.new === true;
    const asked = { ...options, cwd, root, env, now, snapshot, source, position, kind, expected, separate };
    const { request, central } = await placeCapture(asked);
    if (central) context.notify(plainText(describeMove(central, request.root)));
    const capture = await planCapture(request);

    const planned = heldInMemory(readWorkingTree(request.root, [...capture.edits.keys()]));
    const shown = interactive && capture.edits.size > 0;
    if (shown && !(await confirmEvidence([...capture.preview, ...describeRule(capture)]))) {
      throw new ThymusError("Cancelled.", "Nothing was changed.");
    }
    applyEdits(request.root, capture.edits, planned);
    const json = {
      incident_id: capture.incidentId,
      outcome: capture.outcome,
      call: position,
      files: [...capture.edits.keys()],
      central: central ? { source: central.source, checkout: request.root } : null,
      diagnosis: capture.outcome === "new" ? capture.diagnosis : null,
      recurrence_reason: capture.outcome === "recurrence" ? capture.reason : null,
    };
    const preview = shown || capture.edits.size === 0 ? [] : [...capture.preview, ""];
    return {
      exit: 0,
      json,
      text: plainText([...preview, ...describeCapture(capture, nameOf(position, source.trace))].join("\n")),
    };
  },
});

function describeMove({ source, isBehind }: NonNullable<Placed["central"]>, checkout: string): string {
  const behind = isBehind ? " It could not be brought up to date." : "";
  return `That stop is by a policy of ${source}, so it is recorded in a checkout of that repository, ${checkout}.${behind} "thymus propose" takes it from there, for all who can read ${source}.`;
}

function parsePosition(text: string): Position {
  return text === "finish" ? text : parseCount(text);
}

function guessCall(trace: Trace, { constraint = "", expected }: Options, snapshot: Snapshot): Position {
  const statement = snapshot.constraints.get(constraint)?.record.statement ?? expected ?? "";
  const position = likeliestCall(trace, statement, snapshot.config);
  if (position !== undefined) return position;
  if (trace.calls.length === 0) {
    throw new ThymusError(
      "The agent made no call in this session.",
      'Name another, or give "--call finish".',
    );
  }
  throw new ThymusError("No call in the session stands out.", 'Name one with --call N, or "--call finish".');
}

function nameOf(position: Position, trace: Trace): string {
  if (position === "finish") return "the finish";
  const kind = correctedCalls(trace).find(({ call }) => call === position)?.kind;
  return kind ? `call ${position}, which you ${kind},` : `call ${position}`;
}

/** It stands apart and comes last, since the records above would bury it. */
function describeRule(capture: Capture): string[] {
  if (capture.outcome !== "new") return [];
  const { statement, constraint_id: id } = capture.constraint;
  return ["", `Rule: ${statement} (constraint ${id})`];
}

function describeCapture(capture: Capture, what: string): string[] {
  const { incidentId: id } = capture;
  const files = [...capture.edits.keys()].map((path) => `  ${path}`);
  switch (capture.outcome) {
    case "known":
      return [`${id}: ${capture.note}`, "Nothing was written. --new records a separate incident."];
    case "recurrence": {
      const next = {
        no_rule: `thymus propose ${id}`,
        missed_spelling: `thymus propose ${id}`,
        outside_cohort: "commit these files, and promote the control when its evidence allows",
        stale_policy: 'commit these files, and run "thymus sync" on that machine',
        dead_hook: 'commit these files, and run "thymus doctor" on that machine',
      }[capture.reason];
      return [
        `Recorded ${what} as a recurrence of ${id}: ${REASONS[capture.reason]}.`,
        ...files,
        "",
        `Next: ${next}`,
      ];
    }
    case "new": {
      const { diagnosis } = capture;
      return [
        `Captured ${what} as ${id}.`,
        ...files,
        `Root cause: ${diagnosis.root_cause}. ${diagnosis.basis}`,
        ...describeRule(capture),
        `Next: thymus propose ${id}`,
      ];
    }
  }
}
