import path from "node:path";
import { lintSource } from "@secretlint/core";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { unique } from "../../core/base/collections.ts";
import type { PolicySet } from "../../core/policy/policy-set.ts";
import { replayTrace, withFactsUsed } from "../../core/replay/trace.ts";
import { renderAtif } from "../../core/traces/formats/atif-write.ts";
import { redactTrace, type Redaction, type RedactOptions } from "../../core/redaction/redact.ts";
import { stringsIn } from "../../core/base/json.ts";
import { isPlaceholder } from "../../core/redaction/secrets.ts";
import type { Trace } from "../../core/traces/trace.ts";
import { homeOf } from "../../machine/state.ts";
import { renderRedaction } from "../../report/redaction.ts";

/** The text scanned is untrusted, so the rule that obeys `secretlint-disable` comments in it is left out. */
const SECRETLINT = {
  rules: rules
    .filter(({ meta }) => !meta.id.endsWith("filter-comments"))
    .map((rule) => ({ id: rule.meta.id, rule })),
};

export interface RedactedFile extends Redaction {
  /** The ATIF to commit. */
  text: string;
  /** Lines that tell the user what was removed, and any verdict that this changed. */
  preview: string[];
}

/** Redacts a trace for committing: as evidence of the call at `focus` or, without one, as part of the corpus. */
export async function redactForRepository(
  trace: Trace,
  {
    set,
    env,
    ...purpose
  }: { set: PolicySet; env: NodeJS.ProcessEnv } & Pick<RedactOptions, "focus" | "pushed">,
): Promise<RedactedFile> {
  const accounts = [path.basename(homeOf(env)), env.USER, env.LOGNAME, env.USERNAME].filter(
    (name) => name !== undefined,
  );
  const options = { judge: (each: Trace) => verdictsOf(set, each), ...purpose, accounts };
  const whole = withFactsUsed(set, trace);
  const first = redactTrace(whole, options);
  const secrets = await secretsLeftIn(first.trace);
  const redaction = secrets.length > 0 ? redactTrace(whole, { ...options, secrets }) : first;
  return { ...redaction, text: renderAtif(redaction.trace), preview: renderRedaction(redaction) };
}

function verdictsOf(set: PolicySet, trace: Trace): ReturnType<RedactOptions["judge"]> {
  return new Map(
    replayTrace(set, trace).flagged.map(({ call, verdict }) => [
      call,
      verdict.matches
        .map(({ key, rule, decision, unresolved }) => [key, rule, decision, unresolved].join())
        .join(),
    ]),
  );
}

async function secretsLeftIn(trace: Trace): Promise<string[]> {
  const content = unique(stringsIn(trace)).join("\n");
  const { messages } = await lintSource({
    source: { filePath: "trace.txt", content, contentType: "text" },
    options: { config: SECRETLINT, noPhysicFilePath: true },
  });
  const found = messages.map(({ range: [start, end] }) => content.slice(start, end));
  // A finding that spans lines may span strings too.
  return unique(found.filter((text) => !isPlaceholder(text)).flatMap((text) => text.split("\n"))).filter(
    (line) => line.length >= 8,
  );
}
