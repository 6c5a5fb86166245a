/** Where a skill came from, and whether it is still what came. */
import { digestOf } from "../base/digest.ts";
import { fileHash, isSkillContent } from "../records/content-hash.ts";
import type { Files } from "../records/files.ts";
import type { Skill } from "../records/skill.ts";
import type { SkillControl } from "../records/snapshot.ts";

export type Provenance = Pick<Skill["origin"], "source" | "folder" | "ref" | "commit" | "files_hash">;

/** Hashes what agents are given of these files. Modes are left out, as not every checkout keeps them. */
export function filesHash(files: Files): string {
  const content = [...files].filter(([inner]) => isSkillContent(inner));
  return digestOf(
    Object.fromEntries(content.map(([inner, file]) => [inner.normalize("NFC"), fileHash(file)])),
  );
}

/** Tells whether a skill's files are known to be those that were imported. */
export function isAsImported({ record, files }: SkillControl): boolean {
  return record.origin.files_hash === filesHash(files);
}

/** Names a source, as in `https://example.com/skills.git, folder pdf, at v2 (1a2b3c4d5e6f)`. */
export function describeSource({ source = "", folder, ref, commit }: Provenance): string {
  const short = commit?.slice(0, 12);
  const at = ref === undefined || commit?.startsWith(ref) ? short : `${ref} (${short})`;
  return [source, folder && `folder ${folder}`, commit && `at ${at}`].filter(Boolean).join(", ");
}

/** Completes "The skill …" with what its record claims of its origin. Undefined if it names none. */
export function describeOrigin(skill: SkillControl): string | undefined {
  const { origin } = skill.record;
  if (origin.source === undefined) return undefined;
  const source = describeSource(origin);
  if (origin.files_hash === undefined) return `was first imported from ${source}`;
  return `comes from ${source}, and ${isAsImported(skill) ? "is unchanged" : "has been changed here"} since`;
}
