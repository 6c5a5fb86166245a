/** What Git would not commit of the records as they are on disk. They would be valid here, and not at the gate. */
import { groupBy } from "../../core/base/collections.ts";
import { type Diagnostic, error, startOf, warning } from "../../core/base/diagnostics.ts";
import { shellQuote } from "../../core/base/words.ts";
import { isSkillContent } from "../../core/records/content-hash.ts";
import { type Files, ROOT } from "../../core/records/files.ts";
import { classifyPath, isSkillRecord } from "../../core/records/layout.ts";
import { someOf } from "../../core/skills/arrival.ts";
import { SKILL_FILE } from "../../core/skills/folder.ts";
import { findFiltered, findIgnored } from "../../git/committable.ts";
import { tryGit } from "../../git/run.ts";
import { readWorkingTree } from "../../git/working-tree.ts";
import type { WorkingSnapshot } from "./working-snapshot.ts";

function isRecord(name: string): boolean {
  const kind = classifyPath(name);
  if (kind.kind === "control") return !kind.inner || kind.inner === SKILL_FILE || isSkillRecord(kind.inner);
  return ["config", "constraint", "exam", "exception", "incident"].includes(kind.kind);
}

function isGivenToAgents(name: string): boolean {
  const kind = classifyPath(name);
  return kind.kind === "control" && kind.inner !== undefined && isSkillContent(kind.inner);
}

/** Reports the records that Git ignores, and what a commit would lose of each skill, at or below `folder`. */
export async function findUncommittable(
  { root, snapshot }: WorkingSnapshot,
  folder = ROOT,
): Promise<Diagnostic[]> {
  if ((await tryGit(root, ["rev-parse", "--git-dir"])) === undefined) return [];
  const onDisk = readWorkingTree(root, [folder]);
  const names = [...onDisk.keys()];
  const leftOut = names.filter((name) => !snapshot.files.has(name));
  const ignored = [...(await findIgnored(root, [...names.filter(isRecord), ...leftOut]))];
  const content = names.filter((name) => snapshot.files.has(name) && isGivenToAgents(name));
  return [
    ...ignored
      .filter(([file]) => isRecord(file))
      .map(([file, rule]) =>
        error(
          startOf(file),
          "ignored-by-git",
          `Git ignores this record (${rule}), so it would never be committed.`,
          `Run "git add --force ${file}", or narrow that pattern.`,
        ),
      ),
    ...leftOutOfSkills(ignored.filter(([file]) => !isRecord(file))),
    ...lostModes(content, onDisk, snapshot.files),
    ...[...(await findFiltered(root, content))].map(([file, filter]) =>
      error(
        startOf(file),
        "filtered-by-git",
        `Git stores this file through the filter "${filter}", so the gate and agents would get something else.`,
        `Add the line "skills/** -filter" to ${ROOT}/.gitattributes.`,
      ),
    ),
  ];
}

function leftOutOfSkills(ignored: [file: string, rule: string][]): Diagnostic[] {
  const groups = groupBy(ignored, ([file, rule]) => `${file.split("/", 3).join("/")}\0${rule}`);
  return [...groups.values()].flatMap((group) =>
    group.slice(0, 1).map(([first, rule]) => {
      const inner = group.map(([file]) => file.split("/").slice(3).join("/"));
      return warning(
        startOf(first),
        "left-out",
        `Git ignores ${someOf(inner)} (${rule}), which the skill is therefore without.`,
        `If it needs a file, add that as in "git add --force ${shellQuote(first)}", and seal it again.`,
      );
    }),
  );
}

/** Where Git trusts no modes every file may look executable, so only scripts are named. */
function lostModes(names: readonly string[], onDisk: Files, committed: Files): Diagnostic[] {
  return names
    .filter((name) => onDisk.get(name)?.mode === "executable" && committed.get(name)?.mode === "file")
    .filter((name) => Buffer.from(onDisk.get(name)?.read() ?? []).indexOf("#!") === 0)
    .map((name) =>
      warning(
        startOf(name),
        "left-out",
        "Git will not record that this file is executable, as core.fileMode is off.",
        `If it must be, run "git add --chmod=+x ${shellQuote(name)}", and seal the skill again.`,
      ),
    );
}
