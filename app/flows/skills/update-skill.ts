/** Drafts a skill's next version from what its source has changed since, keeping what was changed here. */
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import type { Document } from "yaml";
import { ThymusError } from "../../core/base/errors.ts";
import { sameJson } from "../../core/base/json.ts";
import { series, shellQuote } from "../../core/base/words.ts";
import { mergeFiles } from "../../core/changes/merge.ts";
import { fileHash, isSkillContent } from "../../core/records/content-hash.ts";
import { changedPaths, fileOf, type Files, ROOT, type TreeFile } from "../../core/records/files.ts";
import { filesOfControl } from "../../core/records/layout.ts";
import { requireReadable } from "../../core/records/min-version.ts";
import { editRecord } from "../../core/records/render.ts";
import type { SkillControl, Snapshot } from "../../core/records/snapshot.ts";
import { named } from "../../core/skills/arrival.ts";
import { pathIn, recordOf } from "../../core/skills/folder.ts";
import { widenedFor, wantsOf } from "../../core/skills/least-privilege.ts";
import { filesHash, isAsImported, type Provenance } from "../../core/skills/origin.ts";
import { isGitUrl } from "../../git/upstream.ts";
import { applyEdits } from "../../git/working-tree.ts";
import { PROVENANCE } from "./import-skill.ts";
import { type SkillAddress, withSkillUpstream } from "./skill-source.ts";

export interface UpdateRequest extends Partial<SkillAddress> {
  /** The agent that proposes it. */
  agent?: string;
}

export interface Update {
  origin: Provenance;
  /** The files of both of the control's versions, as `planEdit` takes them. Absent when there is nothing new. */
  draft?: Files;
  /** No commit was on record, so any change that was made here is replaced. */
  replaces: boolean;
}

const PROVENANCE_KEYS = ["source", "folder", "ref", "commit", "files_hash"] as const;

export async function draftUpdate(
  snapshot: Snapshot,
  skill: SkillControl,
  request: UpdateRequest,
): Promise<Update> {
  const { origin: was } = skill.record;
  const contentOf = (files: Files): Files =>
    new Map([...named(files, skill.id)].filter(([inner]) => isSkillContent(inner)));
  const ours = contentOf(skill.files);
  requireReadable(snapshot.config, PROVENANCE);
  const { source, ancestor } = await withSkillUpstream(addressOf(skill, request), async (upstream) => {
    const isChanged = was.commit !== undefined && !isAsImported(skill);
    const old = isChanged ? contentOf(await upstream.filesAt(was.commit ?? "", was.folder)) : ours;
    return { source: upstream.source, ancestor: old };
  });
  const theirs = contentOf(source.files);
  const origin = { ...source.origin, files_hash: filesHash(theirs) };
  const replaces = was.commit === undefined && !isAsImported(skill);
  const [before, after] = [alike(ancestor, ours), alike(theirs, ours)];
  // Most of a source's commits are to its other skills.
  const isSameSource = PROVENANCE_KEYS.every((key) => key === "commit" || origin[key] === was[key]);
  if (isSameSource && changedPaths(before, after).length === 0) return { origin, replaces };

  const { files, conflicts } = mergeFiles(before, ours, after);
  // What a person chose to withhold stays withheld.
  const known = wantsOf(ancestor, snapshot.config).map(({ what }) => what);
  const wants = wantsOf(files, snapshot.config).filter(({ what }) => !known.includes(what));
  const permissions = widenedFor(wants, skill.record.permissions);
  const record = editRecord(recordOf(skill), (document) => {
    for (const key of PROVENANCE_KEYS) {
      if (origin[key] === undefined) document.deleteIn(["origin", key]);
      else document.setIn(["origin", key], origin[key]);
    }
    if (!sameJson(permissions, skill.record.permissions)) document.set("permissions", permissions);
    if (filesHash(files) !== filesHash(ours)) credit(document, request.agent);
  });
  const tests = [...skill.files].filter(([inner]) => inner.startsWith("tests/"));
  const version: Files = new Map([...files, ...tests, [path.posix.basename(skill.path), fileOf(record)]]);
  if (conflicts.length > 0) throw conflictIn(skill, version, conflicts);
  const other = [...filesOfControl(snapshot.files, skill.ref, "both")].filter(
    ([name]) => !name.startsWith(`${ROOT}/${skill.key}/`),
  );
  const placed = [...version].map(([inner, file]): [string, TreeFile] => [pathIn(skill, inner), file]);
  return { origin, replaces, draft: new Map([...other, ...placed]) };
}

function addressOf(
  { ref: control, id, record: { origin } }: SkillControl,
  request: UpdateRequest,
): SkillAddress {
  if (request.place !== undefined) return { ...request, place: request.place };
  const { source = "" } = origin;
  // With no commit, a source is a person's words, which may only begin with a URL.
  const isFetchable = origin.commit === undefined ? isGitUrl(source) && !source.includes(" ") : source !== "";
  if (!isFetchable) {
    throw new ThymusError(
      `${control} has no Git URL as its source.`,
      `Give one: "thymus skill update ${id} URL --folder PATH". For a folder, run "thymus edit ${control} --from FOLDER".`,
    );
  }
  return { place: source, folder: request.folder ?? origin.folder, ref: request.ref ?? origin.ref };
}

/** Takes our file for each that differs from it only in line endings, which Git may have converted. */
function alike(files: Files, ours: Files): Files {
  return new Map(
    [...files].map(([inner, file]) => {
      const own = ours.get(inner);
      return [inner, own && fileHash(own) === fileHash(file) ? fileOf(own.read(), file.mode) : file];
    }),
  );
}

/** What an agent proposes can only be merged disabled. */
function credit(document: Document, agent: string | undefined): void {
  if (agent === undefined) {
    document.delete("proposed_by");
    return;
  }
  document.set("proposed_by", { kind: "agent", name: agent });
  document.set("rollout", { stage: "disabled" });
}

/** Leaves the update in a temporary folder, for a person to finish. */
function conflictIn({ id, ref }: SkillControl, version: Files, conflicts: string[]): ThymusError {
  const folder = path.join(mkdtempSync(path.join(tmpdir(), "thymus-update-")), id);
  applyEdits(folder, version);
  return new ThymusError(
    `The same lines of ${series(conflicts)} have changed here and at the source.`,
    `${folder} holds the update, with the source's version of each such file. Make your change there again, then run: thymus edit ${ref} --from ${shellQuote(folder)}`,
  );
}
