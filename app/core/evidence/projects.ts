/** A central repository's controls run in its projects, so that is where their evidence is. */
import { startOf, warning } from "../base/diagnostics.ts";
import { groupBy, sum } from "../base/collections.ts";
import type { Unread } from "../central/followers.ts";
import { isInherited, keyAtSource } from "../records/control-key.ts";
import type { Control } from "../records/snapshot.ts";
import { type Evidence, type MachineReport, type Row } from "./evidence.ts";
import { withNamesOf } from "./inherited-names.ts";
import { addStops } from "./totals.ts";

/** Adds a project's evidence, or a warning that says why it could not be read. */
export function addProject(
  evidence: Evidence,
  project: string,
  counted: Evidence | Unread,
  controls: readonly Control[],
): Evidence {
  if ("unread" in counted) {
    const message = `The sessions of ${project} are not counted. ${counted.unread}`;
    const hint = 'If it is no longer a project, take it out of "evidence_from".';
    const unread = warning(startOf(project), "project-evidence", message, hint);
    return { ...evidence, diagnostics: [...evidence.diagnostics, unread] };
  }
  const problems = counted.diagnostics.map((each) => ({
    ...each,
    message: `In ${project}: ${each.message}`,
  }));
  const rows = counted.rows.flatMap(inheritedPart).map((row) => withNamesOf(controls, row));
  return {
    ...evidence,
    rows: [...evidence.rows, ...rows],
    reports: new Map(evidence.reports).set(project, reportsIn(counted.rows)),
    diagnostics: [...evidence.diagnostics, ...problems],
  };
}

/** A machine that inherits nothing reports too: it is the one that is furthest behind. */
function reportsIn(rows: readonly Row[]): MachineReport[] {
  return [...groupBy(rows, ({ writer }) => writer).values()].map((own) => {
    const day = own.reduce((latest, row) => (row.day > latest ? row.day : latest), "");
    const sets = own
      .filter((row) => row.day === day)
      .map((row) => row.controls.filter(({ ref }) => isInherited(ref)));
    return { day, sets };
  });
}

/** What a project's row says of the controls that it inherits, under the names that they have at their source. */
function inheritedPart(row: Row): Row[] {
  const inherited = <T extends { ref: string }>(counts: readonly T[]): T[] =>
    counts.filter(({ ref }) => isInherited(ref)).map((each) => ({ ...each, ref: keyAtSource(each.ref) }));
  const controls = inherited(row.controls);
  if (controls.length === 0) return [];
  const rules = inherited(row.rules);
  const felt = rules.filter(({ enforced }) => enforced);
  return [
    {
      ...row,
      controls,
      rules,
      skills: inherited(row.skills),
      stops: addStops(felt.map(({ stops }) => stops)),
      overrides: sum(felt.map(({ overrides }) => overrides)),
    },
  ];
}
