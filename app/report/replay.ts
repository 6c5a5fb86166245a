import { styleText } from "node:util";
import { groupBy, unique } from "../core/base/collections.ts";
import { count, excerpt, shellQuote } from "../core/base/words.ts";
import { CORPUS_FOLDER } from "../core/records/layout.ts";
import { countUnknown, type Flag, type Replay } from "../core/replay/files.ts";
import type { Shard } from "../core/replay/shards.ts";
import { plainText, renderDiagnostics } from "./diagnostics.ts";

const SHOWN = { calls: 5, reasons: 3, errors: 10 };
const STATUS_NOTES = { executed: "", refused: " (refused at the time)", attempted: " (no result recorded)" };

export interface SavedCorpus {
  /** Sessions that were saved before, and are left as they are. */
  known: number;
  /** From the repository's root. */
  files: string[];
  calls: number;
  secrets: number;
  /** Sessions left out because redaction would have changed a verdict. */
  skipped: number;
}

interface Style {
  /** There are no records yet, so the starters were the judge and nothing can be captured. */
  beforeInit?: boolean;
  color: boolean;
  /** List every call and error, not the first few of each kind. */
  all: boolean;
}

export function replayJson(
  replay: Replay,
  { corpus, shard }: { corpus?: SavedCorpus; shard?: Shard },
): unknown {
  return {
    traces: replay.traces,
    calls: replay.calls,
    unknown: countUnknown(replay),
    stops: replay.stops.map(({ file, trace, call, policy, rule, decision }) => ({
      file,
      trace,
      call,
      policy,
      rule,
      decision,
    })),
    errors: replay.errors,
    corpus: corpus?.files,
    shard,
  };
}

export function renderReplay(replay: Replay, style: Style, corpus?: SavedCorpus): string {
  const sections = [
    ...renderGroups(replay.stops, style),
    ...renderGroups(replay.warnings, style),
    renderUnknown(replay, style),
    firstFew(replay.errors, SHOWN.errors, style, (each) => renderDiagnostics([each])).join("\n"),
    renderTotals(replay, style),
    corpus && renderCorpus(corpus),
  ];
  return sections.filter(Boolean).join("\n\n");
}

export function renderShard(
  { index, count: shards, listing, replays }: Shard,
  replay: Replay,
  style: Style,
): string {
  return [
    ...(replays.length > 0 ? [renderReplay(replay, style), ""] : []),
    `This is shard ${index}/${shards}: ${replays.length} of ${count(listing.files, "file")}.`,
    'For the whole result, save each shard\'s --json output and run "thymus replay --merge" on them.',
  ].join("\n");
}

function renderGroups(flags: readonly Flag[], style: Style): string[] {
  const groups = [...groupBy(flags, ({ policy, rule }) => `${policy} / ${rule}`)];
  return groups
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([name, group]) => {
      const { decision = "deny", message = "" } = group[0] ?? {};
      const traces = unique(group.map(({ file, trace }) => `${trace} ${file}`)).length;
      const title = plainText(`${decision}  ${name}`);
      const painted = style.color ? styleText(decision === "deny" ? "red" : "yellow", title) : title;
      return [
        `${painted}: ${count(group.length, "call")} in ${count(traces, "trace")}`,
        `  ${plainText(excerpt(message, 200))}`,
        ...firstFew(group, SHOWN.calls, style, renderFlag),
      ].join("\n");
    });
}

function renderFlag({ file, trace, call, quote, status }: Flag): string {
  const where = [file, trace && `trace ${trace}`, call === "finish" ? "at the finish" : `call ${call}`];
  const note = status ? STATUS_NOTES[status] : "";
  return plainText(`    ${quote}\n      ${where.filter(Boolean).join(", ")}${note}`);
}

function renderUnknown(replay: Replay, style: Style): string {
  if (replay.unknown.length === 0) return "";
  const reasons = replay.unknown.toSorted(([, a], [, b]) => b - a);
  return [
    `unknown: ${count(countUnknown(replay), "action")} could not be fully resolved, so a rule may have missed some`,
    ...firstFew(
      reasons,
      SHOWN.reasons,
      style,
      ([reason, times]) => `    ${times} × ${plainText(excerpt(reason))}`,
    ),
  ].join("\n");
}

function renderTotals(replay: Replay, { beforeInit }: Style): string {
  const { traces, calls, stops, warnings, errors } = replay;
  if (traces === 0) return "No trace could be read.";
  const found = [
    `${stops.length === 0 ? "none" : stops.length} would be stopped`,
    warnings.length > 0 && count(warnings.length, "warning"),
    replay.unknown.length > 0 && `${countUnknown(replay)} unknown`,
    errors.length > 0 && count(errors.length, "read error"),
  ];
  const totals = `Replayed ${count(calls, "call")} in ${count(traces, "trace")}: ${found.filter(Boolean).join(", ")}.`;
  if (beforeInit) return `${totals}\nRun "thymus init" to adopt these policies.`;
  const first = stops.find(({ trace }) => trace === undefined);
  if (!first) return totals;
  return plainText(
    `${totals}\nTo record one as an incident: thymus capture ${shellQuote(first.file)} --call ${first.call}`,
  );
}

function renderCorpus({ files, calls, secrets, skipped, known }: SavedCorpus): string {
  const left = `Left out ${count(skipped, "session")} in which a verdict rests on a secret, a name or text that is not pushed.`;
  const saved = [
    `Saved ${count(files.length, "session")} (${count(calls, "call")}) to ${CORPUS_FOLDER}/.`,
    `Prompts, tool output, free text, code that is not pushed and ${count(secrets, "secret")} were removed.`,
    "Words that the repository does not hold have pseudonyms, but for the names of programs, options and tools.",
  ];
  return [
    ...(files.length > 0 ? saved : ["No session was saved."]),
    ...(known > 0 ? [`Left ${count(known, "session")} as saved before.`] : []),
    ...(skipped > 0 ? [left] : []),
  ].join("\n");
}

function firstFew<T>(
  items: readonly T[],
  most: number,
  { all }: Style,
  render: (item: T) => string,
): string[] {
  if (all || items.length <= most) return items.map(render);
  return [...items.slice(0, most).map(render), `    and ${items.length - most} more (--all lists them)`];
}
