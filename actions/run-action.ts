/** What every Action does with its result: the log, annotations, the job summary, outputs and the exit code. */
import { randomUUID } from "node:crypto";
import { appendFileSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { error, info, setOutput, warning } from "@actions/core";
import { hintOf, messageOf, ThymusError } from "../app/core/base/errors.ts";
import { blocks, result, type Result } from "../app/core/base/result.ts";
import { annotationsOf } from "../app/report/annotations.ts";
import { plainText } from "../app/report/diagnostics.ts";
import { renderMarkdown } from "../app/report/markdown.ts";
import { cutToBytes } from "../app/report/markdown-text.ts";
import { renderTitle } from "../app/report/outline.ts";
import { renderTerminal } from "../app/report/terminal.ts";

export interface ActionOutcome {
  result: Result;
  outputs?: Record<string, string | number>;
  /** Markdown for the job's summary, in place of the result's own. */
  summary?: string;
  /** Markdown that follows it. */
  reports?: string[];
  /** A commit status carries the verdict, so the step succeeds whatever the verdict is. */
  posted?: boolean;
}

const MAX_SUMMARY_BYTES = 1024 * 1024;

export async function runAction(
  id: string,
  act: () => ActionOutcome | Promise<ActionOutcome>,
): Promise<void> {
  try {
    publish(await act());
  } catch (thrown) {
    if (!(thrown instanceof ThymusError) && thrown instanceof Error) log(thrown.stack ?? "");
    publish({ result: failureOf(id, thrown) });
  }
}

function failureOf(id: string, thrown: unknown): Result {
  const diagnostics = thrown instanceof ThymusError && { diagnostics: [...thrown.diagnostics] };
  return result(id, "error", messageOf(thrown), { hint: hintOf(thrown), ...diagnostics });
}

function publish({ result: tree, summary, reports = [], outputs = {}, posted = false }: ActionOutcome): void {
  log(renderTerminal(tree, { color: true }));
  const page = [summary ?? renderMarkdown(tree, { maxBytes: MAX_SUMMARY_BYTES }), ...reports].join("\n\n");
  const pageFile = process.env.GITHUB_STEP_SUMMARY;
  if (pageFile) appendFileSync(pageFile, cutToBytes(page, MAX_SUMMARY_BYTES));

  const file = path.join(
    mkdtempSync(path.join(process.env.RUNNER_TEMP ?? tmpdir(), "thymus-")),
    "result.json",
  );
  writeFileSync(file, `${JSON.stringify(tree, null, 2)}\n`);
  for (const [name, value] of Object.entries({ status: tree.status, "result-file": file, ...outputs })) {
    setOutput(name, value);
  }

  // First, because a runner shows only ten errors of a step.
  if (!posted && blocks(tree.status)) {
    error(plainText([renderTitle(tree), tree.hint].filter(Boolean).join("\n")), { title: "thymus" });
    process.exitCode = tree.status === "error" ? 2 : 1;
  }
  for (const { annotation_level, message, title, path: file, start_line } of annotationsOf(tree)) {
    (annotation_level === "failure" ? error : warning)(message, { title, file, startLine: start_line });
  }
}

/** The runner obeys commands that it finds in the log, and this text quotes records and traces. */
function log(text: string): void {
  const token = randomUUID();
  info(`::stop-commands::${token}\n${text}\n::${token}::`);
}
