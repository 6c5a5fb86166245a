/** The overview, and one record's story, for a terminal. */
import { renderDuration } from "../core/base/duration.ts";
import { count, excerpt } from "../core/base/words.ts";
import { type Clause, ruleInWords, sentenceOf, textOfWords } from "../core/policy/rule-words.ts";
import { isOpen } from "../core/records/links.ts";
import type { Rule } from "../core/records/rule.ts";
import type {
  Attention,
  CanaryStatus,
  ControlStatus,
  IncidentStatus,
  MachineStatus,
  Metric,
  Overview,
  RecordStatus,
} from "../core/status/overview.ts";
import {
  describeMachines,
  describeSkills,
  describeUnshared,
  STANDINGS,
  tallyOfProjects,
} from "./projects.ts";
import {
  describeEvidence,
  factsOfControl,
  headlineOf,
  intervalOf,
  spaced,
  standingOf,
  STEPS,
  tallyOf,
  UNKNOWN,
  wordsFor,
  describeUnchecked,
} from "./status-words.ts";
import { renderTable } from "./table.ts";
import { line, type Paint, painter } from "./terminal.ts";
import { describeUndelivered } from "../core/skills/undelivered.ts";

const MOST_ROWS = 50;

export function renderStatus(
  overview: Overview,
  machine: MachineStatus | null,
  { color }: { color: boolean },
): string {
  const paint = painter(color);
  const { project, branch, commit, notices, unchecked, attention, controls, incidents, metrics } = overview;
  const today = attention.filter(({ urgency }) => urgency === "today");
  const soon = attention.filter(({ urgency }) => urgency === "soon");
  const canaries = controls.flatMap((each) =>
    each.canary ? [[`  ${line(each.control)}`, ...renderCanary(each, each.canary, "    ")]] : [],
  );
  const open = incidents
    .filter(isOpen)
    .map((each) => [each.incident, each.severity, each.status, excerpt(each.observed, 60)]);
  const live = controls.map(({ control, version, state, where }) => [control, version, state, where]);
  const titled = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? [paint("bold", title), ...lines] : [];
  return paragraphs([
    [line(`${project}: ${branch} at ${commit.slice(0, 8)}`), ...renderNotices(notices, paint)],
    [paint("bold", headlineOf(overview)), ...renderAttention(today, paint)],
    titled("Can wait", renderAttention(soon, paint)),
    [paint("bold", `Controls: ${tallyOf(overview)}`), ...table(live)],
    titled(`Projects: ${tallyOfProjects(overview)}`, renderProjects(overview)),
    titled("Canaries", some(canaries)),
    titled("Open incidents", table(open)),
    [`${paint("bold", "Outcomes")}  ${describeEvidence(overview)}`, ...renderMetrics(metrics)],
    unchecked ? [paint("dim", line(describeUnchecked(unchecked)))] : [],
    titled("This machine", renderMachine(machine, overview, paint)),
  ]);
}

export function renderRecordStatus(
  record: RecordStatus,
  notices: readonly string[],
  { color }: { color: boolean },
  rulesOf: (key: string) => readonly Rule[] = () => [],
): string {
  const paint = painter(color);
  const { id, controls, incident, attention, story } = record;
  const events = story.map(
    ({ day, commit, text }) => `  ${day}  ${paint("dim", commit.slice(0, 8))}  ${line(text)}`,
  );
  return paragraphs([
    renderNotices(notices, paint),
    controls.length === 0 && !incident ? [`${paint("bold", line(id))}: removed, or unreadable`] : [],
    ...controls.flatMap((control) => renderControl(control, rulesOf(control.control), paint)),
    incident ? renderIncident(incident, paint) : [],
    renderAttention(attention, paint),
    events.length > 0 ? [paint("bold", "Story"), ...events] : [],
  ]);
}

function renderControl(status: ControlStatus, rules: readonly Rule[], paint: Paint): string[][] {
  const { control, state, purpose, canary, metrics } = status;
  return [
    [
      `${paint("bold", line(control))}: ${state}`,
      ...(purpose ? [`  ${line(purpose)}`] : []),
      ...table(factsOfControl(status)),
    ],
    ...rules.map((rule) => [
      `  Rule ${paint("bold", line(rule.id))}`,
      ...[...ruleInWords(rule).flatMap(linesOf), `The agent is told: ${rule.message}`].map(
        (text) => `    ${line(text)}`,
      ),
    ]),
    canary ? renderCanary(status, canary, "  ") : [],
    renderMetrics(metrics),
  ];
}

function linesOf(clause: Clause): string[] {
  const { opening, alternatives } = clause;
  if (alternatives.length < 2) return [sentenceOf(clause)];
  return [
    `${textOfWords(opening)} does any of these:`,
    ...alternatives.map((each) => `- ${textOfWords(each)}`),
  ];
}

