import type { Evidence } from "../../core/evidence/evidence.ts";
import { addProject } from "../../core/evidence/projects.ts";
import type { Snapshot } from "../../core/records/snapshot.ts";
import type { ProjectReader } from "../projects/project-reader.ts";
import { loadEvidenceAt } from "./load-evidence.ts";

/** Adds the evidence of the projects that a central repository's merged or base config lists. */
export async function withProjects(
  own: Evidence,
  { config, controls }: Snapshot,
  reader?: ProjectReader,
): Promise<Evidence> {
  let evidence = own;
  for (const project of config.evidence_from) {
    const tip = (await reader?.evidence(project)) ?? { unread: "No other repository is read here." };
    const counted = "unread" in tip ? tip : await loadEvidenceAt(tip.repository, tip.commit);
    evidence = addProject(evidence, project, counted, [...controls.values()]);
  }
  return evidence;
}
