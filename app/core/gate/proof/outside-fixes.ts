/** What the gate can tell of a fix outside thymus: that its file is there, and that it came after the incident. */
import type { Result } from "../../base/result.ts";
import type { RecordChange } from "../../changes/changes.ts";
import { couldClose, gravityOf, isWordsAlone } from "../../records/fix-types.ts";
import type { Fix, Incident } from "../../records/incident.ts";
import { classifyPath } from "../../records/layout.ts";
import { claimsFix } from "../../records/links.ts";
import { fileOfFix } from "../../records/outside-fixes.ts";
import type { Filed } from "../../records/snapshot.ts";
import { noted, passedWithNote, refused, unproven } from "../findings.ts";

/** A file as it would be after merging, beside what it was when the incident last happened. */
export type FixFile = "changed" | "unchanged" | "missing" | "link";

/** By incident id, then by path. */
export type FixFiles = ReadonlyMap<string, ReadonlyMap<string, FixFile>>;

type IncidentChange = Pick<RecordChange<Incident>, "before"> & { after: Filed<Incident> };

/** Judges each `ref` that the change adds, and all of them when it closes an incident that no control fixes. */
export function judgeRefs({ before, after }: IncidentChange, files: FixFiles | undefined): Result[] {
  const { incident_id: id, fixes, status } = after.record;
  // An incident that comes back after a revert names the fix that went. It does not claim that it is there.
  if (status === "dismissed" || (!before && status === "reopened")) return [];
  const closes =
    claimsFix(after.record) && before?.record.status !== status && fixes.every(({ control }) => !control);
  return fixes.flatMap((fix, index) => {
    const { type, ref } = fix;
    const isKnown = before?.record.fixes.some((old) => old.type === type && old.ref === ref);
    if (ref === undefined || (isKnown && !closes)) return [];
    const at = after.locate("fixes", index, "ref");
    const path = fileOfFix(fix);
    if (path === undefined) {
      return noted({
        code: "beyond-replay",
        at,
        reason: `The ${type} for ${id} is no file of this repository, so thymus cannot check it.`,
        quote: ref,
        hint: "It can mitigate the incident. To resolve it, name a file or a control.",
      });
    }
    const state = files?.get(id)?.get(path);
    const fault = faultOf(path, state);
    if (fault) {
      const reason = `The ${type} for ${id} names ${path}, which ${fault.is}.`;
      return (state ? refused : unproven)({ code: "fix-file", at, reason, hint: fault.hint });
    }
    if (status === "resolved") return [];
    return noted({
      code: "beyond-replay",
      at,
      reason: `The ${type} for ${id} is in ${path}, and is not proven by replay.`,
      hint: "Read that file before you approve.",
    });
  });
}

function faultOf(path: string, state: FixFile | undefined): { is: string; hint: string } | undefined {
  if (["incident", "trace", "control"].includes(classifyPath(path).kind)) {
    return { is: "is no fix outside thymus", hint: 'Name a policy or a skill with "control".' };
  }
  if (state === undefined) return { is: "was not looked up", hint: "Run the gate again." };
  if (state === "link")
    return { is: "is a symbolic link or a submodule", hint: "Name the file itself, or give a URL." };
  if (state !== "missing") return undefined;
  return {
    is: "is not a file of this change or of its base",
    hint: "Add the file, or correct its path from the repository's root. For a fix elsewhere, give its whole URL.",
  };
}

/** Judges whether a file resolves the incident. Undefined when no fix that could close it names a file that is there. */
export function judgeResolvingFile(
  { before, after }: IncidentChange,
  files: FixFiles | undefined,
): Result | undefined {
  const { incident_id: id, fixes } = after.record;
  const wasGrave = before && gravityOf(before.record);
  const closes = ({ type }: Fix): boolean =>
    couldClose(after.record, type) && !(wasGrave && isWordsAlone(type));
  const candidates = fixes.flatMap((fix, index) => {
    const path = fileOfFix(fix);
    if (path === undefined || !closes(fix)) return [];
    const state = files?.get(id)?.get(path);
    return faultOf(path, state) ? [] : { fix, path, state, at: after.locate("fixes", index, "ref") };
  });
  const best = candidates.find(({ state }) => state === "changed") ?? candidates.at(-1);
  if (!best) return undefined;
  const { fix, path, state, at } = best;
  if (state !== "changed") {
    return unproven({
      code: "not-resolved",
      at,
      reason: `${id} is marked resolved, but nothing shows that ${path} has changed since it last happened.`,
      hint: `Make the fix in this change. If it is there already, name ${id} in a comment beside it.`,
    });
  }
  return passedWithNote({
    code: "resolved-unproven",
    at,
    reason: `The ${fix.type} in ${path} resolves ${id} on a maintainer's word. It is not proven by replay.`,
    hint: "Read that file before you approve.",
  });
}
