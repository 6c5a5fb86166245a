import { ThymusError } from "../base/errors.ts";
import { skillHash } from "../records/content-hash.ts";
import { fileOf, type Files, type TreeFile } from "../records/files.ts";
import { SKILL_RECORD } from "../records/layout.ts";
import { parseRecord } from "../records/parse-record.ts";
import { editRecord } from "../records/render.ts";
import { skillSchema } from "../records/skill.ts";

export const UNSEALED = `sha256:${"0".repeat(64)}`;

/** Returns skill.yaml with the hash of these files, given by path from its folder. Its old hash may be anything. */
export function sealedRecord(record: TreeFile, files: Files, path = SKILL_RECORD): string {
  const withHash = (hash: string): string =>
    editRecord(record, (document) => document.set("content_hash", hash), path);
  const { filed, diagnostics } = parseRecord(skillSchema, path, fileOf(withHash(UNSEALED)));
  if (!filed) throw new ThymusError(`${path} is not valid.`, "Fix it, then seal it.", { diagnostics });
  return withHash(skillHash(filed.record, files));
}