function renderIncident(status: IncidentStatus, paint: Paint): string[] {
  const { incident, severity, kind, expected, observed, root_cause: cause, fixes, path } = status;
  return [
    `${paint("bold", line(incident))}: ${status.status}, ${severity} ${spaced(kind)}`,
    ...table([
      ["Expected", expected],
      ["Observed", observed],
      ["Root cause", spaced(cause ?? UNKNOWN)],
      ...fixes.map((fix) => ["Fix", fix]),
      ...path.map(({ step, reached, day }) => [STEPS[step], day ?? (reached ? "yes" : "not yet")]),
    ]),
  ];
}

function renderCanary(status: ControlStatus, canary: CanaryStatus, indent: string): string[] {
  const { reason, false_blocks: rate } = canary;
  return [`${standingOf(status, canary)}. False blocks: ${rate ? intervalOf(rate) : UNKNOWN}.`, reason].map(
    (text) => indent + line(text),
  );
}

function renderAttention(items: readonly Attention[], paint: Paint): string[] {
  return some(
    items.map(({ urgency, title, subject, control = subject, reason, command }) => [
      `  ${urgency === "today" ? paint("yellow", "!") : "•"} ${line(control === null ? title : `${title}: ${control}`)}`,
      `    ${line(reason)}`,
      ...(command === null ? [] : [`    → ${line(command)}`]),
    ]),
  );
}

function renderProjects(overview: Overview): string[] {
  const entries = overview.projects.map((each) => [
    `  ${line(each.project)}: ${STANDINGS[each.standing]}, ${describeMachines(each)}`,
    ...[...(each.reason === null ? [] : [each.reason]), ...describeSkills(each)].map(
      (text) => `    ${line(text)}`,
    ),
  ]);
  const unshared = entries.length > 0 ? describeUnshared(overview) : undefined;
  return [...some(entries), ...(unshared === undefined ? [] : [`  ${line(unshared)}`])];
}

function renderMetrics(metrics: readonly Metric[]): string[] {
  const rows = metrics.flatMap((metric) => {
    const { value, interval = "", basis = "" } = wordsFor(metric);
    return metric.value ? [[metric.label, value, `(${interval})`, basis]] : [];
  });
  const unknown = metrics.filter(({ value }) => !value).map(({ label }) => label.toLowerCase());
  return [...table(rows), ...(unknown.length > 0 ? [`  Unknown: ${unknown.join(", ")}.`] : [])];
}

function renderMachine(
  machine: MachineStatus | null,
  { as_of: asOf, branch }: Overview,
  paint: Paint,
): string[] {
  if (!machine) return ['  This clone is not enrolled, so nothing is enforced here. Run "thymus install".'];
  const { commit, current, fetched_at: fetched, notices, tries, undelivered } = machine;
  const apart = (time: string): string => renderDuration(Math.abs(Date.parse(asOf) - Date.parse(time)));
  const copy = `Its copy is of ${commit?.slice(0, 8)}, ${fetched ? `fetched ${apart(fetched)} ago` : "never fetched"}`;
  const problem = commit
    ? `${copy}, and differs from ${line(branch)}. Run "thymus sync".`
    : 'It has no copy of the policy that this release can read. Run "thymus install".';
  return [
    current ? `  ${copy}, and has the controls above.` : `  ${paint("yellow", "!")} ${problem}`,
    ...renderNotices(notices, paint).map((notice) => `  ${notice}`),
    ...tries.map(({ policy, expires_at: end }) => `  Trying ${line(policy)} for another ${apart(end)}.`),
    ...(undelivered.length > 0
      ? ['  Agents also load these, which thymus did not deliver ("thymus doctor" lists them all):']
      : []),
    ...some(undelivered.map((each) => [`    ${line(describeUndelivered(each))}`])),
  ];
}

const renderNotices = (notices: readonly string[], paint: Paint): string[] =>
  some(notices.map((notice) => [`${paint("yellow", "!")} ${line(notice)}`]));

/** The lines of the first few entries, and how many more there are. */
function some(entries: readonly string[][]): string[] {
  const more = entries.length - MOST_ROWS;
  return [
    ...entries.slice(0, MOST_ROWS).flat(),
    ...(more > 0 ? [`  … and ${count(more, "more", "more")}; --json has them all.`] : []),
  ];
}

function table(rows: readonly string[][]): string[] {
  if (rows.length === 0) return [];
  return some(
    renderTable(rows.map((row) => row.map(line)))
      .split("\n")
      .map((row) => [`  ${row}`]),
  );
}

function paragraphs(all: readonly string[][]): string {
  return all
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}
