/** What the `skill` commands print. */
import { credibleInterval, type Interval } from "../core/base/beta.ts";
import { count, series } from "../core/base/words.ts";
import { type Advice, beliefOf, type OutcomeTally } from "../core/skills/advice.ts";
import type { Permissions } from "../core/skills/permissions.ts";
import type { SkillUsage } from "../core/skills/runs.ts";
import { type Accuracy, describeMiss, type TriggerOutcome } from "../core/skills/triggers.ts";
import { plainText } from "./diagnostics.ts";
import { renderTable } from "./table.ts";

export interface Audit {
  skill: string;
  runs: number;
  granted: Permissions;
  used: SkillUsage;
  /** What runs reached for without leave. */
  beyond: string[];
  tighter: Permissions | null;
}

export interface Advised extends Advice {
  subject: string;
  tallies: readonly OutcomeTally[];
  tokens?: number;
  /** The line that a patch would add. */
  guardrail?: string;
}

export interface TriggerReport {
  library: Accuracy;
  skills: (Accuracy & { skill: string })[];
  misses: TriggerOutcome[];
  growth: (Accuracy & { size: number })[];
}

const share = (value: number | null): string => (value === null ? "-" : `${Math.round(value * 100)}%`);

export function renderTriggers({ library, skills, misses, growth }: TriggerReport): string {
  if (growth.length === 0)
    return 'No skill has prompts to test. Add "should_select" to a file in its tests/.';
  const rowOf = (name: string, { hits, selected, wanted, precision, recall }: Accuracy): string[] => [
    name,
    `${share(precision)} (${hits}/${selected})`,
    `${share(recall)} (${hits}/${wanted})`,
  ];
  const sections = [
    renderTable([
      ["skill", "precision", "recall"],
      ...skills.map((each) => rowOf(each.skill, each)),
      rowOf("all", library),
    ]),
    misses.map((miss) => `${describeMiss(miss)}\n    ${JSON.stringify(miss.prompt)}`).join("\n"),
    growth.length > 1 &&
      renderTable([
        ["library size", "precision", "recall"],
        ...growth.map(({ size, precision, recall }) => [String(size), share(precision), share(recall)]),
      ]),
    "Selection is by BM25 over names and descriptions. It stands in for a model's choice, and is not one.",
  ];
  return plainText(sections.filter(Boolean).join("\n\n"));
}

function renderPermissions({ tools, network, write_requires_approval: approval }: Permissions): string {
  return `{ tools: [${tools.join(", ")}], network: ${network}, write_requires_approval: ${approval} }`;
}

export function renderSkillAudit({ skill, runs, granted, used, beyond, tighter }: Audit): string {
  if (runs === 0) return plainText(`${skill}: no run was found, so nothing can be said.`);
  const tools = Object.entries(used.tools).map(([tool, calls]) => `${tool} (${calls})`);
  const lines = [
    `${skill}: ${count(runs, "run")}`,
    `  granted  ${renderPermissions(granted)}`,
    `  used     ${series(tools) || "no tool"}; ${count(used.network, "network call")}; ${count(used.writes, "write")}`,
    ...(beyond.length > 0 ? [`  beyond   ${series(beyond)}`] : []),
    `  tighter  ${tighter ? renderPermissions(tighter) : "nothing: it used all that it was granted"}`,
  ];
  return plainText(lines.join("\n"));
}

function posteriorJson(tallies: readonly OutcomeTally[]): Interval & { successes: number; failures: number } {
  const belief = beliefOf(tallies);
  return { successes: belief.alpha - 1, failures: belief.beta - 1, ...credibleInterval(belief) };
}

export function adviceJson({ tallies, mode, ...advice }: Advised): object {
  const contexts = tallies.map((tally) => ({
    context: tally.context,
    ...posteriorJson([tally]),
    failure_modes: tally.modes,
  }));
  return { ...advice, failure_mode: mode, ...posteriorJson(tallies), contexts };
}

export function renderAdvice({ subject, action, reason, tallies, tokens, guardrail }: Advised): string {
  const rows = tallies.map((tally) => {
    const { successes, failures, mean, low, high } = posteriorJson([tally]);
    return [
      tally.context,
      `${successes}/${successes + failures}`,
      `p = ${mean.toFixed(4)}`,
      `${share(low)} to ${share(high)}`,
    ];
  });
  const lines = [
    `${subject}: ${action}. ${reason}`,
    ...(rows.length > 0 ? [renderTable(rows).replace(/^/gm, "  ")] : []),
    ...(tokens
      ? [
          `  ${count(tokens, "token")}, ${((beliefOf(tallies).alpha - 1) / (tokens / 1e6)).toFixed(2)} successes per million`,
        ]
      : []),
    ...(guardrail ? [`  Guardrail: ${guardrail}`] : []),
  ];
  return plainText(lines.join("\n"));
}
