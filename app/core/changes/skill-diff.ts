/** A skill's update, as its difference from the live version. GitHub shows a next version as all new files. */
import { structuredPatch } from "diff";
import { count, series } from "../base/words.ts";
import { isSkillContent } from "../records/content-hash.ts";
import { changedPaths, type Files } from "../records/files.ts";
import type { SkillControl, Snapshot } from "../records/snapshot.ts";
import { redactText } from "../redaction/secrets.ts";
import { readableText } from "../skills/content.ts";
import { type Changes, newBehaviour } from "./changes.ts";
import { widerPermissions, widerScope } from "./permissions.ts";
import { skillApprovalsOf } from "./skill-approvals.ts";

export interface SkillDiff {
  title: string;
  /** What is compared, and the change in permissions. */
  summary: string;
  /** A unified diff. */
  lines: string[];
}

/** Diffing is quadratic in the number of edits. */
const MAX_EDITS = 2_000;

export function skillDiffsOf({ controls }: Changes): SkillDiff[] {
  return controls.flatMap((change) =>
    newBehaviour(change).flatMap((skill) => {
      const { live } = change.before;
      return live?.kind === "skill" && skill.kind === "skill" ? diffOf(live, skill, "live") : [];
    }),
  );
}

/** Shows each central skill that a project approves: against the version that it had approved, or else whole. */
export function approvedSkillDiffsOf(base: Snapshot, head: Snapshot): SkillDiff[] {
  if (base.central?.confidential) return [];
  return skillApprovalsOf(base, head).flatMap(({ skill, before }) => {
    if (!skill) return [];
    if (before) return diffOf(before, skill, "approved");
    const files = contentOf(skill);
    return {
      title: "The skill that is approved",
      summary: `${skill.key} ${skill.record.version} has ${count(files.size, "file")}.`,
      lines: [...files.keys()].flatMap((name) => linesOf(name, new Map(), files, "approved")),
    };
  });
}

/** What the earlier version is to the reader. */
type Earlier = "live" | "approved";

function diffOf(live: SkillControl, skill: SkillControl, earlier: Earlier): SkillDiff {
  const [before, after] = [contentOf(live), contentOf(skill)];
  const changed = changedPaths(before, after);
  const files = changed.length > 0 ? `It changes ${count(changed.length, "file")}.` : "It changes no file.";
  const [was, now] = [live.record, skill.record];
  const gains = [...widerPermissions(was, now), ...widerScope(was, now)].map(({ phrase }) => phrase);
  const losses = [...widerPermissions(now, was), ...widerScope(now, was)].map(({ phrase }) => phrase);
  const terms = [
    ...(gains.length > 0 ? [`The new version ${series(gains)}.`] : []),
    ...(losses.length > 0 ? [`Only the ${earlier} version ${series(losses)}.`] : []),
  ];
  return {
    title: `From the ${earlier} version`,
    summary: `${skill.key} ${now.version}, against the ${earlier} ${was.version}. ${files} ${terms.join(" ") || "Its permissions stay the same."}`,
    lines: changed.flatMap((name) => linesOf(name, before, after, earlier)),
  };
}

function contentOf({ files }: SkillControl): Files {
  return new Map([...files].filter(([name]) => isSkillContent(name)));
}

function linesOf(name: string, before: Files, after: Files, earlier: Earlier): string[] {
  const [was, now] = [before.get(name), after.get(name)];
  const head = [
    `--- ${was ? `${earlier}/${name}` : "/dev/null"}`,
    `+++ ${now ? `new/${name}` : "/dev/null"}`,
  ];
  if (was && now && was.mode !== now.mode)
    head.push(`@@ It becomes ${now.mode === "file" ? "a plain file" : now.mode}. @@`);
  const [from, to] = [was, now].map((file) => (file ? readableText(name, file) : ""));
  if (from === undefined || to === undefined) return [...head, "@@ It is not text. @@"];
  const patch = structuredPatch(name, name, from, to, undefined, undefined, {
    context: 2,
    maxEditLength: MAX_EDITS,
  });
  if (!patch) return [...head, "@@ Too much of it changes to show here. @@"];
  return head.concat(
    patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
      ...redactText(lines.join("\n")).split("\n"),
    ]),
  );
}
