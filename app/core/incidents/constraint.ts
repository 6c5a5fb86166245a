/** Which constraint a capture is about, from as little as the user cares to say. */
import { ThymusError } from "../base/errors.ts";
import { sameJson } from "../base/json.ts";
import { closest } from "../base/suggest.ts";
import { type Constraint, constraintIdOf } from "../records/constraint.ts";
import { id as idSchema } from "../records/fields.ts";
import { freeName, negates, slugOf, stemsOf } from "./wording.ts";

/** Agents are shown a constraint, so one that nobody has worded cannot quote the call. */
const UNWORDED = {
  command: "Do not run this command.",
  "downloaded-code": "Do not run downloaded code.",
  change: "Do not change this path.",
  delete: "Do not delete this path.",
  read: "Do not read this path.",
  content: "Do not write this text.",
  host: "Do not contact this host.",
  tool: "Do not use this tool.",
  finish: "Do not finish until the checks pass.",
};

/** Returns the constraint meant by `id`, or else by its words, or undefined when neither is given. */
export function constraintFrom(
  known: readonly Constraint[],
  { id: ref, expected }: { id?: string; expected?: string },
): Constraint | undefined {
  if (ref === undefined) {
    if (expected === undefined) return undefined;
    const same = known.find(
      ({ statement }) =>
        sameJson(stemsOf(statement), stemsOf(expected)) && negates(statement) === negates(expected),
    );
    return same ?? created(known, expected);
  }
  const id = constraintIdOf(ref).normalize("NFC");
  const found = known.find(({ constraint_id }) => constraint_id === id);
  if (found) return found;
  if (!idSchema.safeParse(id).success) {
    throw new ThymusError(
      `"${ref}" is no constraint id.`,
      "Write one such as use-uv, and put the sentence in --expected.",
    );
  }
  const ids = known.map(({ constraint_id }) => constraint_id);
  const twin = ids.find((other) => other.toLowerCase() === id.toLowerCase());
  if (expected !== undefined && twin === undefined)
    return { constraint_id: id, version: 1, statement: expected };
  const meant = twin ?? closest(id, ids);
  const create = 'To create it, say what it is: --expected "One sentence."';
  throw new ThymusError(
    `There is no constraint "${id}".`,
    meant ? `Did you mean "${meant}"? ${create}` : create,
  );
}

export function unwordedConstraint(known: readonly Constraint[], about: keyof typeof UNWORDED): Constraint {
  return created(known, UNWORDED[about]);
}

/** Tells whether a statement is a stock one, which makes sense beside a stopped call but not at a session's start. */
export function isUnworded(statement: string): boolean {
  return Object.values(UNWORDED).includes(statement);
}

function created(known: readonly Constraint[], statement: string): Constraint {
  const id = freeName(slugOf(statement), (name) => known.some(({ constraint_id }) => constraint_id === name));
  return { constraint_id: id, version: 1, statement };
}
