/** What a team has chosen in its copy of a workflow, and a newer copy must keep. */
import path from "node:path";
import { type Document, isNode, parseDocument, type YAMLMap } from "yaml";
import { asArray, asObject, asString, type JsonObject, sameJson } from "../../core/base/json.ts";
import { decodeLossy } from "../../core/base/text.ts";
import type { Edits, Files } from "../../core/records/files.ts";
import { ACTIONS_FOLDER, GATE_WORKFLOW } from "../../core/records/layout.ts";

const WORKFLOWS = ".github/workflows/";

/** Gives the new workflows the runners and inputs of the present ones. One that is new to the repository takes the gate's. */
export function withChoicesOf(present: Files, copies: Edits): Edits {
  return new Map(
    [...copies].map(([name, copy]) => {
      const old = name.startsWith(WORKFLOWS) && (present.get(name) ?? present.get(GATE_WORKFLOW));
      return [name, old && typeof copy === "string" ? carriedOver(decodeLossy(old.read()), copy) : copy];
    }),
  );
}

const jobsIn = (workflow: unknown): JsonObject => asObject(asObject(workflow)?.jobs) ?? {};
const stepsOf = (job: unknown): JsonObject[] =>
  asArray(asObject(job)?.steps).map((step) => asObject(step) ?? {});
const actionOf = (step: JsonObject): string | undefined => asString(step.uses)?.split(ACTIONS_FOLDER)[1];

function carriedOver(oldText: string, newText: string): string {
  const [old, document] = [parseDocument(oldText), parseDocument(newText)];
  if (old.errors.length > 0) return newText;
  const oldJobs = jobsIn(old.toJS());
  const shipped: unknown = document.toJS();
  for (const [id, job] of Object.entries(jobsIn(shipped))) {
    const oldId = id in oldJobs ? id : (Object.keys(oldJobs)[0] ?? id);
    const runner = asObject(oldJobs[oldId])?.["runs-on"];
    if (runner !== undefined) document.setIn(["jobs", id, "runs-on"], document.createNode(runner));

    const oldSteps = stepsOf(oldJobs[oldId]);
    const steps = document.getIn(["jobs", id, "steps"]) as { items: YAMLMap[] };
    for (const [index, step] of [...stepsOf(job).entries()].reverse()) {
      const at = oldSteps.findIndex(
        (each) => actionOf(each) !== undefined && actionOf(each) === actionOf(step),
      );
      const inputs = asObject(oldSteps[at]?.with) ?? {};
      for (const [key, value] of Object.entries(inputs)) {
        if (asObject(step.with)?.[key] === undefined) steps.items[index]?.setIn(["with", key], value);
      }
      // Held-out cases are of no use without the step that fetches them.
      const folder = asString(inputs["held-out"]);
      const fetching = oldSteps.flatMap((each, position) => {
        const node: unknown = old.getIn(["jobs", oldId, "steps", position]);
        const wanted = position < at && folder !== undefined && fills(each, folder);
        return wanted && isNode(node) ? [node as YAMLMap] : [];
      });
      steps.items.splice(index, 0, ...fetching);
    }
  }
  return sameJson(document.toJS(), shipped) ? newText : renderWorkflow(document);
}

export const renderWorkflow = (workflow: Document): string =>
  workflow.toString({ lineWidth: 120, flowCollectionPadding: false });

/** Tells whether a step of the team's own puts something in the folder. thymus's own steps run no script. */
function fills(step: JsonObject, folder: string): boolean {
  const target = asString(asObject(step.with)?.path);
  if (step.run !== undefined || asObject(step.with)?.repository !== undefined) return true;
  return target !== undefined && target !== "base" && folder.includes(path.posix.normalize(target));
}
