import { chain } from "../base/collections.ts";
import { error, startOf, type Diagnostic } from "../base/diagnostics.ts";
import { messageOf } from "../base/errors.ts";
import { isObject, parseJson } from "../base/json.ts";
import { LIMITS } from "../base/limits.ts";
import { decodeLines, decodeLossy } from "../base/text.ts";
import { count } from "../base/words.ts";
import { isTooComplex, splitValues } from "./json-scan.ts";
import { isRemark, parseLooseJson } from "./loose-json.ts";
import { report, type TraceRow, type TraceSource } from "./source.ts";

/** A file with this many bad lines is not a damaged trace but something else. */
const MAX_BAD_LINES = 50;

interface Line {
  text: string;
  line: number;
}

const SPLIT_IT = "Split it into one file for each session.";

/** Parses the objects of a JSON or JSON Lines file. What cannot be parsed is reported and skipped. */
export function* parseRows(source: TraceSource, bytes: Uint8Array): Generator<TraceRow> {
  if (bytes.length > LIMITS.traceBytes) {
    source.diagnostics.push(tooLarge(source.file));
    return;
  }
  const lines = numberedLines(source, bytes);
  const [first, second] = [lines.next().value, lines.next().value];
  if (!first) return;
  if (isOneDocument(first.text, second?.text)) yield* documentRows(source, decodeLossy(bytes));
  else yield* lineRows(source, chain(second ? [first, second] : [first], lines));
}

export function tooLarge(file: string): Diagnostic {
  const message = `This file is over the limit of ${LIMITS.traceBytes / 2 ** 20} MB for a trace.`;
  return error(startOf(file), "trace-too-large", message, SPLIT_IT);
}

/** A JSON document is on one line, or its first line leaves a bracket open for the next. */
function isOneDocument(line: string, next: string | undefined): boolean {
  const first = line.trim();
  if (next === undefined) return first.startsWith("[");
  // A first line that was cut short is followed by a whole row; a document's is followed by a key.
  const opens = first.startsWith("[") || (first.startsWith("{") && !next.startsWith("{"));
  return opens && /[[{,]/.test(first.slice(-1));
}

function* documentRows(source: TraceSource, text: string): Generator<TraceRow> {
  if (isTooComplex(text)) return reportTooComplex(source, 1);
  let values: unknown[];
  try {
    values = [JSON.parse(text)];
  } catch (thrown) {
    const several = lenientValues(text);
    if (!several) return void source.diagnostics.push(syntaxError(source, text, thrown));
    values = several;
  }
  for (const value of values.flat()) yield* rowsOf(value, 1);
}

/** The lines that are neither blank nor remarks. */
function* numberedLines(source: TraceSource, bytes: Uint8Array): Generator<Line, undefined> {
  let line = 0;
  for (const text of decodeLines(bytes)) {
    if (++line > LIMITS.traceLines) {
      const message = `This file has over ${count(LIMITS.traceLines, "line")}, so the rest was not read.`;
      report(source, line, "trace-too-large", message, SPLIT_IT);
      return;
    }
    if (text.trim() && !isRemark(text)) yield { text, line };
  }
}

function* lineRows(source: TraceSource, lines: Iterable<Line>): Generator<TraceRow> {
  let bad = 0;
  for (const { text, line } of lines) {
    // Trimming also drops the byte-order marks of files that were joined together.
    const content = text.trim();
    if (isTooComplex(content)) {
      reportTooComplex(source, line);
      continue;
    }
    const parsed = parseJson(content);
    const values = parsed === undefined ? lenientValues(content) : [parsed];
    if (values) {
      for (const value of values) yield* rowsOf(value, line);
      continue;
    }
    const giveUp = ++bad === MAX_BAD_LINES;
    const message = giveUp
      ? `${bad} lines are not JSON, so the rest was not read.`
      : "This line is not JSON and was skipped.";
    const hint = content.includes("\0")
      ? "It holds zero bytes. Save the file as UTF-8, or remove the line if a crash damaged it."
      : "A line is cut short when its agent is killed or still writing. Fix or remove it.";
    report(source, line, "trace-bad-json", message, hint);
    if (giveUp) return;
  }
}

function lenientValues(text: string): unknown[] | undefined {
  const value = parseLooseJson(text);
  return value === undefined ? splitValues(text) : [value];
}

/** A list among other rows is one conversation of many. */
function rowsOf(value: unknown, line: number): TraceRow[] {
  if (Array.isArray(value)) return [{ value: { messages: value }, line }];
  return isObject(value) ? [{ value, line }] : [];
}

function reportTooComplex(source: TraceSource, line: number): void {
  const message = "This JSON nests too deeply or holds too many values to be a trace.";
  report(source, line, "trace-too-complex", message, "Give one session to a file, or one row to a line.");
}

function syntaxError({ file }: TraceSource, text: string, thrown: unknown): Diagnostic {
  const reason = messageOf(thrown);
  const position = /at position (\d+)/.exec(reason)?.[1];
  const implied = reason.includes("end of JSON") ? text.trimEnd().length : 0;
  const offset = position ? Number(position) : implied;
  let line = 1;
  for (let at = text.indexOf("\n"); at >= 0 && at < offset; at = text.indexOf("\n", at + 1)) line++;
  const column = offset === 0 ? 1 : offset - text.lastIndexOf("\n", offset - 1);
  // The engine's own message may quote the file, secrets and all.
  const message =
    offset >= text.trimEnd().length ? "This JSON ends too early." : "This file is not valid JSON.";
  return error(
    { file, line, column },
    "trace-bad-json",
    message,
    "Export the session again, or fix the file.",
  );
}
