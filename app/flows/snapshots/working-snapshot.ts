import { errorsOf } from "../../core/base/diagnostics.ts";
import { ThymusError } from "../../core/base/errors.ts";
import { count } from "../../core/base/words.ts";
import { isRegular } from "../../core/changes/merge.ts";
import { fileOf, type Files, ROOT, type TreeFile } from "../../core/records/files.ts";
import { classifyPath, controlPath, fromRoot } from "../../core/records/layout.ts";
import { parseSnapshot } from "../../core/records/parse-snapshot.ts";
import type { Snapshot } from "../../core/records/snapshot.ts";
import { SKILL_FILE } from "../../core/skills/folder.ts";
import { findAddable, isLeftOut } from "../../git/committable.ts";
import { findRecordsRoot, readWorkingTree } from "../../git/working-tree.ts";

export interface WorkingSnapshot {
  /** The folder that holds `.thymus/`. */
  root: string;
  snapshot: Snapshot;
}

/** Loads the records on disk, valid or not, from any subfolder. */
export function loadWorkingSnapshot(cwd: string): WorkingSnapshot {
  const root = findRecordsRoot(cwd);
  if (root === undefined) {
    throw new ThymusError(
      `There is no ${ROOT}/ in ${cwd} or above it.`,
      isLeftOut(cwd, ROOT)
        ? `This sparse checkout leaves it out. Run "git sparse-checkout add ${ROOT}" at the repository's root.`
        : 'Run "thymus init" in your repository.',
    );
  }
  return { root, snapshot: parseSnapshot(withSkillsAsCommitted(root, readWorkingTree(root))) };
}

/**
 * Returns the files with each skill as Git would commit it, which is all that the gate sees and the hash may cover. A
 * skill whose record Git ignores stays whole, so that it can be reported.
 */
export function withSkillsAsCommitted(root: string, files: Files): Files {
  const skills = fromRoot("skills");
  if (![...files.keys()].some((name) => name.startsWith(`${skills}/`))) return files;
  const { ignored, executable } = findAddable(root, skills);
  return new Map(
    [...files].flatMap(([name, file]): [string, TreeFile][] => {
      const kind = classifyPath(name);
      if (kind.kind !== "control" || kind.inner === undefined) return [[name, file]];
      if (ignored.has(name) && kind.inner !== SKILL_FILE && !ignored.has(controlPath(kind.control)))
        return [];
      if (!executable || !isRegular(file)) return [[name, file]];
      return [[name, fileOf(file.read(), executable.has(name) ? "executable" : "file")]];
    }),
  );
}

/** Throws if any record has an error, for commands whose answer would mislead if a record were left out of it. */
export function requireValid(diagnostics: Snapshot["diagnostics"]): void {
  const errors = errorsOf(diagnostics);
  if (errors.length === 0) return;
  const hint = 'Fix them, and check with "thymus validate".';
  throw new ThymusError(`The records have ${count(errors.length, "problem")}.`, hint, {
    diagnostics: errors,
  });
}
